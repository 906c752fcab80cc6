//! Many equal-tailed intervals of one level, each for the cost of a polynomial.
//!
//! At one level, each end is a smooth function of a *spread* that falls to 0 as the shapes grow:
//!
//! | Family | The function | Spread | Tilt |
//! |---|---|---|---|
//! | Gamma(a) | The end over a | √(1/a) | |
//! | Student's t | The end | √(1/df) | |
//! | Beta(a, b) | The end's odds over a/b | √(1/a + 1/b) | (b − a)/(b + a) |
//!
//! The spread's range is cut into strips. When a strip is first needed, the function is interpolated on it from exact
//! quantiles, and checked against more of them. A strip that fails is not used, so no shape or level loses accuracy.
//!
//! Most books have only a few gamma shapes, each the prior's plus a small count, and some are too small for a strip.
//! So the intervals of the first shapes that are seen are remembered.

use std::sync::OnceLock;

use super::{Beta, Distribution, Level, StudentT};
use crate::numeric::chebyshev::{evaluate, interpolate, node};
use crate::numeric::density::BetaDensity;
use crate::numeric::{Solved, Unsolved, Wide, beta, gamma};

/// How many strips there are to a unit of spread, and in all. They reach down to a gamma shape of 0.45.
const STRIPS_PER_UNIT: f64 = 32.0;
const STRIPS: usize = 48;
/// The terms of a polynomial in the spread.
const TERMS: usize = 8;
/// The relative error that a strip may show, which is a fifth of the least that is promised.
const TOLERANCE: f64 = 2e-13;

/// How many gamma intervals can be remembered. It is a power of two.
const SLOTS: usize = 128;

/// From this many risks, strips save more than they cost. One with a tilt needs over a hundred exact intervals.
const MANY: usize = 256;
const MANY_WITH_TILT: usize = 8192;

/// A lower and an upper end.
type Ends = [f64; 2];

/// A shape, and its interval at unit scale.
type KnownGamma = (f64, (Wide, Wide));

/// Finds the intervals of one level. Threads may share it.
#[derive(Clone, Debug)]
pub struct IntervalFinder {
    pub level: Level,
    gamma: Strips,
    known_gammas: Vec<OnceLock<KnownGamma>>,
    student_t: Strips,
    beta: Strips,
}

impl IntervalFinder {
    /// A finder for about this many risks. Its answers depend on their number, but not on their order.
    pub fn new(level: Level, risks: usize) -> Self {
        Self {
            level,
            gamma: Strips::new(risks >= MANY, &[1]),
            known_gammas: vec![OnceLock::new(); if risks >= MANY { SLOTS } else { 0 }],
            student_t: Strips::new(risks >= MANY, &[1]),
            beta: Strips::new(risks >= MANY_WITH_TILT, &[8, 16]),
        }
    }

