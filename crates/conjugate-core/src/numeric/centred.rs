//! Values kept as a mean and a centred sum of squares, which values far from 0 do not spoil.

use super::{Probability, Sum};

/// Weighted values: their weight, mean and sum of squares about that mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Centred {
    weight: Sum,
    pub mean: Sum,
    pub squares: Sum,
}

impl Centred {
    /// One value.
    #[inline]
    pub fn new(weight: f64, value: f64) -> Self {
        if weight == 0.0 {
            Self::default()
        } else {
            Self { weight: weight.into(), mean: value.into(), squares: Sum::ZERO }
        }
    }

    /// The total weight.
    #[inline]
    pub fn weight(&self) -> f64 {
        self.weight.value()
    }

    /// Takes in more values (Chan, Golub and LeVeque 1979).
    #[inline(always)]
    pub fn absorb(&mut self, other: &Self) {
        self.squares.merge(other.squares);
        if other.weight() > 0.0 {
            let share = Probability::share(other.weight(), self.weight());
            let gap = other.mean.minus(self.mean);
            self.squares.add(self.weight() * share.p * gap * gap);
            self.mean = self.mean.towards(other.mean, share);
            self.weight.merge(other.weight);
        }
    }

    /// The same values, each counted `times` as much.
    pub fn times(&self, times: f64) -> Self {
        Self { weight: self.weight.times(times), mean: self.mean, squares: self.squares.times(times) }
    }

    /// Whether the sums still fit a double.
    pub fn is_finite(&self) -> bool {
        [self.weight, self.mean, self.squares].iter().all(|sum| sum.value().is_finite())
    }
}

impl FromIterator<(f64, f64)> for Centred {
    /// From each weight and value.
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(values: I) -> Self {
        let mut all = Self::default();
        values.into_iter().for_each(|(weight, value)| all.absorb(&Self::new(weight, value)));
        all
    }
}
