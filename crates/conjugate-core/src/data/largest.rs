//! Totals of which only the largest value matters.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Tally, Totals};
use crate::check;
use crate::error::Result;
use crate::numeric::Sum;
use crate::wire::Cells;

/// A number of values and the largest of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Largest {
    pub(crate) n: Sum,
    pub(crate) maximum: f64,
}

impl Tally for Largest {
    fn merge(&mut self, other: &Self) -> Result<()> {
        self.n.merge(other.n);
        self.maximum = self.maximum.max(other.maximum);
        Ok(())
    }

    /// However old, a value that was seen still bounds the parameter.
    fn aged(&self, weight: f64) -> Self {
        Self { n: self.n.times(weight), maximum: self.maximum }
    }

    fn is_finite(&self) -> bool {
        self.n.value().is_finite()
    }
}

/// A number of values and the largest of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MaximumTotals {
    /// How many values.
    pub n: f64,
    /// The largest.
    pub maximum: f64,
}

impl Totals for MaximumTotals {
    type Tally = Largest;

    fn read(&self) -> Result<Largest> {
        let (n, maximum) = (check::non_negative("n", self.n)?, check::non_negative("maximum", self.maximum)?);
        check::that("maximum", maximum, n > 0.0 || maximum == 0.0, "0 where `n` is")?;
        Ok(Largest { n: n.into(), maximum })
    }

    fn write(tally: &Largest) -> Self {
        Self { n: tally.n.value(), maximum: tally.maximum }
    }
}

impl Cells for MaximumTotals {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("n", Some(self.n)), ("maximum", Some(self.maximum))]
    }
}
