//! Normal priors, from each risk's mean and its known sampling variance.

use std::hash::Hash;

use super::climb::{Chart, Coordinate, Surface, climb, roughly};
use super::moments::Between;
use super::{CERTAIN, Estimable, Estimate, Sample, fitted};
use crate::distribution::Normal;
use crate::error::Result;
use crate::numeric::maximise::Taylor;
use crate::prior::{NormalKernel, NormalPrior};

/// Rows are a mean and its variance, in standard units. The coordinates are the prior's log precision and mean.
struct Means;

impl Surface for Means {
    type Row = [f64; 2];

    fn stratum(row: &[f64; 2]) -> impl Hash + Eq {
        ((4.0 * row[0]).floor() as i32, roughly(row[1]) >> 1)
    }

    fn taylor(&self, rows: &[([f64; 2], f64)], natural: &[f64]) -> Taylor {
        let (spread, mut sums) = ((-natural[0]).exp(), [0.0; 7]);
        for &([mean, variance], risks) in rows {
            let (total, gap) = (variance + spread, mean - natural[1]);
            let (z, pull, ln) = (spread / total, gap / total, total.ln());
            let (square, by_precision) = (gap * pull, 0.5 * z * (1.0 - gap * pull));
            let bend = -(1.0 - z) * by_precision - 0.5 * z * z * square;
            let terms = [
                -0.5 * (ln + square),
                1.0 + ln.abs() + square,
                by_precision,
                pull,
                bend,
                z * pull,
                -1.0 / total,
            ];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += risks * term);
        }
        let [value, size, by_precision, by_mean, pp, pm, mm] = sums;
        Taylor {
            value,
            size,
            gradient: vec![by_precision, by_mean],
            hessian: vec![vec![pp, pm], vec![pm, mm]],
        }
    }
}

fn between(sample: &Sample<NormalKernel>) -> Between {
    let cells = sample.rows.iter().map(|(row, risks)| (1.0 / row.variance, row.mean.value(), *risks));
    Between::new(cells, sample.pin.map(|pin| pin.mean.value()))
}

fn sharpest(sample: &Sample<NormalKernel>) -> f64 {
    sample.rows.iter().map(|(row, _)| row.variance).fold(f64::INFINITY, f64::min)
}

fn shared(mean: f64, sample: &Sample<NormalKernel>) -> Estimate<NormalPrior> {
    Estimate::Shared {
        parameter: vec![mean],
        member: Some(Normal { mean, variance: sharpest(sample) / CERTAIN }),
    }
}

/// The root mean square of `gaps`, each with its number of risks.
pub fn typical(gaps: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (squares, count) =
        gaps.fold((0.0, 0.0), |(squares, count), (gap, risks)| (squares + risks * gap * gap, count + risks));
    (squares / count).sqrt()
}

impl Estimable for NormalPrior {
    fn by_likelihood(sample: &Sample<NormalKernel>) -> Result<Estimate<Self>> {
        let centre = between(sample).mean;
        let gap = |row: &NormalKernel| row.mean.minus(centre.into());
        let unit =
            typical(sample.rows.iter().map(|(row, risks)| (gap(row), *risks))).max(sharpest(sample).sqrt());
        let rows: Vec<_> = sample
            .rows
            .iter()
            .map(|(row, risks)| ([gap(row) / unit, row.variance / unit / unit], *risks))
            .collect();
        let chart = Chart {
            strengths: (-2.0, (100.0 * unit * unit / sharpest(sample)).ln()),
            floor: -60.0,
            shifted: false,
            others: vec![Coordinate::new(0.0, sample.pin.is_some(), None)],
        };
        let peak = climb(&Means, &rows, &chart, sample.context)?;
        let Some(errors) = peak.errors else { return Ok(shared(centre, sample)) };
        let prior =
            fitted(Normal::new(centre + unit * peak.natural[1], unit * unit * (-peak.natural[0]).exp()))?;
        let [mean, sd, variance] = [(1, unit), (0, 0.5 * prior.sd()), (0, prior.variance)]
            .map(|(index, slope)| errors[index].map(|sd| sd * slope));
        Ok(Estimate::Spread { prior, errors: Some(Self { mean, sd, variance, preset: None }) })
    }

    fn by_moments(sample: &Sample<NormalKernel>) -> Result<Estimate<Self>> {
        let between = between(sample);
        let spread = |variance| {
            Ok(Estimate::Spread { prior: fitted(Normal::new(between.mean, variance))?, errors: None })
        };
        between.vhm(1.0, 0.0).map_or_else(|| Ok(shared(between.mean, sample)), spread)
    }
}
