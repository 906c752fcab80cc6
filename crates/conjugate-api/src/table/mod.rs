//! Tables in and out.
//!
//! A table is read as people save it, or refused with its line and column. It is never guessed at.
//!
//! A format supplies a header and a [`Sheet`] of rows, as [`csv`], [`workbook`] and [`frame`] do. The rows become
//! typed [`Columns`], on which the rules for notation, keys, totals and periods work. What remains is gathered by
//! risk. The results are columns too, which [`write`] puts in any format.

mod calendar;
mod columns;
mod csv;
mod file;
mod format;
mod frame;
mod gather;
mod header;
mod headings;
mod keys;
mod label;
mod limits;
mod notation;
mod number;
mod options;
mod period;
mod register;
mod report;
mod rows;
mod sheet;
mod tally;
mod texts;
mod totals;
mod used;
mod workbook;
mod write;

use self::calendar::Calendar;
use self::columns::Columns;
use self::csv::Csv;
use self::file::FileKind;
pub use self::format::{Format, accepted_format};
pub use self::gather::Gather;
use self::header::{Header, Selection, Source};
pub use self::header::{Kind, Wanted};
pub use self::headings::{Heading, headings};
use self::number::Mark;
pub use self::number::is_number;
use self::options::KeyMatch;
pub use self::options::Options;
use self::report::Omissions;
use self::report::Refusal;
pub use self::report::Report;
use self::sheet::Sheet;
use self::texts::Type;
pub use self::used::{Chosen, DataLine, Terms, Used};
use self::write::Input;
pub use self::write::{Added, Layout, Tabular, picture, reply};
use crate::context::Room;
use crate::problem::{listed, quoted};
use crate::{Context, Error, Result};

/// The most numbers of a line that a model gathers. Any others are read through a [`DataLine`].
pub const MOST_NUMBERS: usize = 6;

/// One line's value for each wanted number that is present. A period is a number of steps, and a blank is NaN.
pub type Numbers = [Option<f64>; MOST_NUMBERS];

/// A table that has been read, with its summaries set aside.
pub struct Table {
    header: Header,
    columns: Columns,
    calendar: Option<Calendar>,
    omissions: Omissions,
    options: Options,
    keys: Vec<Input>,
    kept: Vec<Input>,
}

impl Table {
    /// Reads the selected columns of a body, in whichever format it is.
    pub fn read(
        body: Vec<u8>,
        by: Option<&str>,
        numbers: &[Wanted],
        options: Options,
        context: &Context,
    ) -> Result<Self, Refusal> {
        options.check()?;
        let selection = Selection::new(by, options.keep.as_deref(), numbers)?;
        let kind = FileKind::of(&body)?;
        if options.sheet.is_some() && kind != FileKind::Workbook {
            let message =
                format!("`sheet` is for a workbook, but the body is a {}; leave it out", kind.name());
            return Err(Error::invalid(message).at("sheet").into());
        }
        Ok(match kind {
            FileKind::Text => {
                let text = csv::decode(&body, &options, context)?;
                let (header, dialect) = csv::find_header(&text, &selection, &options)?;
                let text = dialect.unpadded(text, context)?;
                Self::of_sheet(&Csv::new(&text, &header, dialect)?, header, options, context)?
            }
            FileKind::Workbook => {
                let sheet = options.sheet.as_deref();
                let (grid, header) = kind.decode(|| workbook::read(&body, &selection, sheet, context))?;
                Self::of_sheet(&grid, header, options, context)?
            }
            FileKind::Arrow | FileKind::Parquet => {
                let read = if kind == FileKind::Arrow { frame::ipc::read } else { frame::parquet::read };
                let (frame, header) = kind.decode(|| read(body, &selection, context))?;
                Self::of_sheet(&frame, header, options, context)?
            }
        })
    }

    fn of_sheet<S: Sheet>(sheet: &S, header: Header, options: Options, context: &Context) -> Result<Self> {
        let stated = options.decimal.as_deref().map(Mark::named).transpose()?;
        let mut room = Room::default();
        let mut columns = Columns::read(sheet, &header, stated, &mut room, context)?;
        let mut mark = stated;
        if stated.is_none() {
            mark = notation::settle(&columns.notations(&header), sheet, &header, context)?;
            if mark.is_some() {
                drop(columns);
                columns = Columns::read(sheet, &header, mark, &mut room, context)?;
            }
        }
        for (name, notation) in columns.notations(&header) {
            notation.check_units(name)?;
        }
        keys::find_missing(&mut columns, sheet, &header, context)?;
        if options.summaries != Some(options::Summaries::Keep) {
            totals::set_aside(&mut columns, &header, context)?;
        }
        let usual_matching = if S::HAS_EXACT_KEYS { KeyMatch::Exact } else { KeyMatch::Refuse };
        keys::reconcile(&mut columns, header.keys.len(), options.keys.unwrap_or(usual_matching), context)?;
        let calendar = columns.count_steps(&header, &options, context)?;
        let omissions = Omissions::of(&columns, sheet, &header, mark);
        let input = |column: usize, is_key| Input {
            name: header.names[column].clone(),
            cell_type: sheet.type_of(column, is_key),
        };
        let mut keys: Vec<Input> = header.keys.iter().map(|&column| input(column, true)).collect();
        if keys.is_empty() {
            keys.push(Input { name: "line".into(), cell_type: Type::Integer });
        }
        let kept = header.kept.iter().map(|&column| input(column, false)).collect();
        Ok(Self { header, columns, calendar, omissions, options, keys, kept })
    }

    /// Whether the wanted number `role` was found or stated.
    pub fn has(&self, role: &str) -> bool {
        self.origin(role).is_some()
    }

    /// The name of the column, or the constant, that gives the wanted number `role`.
    pub fn origin(&self, role: &str) -> Option<String> {
        self.header.origin(self.header.numbers.iter().find(|found| found.role == role)?)
    }

    /// Whether the header has a column of this name.
    pub fn has_column(&self, name: &str) -> bool {
        self.header.names.iter().any(|column| header::same(column, name))
    }

    /// The header, as a message lists it.
    pub fn listed_columns(&self) -> String {
        listed(self.header.names.iter().map(String::as_str))
    }

    /// The time of the query's `parameter`, whose `text` is spelt like the column of periods.
    pub fn time_of(&self, parameter: &str, text: &str) -> Result<f64> {
        let time = match &self.calendar {
            Some(calendar) => calendar.time_of(text),
            None => number::in_query(text),
        };
        time.ok_or_else(|| {
            let rule = if self.calendar.is_some() { "a period" } else { "a number" };
            let message =
                format!("`{parameter}` is {} but must be {rule}, written like the table's", quoted(text));
            Error::invalid(message).at(parameter)
        })
    }

    /// The numbers of the line at `index`.
    #[inline(always)]
    fn numbers(&self, index: usize) -> Numbers {
        let mut numbers = [None; MOST_NUMBERS];
        for (place, number) in numbers.iter_mut().enumerate() {
            *number = match self.header.numbers.get(place).map(|found| &found.source) {
                Some(Source::Column(_)) => Some(self.columns.numbers[place][index]),
                Some(&Source::Constant(constant)) => Some(constant),
                Some(Source::Absent) | None => None,
            };
        }
        numbers
    }
}
