//! From the rows of one block to typed columns.

use super::calendar::Labels;
use super::columns::{Columns, Line, State};
use super::header::{Header, Kind, Likeness};
use super::keys;
use super::label::{self, Label};
use super::notation::Notation;
use super::number::{self, Mark};
use super::period::{self, Period};
use super::sheet::{Row, Sheet};
use crate::Error;
use crate::problem::quoted;

/// Reads one block, a row at a time.
pub fn read(sheet: &impl Sheet, block: usize, header: &Header, mark: Option<Mark>) -> Columns {
    let first_lines = sheet.first_lines();
    let rows = first_lines.get(block + 1).map_or(0, |next| next - first_lines[block]);
    let mut reader = Reader::new(header, mark, rows.min(sheet.most_rows()));
    sheet.visit(block, |line, row| reader.push(line, row));
    reader.finish()
}

pub struct Reader<'a> {
    header: &'a Header,
    mark: Option<Mark>,
    /// Each wanted number that has a column: its index, the column and its kind.
    read: Vec<(usize, usize, Kind)>,
    others: Vec<usize>,
    labels: Labels,
    /// Those of the latest key.
    key: KeyMarks,
    columns: Columns,
}

/// What the cells of a key show.
#[derive(Default)]
struct KeyMarks {
    label: Label,
    is_missing: bool,
    is_rounded: bool,
}

impl<'a> Reader<'a> {
    pub fn new(header: &'a Header, mark: Option<Mark>, rows: usize) -> Self {
        let found = header.numbers.iter().enumerate();
        Self {
            header,
            mark,
            read: found.filter_map(|(index, found)| Some((index, found.column()?, found.kind))).collect(),
            others: header.other_columns(),
            labels: Labels::default(),
            key: KeyMarks::default(),
            columns: Columns::with_room(header, rows),
        }
    }

    pub fn finish(self) -> Columns {
        Columns { periods: self.labels.periods, ..self.columns }
    }

    /// Adds a line's cell to the wanted number at `index`, and says whether it could be read.
    #[inline(always)]
    pub fn push_cell(
        &mut self,
        index: usize,
        kind: Kind,
        cell: &str,
        is_number: bool,
        line: &mut Line,
    ) -> bool {
        let notation = &mut self.columns.notations[index];
        let number = line.number as usize;
        let mark = self.mark;
        let value = match kind {
            Kind::Flag => number::flag(cell),
            Kind::Period => {
                let read_number = || {
                    if is_number {
                        notation.read_stored(cell, number)
                    } else {
                        notation.read(cell, number, mark)
                    }
                };
                let reading = read_period(cell, read_number, &mut self.labels);
                self.columns.period_places.push(reading.and_then(|(_, place)| place));
                reading.map(|(value, _)| value)
            }
            _ if is_number => notation.read_stored(cell, number),
            _ => notation.read(cell, number, mark),
        };
        self.columns.numbers[index].push(value.unwrap_or(f64::NAN));
        let is_read = value.is_some() || self.header.numbers[index].allows(cell);
        if !is_read {
            line.state = State::Faulty;
            line.note_label(Label::of(cell), true);
        }
        is_read
    }

    /// Gives a line the key that its `cells` make, if there are any. Those of an `is_exact` key mean just what they say.
    #[inline(always)]
    pub fn push_key<'c>(
        &mut self,
        cells: impl Iterator<Item = &'c str> + Clone,
        is_exact: bool,
        line: &mut Line,
    ) {
        if self.header.keys.is_empty() {
            return;
        }
        // A risk's lines tend to be together, so most need no look at their key.
        if self.columns.keys.push_unless_repeated(cells.clone().map(str::as_bytes)) {
            self.key = KeyMarks::default();
            for cell in cells {
                self.key.label = self.key.label.max(Label::of(cell));
                self.key.is_missing |= cell.is_empty();
                if !is_exact {
                    self.key.is_missing |= label::is_absent(cell);
                    self.key.is_rounded |= keys::is_rounded(cell);
                    self.columns.may_lack_keys |= label::may_be_absent(cell);
                }
            }
        }
        line.key = self.columns.keys.count() as u32 - 1;
        line.note_label(self.key.label, true);
        if self.key.is_missing {
            line.state = State::Nameless;
        }
        if self.key.is_rounded {
            self.columns.rounded_keys.push(line.number as usize);
        }
    }

    /// Takes the wanted number at `index` for all the `lines` at once, from a file that stores it as numbers.
    pub fn push_numbers(&mut self, index: usize, kind: Kind, mut numbers: Vec<f64>, lines: &mut [Line]) {
        let may_be_blank = self.header.numbers[index].may_be_blank;
        let are_finite = numbers.iter().fold(true, |all, number| all & number.is_finite());
        let doubtful = if are_finite && kind != Kind::Flag { &mut [][..] } else { &mut numbers };
        for (number, line) in doubtful.iter_mut().zip(&mut *lines) {
            let is_read = number.is_finite() || may_be_blank && number.is_nan();
            if !is_read || kind == Kind::Flag && *number != 0.0 && *number != 1.0 {
                *number = f64::NAN;
                line.state = State::Faulty;
            }
        }
        if kind == Kind::Period {
            self.columns.period_places = vec![None; lines.len()];
        }
        self.columns.notations[index].note_stored(&numbers);
        self.columns.numbers[index] = numbers;
    }

    #[inline]
    fn push(&mut self, number: usize, row: &impl Row) {
        if !row.fits() {
            self.set_aside(number, row, true);
            return;
        }
        let mut line = Line { number: number as u32, ..Line::default() };
        let mut faults = 0;
        for place in 0..self.read.len() {
            let (index, column, kind) = self.read[place];
            let is_read = self.push_cell(index, kind, row.cell(column), row.is_number(column), &mut line);
            faults += usize::from(!is_read);
        }
        if faults > 0 && self.set_aside(number, row, faults == self.read.len()) {
            self.columns.truncate_to_lines();
            return;
        }
        let header = self.header;
        self.push_key(header.keys.iter().map(|&column| row.cell(column)), false, &mut line);
        for (place, &column) in self.others.iter().enumerate() {
            line.note_other(place, row.cell(column));
        }
        for &column in &self.header.kept {
            self.columns.kept.push(row.cell(column));
        }
        self.columns.lines.push(line);
    }

    /// Keeps a faulty row out of the columns if it is a header, or `is_void` of anything that a total could count.
    #[cold]
    fn set_aside(&mut self, line: usize, row: &impl Row, is_void: bool) -> bool {
        match self.header.likeness(&row.cells().collect::<Vec<_>>()) {
            Likeness::Same => self.columns.repeated_headers.push(line),
            Likeness::Different => self.columns.other_headers.push(line),
            Likeness::None if is_void => self.columns.void_lines.push(line),
            Likeness::None => return false,
        }
        true
    }
}

