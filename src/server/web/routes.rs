//! What each URL serves.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, RawQuery, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use futures_util::StreamExt;
use serde_json::json;

use super::feed::{self, Feed, Filter};
use super::site::Site;
use super::websocket::{self, Upgrader};
use super::{assets, league, qr};
use crate::leaderboard::Board;
use crate::server::metrics::Limit;
use crate::server::shared::Shared;

/// These bound the time that a request holds the leaderboard's lock. `guessd export` gives whole boards.
const ROWS_OF_EACH_BOARD: usize = 100;
const ROWS_OF_ONE_BOARD: usize = 1000;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'";

type Parameters = Query<HashMap<String, String>>;

pub fn router(shared: Arc<Shared>, feed: Arc<Feed>, upgrader: Upgrader) -> Router {
    let site = Arc::clone(&upgrader.site);
    let extension_routes = Arc::clone(&upgrader.acceptor.extension).routes();
    let addresses = Router::new()
        .route("/api/about", get(about))
        .route("/qr.svg", get(qr_code));
    monitoring()
        .route("/", get(home))
        .route("/play", get(play))
        .route("/play/", get(to_play))
        .route("/ws", get(websocket::upgrade).with_state(upgrader))
        .route("/api/boards", get(boards))
        .route("/api/boards/{board}", get(board))
        .route("/events", get(events).with_state(feed))
        .merge(addresses.with_state(site))
        .merge(assets::own_routes())
        .merge(league::routes())
        .merge(extension_routes.with_state(()))
        .fallback((
            StatusCode::NOT_FOUND,
            "There is nothing here. The scoreboard is at /, and the games at /play.\n",
        ))
        .layer(middleware::map_response(with_policy))
        .with_state(shared)
}

/// For a connection beyond the limit.
pub fn router_when_full(shared: Arc<Shared>) -> Router {
    let refuse = async |State(shared): State<Arc<Shared>>| {
        shared.metrics.count_limit(Limit::WebConnections);
        (
            StatusCode::SERVICE_UNAVAILABLE,
            [(header::RETRY_AFTER, "5")],
            "Too many viewers. Try again soon.\n",
        )
    };
    monitoring()
        .fallback(refuse)
        .layer(middleware::map_response(with_policy))
        .with_state(shared)
}

fn monitoring() -> Router<Arc<Shared>> {
    Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
}

/// A route's own header stands.
async fn with_policy(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-cache"),
        // nginx would hold events back until they filled its buffer.
        (HeaderName::from_static("x-accel-buffering"), "no"),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn home(Query(parameters): Parameters) -> Html<&'static str> {
    Html(if parameters.contains_key("league") {
        league::PAGE
    } else {
        assets::SCOREBOARD_PAGE
    })
}

/// No other site may frame the page, since it takes passwords.
async fn play() -> Response {
    (
        [(header::X_FRAME_OPTIONS, "sameorigin")],
        Html(assets::PLAY_PAGE),
    )
        .into_response()
}

/// The page's links are relative, so that it works under any path, and a last slash would misdirect them.
async fn to_play(RawQuery(query): RawQuery) -> Redirect {
    Redirect::permanent(
        &query.map_or_else(|| "../play".to_owned(), |query| format!("../play?{query}")),
    )
}

async fn about(State(site): State<Arc<Site>>) -> Response {
    let mut about = site.to_json();
    about["titles"] = Board::all()
        .map(|board| (board.to_string(), board.title.clone()))
        .collect();
    Json(about).into_response()
}

async fn qr_code(
    State(site): State<Arc<Site>>,
    Query(parameters): Parameters,
    headers: HeaderMap,
) -> Response {
    let url = parameters.get("url").unwrap_or(&site.play);
    match site.is_own(url, &headers).then(|| qr::svg(url)).flatten() {
        Some(svg) => ([(header::CONTENT_TYPE, "image/svg+xml")], svg).into_response(),
        None => (
            StatusCode::BAD_REQUEST,
            "url= must be a short address on this server.\n",
        )
            .into_response(),
    }
}

async fn boards(State(shared): State<Arc<Shared>>) -> Response {
    let boards: Vec<_> = Board::all()
        .map(|board| feed::board(&shared, board, ROWS_OF_EACH_BOARD))
        .collect();
    Json(json!({"boards": boards})).into_response()
}

async fn board(State(shared): State<Arc<Shared>>, Path(name): Path<String>) -> Response {
    match Board::named(&name) {
        Some(board) => Json(feed::board(&shared, board, ROWS_OF_ONE_BOARD)).into_response(),
        None => (
            StatusCode::NOT_FOUND,
            Json(json!({"error": format!("The boards are {}.", Board::names())})),
        )
            .into_response(),
    }
}

async fn events(State(feed): State<Arc<Feed>>, Query(filter): Query<Filter>) -> Response {
    let body = Body::from_stream(feed.events(filter).map(Ok::<_, Infallible>));
    ([(header::CONTENT_TYPE, "text/event-stream")], body).into_response()
}

async fn health(State(shared): State<Arc<Shared>>) -> Response {
    match shared.saves.last_error() {
        None if shared.presence.is_stopping() => {
            (StatusCode::SERVICE_UNAVAILABLE, "stopping\n").into_response()
        }
        None => "ok\n".into_response(),
        Some(cause) => (
            StatusCode::SERVICE_UNAVAILABLE,
            format!("cannot save: {cause}\n"),
        )
            .into_response(),
    }
}

async fn metrics(State(shared): State<Arc<Shared>>) -> Result<Response, StatusCode> {
    let text = shared
        .metrics
        .text()
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok((
        [(
            header::CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        text,
    )
        .into_response())
}
