//! Pareto priors, from each risk's count and maximum.
//!
//! The likelihood has a corner at each maximum and peaks at one of them, so the search is over those. A corner
//! gives the minimum no standard error.

use super::moments::Between;
use super::{CERTAIN, Estimable, Estimate, Sample, fitted};
use crate::distribution::{Pareto, ln_ratio};
use crate::error::{Error, Result};
use crate::numeric::root;
use crate::prior::ParetoPrior;

fn shared(sample: &Sample<[f64; 2]>) -> Result<Estimate<ParetoPrior>> {
    let minimum = sample.rows.iter().map(|(row, _)| row[1]).fold(0.0, f64::max);
    if minimum == 0.0 {
        return Err(Error::invalid("every value is 0, which no prior can explain; send a value above 0"));
    }
    Ok(Estimate::Shared { parameter: vec![minimum], member: Some(Pareto { shape: CERTAIN, minimum }) })
}

/// The distinct values of the rows' `part`, rising, each with its risks and its values.
fn distinct(sample: &Sample<[f64; 2]>, part: usize) -> Vec<[f64; 3]> {
    let mut all: Vec<_> =
        sample.rows.iter().map(|(row, risks)| [row[part], *risks, risks * row[0]]).collect();
    all.sort_by(|a, b| a[0].total_cmp(&b[0]));
    all.dedup_by(|later, earlier| {
        let same = later[0] == earlier[0];
        if same {
            *earlier = [earlier[0], earlier[1] + later[1], earlier[2] + later[2]];
        }
        same
    });
    all
}

impl Estimable for ParetoPrior {
    fn by_likelihood(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        let (counts, maxima) = (distinct(sample, 0), distinct(sample, 1));
        // Stepping down from the largest maximum: the minimum, Σ ln(maximum/minimum)⁺, and what the uniforms gain.
        let (mut above, mut below) = (0.0, maxima.iter().map(|maximum| maximum[2]).sum::<f64>());
        let (mut excess, mut gain, mut corners) = (0.0, 0.0, Vec::new());
        for pair in maxima.windows(2).rev().filter(|pair| pair[0][0] > 0.0) {
            let step = ln_ratio(pair[1][0], pair[0][0]);
            (above, below) = (above + pair[1][1], below - pair[1][2]);
            (excess, gain) = (excess + above * step, gain + below * step);
            corners.push([pair[0][0], excess, gain]);
        }
        let over_counts =
            |term: &dyn Fn(f64) -> f64| counts.iter().map(|&[n, risks, _]| risks * term(n)).sum::<f64>();
        let best_at = |index: usize| -> Result<(f64, f64, usize)> {
            sample.context.proceed()?;
            let [_, excess, gain] = corners[index];
            let fall = |ln: f64| Ok(ln + (excess / over_counts(&|n| n / (ln.exp() + n))).ln());
            let shape = root::search(fall, 0.0, 1.0, 1e-13)?.exp();
            Ok((gain - shape * excess - over_counts(&|n| (n / shape).ln_1p()), shape, index))
        };
        let (mut range, mut best) = (0..corners.len(), (1e-10, 0.0, usize::MAX));
        while !range.is_empty() {
            let stride = if range.len() * counts.len() < 20_000 { 1 } else { range.len().div_ceil(64) };
            let tried = range.clone().step_by(stride).map(best_at).collect::<Result<Vec<_>>>()?;
            let top = tried.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(best);
            best = if top.0 > best.0 { top } else { best };
            range = if stride == 1 {
                0..0
            } else {
                top.2.saturating_sub(3 * stride)..corners.len().min(top.2 + 3 * stride)
            };
        }
        let (shape, Some(&[minimum, ..])) = (best.1, corners.get(best.2)) else { return shared(sample) };
        let information = over_counts(&|n| n * (n + 2.0 * shape) / (shape + n).powi(2));
        let errors = Self { shape: Some(shape / information.sqrt()), minimum: None, preset: None };
        Ok(Estimate::Spread { prior: fitted(Pareto::new(shape, minimum))?, errors: Some(errors) })
    }

    /// maximum × (n + 1)/n is unbiased for the upper end, with a variance of its square over n(n + 2).
    fn by_moments(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        let cells =
            sample.rows.iter().map(|&([n, maximum], risks)| (n * (n + 2.0), maximum * (n + 1.0) / n, risks));
        let between = Between::new(cells, None);
        let Some(vhm) = between.vhm(between.mean.powi(2), 1.0) else { return shared(sample) };
        let shape = 1.0 + (1.0 + between.mean.powi(2) / vhm).sqrt();
        Ok(Estimate::Spread {
            prior: fitted(Pareto::new(shape, between.mean * (shape - 1.0) / shape))?,
            errors: None,
        })
    }
}
