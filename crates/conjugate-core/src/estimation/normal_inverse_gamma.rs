//! Normal-inverse-gamma priors. The book is homogeneous if the risks' means do not differ; their variances may.

use std::hash::Hash;

use hashbrown::HashMap;

use super::climb::{Chart, Coordinate, Surface, climb, roughly};
use super::gamma::{Term, reciprocal_spread};
use super::moments::Between;
use super::normal::typical;
use super::{CERTAIN, Estimable, Estimate, Sample, fitted, peakless, too_spread};
use crate::distribution::InverseGamma;
use crate::error::{Code, Error, Result};
use crate::numeric::Sum;
use crate::numeric::maximise::Taylor;
use crate::prior::{NormalInverseGamma, NormalInverseGammaKernel as Kernel, NormalInverseGammaPrior};

/// The shape that stands for one variance shared by all risks.
const SHARED_VARIANCE: f64 = 1e9;

/// Rows are a count, a mean and half the squares about it, in standard units. The coordinates are ln kappa, the
/// mean, ln shape and ln scale.
struct Joint;

impl Surface for Joint {
    type Row = [f64; 3];

    fn stratum(row: &[f64; 3]) -> impl Hash + Eq {
        (roughly(row[0]) >> 3, (2.0 * row[1]).floor() as i32, roughly(row[2]) >> 3)
    }

    fn taylor(&self, rows: &[([f64; 3], f64)], natural: &[f64]) -> Taylor {
        let [kappa, a, b] = [0, 2, 3].map(|index| natural[index].exp());
        let (prior, mut sums, mut hessian) = ((a, b, (a / b).ln()), [0.0; 6], [[0.0; 4]; 4]);
        for &([n, mean, squares], risks) in rows {
            // Kappa and the mean act through e, which adds the gap between the means to the squares.
            let (z, rest, gap) = (n / (n + kappa), kappa / (n + kappa), mean - natural[1]);
            let (weight, penalty) = (n * rest, 0.5 * (n / kappa).ln_1p());
            let e = squares + 0.5 * weight * gap * gap;
            let (e_k, e_m) = (0.5 * weight * z * gap * gap, -weight * gap);
            let (term, inverse) = (Term::new(prior, [0.5 * n, e]), 1.0 / (b + e));
            let by_e = -(a + 0.5 * n) * inverse;
            let (ee, ea, eb) = (-by_e * inverse, -a * inverse, -by_e * b * inverse);
            let first = [
                term.value - penalty,
                term.size + penalty,
                0.5 * z + by_e * e_k,
                by_e * e_m,
                term.gradient[0],
                term.gradient[1],
            ];
            let second = [
                [
                    by_e * e_k * (z - rest) + ee * e_k * e_k - 0.5 * z * rest,
                    by_e * z * e_m + ee * e_k * e_m,
                    ea * e_k,
                    eb * e_k,
                ],
                [0.0, by_e * weight + ee * e_m * e_m, ea * e_m, eb * e_m],
                [0.0, 0.0, term.hessian[0], term.hessian[1]],
                [0.0, 0.0, 0.0, term.hessian[2]],
            ];
            let totals = sums.iter_mut().chain(hessian.as_flattened_mut());
            totals
                .zip(first.iter().chain(second.as_flattened()))
                .for_each(|(sum, term)| *sum += risks * term);
        }
        let hessian =
            (0..4).map(|i| (0..4).map(|j| hessian[usize::min(i, j)][usize::max(i, j)]).collect()).collect();
        Taylor { value: sums[0], size: sums[1], gradient: sums[2..].to_vec(), hessian }
    }
}

/// A risk's own squares as a gamma likelihood, with its number of risks.
type Squares = ([f64; 2], f64);

/// The spread of the risks' means, each risk's own squares, and their pooled variance.
fn pooled(sample: &Sample<Kernel>) -> Result<(Between, Vec<Squares>, f64)> {
    let repeated = sample.rows.iter().filter(|(row, _)| row.kappa > 1.0);
    let within: Vec<_> = repeated.map(|(row, risks)| ([row.shape - 0.5, row.scale], *risks)).collect();
    let [freedom, squares] = [0, 1].map(|part| Sum::of(within.iter().map(|(row, risks)| risks * row[part])));
    if squares == 0.0 {
        let needs = "the spread within risks cannot be told from that between them; some risk needs two values that differ";
        return Err(Error::invalid(needs));
    }
    let cells = sample.rows.iter().map(|(row, risks)| (row.kappa, row.mean.value(), *risks));
    Ok((Between::new(cells, sample.pin.map(|pin| pin.mean.value())), within, squares / freedom))
}

