//! Tells the teacher how the file was read, so that a wrong reading shows before the lab does.

use super::columns::Columns;
use super::error::{listed, quoted};
use super::layout::Layout;
use super::students::Skip;
use super::{Student, cell};

pub fn write(
    form: &str,
    layout: &Layout,
    columns: &Columns,
    students: &[Student],
    skipped: &[Skip],
) -> String {
    let mut lines = vec![format!("file: {form}")];
    lines.push(match layout.header {
        Some(header) => format!("header: row {}", header.number),
        None => "header: none".to_owned(),
    });
    lines.push(match layout.login {
        Some(column) => format!("login: column {}", layout.label(column)),
        None => "login: every address in the row".to_owned(),
    });
    let details = [
        ("full name", columns.name.as_slice()),
        ("student id", columns.student_id.as_slice()),
        ("email", columns.email.as_slice()),
        ("section", columns.section.as_slice()),
        ("partner group", columns.group.as_slice()),
    ];
    for (detail, found) in details.into_iter().filter(|(_, found)| !found.is_empty()) {
        let labels: Vec<_> = found
            .iter()
            .map(|&column| format!("column {}", layout.label(column)))
            .collect();
        lines.push(format!("{detail}: {}", labels.join(" and ")));
    }
    if let Some(system) = columns.system {
        lines.push(format!(
            "kept for {system}: {}",
            listed(columns.source.iter().map(|kept| kept.0.into()))
        ));
    }

    let is_unused = |column| {
        Some(column) != layout.login
            && columns.kept().all(|kept| kept != column)
            && columns.grades.binary_search(&column).is_err()
    };
    let top = layout.header.or(layout.login.map(|_| layout.body[0]));
    let unused = top
        .into_iter()
        .flat_map(|row| row.cells())
        .filter(|&(column, _)| is_unused(column));
    let titles = layout
        .titles
        .iter()
        .map(|row| format!("row {} (title {})", row.number, quoted(row.first().1)));
    let skips = skipped
        .iter()
        .map(|skip| format!("row {} ({})", skip.row, skip.reason));
    let rounded = students.iter().filter(|s| {
        s.details
            .student_id
            .as_deref()
            .is_some_and(cell::is_scientific)
    });
    let lists = [
        (
            "grade headings kept for Blackboard",
            listed(columns.grades.iter().map(|&column| layout.label(column))),
        ),
        (
            "columns not used",
            listed(unused.map(|(column, _)| layout.label(column))),
        ),
        ("skipped", listed(titles.chain(skips))),
        (
            "student ids that a spreadsheet has rounded",
            listed(rounded.map(|s| format!("row {}", s.row))),
        ),
    ];
    lines.extend(
        lists
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(what, list)| format!("{what}: {list}")),
    );
    lines.push(format!("students: {}", students.len()));
    lines.join("\n")
}
