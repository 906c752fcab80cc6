//! CSV, with a line for each risk.

use core::fmt::NumBuffer;
use std::array;
use std::ops::Range;

use memchr::memchr3;

use super::results::{Results, Values};
use crate::reply::Pieces;
use crate::table::texts::Texts;

/// A piece is then a few hundred kilobytes.
const PIECE_ROWS: usize = 1536;

/// How many rows have all their cells made before any is copied. Each column then has a short loop of its own.
const TILE: usize = 64;

pub struct Lines(pub Results);

impl Pieces for Lines {
    fn count(&self) -> usize {
        self.0.block_count(PIECE_ROWS)
    }

    fn write(&self, index: usize, out: &mut Vec<u8>) -> usize {
        let (rows, values) = self.0.block(index, PIECE_ROWS);
        let columns: Vec<Cells> = values.into_iter().map(Cells::new).collect();
        out.reserve(20 * columns.len() * rows.len());
        if index == 0 {
            let mut names = Texts::default();
            self.0.columns.iter().for_each(|column| names.push(&column.name));
            write_line(escaped(names).iter(), out);
        }
        let buffer = |_| array::from_fn(|_| zmij::Buffer::new());
        let mut buffers: Vec<[_; TILE]> = columns.iter().map(buffer).collect();
        for start in (0..rows.len()).step_by(TILE) {
            let rows = start..rows.len().min(start + TILE);
            let tile = tile(&columns, rows.clone(), &mut buffers);
            for row in 0..rows.len() {
                write_line(tile[row..].iter().step_by(rows.len()).copied(), out);
            }
        }
        0
    }
}

/// A column of one piece.
enum Cells {
    /// NaN stands for no value.
    Numbers(Vec<f64>),
    /// They are ready to be written.
    Texts(Texts),
}

impl Cells {
    fn new(values: Values) -> Self {
        match values {
            Values::Numbers(numbers) => Self::Numbers(numbers),
            Values::Texts(texts) => Self::Texts(escaped(texts)),
            Values::Lines(lines) => {
                let mut texts = Texts::with_room(lines.len());
                lines.iter().for_each(|line| texts.push(line.format_into(&mut NumBuffer::new())));
                Self::Texts(texts)
            }
        }
    }

    /// Whether both columns have the same numbers in these rows.
    fn repeats(&self, other: &Self, mut rows: Range<usize>) -> bool {
        let (Self::Numbers(own), Self::Numbers(other)) = (self, other) else { return false };
        rows.all(|row| own[row].to_bits() == other[row].to_bits())
    }
}

/// The cells of some `rows`: those of the first column, then those of the second, and so on.
///
/// Formatting is most of the cost of a reply, so a column that repeats another, as `estimate` often does `mean`, is
/// spared it. So is a number that repeats the one above.
fn tile<'a>(
    columns: &'a [Cells],
    rows: Range<usize>,
    buffers: &'a mut [[zmij::Buffer; TILE]],
) -> Vec<&'a str> {
    let mut tile = Vec::with_capacity(columns.len() * rows.len());
    for (place, (column, buffers)) in columns.iter().zip(buffers).enumerate() {
        let twin = columns[..place].iter().position(|other| column.repeats(other, rows.clone()));
        match (twin, column) {
            (Some(twin), _) => tile.extend_from_within(twin * rows.len()..(twin + 1) * rows.len()),
            (None, Cells::Texts(texts)) => tile.extend(rows.clone().map(|row| texts.get(row))),
            (None, Cells::Numbers(numbers)) => {
                let mut above = f64::NAN;
                let mut text = "";
                tile.extend(numbers[rows.clone()].iter().zip(buffers).map(move |(&number, buffer)| {
                    if number.to_bits() != above.to_bits() {
                        text = if number.is_nan() { "" } else { buffer.format_finite(number) };
                        above = number;
                    }
                    text
                }));
            }
        }
    }
    tile
}

#[inline]
fn write_line<'a>(cells: impl Iterator<Item = &'a str>, out: &mut Vec<u8>) {
    // A buffer of its own keeps its length in a register.
    let mut line = std::mem::take(out);
    for cell in cells {
        line.extend_from_slice(cell.as_bytes());
        line.push(b',');
    }
    line.pop();
    line.push(b'\n');
    *out = line;
}

/// What a spreadsheet would run as a formula starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A spreadsheet may split at a semicolon or a tab, and run what follows.
fn needs_quotes(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr3(b',', b';', b'\t', bytes).or_else(|| memchr3(b'"', b'\n', b'\r', bytes)).is_some()
}

fn is_formula(text: &str) -> bool {
    text.starts_with(FORMULA_STARTS) && !text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// Cells as a file has them. One that a spreadsheet would run as a formula gets a leading apostrophe.
fn escaped(texts: Texts) -> Texts {
    if texts.joined().is_empty() || !needs_quotes(texts.joined()) && !texts.iter().any(is_formula) {
        return texts;
    }
    let mut cells = Texts::with_room(texts.count());
    for text in texts.iter() {
        let guard = if is_formula(text) { "'" } else { "" };
        if guard.is_empty() && !needs_quotes(text) {
            cells.push(text);
        } else {
            cells.push_with(|cell| cell.extend(["\"", guard, &text.replace('"', "\"\""), "\""]));
        }
    }
    cells
}
