//! Normal values of known variance and unknown mean.
//!
//! mean ~ Normal(mean, variance), and a value of weight w ~ Normal(mean, known variance/w). The prior is worth
//! known variance/variance units of weight.

use super::{Conflict, Entry, Pair, Scalar};
use crate::check;
use crate::data::{Centred, FutureValues, KnownSpread, MeanTotals, WeightedColumns};
use crate::distribution::{Distribution, Normal};
use crate::error::Result;
use crate::prior::{NormalKernel, NormalPrior, Preset};
use crate::summary::Worth;

/// A normal prior on the mean of normal values of known variance.
#[derive(Clone, Copy, Debug, Default, utoipa::ToSchema)]
pub struct NormalNormal;

impl Pair for NormalNormal {
    const ENTRY: Entry = Entry {
        name: "normal-normal",
        parameter: "mean",
        outcome: "mean of new values",
        model: "mean ~ Normal(mean, variance); values ~ Normal(mean, likelihood.variance / weight)",
        update: "the precision gains n / likelihood.variance, and the mean is weighted by precision",
        needs: "at least one value",
        example: r#"{"prior": {"mean": 100, "sd": 15}, "likelihood": {"sd": 8}, "rows": [
            {"observations": {"values": [102, 97, 110, 105]}},
            {"observations": {"values": [131, 126, 140, 122]}},
            {"observations": {"values": [84, 91, 78, 88]}}]}"#,
    };

    type Prior = NormalPrior;
    type Likelihood = KnownSpread;
    type Observations = WeightedColumns;
    type Totals = MeanTotals;
    type Future = FutureValues;

    fn preset(_: Preset, _: &Centred) -> NormalKernel {
        NormalKernel::FLAT
    }

    fn observe(_: f64, (value, weight): (f64, f64)) -> Result<Centred> {
        Ok(Centred::new(weight, value))
    }

    fn likelihood(variance: f64, tally: &Centred) -> NormalKernel {
        NormalKernel { mean: tally.mean, variance: variance / tally.weight() }
    }

    fn ln_evidence(prior: &Normal, variance: f64, tally: &Centred) -> f64 {
        let spread = Normal { mean: 0.0, variance: prior.variance + variance / tally.weight() };
        spread.ln_density(tally.mean.gap(prior.mean.into()))
    }

    fn ln_at_pooled(variance: f64, part: &Centred, pooled: &Centred) -> f64 {
        let spread = Normal { mean: 0.0, variance: variance / part.weight() };
        if part.weight() == 0.0 { 0.0 } else { spread.ln_density(part.mean.minus(pooled.mean)) }
    }

    fn conflict(prior: &Normal, variance: f64, tally: &Centred) -> Result<Option<Conflict>> {
        Self::predictive(prior, variance, tally.weight())
            .map_or(Ok(None), |mean| Conflict::of(&mean, tally.mean.value()))
    }

    fn unit(_: f64, mean: f64) -> Option<Result<Centred>> {
        Some(check::finite("mean", mean).map(|mean| Centred::new(1.0, mean)))
    }
}

impl Scalar for NormalNormal {
    type Predictive = Normal;

    fn predictive(belief: &Normal, variance: f64, n: f64) -> Result<Normal> {
        Normal::new(belief.mean, belief.variance + variance / n)
            .map_err(|error| error.derived("the predictive"))
    }

    fn worth(prior: &Normal, variance: f64) -> Option<Worth> {
        let k = variance / prior.variance;
        Some(Worth {
            k,
            pseudo_total: if prior.mean == 0.0 { 0.0 } else { k * prior.mean },
            epv: variance.into(),
        })
    }
}
