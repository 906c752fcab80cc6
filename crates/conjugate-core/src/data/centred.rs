//! Totals kept as a mean and a centred sum of squares, which values far from 0 do not spoil.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Experience, Tally, Totals};
use crate::check;
use crate::error::Result;
use crate::numeric::{Probability, Sum};
use crate::wire::Cells;

/// Weighted values: their weight, mean and sum of squares about that mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Centred {
    weight: Sum,
    pub(crate) mean: Sum,
    pub(crate) squares: Sum,
}

impl Centred {
    /// One value.
    pub(crate) fn new(weight: f64, value: f64) -> Self {
        if weight == 0.0 {
            Self::default()
        } else {
            Self { weight: weight.into(), mean: value.into(), squares: Sum::ZERO }
        }
    }

    /// The total weight.
    pub fn weight(&self) -> f64 {
        self.weight.value()
    }

    /// Takes in more values (Chan, Golub and LeVeque 1979).
    pub(crate) fn absorb(&mut self, other: &Self) {
        self.squares.merge(other.squares);
        if other.weight() > 0.0 {
            let (share, gap) =
                (Probability::share(other.weight(), self.weight()), other.mean.minus(self.mean));
            self.squares.add(self.weight() * share.p * gap * gap);
            self.mean = self.mean.towards(other.mean, share);
            self.weight.merge(other.weight);
        }
    }
}

impl FromIterator<(f64, f64)> for Centred {
    /// From each weight and value.
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(values: I) -> Self {
        let mut all = Self::default();
        values.into_iter().for_each(|(weight, value)| all.absorb(&Self::new(weight, value)));
        all
    }
}

impl Tally for Centred {
    fn merge(&mut self, other: &Self) -> Result<()> {
        self.absorb(other);
        Ok(())
    }

    fn aged(&self, weight: f64) -> Self {
        Self { weight: self.weight.times(weight), mean: self.mean, squares: self.squares.times(weight) }
    }

    fn is_empty(&self) -> bool {
        self.weight() == 0.0
    }

    fn is_finite(&self) -> bool {
        [self.weight, self.mean, self.squares].iter().all(|sum| sum.value().is_finite())
    }

    fn experience(&self) -> Experience {
        let (units, mean) = (self.weight(), self.mean.value());
        Experience { units, total: units * mean, mean: (units > 0.0).then_some(mean) }
    }
}

/// A number of values and their mean; for a lognormal pair, the mean of their logs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MeanTotals {
    /// How many values, or the sum of their weights.
    pub n: f64,
    /// Their weighted mean.
    pub mean: f64,
}

impl Totals for MeanTotals {
    type Tally = Centred;

    fn read(&self) -> Result<Centred> {
        Ok(Centred::new(check::non_negative("n", self.n)?, check::finite("mean", self.mean)?))
    }

    fn write(tally: &Centred) -> Self {
        Self { n: tally.weight(), mean: tally.mean.value() }
    }
}

impl Cells for MeanTotals {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("n", Some(self.n)), ("mean", Some(self.mean))]
    }
}

/// A number of values with their mean and spread; for a lognormal pair, those of their logs. Above an `n` of 1,
/// send one of `sd`, `variance` and `sum_of_squares`.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SpreadTotals {
    /// How many values.
    pub n: f64,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation, with divisor n − 1.
    pub sd: Option<f64>,
    /// The square of `sd`.
    pub variance: Option<f64>,
    /// The sum of their squared distances from the mean. It counts where several are sent.
    pub sum_of_squares: Option<f64>,
}

impl Totals for SpreadTotals {
    type Tally = Centred;

    fn read(&self) -> Result<Centred> {
        let tally = MeanTotals { n: self.n, mean: self.mean }.read()?;
        let given =
            |field, value: Option<f64>| value.map(|value| check::non_negative(field, value)).transpose();
        let (sd, variance) = (given("sd", self.sd)?, given("variance", self.variance)?);
        let squares = given("sum_of_squares", self.sum_of_squares)?;
        let implied = match self.n > 1.0 && (squares.is_none() || sd.or(variance).is_some()) {
            true => {
                Some((self.n - 1.0) * check::either(("variance", variance), ("sd", sd.map(|sd| sd * sd)))?)
            }
            false => squares.or(Some(0.0)),
        };
        let squares = check::either(("sum_of_squares", squares), ("variance", implied))?;
        check::that("sum_of_squares", squares, self.n > 0.0 || squares == 0.0, "0 where `n` is")?;
        Ok(Centred { squares: squares.into(), ..tally })
    }

    fn write(tally: &Centred) -> Self {
        let (n, squares) = (tally.weight(), tally.squares.value());
        let variance =
            Some(squares / (n - 1.0)).filter(|variance| n > 1.0 && (variance.is_normal() || squares == 0.0));
        Self {
            n,
            mean: tally.mean.value(),
            sd: variance.map(f64::sqrt),
            variance,
            sum_of_squares: Some(squares),
        }
    }
}

impl Cells for SpreadTotals {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [
            ("n", Some(self.n)),
            ("mean", Some(self.mean)),
            ("sd", self.sd),
            ("variance", self.variance),
            ("sum_of_squares", self.sum_of_squares),
        ]
    }
}
