//! The figures that rate a risk, and what is done with a rated book: its balance, caps and back-test.

mod back_test;
mod caps;
mod within;

pub use self::back_test::{BackTest, Forecast, Quintile, SquaredErrors};
pub use self::caps::{Adjustment, Bounded, Bounds, Caps};
pub use self::within::WithinRisks;
use crate::cancellation::{Cancellation, in_blocks};
use crate::check;
use crate::data::{Experience, Statistics};
use crate::distribution::{Distribution, IntervalFinder, Level, Parameter};
use crate::error::Result;
use crate::family::Univariate;
use crate::numeric::Sum;
use crate::pair::{ScalarPair, Update};
use crate::quantity::Quantity;

/// The figures that rate one risk. A figure that does not exist, or does not fit a double, is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rating {
    /// The posterior mean of the parameter.
    pub mean: Option<f64>,
    /// Its posterior standard deviation.
    pub sd: Option<f64>,
    /// The lower end of its equal-tailed interval.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
    /// The credibility of the risk's own data.
    pub z: Option<f64>,
    /// The mean of one future unit.
    pub estimate: Option<f64>,
    /// The estimate over the prior's.
    pub relativity: Option<f64>,
    /// The probability that the parameter is above the rater's threshold, if it has one.
    pub prob_above: Option<f64>,
}

/// Rates risks at one level. Threads may share it.
///
/// ```
/// use conjugate_core::data::Counts;
/// use conjugate_core::distribution::Gamma;
/// use conjugate_core::pair::{GammaPoisson, Update};
/// use conjugate_core::rating::Rater;
///
/// let prior = Gamma::new(2.0, 10.0)?.into();
/// let rater = Rater::new(0.9)?.with_threshold(0.3)?;
/// let rating = rater.rate(&Update::new(GammaPoisson, &prior, Counts::new(6.0, 10.0)?)?)?;
/// assert_eq!((rating.z, rating.relativity), (Some(0.5), Some(2.0)));
/// # Ok::<(), conjugate_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rater {
    finder: IntervalFinder,
    threshold: Option<f64>,
}

impl Rater {
    /// A rater whose intervals hold the probability `level`.
    ///
    /// # Errors
    ///
    /// The level must be at least 0.001, and below 1.
    pub fn new(level: f64) -> Result<Self> {
        Ok(Self { finder: IntervalFinder::new(Level::new(level)?, 1), threshold: None })
    }

    /// The same rater, prepared for a book of about this many risks.
    ///
    /// In a large book it finds intervals several times as fast, from polynomials that it checks against exact
    /// quantiles. They keep the promised accuracy, but may differ in their last digits from those found one by one.
    #[must_use]
    pub fn for_book_of(self, risks: usize) -> Self {
        Self { finder: IntervalFinder::new(self.finder.level, risks), ..self }
    }

    /// The same rater, which also gives the probability that the parameter is above `threshold`.
    ///
    /// # Errors
    ///
    /// The threshold must be finite.
    pub fn with_threshold(self, threshold: f64) -> Result<Self> {
        Ok(Self { threshold: Some(check::finite("threshold", threshold)?), ..self })
    }

    /// The probability inside each interval.
    pub fn level(&self) -> f64 {
        self.finder.level.inside
    }

    /// The threshold, if there is one.
    pub fn threshold(&self) -> Option<f64> {
        self.threshold
    }

    /// Rates one risk.
    #[inline(always)]
    pub fn rate<P: ScalarPair>(&self, update: &Update<P>) -> Result<Rating> {
        let pair = update.pair();
        let parameter = update.posterior().parameter()?;
        let moments = parameter.moments();
        let (lower, upper) = parameter.central_interval(&self.finder)?;
        let estimate = pair.estimate(update.posterior())?.checked()?;
        let prior_estimate = update.prior().and_then(|prior| pair.estimate(prior).ok()?.value());
        let relativity = estimate.zip(prior_estimate).map(|(after, before)| after / before);
        let weight = update.prior().and_then(|prior| pair.prior_weight(prior));
        Ok(Rating {
            mean: moments.mean.checked()?,
            sd: moments.sd.checked()?,
            lower: Quantity::from(lower).checked()?,
            upper: Quantity::from(upper).checked()?,
            z: weight.map(|weight| weight.z(update.data().experience())),
            estimate,
            relativity: relativity.filter(|ratio| ratio.is_finite()),
            prob_above: self.threshold.map(|threshold| parameter.sf(threshold)).transpose()?,
        })
    }
}

/// An entry of a book, with the price that it was given.
#[derive(Clone, Copy, Debug)]
pub struct Priced {
    /// What was observed of one of its risks.
    pub experience: Experience,
    /// Its price for one unit, if it has one.
    pub estimate: Option<f64>,
    /// How many risks it stands for.
    pub count: f64,
}

/// What a book's prices would have charged for its past units, over the total that was observed.
///
/// It is 1 for a book in balance. There is none if nothing was observed, or if a risk with units has no price.
pub fn balance<T: Sync>(
    book: &[T],
    price: impl Fn(&T) -> Priced + Sync,
    cancellation: &Cancellation,
) -> Result<Option<f64>> {
    let blocks = in_blocks(book, cancellation, |block| {
        let terms = block.iter().map(&price).map(|Priced { experience, estimate, count }| {
            let charged = if experience.units > 0.0 {
                experience.units * estimate.unwrap_or(f64::INFINITY)
            } else {
                0.0
            };
            ([charged, experience.total], count)
        });
        Ok((Sum::weighted(terms), 1.0))
    })?;
    let [charged, observed] = Sum::weighted(blocks);
    Ok(Some(charged / observed).filter(|balance| balance.is_finite()))
}
