//! The highest peak of a marginal likelihood, compared with its limit at no spread.
//!
//! The likelihood can have two peaks when exposures are very uneven. So its profile in the prior's strength is
//! scanned on a thinned book, and each peak found there is then climbed on the whole one.

use std::hash::Hash;
use std::ops::RangeInclusive;

use hashbrown::HashMap;

use super::{in_blocks, too_spread};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::maximise::{Summit, Taylor, maximise};
use crate::numeric::{Unsolved, Wide, softplus};

/// A family's log marginal likelihood, up to a constant, in natural coordinates: one for each parameter, mostly
/// its log.
pub trait Surface: Sync {
    type Row: Clone + Sync;

    /// A label that rows of much the same size and outcome share.
    fn stratum(row: &Self::Row) -> impl Hash + Eq;

    /// The sum over `rows`, each with its number of risks.
    fn taylor(&self, rows: &[(Self::Row, f64)], natural: &[f64]) -> Taylor;
}

/// The leading bits of a number, which tell apart values that differ by an eighth.
pub fn roughly(x: f64) -> u16 {
    (x.to_bits() >> 49) as u16
}

/// The coordinates of the search. The first is the log of the prior's strength, and the rest stay put as it grows.
pub struct Chart {
    /// The strengths worth scanning; beyond the second, no risk has a credibility over about 1%.
    pub strengths: (f64, f64),
    /// The least strength that the family allows.
    pub floor: f64,
    /// Whether the first parameter is 1 more than the strength, as under a pinned reciprocal mean.
    pub shifted: bool,
    /// The other coordinates.
    pub others: Vec<Coordinate>,
}

/// A coordinate other than the strength.
pub struct Coordinate {
    pub start: f64,
    pub bounds: RangeInclusive<f64>,
    /// The coordinate that is added to this one to make it natural.
    pub tied: Option<usize>,
}

impl Coordinate {
    pub fn new(start: f64, pinned: bool, tied: Option<usize>) -> Self {
        let reach = if pinned { 0.0 } else { 300.0 };
        Self { start, bounds: start - reach..=start + reach, tied }
    }
}

impl Chart {
    fn natural(&self, point: &[f64]) -> Vec<f64> {
        let others = self
            .others
            .iter()
            .zip(&point[1..])
            .map(|(other, x)| x + other.tied.map_or(0.0, |tied| point[tied]));
        [if self.shifted { softplus(point[0]) } else { point[0] }].into_iter().chain(others).collect()
    }

    /// The slope of the first natural coordinate.
    fn slope(&self, point: &[f64]) -> f64 {
        if self.shifted { Wide::exp(point[0]).probability().p } else { 1.0 }
    }

    /// Turns derivatives by natural coordinates into derivatives by these.
    fn pull(&self, point: &[f64], derivatives: &mut [f64]) {
        derivatives[0] *= self.slope(point);
        for (index, other) in self.others.iter().enumerate() {
            other.tied.inspect(|&tied| derivatives[tied] += derivatives[index + 1]);
        }
    }

    fn chain(&self, point: &[f64], mut taylor: Taylor) -> Taylor {
        let bend = taylor.gradient[0] * self.slope(point) * (1.0 - self.slope(point));
        self.pull(point, &mut taylor.gradient);
        for _ in 0..2 {
            taylor.hessian.iter_mut().for_each(|row| self.pull(point, row));
            taylor.hessian = (0..point.len())
                .map(|column| taylor.hessian.iter().map(|row| row[column]).collect())
                .collect();
        }
        taylor.hessian[0][0] += bend;
        taylor
    }

    fn bounds(&self, strength: RangeInclusive<f64>) -> Vec<RangeInclusive<f64>> {
        [strength].into_iter().chain(self.others.iter().map(|other| other.bounds.clone())).collect()
    }

    /// The standard error of each natural coordinate, from the inverse Hessian; `None` for one held at a bound.
    fn errors(&self, summit: &Summit) -> Vec<Option<f64>> {
        let (point, size) = (&summit.point, summit.point.len());
        let is_free = |&index: &usize| {
            index == 0
                || ![self.others[index - 1].bounds.start(), self.others[index - 1].bounds.end()]
                    .contains(&&point[index])
        };
        let free: Vec<usize> = (0..size).filter(is_free).collect();
        let error = |index: usize| {
            let mut slopes: Vec<f64> = (0..size).map(|other| f64::from(other == index)).collect();
            self.pull(point, &mut slopes);
            let solved = summit.taylor.solve(&free, 0.0, &slopes)?;
            Some(solved.iter().zip(&slopes).map(|(x, slope)| x * slope).sum::<f64>().sqrt())
                .filter(|sd| sd.is_normal())
        };
        (0..size).map(error).collect()
    }
}