    /// The interval of a gamma of unit scale.
    #[inline(always)]
    pub fn gamma(&self, shape: f64) -> Solved<(Wide, Wide)> {
        let slot =
            (shape.to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOTS.ilog2())) as usize;
        match self.known_gammas.get(slot).map(OnceLock::get) {
            Some(Some(&(known, interval))) if known == shape => Ok(interval),
            Some(None) => self.remember_gamma(shape, slot),
            _ => self.find_gamma(shape),
        }
    }

    #[cold]
    fn remember_gamma(&self, shape: f64, slot: usize) -> Solved<(Wide, Wide)> {
        let interval = self.find_gamma(shape)?;
        self.known_gammas[slot].get_or_init(|| (shape, interval));
        Ok(interval)
    }

    #[inline(always)]
    fn find_gamma(&self, shape: f64) -> Solved<(Wide, Wide)> {
        let exact = |spread: f64, _| {
            let shape = spread.powi(-2);
            let (lower, upper) = gamma::interval(shape, self.level.lower)?;
            Ok([lower.value() / shape, upper.value() / shape])
        };
        match self.gamma.at(1.0 / shape.sqrt(), 0.0, exact) {
            Some([lower, upper]) => Ok((Wide::Plain(shape * lower), Wide::Plain(shape * upper))),
            None => gamma::interval(shape, self.level.lower),
        }
    }

    #[inline]
    pub fn student_t(&self, of: &StudentT) -> Solved<(f64, f64)> {
        let exact = |spread: f64, _| {
            let standard = StudentT::new(spread.powi(-2), 0.0, 1.0).map_err(|_| Unsolved)?;
            let lower = standard.invert(self.level.lower)?;
            Ok([lower, -lower])
        };
        match self.student_t.at((1.0 / of.df).sqrt(), 0.0, exact) {
            Some([lower, upper]) => Ok((of.location + of.scale * lower, of.location + of.scale * upper)),
            None => self.level.equal_tailed(of),
        }
    }

    #[inline]
    pub fn beta(&self, of: &Beta) -> Solved<(f64, f64)> {
        let exact = |spread: f64, tilt: f64| {
            let alpha = 2.0 / (spread * spread * (1.0 + tilt));
            let beta = 2.0 / (spread * spread * (1.0 - tilt));
            Ok(beta_odds(alpha, beta, &self.level)?.map(|odds| odds.value() * (beta / alpha)))
        };
        let Beta { alpha, beta } = *of;
        let spread = ((alpha + beta) / (alpha * beta)).sqrt();
        let [lower, upper] = match self.beta.at(spread, (beta - alpha) / (alpha + beta), exact) {
            Some(ratios) => ratios.map(|ratio| alpha * ratio / (alpha * ratio + beta)),
            None => beta_odds(alpha, beta, &self.level)?.map(|odds| odds.probability().p),
        };
        Ok((lower, upper))
    }
}

fn beta_odds(alpha: f64, beta: f64, level: &Level) -> Solved<[Wide; 2]> {
    let density = BetaDensity::new(alpha, beta);
    Ok([beta::quantile(&density, level.lower)?, beta::quantile(&density, level.lower.flip())?])
}

/// One family's strips, each of which is built when it is first needed.
#[derive(Clone, Debug)]
struct Strips {
    /// There are none if the book is too small to repay them.
    strips: Vec<OnceLock<Option<Strip>>>,
    /// The numbers of terms in the tilt to try, the cheapest first.
    tilt_terms: &'static [usize],
}

impl Strips {
    fn new(is_worthwhile: bool, tilt_terms: &'static [usize]) -> Self {
        let count = if is_worthwhile { STRIPS } else { 0 };
        Self { strips: (0..count).map(|_| OnceLock::new()).collect(), tilt_terms }
    }

    /// The function that `exact` computes from a spread and a tilt, if a strip holds it there.
    #[inline(always)]
    fn at(&self, spread: f64, tilt: f64, exact: impl Fn(f64, f64) -> Solved<Ends>) -> Option<Ends> {
        let place = spread * STRIPS_PER_UNIT;
        // A `u32` converts to and from a double in fewer instructions than a `usize`.
        let index = place as u32;
        let start = f64::from(index);
        let build = || {
            let on_strip = |across: f64, tilt| exact((start + 0.5 + 0.5 * across) / STRIPS_PER_UNIT, tilt);
            self.tilt_terms.iter().find_map(|&terms| Strip::new(terms, &on_strip))
        };
        let strip = self.strips.get(index as usize)?.get_or_init(build).as_ref()?;
        Some(strip.at(2.0 * (place - start) - 1.0, tilt))
    }
}

/// A polynomial in the tilt, each of whose coefficients is a polynomial in the place across the strip, from −1 to 1.
#[derive(Clone, Debug)]
struct Strip(Vec<[f64; 2 * TERMS]>);

