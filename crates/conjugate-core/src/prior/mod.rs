//! The families of priors, with the forms in which they are sent and returned.

mod beta;
mod dirichlet;
mod distance;
mod gamma;
mod inverse_gamma;
mod normal;
mod normal_inverse_gamma;
mod pareto;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::beta::BetaPrior;
pub use self::dirichlet::{Dirichlet, DirichletPrior};
pub use self::gamma::GammaPrior;
pub use self::inverse_gamma::InverseGammaPrior;
pub use self::normal::{NormalKernel, NormalPrior};
pub use self::normal_inverse_gamma::{NormalInverseGamma, NormalInverseGammaKernel, NormalInverseGammaPrior};
pub use self::pareto::ParetoPrior;
use crate::distribution::{InverseGamma, Parameter};
use crate::error::{Error, Result};
use crate::wire::Form;

/// A reference prior, which stands in place of the parameters. An improper one is taken as an exact limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// Jeffreys' prior for the pair.
    Jeffreys,
    /// Constant density in the parameter.
    Flat,
}

/// How the mean of one unit of data follows from a kernel `[y, e]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Design {
    /// The data are counted in y, as events are: the mean is the parameter's.
    Direct,
    /// The data are counted in e, as claim sizes are: the mean is e/(y − 1).
    Reciprocal,
}

impl Design {
    /// The kernel of `times` the strength and the same mean.
    fn strengthened(self, [y, e]: [f64; 2], times: f64) -> [f64; 2] {
        [if self == Self::Reciprocal && y > 1.0 { 1.0 + times * (y - 1.0) } else { times * y }, times * e]
    }
}

/// A family of distributions that is closed under updating.
pub trait Family: Clone + Send + Sync + 'static {
    /// A function of the parameter in this family's form, which need not have a finite integral: an improper
    /// prior, or a likelihood.
    type Kernel: Clone + Send + Sync;

    /// This member as a kernel.
    fn kernel(&self) -> Self::Kernel;

    /// The member proportional to `kernel`, or `None` if that is improper.
    fn normalise(kernel: Self::Kernel) -> Result<Option<Self>>;

    /// The product of a prior and a likelihood.
    fn product(prior: Self::Kernel, likelihood: Self::Kernel) -> Result<Self::Kernel>;

    /// The member with `times` the strength and the same mean.
    fn strengthened(&self, times: f64, design: Design) -> Result<Self>;

    /// ln ∫√(pq), against another member.
    fn ln_affinity(&self, other: &Self) -> f64;

    /// The Hellinger distance √(1 − ∫√(pq)).
    fn hellinger(&self, other: &Self) -> f64 {
        (0.0 - self.ln_affinity(other).exp_m1()).clamp(0.0, 1.0).sqrt()
    }
}

/// A family with one parameter of interest.
pub trait Univariate: Family {
    /// Its distribution.
    type Parameter: Parameter + Copy + 'static;

    /// That distribution for this member.
    fn parameter(&self) -> Result<Self::Parameter>;

    /// The distribution of a variance that is unknown too.
    fn variance(&self) -> Option<InverseGamma> {
        None
    }

    /// The family's name and this member's parameters, as a legend gives them.
    fn label(&self) -> (&'static str, Vec<(&'static str, f64)>);
}

/// The form in which a family's members are sent and returned.
pub trait PriorForm: Form + From<Preset> {
    /// The family.
    type Family: Family;

    /// The preset, if one is named.
    fn preset(&self) -> Option<Preset>;

    /// Checks the parameters.
    fn parameters(&self) -> Result<Self::Family>;

    /// A member in this form.
    fn write(member: &Self::Family) -> Self;

    /// Whether the form holds `preset` and nothing else.
    fn is_only(&self, preset: Preset) -> bool {
        *self == preset.into()
    }

    /// Checks the form.
    fn read(&self) -> Result<Prior<Self::Family>> {
        match self.preset() {
            None => self.parameters().map(Prior::Given),
            Some(preset) if self.is_only(preset) => Ok(Prior::Preset(preset)),
            Some(_) => {
                Err(Error::invalid("`preset` stands for all the parameters; send it or them, not both")
                    .at("preset"))
            }
        }
    }
}

/// A checked prior.
#[derive(Clone, Debug)]
pub enum Prior<F> {
    /// A member of the family.
    Given(F),
    /// A preset, which may be improper: it can be updated, but then has no summaries or evidence.
    Preset(Preset),
}

/// The product of kernels whose two parameters add.
fn added(prior: [f64; 2], likelihood: [f64; 2]) -> Result<[f64; 2]> {
    Ok([prior[0] + likelihood[0], prior[1] + likelihood[1]])
}

/// The member made by `new`, if both parameters are positive.
#[inline]
fn if_positive<F>([first, second]: [f64; 2], new: impl FnOnce(f64, f64) -> Result<F>) -> Result<Option<F>> {
    if first <= 0.0 || second <= 0.0 { Ok(None) } else { new(first, second).map(Some) }
}
