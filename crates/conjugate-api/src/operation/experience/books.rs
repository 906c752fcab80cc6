//! The hierarchy and the regression as books that come from a table: their lines, columns and back-tests.

use conjugate_core::credibility::{History, Period, Trend};
use conjugate_core::data::Experience;
use conjugate_core::rating::{BackTest, Forecast, Priced};
use serde_json::{Value, json};

use crate::figure::{Axis, Mark};
use crate::operation::grouping::period;
use crate::operation::hierarchy::{Hierarchy, HierarchyOptions, Node};
use crate::operation::regression::{Regression, TrendLine};
use crate::operation::renewal::{self, Book, Holdout};
use crate::table::{Gather, Numbers, Tabular, Used};
use crate::{Context, Error, Groups, Keys, Rows};

const ESTIMATES: Axis = Axis { label: "estimate", is_estimate: true, level: None };

/// A fitted book whose risks are each a `T`.
pub trait Forecasts<T> {
    /// Its forecast of one risk's `held_out` periods, where it was fitted to the `training` ones.
    fn forecast(&self, risk: usize, training: Experience, held_out: &T) -> Forecast;

    fn experience_of(periods: &T) -> Experience;
}

/// Fits a book. With a holdout it also fits the training lines alone, and scores that on the others.
pub fn fit_and_test<G: Gather<Risk: Sync>, B: Forecasts<G::Risk> + Sync>(
    groups: Groups<G::Risk>,
    model: &G,
    fit: impl Fn(Groups<G::Risk>) -> Result<B, Error>,
    held_out: Option<(Holdout, Used)>,
    context: &Context,
) -> Result<(B, Option<BackTest>), Error> {
    let Some((holdout, used)) = held_out else { return Ok((fit(groups)?, None)) };
    let (keys, risks) = groups.finish();
    context.reserve(keys.text_size() + risks.len() * (size_of::<usize>() + size_of::<Experience>()))?;
    let book = fit(Groups::of(keys.clone(), risks, context.limits.rows)?)?;

    let training = used.gather(model, Some(&|line| !holdout.holds(line)), context)?;
    let held_out = used.gather(model, Some(&|line| holdout.holds(line)), context)?;
    let past: Vec<Experience> = training.iter().map(B::experience_of).collect();
    let trained = fit(Groups::of(keys, training, context.limits.rows)?).map_err(renewal::in_training)?;
    let forecast = |risk: usize| trained.forecast(risk, past[risk], &held_out[risk]);
    Ok((book, Some(renewal::score(past.len(), &forecast, None, context)?)))
}

fn row<R: Rows>(rows: &R, risk: usize) -> R::Row<'_> {
    rows.rows(risk..risk + 1).next().expect("each risk has a row")
}

impl Forecasts<History> for Hierarchy {
    fn forecast(&self, risk: usize, training: Experience, held_out: &History) -> Forecast {
        Forecast::new(training, held_out.experience(), Some(row(self, risk).estimate), 1.0)
    }

    fn experience_of(history: &History) -> Experience {
        history.experience()
    }
}

impl Forecasts<Trend> for Regression {
    /// A line's mean over some periods is its value at their mean time.
    fn forecast(&self, risk: usize, training: Experience, held_out: &Trend) -> Forecast {
        let TrendLine { intercept, slope, .. } = row(self, risk);
        let estimate = intercept + slope * (held_out.mean_time() - self.head().centre);
        Forecast::new(training, held_out.experience(), Some(estimate), 1.0)
    }

    fn experience_of(trend: &Trend) -> Experience {
        trend.experience()
    }
}

impl Book for Hierarchy {
    fn experience(&self, risk: usize) -> Experience {
        let Node { weight, mean, .. } = row(self, risk);
        Experience::of_total(weight, weight * mean.unwrap_or(0.0))
    }

    fn price(&self, risk: usize) -> Priced {
        Priced { experience: self.experience(risk), estimate: Some(row(self, risk).estimate), count: 1.0 }
    }

    fn axis(&self) -> Axis {
        ESTIMATES
    }

    fn mark(&self, risk: &Node) -> Option<Mark> {
        Some(Mark { observed: risk.mean, value: risk.estimate, ..Mark::default() })
    }
}

impl Book for Regression {
    /// The estimates are for another time than the data, so the two are not to be balanced.
    fn experience(&self, _: usize) -> Experience {
        Experience::of_total(0.0, 0.0)
    }

    fn price(&self, risk: usize) -> Priced {
        Priced { experience: self.experience(risk), estimate: Some(row(self, risk).estimate), count: 1.0 }
    }

    fn axis(&self) -> Axis {
        ESTIMATES
    }

    fn mark(&self, risk: &TrendLine) -> Option<Mark> {
        Some(Mark { value: risk.estimate, ..Mark::default() })
    }
}

impl Gather for HierarchyOptions {
    type Line = Period;
    type Risk = History;

    #[inline(always)]
    fn check(&self, &[value, total, weight, ..]: &Numbers) -> Result<Period, Error> {
        self.period(value, total, weight)
    }

    #[inline(always)]
    fn add(&self, history: &mut History, period: &Period, _: bool) -> Result<(), Error> {
        history.add(*period);
        Ok(())
    }
}

/// Turns a table's lines into each risk's trend.
pub struct Trends;

impl Gather for Trends {
    type Line = (f64, Period);
    type Risk = Trend;

    #[inline(always)]
    fn check(&self, &[value, total, weight, time, ..]: &Numbers) -> Result<Self::Line, Error> {
        Ok((time.unwrap_or(0.0), period(value, total, weight)?))
    }

    #[inline(always)]
    fn add(&self, trend: &mut Trend, &(time, period): &Self::Line, _: bool) -> Result<(), Error> {
        Ok(trend.add(time, period)?)
    }
}

impl Tabular for Hierarchy {
    fn names(&self) -> Vec<String> {
        ["weight", "mean", "z", "estimate"].map(String::from).into()
    }

    fn numbers(&self, risk: usize, write: impl FnMut(Option<f64>)) -> Result<(), Error> {
        let Node { weight, mean, z, estimate, .. } = row(self, risk);
        [Some(weight), mean, Some(z), Some(estimate)].into_iter().for_each(write);
        Ok(())
    }

    fn keys(&self) -> &Keys {
        self.risk_keys()
    }

    /// The parents are left out, since there may be as many of them as there are risks.
    fn summary(&self) -> Value {
        let head = self.head();
        json!({
            "collective": head.collective,
            "within_variance": head.within_variance,
            "between_variances": head.between_variances,
            "homogeneous": head.homogeneous,
            "balance": head.balance,
        })
    }
}

impl Tabular for Regression {
    fn names(&self) -> Vec<String> {
        ["intercept", "slope", "z_intercept", "z_slope", "estimate"].map(String::from).into()
    }

    fn numbers(&self, risk: usize, write: impl FnMut(Option<f64>)) -> Result<(), Error> {
        let TrendLine { intercept, slope, z_intercept, z_slope, estimate, .. } = row(self, risk);
        [intercept, slope, z_intercept, z_slope, estimate].into_iter().map(Some).for_each(write);
        Ok(())
    }

    fn keys(&self) -> &Keys {
        &self.keys
    }
}
