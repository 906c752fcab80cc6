//! The negative binomial distribution: a Poisson count whose mean is gamma.

use super::counts::{self, Recurrent};
use super::gamma::unit_draw;
use super::{Counts, Distribution, Generator, Moments, Named, Parameters};
use crate::error::{Error, Result};
use crate::numeric::kernel::{BetaKernel, ln_negative_binomial};
use crate::numeric::{Probability, Solved, Target, Wide, beta, gamma};

/// A Poisson count whose mean is `scale` times a unit-scale gamma of shape `size`.
#[derive(Clone, Copy, Debug)]
pub struct NegativeBinomial {
    size: f64,
    scale: f64,
    /// R's `prob`, 1/(1 + scale), with its complement.
    prob: Probability,
}

impl NegativeBinomial {
    /// The count of events in `exposure` at a rate with this distribution.
    pub fn new(rate: &super::Gamma, exposure: f64) -> Result<Self> {
        let scale = exposure / rate.rate;
        if !(scale * rate.shape).is_finite() {
            return Err(Error::out_of_range(
                "the expected count is too large for a double; use less exposure",
            ));
        }
        Ok(Self { size: rate.shape, scale, prob: Probability::share(1.0, scale) })
    }

    fn odds(&self) -> Wide {
        Wide::new(self.scale).recip()
    }
}

impl Distribution for NegativeBinomial {
    fn moments(&self) -> Moments {
        let mean = self.size * self.scale;
        let sd = mean.sqrt() * (1.0 + self.scale).sqrt();
        Moments { mean: mean.into(), variance: (mean * (1.0 + self.scale)).into(), sd: sd.into() }
    }

    fn support(&self) -> (f64, f64) {
        (0.0, if self.scale > 0.0 { f64::INFINITY } else { 0.0 })
    }

    fn ln_density(&self, x: f64) -> f64 {
        counts::ln_mass(self, x, || ln_negative_binomial(self.size, x, self.odds()))
    }

    fn tails(&self, x: f64) -> Solved<Probability> {
        counts::tails(self, x, |k| self.smooth_tails(k))
    }

    fn quantile(&self, target: Target) -> Solved {
        // A gamma of the same mean and variance.
        let shape = (self.size * self.prob.q).max(1e-6);
        counts::quantile(self, target, gamma::quantile(shape, target)?.times(1.0 + self.scale).value())
    }

    fn stop_loss(&self, x: f64) -> Solved<Option<f64>> {
        counts::stop_loss(self, x, |k| (k + self.size) * self.scale)
    }

    fn draw(&self, generator: &mut Generator) -> Solved {
        counts::poisson_draw(unit_draw(self.size, generator)?.times(self.scale).value(), generator)
    }

    fn as_counts(&self) -> Option<&dyn Counts> {
        Some(self)
    }
}

impl Recurrent for NegativeBinomial {
    fn ratio(&self, k: f64) -> f64 {
        (k + self.size) / (k + 1.0) * self.prob.q
    }

    fn peak(&self) -> f64 {
        ((self.size - 1.0).max(0.0) * self.scale).floor()
    }

    fn smooth_tails(&self, k: f64) -> Solved<Probability> {
        // So far out, the Poisson's own spread is below rounding.
        if k > 1e20 * self.size.max(1e10) {
            return Ok(gamma::tails(self.size, Wide::ratio(k, self.scale)));
        }
        Ok(beta::tails_at_odds(&BetaKernel::new(self.size, k + 1.0), self.odds()))
    }
}

impl Named for NegativeBinomial {
    fn name(&self) -> (&'static str, Parameters) {
        (
            "negative-binomial",
            Parameters { size: Some(self.size), prob: Some(self.prob.p), ..Parameters::default() },
        )
    }
}
