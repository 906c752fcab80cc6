//! What each family's estimators take and give. A risk comes to them as its likelihood, in the form of a kernel.

use crate::cancellation::Cancellation;
use crate::error::{Error, Result};
use crate::family::{Family, UnitMean};

/// A strength at which a prior is one point to rounding, so that its evidence is a plain likelihood.
pub const CERTAIN: f64 = 1e24;

/// The standard error of each parameter that has one, in the order of the family's constructor.
pub type StandardErrors = Vec<Option<f64>>;

/// The risks of a book.
pub struct Sample<'a, K> {
    /// Each likelihood that holds some data, with how many risks share it.
    pub rows: &'a [(K, f64)],
    /// Which part of a kernel holds the data.
    pub unit_mean: UnitMean,
    /// The likelihood of one unit at the mean to which the prior is pinned.
    pub pin: Option<K>,
    /// What stops the work.
    pub cancellation: &'a Cancellation,
}

/// What a book says of its prior. It has a `prior`, or is `shared`, or under the adjusted fit both.
pub struct Estimate<F> {
    /// The distribution of the risks' parameters.
    pub prior: Option<F>,
    /// The standard error of each of its parameters, where the method gives one.
    pub errors: Option<StandardErrors>,
    /// What the risks share, if they show no more spread than chance.
    pub shared: Option<Shared<F>>,
}

/// The parameter of a book that shows no spread.
pub struct Shared<F> {
    /// Its value; for several categories, one for each.
    pub parameter: Vec<f64>,
    /// A member concentrated there. `None` at an end of the range, where the data have probability 1.
    pub member: Option<F>,
}

impl<F> Estimate<F> {
    pub(super) fn spread(prior: F, errors: Option<StandardErrors>) -> Self {
        Self { prior: Some(prior), errors, shared: None }
    }

    pub(super) fn shared(parameter: Vec<f64>, member: Option<F>) -> Self {
        Self { prior: None, errors: None, shared: Some(Shared { parameter, member }) }
    }

    /// An adjusted estimate, which is homogeneous if the maximum likelihood is. One that is refused is not.
    pub(super) fn beside(self, by_likelihood: Result<Self>) -> Self {
        Self { shared: by_likelihood.ok().and_then(|estimate| estimate.shared), ..self }
    }
}

/// A family that can be estimated.
pub trait Estimable: Family {
    /// Fewer rows with the same marginal likelihood, where the family can find them.
    fn condensed(rows: Vec<(Self::Kernel, f64)>) -> Vec<(Self::Kernel, f64)> {
        rows
    }

    /// The member that allows for having been estimated.
    fn adjusted(sample: &Sample<Self::Kernel>) -> Result<Estimate<Self>>;

    /// The member that maximises the marginal likelihood.
    fn by_likelihood(sample: &Sample<Self::Kernel>) -> Result<Estimate<Self>>;

    /// The member with the book's mean, and its spread less that of sampling.
    fn by_moments(sample: &Sample<Self::Kernel>) -> Result<Estimate<Self>>;
}

pub fn too_spread() -> Error {
    Error::invalid(
        "the risks are more spread than any prior of this family, as when each is all or nothing; use `adjusted` or give a prior",
    )
}

pub fn peakless(cause: &str) -> Error {
    Error::invalid(format!(
        "the likelihood has no peak, because {cause}; leave them out, use `adjusted` or give a prior"
    ))
}

pub fn fitted<F>(member: Result<F>) -> Result<F> {
    member.map_err(|error| error.derived("the fitted prior"))
}
