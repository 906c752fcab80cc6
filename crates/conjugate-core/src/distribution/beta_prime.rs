//! The beta-prime distribution: the scaled odds of a beta.

use super::gamma::odds_draw;
use super::{Distribution, Generator, Moments, Named, Parameters, ln_density_at_end, pearson_stop_loss};
use crate::numeric::kernel::BetaKernel;
use crate::numeric::{Probability, Solved, Target, Wide, beta};
use crate::quantity::Quantity;

/// The distribution of scale·B/(1 − B), where B is Beta(alpha, beta).
#[derive(Clone, Copy, Debug)]
pub struct BetaPrime {
    kernel: BetaKernel,
    scale: f64,
}

impl BetaPrime {
    /// A gamma sum of shape `alpha` whose rate is Gamma(`beta`, rate `scale`).
    pub(crate) fn new(alpha: f64, beta: f64, scale: f64) -> Self {
        Self { kernel: BetaKernel::new(alpha, beta), scale }
    }
}

impl Distribution for BetaPrime {
    fn moments(&self) -> Moments {
        let BetaKernel { a, b, .. } = self.kernel;
        let unit = self.scale / (b - 1.0);
        let relative = Quantity::finite_if(b > 2.0, a * (a + (b - 1.0)) / (b - 2.0));
        Moments::scaled(Quantity::finite_if(b > 1.0, a * unit), relative, unit)
    }

    fn ln_density(&self, x: f64) -> f64 {
        match x {
            0.0 => ln_density_at_end(self.kernel.a - 1.0, self.kernel.b / self.scale),
            ..0.0 => f64::NEG_INFINITY,
            _ => self.kernel.ln_at_odds(Wide::ratio(x, self.scale)) - x.ln(),
        }
    }

    fn tails(&self, x: f64) -> Solved<Probability> {
        Ok(beta::tails_at_odds(&self.kernel, Wide::ratio(x.max(0.0), self.scale)))
    }

    fn quantile(&self, target: Target) -> Solved {
        Ok(beta::quantile(&self.kernel, target)?.times(self.scale).value())
    }

    fn stop_loss(&self, x: f64) -> Solved<Option<f64>> {
        pearson_stop_loss(self, x, x * (x + self.scale) / (self.kernel.b - 1.0))
    }

    fn draw(&self, generator: &mut Generator) -> Solved {
        Ok(odds_draw(self.kernel.a, self.kernel.b, generator)?.times(self.scale).value())
    }
}

impl Named for BetaPrime {
    fn name(&self) -> (&'static str, Parameters) {
        let (alpha, beta, scale) = (Some(self.kernel.a), Some(self.kernel.b), Some(self.scale));
        ("beta-prime", Parameters { alpha, beta, scale, ..Parameters::default() })
    }
}
