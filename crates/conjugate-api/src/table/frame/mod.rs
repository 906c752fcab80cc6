//! Arrow and Parquet, whose columns have types, as a [`Sheet`].
//!
//! Their numbers go to [`Columns`] as they are. Their cells become text only for keys and for messages.

mod arrays;
pub mod ipc;
pub mod parquet;

use std::cell::OnceCell;

use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, Fields};

use super::columns::{BLANKS_FOLLOWED, Columns, Line};
use super::header::{Header, Kind, Selection};
use super::number::Mark;
use super::rows::Reader;
use super::sheet::{Row, Sheet};
use super::texts::{Texts, Type};
use crate::problem::quoted;
use crate::{Error, Result};

/// About how many cells of keys and kept columns a block has.
const BLOCK_TEXTS: usize = 1 << 14;

/// Rows of the columns that are decoded, each of the same length.
type Block = Vec<ArrayRef>;

pub struct Frame {
    types: Vec<DataType>,
    /// The columns that are decoded, in order.
    decoded: Vec<usize>,
    /// Of those, the ones whose nulls may mark a subtotal.
    watched: Vec<usize>,
    block_rows: usize,
    blocks: Vec<Block>,
    first_lines: Vec<usize>,
    rows: usize,
}

impl Frame {
    /// An empty frame of the columns that are asked for, and of a few that `may_have_nulls`, as a `ROLLUP` leaves.
    fn new(
        fields: &Fields,
        selection: &Selection,
        may_have_nulls: impl Fn(usize) -> bool,
    ) -> Result<(Self, Header)> {
        let header = Header::new(fields.iter().map(|field| field.name().clone()).collect(), selection)?;
        let is_readable = |&column: &usize| arrays::is_readable(fields[column].data_type());
        let mut decoded: Vec<usize> = header.read_columns().chain(header.text_columns()).collect();
        if let Some(&column) = decoded.iter().find(|column| !is_readable(column)) {
            return Err(Error::invalid(format!(
                "column {} has the type {} but must hold numbers, text, flags or dates",
                quoted(&header.names[column]),
                quoted(&fields[column].data_type().to_string())
            )));
        }
        let others = header.other_columns().into_iter().filter(is_readable);
        let watched: Vec<usize> =
            others.filter(|&column| may_have_nulls(column)).take(BLANKS_FOLLOWED).collect();
        decoded.extend(&watched);
        decoded.sort_unstable();
        decoded.dedup();
        let frame = Self {
            types: fields.iter().map(|field| field.data_type().clone()).collect(),
            decoded,
            watched,
            block_rows: BLOCK_TEXTS / header.text_columns().count().max(1),
            blocks: Vec::new(),
            first_lines: Vec::new(),
            rows: 0,
        };
        Ok((frame, header))
    }

    /// Adds `rows` rows of the decoded columns.
    fn push(&mut self, arrays: &[ArrayRef], rows: usize) {
        for start in (0..rows).step_by(self.block_rows) {
            let length = self.block_rows.min(rows - start);
            self.blocks.push(arrays.iter().map(|array| array.slice(start, length)).collect());
            self.first_lines.push(self.rows + 1);
            self.rows += length;
        }
    }

    fn lines(&self, block: usize) -> std::ops::Range<usize> {
        self.first_lines[block]..self.first_lines.get(block + 1).copied().unwrap_or(self.rows + 1)
    }

    /// A block's part of a column that is decoded.
    fn array(&self, block: usize, column: usize) -> &dyn Array {
        &*self.blocks[block][self.decoded.partition_point(|&known| known < column)]
    }

    fn holds_numbers(&self, column: usize) -> bool {
        arrays::value_type(&self.types[column]).is_numeric()
    }
}

impl Sheet for Frame {
    type Row<'a> = FrameRow<'a>;

    const HAS_EXACT_KEYS: bool = true;

    fn first_lines(&self) -> &[usize] {
        &self.first_lines
    }

    fn most_rows(&self) -> usize {
        self.rows
    }

    fn visit(&self, block: usize, mut visitor: impl FnMut(usize, &FrameRow<'_>)) {
        let texts: Vec<OnceCell<Texts>> = self.decoded.iter().map(|_| OnceCell::new()).collect();
        for (index, line) in self.lines(block).enumerate() {
            visitor(line, &FrameRow { frame: self, block, texts: &texts, index });
        }
    }

    fn usual_mark(&self) -> Option<Mark> {
        Some(Mark::Point)
    }

    fn type_of(&self, column: usize, is_key: bool) -> Type {
        arrays::type_of(&self.types[column], is_key)
    }

    fn read(&self, block: usize, header: &Header, mark: Option<Mark>) -> Columns {
        let mut lines = Line::numbered(self.lines(block));
        let mut reader = Reader::new(header, mark, 0);
        for (index, found) in header.numbers.iter().enumerate() {
            let Some(column) = found.column() else { continue };
            let array = self.array(block, column);
            // A period such as 11.2024 is known by its digits.
            let is_direct = found.kind != Kind::Period || array.data_type().is_integer();
            if let Some(numbers) = is_direct.then(|| arrays::numbers(array)).flatten() {
                reader.push_numbers(index, found.kind, numbers, &mut lines);
                continue;
            }
            let is_number = self.holds_numbers(column);
            for (line, cell) in lines.iter_mut().zip(arrays::texts(array).iter()) {
                reader.push_cell(index, found.kind, cell.trim(), is_number, line);
            }
        }
        for (place, &column) in self.watched.iter().enumerate() {
            let nulls = self.array(block, column).logical_nulls();
            for (line, is_valid) in lines.iter_mut().zip(nulls.iter().flatten()) {
                line.blanks |= u8::from(!is_valid) << place;
            }
        }
        let texts = |columns: &[usize]| -> Vec<Texts> {
            columns.iter().map(|&column| arrays::texts(self.array(block, column))).collect()
        };
        let parts = texts(&header.keys);
        for (index, line) in lines.iter_mut().enumerate().take_while(|_| !parts.is_empty()) {
            reader.push_key(parts.iter().map(|part| part.get(index)), Self::HAS_EXACT_KEYS, line);
        }
        let mut columns = reader.finish();
        let kept = texts(&header.kept);
        for index in (0..lines.len()).filter(|_| !kept.is_empty()) {
            kept.iter().for_each(|column| columns.kept.push(column.get(index)));
        }
        Columns { lines, ..columns }
    }
}

pub struct FrameRow<'a> {
    frame: &'a Frame,
    block: usize,
    /// The text of each decoded column of the block, once it is asked for.
    texts: &'a [OnceCell<Texts>],
    index: usize,
}

impl Row for FrameRow<'_> {
    /// A column that is not decoded is empty.
    fn cell(&self, column: usize) -> &str {
        let Ok(place) = self.frame.decoded.binary_search(&column) else { return "" };
        let texts = self.texts[place].get_or_init(|| arrays::texts(self.frame.array(self.block, column)));
        texts.get(self.index).trim()
    }

    fn is_number(&self, column: usize) -> bool {
        self.frame.holds_numbers(column)
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.frame.types.len()).map(|column| self.cell(column))
    }
}
