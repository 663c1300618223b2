//! Reads the cells of an Excel workbook as Excel shows them.
//!
//! This goes to the zip and XML directly because ids get their leading zeros from number formats, which
//! `calamine` does not expose, and because every allocation has to count against a limit.

mod number_format;
mod package;
mod reference;
mod sheet;
mod xml;

use package::Package;
use xml::{Node, attribute};

use super::RosterError;
use super::error::quoted;
use super::table::Table;

pub const SIGNATURE: &[u8] = b"PK\x03\x04";
/// Each sheet is read and searched for a header; a term of weekly sheets fits.
const MAX_SHEETS: usize = 64;
const NO_WORKBOOK: RosterError = RosterError::Unsupported(
    "a zip archive but no .xlsx workbook (perhaps .ods, .xlsb, .numbers or .docx)",
);

/// The visible sheets that are not empty, with their names.
pub fn sheets(bytes: &[u8]) -> Result<Vec<(String, Table)>, RosterError> {
    let mut package = Package::open(bytes)?;
    let root = package.links("")?;
    let workbook = package
        .find(&root, "/officeDocument", "xl/workbook.xml")
        .filter(|part| part.ends_with(".xml"));
    let workbook = workbook.ok_or(NO_WORKBOOK)?;
    let (listed, links) = (
        visible_sheets(&package.read(&workbook)?)?,
        package.links(&workbook)?,
    );
    if listed.is_empty() {
        return Err(NO_WORKBOOK);
    }
    let mut optional = |kind, usual| {
        package
            .find(&links, kind, usual)
            .map_or(Ok(String::new()), |part| package.read(&part))
    };
    let strings =
        sheet::SharedStrings::parse(&optional("/sharedStrings", "xl/sharedstrings.xml")?)?;
    let formats = number_format::Formats::parse(&optional("/styles", "xl/styles.xml")?)?;
    let mut reader = sheet::Reader::new(strings, formats);

    let mut sheets = Vec::new();
    for (name, id) in listed {
        let link = links
            .iter()
            .find(|link| link.id == id)
            .ok_or_else(|| damaged("a sheet is missing"))?;
        let table = reader.read(&package.read(&link.part)?)?;
        if table.rows().len() > 0 {
            sheets.push((name, table));
        }
    }
    Ok(sheets)
}

/// Each sheet's name and link id.
fn visible_sheets(xml: &str) -> Result<Vec<(String, String)>, RosterError> {
    let mut sheets = Vec::new();
    xml::walk(xml, |node| {
        if let Node::Open("sheet", tag) = node
            && attribute(tag, "state").is_none_or(|state| state == "visible")
        {
            let [name, id] =
                ["name", "id"].map(|name| attribute(tag, name).unwrap_or_default().into_owned());
            sheets.push((name, id));
        }
        if sheets.len() > MAX_SHEETS {
            Err(RosterError::TooMuch("more than 64 sheets"))
        } else {
            Ok(())
        }
    })?;
    Ok(sheets)
}

fn damaged(cause: impl ToString) -> RosterError {
    RosterError::DamagedWorkbook(quoted(&cause.to_string()))
}