/// Where the likelihood is highest.
pub struct Peak {
    /// The natural coordinates.
    pub natural: Vec<f64>,
    /// Their standard errors. `None` if the peak is the limit of no spread.
    pub errors: Option<Vec<Option<f64>>>,
}

/// A few rows of each stratum, standing for all its risks.
fn thinned<S: Surface>(rows: &[(S::Row, f64)]) -> Vec<(S::Row, f64)> {
    const KEPT: usize = 6;
    let (mut strata, mut kept) = (HashMap::new(), Vec::new());
    for row in rows {
        let (count, kept_risks, all_risks) = strata.entry(S::stratum(&row.0)).or_insert((0, 0.0, 0.0));
        *all_risks += row.1;
        if *count < KEPT || rows.len() <= 2000 {
            (*count, *kept_risks) = (*count + 1, *kept_risks + row.1);
            kept.push(row);
        }
    }
    kept.into_iter()
        .map(|row| (row.0.clone(), strata[&S::stratum(&row.0)], row.1))
        .map(|(row, (_, kept, all), risks)| (row, risks * (all / kept)))
        .collect()
}

pub fn climb<S: Surface>(
    surface: &S,
    rows: &[(S::Row, f64)],
    chart: &Chart,
    context: &Context,
) -> Result<Peak> {
    let height = |rows: &[(S::Row, f64)], point: &[f64]| -> Result<Taylor> {
        let natural = chart.natural(point);
        let blocks = in_blocks(rows, context, |_, block| Ok(surface.taylor(block, &natural)))?;
        Ok(chart.chain(point, blocks.into_iter().reduce(|sum, block| sum.plus(&block)).ok_or(Unsolved)?))
    };
    let few = thinned::<S>(rows);
    let (rough, exact) = (|point: &[f64]| height(&few, point), |point: &[f64]| height(rows, point));

    let (weakest, strongest) = (chart.strengths.0.max(chart.floor), chart.strengths.1.max(chart.floor + 2.0));
    if !(strongest - weakest).is_finite() || chart.others.iter().any(|other| !other.start.is_finite()) {
        return Err(Unsolved.into());
    }
    let steps = (strongest - weakest).ceil().clamp(2.0, 60.0);
    let mut point: Vec<f64> = [0.0].into_iter().chain(chart.others.iter().map(|other| other.start)).collect();
    let mut profile = Vec::new();
    for step in 0..=steps as u32 {
        let strength = strongest - (strongest - weakest) * f64::from(step) / steps;
        // A coordinate that ran off along a plateau might not find its way back.
        point[1..]
            .iter_mut()
            .zip(&chart.others)
            .for_each(|(x, other)| *x = x.clamp(other.start - 6.0, other.start + 6.0));
        let summit = maximise(&rough, point, &chart.bounds(strength..=strength), (0.03, 12))?;
        point = summit.point.clone();
        profile.push(summit);
    }

    let far = strongest + 45.0;
    let limit = maximise(&exact, profile[0].point.clone(), &chart.bounds(far..=far), (1e-7, 100))?;
    let value =
        |index: usize| profile.get(index).map_or(f64::NEG_INFINITY, |summit: &Summit| summit.taylor.value);
    let is_peak =
        |&index: &usize| value(index) > value(index.wrapping_sub(1)) && value(index) >= value(index + 1);
    let mut starts: Vec<usize> = (0..profile.len()).filter(is_peak).collect();
    starts.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
    starts.truncate(3);

    let (ceiling, mut best) = (strongest + 12.0, None::<Summit>);
    let (bounds, beats) = (chart.bounds(chart.floor..=ceiling), |summit: &Summit, other: &Summit| {
        summit.taylor.value > other.taylor.value + 10.0 * other.taylor.noise()
    });
    // Thinning can hide a shallow peak at a great strength, so if all else fails the climb starts from there.
    let last_resort = (!starts.contains(&0)).then_some(0);
    for (turn, start) in starts.iter().copied().chain(last_resort).enumerate() {
        if turn == starts.len() && best.is_some() {
            break;
        }
        let summit = maximise(&exact, profile[start].point.clone(), &bounds, (1e-9, 100))?;
        if summit.point[0] < ceiling && beats(&summit, best.as_ref().unwrap_or(&limit)) {
            best = Some(summit);
        }
    }
    match best {
        Some(summit) if summit.point[0] <= chart.floor => Err(too_spread()),
        Some(summit) if summit.converged => {
            let errors = chart.errors(&summit);
            // A point that does not curve down in every direction is on a slope or a ridge.
            errors[0].ok_or(Unsolved)?;
            Ok(Peak { natural: chart.natural(&summit.point), errors: Some(errors) })
        }
        None if limit.converged => Ok(Peak { natural: chart.natural(&limit.point), errors: None }),
        _ => Err(Unsolved.into()),
    }
}
