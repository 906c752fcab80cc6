//! Positive numbers beyond a double's exponent.

use super::{Probability, softplus};

/// A number from 0 to infinity, held as its logarithm only where a double would lose it.
///
/// A small shape puts real mass below 1e-308 at unit scale, and a scale or a root may bring it back in range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wide {
    /// The number itself.
    Plain(f64),
    /// Its logarithm.
    Log(f64),
}

/// Keeps `work` out of line. The compiler would otherwise take an exponential on the usual path too, to save a branch.
#[cold]
#[inline(never)]
fn rare<T>(work: impl FnOnce() -> T) -> T {
    work()
}

impl Wide {
    /// eˣ.
    pub fn exp(x: f64) -> Self {
        if x.abs() < 660.0 { Self::Plain(x.exp()) } else { Self::Log(x) }
    }

    #[inline]
    fn or_log(value: f64, ln: impl FnOnce() -> f64) -> Self {
        if (1e-287..1e287).contains(&value) { Self::Plain(value) } else { rare(|| Self::exp(ln())) }
    }

    /// `x`, which is 0 or more.
    #[inline]
    pub fn new(x: f64) -> Self {
        Self::or_log(x, move || x.ln())
    }

    /// x/y.
    #[inline]
    pub fn ratio(x: f64, y: f64) -> Self {
        Self::or_log(x / y, move || x.ln() - y.ln())
    }

    /// The number times `factor`.
    #[must_use]
    #[inline]
    pub fn times(self, factor: f64) -> Self {
        match self {
            Self::Plain(x) => Self::or_log(x * factor, move || x.ln() + factor.ln()),
            Self::Log(ln) => rare(move || Self::exp(ln + factor.ln())),
        }
    }

    /// The reciprocal.
    #[must_use]
    #[inline]
    pub fn recip(self) -> Self {
        match self {
            Self::Plain(x) => Self::Plain(1.0 / x),
            Self::Log(ln) => Self::Log(-ln),
        }
    }

    /// The number to the power `exponent`.
    #[must_use]
    pub fn pow(self, exponent: f64) -> Self {
        match self {
            _ if exponent == 1.0 => self,
            Self::Plain(x) if exponent == 0.5 => Self::Plain(x.sqrt()),
            Self::Plain(x) if exponent == 2.0 => self.times(x),
            Self::Plain(x) => Self::or_log(x.powf(exponent), || exponent * x.ln()),
            Self::Log(ln) => Self::exp(exponent * ln),
        }
    }

    /// The nearest double, which may be 0 or infinite.
    #[inline]
    pub fn value(self) -> f64 {
        match self {
            Self::Plain(x) => x,
            Self::Log(ln) => rare(move || ln.exp()),
        }
    }

    /// The logarithm.
    pub fn ln(self) -> f64 {
        match self {
            Self::Plain(x) => x.ln(),
            Self::Log(ln) => ln,
        }
    }

    /// ln(1 + self).
    pub fn ln_1p(self) -> f64 {
        match self {
            Self::Plain(x) => x.ln_1p(),
            Self::Log(ln) => softplus(ln),
        }
    }

    /// eˣ − 1, for x of 0 or more.
    pub fn exp_m1(x: f64) -> Self {
        if x < 660.0 { Self::new(x.exp_m1()) } else { Self::Log(x) }
    }

    /// The probability that has these odds.
    pub fn probability(self) -> Probability {
        match self {
            Self::Plain(odds) => Probability::share(odds, 1.0),
            Self::Log(ln) if ln < 0.0 => Probability::new(ln.exp()),
            Self::Log(ln) => Probability::new((-ln).exp()).flip(),
        }
    }
}