/// Risks with no spread of their own make the likelihood unbounded as the scale falls to 0, at any shape below this:
/// those at one value if the mean moves there, or all of them if kappa falls too.
fn least_bounded_shape(rows: &[([f64; 3], f64)]) -> f64 {
    let (mut at_value, mut repeats, mut spread) = (HashMap::<_, [f64; 2]>::new(), 0.0, 0.0);
    for &([n, mean, squares], risks) in rows {
        if squares > 0.0 {
            spread += risks;
        } else {
            let [values, count] = at_value.entry(mean.to_bits()).or_default();
            (*values, *count, repeats) = (*values + risks * n, *count + risks, repeats + risks * (n - 1.0));
        }
    }
    let all: f64 = rows.iter().map(|row| row.1).sum();
    let by_mean = at_value.values().map(|[values, count]| 0.5 * values / (all - count));
    by_mean.fold((0.5 * repeats / spread - 0.5).max(0.0), f64::max)
}

fn shared(mean: f64, shape: f64, scale: f64) -> Estimate<NormalInverseGammaPrior> {
    let member = NormalInverseGamma { mean, kappa: CERTAIN, variance: InverseGamma { shape, scale } };
    Estimate::Shared { parameter: vec![mean], member: Some(member) }
}

impl Estimable for NormalInverseGammaPrior {
    fn by_likelihood(sample: &Sample<Kernel>) -> Result<Estimate<Self>> {
        let (Between { mean: centre, .. }, _, variance) = pooled(sample)?;
        let gap = |row: &Kernel| row.mean.minus(centre.into());
        let unit =
            typical(sample.rows.iter().map(|(row, risks)| (gap(row), *risks))).max(0.01 * variance.sqrt());
        let rows: Vec<_> = sample
            .rows
            .iter()
            .map(|(row, risks)| ([row.kappa, gap(row) / unit, row.scale / unit / unit], *risks))
            .collect();
        let (within, most) =
            ((variance / unit / unit).ln(), rows.iter().fold(1.0, |most: f64, (row, _)| most.max(row[0])));
        let least = (1.05 * least_bounded_shape(&rows)).ln().clamp(-7.0, SHARED_VARIANCE.ln() - 1.0);
        let shape =
            Coordinate { start: least.max(0.0) + 1.0, bounds: least..=SHARED_VARIANCE.ln(), tied: None };
        let chart = Chart {
            strengths: (within.min(0.0) - 3.0, (100.0 * most).ln()),
            floor: within.min(0.0) - 40.0,
            shifted: false,
            others: vec![
                Coordinate::new(0.0, sample.pin.is_some(), None),
                shape,
                Coordinate::new(within, false, Some(2)),
            ],
        };
        let has_ties = rows.iter().any(|([n, _, squares], _)| *n > 1.0 && *squares == 0.0);
        let peak = match climb(&Joint, &rows, &chart, sample.context) {
            Ok(peak) if peak.natural[2] > least => peak,
            Err(error) if !has_ties || error.code() == Code::Cancelled => return Err(error),
            _ if has_ties => return Err(peakless("some risks' values are all the same")),
            _ => return Err(too_spread()),
        };
        let (mean, [kappa, shape, scale]) =
            (centre + unit * peak.natural[1], [0, 2, 3].map(|index| peak.natural[index].exp()));
        let scale = scale * unit * unit;
        let Some(errors) = peak.errors else { return Ok(shared(mean, shape, scale)) };
        let prior = fitted(NormalInverseGamma::new(mean, kappa, shape, scale))?;
        // With one variance for all, neither its shape nor its scale is determined.
        let error = |index: usize, slope: f64| {
            errors[index].map(|sd| sd * slope).filter(|_| index < 2 || shape < 1e-3 * SHARED_VARIANCE)
        };
        let errors = Self {
            mean: error(1, unit),
            kappa: error(0, kappa),
            shape: error(2, shape),
            scale: error(3, scale),
            preset: None,
        };
        Ok(Estimate::Spread { prior, errors: Some(errors) })
    }

    fn by_moments(sample: &Sample<Kernel>) -> Result<Estimate<Self>> {
        let (between, within, variance) = pooled(sample)?;
        let k = reciprocal_spread(&within, None)?
            .k(variance * variance, 1.0)
            .unwrap_or(SHARED_VARIANCE)
            .min(SHARED_VARIANCE);
        let (mean, shape, scale) = (between.mean, k + 1.0, k * variance);
        let spread = |kappa| {
            Ok(Estimate::Spread {
                prior: fitted(NormalInverseGamma::new(mean, kappa, shape, scale))?,
                errors: None,
            })
        };
        between.k(variance, 0.0).map_or(Ok(shared(mean, shape, scale)), spread)
    }
}
