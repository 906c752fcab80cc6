//! The Burr distribution, which at a power of 1 is the Lomax.

use super::{Distribution, Moments, Named, Parameters, layer, ln_density_at_end};
use crate::check;
use crate::error::Result;
use crate::numeric::kernel::{BetaKernel, ln_gamma, ln_rising};
use crate::numeric::{Probability, Solved, Target, Wide, beta, exprel};
use crate::quantity::Quantity;

/// P(X > x) = (1 + (x/scale)^power)^−shape.
#[derive(Clone, Copy, Debug)]
pub struct Burr {
    shape: f64,
    power: f64,
    scale: f64,
}

impl Burr {
    /// Checks the parameters.
    pub fn new(shape: f64, power: f64, scale: f64) -> Result<Self> {
        Ok(Self {
            shape: check::positive("shape", shape)?,
            power: check::shape("power", power)?,
            scale: check::scale("scale", scale)?,
        })
    }

    /// The Lomax distribution, or Pareto of the second kind.
    pub fn lomax(shape: f64, scale: f64) -> Result<Self> {
        Self::new(shape, 1.0, scale)
    }

    fn odds(&self, x: f64) -> Wide {
        Wide::ratio(x.max(0.0), self.scale).pow(self.power)
    }

    /// ln E[(X/scale)^order], for order < shape·power.
    fn ln_moment(&self, order: f64) -> f64 {
        let step = order / self.power;
        ln_gamma(1.0 + step) - ln_rising(self.shape - step, step)
    }
}

impl Distribution for Burr {
    fn moments(&self) -> Moments {
        let (a, tail) = (self.shape, self.shape * self.power);
        if a <= 1.0 / self.power {
            return Moments::INFINITE;
        }
        let lomax = self.power == 1.0;
        let mean = if lomax {
            self.scale / (a - 1.0)
        } else {
            Wide::exp(self.ln_moment(1.0)).times(self.scale).value()
        };
        let relative = match () {
            () if tail <= 2.0 || a <= 2.0 / self.power => Quantity::Infinite,
            () if lomax => (a / (a - 2.0)).into(),
            () => (self.ln_moment(2.0) - 2.0 * self.ln_moment(1.0)).exp_m1().into(),
        };
        Moments::scaled(mean, relative, mean)
    }

    fn ln_density(&self, x: f64) -> f64 {
        let Self { shape, power, scale } = *self;
        match x {
            0.0 => ln_density_at_end(power - 1.0, shape / scale),
            ..0.0 => f64::NEG_INFINITY,
            _ => {
                let rise = if power == 1.0 { 0.0 } else { (power - 1.0) * Wide::ratio(x, scale).ln() };
                Wide::ratio(shape * power, scale).ln() + rise - (shape + 1.0) * self.odds(x).ln_1p()
            }
        }
    }

    fn tails(&self, x: f64) -> Solved<Probability> {
        Ok(Probability::from_ln_q(-self.shape * self.odds(x).ln_1p()))
    }

    fn quantile(&self, target: Target) -> Solved {
        Ok(Wide::exp_m1(-target.tails.flip().ln() / self.shape)
            .pow(1.0 / self.power)
            .times(self.scale)
            .value())
    }

    fn stop_loss(&self, x: f64) -> Solved<Option<f64>> {
        let step = 1.0 / self.power;
        let share = || beta::tails_at_odds(&BetaKernel::new(step, self.shape - step), self.odds(x)).q;
        Ok(self.moments().mean.value().map(|mean| mean * share()))
    }

    fn layer(&self, attachment: f64, limit: f64) -> Solved<Quantity> {
        if self.power != 1.0 || attachment < 0.0 {
            return layer::expected(self, attachment, limit);
        }
        let fall = 1.0 - self.shape;
        let weight = Wide::exp(fall * self.odds(attachment).ln_1p()).times(self.scale);
        if limit == f64::INFINITY {
            return Ok(Quantity::finite_if(fall < 0.0, weight.value() / -fall));
        }
        let span = Wide::ratio(limit, self.scale + attachment).ln_1p();
        Ok(weight.times(span * exprel(fall * span)).value().into())
    }
}

impl Named for Burr {
    fn name(&self) -> (&'static str, Parameters) {
        let (shape, scale, power) =
            (Some(self.shape), Some(self.scale), Some(self.power).filter(|&power| power != 1.0));
        (
            if power.is_some() { "burr" } else { "lomax" },
            Parameters { shape, scale, power, ..Parameters::default() },
        )
    }
}