/// A period's number, and its place among the `labels` unless it is only a number.
fn read_period(
    cell: &str,
    read_number: impl FnOnce() -> Option<f64>,
    labels: &mut Labels,
) -> Option<(f64, Option<u32>)> {
    if period::is_dotted_month(cell) {
        return Some((cell.parse().ok()?, Some(labels.place(cell)?)));
    }
    if number::plain(cell).is_none() {
        // A dash or a flag is a number elsewhere, but no time.
        if !cell.contains(|symbol: char| symbol.is_ascii_digit()) {
            return None;
        }
        if let Some(place) = labels.place(cell) {
            return Some((0.0, Some(place)));
        }
    }
    Some((read_number()?, None))
}

/// Why a row could not be read. The error points to a role, or to `by` and a part of the key.
pub fn fault(row: &impl Row, state: State, header: &Header, mark: Option<Mark>) -> Error {
    if !row.fits() {
        let cells = row.cells().count();
        let width = header.names.len();
        return Error::invalid(match cells.cmp(&width) {
            std::cmp::Ordering::Less if cells == 1 => format!("it has one cell but the header has {width}"),
            std::cmp::Ordering::Less => format!("it has {cells} cells but the header has {width}"),
            std::cmp::Ordering::Equal => "it has no row name, as the other lines do".into(),
            std::cmp::Ordering::Greater => format!(
                "it has {cells} cells but the header has {width}; a cell that holds the separator, as with a decimal comma, needs quotes"
            ),
        });
    }
    let seen = |cell: &str| if cell.is_empty() { "empty".into() } else { quoted(cell) };
    let key_cells = || header.keys.iter().map(|&column| row.cell(column)).enumerate();
    let doubtful = || key_cells().find(|(_, cell)| state == State::Nameless && label::may_be_absent(cell));
    if let Some((part, cell)) = key_cells().find(|(_, cell)| label::is_absent(cell)).or_else(doubtful) {
        let message = format!(
            "the cell is {}, so the line belongs to no risk; repeat the key on every line, and remove any totals line",
            seen(cell)
        );
        return Error::invalid(message).at(part).at("by");
    }
    let faults = header.numbers.iter().filter_map(|found| {
        let column = found.column()?;
        let cell = row.cell(column);
        let mark = if row.is_number(column) { None } else { mark };
        let read_number = || Notation::default().read(cell, 0, mark);
        let (is_read, rule) = match (found.kind, mark) {
            (Kind::Flag, _) => (number::flag(cell).is_some(), "true or false"),
            (Kind::Period, _) => (
                Period::of(cell).is_some()
                    || read_period(cell, read_number, &mut Labels::default()).is_some(),
                "a number, a date or a period such as `2024Q1` or `2024-03`",
            ),
            (_, None) => (read_number().is_some(), "a number"),
            (_, Some(Mark::Point)) => (read_number().is_some(), "a number with a decimal point"),
            (_, Some(Mark::Comma)) => (read_number().is_some(), "a number with a decimal comma"),
        };
        (!is_read && !found.allows(cell))
            .then(|| Error::invalid(format!("the cell is {} but must be {rule}", seen(cell))).at(found.role))
    });
    faults.into_iter().next().unwrap_or_else(|| Error::invalid("it cannot be read"))
}
