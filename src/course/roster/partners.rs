//! Reads a pair sheet: a class list with a column of groups, or one group a row.

use std::collections::{BTreeSet, HashMap};

use super::error::{listed, quoted};
use super::header::{self, FileKind};
use super::table::{Row, Table};
use super::{Options, RosterError, cell, class_list, with_sheets};
use crate::protocol::name::Name;

/// The groups, in the file's order. Each login is in one, so somebody without a partner is a group of one.
pub fn read_partners(bytes: &[u8]) -> Result<Vec<Vec<Name>>, RosterError> {
    with_sheets(bytes, Options::default(), |sheets| {
        let mut readings: Vec<_> = sheets
            .iter()
            .map(|sheet| (sheet, groups(&sheet.table)))
            .collect();
        if readings.iter().any(|(_, groups)| groups.is_ok()) {
            readings.retain(|(_, groups)| groups.is_ok());
            if readings.len() > 1 {
                return Err(RosterError::SeveralSheets(listed(
                    readings.iter().map(|(sheet, _)| quoted(&sheet.name)),
                )));
            }
        }
        readings
            .into_iter()
            .next()
            .map_or(Err(RosterError::NoStudents), |(_, groups)| groups)
    })
}

fn groups(table: &Table) -> Result<Vec<Vec<Name>>, RosterError> {
    let rows: Vec<Row> = table.rows().collect();
    let header = header::find(&rows, FileKind::PairSheet);
    if let Some(header) = header.as_ref().filter(|header| !header.members.is_empty()) {
        return by_row(&rows[header.index + 1..], |column| {
            header.members.contains(&column)
        });
    }
    // One known word in a row may be somebody's login, such as "sid".
    if header.is_none_or(|header| header.score == 1) && rows.iter().any(|row| row.filled() > 1) {
        let titles = rows
            .iter()
            .take_while(|row| row.filled() == 1 && cell::login(row.first().1).is_err());
        return by_row(&rows[titles.count()..], |_| true);
    }
    match class_list(table, "", Options::default()) {
        Ok(roster) => by_label(roster.students),
        Err(RosterError::NoLoginColumn { .. }) => Err(RosterError::NoPartners),
        // A lab file has no flags to settle this with.
        Err(RosterError::SeveralGroups { row, first, second }) => Err(RosterError::BadPartners {
            row,
            problem: format!("a student is in both {first} and {second}; leave one"),
        }),
        Err(error) => Err(error),
    }
}

fn by_label(students: Vec<super::Student>) -> Result<Vec<Vec<Name>>, RosterError> {
    if students
        .iter()
        .all(|student| student.details.group.is_none())
    {
        return Err(RosterError::NoPartners);
    }
    let (mut groups, mut positions) = (Vec::<Vec<Name>>::new(), HashMap::new());
    for student in students {
        let position = student
            .details
            .group_key()
            .map(|key| *positions.entry(key).or_insert(groups.len()));
        match position.and_then(|position| groups.get_mut(position)) {
            Some(group) => group.push(student.login),
            None => groups.push(vec![student.login]),
        }
    }
    Ok(groups)
}

/// A group may come again in another order, as when each student's row names their partner.
fn by_row(rows: &[Row], is_member: impl Fn(usize) -> bool) -> Result<Vec<Vec<Name>>, RosterError> {
    let (mut groups, mut seen, mut first_rows) = (Vec::new(), BTreeSet::new(), HashMap::new());
    for row in rows {
        let problem = |problem| RosterError::BadPartners {
            row: row.number,
            problem,
        };
        let (mut members, mut keys) = (Vec::new(), BTreeSet::new());
        for (_, text) in row
            .cells()
            .filter(|&(column, text)| is_member(column) && !cell::is_placeholder(text))
        {
            let login = cell::login(text)
                .map_err(|why| problem(format!("{} is not a usable login: {why}", quoted(text))))?;
            if keys.insert(login.key()) {
                members.push(login);
            }
        }
        if members.is_empty() || !seen.insert(keys) {
            continue;
        }
        for login in &members {
            if let Some(first) = first_rows.insert(login.key(), row.number) {
                return Err(problem(format!(
                    "{login} has other partners in row {first}"
                )));
            }
        }
        groups.push(members);
    }
    if groups.is_empty() {
        Err(RosterError::NoStudents)
    } else {
        Ok(groups)
    }
}
