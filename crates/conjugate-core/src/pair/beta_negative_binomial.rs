//! Counts that are more spread than a Poisson's.
//!
//! probability ~ Beta(alpha, beta), and each count is of the failures before `size` successes. The prior is
//! worth `beta` failures in (alpha − 1)/size counts.

use super::{Conflict, Entry, Pair, Scalar};
use crate::check;
use crate::data::{CountColumns, KnownSize, SumTotals, Sums};
use crate::distribution::{self, Beta};
use crate::error::Result;
use crate::numeric::Wide;
use crate::numeric::kernel::ln_negative_binomial;
use crate::prior::{BetaPrior, Design, Preset};
use crate::quantity::Quantity;
use crate::summary::Worth;
use crate::wire::Absent;

/// A beta prior on the probability of a negative binomial of known size.
#[derive(Clone, Copy, Debug, Default, utoipa::ToSchema)]
pub struct BetaNegativeBinomial;

impl Pair for BetaNegativeBinomial {
    const ENTRY: Entry = Entry {
        name: "beta-negative-binomial",
        parameter: "probability",
        outcome: "failures",
        model: "probability ~ Beta(alpha, beta); counts ~ NegativeBinomial(size, probability)",
        update: "alpha + n × size, beta + sum, where sum adds the counts",
        needs: "at least one count",
        example: r#"{"prior": {"alpha": 12, "beta": 5}, "likelihood": {"size": 3}, "rows": [
            {"observations": {"counts": [2, 0, 1, 1]}},
            {"observations": {"counts": [9, 6, 12, 7]}},
            {"observations": {"counts": [0, 1, 0, 0]}}]}"#,
    };
    const DESIGN: Design = Design::Reciprocal;

    type Prior = BetaPrior;
    type Likelihood = KnownSize;
    type Observations = CountColumns;
    type Totals = SumTotals;
    type Future = Absent;

    fn preset(preset: Preset, _: &Sums) -> [f64; 2] {
        match preset {
            Preset::Jeffreys => [0.0, 0.5],
            Preset::Flat => [1.0, 1.0],
        }
    }

    fn observe(_: f64, count: f64) -> Result<Sums> {
        Ok(Sums::new(1.0, count))
    }

    fn admit(tally: &Sums) -> Result<()> {
        tally.needs_units()
    }

    fn likelihood(size: f64, tally: &Sums) -> [f64; 2] {
        [size * tally.units(), tally.amount()]
    }

    fn ln_evidence(prior: &Beta, size: f64, tally: &Sums) -> f64 {
        distribution::BetaNegativeBinomial { size: size * tally.units(), chance: *prior }
            .ln_probability(tally.amount())
    }

    fn ln_at_pooled(size: f64, part: &Sums, pooled: &Sums) -> f64 {
        if pooled.amount() == 0.0 {
            return 0.0;
        }
        ln_negative_binomial(
            size * part.units(),
            part.amount(),
            Wide::ratio(size * pooled.units(), pooled.amount()),
        )
    }

    fn conflict(prior: &Beta, size: f64, tally: &Sums) -> Result<Option<Conflict>> {
        let total = distribution::BetaNegativeBinomial::new(size * tally.units(), *prior);
        total.map_or(Ok(None), |total| Conflict::of(&total, tally.amount()))
    }

    fn unit(_: f64, mean: f64) -> Option<Result<Sums>> {
        Some(check::scale("mean", mean).map(|mean| Sums::new(1.0, mean)))
    }
}

impl Scalar for BetaNegativeBinomial {
    type Predictive = distribution::BetaNegativeBinomial;

    fn predictive(belief: &Beta, size: f64, _: f64) -> Result<Self::Predictive> {
        Ok(distribution::BetaNegativeBinomial { size, chance: *belief })
    }

    fn worth(prior: &Beta, size: f64) -> Option<Worth> {
        let Beta { alpha, beta } = *prior;
        let epv = Quantity::finite_if(
            alpha > 2.0,
            size * beta / (alpha - 1.0) * (alpha - 1.0 + beta) / (alpha - 2.0),
        );
        (alpha > 1.0).then_some(Worth { k: (alpha - 1.0) / size, pseudo_total: beta, epv })
    }

    fn tail_cost(_: f64) -> f64 {
        300.0
    }
}
