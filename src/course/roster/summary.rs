//! Tells the teacher how the file was read, so that a wrong reading shows before the lab does.

use super::columns::Columns;
use super::error::{listed, quoted};
use super::layout::Layout;
use super::table::Row;
use super::{Student, cell};

pub fn write(
    form: &str,
    layout: &Layout,
    columns: &Columns,
    students: &[Student],
    skipped: Vec<String>,
) -> String {
    let mut lines = vec![format!("file: {form}")];
    lines.push(match layout.header {
        Some(header) => format!("header: row {}", header.number),
        None => "header: none".to_owned(),
    });
    lines.push(match layout.login {
        Some(column) => format!("login: column {}", layout.label(column)),
        None => "login: every address".to_owned(),
    });
    let details = [
        ("full name", columns.name.as_slice()),
        ("student id", columns.student_id.as_slice()),
        ("email", columns.email.as_slice()),
        ("section", columns.section.as_slice()),
        ("partner group", columns.group.as_slice()),
    ];
    for (detail, found) in details {
        let label = |&column: &usize| format!("column {}", layout.label(column));
        let labels: Vec<_> = found.iter().map(label).collect();
        lines.extend(line(detail, labels.join(" and ")));
    }
    if let Some(system) = columns.system {
        let kept = listed(columns.source.iter().map(|&(name, _)| name.into()));
        lines.push(format!("kept for {system}: {kept}"));
    }
    let grades = columns.grades.iter().map(|&column| layout.label(column));
    lines.extend(line("grade headings kept for Blackboard", listed(grades)));

    let is_unused = |column| {
        Some(column) != layout.login
            && columns.kept().all(|kept| kept != column)
            && columns.enrolment.columns().all(|read| read != column)
            && columns.grades.binary_search(&column).is_err()
    };
    if let Some(top) = layout.header.or(layout.login.map(|_| layout.body[0])) {
        let unused = top.cells().filter(|&(column, _)| is_unused(column));
        let labels = unused.map(|(column, _)| layout.label(column));
        lines.extend(line("columns not used", listed(labels)));
    }
    let title = |row: &Row| format!("row {} (title {})", row.number, quoted(row.first()));
    let titles = layout.titles.iter().map(title);
    lines.extend(line("skipped", listed(titles.chain(skipped))));
    let rounded = students.iter().filter_map(|student| {
        let id = student.details.student_id.as_deref()?;
        cell::is_scientific(id).then(|| format!("row {}", student.row))
    });
    lines.extend(line(
        "student ids that a spreadsheet has rounded",
        listed(rounded),
    ));
    lines.push(format!("students: {}", students.len()));
    lines.join("\n")
}

/// Returns `None` if there is nothing to say.
fn line(what: &str, text: String) -> Option<String> {
    (!text.is_empty()).then(|| format!("{what}: {text}"))
}
