//! Student's t distribution. t²/df is the odds of a Beta(½, df/2).

use rand::RngExt;

use super::gamma::unit_draw;
use super::{
    Distribution, Generator, Level, Link, Moments, Named, Parameter, Parameters, Peaked, pearson_stop_loss,
};
use crate::check;
use crate::error::Result;
use crate::numeric::kernel::{BetaKernel, ln_rising_excess};
use crate::numeric::normal::LN_SQRT_TAU;
use crate::numeric::{Probability, Solved, Target, Wide, beta};
use crate::quantity::Quantity;

/// Student's t, shifted and scaled.
#[derive(Clone, Copy, Debug)]
pub struct StudentT {
    pub(crate) df: f64,
    pub(crate) location: f64,
    pub(crate) scale: f64,
    kernel: BetaKernel,
    ln_peak: f64,
}

impl StudentT {
    /// Checks the parameters.
    pub fn new(df: f64, location: f64, scale: f64) -> Result<Self> {
        let (half, scale) = (0.5 * check::positive("df", df)?, check::scale("scale", scale)?);
        let ln_peak = ln_rising_excess(half, 0.5) - LN_SQRT_TAU - scale.ln();
        Ok(Self {
            df,
            location: check::finite("location", location)?,
            scale,
            kernel: BetaKernel::new(0.5, half),
            ln_peak,
        })
    }

    /// t²/df.
    fn odds(&self, x: f64) -> Wide {
        Wide::ratio((x - self.location).abs(), self.scale).pow(2.0).times(1.0 / self.df)
    }

    /// The point on the side of `sign` where t²/df is `odds`.
    fn point(&self, odds: Wide, sign: f64) -> f64 {
        self.location + odds.times(self.df).pow(0.5).times(self.scale).value().copysign(sign)
    }
}

impl Distribution for StudentT {
    fn moments(&self) -> Moments {
        if self.df <= 1.0 {
            return Moments::scaled(Quantity::Undefined, Quantity::Undefined, 1.0);
        }
        Moments::scaled(
            self.location,
            Quantity::finite_if(self.df > 2.0, self.df / (self.df - 2.0)),
            self.scale,
        )
    }

    fn support(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }

    fn ln_density(&self, x: f64) -> f64 {
        self.ln_peak - 0.5 * (self.df + 1.0) * self.odds(x).ln_1p()
    }

    fn tails(&self, x: f64) -> Solved<Probability> {
        Ok(self.linked_tails(x))
    }

    fn quantile(&self, target: Target) -> Solved {
        let outside = 2.0 * target.tails.p.min(target.tails.q);
        if outside >= 1.0 {
            return Ok(self.location);
        }
        let guess = beta::from_gamma_limit(0.5, self.kernel.b, 0.5 * target.z * target.z);
        Ok(self.point(beta::refine(&self.kernel, Probability::new(outside).flip(), guess)?, target.z))
    }

    fn stop_loss(&self, x: f64) -> Solved<Option<f64>> {
        let stein = (self.df * self.scale * self.scale + (x - self.location).powi(2)) / (self.df - 1.0);
        pearson_stop_loss(self, x, stein)
    }

    fn draw(&self, generator: &mut Generator) -> Solved {
        // The gamma comes first, so that an inverse gamma drawn from the same stream is this draw's variance.
        let precision = unit_draw(self.kernel.b, generator)?;
        let z: f64 = generator.sample(rand_distr::StandardNormal);
        Ok(self.point(precision.recip().times(0.5 * z * z), z))
    }
}

impl Peaked for StudentT {
    fn mode(&self) -> Solved<Quantity> {
        Ok(self.location.into())
    }

    fn score(&self, x: f64) -> f64 {
        let t = (x - self.location) / self.scale;
        -(self.df + 1.0) / (self.df / t + t) / self.scale
    }

    fn shortest(&self, _: &Level, central: (f64, f64)) -> Solved<Option<(f64, f64)>> {
        Ok(Some(central))
    }
}

impl Parameter for StudentT {
    fn link(&self) -> Link {
        Link::Identity
    }

    fn origin(&self) -> f64 {
        self.location
    }

    fn measured_from(self, origin: f64) -> Self {
        Self { location: self.location - origin, ..self }
    }

    fn linked_ln_density(&self, u: f64) -> f64 {
        self.ln_density(u)
    }

    fn linked_tails(&self, u: f64) -> Probability {
        let beyond = Probability::new(0.5 * beta::tails_at_odds(&self.kernel, self.odds(u)).q);
        if u < self.location { beyond } else { beyond.flip() }
    }

    fn linked_quantile(&self, target: Target) -> Solved {
        self.quantile(target)
    }
}

impl Named for StudentT {
    fn name(&self) -> (&'static str, Parameters) {
        let (df, location, scale) = (Some(self.df), Some(self.location), Some(self.scale));
        ("student-t", Parameters { df, location, scale, ..Parameters::default() })
    }
}
