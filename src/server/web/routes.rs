//! Maps each URL to what it serves.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use serde_json::json;

use super::scoreboard::{self, Scoreboard};
use super::site::Site;
use super::websocket::{self, Upgrader};
use super::{assets, league, qr};
use crate::leaderboard::Board;
use crate::server::league::league_of_board;
use crate::server::metrics::Limit;
use crate::server::shared::Shared;

/// These bound the time that a request holds the leaderboard's lock. `guessd export` gives whole
/// boards.
const ROWS_OF_EACH_BOARD: usize = 100;
const ROWS_OF_ONE_BOARD: usize = 1000;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'";

type Parameters = Query<HashMap<String, String>>;

pub fn router(shared: Arc<Shared>, scoreboard: Arc<Scoreboard>, upgrader: Upgrader) -> Router {
    let site = Arc::clone(&upgrader.site);
    let extension_routes = Arc::clone(&upgrader.acceptor.extension).routes();
    let addresses = Router::new()
        .route("/api/about", get(about))
        .route("/qr.svg", get(qr_code));
    monitoring()
        .route("/", get(home))
        .route("/play", get(play))
        .route("/play/", assets::without_slash("play"))
        .route("/ws", get(websocket::upgrade).with_state(upgrader))
        .route("/api/boards", get(boards))
        .route("/api/boards/{board}", get(board))
        .route("/events", get(scoreboard::events).with_state(scoreboard))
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

/// The routes for a connection beyond the limit, which gets only monitoring or a refusal.
pub fn router_when_full(shared: Arc<Shared>) -> Router {
    let refuse = async |State(shared): State<Arc<Shared>>| {
        shared.metrics.count_limit(Limit::WebConnections);
        let text = "Too many viewers. Try again soon.\n";
        let retry = [(header::RETRY_AFTER, "5")];
        (StatusCode::SERVICE_UNAVAILABLE, retry, text)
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

/// Adds the security and caching headers, except any that the route has set itself.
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
    let board = parameters.get("board");
    let is_league_board = board.is_some_and(|board| league_of_board(board.trim()).is_some());
    Html(if parameters.contains_key("league") || is_league_board {
        league::PAGE
    } else {
        assets::SCOREBOARD_PAGE
    })
}

/// No other site may frame the page, since it takes passwords.
async fn play() -> Response {
    let headers = [(header::X_FRAME_OPTIONS, "sameorigin")];
    (headers, Html(assets::PLAY_PAGE)).into_response()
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
    if site.is_own(url, &headers)
        && let Some(svg) = qr::svg(url)
    {
        return ([(header::CONTENT_TYPE, "image/svg+xml")], svg).into_response();
    }
    let why = "url= must be a short address on this server.\n";
    (StatusCode::BAD_REQUEST, why).into_response()
}

async fn boards(State(shared): State<Arc<Shared>>) -> Response {
    let boards: Vec<_> = Board::all()
        .map(|board| scoreboard::board(&shared, board, ROWS_OF_EACH_BOARD))
        .collect();
    Json(json!({"boards": boards})).into_response()
}

async fn board(State(shared): State<Arc<Shared>>, Path(name): Path<String>) -> Response {
    let Some(board) = Board::named(&name) else {
        let error = json!({"error": format!("The boards are {}.", Board::names())});
        return (StatusCode::NOT_FOUND, Json(error)).into_response();
    };
    Json(scoreboard::board(&shared, board, ROWS_OF_ONE_BOARD)).into_response()
}

async fn health(State(shared): State<Arc<Shared>>) -> (StatusCode, String) {
    let problem = match shared.saves.last_error() {
        Some(cause) => format!("cannot save: {cause}\n"),
        None if shared.presence.is_stopping() => "stopping\n".to_owned(),
        None => return (StatusCode::OK, "ok\n".to_owned()),
    };
    (StatusCode::SERVICE_UNAVAILABLE, problem)
}

async fn metrics(State(shared): State<Arc<Shared>>) -> Response {
    let Ok(text) = shared.metrics.text() else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, content_type)], text).into_response()
}
