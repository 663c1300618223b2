//! Turns each row into a student, a skip with its reason, or a problem that stops the import.

use std::collections::HashMap;

use super::columns::Columns;
use super::details::SECTION_SEPARATOR;
use super::error::{MAX_LISTED, listed, quoted};
use super::group_lists::ROW_SEPARATOR;
use super::layout::Layout;
use super::table::Row;
use super::{MAX_STUDENTS, RosterError, Student, cell, non_student};

/// This bounds what is stored for a student, and is longer than any real name or list of sections.
const MAX_DETAIL_BYTES: usize = 1000;

/// Returns the students, and a description of each row that was skipped.
pub fn collect(
    layout: &Layout,
    columns: &Columns,
) -> Result<(Vec<Student>, Vec<String>), RosterError> {
    let (mut places, mut skipped) = (Vec::new(), Vec::new());
    let mut has_excluded = false;
    for (index, &row) in layout.body.iter().enumerate() {
        let reason = non_student::reason(layout, columns, index).map(str::to_owned);
        let reason =
            reason.or_else(|| exclusion(layout, columns, row).inspect(|_| has_excluded = true));
        match (reason, layout.login) {
            (Some(reason), _) => skipped.push(format!("row {} ({reason})", row.number)),
            (None, Some(column)) => places.push((row, column)),
            (None, None) => places.extend(row.cells().map(|(column, _)| (row, column))),
        }
    }
    match places.len() {
        0 if has_excluded => return Err(RosterError::NobodyEnrolled(listed(skipped.into_iter()))),
        0 => return Err(RosterError::NoStudents),
        1..=MAX_STUDENTS => {}
        _ => return Err(RosterError::TooManyStudents),
    }

    let (mut students, mut problems, mut count) = (Vec::new(), Vec::new(), 0);
    let mut positions = HashMap::new();
    for (row, column) in places {
        let added = student(layout, columns, row, column).and_then(|student| {
            let key = student.login.key();
            let position = *positions.entry(key).or_insert(students.len());
            match students.get_mut(position) {
                Some(first) => merge(first, student)?,
                None => students.push(student),
            }
            Ok(())
        });
        if let Err(problem) = added {
            count += 1;
            if count <= MAX_LISTED {
                problems.push(format!("row {}: {problem}", row.number));
            }
        }
    }
    if count > MAX_LISTED {
        problems.push(format!("and {} more", count - MAX_LISTED));
    }
    if count > 0 {
        return Err(RosterError::BadRows {
            count,
            column: layout.label(layout.login.unwrap_or(0)),
            problems,
        });
    }
    Ok((students, skipped))
}

/// Names a member of staff or a student who has dropped, and the cell that says so. A row whose cells
/// have shifted is left for [`student`] to refuse.
fn exclusion(layout: &Layout, columns: &Columns, row: Row) -> Option<String> {
    let column = columns.enrolment.excluding_column(row)?;
    check_alignment(layout, row).ok()?;
    let login = Some(row.get(layout.login?)).filter(|login| !login.is_empty());
    Some(format!(
        "{}, whose {} is {}",
        quoted(login.unwrap_or(row.first())),
        quoted(layout.heading(column)),
        quoted(row.get(column))
    ))
}

fn student(layout: &Layout, columns: &Columns, row: Row, column: usize) -> Result<Student, String> {
    check_alignment(layout, row)?;
    let used = || columns.kept().chain([column]);
    if let Some(long) = used().find(|&kept| row.get(kept).len() > MAX_DETAIL_BYTES) {
        let long = layout.label(long);
        return Err(format!(
            "column {long} is longer than {MAX_DETAIL_BYTES} bytes"
        ));
    }
    if used().any(|kept| row.get(kept) == cell::UNCALCULATED) {
        return Err(
            "a formula has no saved result: open the file in a spreadsheet and save it".to_owned(),
        );
    }
    let text = columns.id(row, column);
    if text.is_empty() {
        let beside = quoted(row.first());
        return Err(format!("the login is missing beside {beside}"));
    }
    let login = cell::login(text).map_err(|why| cell::unusable(text, &why))?;
    let mut details = columns.details(row);
    if details.full_name.is_none() {
        details.full_name = cell::mailbox(text)
            .map(|(name, _)| cell::tidy(name))
            .filter(|name| !name.is_empty());
    }
    Ok(Student {
        row: row.number,
        login,
        details,
    })
}

/// Adds a repeated login's section or group to its first row, since a list of enrolments has a row
/// for each. Any other repeat is an error, as it may be two people with one login.
fn merge(first: &mut Student, again: Student) -> Result<(), String> {
    let login = quoted(again.login.as_str());
    let duplicate = format!("{login} is a duplicate of row {}", first.row);
    let (kept, more) = (&mut first.details, again.details);
    for (kept, more) in [
        (&mut kept.full_name, more.full_name),
        (&mut kept.student_id, more.student_id),
        (&mut kept.email, more.email),
    ] {
        match (kept.as_deref().unwrap_or(""), more.as_deref().unwrap_or("")) {
            ("", _) => *kept = more,
            (ours, theirs) if theirs.is_empty() || ours.to_lowercase() == theirs.to_lowercase() => {
            }
            (_, theirs) => return Err(format!("{duplicate}, but with {}", quoted(theirs))),
        }
    }
    let new_section = append(&mut kept.section, more.section, SECTION_SEPARATOR);
    let new_group = append(&mut kept.group, more.group, ROW_SEPARATOR);
    let mut lists = kept.section.iter().chain(&kept.group);
    if lists.any(|list| list.len() > MAX_DETAIL_BYTES) {
        return Err(format!("{duplicate}, and has too many sections or groups"));
    }
    (new_section || new_group).then_some(()).ok_or(duplicate)
}

/// Adds `item` to `list` unless it is there already, and returns whether it was added.
fn append(list: &mut Option<String>, item: Option<String>, separator: &str) -> bool {
    let (Some(list), Some(item)) = (list, item) else {
        return false;
    };
    let is_item = |known: &str| known.eq_ignore_ascii_case(&item);
    if list.split(separator).any(is_item) {
        return false;
    }
    if !list.is_empty() && !item.is_empty() {
        list.push_str(separator);
    }
    list.push_str(&item);
    true
}

/// Refuses a row of a text file whose cells a stray separator has shifted, or in which two stray
/// quotes have swallowed the rows between them.
fn check_alignment(layout: &Layout, row: Row) -> Result<(), String> {
    let (Some(separator), Some(_)) = (layout.separator, layout.login) else {
        return Ok(());
    };
    let width = layout.header.unwrap_or(layout.body[0]).width;
    if let Some((_, extra)) = row.cells().find(|&(column, _)| column >= width) {
        let extra = quoted(extra);
        return Err(format!(
            "{extra} is beyond the last column: put quotes around text that holds {separator:?}"
        ));
    }
    let is_row = |line: &str| line.matches(separator).count() + 1 >= width;
    let holds_rows = |text: &str| text.split(['\r', '\n']).skip(1).any(is_row);
    if row.texts().any(holds_rows) {
        return Err("a quotation mark (\") takes in the rows below it".to_owned());
    }
    Ok(())
}
