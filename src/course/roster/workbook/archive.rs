//! Checks the size of an .xlsx or .ods file, both of which are zip archives of XML.

use std::io::{Cursor, Read};

use quick_xml::events::Event;
use zip::ZipArchive;

use super::{Budget, RosterError, Sheets, damaged, ods, xlsx};

/// The largest class with fifteen columns unpacks to about this much.
const MAX_UNPACKED_BYTES: usize = 100 << 20;
/// A workbook has a part for each sheet and picture, and a few others.
const MAX_PARTS: usize = 4096;
/// The XML parser remembers every open tag. Workbooks nest about ten deep.
const MAX_DEPTH: usize = 1000;
/// The elements of a sheet's rows, which calamine does not keep.
const STREAMED: [&str; 8] = ["row", "c", "v", "f", "is", "t", "table-cell", "p"];
/// What calamine keeps for any other element, such as a shared string or a merged range.
const ELEMENT_BYTES: usize = 96;
/// These elements are larger, and may each get a copy of a font name, a number format or a path.
const COPYING: [&str; 5] = ["xf", "font", "fill", "border", "sheet"];
const COPYING_BYTES: usize = 1024;
/// A tag or a text is copied this many times on its way to a cell.
const COPIES: usize = 4;
/// Tags shorter than this are read through buffers that calamine reuses.
const LONG_TAG_BYTES: usize = 1024;

pub const NO_WORKBOOK: RosterError = RosterError::Unsupported(
    "a zip archive but no .xlsx or .ods workbook (perhaps .xlsb, .numbers or .docx)",
);

pub fn read(bytes: &[u8]) -> Result<Sheets, RosterError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.len() > MAX_PARTS {
        return Err(RosterError::TooMuch("thousands of parts"));
    } else if archive.index_for_name("xl/workbook.bin").is_some() {
        return Err(NO_WORKBOOK);
    } else if archive.index_for_name("encrypted-package").is_some() {
        return Err(RosterError::Password);
    }
    let mut unpacked = Budget {
        left: MAX_UNPACKED_BYTES,
        excess: "it unpacks to more than 100 MB",
    };
    let ods_content = archive.index_for_name("content.xml");
    let (mut memory, mut layouts) = (Budget::memory(), None);
    let (mut copies, mut longest_copied, mut largest_part) = (0, 0, 0);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let (name, size) = (part.name_raw().to_ascii_lowercase(), part.size());
        unpacked.spend(1, size.try_into().unwrap_or(usize::MAX))?;
        let mut xml = Vec::with_capacity(size as usize + 1);
        // The stated size may be false. Asking for one byte more shows that, and reaches the checksum.
        part.take(size + 1).read_to_end(&mut xml).map_err(damaged)?;
        if xml.len() as u64 != size {
            return Err(damaged("a part has the wrong size"));
        }
        let (copying, longest) = scan(&xml, &mut memory)?;
        (copies, largest_part) = (copies + copying, largest_part.max(xml.len()));
        if name.ends_with(b"styles.xml") || name.ends_with(b".rels") {
            longest_copied = longest_copied.max(longest);
        } else if Some(index) == ods_content {
            layouts = Some(ods::scan(&xml, &mut memory)?);
        }
    }
    memory.spend(copies, COPYING_BYTES + 2 * longest_copied)?;
    match layouts {
        Some(layouts) => ods::read(bytes, &layouts),
        None => xlsx::read(bytes, largest_part),
    }
}

/// Parses `xml` with the settings that calamine uses, so that both see the same elements.
pub fn parser(xml: &[u8]) -> quick_xml::Reader<&[u8]> {
    let mut parser = quick_xml::Reader::from_reader(xml);
    parser.config_mut().check_end_names = false;
    parser.config_mut().expand_empty_elements = true;
    parser
}

/// Charges for one part. Returns how many [`COPYING`] elements it has, and the length of its longest tag or text.
fn scan(xml: &[u8], memory: &mut Budget) -> Result<(usize, usize), RosterError> {
    let (mut parser, mut depth, mut copying, mut longest) = (parser(xml), 0usize, 0, 0);
    let mut order = xlsx::CellOrder::default();
    loop {
        let start = parser.buffer_position();
        let event = parser.read_event();
        let len = (parser.buffer_position() - start) as usize;
        longest = longest.max(len);
        event.iter().try_for_each(|event| order.check(event))?;
        let is_tag = matches!(event, Ok(Event::Start(_) | Event::End(_)));
        if !is_tag || len > LONG_TAG_BYTES {
            memory.spend(COPIES, len)?;
        }
        match event {
            Ok(Event::Start(_)) if depth == MAX_DEPTH => {
                return Err(damaged("its XML is nested too deeply"));
            }
            Ok(Event::Start(tag)) => {
                let name = tag.local_name().into_inner();
                memory.spend(usize::from(!STREAMED.contains(&name)), ELEMENT_BYTES)?;
                copying += usize::from(COPYING.contains(&name));
                depth += 1;
            }
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            // A picture is not XML. If calamine needs this part, it stops at the same error.
            Ok(Event::Eof) | Err(_) => return Ok((copying, longest)),
            Ok(_) => {}
        }
    }
}
