//! A table as typed columns, with what the rules need to know about each line.

use std::ops::Range;

use hashbrown::HashMap;

use super::calendar::{Calendar, Column, Entry};
use super::header::{Header, Kind};
use super::label::{self, Label};
use super::limits::{self, LONGEST_TEXT};
use super::notation::{Named, Notation};
use super::number::Mark;
use super::options::Options;
use super::period::Period;
use super::register::Register;
use super::report::LineSet;
use super::sheet::Sheet;
use super::texts::Texts;
use crate::context::Room;
use crate::{Context, Error, Result};
use crate::{Groups, Keys};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Data,
    /// A part of its key is missing.
    Nameless,
    /// One of its numbers cannot be read.
    Faulty,
    /// It adds up other lines.
    Total,
}

/// In how many of the other columns a [`Line`] records its blanks.
pub const BLANKS_FOLLOWED: usize = u8::BITS as usize;

/// One line, apart from its numbers. There may be millions, so it is small.
#[derive(Clone, Copy, Default)]
pub struct Line {
    /// Its number in the file, from 1.
    pub number: u32,
    /// Its place in [`Columns::keys`].
    pub key: u32,
    /// A bit for each of the first other columns in which it has no value.
    pub blanks: u8,
    /// The most telling label in any of its cells.
    pub label: Label,
    /// Whether that label stands where a key or a number should.
    pub is_label_in_key: bool,
    pub state: State,
}

impl Line {
    /// Lines of data with these numbers.
    pub fn numbered(numbers: Range<usize>) -> Vec<Self> {
        numbers.map(|number| Self { number: number as u32, ..Self::default() }).collect()
    }

    /// Takes up the cell at a `place` among the columns that were not asked for.
    #[inline(always)]
    pub fn note_other(&mut self, place: usize, cell: &str) {
        if label::is_absent(cell) || cell == "NA" {
            self.blanks |= 1_u8.unbounded_shl(place as u32);
        } else {
            self.note_label(Label::of(cell), false);
        }
    }

    /// Keeps the more telling label. One in the key wins, unless it is doubtful and the other is not.
    #[inline]
    pub fn note_label(&mut self, label: Label, is_in_key: bool) {
        let rank = |label: Label, is_in_key: bool| {
            let is_telling = label >= if is_in_key { Label::Average } else { Label::Subtotal };
            (is_telling, is_in_key, label)
        };
        if label != Label::None && rank(label, is_in_key) > rank(self.label, self.is_label_in_key) {
            self.label = label;
            self.is_label_in_key = is_in_key;
        }
    }
}

#[derive(Default)]
pub struct Columns {
    pub lines: Vec<Line>,
    /// For each wanted number that has a column, its value on each line; NaN where it cannot be read.
    pub numbers: Vec<Vec<f64>>,
    /// For each wanted number, how its cells are written.
    pub notations: Vec<Notation>,
    /// The distinct keys, in order of first appearance.
    pub keys: Keys,
    /// The kept cells of the first line, then those of the second, and so on.
    pub kept: Texts,
    /// Whether some keys may be one key spelt in two ways.
    pub may_have_twins: bool,
    /// Whether some key is like `NA`.
    pub may_lack_keys: bool,
    /// The lines whose keys have lost digits.
    pub rounded_keys: LineSet,
    /// Each line's place in `periods`, unless its period is only a number.
    pub period_places: Vec<Option<u32>>,
    pub periods: Vec<Period>,
    /// The lines that are not in the columns, since nothing on them can be read.
    pub void_lines: LineSet,
    pub repeated_headers: LineSet,
    pub other_headers: LineSet,
}

impl Columns {
    pub fn with_room(header: &Header, rows: usize) -> Self {
        let room = |column: Option<usize>| Vec::with_capacity(column.map_or(0, |_| rows));
        Self {
            lines: Vec::with_capacity(rows),
            numbers: header.numbers.iter().map(|found| room(found.column())).collect(),
            period_places: Vec::with_capacity(if header.has_periods() { rows } else { 0 }),
            notations: vec![Notation::default(); header.numbers.len()],
            ..Self::default()
        }
    }

    /// Reads every block. The `room` serves again if the table must be read a second time.
    pub fn read(
        sheet: &impl Sheet,
        header: &Header,
        mark: Option<Mark>,
        room: &mut Room,
        context: &Context,
    ) -> Result<Self> {
        let rows = sheet.most_rows();
        limits::admit_lines(rows.saturating_sub(1), context)?;
        let words = header.read_columns().count() + usize::from(header.has_periods()) + header.kept.len();
        let lines_size = rows * (size_of::<Line>() + size_of::<f64>() * words);
        room.ensure(lines_size, context)?;
        let mut all = Self::with_room(header, rows);
        all.kept = Texts::with_room(rows * header.kept.len());
        let mut register = Register::default();
        let mut unkeyed_risks = 0;
        let read = |block: usize| {
            let columns = sheet.read(block, header, mark);
            columns.check_lengths(header).map(|()| columns)
        };
        let take = |block: Result<Self>| {
            let mut block = block?;
            let texts_size = 2 * (all.kept.joined().len() + block.kept.joined().len());
            let periods_size = 2 * size_of::<Period>() * (all.periods.len() + block.periods.len());
            room.ensure(
                lines_size + texts_size + periods_size + register.size_with(block.keys.count()),
                context,
            )?;
            if header.keys.is_empty() {
                unkeyed_risks += block.lines.iter().filter(|line| line.state == State::Data).count();
            } else {
                let places = register.place(&block.keys);
                block.lines.iter_mut().for_each(|line| line.key = places[line.key as usize]);
            }
            all.append(block);
            // Subtotals have keys too, so the limit can be applied exactly only once they are known.
            let risks = unkeyed_risks + register.count();
            if risks as u64 / 3 > context.limits.rows {
                Groups::<()>::admit(risks, context.limits.rows)
            } else {
                Ok(())
            }
        };
        sheet.in_waves(read, take, context)?;
        if let Some(line) = all.other_headers.first().first() {
            return Err(Error::invalid(format!(
                "line {line} is another header, whose columns differ from the first one's; give the joined files the same columns in the same order"
            )));
        }
        all.may_have_twins = register.has_twins();
        all.keys = register.into_keys();
        Ok(all)
    }

