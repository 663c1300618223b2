//! Walks through an XML part without building a tree.

use std::borrow::Cow;

use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use super::damaged;
use crate::course::roster::RosterError;

/// The parser remembers every open tag; workbooks nest about ten deep.
const MAX_DEPTH: usize = 64;

/// Element names come without their namespace prefix.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Open(&'a str, &'a BytesStart<'a>),
    Text(&'a str),
    Close(&'a str),
}

pub fn walk(
    xml: &str,
    mut visit: impl FnMut(Node) -> Result<(), RosterError>,
) -> Result<(), RosterError> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0;
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(_) if depth == MAX_DEPTH => {
                return Err(damaged("its XML is nested too deeply"));
            }
            Event::Start(tag) => {
                depth += 1;
                visit(Node::Open(tag.local_name().into_inner(), &tag))?;
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                visit(Node::Close(tag.local_name().into_inner()))?;
            }
            Event::Text(text) => visit(Node::Text(&text))?,
            Event::CData(text) => visit(Node::Text(&text))?,
            Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(damaged)? {
                Some(c) => visit(Node::Text(c.encode_utf8(&mut [0; 4])))?,
                None => visit(Node::Text(
                    resolve_xml_entity(&entity).ok_or_else(|| damaged("unknown entity"))?,
                ))?,
            },
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err(damaged("a part is cut short")),
            _ => {}
        }
    }
}

pub fn attribute<'a>(tag: &'a BytesStart, name: &str) -> Option<Cow<'a, str>> {
    let mut attributes = tag.attributes();
    // The check for repeated attributes needs memory for each one.
    let mut readable = attributes.with_checks(false).map_while(Result::ok);
    match readable
        .find(|attribute| attribute.key.local_name().into_inner() == name)?
        .value
    {
        Cow::Borrowed(raw) => unescape(raw).ok(),
        Cow::Owned(raw) => Some(unescape(&raw).ok()?.into_owned().into()),
    }
}

pub fn number(tag: &BytesStart, name: &str) -> Option<usize> {
    attribute(tag, name)?.parse().ok()
}
