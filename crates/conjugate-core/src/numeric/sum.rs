//! Compensated addition (Knuth's two-sum).

use super::Probability;

/// A running sum that keeps what rounding drops, so a million terms add up as well as two.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sum {
    high: f64,
    low: f64,
}

impl Sum {
    /// The sum of nothing.
    pub const ZERO: Self = Self { high: 0.0, low: 0.0 };

    /// Adds one term.
    pub fn add(&mut self, term: f64) {
        let sum = self.high + term;
        let kept = sum - self.high;
        self.low += (self.high - (sum - kept)) + (term - kept);
        self.high = sum;
    }

    /// Adds another sum.
    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.add(other.high);
        self.low += other.low;
    }

    /// The sum, rounded once.
    pub fn value(self) -> f64 {
        if self.high.is_finite() { self.high + self.low } else { self.high }
    }

    /// What [`Sum::value`] rounds away.
    pub fn residue(self) -> f64 {
        (self.high - self.value()) + self.low
    }

    /// The sum times `factor`.
    #[must_use]
    pub fn times(self, factor: f64) -> Self {
        Self { high: self.high * factor, low: self.low * factor }
    }

    /// The difference of two sums, which keeps its digits however close they are.
    pub fn minus(self, other: Self) -> f64 {
        (self.high - other.high) + (self.low - other.low)
    }

    /// As [`Sum::minus`], but from the rounded values unless that costs over 1e-13. A mean that was returned
    /// and sent back then gives the same bits as the data that it came from.
    pub fn gap(self, other: Self) -> f64 {
        let rounded = self.value() - other.value();
        let rest = self.residue() - other.residue();
        if rest.abs() > 1e-13 * rounded.abs() { rounded + rest } else { rounded }
    }

    /// The point `share` of the way to `other`, measured from the nearer end.
    #[must_use]
    #[inline(always)]
    pub fn towards(self, other: Self, share: Probability) -> Self {
        let (mut near, far, part) =
            if share.p <= 0.5 { (self, other, share.p) } else { (other, self, share.q) };
        near.add(part * far.minus(near));
        near
    }

    /// The compensated total of each part of `terms`, times their weights.
    pub fn weighted<const N: usize>(terms: impl IntoIterator<Item = ([f64; N], f64)>) -> [f64; N] {
        let mut sums = [Self::ZERO; N];
        for (parts, weight) in terms {
            sums.iter_mut().zip(parts).for_each(|(sum, part)| sum.add(weight * part));
        }
        sums.map(Self::value)
    }

    /// The compensated total of `terms`.
    pub fn of(terms: impl IntoIterator<Item = f64>) -> f64 {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum.value()
    }
}

impl From<f64> for Sum {
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}
