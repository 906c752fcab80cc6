//! Counts of events in an exposure, and of successes in trials.

use super::sum::Sums;
use super::{Experience, Statistics};
use crate::check::{self, Shown};
use crate::error::Result;

/// A count of events, and the exposure in which they happened.
///
/// ```
/// use conjugate_core::data::{Counts, Statistics};
///
/// let claims = Counts::new(3.0, 12.0)?;
/// assert_eq!(claims.experience().mean, Some(0.25));
/// # Ok::<(), conjugate_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts(Sums);

impl Counts {
    /// The count may be fractional. The exposure is in the units that the rate is per.
    ///
    /// # Errors
    ///
    /// Both must be 0 or more, and events need some exposure.
    #[inline(always)]
    pub fn new(events: f64, exposure: f64) -> Result<Self> {
        let events = check::non_negative("events", events)?;
        let exposure = check::non_negative("exposure", exposure)?;
        Self::check_exposure(events, exposure)?;
        Ok(Self(Sums::new(exposure, events)))
    }

    /// The count.
    #[inline]
    pub fn events(&self) -> f64 {
        self.0.amount.value()
    }

    /// The exposure.
    #[inline]
    pub fn exposure(&self) -> f64 {
        self.0.units.value()
    }

    /// Adds events to the exposure that is already here, as for claims that are reported after cover has ended.
    ///
    /// # Errors
    ///
    /// The events must be 0 or more, and there must be some exposure.
    pub fn add_events(&mut self, events: f64) -> Result<()> {
        let events = check::non_negative("events", events)?;
        Self::check_exposure(events, self.exposure())?;
        self.0.amount.add(events);
        Ok(())
    }

    #[inline]
    fn check_exposure(events: f64, exposure: f64) -> Result<f64> {
        check::that("exposure", exposure, exposure > 0.0 || events == 0.0, "above 0 where there are events")
    }
}

/// A count of successes, and the trials in which they happened.
///
/// ```
/// use conjugate_core::data::Trials;
///
/// assert_eq!(Trials::new(8.0, 85.0)?.failures(), 77.0);
/// # Ok::<(), conjugate_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trials(Sums);

impl Trials {
    /// Either may be fractional.
    ///
    /// # Errors
    ///
    /// The successes must be from 0 to the number of trials.
    #[inline(always)]
    pub fn new(successes: f64, trials: f64) -> Result<Self> {
        let successes = check::non_negative("successes", successes)?;
        let trials = check::non_negative("trials", trials)?;
        let rule = format_args!("at most `trials`, {}", Shown(trials));
        check::that("successes", successes, successes <= trials, rule)?;
        Ok(Self::unchecked(successes, trials))
    }

    /// The successes.
    #[inline]
    pub fn successes(&self) -> f64 {
        self.0.amount.value()
    }

    /// The trials.
    #[inline]
    pub fn trials(&self) -> f64 {
        self.0.units.value()
    }

    /// The trials that were not successes.
    #[inline]
    pub fn failures(&self) -> f64 {
        (self.trials() - self.successes()).max(0.0)
    }

    #[inline]
    pub(crate) fn unchecked(successes: f64, trials: f64) -> Self {
        Self(Sums::new(trials, successes))
    }
}

/// Both types are only names for a pair of sums.
macro_rules! statistics_of_sums {
    ($($name:ident),+) => {$(
        impl Statistics for $name {
            #[inline]
            fn merge(&mut self, other: &Self) -> Result<()> {
                self.0.merge(&other.0);
                Ok(())
            }

            fn weighted(&self, weight: f64) -> Result<Self> {
                self.0.weighted(weight).map(Self)
            }

            #[inline]
            fn is_finite(&self) -> bool {
                self.0.is_finite()
            }

            #[inline]
            fn experience(&self) -> Experience {
                self.0.experience()
            }
        }
    )+};
}

statistics_of_sums!(Counts, Trials);
