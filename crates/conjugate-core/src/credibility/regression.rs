//! Hachemeister's regression: a line for each risk, with credibility on its intercept and on its slope.
//!
//! Time is centred once, at the whole portfolio's weighted mean, so the two coefficients can be treated apart.

use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use super::level::{Estimator, Member, Siblings, z};
use super::straub::Cell;
use crate::context::Context;
use crate::data::{Centred, Groups, Key, Keys};
use crate::error::{Error, Result};
use crate::numeric::Sum;
use crate::quantity::sure;
use crate::rows::Rows;

/// One risk's weighted least squares, kept up to date period by period.
///
/// Each period has a slope from the centre of those before it. The fitted slope is the weighted mean of these and
/// the residual sum of squares their spread, so nothing cancels when the line fits well.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trend {
    times: Centred,
    values: Centred,
    slopes: Centred,
    periods: u64,
}

impl Trend {
    /// Adds a period. A cell of no weight is not one.
    pub fn add(&mut self, time: f64, Cell { weight, value, .. }: Cell) {
        if weight == 0.0 {
            return;
        }
        if self.periods > 0 {
            let (run, rise) =
                (Sum::from(time).minus(self.times.mean), Sum::from(value).minus(self.values.mean));
            let joint = weight * (self.times.weight() / (self.times.weight() + weight));
            match joint * run * run {
                0.0 => self.slopes.squares.add(joint * rise * rise),
                leverage => self.slopes.absorb(&Centred::new(leverage, rise / run)),
            }
        }
        self.times.absorb(&Centred::new(weight, time));
        self.values.absorb(&Centred::new(weight, value));
        self.periods += 1;
    }

    fn has_line(&self) -> bool {
        self.slopes.weight() > 0.0
    }
}

/// What holds for the whole book.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RegressionHead {
    /// The portfolio's weighted mean time, at which every intercept stands.
    pub centre: f64,
    /// The intercept towards which each risk's is drawn.
    pub collective_intercept: f64,
    /// The slope towards which each risk's is drawn.
    pub collective_slope: f64,
    /// The variance about a risk's own line, of a period of weight 1.
    pub within_variance: f64,
    /// The variance between the risks' intercepts, then their slopes. A negative estimate is shown, and gives z = 0.
    pub between_variances: Vec<f64>,
}

/// One risk's line, after credibility.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TrendLine<'a> {
    /// The risk.
    #[schema(value_type = Vec<String>)]
    pub key: Key<'a>,
    /// The line's value at `centre`.
    pub intercept: f64,
    /// Its change for each unit of time.
    pub slope: f64,
    /// The credibility of the risk's own intercept.
    pub z_intercept: f64,
    /// The credibility of its own slope; 0 for a risk seen at one time only.
    pub z_slope: f64,
    /// The line's value at `predict_at`.
    pub estimate: f64,
}

/// A fitted regression. Its [`Rows`] are the risks.
pub struct Regression {
    head: RegressionHead,
    keys: Keys,
    /// Each risk's intercept, slope, their credibilities and its estimate.
    lines: Vec<[f64; 5]>,
}

impl Regression {
    /// Fits a book.
    pub fn new(groups: Groups<Trend>, method: Estimator, predict_at: f64, context: &Context) -> Result<Self> {
        let (keys, risks) = groups.finish();
        let centre =
            risks.iter().map(|risk| (risk.times.weight(), risk.times.mean.value())).collect::<Centred>().mean;
        let freedom =
            risks.iter().map(|risk| risk.periods.saturating_sub(1 + u64::from(risk.has_line()))).sum::<u64>();
        let too_few = || {
            Error::invalid(
                "a trend needs two risks that each have weight at two times, and some risk with three periods",
            )
        };
        if freedom == 0 {
            return Err(too_few());
        }
        let within = sure(Sum::of(risks.iter().map(|risk| risk.slopes.squares.value())) / freedom as f64)?;
        // The weights are the diagonal of XᵀWX. A risk with no slope of its own is carried to the centre on `slope`.
        let coefficients = |risk: &Trend, slope: f64| {
            let (weight, lead) = (risk.times.weight(), risk.times.mean.minus(centre));
            let (slope, leverage) = if risk.has_line() {
                (risk.slopes.mean.value(), risk.slopes.weight() + weight * lead * lead)
            } else {
                (slope, 0.0)
            };
            [
                Member { parent: 0, weight, mean: risk.values.mean.value() - slope * lead },
                Member { parent: 0, weight: leverage, mean: slope },
            ]
        };
        let structure = |index: usize| -> Result<(f64, f64)> {
            let members: Vec<_> = risks
                .iter()
                .filter(|risk| risk.has_line())
                .map(|risk| coefficients(risk, 0.0)[index])
                .collect();
            let siblings = Siblings { members: &members, parents: 1, within };
            let between = sure(siblings.between(method, context)?.ok_or_else(too_few)?)?;
            Ok((between, sure(siblings.above(between)[0].mean.value())?))
        };
        let both = [structure(0)?, structure(1)?];
        let line = |risk: &Trend| {
            let own = coefficients(risk, both[1].1);
            let z = [0, 1].map(|index| z(own[index].weight, within, both[index].0));
            let [intercept, slope] =
                [0, 1].map(|index| z[index] * own[index].mean + (1.0 - z[index]) * both[index].1);
            Ok([intercept, slope, z[0], z[1], sure(intercept + slope * Sum::from(predict_at).minus(centre))?])
        };
        let head = RegressionHead {
            centre: centre.value(),
            collective_intercept: both[0].1,
            collective_slope: both[1].1,
            within_variance: within,
            between_variances: vec![both[0].0, both[1].0],
        };
        Ok(Self { head, keys, lines: risks.iter().map(line).collect::<Result<_>>()? })
    }
}

impl Rows for Regression {
    const FIELD: &'static str = "groups";
    const FALLIBLE: bool = false;
    type Head = RegressionHead;
    type Row<'a> = TrendLine<'a>;

    fn head(&self) -> &RegressionHead {
        &self.head
    }

    fn count(&self) -> usize {
        self.lines.len()
    }

    fn rows(&self, range: Range<usize>) -> impl Iterator<Item = TrendLine<'_>> {
        range.map(|index| {
            let [intercept, slope, z_intercept, z_slope, estimate] = self.lines[index];
            TrendLine { key: self.keys.get(index), intercept, slope, z_intercept, z_slope, estimate }
        })
    }
}
