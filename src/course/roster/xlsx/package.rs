//! Finds and unpacks a workbook's parts, as the Open Packaging Conventions say, within one allowance, which
//! stops a zip bomb.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use zip::ZipArchive;

use super::damaged;
use super::xml::{self, Node, attribute};
use crate::course::roster::RosterError;

/// The largest class with fifteen columns unpacks to about this much.
const MAX_UNPACKED_BYTES: u64 = 100 << 20;
/// A workbook links to its sheets and a few other parts.
const MAX_LINKS: usize = 4096;

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Each part's index in the archive, by its [`part_name`].
    parts: HashMap<String, usize>,
    allowance: u64,
}

/// A relationship from one part to another.
pub struct Link {
    pub id: String,
    pub kind: String,
    pub part: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, RosterError> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let part = |index| Some((part_name("", &archive.name_for_index(index)?.ok()?), index));
        let parts = (0..archive.len()).filter_map(part).collect();
        Ok(Self {
            archive,
            parts,
            allowance: MAX_UNPACKED_BYTES,
        })
    }

    /// The part of this kind that `links` lead to or, for a writer that left the link out, its usual name.
    pub fn find(&self, links: &[Link], kind: &str, usual: &str) -> Option<String> {
        let linked = links
            .iter()
            .filter(|link| link.kind.ends_with(kind))
            .map(|link| link.part.as_str());
        linked
            .chain([usual])
            .find(|part| self.parts.contains_key(*part))
            .map(str::to_owned)
    }

    /// The links from `part`, or from the package itself if that is empty.
    pub fn links(&mut self, part: &str) -> Result<Vec<Link>, RosterError> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let (list, mut links) = (part_name(folder, &format!("_rels/{name}.rels")), Vec::new());
        if !self.parts.contains_key(&list) {
            return Ok(links);
        }
        xml::walk(&self.read(&list)?, |node| {
            if let Node::Open("Relationship", tag) = node {
                let [id, kind, target] =
                    ["Id", "Type", "Target"].map(|name| attribute(tag, name).unwrap_or_default());
                links.push(Link {
                    id: id.into(),
                    kind: kind.into(),
                    part: part_name(folder, &target),
                });
            }
            if links.len() > MAX_LINKS {
                Err(RosterError::TooMuch("thousands of parts"))
            } else {
                Ok(())
            }
        })?;
        Ok(links)
    }

    pub fn read(&mut self, part: &str) -> Result<String, RosterError> {
        let index = *self
            .parts
            .get(part)
            .ok_or_else(|| damaged(format!("{part} is missing")))?;
        let file = self.archive.by_index(index).map_err(damaged)?;
        let size = file.size();
        let too_much = RosterError::TooMuch("it unpacks to more than 100 MB");
        self.allowance = self.allowance.checked_sub(size).ok_or(too_much)?;
        let mut bytes = Vec::with_capacity(size as usize);
        // The stated size may be a lie. Asking for one byte more also reaches the checksum.
        file.take(size + 1)
            .read_to_end(&mut bytes)
            .map_err(damaged)?;
        if bytes.len() as u64 != size {
            return Err(damaged("a part has the wrong size"));
        }
        match Encoding::for_bom(&bytes) {
            Some(_) => Ok(UTF_8.decode(&bytes).0.into_owned()),
            None => String::from_utf8(bytes).map_err(damaged),
        }
    }
}

/// One spelling for all that mean the same part: from the root, in lower case, with no `..` and no `%20`.
/// Some writers on Windows use backslashes.
fn part_name(folder: &str, target: &str) -> String {
    let start = if target.starts_with(['/', '\\']) {
        ""
    } else {
        folder
    };
    let mut segments = Vec::new();
    for segment in start.split('/').chain(target.split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments.join("/").replace("%20", " ").to_ascii_lowercase()
}
