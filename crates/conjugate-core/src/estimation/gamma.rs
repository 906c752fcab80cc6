//! Gamma and inverse gamma priors, from likelihoods xʸ e^(−e·x).

use std::hash::Hash;

use super::climb::{Chart, Coordinate, Surface, climb, roughly};
use super::moments::Between;
use super::{CERTAIN, Estimable, Estimate, Sample, fitted, peakless};
use crate::check::SHAPES;
use crate::distribution::{Gamma, InverseGamma};
use crate::error::{Code, Error, Result};
use crate::numeric::Sum;
use crate::numeric::kernel::{ln_rising_excess, ln_rising_slopes};
use crate::numeric::maximise::Taylor;
use crate::prior::{Design, GammaPrior, InverseGammaPrior};

/// ln E[xʸ e^(−e·x)] for x ~ Gamma(a, b), with its derivatives by ln a and ln b.
#[derive(Default)]
pub struct Term {
    pub value: f64,
    pub size: f64,
    pub gradient: [f64; 2],
    /// By (a, a), (a, b) and (b, b).
    pub hessian: [f64; 3],
}

impl Term {
    /// `ln_mean` is ln(a/b).
    #[inline]
    pub fn new((a, b, ln_mean): (f64, f64, f64), [y, e]: [f64; 2]) -> Self {
        let (rising, (first, second)) =
            if y == 0.0 { Default::default() } else { (ln_rising_excess(a, y), ln_rising_slopes(a, y)) };
        let (growth, inverse) = ((e / b).ln_1p(), 1.0 / (b + e));
        let (own, rest, by_shape) = (e * inverse, b * inverse, a * (first - growth));
        Self {
            value: rising + y * ln_mean - (a + y) * growth,
            size: rising.abs() + y * (1.0 + ln_mean.abs()) + (a + y) * growth,
            gradient: [by_shape, a * own - y * rest],
            hessian: [by_shape + a * a * second, a * own, -(a + y) * own * rest],
        }
    }
}

/// The parameter is measured in this unit, so that a strong prior's rate cannot overflow.
struct Rates(f64);

impl Surface for Rates {
    type Row = [f64; 2];

    fn stratum(row: &[f64; 2]) -> impl Hash + Eq {
        (roughly(row[0]), roughly(row[1]))
    }

    fn taylor(&self, rows: &[([f64; 2], f64)], natural: &[f64]) -> Taylor {
        let (a, b) = (natural[0].exp(), natural[1].exp());
        let (prior, mut sums) = ((a, b, (a / b).ln()), [0.0; 7]);
        for &([y, e], risks) in rows {
            let Term { value, size, gradient: [by_a, by_b], hessian: [aa, ab, bb] } =
                Term::new(prior, [y, e * self.0]);
            sums.iter_mut()
                .zip([value, size, by_a, by_b, aa, ab, bb])
                .for_each(|(sum, term)| *sum += risks * term);
        }
        let [value, size, by_a, by_b, aa, ab, bb] = sums;
        Taylor { value, size, gradient: vec![by_a, by_b], hessian: vec![vec![aa, ab], vec![ab, bb]] }
    }
}

/// The pooled or pinned x, and whether the book has no y at all.
fn centre(sample: &Sample<[f64; 2]>) -> Result<(f64, bool)> {
    let [y, e] = [0, 1].map(|part| Sum::of(sample.rows.iter().map(|(row, risks)| risks * row[part])));
    if e == 0.0 && sample.pin.is_none() {
        return Err(Error::invalid(
            "the values add up to 0, which no prior can explain; send values above their lower bound",
        ));
    }
    Ok((sample.pin.map_or(y / e, |[y, e]| y / e), y == 0.0))
}

/// A risk with y but no e, such as one claim at its deductible, makes the likelihood unbounded as the rate falls to
/// 0 at any shape below this. The estimate is the highest peak above it.
fn least_bounded_shape(rows: &[([f64; 2], f64)]) -> f64 {
    let (pull, others) = rows.iter().fold((0.0, 0.0), |(pull, others), &([y, e], risks)| {
        if e == 0.0 { (pull + risks * y, others) } else { (pull, others + risks) }
    });
    pull / others
}

