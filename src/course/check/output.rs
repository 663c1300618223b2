//! The end of what a program writes, in bounded memory.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Write};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::program::wait_until;

const BYTES_KEPT: usize = 4096;
/// How long to wait for the pipe to close. It closes with the last process, unless one has escaped.
const DRAIN_TIME: Duration = Duration::from_millis(100);

#[derive(Clone, Default)]
pub struct Output(Arc<Mutex<VecDeque<u8>>>);

impl Output {
    /// Reads on a thread of its own until the pipe closes, so that the program never waits to write.
    pub fn capture(mut pipe: PipeReader) -> io::Result<Self> {
        let output = Self::default();
        let mut sink = output.clone();
        std::thread::Builder::new().spawn(move || io::copy(&mut pipe, &mut sink))?;
        Ok(output)
    }

    /// The last bytes, once the pipe has closed. They may hold control characters.
    pub fn tail(self) -> String {
        wait_until(DRAIN_TIME, || Arc::strong_count(&self.0) == 1);
        String::from_utf8_lossy(self.0.lock().make_contiguous()).into_owned()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.0.lock();
        kept.extend(&bytes[bytes.len().saturating_sub(BYTES_KEPT)..]);
        let excess = kept.len().saturating_sub(BYTES_KEPT);
        kept.drain(..excess);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_bytes_are_kept() {
        let mut output = Output::default();
        for piece in ["a".repeat(10_000), "b".repeat(BYTES_KEPT), "end".to_owned()] {
            output.write_all(piece.as_bytes()).unwrap();
        }
        assert_eq!(output.tail(), "b".repeat(BYTES_KEPT - 3) + "end");
    }
}
