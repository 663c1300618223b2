//! The start and the end of what a program writes, in bounded memory.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::program::wait_until;

const START_BYTES: usize = 2048;
/// Enough for the 1024 frames that Java prints after the name of an exception.
const END_BYTES: usize = 128 * 1024;
/// The line that stands for what is left out.
pub const GAP: &str = "[...]";
/// How long to wait for the pipe to close. It closes with the last process, unless one has escaped.
/// A busy machine may hold the reading thread up for a while.
const DRAIN_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub struct Output(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    start: Vec<u8>,
    end: VecDeque<u8>,
    has_gap: bool,
    last_write: Option<Instant>,
}

impl Output {
    /// Reads on a thread of its own until the pipe closes, so that the program never waits to write.
    pub fn capture(mut pipe: PipeReader) -> io::Result<Self> {
        let output = Self::default();
        let mut sink = output.clone();
        std::thread::Builder::new().spawn(move || io::copy(&mut pipe, &mut sink))?;
        Ok(output)
    }

    pub fn last_write(&self) -> Option<Instant> {
        self.0.lock().last_write
    }

    /// What was kept, once the pipe has closed. It may hold control characters.
    pub fn text(self) -> String {
        wait_until(DRAIN_TIME, || Arc::strong_count(&self.0) == 1);
        let Kept {
            start,
            end,
            has_gap,
            ..
        } = &mut *self.0.lock();
        let end = &*end.make_contiguous();
        if !*has_gap {
            return String::from_utf8_lossy(&[&start[..], end].concat()).into_owned();
        }
        // The two lines that the gap cuts are left out, unless there is no other.
        let (start, end) = (String::from_utf8_lossy(start), String::from_utf8_lossy(end));
        let start = start.rsplit_once('\n').map_or(&*start, |(whole, _)| whole);
        let end = end
            .trim_end()
            .split_once('\n')
            .map_or(&*end, |(_, whole)| whole);
        format!("{start}\n{GAP}\n{end}")
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.0.lock();
        let (start, rest) = bytes.split_at(bytes.len().min(START_BYTES - kept.start.len()));
        kept.start.extend(start);
        kept.end.extend(rest);
        let excess = kept.end.len().saturating_sub(END_BYTES);
        kept.end.drain(..excess);
        kept.has_gap |= excess > 0;
        kept.last_write = Some(Instant::now());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
