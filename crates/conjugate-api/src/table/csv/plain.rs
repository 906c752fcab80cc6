//! The usual chunk, which has no quotes and the same number of cells on every line.
//!
//! It needs no parser, and can be read a column at a time. Any other chunk goes to the csv crate.

use memchr::{memchr, memchr3};

use super::cells::trimmed;
use super::split;

/// The cells of such a chunk.
pub struct Plain<'a> {
    text: &'a str,
    width: usize,
    /// Where each cell starts, a line at a time, and where one more would.
    starts: Vec<u32>,
    /// Whether the text has anything that could be a space around a cell.
    may_be_padded: bool,
}

impl<'a> Plain<'a> {
    /// The cells of `text`, if it is plain, with `width` cells on each line and no line that is blank.
    pub fn new(text: &'a str, delimiter: u8, width: usize) -> Option<Self> {
        let text = text.strip_suffix('\n').unwrap_or(text);
        let bytes = text.as_bytes();
        // With the last line feed gone, a return at the very end is no fault.
        let within = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        if memchr(b'"', bytes).is_some() || split::has_lone_returns(within) {
            return None;
        }
        let may_be_padded =
            !text.is_ascii() || memchr3(b' ', b'\t', 0x0B, bytes).or_else(|| memchr(0x0C, bytes)).is_some();
        let plain = Self { text, width, starts: starts(bytes, delimiter), may_be_padded };
        let lines = memchr::memchr_iter(b'\n', bytes).count() + 1;
        let follows_feed = |&start: &u32| bytes.get(start as usize - 1).is_none_or(|&end| end == b'\n');
        let is_even = plain.starts.len() == lines * width + 1
            && plain.starts[width..].iter().step_by(width).all(follows_feed);
        (is_even && !plain.has_blank_line(delimiter)).then_some(plain)
    }

    fn has_blank_line(&self, delimiter: u8) -> bool {
        let starts_with_text = |line: &&[u32]| {
            self.text
                .as_bytes()
                .get(line[0] as usize)
                .is_some_and(|&first| first.is_ascii_graphic() && first != delimiter)
        };
        let is_blank = |line: &[u32]| {
            line.array_windows().all(|&[start, next]| between(self.text, start, next).trim().is_empty())
        };
        self.starts
            .windows(self.width + 1)
            .step_by(self.width)
            .filter(|line| !starts_with_text(line))
            .any(is_blank)
    }

    pub fn lines(&self) -> usize {
        (self.starts.len() - 1) / self.width
    }

    /// The cells of a column, without the spaces around them.
    #[inline(always)]
    pub fn column(&self, column: usize) -> impl Iterator<Item = &'a str> {
        let may_have_return = column + 1 == self.width;
        let Self { text, width, ref starts, may_be_padded } = *self;
        let starts = &starts[column..];
        (0..self.lines()).map(
            #[inline(always)]
            move |line| {
                let cell = between(text, starts[line * width], starts[line * width + 1]);
                let cell = if may_have_return { cell.trim_end_matches('\r') } else { cell };
                if may_be_padded { trimmed(cell) } else { cell }
            },
        )
    }
}

/// The cell that starts at one offset, where the next starts at another.
#[inline(always)]
fn between(text: &str, start: u32, next: u32) -> &str {
    &text[start as usize..next as usize - 1]
}

/// How many bytes are searched at once. Cells are so short that a call to memchr for each costs more than its search.
const WINDOW: usize = u64::BITS as usize;

/// The offsets after each delimiter and line feed, between 0 and one past the end. A chunk is far shorter than 4 GiB.
fn starts(bytes: &[u8], delimiter: u8) -> Vec<u32> {
    /// So many are written whether or not they exist, since a loop of uneven length would be mispredicted.
    const AT_ONCE: usize = 12;
    let mut starts = Vec::with_capacity(bytes.len() / 4);
    starts.push(0);
    for (window, offset) in bytes.chunks(WINDOW).zip((1_u32..).step_by(WINDOW)) {
        let mut ends = ends(window, delimiter);
        let count = starts.len() + ends.count_ones() as usize;
        while ends != 0 {
            let mut some = [0; AT_ONCE];
            for start in &mut some {
                *start = offset + ends.trailing_zeros();
                ends &= ends.wrapping_sub(1);
            }
            starts.extend_from_slice(&some);
        }
        starts.truncate(count);
    }
    starts.push(bytes.len() as u32 + 1);
    starts
}

/// A bit for each byte of a window that ends a cell.
#[inline]
fn ends(window: &[u8], delimiter: u8) -> u64 {
    let mut flags = [0; WINDOW];
    for (flag, &byte) in flags.iter_mut().zip(window) {
        *flag = u8::from(byte == delimiter || byte == b'\n');
    }
    // The product brings the low bit of each of eight bytes into the top byte.
    let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | packed(eight))
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::super::cells::each_record;
    use super::*;

    #[test]
    fn a_chunk_that_it_accepts_has_the_cells_that_the_csv_crate_finds() {
        const CELLS: [&str; 12] = [
            "",
            " ",
            "7",
            "0.125",
            " a b ",
            "Müller",
            "\u{A0}",
            "\t1",
            "1\u{B}",
            "\u{C}",
            "a long name of a fleet",
            "x",
        ];
        const FAULTS: [&str; 6] = [";", "\n", "\r", "\r\n", "\"", "\n;\n"];
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let width = random.random_range(1..20);
            let ending = ["\n", "\r\n"].choose(&mut random).unwrap();
            let mut text = String::new();
            for _ in 0..random.random_range(1..6) {
                text +=
                    &(0..width).map(|_| *CELLS.choose(&mut random).unwrap()).collect::<Vec<_>>().join(";");
                text += ending;
            }
            text.truncate(text.floor_char_boundary(text.len().saturating_sub(random.random_range(0..3))));
            for _ in 0..random.random_range(0..3) {
                let at = text.floor_char_boundary(random.random_range(0..=text.len()));
                text.insert_str(at, FAULTS.choose(&mut random).unwrap());
            }
            let Some(plain) = Plain::new(&text, b';', width) else { continue };
            let line = |line| {
                (
                    line,
                    (0..width).flat_map(|column| plain.column(column).nth(line)).map(String::from).collect(),
                )
            };
            let mut records: Vec<(usize, Vec<String>)> = Vec::new();
            each_record(&text, b';', |line, cells, _| {
                records.push((line, cells.iter().map(String::from).collect()));
                true
            });
            assert_eq!((0..plain.lines()).map(line).collect::<Vec<_>>(), records, "{text:?}");
            accepted += 1;
        }
        assert!(accepted > 5000, "{accepted}");
    }
}
