//! The keys of [`super::Details::source`]: the columns that Canvas and Blackboard need back.

pub const STUDENT: &str = "Student";
pub const CANVAS_ID: &str = "ID";
pub const SIS_USER_ID: &str = "SIS User ID";
pub const SIS_LOGIN_ID: &str = "SIS Login ID";
pub const SECTION: &str = "Section";
pub const CANVAS_COLUMNS: [&str; 5] = [STUDENT, CANVAS_ID, SIS_USER_ID, SIS_LOGIN_ID, SECTION];

pub const LAST_NAME: &str = "Last Name";
pub const FIRST_NAME: &str = "First Name";
pub const USERNAME: &str = "Username";
pub const STUDENT_ID: &str = "Student ID";
pub const BLACKBOARD_COLUMNS: [&str; 4] = [LAST_NAME, FIRST_NAME, USERNAME, STUDENT_ID];
