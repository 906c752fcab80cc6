//! Empirical Bayes: the prior that a book of risks implies.
//!
//! [`Pair::fit`](crate::pair::Pair::fit) does the work, and this module has its options and its result.
//!
//! ```
//! use conjugate_core::data::Counts;
//! use conjugate_core::fit::FitOptions;
//! use conjugate_core::pair::{GammaPoisson, Pair};
//!
//! // The exposure is a tariff's expected claims, so the modifiers should average 1.
//! let book = [Counts::new(2.0, 9.0)?, Counts::new(31.0, 14.0)?, Counts::new(11.0, 12.0)?];
//! let fit = GammaPoisson.fit_with(&book, &FitOptions { mean: Some(1.0), ..FitOptions::default() })?;
//! let prior = fit.prior().expect("the default method always gives a prior");
//! assert_eq!(prior.shape(), prior.rate());
//! # Ok::<(), conjugate_core::Error>(())
//! ```

mod adjustment;
mod condense;
mod coordinates;
mod dirichlet;
mod estimate;
mod gamma;
mod moments;
mod normal;
mod normal_inverse_gamma;
mod pareto;
mod rising;
mod search;

use self::estimate::{CERTAIN, Shared, StandardErrors, fitted, peakless, too_spread};
pub(crate) use self::estimate::{Estimable, Estimate, Sample};
pub(crate) use self::moments::censored;
use crate::cancellation::{Cancellation, in_blocks};
use crate::data::Statistics;
use crate::quantity::Quantity;

/// How a prior is estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Maximum marginal likelihood, widened to allow for having estimated the prior. It always gives a prior.
    #[default]
    Adjusted,
    /// Maximum marginal likelihood. In a small book its intervals are too narrow.
    MaximumLikelihood,
    /// The book's mean, and its spread less that of sampling. It cannot allow for censored values.
    Moments,
}

/// The choices in a fit.
#[derive(Clone, Debug, Default)]
pub struct FitOptions {
    /// How to estimate the prior.
    pub method: Method,
    /// Pins the prior mean of one unit of data, for a pair whose estimate is linear.
    pub mean: Option<f64>,
    /// Stops the search early.
    pub cancellation: Cancellation,
}

/// An entry of a book. Totals are one risk, and totals paired with a number are that many risks with the same data.
pub trait Risk: Sync {
    /// The type of its totals.
    type Data: Statistics;

    /// Its totals.
    fn data(&self) -> &Self::Data;

    /// How many risks have these totals.
    fn count(&self) -> f64;
}

impl<D: Statistics> Risk for D {
    type Data = D;

    fn data(&self) -> &D {
        self
    }

    fn count(&self) -> f64 {
        1.0
    }
}

impl<D: Statistics> Risk for (D, f64) {
    type Data = D;

    fn data(&self) -> &D {
        &self.0
    }

    fn count(&self) -> f64 {
        self.1
    }
}

/// What a book says of its prior.
#[derive(Clone, Debug)]
pub struct Fit<F> {
    pub(crate) prior: Option<F>,
    pub(crate) standard_errors: Option<StandardErrors>,
    pub(crate) shared: Option<Vec<f64>>,
    pub(crate) mean: Quantity,
    pub(crate) k: Quantity,
    pub(crate) ln_likelihood: f64,
}

impl<F> Fit<F> {
    /// The prior. Only [`Method::Adjusted`] gives one for a homogeneous book.
    pub fn prior(&self) -> Option<&F> {
        self.prior.as_ref()
    }

    /// The standard error of each of the prior's parameters that has one, in the order of its constructor.
    /// [`Method::Moments`] gives none.
    pub fn standard_errors(&self) -> Option<&[Option<f64>]> {
        self.standard_errors.as_deref()
    }

    /// Whether the risks show no more spread than chance. For the adjusted fit, it is what maximum likelihood finds.
    pub fn is_homogeneous(&self) -> bool {
        self.shared.is_some()
    }

    /// In a homogeneous book, the parameter that all risks share: one number, or one for each category.
    pub fn shared_parameter(&self) -> Option<&[f64]> {
        self.shared.as_deref()
    }

    /// The mean of one unit of data under the prior. Where there is no prior, it is the mean that the risks share.
    pub fn mean(&self) -> Quantity {
        self.mean
    }

    /// The units of data that the prior is worth, where the estimate is linear.
    pub fn k(&self) -> Quantity {
        self.k
    }

    /// The log marginal likelihood of the book's totals.
    pub fn ln_likelihood(&self) -> f64 {
        self.ln_likelihood
    }
}
