//! Reads the columns that mark a person as staff, or as having dropped the course.
//!
//! A value that is not known leaves the person enrolled, since a spare account does less harm than
//! a missing one.

use super::heading::{self, is_among};
use super::layout::Layout;
use super::table::Row;

// Headings and values are written as `heading::key` gives them.
const ROLE_HEADINGS: &str = "role roles rolename courserole userrole usertype enrollmentrole enrolmentrole \
    enrollmenttype enrolmenttype rolle rollen rol ruolo papel";
const STATUS_HEADINGS: &str = "status statusnote studentstatus coursestatus classstatus enrollment enrolment \
    enrollmentstatus enrolmentstatus enrollstatus enrlstatus enrollmentstate registrationstatus regstatus \
    statut estado stato";
const DROP_HEADINGS: &str = "dropped droppedon droppeddate dropdate dropdt datedropped withdrawn withdrawnon \
    withdrawndate withdrawdate withdrawaldate datewithdrawn";

const STUDENTS: &str =
    "student studentenrollment learner pupil teilnehmerin etudiant estudiante studente estudante";
const STAFF: &str = "instructor teacher teacherenrollment professor lecturer faculty staff ta taenrollment gta uta \
    assistant tutor demonstrator grader marker dozent dozentin trainer trainerin enseignant profesor docente docent";
/// These are also parts in a team of students, so they count only where others are called students.
const STAFF_AMONG_STUDENTS: &str = "observer observerenrollment designer designerenrollment manager reader builder \
    admin administrator";
const DROPPED: &str = "drop dropped withdraw withdrawn withdrew withdrawal unenrolled abgemeldet";
/// One of these words means that the drop has not happened.
const NOT_YET: &str = "no not never pending requested denied";
const YES: &str = "yes y true x 1";

#[derive(Default)]
pub struct Enrolment {
    roles: Vec<usize>,
    statuses: Vec<usize>,
    /// The columns that hold the date of a drop, or a yes.
    drops: Vec<usize>,
    has_student_role: bool,
}

impl Enrolment {
    pub fn find(layout: &Layout, header: Row) -> Self {
        let headed =
            |list| heading::columns_where(header, |text| is_among(&heading::key(text), list));
        let roles = headed(ROLE_HEADINGS);
        let has_student = |row: &Row| roles.iter().any(|&column| is_student(row.get(column)));
        Self {
            has_student_role: layout.body.iter().any(has_student),
            roles,
            statuses: headed(STATUS_HEADINGS),
            drops: headed(DROP_HEADINGS),
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let all = self.roles.iter().chain(&self.statuses).chain(&self.drops);
        all.copied()
    }

    /// The column which says that the row's person is not a student of the course, if one does.
    pub fn excluding_column(&self, row: Row) -> Option<usize> {
        let first = |columns: &[usize], test: &dyn Fn(&str) -> bool| {
            let mut columns = columns.iter().copied();
            columns.find(|&column| test(row.get(column)))
        };
        first(&self.roles, &|roles| self.is_staff(roles))
            .or_else(|| first(&self.statuses, &says_dropped))
            .or_else(|| first(&self.drops, &marks_a_drop))
    }

    fn is_staff(&self, roles: &str) -> bool {
        let names_staff = has_word(roles, STAFF)
            || self.has_student_role && has_word(roles, STAFF_AMONG_STUDENTS);
        names_staff && !is_student(roles)
    }
}

/// Whether one of the roles is that of a student. "Student assistant" is not.
fn is_student(roles: &str) -> bool {
    let mut roles = roles.split([',', ';', '|']);
    roles.any(|role| is_among(&heading::key(role), STUDENTS))
}

fn says_dropped(status: &str) -> bool {
    has_word(status, DROPPED) && !has_word(status, NOT_YET)
}

/// A date may be in any form, but databases write an empty one with zeros.
fn marks_a_drop(text: &str) -> bool {
    let is_date = text.len() > 2 && text.contains(|c| matches!(c, '1'..='9'));
    is_date || is_among(&heading::key(text), YES) || says_dropped(text)
}

fn has_word(text: &str, list: &str) -> bool {
    let mut words = text.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation() && c != '.');
    words.any(|word| !word.is_empty() && is_among(&heading::key(word), list))
}
