//! Reads the cells of an Excel workbook as Excel shows them.
//!
//! This goes to the zip and XML directly because ids get their leading zeros from number formats, which
//! `calamine` does not expose, and because every allocation has to count against a limit.

mod number_format;
mod package;
mod sheet;
mod xml;

use std::collections::HashMap;

use package::Package;
use xml::{Node, attribute};

use super::RosterError;
use super::error::quoted;
use super::table::Table;

pub const SIGNATURE: &[u8] = b"PK\x03\x04";
/// Each sheet is read and searched for a header; a term of weekly sheets fits.
const MAX_SHEETS: usize = 64;
/// A workbook links to its sheets and a few other parts.
const MAX_LINKS: usize = 4096;

struct Link {
    kind: String,
    path: String,
}

/// The visible sheets that are not empty, with their names.
pub fn sheets(bytes: &[u8]) -> Result<Vec<(String, Table)>, RosterError> {
    let mut package = Package::open(bytes)?;
    if !package.has("xl/workbook.xml") {
        return Err(RosterError::Unsupported(
            "a zip archive but no .xlsx workbook (perhaps .ods or .numbers)",
        ));
    }
    let links = links(&package.read("xl/_rels/workbook.xml.rels")?)?;
    let mut linked_part = |kind| {
        let path = links.values().filter(|link| link.kind.ends_with(kind)).map(|link| &link.path).min();
        path.filter(|path| package.has(path)).map_or(Ok(String::new()), |path| package.read(path))
    };
    let strings = sheet::SharedStrings::parse(&linked_part("/sharedStrings")?)?;
    let formats = number_format::Formats::parse(&linked_part("/styles")?)?;
    let mut reader = sheet::Reader::new(strings, formats);

    let mut sheets = Vec::new();
    for (name, id) in visible_sheets(&package.read("xl/workbook.xml")?)? {
        let link = links.get(&id).ok_or_else(|| damaged("a sheet is missing"))?;
        let table = reader.read(&package.read(&link.path)?)?;
        if table.rows().len() > 0 {
            sheets.push((name, table));
        }
    }
    Ok(sheets)
}

fn links(xml: &str) -> Result<HashMap<String, Link>, RosterError> {
    let mut links = HashMap::new();
    xml::walk(xml, |node| {
        if let Node::Open("Relationship", tag) = node {
            let [id, kind, target] =
                ["Id", "Type", "Target"].map(|name| attribute(tag, name).unwrap_or_default());
            let path = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned);
            links.insert(id.into_owned(), Link { kind: kind.into_owned(), path });
        }
        if links.len() > MAX_LINKS { Err(RosterError::TooMuch("thousands of parts")) } else { Ok(()) }
    })?;
    Ok(links)
}

/// Each sheet's name and link id.
fn visible_sheets(xml: &str) -> Result<Vec<(String, String)>, RosterError> {
    let mut sheets = Vec::new();
    xml::walk(xml, |node| {
        if let Node::Open("sheet", tag) = node
            && attribute(tag, "state").is_none_or(|state| state == "visible")
        {
            let [name, id] = ["name", "id"].map(|name| attribute(tag, name).unwrap_or_default().into_owned());
            sheets.push((name, id));
        }
        if sheets.len() > MAX_SHEETS { Err(RosterError::TooMuch("more than 64 sheets")) } else { Ok(()) }
    })?;
    Ok(sheets)
}

fn damaged(cause: impl ToString) -> RosterError {
    RosterError::DamagedWorkbook(quoted(&cause.to_string()))
}
