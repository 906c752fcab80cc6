//! The records of some text, each as its cells.

use std::ops::Range;

use csv::StringRecord;

use super::split;

/// The cells of one record, as parts of a text.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    text: &'a str,
    parts: &'a [Range<usize>],
}

impl<'a> Cells<'a> {
    /// The cell at `index`, without the spaces around it.
    #[inline(always)]
    pub fn get(self, index: usize) -> &'a str {
        trimmed(&self.text[self.parts[index].clone()])
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a str> + DoubleEndedIterator {
        (0..self.parts.len()).map(move |index| self.get(index))
    }

    #[inline]
    fn is_blank(self) -> bool {
        let is_blank =
            |cell: &str| !cell.starts_with(|first: char| first.is_ascii_graphic()) && cell.trim().is_empty();
        self.parts.iter().all(|part| is_blank(&self.text[part.clone()]))
    }
}

/// Visits each record that is not blank, with its line from 0 and the bytes from its start, until told to stop.
#[inline]
pub fn each_record(text: &str, delimiter: u8, mut proceed: impl FnMut(usize, Cells, &[u8]) -> bool) {
    let bytes = text.as_bytes();
    let has_lone_returns = split::has_lone_returns(bytes);
    let mut records = reader(text, delimiter);
    let mut record = StringRecord::new();
    let mut parts = Vec::new();
    let mut counted = 0;
    let mut line = 0;
    while records.read_record(&mut record).unwrap_or(false) {
        let Some(position) = record.position() else { continue };
        // The reader's position is before any blank lines, and its own count of lines misses lone CRs.
        let mut start = position.byte() as usize;
        let mut feeds = position.line() as usize - 1;
        while let Some(&end @ (b'\r' | b'\n')) = bytes.get(start) {
            start += 1;
            feeds += usize::from(end == b'\n');
        }
        line = if has_lone_returns { line + split::lines(&bytes[counted..start]) } else { feeds };
        counted = start;
        parts.clear();
        parts.extend((0..record.len()).filter_map(|index| record.range(index)));
        let cells = Cells { text: record.as_slice(), parts: &parts };
        if !cells.is_blank() && !proceed(line, cells, &bytes[start..]) {
            return;
        }
    }
}

pub fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// A cell without the spaces around it. In a header, a space may have hidden its quotes from the reader.
#[inline(always)]
pub fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => cell,
        _ => unpadded(cell),
    }
}

fn unpadded(cell: &str) -> &str {
    let bare = cell.trim();
    let quoted = bare.strip_prefix('"').and_then(|inner| inner.strip_suffix('"'));
    quoted.filter(|_| cell.starts_with(' ')).map_or(bare, str::trim)
}

/// How many cells there are, less any empty ones at the end.
pub fn filled_width<'a>(mut cells: impl ExactSizeIterator<Item = &'a str> + DoubleEndedIterator) -> usize {
    cells.rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}
