//! The lines of words that PCD and PLY files begin with.

use crate::io::error::{Fault, Result, quoted};
use crate::io::limits;

pub struct Header<'a> {
    file: &'a [u8],
    /// Where the last line that was read begins.
    line: usize,
    /// Where the next begins.
    pub end: usize,
    line_end: u8,
}

impl<'a> Header<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        let first_break = memchr::memchr2(b'\n', b'\r', &file[..file.len().min(limits::LINE_BYTES)]);
        let lone_return = first_break.is_some_and(|at| matches!(file[at..], [b'\r', next, ..] if next >= b' '));
        Self { file, line: 0, end: 0, line_end: if lone_return { b'\r' } else { b'\n' } }
    }

    /// The words of the next line. `last` is the keyword that would have ended the header.
    pub fn words(&mut self, last: &str) -> Result<Vec<String>> {
        let rest = &self.file[self.end..self.file.len().min(limits::LINE_BYTES)];
        self.line = self.end;
        if rest.is_empty() {
            return Err(self.fault(format!("the header has no {last} line: the file is cut off, or of another kind")));
        }
        let length = memchr::memchr(self.line_end, rest).map_or(rest.len(), |at| at + 1);
        self.end += length;
        let line = String::from_utf8_lossy(&rest[..length]);
        Ok(line.trim_start_matches('\u{feff}').split_whitespace().map(String::from).collect())
    }

    pub fn count(&self, word: &str) -> Result<u64> {
        word.parse().map_err(|_| self.fault(format!("{} is not a count", quoted(word))))
    }

    /// A fault in the last line that was read.
    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::at(self.file, self.line, cause)
    }
}
