//! Workbooks, built here part by part.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

const STYLES: &str = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/>
    <numFmt numFmtId="165" formatCode="&quot;S&quot;00\-00;@"/></numFmts>
    <cellStyleXfs><xf numFmtId="165"/></cellStyleXfs>
    <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>"#;

/// Builds an .xlsx file. Each sheet is given as its XML attributes and its rows.
pub fn workbook(strings: &str, sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut parts = Vec::new();
    let mut add = |path: &str, xml: &str| parts.push((format!("xl/{path}"), xml.to_owned()));
    let (mut links, mut list) = (String::new(), String::new());
    for (index, (attributes, rows)) in sheets.iter().enumerate() {
        links +=
            &format!(r#"<Relationship Id="s{index}" Type="x/worksheet" Target="s{index}.xml"/>"#);
        list += &format!(r#"<sheet {attributes} r:id="s{index}"/>"#);
        add(
            &format!("s{index}.xml"),
            &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
    }
    add(
        "_rels/workbook.xml.rels",
        &format!("<Relationships>{links}</Relationships>"),
    );
    add(
        "workbook.xml",
        &format!("<workbook><sheets>{list}</sheets></workbook>"),
    );
    add("sharedStrings.xml", &format!("<sst>{strings}</sst>"));
    add("styles.xml", STYLES);
    parts.push(("_rels/.rels".into(), main_part("xl/workbook.xml")));
    zipped(parts)
}

fn main_part(path: &str) -> String {
    format!(
        r#"<Relationships><Relationship Type="x/relationships/officeDocument" Target="{path}"/></Relationships>"#
    )
}

pub fn zipped(parts: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, contents) in parts {
        zip.start_file(path.as_ref(), SimpleFileOptions::default())
            .unwrap();
        zip.write_all(contents.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn rows(csv: &str) -> String {
    let cell = |text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    csv.lines()
        .map(|line| {
            format!(
                "<row>{}</row>",
                line.split(',').map(cell).collect::<String>()
            )
        })
        .collect()
}

fn one_sheet(strings: &str, rows: &str) -> Vec<u8> {
    workbook(strings, &[(r#"name="Class""#, rows)])
}

pub fn clean() -> Vec<u8> {
    one_sheet("", &rows(CLEAN))
}

#[test]
fn a_workbook_reads_like_text() {
    assert_eq!(roster(clean()).students, roster(CLEAN).students);
}

#[test]
fn numbers_read_as_excel_shows_them() {
    let number = |(style, value)| format!(r#"<row><c s="{style}"><v>{value}</v></c></row>"#);
    let cells = [
        (0, "1.23456789012E11"),
        (0, "5.0"),
        (1, "7"),
        (1, "12345"),
        (2, "42"),
        (9, "8"),
    ];
    let file = one_sheet("", &cells.map(number).concat());
    assert_eq!(
        logins(file, None),
        ["123456789012", "5", "007", "12345", "S00-42", "8"]
    );
    assert_refused(
        one_sheet("", &number((0, "12345678901234500"))),
        "has rounded",
    );
}

#[test]
fn shared_strings_lose_their_markup() {
    let strings = "<si><t>kim</t></si><si><r><t>K &amp;</t></r><r><t>_x000D_P&#228;rk</t></r><rPh><t>x</t></rPh></si>";
    let far_row =
        r#"<row r="1048576"><c t="s"><v>0</v></c><c r="B1048576" t="s"><v>1</v></c></row>"#;
    let student = roster(one_sheet(strings, &(rows("login,name") + far_row)))
        .students
        .remove(0);
    assert_eq!(
        (student.row, student.details.full_name.unwrap().as_str()),
        (1_048_576, "K & Pärk")
    );
}

#[test]
fn the_class_list_is_found_among_the_sheets() {
    let (class, notes) = (rows(CLEAN), rows("Notes"));
    let hidden = (r#"name="Old" state="hidden""#, class.as_str());
    let file = workbook(
        "",
        &[
            (r#"name="Notes""#, &notes),
            hidden,
            (r#"name="Class""#, &class),
        ],
    );
    assert_eq!(logins(&file, None), LOGINS);
    assert!(
        roster(file)
            .understood
            .contains(r#"sheet "Class" (not read: "Notes")"#)
    );
    assert_refused(
        workbook("", &[(r#"name="A""#, &class), (r#"name="B""#, &class)]),
        r#"lists ("A", "B")"#,
    );
}

#[test]
fn damage_is_named() {
    assert_refused(&clean()[..200], "workbook is damaged");
    assert_refused(
        one_sheet("", r#"<row><c t="s"><v>3</v></c></row>"#),
        "string index not found",
    );
    assert_refused(
        one_sheet("", r#"<row><c r="ZZZZZZZZ1"><v>3</v></c></row>"#),
        "column number overflow",
    );
    assert_refused(one_sheet("", &"<a>".repeat(2000)), "nested too deeply");
    assert_refused(
        one_sheet("", &(rows("login") + "<row><c><f>B2</f><v/></c></row>")),
        "no saved result",
    );
}

#[test]
fn bombs_are_refused() {
    let long = format!("<si><t>{}</t></si>", "x".repeat(30_000));
    assert_refused(
        one_sheet(&long, &r#"<row><c t="s"><v>0</v></c></row>"#.repeat(1000)),
        "20 MB of text",
    );

    // The first entry of the zip directory is the sheet; its unpacked size is 24 bytes in.
    let with_stated_size = |size: u32| {
        let mut file = clean();
        let entry = file
            .windows(4)
            .position(|bytes| bytes == b"PK\x01\x02")
            .unwrap();
        file[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        file
    };
    assert_refused(with_stated_size(1 << 30), "unpacks to more than 100 MB");
    assert_refused(with_stated_size(10), "workbook is damaged");
}

pub fn merged(csv: &str, areas: &[&str]) -> Vec<u8> {
    let areas: String = areas
        .iter()
        .map(|area| format!(r#"<mergeCell ref="{area}"/>"#))
        .collect();
    one_sheet(
        "",
        &format!("{}<mergeCells>{areas}</mergeCells>", rows(csv)),
    )
}

#[test]
fn a_merged_cell_holds_for_its_whole_range() {
    let sheet = "Roster\n\nlogin,section,group,name\nann,A,1,Ann\nbob,,,Bob\nkim,B,,Kim\nzoe,,,Zoe\nTotal,,,4";
    let file = merged(
        sheet,
        &["A1:D2", "B4:B5", "C4:C5", "B6:C7", "A8:C8", "Z1:Z1048576"],
    );
    assert_eq!(
        people(file),
        people("login,section,group,name\nann,A,1,Ann\nbob,A,1,Bob\nkim,B,B,Kim\nzoe,B,B,Zoe")
    );
    for two_tiers in [
        "Username,Name\n,First,Last\nann,Ann,Lee",
        "Username,Marks\n,1,2\nann,4,5",
    ] {
        assert_eq!(
            logins(merged(two_tiers, &["A1:A2", "B1:C1"]), None),
            ["ann"]
        );
    }
    assert_refused(
        merged(&"a,b\n".repeat(100), &["B1:XFD100"]),
        "too many merged cells",
    );
}

#[test]
fn an_inline_string_is_neither_doubled_nor_lost() {
    let sheet = |cell| one_sheet("", &format!(r#"<row><c t="inlineStr">{cell}</c></row>"#));
    assert_eq!(
        logins(sheet("<v>kim</v><is><t>kim</t></is>"), None),
        ["kim"]
    );
    for cell in ["<is><t>ann</t></is><v>ann</v>", "<v>zoe</v>"] {
        assert_refused(sheet(cell), "value is out of place");
    }
}

#[test]
fn parts_are_found_in_any_folder_and_letter_case() {
    let link = r#"<Relationships><Relationship Id="a" Type="x/worksheet" Target="/One.xml"/></Relationships>"#;
    let file = zipped([
        ("_rels/.rels", main_part("/Book/main2.xml").as_str()),
        (
            "book\\Main2.xml",
            "\u{feff}<workbook><sheet name='A' r:id='a'/></workbook>",
        ),
        ("book/_rels/main2.xml.rels", link),
        (
            "one.xml",
            r#"<sheetData><row><c t="s"><v>0</v></c></row></sheetData>"#,
        ),
        ("book/SharedStrings.xml", "<sst><si><t>kim</t></si></sst>"),
    ]);
    assert_eq!(logins(file, None), ["kim"]);
    let text = zipped([
        ("_rels/.rels", main_part("word/document.xml")),
        ("word/document.xml", "<p/>".into()),
    ]);
    assert_refused(text, "no .xlsx or .ods workbook");
    assert_refused(
        zipped([("content.xml", "<p/>")]),
        "no .xlsx or .ods workbook",
    );
}

/// Each holds a title that spans the sheet, ids with a format of zeros, and merged sections and groups.
#[test]
fn workbooks_from_other_programs_read_like_text() {
    for file in [
        include_bytes!("../../../../tests/seeds/roster/openpyxl.xlsx").as_slice(),
        include_bytes!("../../../../tests/seeds/roster/libreoffice.xlsx"),
        include_bytes!("../../../../tests/seeds/roster/libreoffice.xls"),
        include_bytes!("../../../../tests/seeds/roster/libreoffice.ods"),
    ] {
        assert_eq!(people(file), people(CLEAN));
    }
}
