//! Cutting a table into chunks of whole records, so that every core can read one.

use memchr::{memchr, memchr_iter, memchr2};

/// The size of a chunk. The cuts depend on the bytes alone, never on the threads.
const CHUNK: usize = 256 << 10;

/// How many lines end in `bytes`, whether with LF, CRLF or CR.
pub fn lines(bytes: &[u8]) -> usize {
    let lone = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    memchr_iter(b'\n', bytes).count() + lone.count()
}

/// The chunks of `text`, or the offset of a quote that is never closed.
///
/// As in the csv crate, a quote opens a cell only at its start, and a doubled one does not close it.
pub fn chunks(text: &str, delimiter: u8) -> Result<Vec<&str>, usize> {
    let (bytes, mut chunks) = (text.as_bytes(), Vec::new());
    let (mut start, mut at) = (0, 0);
    let cut_after = |from: usize| match bytes.get(from..).and_then(|rest| memchr2(b'\n', b'\r', rest)) {
        Some(offset) => from + offset + if bytes[from + offset..].starts_with(b"\r\n") { 2 } else { 1 },
        None => bytes.len(),
    };
    let mut cut = cut_after(CHUNK);
    while start < bytes.len() {
        let Some(quote) = memchr(b'"', &bytes[at..cut]).map(|offset| at + offset) else {
            chunks.push(&text[start..cut]);
            (start, at, cut) = (cut, cut, cut_after(cut + CHUNK));
            continue;
        };
        at = quote + 1;
        if quote == 0 || [delimiter, b'\n', b'\r'].contains(&bytes[quote - 1]) {
            loop {
                at += memchr(b'"', &bytes[at..]).ok_or(quote)? + 1;
                if bytes.get(at) != Some(&b'"') {
                    break;
                }
                at += 1;
            }
            cut = if at > cut { cut_after(at) } else { cut };
        }
    }
    Ok(chunks)
}
