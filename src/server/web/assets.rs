//! Serves the pages' files, which are embedded in the executable.

use axum::Router;
use axum::extract::RawQuery;
use axum::http::header;
use axum::response::Redirect;
use axum::routing::{MethodRouter, get};

/// Pairs each file in `page/` with the same path on the server.
macro_rules! page {
    ($($path:literal),* $(,)?) => { [$((concat!("/", $path), include_str!(concat!("page/", $path)))),*] };
}

pub const SCOREBOARD_PAGE: &str = include_str!("page/index.html");
pub const PLAY_PAGE: &str = include_str!("page/play.html");

const COMMON: &[(&str, &str)] = &page![
    "address.js",
    "base.css",
    "dom.js",
    "icon.svg",
    "live.js",
    "section.js",
    "svg.js"
];
const SCOREBOARD: &[(&str, &str)] = &page![
    "boards.js",
    "chart.js",
    "lab.js",
    "page.css",
    "page.js",
    "state.js"
];
const PLAY: &[(&str, &str)] = &page![
    "play/bits.js",
    "play/connection.js",
    "play/duel.js",
    "play/fair-play.js",
    "play/feedback.js",
    "play/forecast.js",
    "play/guess.js",
    "play/invitation.js",
    "play/login.js",
    "play/main.js",
    "play/play.css",
    "play/progress.js",
    "play/result.js",
    "play/screen.js",
    "play/search.js",
    "play/stage.js",
    "play/status.js",
    "play/task.js",
    "play/wire.js",
];
const MANUAL: &[(&str, &str)] = &[
    ("/lies.md", include_str!("../../../docs/lies.md")),
    ("/protocol.md", include_str!("../../../protocol.md")),
];

/// The files of the scoreboard and `/play`, and the pages of the manual that players need.
pub fn own_routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    routes(&[COMMON, SCOREBOARD, PLAY, MANUAL].concat())
}

/// Serves each text at its path, with the type that its extension stands for.
pub fn routes<S: Clone + Send + Sync + 'static>(
    files: &[(&'static str, &'static str)],
) -> Router<S> {
    files.iter().fold(Router::new(), |router, &(path, text)| {
        let content_type = match path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/plain; charset=utf-8",
        };
        router.route(path, get(([(header::CONTENT_TYPE, content_type)], text)))
    })
}

/// Redirects `/PAGE/` to `/PAGE`. A page's links are relative, so that it works under any path, and
/// a trailing slash would break them.
pub fn without_slash<S: Clone + Send + Sync + 'static>(page: &'static str) -> MethodRouter<S> {
    get(async move |RawQuery(query): RawQuery| {
        let query = query.map(|query| format!("?{query}")).unwrap_or_default();
        Redirect::permanent(&format!("../{page}{query}"))
    })
}
