//! The course's part of the web side: the labs on the projector, the staff page, and files for students.

mod projector;
mod staff;

use std::sync::Arc;

use axum::Router;

pub use self::projector::projector;
use super::Course;
use crate::server::web::assets;

const FOR_STUDENTS: &[(&str, &str)] = &[
    ("/handout.md", include_str!("../../../docs/handout.md")),
    ("/starter.py", include_str!("../../../examples/starter.py")),
    ("/starter.c", include_str!("../../../examples/starter.c")),
    (
        "/Starter.java",
        include_str!("../../../examples/Starter.java"),
    ),
    (
        "/server-handout.md",
        include_str!("../../../docs/server-handout.md"),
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

pub fn routes() -> Router<Arc<Course>> {
    assets::routes(FOR_STUDENTS).merge(staff::routes())
}