    /// Refuses a block that has too long a key or a kept cell.
    fn check_lengths(&self, header: &Header) -> Result<()> {
        let key = self.keys.iter().position(|key| key.size() > LONGEST_TEXT + header.keys.len());
        let key =
            key.map(|place| (self.lines.partition_point(|line| (line.key as usize) < place), "a key", "by"));
        let cell = self.kept.iter().position(|cell| cell.len() > LONGEST_TEXT);
        let Some((index, what, parameter)) =
            key.or(cell.map(|cell| (cell / header.kept.len(), "a kept cell", "keep")))
        else {
            return Ok(());
        };
        let line = self.lines[index].number;
        let message = format!("line {line} has {what} that is longer than the limit of {LONGEST_TEXT} bytes");
        Err(limits::exceeded(message).at(parameter))
    }

    fn append(&mut self, block: Self) {
        block.kept.iter().for_each(|cell| self.kept.push(cell));
        self.lines.extend(block.lines);
        self.numbers.iter_mut().zip(block.numbers).for_each(|(all, more)| all.extend(more));
        self.notations.iter_mut().zip(block.notations).for_each(|(all, later)| all.absorb(later));
        let known = self.periods.len() as u32;
        self.period_places.extend(block.period_places.iter().map(|place| place.map(|place| known + place)));
        self.periods.extend(block.periods);
        self.may_lack_keys |= block.may_lack_keys;
        self.rounded_keys.append(block.rounded_keys);
        self.void_lines.append(block.void_lines);
        self.repeated_headers.append(block.repeated_headers);
        self.other_headers.append(block.other_headers);
    }

    /// Drops the cells of a row that was begun and then set aside.
    pub fn truncate_to_lines(&mut self) {
        self.numbers.iter_mut().for_each(|column| column.truncate(self.lines.len()));
        self.period_places.truncate(self.lines.len());
    }

    /// The name and notation of each column that is read.
    pub fn notations<'a>(&'a self, header: &'a Header) -> Vec<Named<'a>> {
        let columns = header.numbers.iter().zip(&self.notations);
        columns
            .filter_map(|(found, notation)| Some((header.names[found.column()?].as_str(), notation)))
            .collect()
    }

    /// Turns any periods on the calendar into numbers of steps.
    pub fn count_steps(
        &mut self,
        header: &Header,
        options: &Options,
        context: &Context,
    ) -> Result<Option<Calendar>> {
        /// About how much memory a distinct period takes here and in its calendar.
        const PERIOD_SIZE: usize = 160;
        let timed = header.numbers.iter().enumerate().find(|(_, found)| found.kind == Kind::Period);
        let Some((index, found, column)) =
            timed.and_then(|(index, found)| Some((index, found, found.column()?)))
        else {
            let needless = options.step.map(|_| "step").or(options.dates.map(|_| "dates"));
            let refusal = |name| {
                Error::invalid(format!("`{name}` has no use without a column of periods; leave it out"))
                    .at(name)
            };
            return needless.map_or(Ok(None), |name| Err(refusal(name)));
        };
        let places = std::mem::take(&mut self.period_places);
        let numbers = &mut self.numbers[index];
        let is_count_or_year = |&number: &f64| {
            number.is_nan() || number < 1900.0 || number < 2200.0 && number == f64::from(number as i32)
        };
        if self.periods.is_empty() && options.step.is_none() && numbers.iter().all(is_count_or_year) {
            return Ok(None);
        }
        let data = || (0..self.lines.len()).filter(|&row| self.lines[row].state == State::Data);
        let mut entries = Vec::new();
        let mut known = HashMap::new();
        let mut room = Room::default();
        for (count, row) in data().enumerate() {
            if count % 4096 == 0 {
                room.ensure(PERIOD_SIZE * entries.len(), context)?;
            }
            known.entry((places[row], numbers[row].to_bits())).or_insert_with(|| {
                let period = places[row].map_or(Period::Number, |place| self.periods[place as usize]);
                entries.push(Entry { period, number: numbers[row], line: self.lines[row].number as usize });
                entries.len() - 1
            });
        }
        if entries.is_empty() {
            return Ok(None);
        }
        let column = Column { role: found.role, name: &header.names[column] };
        let Some(calendar) = Calendar::of(&entries, &column, options)? else { return Ok(None) };
        let time = |entry: &Entry| calendar.time(entry.period, entry.number).unwrap_or(f64::NAN);
        let times: Vec<f64> = entries.iter().map(time).collect();
        for row in data() {
            numbers[row] = times[known[&(places[row], numbers[row].to_bits())]];
        }
        Ok(Some(calendar))
    }
}
