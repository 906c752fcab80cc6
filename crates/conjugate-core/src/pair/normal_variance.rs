//! Normal values of known mean and unknown variance.
//!
//! variance ~ InverseGamma(shape, scale), and values ~ Normal(known mean, variance).

use super::{Conflict, Entry, GammaGamma, Pair, Scalar};
use crate::data::{KnownMean, SumTotals, Sums, ValueColumns};
use crate::distribution::{InverseGamma, StudentT};
use crate::error::Result;
use crate::numeric::normal::LN_SQRT_TAU;
use crate::prior::{Design, InverseGammaPrior, Preset};
use crate::wire::Absent;

/// An inverse gamma prior on the variance of normal values of known mean.
#[derive(Clone, Copy, Debug, Default, utoipa::ToSchema)]
pub struct NormalVariance;

impl Pair for NormalVariance {
    const ENTRY: Entry = Entry {
        name: "normal-variance",
        parameter: "variance",
        outcome: "value",
        model: "variance ~ InverseGamma(shape, scale); values ~ Normal(likelihood.mean, variance)",
        update: "shape + n / 2, scale + sum / 2, where sum adds (value − likelihood.mean)²",
        needs: "a value (three for `flat`), and one that differs from the mean",
        example: r#"{"prior": {"shape": 4, "scale": 6}, "likelihood": {"mean": 1}, "rows": [
            {"observations": {"values": [0.7, 1.9, 2.4, 0.1]}},
            {"observations": {"values": [-5.5, 8.2, 4.9, -3.1]}},
            {"observations": {"values": [1.2, 0.8, 1.3, 0.9]}}]}"#,
    };
    const DESIGN: Design = Design::Reciprocal;

    type Prior = InverseGammaPrior;
    type Likelihood = KnownMean;
    type Observations = ValueColumns;
    type Totals = SumTotals;
    type Future = Absent;

    fn preset(preset: Preset, _: &Sums) -> [f64; 2] {
        match preset {
            Preset::Jeffreys => [0.0, 0.0],
            Preset::Flat => [-1.0, 0.0],
        }
    }

    fn observe(mean: f64, value: f64) -> Result<Sums> {
        Ok(Sums::new(1.0, (value - mean).powi(2)))
    }

    fn admit(tally: &Sums) -> Result<()> {
        tally.needs_units()
    }

    fn likelihood(_: f64, tally: &Sums) -> [f64; 2] {
        [0.5 * tally.units(), 0.5 * tally.amount()]
    }

    fn ln_evidence(prior: &InverseGamma, mean: f64, tally: &Sums) -> f64 {
        prior.reciprocal().ln_marginal(Self::likelihood(mean, tally)) - tally.units() * LN_SQRT_TAU
    }

    /// Half a squared distance is a gamma value of shape ½.
    fn conflict(prior: &InverseGamma, _: f64, tally: &Sums) -> Result<Option<Conflict>> {
        GammaGamma::conflict(&prior.reciprocal(), 0.5, &Sums::new(tally.units(), 0.5 * tally.amount()))
    }
}

impl Scalar for NormalVariance {
    type Predictive = StudentT;

    fn predictive(belief: &InverseGamma, mean: f64, _: f64) -> Result<StudentT> {
        StudentT::new(2.0 * belief.shape, mean, belief.scale.sqrt() / belief.shape.sqrt())
    }
}
