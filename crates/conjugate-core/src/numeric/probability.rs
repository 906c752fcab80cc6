//! A probability carried with its complement, since 1 − p loses a small upper tail.

use super::normal;

/// A probability and its complement, each to full relative precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probability {
    /// The probability; of a distribution's tails, the lower one.
    pub p: f64,
    /// 1 − p; of a distribution's tails, the upper one.
    pub q: f64,
}

impl Probability {
    /// Certainly not.
    pub const ZERO: Self = Self { p: 0.0, q: 1.0 };
    /// Certainly.
    pub const ONE: Self = Self { p: 1.0, q: 0.0 };

    /// From p, which must be exact or the smaller of the two.
    pub fn new(p: f64) -> Self {
        Self { p, q: 1.0 - p }
    }

    /// The probability a/(a + b).
    pub fn share(a: f64, b: f64) -> Self {
        Self { p: a / (a + b), q: b / (a + b) }
    }

    /// From ln q.
    pub fn from_ln_q(ln_q: f64) -> Self {
        if ln_q > -0.7 { Self::new(0.0 - ln_q.exp_m1()) } else { Self::new(ln_q.exp()).flip() }
    }

    /// The complement.
    #[must_use]
    pub fn flip(self) -> Self {
        Self { p: self.q, q: self.p }
    }

    /// ln p.
    pub fn ln(self) -> f64 {
        if self.p < 0.5 { self.p.ln() } else { (-self.q).ln_1p() }
    }

    /// self − other, taken between the tails that are small.
    pub fn minus(self, other: Self) -> f64 {
        if other.p <= 0.5 { self.p - other.p } else { other.q - self.q }
    }

    /// The standard normal deviate with these tails.
    pub fn z(self) -> f64 {
        normal::quantile(self)
    }
}

/// The probability of a quantile with its normal deviate, which every first guess needs and many rows share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    /// The mass below and above the quantile.
    pub tails: Probability,
    /// The standard normal quantile.
    pub z: f64,
}

impl Target {
    /// The median.
    pub const MEDIAN: Self = Self { tails: Probability { p: 0.5, q: 0.5 }, z: 0.0 };

    /// The quantile with mass `p` below it.
    pub fn below(p: f64) -> Self {
        Probability::new(p).into()
    }

    /// The quantile with mass `q` above it.
    pub fn above(q: f64) -> Self {
        Self::below(q).flip()
    }

    /// The quantile at the normal deviate `z`.
    pub fn deviate(z: f64) -> Self {
        Self { tails: normal::tails(z), z }
    }

    /// The same mass in the other tail.
    #[must_use]
    pub fn flip(self) -> Self {
        Self { tails: self.tails.flip(), z: -self.z }
    }
}

impl From<Probability> for Target {
    fn from(tails: Probability) -> Self {
        Self { tails, z: tails.z() }
    }
}