fn shared(x: f64) -> Estimate<GammaPrior> {
    Estimate::Shared {
        parameter: vec![x],
        member: (x > 0.0).then_some(Gamma { shape: CERTAIN, rate: CERTAIN / x }),
    }
}

/// The spread of e/y among risks that fix y, as claim sizes do their number.
pub fn reciprocal_spread(rows: &[([f64; 2], f64)], pin: Option<[f64; 2]>) -> Result<Between> {
    if rows.iter().any(|([y, _], _)| *y == 0.0) {
        return Err(
            Error::invalid("`moments` needs an uncensored value from each risk; use `ml`").at("method")
        );
    }
    Ok(Between::new(rows.iter().map(|&([y, e], risks)| (y, e / y, risks)), pin.map(|[y, e]| e / y)))
}

impl Estimable for GammaPrior {
    fn by_likelihood(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        let (x, eventless) = centre(sample)?;
        if eventless {
            return Ok(shared(x));
        }
        let most = sample.rows.iter().fold(1.0, |most: f64, ([y, e], _)| most.max(*y).max(x * e));
        let bounded = if sample.pin.is_some() { 0.0 } else { 1.05 * least_bounded_shape(sample.rows) };
        let chart = Chart {
            strengths: (-7.0, (100.0 * most).ln()),
            floor: bounded.max(*SHAPES.start()).ln(),
            shifted: sample.pin.is_some() && sample.design == Design::Reciprocal,
            others: vec![Coordinate::new(0.0, sample.pin.is_some(), Some(0))],
        };
        let peak = match climb(&Rates(x), sample.rows, &chart, sample.context) {
            Err(error) if bounded > 0.0 && error.code() != Code::Cancelled => {
                Err(peakless("some risks have a `sum` of 0, with every value at its lower bound"))
            }
            outcome => outcome,
        }?;
        let Some(errors) = peak.errors else { return Ok(shared(x)) };
        let shape = peak.natural[0].exp();
        let rate = sample
            .pin
            .map_or(peak.natural[1].exp() / x, |[y, e]| (shape - f64::from(chart.shifted)) * (e / y));
        let [by_shape, by_rate, by_scale] =
            [(0, shape), (1, rate), (1, 1.0 / rate)].map(|(index, value)| errors[index].map(|sd| sd * value));
        let errors = Self { shape: by_shape, rate: by_rate, scale: by_scale, preset: None };
        Ok(Estimate::Spread { prior: fitted(Gamma::new(shape, rate))?, errors: Some(errors) })
    }

    fn by_moments(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        let (x, eventless) = centre(sample)?;
        if eventless {
            return Ok(shared(x));
        }
        let parameters = match sample.design {
            Design::Direct => {
                let between = Between::new(
                    sample.rows.iter().map(|&([y, e], risks)| (e, y / e, risks)),
                    sample.pin.map(|_| x),
                );
                between.k(x, 0.0).map(|k| (k * x, k))
            }
            Design::Reciprocal => {
                reciprocal_spread(sample.rows, sample.pin)?.k(1.0 / (x * x), 1.0).map(|k| (k + 1.0, k / x))
            }
        };
        parameters.map_or(Ok(shared(x)), |(shape, rate)| {
            Ok(Estimate::Spread { prior: fitted(Gamma::new(shape, rate))?, errors: None })
        })
    }
}

/// The same estimate, for the reciprocal of the parameter.
fn inverted(estimate: Estimate<GammaPrior>) -> Estimate<InverseGammaPrior> {
    let invert = |Gamma { shape, rate }| InverseGamma { shape, scale: rate };
    match estimate {
        Estimate::Spread { prior, errors } => Estimate::Spread {
            prior: invert(prior),
            errors: errors.map(|errors| InverseGammaPrior {
                shape: errors.shape,
                scale: errors.rate,
                preset: None,
            }),
        },
        Estimate::Shared { parameter, member } => {
            Estimate::Shared { parameter: vec![1.0 / parameter[0]], member: member.map(invert) }
        }
    }
}

impl Estimable for InverseGammaPrior {
    fn by_likelihood(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        GammaPrior::by_likelihood(sample).map(inverted)
    }

    fn by_moments(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        GammaPrior::by_moments(sample).map(inverted)
    }
}
