//! Gathering a table's lines by risk.

use core::fmt::NumBuffer;

use super::columns::State;
use super::report::Refusal;
use super::tally::{Outcome, Tally};
use super::texts::Texts;
use super::write::{self, Layout};
use super::{Format, Numbers, Table, Used};
use crate::{Context, Result};
use crate::{Groups, Keys};

/// How a model turns lines into risks.
pub trait Gather: Sync {
    type Line;
    type Risk: Default + Send;

    /// Checks one line by itself.
    fn check(&self, numbers: &Numbers) -> Result<Self::Line>;

    /// Adds a line to its risk; `is_first` says that it starts one.
    fn add(&self, risk: &mut Self::Risk, line: &Self::Line, is_first: bool) -> Result<()>;

    /// Adds a line that failed its check, if the rest of its risk makes it possible, and says whether it did.
    fn add_late(&self, _risk: &mut Self::Risk, _numbers: &Numbers) -> bool {
        false
    }
}

impl Table {
    /// The latest two distinct values of the wanted number at `index`, on lines that `is_valid` accepts.
    pub fn latest_two(&self, index: usize, is_valid: impl Fn(&Numbers) -> bool) -> [Option<f64>; 2] {
        let mut latest = None;
        let mut before = None;
        for (row, (&time, line)) in
            self.columns.numbers[index].iter().zip(&self.columns.lines).enumerate().rev()
        {
            let is_later = Some(time) > before && Some(time) != latest;
            if is_later && line.state == State::Data && is_valid(&self.numbers(row)) {
                before = if Some(time) > latest { latest.replace(time) } else { Some(time) };
            }
        }
        [latest, before]
    }

    /// Checks each line, and adds the valid ones in order to their risks. A line without a key is a risk.
    pub fn gather<G: Gather>(
        self,
        model: &G,
        context: &Context,
    ) -> Result<(Groups<G::Risk>, Layout, Used), Refusal> {
        let Tally { risks, last_rows, outcome } = self.tally(self.places(), model, None, context)?;
        let (keys, layout, used) = self.close(&last_rows, outcome, context)?;
        Ok((Groups::of(keys, used.only_used(risks), context.limits.rows)?, layout, used))
    }

    /// All that follows from a tally, but for its risks.
    fn close(
        mut self,
        last_rows: &[Option<u32>],
        outcome: Outcome,
        context: &Context,
    ) -> Result<(Keys, Layout, Used), Refusal> {
        let Outcome { used, refused, errors } = outcome;
        self.omissions.add_impossible(refused.len(), errors);
        let report = self.report(used)?;
        let count = last_rows.iter().flatten().count();
        Groups::<()>::admit(count, context.limits.rows)?;
        let format = self.options.format.unwrap_or_default();
        write::admit(count, format)?;
        let kept_cells = self.kept_cells(last_rows, context)?;
        let lines = self.lines_as_keys(last_rows, context)?;
        let keys = match format {
            _ if lines.is_empty() => self.take_keys(last_rows),
            Format::Json | Format::Svg => in_digits(&lines),
            // These write the lines' numbers as numbers.
            Format::Csv | Format::Arrow | Format::Parquet | Format::Xlsx => Keys::default(),
        };
        let layout = Layout {
            format,
            fields: self.options.fields.take(),
            keys: std::mem::take(&mut self.keys),
            kept: std::mem::take(&mut self.kept),
            kept_cells,
            lines,
            report,
            findings: Default::default(),
            added: None,
        };
        Ok((keys, layout, Used::new(self, last_rows, refused)))
    }

    fn kept_cells(&self, last_rows: &[Option<u32>], context: &Context) -> Result<Texts> {
        let width = self.kept.len();
        if width == 0 {
            return Ok(Texts::default());
        }
        let cells = || {
            let rows = last_rows.iter().flatten().map(|&row| row as usize);
            rows.flat_map(|row| row * width..(row + 1) * width).map(|index| self.columns.kept.get(index))
        };
        context.reserve(cells().map(|cell| 2 * cell.len() + size_of::<usize>()).sum())?;
        let mut kept = Texts::with_room(cells().count());
        cells().for_each(|cell| kept.push(cell));
        Ok(kept)
    }

    /// Without `by`, the number of each risk's line.
    fn lines_as_keys(&self, last_rows: &[Option<u32>], context: &Context) -> Result<Vec<u32>> {
        if !self.header.keys.is_empty() {
            return Ok(Vec::new());
        }
        // This also covers their copy as text.
        context.reserve(40 * last_rows.len())?;
        let mut numbers = Vec::with_capacity(last_rows.len());
        numbers.extend(last_rows.iter().flatten().map(|&row| self.columns.lines[row as usize].number));
        Ok(numbers)
    }

    /// The keys of the risks that are used.
    fn take_keys(&mut self, last_rows: &[Option<u32>]) -> Keys {
        let all = std::mem::take(&mut self.columns.keys);
        if !last_rows.contains(&None) {
            return all;
        }
        // The room of the register, which is gone, serves for a copy of its keys.
        let mut keys = Keys::default();
        for place in (0..last_rows.len()).filter(|&place| last_rows[place].is_some()) {
            keys.push_key(all.get(place));
        }
        keys
    }
}

fn in_digits(lines: &[u32]) -> Keys {
    let mut keys = Keys::default();
    for line in lines {
        keys.push([line.format_into(&mut NumBuffer::new()).as_bytes()]);
    }
    keys
}
