//! Unpacks a workbook's parts within one allowance, which stops a zip bomb.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::damaged;
use crate::course::roster::RosterError;

/// The largest class with fifteen columns unpacks to about this much.
const MAX_UNPACKED_BYTES: u64 = 100 << 20;

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    allowance: u64,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, RosterError> {
        Ok(Self {
            archive: ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?,
            allowance: MAX_UNPACKED_BYTES,
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.archive.index_for_name(path).is_some()
    }

    pub fn read(&mut self, path: &str) -> Result<String, RosterError> {
        let part = self.archive.by_name(path).map_err(damaged)?;
        let size = part.size();
        let too_much = RosterError::TooMuch("it unpacks to more than 100 MB");
        self.allowance = self.allowance.checked_sub(size).ok_or(too_much)?;
        let mut text = String::with_capacity(size as usize);
        // The stated size may be a lie. Asking for one byte more also reaches the checksum.
        part.take(size + 1).read_to_string(&mut text).map_err(damaged)?;
        if text.len() as u64 == size { Ok(text) } else { Err(damaged("a part has the wrong size")) }
    }
}
