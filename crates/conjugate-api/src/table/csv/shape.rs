//! How the cells of a line match the header's: one for one, after R's row names, or before a trailing delimiter.

use std::collections::HashSet;

use super::cells::{each_record, filled_width};
use super::{Dialect, split};
use crate::table::header::{Header, Kind, Likeness};
use crate::table::number;
use crate::{Error, Result};

/// How many lines show the shape. The rest are held to it.
const SAMPLED: usize = 1000;

#[derive(Clone, Copy)]
pub struct Shape {
    /// How many cells come before the first column: 0 or 1.
    pub row_names: usize,
    /// How many cells a line needs.
    pub width: usize,
    /// How many it may have, if the others are empty.
    most_cells: usize,
}

impl Shape {
    /// The shape of the lines at the top of `text`.
    pub fn of(text: &str, header: &Header, dialect: &Dialect) -> Result<Self> {
        let width = header.names.len();
        let level = Self { row_names: 0, width, most_cells: dialect.header_cells };
        let Some(sample) = Sample::of_long_lines(text, header, dialect) else { return Ok(level) };
        let cells = sample.records[0].len();
        let trailing = Self { most_cells: cells, ..level };
        let named = Self { row_names: 1, width: width + 1, most_cells: cells };
        let may_trail = sample.fit(trailing) && !sample.has_split_number();
        let may_be_named = cells == dialect.header_cells + 1 && sample.fit(named) && sample.has_row_names();
        match (may_trail, may_be_named) {
            (true, true) if sample.is_readable(named) && sample.is_readable(trailing) => {
                Err(Error::invalid(format!(
                    "from line {} on, each line has one more cell than the header and ends in an empty one, so it may start with a row name or end in a spare delimiter; give the header a cell for it, at the start or the end",
                    dialect.first_line
                )))
            }
            (true, true) if sample.is_readable(named) => Ok(named),
            (true, _) => Ok(trailing),
            (false, true) => Ok(named),
            (false, false) => Ok(level),
        }
    }

    #[inline]
    pub fn fits<'a>(&self, cells: impl ExactSizeIterator<Item = &'a str> + DoubleEndedIterator) -> bool {
        cells.len() == self.width
            || (self.width..=self.most_cells).contains(&cells.len()) && filled_width(cells) <= self.width
    }
}

/// The first lines, which all have the same number of cells, and more than the header.
struct Sample<'a> {
    records: Vec<Vec<String>>,
    /// Whether each starts with a quoted cell.
    is_quoted: bool,
    has_commas: bool,
    header: &'a Header,
}

impl<'a> Sample<'a> {
    fn of_long_lines(text: &str, header: &'a Header, dialect: &Dialect) -> Option<Self> {
        let delimiter = dialect.layout.delimiter;
        // Most tables are settled by their first line, without the cost of another reader.
        let first = text.split(['\n', '\r']).next().unwrap_or_default();
        let cells = first.bytes().filter(|&byte| byte == delimiter).count() + 1;
        if (header.names.len().max(2)..=dialect.header_cells).contains(&cells) && !first.contains('"') {
            return None;
        }
        let mut sample = Self { records: Vec::new(), is_quoted: true, has_commas: delimiter == b',', header };
        let mut is_even = true;
        each_record(text, delimiter, |_, cells, bytes| {
            let record: Vec<&str> = cells.iter().collect();
            let is_header = || !matches!(header.likeness(&record), Likeness::None);
            if record.len() < header.names.len() || is_header() {
                return true;
            }
            is_even = record.len() > dialect.header_cells
                && sample.records.first().is_none_or(|first| first.len() == record.len());
            sample.is_quoted &= split::is_quoted(bytes, 0, delimiter);
            sample.records.push(record.into_iter().map(String::from).collect());
            is_even && sample.records.len() < SAMPLED
        });
        (is_even && !sample.records.is_empty()).then_some(sample)
    }

    fn column(&self, index: usize) -> impl Iterator<Item = &str> {
        self.records.iter().map(move |record| record[index].as_str())
    }

    fn fit(&self, shape: Shape) -> bool {
        self.records.iter().all(|record| shape.fits(record.iter().map(String::as_str)))
    }

    /// Whether most lines have numbers where numbers are wanted.
    fn is_readable(&self, shape: Shape) -> bool {
        let amounts =
            self.header.numbers.iter().filter(|found| !matches!(found.kind, Kind::Flag | Kind::Period));
        amounts.filter(|found| !found.may_be_blank).filter_map(|found| found.column()).all(|column| {
            let numbers = self.column(shape.row_names + column).filter(|cell| number::is_number(cell));
            2 * numbers.count() > self.records.len()
        })
    }

    /// Whether the surplus may be an unquoted `1,200` on every line, before a last column that is empty.
    fn has_split_number(&self) -> bool {
        let are_digits = |column: usize, lengths: std::ops::RangeInclusive<usize>| {
            let fits =
                |cell: &str| lengths.contains(&cell.len()) && cell.bytes().all(|byte| byte.is_ascii_digit());
            self.column(column).all(fits)
        };
        let width = self.header.names.len();
        self.has_commas
            && self.header.other_columns().contains(&(width - 1))
            && self
                .header
                .read_columns()
                .any(|column| are_digits(column, 1..=3) && are_digits(column + 1, 3..=3))
    }

    /// Whether the first cells are row names, and the surplus is not an unquoted comma in a name or a number.
    fn has_row_names(&self) -> bool {
        let is_distinct = self.column(0).collect::<HashSet<_>>().len() == self.records.len();
        let are_numbers = |column| self.column(column).all(number::is_number);
        let are_counts = self.column(0).all(|cell| cell.parse::<u64>().is_ok());
        let are_codes = self.column(0).all(|cell| cell.contains(|symbol: char| symbol.is_ascii_digit()));
        let counts_up = self.column(0).zip(1_u64..).all(|(cell, count)| cell.parse() == Ok(count));
        let is_plain = if are_numbers(1) { counts_up && self.records.len() > 2 } else { are_codes };
        let ends_empty = self.column(self.header.names.len()).all(str::is_empty);
        // A restart at 1 is two of R's files joined.
        let restarts = are_counts && self.column(0).take(3).eq(["1", "2", "3"]);
        let is_unsplit = (self.is_quoted || !self.has_commas) && (are_counts || !ends_empty);
        (is_distinct || restarts) && (is_unsplit || is_plain && (are_counts || !ends_empty))
    }
}
