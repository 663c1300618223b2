//! The staff page. Its files hold no data, and its data needs the link's secret.

mod state;

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Json, Router};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::course::live::Course;
use crate::server::web::assets;

const FILES: &[(&str, &str)] = &[
    ("/staff/api.js", include_str!("api.js")),
    ("/staff/search.js", include_str!("search.js")),
    ("/staff/staff.css", include_str!("staff.css")),
    ("/staff/staff.js", include_str!("staff.js")),
    ("/staff/student.js", include_str!("student.js")),
];

#[derive(Deserialize)]
struct Filter {
    lab: Option<String>,
    section: Option<String>,
    name: Option<String>,
}

/// Fails with a sentence that says what was not found.
type View<T> = fn(&Course, &Filter, Timestamp) -> Result<T, String>;

pub fn routes() -> Router<Arc<Course>> {
    assets::routes(FILES)
        .route("/staff", get(Html(include_str!("staff.html"))))
        .route("/staff/", assets::without_slash("staff"))
        .route("/staff/api/class", guarded(state::class))
        .route("/staff/api/student", guarded(state::student))
}

fn guarded<T: Serialize + 'static>(view: View<T>) -> MethodRouter<Arc<Course>> {
    get(
        async move |State(course): State<Arc<Course>>,
                    headers: HeaderMap,
                    Query(filter): Query<Filter>| {
            let secret = headers
                .get(header::AUTHORIZATION)
                .and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
            let response = if secret.is_some_and(|secret| course.is_staff_secret(secret)) {
                // A large class takes some milliseconds, which this thread's WebSockets would feel.
                let answer = move || match view(&course, &filter, Timestamp::now()) {
                    Ok(state) => Json(state).into_response(),
                    Err(cause) => refusal(StatusCode::NOT_FOUND, &cause),
                };
                tokio::task::spawn_blocking(answer)
                    .await
                    .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR.into_response())
            } else {
                let cause = "This link is incomplete or has been renewed. Run guessd staff-link for the current one.";
                (
                    [(header::WWW_AUTHENTICATE, "Bearer")],
                    refusal(StatusCode::UNAUTHORIZED, cause),
                )
                    .into_response()
            };
            ([(header::CACHE_CONTROL, "no-store")], response)
        },
    )
}

fn refusal(status: StatusCode, cause: &str) -> Response {
    (status, Json(json!({"error": cause}))).into_response()
}
