//! Totals that are two sums: an amount, and the units that it arose over.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Experience, Tally, Totals};
use crate::check;
use crate::error::{Result, Shown};
use crate::numeric::Sum;
use crate::wire::Cells;

/// An amount over a number of units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    units: Sum,
    amount: Sum,
}

impl Sums {
    pub(crate) fn new(units: f64, amount: f64) -> Self {
        Self { units: units.into(), amount: amount.into() }
    }

    /// Refuses a sum of no values.
    pub(crate) fn needs_units(&self) -> Result<()> {
        check::that("n", self.units(), self.units() > 0.0 || self.amount() == 0.0, "above 0 where `sum` is")
            .map(drop)
    }

    /// The exposure, trials or number of values.
    pub fn units(&self) -> f64 {
        self.units.value()
    }

    /// The events, successes or sum of values.
    pub fn amount(&self) -> f64 {
        self.amount.value()
    }
}

impl Tally for Sums {
    #[inline]
    fn merge(&mut self, other: &Self) -> Result<()> {
        self.units.merge(other.units);
        self.amount.merge(other.amount);
        Ok(())
    }

    fn aged(&self, weight: f64) -> Self {
        Self { units: self.units.times(weight), amount: self.amount.times(weight) }
    }

    #[inline]
    fn is_finite(&self) -> bool {
        self.units().is_finite() && self.amount().is_finite()
    }

    #[inline]
    fn experience(&self) -> Experience {
        Experience::of_total(self.units(), self.amount())
    }
}

/// A count of events and its exposure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EventTotals {
    /// The count, which may be fractional.
    pub events: f64,
    /// The exposure, in the units that the rate is per.
    pub exposure: f64,
}

impl Totals for EventTotals {
    type Tally = Sums;

    #[inline]
    fn read(&self) -> Result<Sums> {
        let (events, exposure) =
            (check::non_negative("events", self.events)?, check::non_negative("exposure", self.exposure)?);
        check::that("exposure", exposure, exposure > 0.0 || events == 0.0, "above 0 where there are events")?;
        Ok(Sums::new(exposure, events))
    }

    #[inline]
    fn write(tally: &Sums) -> Self {
        Self { events: tally.amount(), exposure: tally.units() }
    }
}

impl Cells for EventTotals {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("events", Some(self.events)), ("exposure", Some(self.exposure))]
    }
}

/// A count of successes and its trials.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TrialTotals {
    /// The count, which may be fractional.
    pub successes: f64,
    /// The trials, no fewer than the successes.
    pub trials: f64,
}

impl Totals for TrialTotals {
    type Tally = Sums;

    #[inline]
    fn read(&self) -> Result<Sums> {
        let (successes, trials) =
            (check::non_negative("successes", self.successes)?, check::non_negative("trials", self.trials)?);
        check::that(
            "successes",
            successes,
            successes <= trials,
            format_args!("at most `trials`, {}", Shown(trials)),
        )?;
        Ok(Sums::new(trials, successes))
    }

    #[inline]
    fn write(tally: &Sums) -> Self {
        Self { successes: tally.amount(), trials: tally.units() }
    }
}

impl Cells for TrialTotals {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("successes", Some(self.successes)), ("trials", Some(self.trials))]
    }
}

/// A number of values and their sum, on the scale that the pair's entry in `/v1/pairs` gives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SumTotals {
    /// How many values, leaving out those that are censored.
    pub n: f64,
    /// The sum over all values, of the excess over any truncation.
    pub sum: f64,
}

impl Totals for SumTotals {
    type Tally = Sums;

    #[inline]
    fn read(&self) -> Result<Sums> {
        Ok(Sums::new(check::non_negative("n", self.n)?, check::non_negative("sum", self.sum)?))
    }

    #[inline]
    fn write(tally: &Sums) -> Self {
        Self { n: tally.units(), sum: tally.amount() }
    }
}

impl Cells for SumTotals {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("n", Some(self.n)), ("sum", Some(self.sum))]
    }
}
