//! Successes at an unknown probability.
//!
//! probability ~ Beta(alpha, beta), and successes ~ Binomial(trials, probability). The prior is worth `alpha`
//! successes in `alpha + beta` trials.

use super::{Conflict, Entry, Pair, Scalar};
use crate::check;
use crate::data::{FutureTrials, Sums, Totals, TrialColumns, TrialTotals};
use crate::distribution::{self, Beta};
use crate::error::Result;
use crate::numeric::Probability;
use crate::numeric::kernel::ln_binomial;
use crate::prior::{BetaPrior, Preset};
use crate::summary::Worth;
use crate::wire::Absent;

/// A beta prior on the probability of a success.
#[derive(Clone, Copy, Debug, Default, utoipa::ToSchema)]
pub struct BetaBinomial;

impl Pair for BetaBinomial {
    const ENTRY: Entry = Entry {
        name: "beta-binomial",
        parameter: "probability",
        outcome: "successes",
        model: "probability ~ Beta(alpha, beta); successes ~ Binomial(trials, probability)",
        update: "alpha + successes, beta + trials − successes",
        needs: "some trials",
        example: r#"{"prior": {"alpha": 2, "beta": 14}, "rows": [
            {"observations": {"successes": [3, 5], "trials": [40, 45]}},
            {"observations": {"successes": [21, 17], "trials": [60, 55]}},
            {"observations": {"successes": [1, 0], "trials": [35, 38]}}]}"#,
    };

    type Prior = BetaPrior;
    type Likelihood = Absent;
    type Observations = TrialColumns;
    type Totals = TrialTotals;
    type Future = FutureTrials;

    fn preset(preset: Preset, _: &Sums) -> [f64; 2] {
        match preset {
            Preset::Jeffreys => [0.5, 0.5],
            Preset::Flat => [1.0, 1.0],
        }
    }

    #[inline]
    fn observe(_: f64, (successes, trials): (f64, f64)) -> Result<Sums> {
        TrialTotals { successes, trials }.read()
    }

    fn likelihood(_: f64, tally: &Sums) -> [f64; 2] {
        [tally.amount(), (tally.units() - tally.amount()).max(0.0)]
    }

    fn ln_evidence(prior: &Beta, known: f64, tally: &Sums) -> f64 {
        let [successes, failures] = Self::likelihood(known, tally);
        distribution::BetaBinomial::ln_probability(prior, successes, failures)
    }

    fn ln_at_pooled(known: f64, part: &Sums, pooled: &Sums) -> f64 {
        let ([successes, failures], all) = (Self::likelihood(known, part), Self::likelihood(known, pooled));
        ln_binomial(successes, failures, Probability::share(all[0], all[1]))
    }

    /// A fractional number of trials has no distribution.
    fn conflict(prior: &Beta, _: f64, tally: &Sums) -> Result<Option<Conflict>> {
        distribution::BetaBinomial::new(tally.units(), *prior)
            .map_or(Ok(None), |total| Conflict::of(&total, tally.amount()))
    }

    fn unit(_: f64, mean: f64) -> Option<Result<Sums>> {
        Some(check::probability("mean", mean).map(|mean| Sums::new(1.0, mean)))
    }
}

impl Scalar for BetaBinomial {
    type Predictive = distribution::BetaBinomial;

    fn predictive(belief: &Beta, _: f64, trials: f64) -> Result<Self::Predictive> {
        Ok(distribution::BetaBinomial { trials, chance: *belief })
    }

    fn worth(prior: &Beta, _: f64) -> Option<Worth> {
        let k = prior.alpha + prior.beta;
        Some(Worth { k, pseudo_total: prior.alpha, epv: (prior.alpha / k * prior.beta / (k + 1.0)).into() })
    }

    fn tail_cost(trials: f64) -> f64 {
        (1.0 + trials / 20.0).min(300.0)
    }
}
