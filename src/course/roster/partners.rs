//! Reads a pair sheet: a class list with a column of groups, or one group a row.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::error::quoted;
use super::header::{self, FileKind};
use super::table::{Row, Table};
use super::{MAX_STUDENTS, Options, RosterError, Sheet, cell, class_list, names, with_sheets};
use crate::protocol::name::Name;

pub struct Pairing {
    /// The groups, in the file's order. Each login is in exactly one, so a student without a partner is a group of one.
    pub groups: Vec<Vec<Name>>,
    /// The words that could be logins and were passed over, up to [`MAX_STUDENTS`] of them. Most are headings or
    /// titles. Only the roster can tell, so the caller should warn of those that are on it.
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Skipped {
    pub login: Name,
    /// Where it is, such as `row 3` or `row 3 of sheet "Old"`.
    pub place: String,
}

/// A sheet's groups, and the number of the first row below its titles and header.
type Reading = (Vec<Vec<Name>>, usize);

pub fn read_pairing(bytes: &[u8]) -> Result<Pairing, RosterError> {
    with_sheets(bytes, Options::default(), |sheets| {
        let mut readings = Vec::from_iter(sheets.iter().map(|s| (s, groups(&s.table))));
        if readings.iter().any(|(_, reading)| reading.is_ok()) {
            readings.retain(|(_, reading)| reading.is_ok());
            if readings.len() > 1 {
                let rivals = readings.iter().map(|&(sheet, _)| sheet);
                return Err(RosterError::SeveralSheets(names(rivals)));
            }
        }
        let (chosen, reading) = readings.into_iter().next().ok_or(RosterError::NoStudents)?;
        let (groups, first_row) = reading?;
        let skipped = skipped(chosen, &sheets, &groups, first_row);
        Ok(Pairing { groups, skipped })
    })
}

fn groups(table: &Table) -> Result<Reading, RosterError> {
    let rows: Vec<Row> = table.rows().collect();
    let header = header::find(&rows, FileKind::PairSheet);
    if let Some(header) = header.as_ref().filter(|header| !header.members.is_empty()) {
        let (titles, rest) = rows.split_at(header.index);
        check_titles(titles, rest[0], &header.members)?;
        return by_row(&rest[1..], |column| header.members.contains(&column));
    }
    // One known word in a row may be somebody's login, such as "sid".
    if header.is_none_or(|header| header.score == 1) && rows.iter().any(|row| row.filled() > 1) {
        let titles = rows
            .iter()
            .take_while(|row| row.filled() == 1 && !cell::is_login(row.first()));
        return by_row(&rows[titles.count()..], |_| true);
    }
    match class_list(table, "", Options::default()) {
        Ok(roster) => {
            let first_row = roster.students.first().map_or(0, |student| student.row);
            Ok((by_label(roster.students)?, first_row))
        }
        Err(RosterError::NoLoginColumn { .. } | RosterError::SeveralAddresses(_)) => {
            Err(RosterError::NoPartners)
        }
        // The usual messages suggest flags, which a lab file cannot pass.
        Err(RosterError::BadRows { problems, .. }) => Err(RosterError::BadPartnerRows(problems)),
        Err(RosterError::SeveralGroups { row, first, second }) => Err(RosterError::BadPartners {
            row,
            problem: format!("a student is in both {first} and {second}; leave one"),
        }),
        Err(error) => Err(error),
    }
}

/// Sorting a sheet can move its header below some groups, which must not pass for titles.
fn check_titles(titles: &[Row], header: Row, members: &[usize]) -> Result<(), RosterError> {
    for row in titles {
        let texts = members.iter().map(|&column| row.get(column));
        let mut logins =
            texts.filter(|text| text.starts_with(char::is_lowercase) && cell::is_login(text));
        if let (Some(text), Some(_)) = (logins.next(), logins.next()) {
            return Err(RosterError::above_header(*row, text, header));
        }
    }
    Ok(())
}

/// Lists every possible login above `first_row` of the `chosen` sheet, and elsewhere those that are in no group.
fn skipped(
    chosen: &Sheet,
    sheets: &[Sheet],
    groups: &[Vec<Name>],
    first_row: usize,
) -> Vec<Skipped> {
    let grouped: HashSet<_> = groups.iter().flatten().map(Name::key).collect();
    let (mut skipped, mut seen) = (Vec::new(), HashSet::new());
    let others = sheets.iter().filter(|sheet| sheet.name != chosen.name);
    for (index, sheet) in [chosen].into_iter().chain(others).enumerate() {
        for row in sheet.table.rows() {
            let is_above = index == 0 && row.number < first_row;
            // In a row that was read, "Ann Lee" is a full name. Anywhere else it may be two logins.
            let is_read = index == 0 && !is_above;
            let separates = |c: char| !is_read && (c.is_whitespace() || ",;|/&:()".contains(c));
            for word in row.texts().flat_map(|text| text.split(separates)) {
                let Ok(login) = cell::login(word) else {
                    continue;
                };
                if skipped.len() == MAX_STUDENTS {
                    return skipped;
                } else if (is_above || !grouped.contains(&login.key())) && seen.insert(login.key())
                {
                    let place = match index {
                        0 => format!("row {}", row.number),
                        _ => format!("row {} of sheet {}", row.number, quoted(&sheet.name)),
                    };
                    skipped.push(Skipped { login, place });
                }
            }
        }
    }
    skipped
}

fn by_label(students: Vec<super::Student>) -> Result<Vec<Vec<Name>>, RosterError> {
    if students.iter().all(|s| s.details.group.is_none()) {
        return Err(RosterError::NoPartners);
    }
    let (mut groups, mut positions) = (Vec::<Vec<Name>>::new(), HashMap::new());
    for student in students {
        let key = student.details.group_key();
        let position = key.map(|key| *positions.entry(key).or_insert(groups.len()));
        match position.and_then(|position| groups.get_mut(position)) {
            Some(group) => group.push(student.login),
            None => groups.push(vec![student.login]),
        }
    }
    Ok(groups)
}

/// Reads one group from each row. A group may be repeated in any order, as when each student's row
/// names their partner.
fn by_row(rows: &[Row], is_member: impl Fn(usize) -> bool) -> Result<Reading, RosterError> {
    let (mut groups, mut seen, mut first_rows) = (Vec::new(), BTreeSet::new(), HashMap::new());
    for row in rows {
        let problem = |problem| RosterError::BadPartners {
            row: row.number,
            problem,
        };
        let (mut members, mut keys) = (Vec::new(), BTreeSet::new());
        for (column, text) in row.cells() {
            if !is_member(column) || cell::is_placeholder(text) {
                continue;
            }
            let login = cell::login(text).map_err(|why| problem(cell::unusable(text, &why)))?;
            if keys.insert(login.key()) {
                members.push(login);
            }
        }
        if members.is_empty() || !seen.insert(keys) {
            continue;
        }
        for login in &members {
            if let Some(first) = first_rows.insert(login.key(), row.number) {
                let clash = format!("{login} has other partners in row {first}");
                return Err(problem(clash));
            }
        }
        groups.push(members);
    }
    if groups.is_empty() {
        return Err(RosterError::NoStudents);
    }
    Ok((groups, rows[0].number))
}
