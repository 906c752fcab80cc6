//! Cutting a table into chunks of whole records, so that every core can read one.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memmem};

use crate::table::limits::{self, LONGEST_LINE};
use crate::{Context, Error, Result};

/// The size of a chunk. The cuts depend on the bytes alone, never on the threads.
const CHUNK: usize = 256 << 10;

/// How many lines end in `bytes`, whether with LF, CRLF or CR.
pub fn lines(bytes: &[u8]) -> usize {
    memchr_iter(b'\n', bytes).count() + lone_returns(bytes).count()
}

/// Whether any line ends with a CR alone.
pub fn has_lone_returns(bytes: &[u8]) -> bool {
    lone_returns(bytes).next().is_some()
}

fn lone_returns(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'))
}

/// How the cells of a line are laid out.
#[derive(Clone, Copy)]
pub struct Layout {
    pub delimiter: u8,
    /// How many columns there are.
    pub width: usize,
    /// Whether a space follows each delimiter. Otherwise such a mark is prose.
    pub is_spaced: bool,
}

/// The chunks of `text`, which starts at line `first`. A stray quote would swallow lines, so it is refused.
pub fn chunks(text: &str, first: usize, layout: Layout) -> Result<Vec<&str>> {
    let bytes = text.as_bytes();
    let cut_after = |from: usize| match bytes.get(from..).and_then(|rest| memchr2(b'\n', b'\r', rest)) {
        Some(offset) => from + offset + if bytes[from + offset..].starts_with(b"\r\n") { 2 } else { 1 },
        None => bytes.len(),
    };
    let mut chunks = Vec::new();
    let mut start = 0;
    let mut at = 0;
    let mut cut = cut_after(CHUNK);
    while start < bytes.len() {
        let Some(quote) = memchr(b'"', &bytes[at..cut]).map(|offset| at + offset) else {
            chunks.push(&text[start..cut]);
            start = cut;
            at = cut;
            cut = cut_after(cut + CHUNK);
            continue;
        };
        at = quote + 1;
        if starts_cell(bytes, quote, layout.delimiter) {
            at = end_of_cell(bytes, quote, first, layout)?;
            cut = if at > cut { cut_after(at) } else { cut };
        }
    }
    Ok(chunks)
}

/// Refuses a chunk, which starts at line `first`, if its last record has made it far too long.
pub fn check_length(chunk: &str, first: usize) -> Result<()> {
    if chunk.len() <= CHUNK + LONGEST_LINE {
        return Ok(());
    }
    let line = first + lines(&chunk.as_bytes()[..CHUNK]);
    Err(limits::exceeded(format!("line {line} is longer than the limit of {LONGEST_LINE} bytes")))
}

/// The offset after the quoted cell that starts at `opening`.
fn end_of_cell(bytes: &[u8], opening: usize, first: usize, layout: Layout) -> Result<usize> {
    let line = |offset: usize| first + lines(&bytes[..offset]);
    let refusal = |fault: String| Error::invalid(format!("line {} opens a quote {fault}", line(opening)));
    let end = past_closing(bytes, opening).ok_or_else(|| refusal("that is never closed".into()))?;
    let next = bytes[end..].iter().find(|&&byte| byte != b' ' || byte == layout.delimiter);
    if next.is_some_and(|&byte| byte != layout.delimiter && !is_line_end(&byte)) {
        return Err(refusal(format!(
            "that closes on line {} with more text after it; remove a stray quote, or quote the whole cell and double the quotes inside it",
            line(end)
        )));
    }
    if bytes[opening..end].iter().any(is_line_end) && holds_lines(bytes, opening..end, layout) {
        return Err(refusal(format!(
            "that runs to line {} over whole lines of the table; remove the stray quote",
            line(end)
        )));
    }
    Ok(end)
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Whether a quoted cell spans two lines that would each be complete without the quotes.
fn holds_lines(bytes: &[u8], cell: Range<usize>, layout: Layout) -> bool {
    let is_complete = |line: &[u8]| {
        let separates = |&at: &usize| layout.is_spaced || line.get(at + 1) != Some(&b' ');
        memchr_iter(layout.delimiter, line).filter(separates).count() + 1 >= layout.width
    };
    let start = bytes[..cell.start].iter().rposition(is_line_end).map_or(0, |end| end + 1);
    let end = bytes[cell.end..].iter().position(is_line_end).map_or(bytes.len(), |end| cell.end + end);
    is_complete(&bytes[cell])
        && bytes[start..end].split(is_line_end).filter(|line| is_complete(line)).count() > 1
}

/// Whether the cell at `column` of the record at the start of `bytes` is in quotes.
pub fn is_quoted(bytes: &[u8], column: usize, delimiter: u8) -> bool {
    let next_cell = |at: usize, _| {
        let from = if bytes.get(at) == Some(&b'"') { past_closing(bytes, at)? } else { at };
        Some(from + memchr(delimiter, &bytes[from..])? + 1)
    };
    (0..column).try_fold(0, next_cell).is_some_and(|at| bytes.get(at) == Some(&b'"'))
}

/// As in the csv crate, a quote opens a cell only at its start.
fn starts_cell(bytes: &[u8], at: usize, delimiter: u8) -> bool {
    at == 0 || [delimiter, b'\n', b'\r'].contains(&bytes[at - 1])
}

/// The offset after the quote that closes the one at `opening`. A doubled quote does not.
fn past_closing(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening;
    loop {
        at += memchr(b'"', &bytes[at + 1..])? + 2;
        if bytes.get(at) != Some(&b'"') {
            return Some(at);
        }
    }
}

/// The text without the spaces before its cells' opening quotes, which would hide them from the reader.
///
/// `None` if there are none after the offset `from`.
pub fn unpadded(text: &str, from: usize, delimiter: u8, context: &Context) -> Result<Option<String>> {
    let bytes = text.as_bytes();
    if delimiter == b' ' || memmem::find(&bytes[from..], b" \"").is_none() {
        return Ok(None);
    }
    let mut mended = String::new();
    let mut copied = 0;
    let mut at = from;
    while let Some(quote) = memchr(b'"', &bytes[at..]).map(|offset| at + offset) {
        let padding = text[..quote].trim_end_matches(' ').len();
        at = quote + 1;
        if starts_cell(bytes, padding, delimiter) {
            at = past_closing(bytes, quote).unwrap_or(bytes.len());
            if padding < quote {
                if copied == 0 {
                    context.reserve(text.len())?;
                    mended.reserve_exact(text.len());
                }
                mended.push_str(&text[copied..padding]);
                copied = quote;
            }
        }
    }
    Ok((copied > 0).then(|| mended + &text[copied..]))
}
