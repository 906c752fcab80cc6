//! A large book as a far smaller one with the same likelihood, to rounding.
//!
//! A row `[y, e]` has a log likelihood that is smooth in e on the scale of e itself, and most books have few different
//! y. So the rows that share a y, and whose e agree to one part in 512, are replaced by the two nodes of their own Gauss
//! rule. That rule sums any cubic in e exactly, and leaves under 1e-13 of each term (Golub and Welsch 1969).
//!
//! It is for gamma priors only. A beta's terms cancel under a strong prior, and a node's rounding counts once for each
//! of its risks, so a book with almost no spread can then fail to converge.

use hashbrown::HashMap;

/// A likelihood, with how many risks have it.
type Row = ([f64; 2], f64);

/// A smaller book is fitted as it is.
const FEWEST_ROWS: usize = 4096;

/// The low bits of e in which the rows of one bin may differ.
const FREE_BITS: u32 = f64::MANTISSA_DIGITS - 1 - 9;
const BIN_WIDTH: f64 = (1_u64 << FREE_BITS) as f64;

/// The condensed book, or the same one if it would not be halved.
pub fn condensed(rows: Vec<Row>) -> Vec<Row> {
    if rows.len() < FEWEST_ROWS {
        return rows;
    }
    let mut places = HashMap::new();
    let mut bins = Vec::new();
    for &([y, e], risks) in &rows {
        // Zero and its neighbours have no leading bit from which to count a share.
        let leading = if e.is_normal() { e.to_bits() >> FREE_BITS << FREE_BITS } else { e.to_bits() };
        let place = *places.entry((y.to_bits(), leading)).or_insert(bins.len());
        if place == bins.len() {
            if 4 * place > rows.len() {
                return rows;
            }
            bins.push(Bin { y, first: e, powers: [0.0; 4] });
        }
        bins[place].add(e, risks);
    }
    bins.iter().flat_map(Bin::nodes).filter(|&(_, risks)| risks > 0.0).collect()
}

struct Bin {
    y: f64,
    /// The e of its first row.
    first: f64,
    /// The sums of tᵏ over its risks, where t is the distance from `first` in widths of the bin.
    powers: [f64; 4],
}

impl Bin {
    #[inline]
    fn add(&mut self, e: f64, risks: f64) {
        // Doubles with one exponent are evenly spaced, so their bits measure distance.
        let t = (e.to_bits() as i64 - self.first.to_bits() as i64) as f64 / BIN_WIDTH;
        for (sum, power) in self.powers.iter_mut().zip([1.0, t, t * t, t * t * t]) {
            *sum += risks * power;
        }
    }

    /// Two rows with the bin's mean, variance and third moment. If it has no spread, the second has no risks.
    fn nodes(&self) -> [Row; 2] {
        /// A smaller variance is too slight to matter, and its third moment would be rounding.
        const LEAST_VARIANCE: f64 = 1e-12;
        let [risks, ..] = self.powers;
        let [_, mean, square, cube] = self.powers.map(|sum| sum / risks);
        let row = |offset: f64, share: f64| {
            let steps = ((mean + offset) * BIN_WIDTH).round() as i64;
            ([self.y, f64::from_bits(self.first.to_bits().wrapping_add_signed(steps))], risks * share)
        };
        let variance = square - mean * mean;
        if variance < LEAST_VARIANCE {
            return [row(0.0, 1.0), row(0.0, 0.0)];
        }
        // The offsets are the roots of x² − 2·lean·x − variance. The nearer comes from their product, so as not to cancel.
        let lean = 0.5 * (cube - mean * (3.0 * variance + mean * mean)) / variance;
        let far = lean + (lean * lean + variance).sqrt().copysign(lean);
        let near = -variance / far;
        [row(near, far / (far - near)), row(far, near / (near - far))]
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::numeric::Sum;

    fn book(exposure: impl Fn(f64) -> f64, risks: impl Fn(f64) -> f64) -> Vec<Row> {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let row = |_| {
            let [count, size, weight] = random.random::<[f64; 3]>();
            ([(3.0 * count).floor(), exposure(size)], risks(weight))
        };
        (0..60_000).map(row).collect()
    }

    /// The reference is the sum over every row.
    #[test]
    fn a_likelihood_and_its_derivatives_keep_their_sums() {
        let even = |_| 1.0;
        for (rows, unit) in [
            (book(|u| 0.05 + u, even), 1.0),
            (book(|u| 0.05 + u, |u| 1e30_f64.powf(u * u * u)), 1.0),
            (book(|u| 1e200 * (1.0 + u), even), 1e200),
            (book(|u| 1.0 + 1e-9 * u, even), 1.0),
            (book(|u| (12.0 * u).floor() / 12.0, even), 1.0),
        ] {
            let few = condensed(rows.clone());
            assert!(2 * few.len() < rows.len());
            for rate in [1e-3, 0.3, 1.0, 20.0, 1e9].map(|rate| rate * unit) {
                let terms = |&([y, e], risks): &Row| {
                    let z = e / (e + rate);
                    ([1.0, y, (1.5 + y) * (e / rate).ln_1p(), z, z * (rate / (e + rate))], risks)
                };
                let [found, exact] = [&few, &rows].map(|rows| Sum::weighted(rows.iter().map(terms)));
                for (found, exact) in found.into_iter().zip(exact) {
                    assert!((found - exact).abs() <= 1e-13 * exact, "{found} {exact} at {rate}");
                }
            }
        }
    }

    #[test]
    fn rows_that_repeat_are_only_counted() {
        let rows = [([1.0, 0.0], 1.0), ([1.0, 5e-324], 1.0), ([0.0, 0.7], 2.0)];
        assert_eq!(condensed(rows.repeat(2000)), rows.map(|(row, risks)| (row, 2000.0 * risks)));
    }

    #[test]
    fn a_book_whose_counts_all_differ_is_left_alone() {
        let rows: Vec<Row> = (0..5000).map(|count| ([f64::from(count), 1.0], 1.0)).collect();
        assert_eq!(condensed(rows.clone()), rows);
    }
}
