//! A second look at a table's lines, for the options that need more than each risk's totals.

use super::columns::State;
use super::header::Source;
use super::report::DESCRIBED;
use super::{Gather, Numbers, Table};
use crate::{Context, Error, Result, Shown};

/// How many lines are passed between looks at whether the work is cancelled.
const STRIDE: usize = 1 << 14;

/// Numbers that belong to a risk and not to a line, such as last year's price.
pub struct Terms {
    width: usize,
    /// Those of the first risk, then those of the second, and so on.
    values: Vec<Option<f64>>,
}

impl Terms {
    /// A risk's numbers, each of which is `None` if it is blank on every line.
    #[inline]
    pub fn of(&self, risk: usize) -> &[Option<f64>] {
        &self.values[risk * self.width..][..self.width]
    }
}

/// One line of data.
#[derive(Clone, Copy)]
pub struct DataLine<'a> {
    pub(super) table: &'a Table,
    pub(super) row: usize,
}

/// Says which lines to take, unless all are.
pub type Chosen<'a> = Option<&'a (dyn Fn(DataLine) -> bool + Sync)>;

impl DataLine<'_> {
    /// The first of its wanted numbers.
    pub fn numbers(&self) -> Numbers {
        self.table.numbers(self.row)
    }

    /// The wanted number at `index`, unless it is absent or blank.
    #[inline]
    pub fn get(&self, index: usize) -> Option<f64> {
        match self.table.header.numbers[index].source {
            Source::Column(_) => {
                Some(self.table.columns.numbers[index][self.row]).filter(|cell| !cell.is_nan())
            }
            Source::Constant(constant) => Some(constant),
            Source::Absent => None,
        }
    }
}

impl Table {
    /// The place of `role` among the wanted numbers, of which it must be one.
    pub fn index_of(&self, role: &str) -> usize {
        self.header.numbers.iter().position(|found| found.role == role).expect("the role was wanted")
    }

    /// Each key's numbers for `roles`. A line is at fault if `check` refuses its own, or they differ from its key's.
    ///
    /// [`Used::of_risks`] puts them in the order of the risks, once it is known which keys are left.
    pub fn terms(
        &mut self,
        roles: &[&'static str],
        check: &dyn Fn(&[Option<f64>]) -> Result<()>,
        context: &Context,
    ) -> Result<Terms> {
        let width = roles.len();
        let indices: Vec<usize> = roles.iter().map(|role| self.index_of(role)).collect();
        context.reserve(self.places() * width * size_of::<Option<f64>>())?;
        let mut values = vec![None; self.places() * width];
        let mut cells = Vec::new();
        let mut errors = Vec::new();
        let mut faults = 0;
        for row in 0..self.columns.lines.len() {
            if row % STRIDE == 0 {
                context.proceed()?;
            }
            if self.columns.lines[row].state != State::Data {
                continue;
            }
            cells.clear();
            cells.extend(indices.iter().map(|&index| DataLine { table: self, row }.get(index)));
            let known = &mut values[self.place(row) * width..][..width];
            if let Err(error) = check(&cells).and_then(|()| join(known, &cells, roles)) {
                let line = &mut self.columns.lines[row];
                line.state = State::Faulty;
                faults += 1;
                errors.extend((faults <= DESCRIBED).then_some((line.number as usize, error)));
            }
        }
        self.omissions.add_impossible(faults, errors);
        Ok(Terms { width, values })
    }

    /// How many keys there are. Without `by`, each line has its own.
    pub(super) fn places(&self) -> usize {
        if self.header.keys.is_empty() { self.columns.lines.len() } else { self.columns.keys.count() }
    }

    /// The place of a row's key.
    #[inline]
    pub(super) fn place(&self, row: usize) -> usize {
        if self.header.keys.is_empty() { row } else { self.columns.lines[row].key as usize }
    }
}

/// Adds a line's `cells` to those `known` for its key, if they agree.
fn join(known: &mut [Option<f64>], cells: &[Option<f64>], roles: &[&str]) -> Result<()> {
    for ((known, cell), role) in known.iter().zip(cells).zip(roles) {
        if let (Some(known), Some(cell)) = (*known, *cell)
            && known != cell
        {
            let message = format!(
                "`{role}` is {} but must be {}, as on the other lines with this key",
                Shown(cell),
                Shown(known)
            );
            return Err(Error::invalid(message).at(role));
        }
    }
    known.iter_mut().zip(cells).for_each(|(known, cell)| *known = known.or(*cell));
    Ok(())
}

/// The lines of a table that were gathered into risks.
pub struct Used {
    table: Table,
    /// For each key, whether it became a risk. It does unless all its lines were left out.
    is_used: Vec<bool>,
}

impl Used {
    /// `last_rows` has a row for each key that is used, and the `refused` rows were left out.
    pub(super) fn new(mut table: Table, last_rows: &[Option<u32>], refused: Vec<u32>) -> Self {
        for row in refused {
            table.columns.lines[row as usize].state = State::Faulty;
        }
        Self { table, is_used: last_rows.iter().map(Option::is_some).collect() }
    }

    /// The terms of the keys that became risks.
    pub fn of_risks(&self, mut terms: Terms) -> Terms {
        let mut is_used = self.is_used.iter().flat_map(|&is_used| std::iter::repeat_n(is_used, terms.width));
        terms.values.retain(|_| is_used.next() == Some(true));
        terms
    }

    /// The lines, in order.
    pub fn lines(&self) -> impl Iterator<Item = DataLine<'_>> {
        let rows = self.table.columns.lines.iter().enumerate().filter(|(_, line)| line.state == State::Data);
        rows.map(|(row, _)| DataLine { table: &self.table, row })
    }

    /// Gathers the same risks again, from only the lines that are `chosen`. A risk may so be left with none.
    ///
    /// A line that is possible only beside lines that are not chosen is passed over.
    pub fn gather<G: Gather>(&self, model: &G, chosen: Chosen, context: &Context) -> Result<Vec<G::Risk>> {
        Ok(self.only_used(self.table.tally(self.is_used.len(), model, chosen, context)?.risks))
    }

    /// Drops from a value for each key those of the keys that did not become risks.
    pub(super) fn only_used<R>(&self, mut risks: Vec<R>) -> Vec<R> {
        if self.is_used.contains(&false) {
            let mut is_used = self.is_used.iter();
            risks.retain(|_| is_used.next() == Some(&true));
        }
        risks
    }
}
