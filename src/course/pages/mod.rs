//! The course's part of the web side: the labs on the projector, the staff page, and files for students.

mod addresses;
mod handout;
mod projector;
mod staff;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use jiff::Timestamp;
use serde::Deserialize;

pub use self::addresses::Addresses;
pub use self::projector::projector;
use super::Course;
use super::lab::Lab;
use super::roster::listed;
use crate::server::web::assets;

const FOR_STUDENTS: &[(&str, &str)] = &[
    ("/starter.py", include_str!("../../../examples/starter.py")),
    ("/starter.c", include_str!("../../../examples/starter.c")),
    (
        "/Starter.java",
        include_str!("../../../examples/Starter.java"),
    ),
    (
        "/server_starter.py",
        include_str!("../../../examples/server_starter.py"),
    ),
    (
        "/server_starter.c",
        include_str!("../../../examples/server_starter.c"),
    ),
    (
        "/ServerStarter.java",
        include_str!("../../../examples/ServerStarter.java"),
    ),
];

#[derive(Deserialize)]
struct Choice {
    lab: Option<String>,
}

/// A status, and a line that says why.
type Refusal = (StatusCode, String);

pub fn routes() -> Router<Arc<Course>> {
    assets::routes(FOR_STUDENTS)
        .route("/handout.md", get(handout))
        .route("/server-handout.md", get(server_handout))
        .route("/lab.toml", get(lab_file))
        .merge(staff::routes())
}

/// The labs that are current come first.
async fn handout(
    State(course): State<Arc<Course>>,
    Query(choice): Query<Choice>,
    headers: HeaderMap,
) -> Result<String, Refusal> {
    let (mut labs, now) = (choice.labs(&course)?, Timestamp::now());
    let current = course.current_labs(None, now);
    labs.sort_by_key(|lab| {
        current
            .iter()
            .position(|each| each.id == lab.id)
            .unwrap_or(usize::MAX)
    });
    Ok(handout::write(
        &labs,
        &course.addresses.for_request(&headers),
        now,
    ))
}

async fn server_handout(State(course): State<Arc<Course>>, headers: HeaderMap) -> String {
    handout::for_servers(&course.addresses.for_request(&headers))
}

async fn lab_file(
    State(course): State<Arc<Course>>,
    Query(choice): Query<Choice>,
) -> Result<String, Refusal> {
    match &choice.labs(&course)?[..] {
        [lab] if lab.has_opened(Timestamp::now()) => Ok(lab.public_file.clone()),
        [_] => Err((
            StatusCode::FORBIDDEN,
            "This lab has not opened yet.\n".into(),
        )),
        [] => Err((StatusCode::NOT_FOUND, "No lab is running.\n".into())),
        labs => {
            let ids = listed(labs.iter().map(|lab| lab.id.clone()));
            Err((
                StatusCode::BAD_REQUEST,
                format!("There are several labs. Add ?lab= and one of: {ids}.\n"),
            ))
        }
    }
}

impl Choice {
    /// The lab that was asked for, or else all of them.
    fn labs(&self, course: &Course) -> Result<Vec<Arc<Lab>>, Refusal> {
        match self.lab.as_deref().filter(|id| !id.is_empty()) {
            Some(id) => Ok(vec![
                course
                    .lab(id)
                    .map_err(|why| (StatusCode::NOT_FOUND, why + "\n"))?,
            ]),
            None => Ok(course.labs().to_vec()),
        }
    }
}
