//! Small workbooks that describe far more than they hold, and .xls files with broken records.

use std::io::{Cursor, Write};

use super::workbooks::{rows, workbook, zipped};
use super::*;

const TOO_MUCH: &str = "more than 256 MB of memory";

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(r#"<table:table table:name="A">{rows}</table:table>"#);
    zipped([
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &content),
    ])
}

fn ods_row(rows: u32, gap: u32, columns: u32, text: &str) -> String {
    format!(
        r#"<table:table-row table:number-rows-repeated="{rows}">
        <table:table-cell table:number-columns-repeated="{gap}"/>
        <table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">{text}</table:table-cell>
        </table:table-row>"#
    )
}

fn record(kind: u16, data: &[u8]) -> Vec<u8> {
    [
        &kind.to_le_bytes(),
        &(data.len() as u16).to_le_bytes(),
        data,
    ]
    .concat()
}

/// Has one sheet, and one shared string of `len` letters, which is split between two records.
fn xls(len: u16, sheet: &[u8]) -> Vec<u8> {
    let (bof, eof) = (record(0x809, &[0, 6, 0, 0]), record(0x0A, &[]));
    let strings = [
        record(
            0xFC,
            &[&[0; 8][..], &len.to_le_bytes(), b"\x01k\0"].concat(),
        ),
        record(0x3C, &[vec![0], vec![b'm'; usize::from(len) - 1]].concat()),
    ]
    .concat();
    let start = (bof.len() + 13 + strings.len() + eof.len()) as u32;
    let listing = record(0x85, &[&start.to_le_bytes()[..], b"\0\0\x01\0A"].concat());
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let records = [&bof, &listing, &strings, &eof, &bof, sheet, &eof].concat();
    file.create_stream("Workbook")
        .unwrap()
        .write_all(&records)
        .unwrap();
    file.into_inner().into_inner()
}

fn xls_cell(row: u16, column: u16) -> Vec<u8> {
    record(0xFD, &[row, column, 0, 0, 0].map(u16::to_le_bytes).concat())
}

#[test]
fn an_xlsx_cell_in_the_far_corner_is_one_cell() {
    let corner = r#"<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#;
    let file = workbook("", &[(r#"name="A""#, &(rows("login\nkim") + corner))]);
    assert_refused(file, "row 1048576: the login is missing");
}

#[test]
fn a_long_font_name_is_charged_for_each_style_that_copies_it() {
    let styles = format!(
        r#"<name val="{}"/>{}"#,
        "x".repeat(100_000),
        "<xf/>".repeat(2000)
    );
    assert_refused(zipped([("xl/styles.xml", styles)]), TOO_MUCH);
}

#[test]
fn ods_repeat_counts_are_added_up() {
    assert_eq!(logins(ods(&ods_row(1, 9, 1, "kim")), None), ["kim"]);
    for rows in [
        ods_row(1_000_000, 1, 16_000, "x"),
        ods_row(u32::MAX, u32::MAX, u32::MAX, "x"),
        ods_row(1, 16_000, 1, "x").repeat(1000),
        ods_row(1000, 1, 100, &"x".repeat(10_000)),
        ods_row(1000, 1, 100, r#"<text:s text:c="30000"/>"#),
    ] {
        assert_refused(ods(&rows), TOO_MUCH);
    }
}

#[test]
fn xls_gaps_and_shared_strings_are_added_up() {
    assert_eq!(logins(xls(3, &xls_cell(0, 0)), None), ["kmm"]);
    assert_refused(
        xls(3, &[xls_cell(0, 0), xls_cell(65_535, 255)].concat()),
        "2 million cells",
    );
    assert_refused(xls(60_000, &xls_cell(0, 0).repeat(5000)), TOO_MUCH);
}

#[test]
fn broken_xls_records_are_refused_before_calamine_panics() {
    for broken in [
        record(0xE5, &[9, 0]),
        record(0xE5, &[]),
        record(0xBD, &[0, 0, 9, 0, 1, 0]),
        record(0xFC, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 8]),
    ] {
        assert_refused(xls(3, &broken), "a record has the wrong length");
    }
    assert_refused(xls(3, &record(0x2F, &[1, 0])), "has a password");
}
