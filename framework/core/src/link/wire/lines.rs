//! Cuts a stream into lines, however its chunks fall.

use crate::base::limits;

#[derive(Debug, Default)]
pub(crate) struct Lines {
    buffer: Vec<u8>,
    start: usize,
    scanned: usize,
}

impl Lines {
    pub fn push(&mut self, chunk: &[u8]) {
        self.buffer.drain(..self.start);
        self.scanned -= self.start;
        self.start = 0;
        self.buffer.extend_from_slice(chunk);
    }

    /// The next whole line, without its newline.
    pub fn pop(&mut self) -> Option<&[u8]> {
        let Some(offset) = memchr::memchr(b'\n', &self.buffer[self.scanned..]) else {
            self.scanned = self.buffer.len();
            return None;
        };
        let line = self.start..self.scanned + offset;
        self.start = line.end + 1;
        self.scanned = self.start;
        Some(&self.buffer[line])
    }

    /// Refuses an unfinished line that is already too long.
    pub fn check_length(&self) -> Result<(), String> {
        if self.rest().len() > limits::LINE_BYTES {
            let limit = limits::in_mib(limits::LINE_BYTES);
            return Err(format!("a line is past the limit of {limit}"));
        }
        Ok(())
    }

    /// What has arrived since the last whole line.
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}
