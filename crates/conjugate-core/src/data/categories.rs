//! Totals with a count for each category.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Tally, Totals};
use crate::check;
use crate::context::within;
use crate::error::{Error, Result};

/// The most categories, which bounds the work on one row.
pub(crate) const MOST_CATEGORIES: u64 = 100;

/// Checked counts by category; empty for no data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tallies(pub(crate) Vec<f64>);

impl Tally for Tallies {
    fn merge(&mut self, other: &Self) -> Result<()> {
        let (before, now) = (self.0.len(), other.0.len());
        if before > 0 && now > 0 && before != now {
            return Err(Error::invalid(format!(
                "`counts` has length {now} but must have {before}, as before"
            ))
            .at("counts"));
        }
        self.0.resize(before.max(now), 0.0);
        self.0.iter_mut().zip(&other.0).for_each(|(sum, count)| *sum += count);
        Ok(())
    }

    fn aged(&self, weight: f64) -> Self {
        Self(self.0.iter().map(|count| count * weight).collect())
    }

    fn is_empty(&self) -> bool {
        self.0.iter().all(|&count| count == 0.0)
    }

    fn is_finite(&self) -> bool {
        self.0.iter().sum::<f64>().is_finite()
    }
}

/// A count for each category.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CategoryTotals {
    /// The counts, in the order of `alpha`. They may be fractional.
    pub counts: Vec<f64>,
}

impl Totals for CategoryTotals {
    type Tally = Tallies;

    fn read(&self) -> Result<Tallies> {
        if !self.counts.is_empty() {
            check::at_least("counts", self.counts.len(), 2)?;
            within("counts", self.counts.len() as u64, MOST_CATEGORIES)?;
        }
        let checked =
            |(index, &count)| check::non_negative("counts", count).map_err(|error| error.item(index));
        self.counts.iter().enumerate().map(checked).collect::<Result<_>>().map(Tallies)
    }

    fn write(tally: &Tallies) -> Self {
        Self { counts: tally.0.clone() }
    }
}
