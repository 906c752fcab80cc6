//! Gamma amounts of known shape, at an unknown rate.
//!
//! rate ~ Gamma(shape, rate), and values ~ Gamma(known shape, rate). The prior is worth a sum of `rate` over
//! (shape − 1)/known shape values.

use super::{Conflict, Entry, Pair, Scalar};
use crate::check;
use crate::data::{KnownShape, SumTotals, Sums, ValueColumns};
use crate::distribution::{BetaPrime, Distribution, Gamma};
use crate::error::Result;
use crate::numeric::Wide;
use crate::numeric::kernel::GammaKernel;
use crate::prior::{Design, GammaPrior, Preset};
use crate::quantity::Quantity;
use crate::summary::Worth;
use crate::wire::Absent;

/// A gamma prior on the rate of gamma values of known shape.
#[derive(Clone, Copy, Debug, Default, utoipa::ToSchema)]
pub struct GammaGamma;

impl Pair for GammaGamma {
    const ENTRY: Entry = Entry {
        name: "gamma-gamma",
        parameter: "rate",
        outcome: "value",
        model: "rate ~ Gamma(shape, rate); values ~ Gamma(likelihood.shape, rate)",
        update: "shape + n × likelihood.shape, rate + sum",
        needs: "at least one value",
        example: r#"{"prior": {"shape": 4, "rate": 3000}, "likelihood": {"shape": 2}, "rows": [
            {"observations": {"values": [620, 1150, 480, 900]}},
            {"observations": {"values": [5200, 12800, 3100, 7400]}},
            {"observations": {"values": [1900, 2600, 850, 3300]}}]}"#,
    };
    const DESIGN: Design = Design::Reciprocal;

    type Prior = GammaPrior;
    type Likelihood = KnownShape;
    type Observations = ValueColumns;
    type Totals = SumTotals;
    type Future = Absent;

    fn preset(preset: Preset, _: &Sums) -> [f64; 2] {
        match preset {
            Preset::Jeffreys => [0.0, 0.0],
            Preset::Flat => [1.0, 0.0],
        }
    }

    fn observe(_: f64, value: f64) -> Result<Sums> {
        Ok(Sums::new(1.0, check::positive("values", value)?))
    }

    fn admit(tally: &Sums) -> Result<()> {
        check::that(
            "sum",
            tally.amount(),
            tally.amount() > 0.0 || tally.units() == 0.0,
            "above 0, as the values are",
        )?;
        tally.needs_units()
    }

    fn likelihood(shape: f64, tally: &Sums) -> [f64; 2] {
        [shape * tally.units(), tally.amount()]
    }

    fn ln_evidence(prior: &Gamma, shape: f64, tally: &Sums) -> f64 {
        BetaPrime::new(shape * tally.units(), prior.shape, prior.rate).ln_density(tally.amount())
    }

    fn ln_at_pooled(shape: f64, part: &Sums, pooled: &Sums) -> f64 {
        if part.units() == 0.0 {
            return 0.0;
        }
        let scaled = Wide::ratio(part.amount(), pooled.amount()).times(shape * pooled.units());
        GammaKernel::new(shape * part.units()).ln(scaled) - part.amount().ln()
    }

    fn conflict(prior: &Gamma, shape: f64, tally: &Sums) -> Result<Option<Conflict>> {
        let total = check::shape("n", shape * tally.units())
            .map(|shape| BetaPrime::new(shape, prior.shape, prior.rate));
        total.map_or(Ok(None), |total| Conflict::of(&total, tally.amount()))
    }

    fn unit(_: f64, mean: f64) -> Option<Result<Sums>> {
        Some(check::scale("mean", mean).map(|mean| Sums::new(1.0, mean)))
    }
}

impl Scalar for GammaGamma {
    type Predictive = BetaPrime;

    fn predictive(belief: &Gamma, shape: f64, _: f64) -> Result<BetaPrime> {
        Ok(BetaPrime::new(shape, belief.shape, belief.rate))
    }

    fn worth(prior: &Gamma, shape: f64) -> Option<Worth> {
        let Gamma { shape: a, rate } = *prior;
        let epv = Quantity::finite_if(a > 2.0, shape * (rate / (a - 1.0)) * (rate / (a - 2.0)));
        (a > 1.0).then_some(Worth { k: (a - 1.0) / shape, pseudo_total: rate, epv })
    }
}
