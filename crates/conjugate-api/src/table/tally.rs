//! Adding each line to its risk, on every core.
//!
//! A thread takes a share of the risks and adds their lines in order, so no sum depends on the number of threads.

use std::ops::Range;

use rayon::prelude::*;

use super::columns::State;
use super::report::DESCRIBED;
use super::{Chosen, DataLine, Gather, Table};
use crate::context::Room;
use crate::{Context, Error, Result, parallel};

/// How many lines make a stretch. A thread passes over a stretch that has none of its risks.
const STRETCH: usize = 1 << 13;

/// What the lines of a table come to.
pub struct Tally<R> {
    pub risks: Vec<R>,
    /// For each risk, the last of its rows that is used.
    pub last_rows: Vec<Option<u32>>,
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct Outcome {
    /// How many lines were added.
    pub used: usize,
    /// The rows of data that the model rules out, in no order.
    pub refused: Vec<u32>,
    /// The first of them and perhaps more, each with the number of its line.
    pub errors: Vec<(usize, Error)>,
}

struct Stretch {
    rows: Range<usize>,
    /// The places of its risks lie within these.
    places: Range<usize>,
}

/// The risks of one thread.
struct Share<'a, R> {
    places: Range<usize>,
    risks: &'a mut [R],
    last_rows: &'a mut [Option<u32>],
}

impl Table {
    /// Adds the `chosen` lines to their risks, of which there are `count`.
    pub(super) fn tally<G: Gather>(
        &self,
        count: usize,
        model: &G,
        chosen: Chosen,
        context: &Context,
    ) -> Result<Tally<G::Risk>> {
        context.reserve(count * (size_of::<G::Risk>() + size_of::<Option<u32>>()))?;
        let mut risks: Vec<G::Risk> = empty_risks(count);
        let mut last_rows = vec![None; count];
        let stretches = self.stretches();

        let threads = rayon::current_num_threads().min(stretches.len()).max(1);
        let size = count.div_ceil(threads).max(1);
        let shares = risks.chunks_mut(size).zip(last_rows.chunks_mut(size)).enumerate();
        let outcomes = parallel::map(shares, |(index, (risks, last_rows))| {
            let places = index * size..index * size + risks.len();
            Share { places, risks, last_rows }.add_lines(self, &stretches, model, chosen, context)
        });
        let mut outcome = Outcome::default();
        for of_share in outcomes {
            let of_share = of_share?;
            outcome.used += of_share.used;
            outcome.refused.extend(of_share.refused);
            outcome.errors.extend(of_share.errors);
        }
        Ok(Tally { risks, last_rows, outcome })
    }

    fn stretches(&self) -> Vec<Stretch> {
        parallel::map(parallel::ranges(self.columns.lines.len(), STRETCH), |rows| self.stretch(rows))
    }

    fn stretch(&self, rows: Range<usize>) -> Stretch {
        let first = self.place(rows.start);
        let widen = |places: Range<usize>, place: usize| places.start.min(place)..places.end.max(place + 1);
        Stretch { places: rows.clone().map(|row| self.place(row)).fold(first..first, widen), rows }
    }
}

/// Writing so much fresh memory is itself worth sharing.
fn empty_risks<R: Default + Send>(count: usize) -> Vec<R> {
    (0..count).into_par_iter().with_min_len(STRETCH).map(|_| R::default()).collect()
}

impl<R> Share<'_, R> {
    fn add_lines<G: Gather<Risk = R>>(
        mut self,
        table: &Table,
        stretches: &[Stretch],
        model: &G,
        chosen: Chosen,
        context: &Context,
    ) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let mut unchecked = Vec::new();
        let mut room = Room::default();
        let Range { start, end } = self.places;
        for stretch in stretches.iter().filter(|one| one.places.start < end && start < one.places.end) {
            room.ensure(6 * size_of::<u32>() * (unchecked.len() + outcome.refused.len()), context)?;
            for row in stretch.rows.clone() {
                let line = &table.columns.lines[row];
                let place = table.place(row);
                let is_own = line.state == State::Data && self.places.contains(&place);
                if !is_own || chosen.is_some_and(|is_chosen| !is_chosen(DataLine { table, row })) {
                    continue;
                }
                let Ok(checked) = model.check(&table.numbers(row)) else {
                    unchecked.push(row as u32);
                    continue;
                };
                let last_row = &mut self.last_rows[place - start];
                match model.add(&mut self.risks[place - start], &checked, last_row.is_none()) {
                    Ok(()) => {
                        *last_row = Some(row as u32);
                        outcome.used += 1;
                    }
                    Err(error) => {
                        outcome.refused.push(row as u32);
                        if outcome.errors.len() < DESCRIBED {
                            outcome.errors.push((line.number as usize, error));
                        }
                    }
                }
            }
        }
        self.add_late_lines(table, &unchecked, model, &mut outcome, context)?;
        Ok(outcome)
    }

    /// Gives a second chance to the `rows` that failed their own check, now that their risks are complete.
    fn add_late_lines<G: Gather<Risk = R>>(
        &mut self,
        table: &Table,
        rows: &[u32],
        model: &G,
        outcome: &mut Outcome,
        context: &Context,
    ) -> Result<()> {
        let most_errors = outcome.errors.len() + DESCRIBED;
        for &row in rows {
            context.proceed()?;
            let index = table.place(row as usize) - self.places.start;
            let numbers = table.numbers(row as usize);
            let last_row = &mut self.last_rows[index];
            if last_row.is_some() && model.add_late(&mut self.risks[index], &numbers) {
                *last_row = Some(row).max(*last_row);
                outcome.used += 1;
                continue;
            }
            outcome.refused.push(row);
            if outcome.errors.len() < most_errors {
                let line = table.columns.lines[row as usize].number as usize;
                outcome.errors.extend(model.check(&numbers).err().map(|error| (line, error)));
            }
        }
        Ok(())
    }
}