impl Strip {
    /// The interpolant of `exact`, if it is accurate enough.
    #[cold]
    fn new(tilt_terms: usize, exact: &dyn Fn(f64, f64) -> Solved<Ends>) -> Option<Self> {
        let along = |index: usize| {
            let tilt = node(index, tilt_terms);
            let values = (0..TERMS).map(|across| exact(node(across, TERMS), tilt).ok());
            interpolate(&values.collect::<Option<Vec<Ends>>>()?).as_flattened().as_array().copied()
        };
        let strip = Self(interpolate(&(0..tilt_terms).map(along).collect::<Option<Vec<_>>>()?));

        // An interpolant's error peaks at the ends and midway between nodes.
        let tilts: &[f64] = if tilt_terms > 1 { &[-0.9999, 0.0, 0.9999] } else { &[0.0] };
        let holds = |across: f64, tilt: f64| {
            let is_close = |(near, exact): (f64, f64)| (near - exact).abs() <= TOLERANCE * exact.abs();
            exact(across, tilt).is_ok_and(|ends| strip.at(across, tilt).into_iter().zip(ends).all(is_close))
        };
        let is_accurate =
            [-0.995, 0.0, 1.0].iter().all(|&across| tilts.iter().all(|&tilt| holds(across, tilt)));
        is_accurate.then_some(strip)
    }

    #[inline(always)]
    fn at(&self, across: f64, tilt: f64) -> Ends {
        match &self.0[..] {
            [constant] => ends(constant, across),
            terms => ends(&evaluate(terms, tilt), across),
        }
    }
}

/// Both ends' polynomials at `x`. Taking the even and the odd powers side by side halves the wait for each.
#[inline(always)]
fn ends(coefficients: &[f64; 2 * TERMS], x: f64) -> Ends {
    let [even_lower, even_upper, odd_lower, odd_upper] = evaluate(coefficients.as_chunks().0, x * x);
    [even_lower + x * odd_lower, even_upper + x * odd_upper]
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The exact quantiles are held to mpmath elsewhere.
    #[test]
    fn strips_agree_with_exact_quantiles_at_every_level() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for level in [0.001, 0.5, 0.9, 0.95, 0.9998, 1.0 - 1e-12] {
            let level = Level::new(level).unwrap();
            let finder = IntervalFinder::new(level, usize::MAX);
            for _ in 0..4000 {
                let [a, b] = random.random::<[f64; 2]>().map(|u| 0.2 * 1e12_f64.powf(u * u * u));
                let (lower, upper) = finder.gamma(a).unwrap();
                let (exact_lower, exact_upper) = gamma::interval(a, level.lower).unwrap();
                let t = StudentT::new(a, 0.0, 3.0).unwrap();
                let beta = Beta::new(a, b).unwrap();
                for (found, exact) in [
                    ((lower.value(), upper.value()), (exact_lower.value(), exact_upper.value())),
                    (finder.student_t(&t).unwrap(), level.equal_tailed(&t).unwrap()),
                    (finder.beta(&beta).unwrap(), level.equal_tailed(&beta).unwrap()),
                ] {
                    for (found, exact) in [(found.0, exact.0), (found.1, exact.1)] {
                        assert!(
                            (found - exact).abs() <= 5e-13 * exact.abs(),
                            "{level:?} {a} {b}: {found} {exact}"
                        );
                    }
                }
            }
        }
    }

    /// Without this, the test above would pass with every strip refused.
    #[test]
    fn the_usual_level_has_a_strip_for_every_shape_from_two_up() {
        let finder = IntervalFinder::new(Level::new(0.95).unwrap(), usize::MAX);
        for shape in (1..2000).map(|step| 2.0 * (2000.0 / f64::from(step)).powi(2)) {
            finder.gamma(shape).unwrap();
            finder.student_t(&StudentT::new(shape, 0.0, 1.0).unwrap()).unwrap();
            finder.beta(&Beta::new(shape, 1e12).unwrap()).unwrap();
        }
        for family in [&finder.gamma, &finder.student_t, &finder.beta] {
            let built: Vec<bool> =
                family.strips.iter().filter_map(OnceLock::get).map(Option::is_some).collect();
            assert_eq!(built, [true; 23]);
        }
    }
}
