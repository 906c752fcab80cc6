//! The gamma distribution, by shape and rate.

use rand::RngExt;

use super::{Continuous, Distribution, Generator, IntervalFinder, Link, Moments, Parameter};
use super::{ln_density_at_end, pearson_stop_loss};
use crate::check;
use crate::error::Result;
use crate::numeric::density::{GammaDensity, ln_rising_excess};
use crate::numeric::{Probability, Solved, Target, Unsolved, Wide, gamma};
use crate::quantity::Quantity;

/// The density rateᵃ xᵃ⁻¹ e^(−rate·x)/Γ(a), where a is the shape.
///
/// ```
/// use conjugate_core::distribution::{Distribution, Gamma};
///
/// let claim_rate = Gamma::new(2.0, 10.0)?;
/// assert_eq!(claim_rate.mean().value(), Some(0.2));
/// # Ok::<(), conjugate_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gamma {
    pub(crate) shape: f64,
    pub(crate) rate: f64,
}

impl Gamma {
    /// The gamma whose mean is shape / rate.
    ///
    /// # Errors
    ///
    /// The shape must be from 1e-6 to 1e12, and the rate above 0.
    #[inline(always)]
    pub fn new(shape: f64, rate: f64) -> Result<Self> {
        Ok(Self { shape: check::shape("shape", shape)?, rate: check::scale("rate", rate)? })
    }

    /// The shape.
    pub fn shape(&self) -> f64 {
        self.shape
    }

    /// The rate, which is one over the scale.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// ln E[xʸ e^(−e·x)], the log marginal of a likelihood of that form.
    pub(crate) fn ln_marginal(&self, [y, e]: [f64; 2]) -> f64 {
        let Self { shape, rate } = *self;
        ln_rising_excess(shape, y) + y * Wide::ratio(shape, rate + e).ln()
            - shape * Wide::ratio(e, rate).ln_1p()
    }

    fn unit(&self, x: f64) -> Wide {
        Wide::new(x.max(0.0)).times(self.rate)
    }

    #[inline]
    fn rescaled(&self, unit: Wide) -> f64 {
        unit.times(1.0 / self.rate).value()
    }
}

impl Distribution for Gamma {
    #[inline]
    fn moments(&self) -> Moments {
        Moments::scaled(self.shape / self.rate, self.shape, 1.0 / self.rate)
    }

    fn ln_density(&self, x: f64) -> f64 {
        match x {
            0.0 => ln_density_at_end(self.shape - 1.0, self.rate),
            ..0.0 => f64::NEG_INFINITY,
            _ => GammaDensity::new(self.shape).ln(self.unit(x)) - x.ln(),
        }
    }

    fn tails(&self, x: f64) -> Solved<Probability> {
        Ok(gamma::tails(self.shape, self.unit(x)))
    }

    fn invert(&self, target: Target) -> Solved {
        Ok(self.rescaled(gamma::quantile(self.shape, target)?))
    }

    fn stop_loss(&self, x: f64) -> Solved<Option<f64>> {
        pearson_stop_loss(self, x, x / self.rate)
    }

    fn sample(&self, generator: &mut Generator) -> Solved {
        Ok(self.rescaled(unit_draw(self.shape, generator)?))
    }
}

/// A unit-scale draw. Under a shape of 1 it is G(a + 1)·U^(1/a), whose power would often underflow a double.
pub(super) fn unit_draw(shape: f64, generator: &mut Generator) -> Solved<Wide> {
    if shape < 1.0 {
        let ln_uniform = -generator.sample::<f64, _>(rand_distr::Exp1);
        return Ok(Wide::exp(ln_uniform / shape).times(unit_draw(shape + 1.0, generator)?.value()));
    }
    Ok(Wide::new(generator.sample(rand_distr::Gamma::new(shape, 1.0).map_err(|_| Unsolved)?)))
}

/// The odds of a beta draw, as a ratio of gammas.
pub(super) fn odds_draw(a: f64, b: f64, generator: &mut Generator) -> Solved<Wide> {
    Ok(match (unit_draw(a, generator)?, unit_draw(b, generator)?) {
        (Wide::Plain(x), Wide::Plain(y)) => Wide::ratio(x, y),
        (x, y) => Wide::exp(x.ln() - y.ln()),
    })
}

impl Continuous for Gamma {
    fn find_mode(&self) -> Solved<Quantity> {
        Ok(((self.shape - 1.0).max(0.0) / self.rate).into())
    }

    fn score(&self, x: f64) -> f64 {
        (self.shape - 1.0) / x - self.rate
    }
}

impl Parameter for Gamma {
    fn link(&self) -> Link {
        Link::Log
    }

    fn linked_ln_density(&self, u: f64) -> f64 {
        GammaDensity::new(self.shape).ln(Wide::exp(u).times(self.rate))
    }

    fn linked_tails(&self, u: f64) -> Probability {
        gamma::tails(self.shape, Wide::exp(u).times(self.rate))
    }

    fn linked_quantile(&self, target: Target) -> Solved {
        Ok(gamma::quantile(self.shape, target)?.times(1.0 / self.rate).ln())
    }

    #[inline(always)]
    fn central_interval(&self, finder: &IntervalFinder) -> Solved<(f64, f64)> {
        let (lower, upper) = finder.gamma(self.shape)?;
        Ok((self.rescaled(lower), self.rescaled(upper)))
    }
}
