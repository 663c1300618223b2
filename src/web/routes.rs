//! What each URL serves.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use serde_json::json;
use tokio::sync::watch;

use super::feed;
use crate::leaderboard::Board;
use crate::shared::Shared;

/// These bound the time that a request holds the leaderboard's lock. `guessd export` gives whole boards.
const ROWS_OF_EACH_BOARD: usize = 100;
const ROWS_OF_ONE_BOARD: usize = 1000;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'";

const PAGE: [(&str, &str, &str); 5] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page/page.css")),
    ("/page.js", "text/javascript; charset=utf-8", include_str!("page/page.js")),
    ("/chart.js", "text/javascript; charset=utf-8", include_str!("page/chart.js")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
];

pub fn router(shared: Arc<Shared>, feed: watch::Receiver<Bytes>) -> Router {
    let page = PAGE.into_iter().fold(Router::new(), |router, (path, content_type, text)| {
        router.route(path, get(([(header::CONTENT_TYPE, content_type)], text)))
    });
    page.route("/api/boards", get(boards))
        .route("/api/boards/{board}", get(board))
        .route("/events", get(async move || events(feed)))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .merge(super::league::routes())
        .merge(super::staff::routes())
        .fallback((StatusCode::NOT_FOUND, "There is nothing here. The scoreboard is at /.\n"))
        .layer(middleware::map_response(with_policy))
        .with_state(shared)
}

async fn with_policy(mut response: Response) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

async fn boards(State(shared): State<Arc<Shared>>) -> Response {
    let boards: Vec<_> = Board::all().map(|board| feed::board(&shared, board, ROWS_OF_EACH_BOARD)).collect();
    Json(json!({"boards": boards})).into_response()
}

async fn board(State(shared): State<Arc<Shared>>, Path(name): Path<String>) -> Response {
    match Board::named(&name) {
        Some(board) => Json(feed::board(&shared, board, ROWS_OF_ONE_BOARD)).into_response(),
        None => {
            (StatusCode::NOT_FOUND, Json(json!({"error": format!("The boards are {}.", Board::names())})))
                .into_response()
        }
    }
}

/// A slow viewer skips to the latest state, so nothing queues up for it.
fn events(feed: watch::Receiver<Bytes>) -> Response {
    let stream = futures_util::stream::unfold((feed, true), async |(mut feed, is_first)| {
        if !is_first {
            tokio::time::sleep(feed::TICK).await;
            feed.changed().await.ok()?;
        }
        let event = feed.borrow_and_update().clone();
        Some((Ok::<_, Infallible>(event), (feed, false)))
    });
    ([(header::CONTENT_TYPE, "text/event-stream")], Body::from_stream(stream)).into_response()
}

async fn health(State(shared): State<Arc<Shared>>) -> Response {
    match shared.saves.last_error() {
        None => "ok\n".into_response(),
        Some(cause) => (StatusCode::SERVICE_UNAVAILABLE, format!("cannot save: {cause}\n")).into_response(),
    }
}

async fn metrics(State(shared): State<Arc<Shared>>) -> Result<Response, StatusCode> {
    let text = shared.metrics.text().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
        .into_response())
}
