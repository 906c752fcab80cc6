//! Dirichlet and beta priors, from likelihoods Π pⱼ^yⱼ.

use std::hash::Hash;
use std::marker::PhantomData;

use super::climb::{Chart, Coordinate, Surface, climb, roughly};
use super::gamma::reciprocal_spread;
use super::moments::Between;
use super::{CERTAIN, Estimable, Estimate, Sample, fitted, too_spread};
use crate::check::SHAPES;
use crate::distribution::Beta;
use crate::error::{Error, Result};
use crate::numeric::Sum;
use crate::numeric::kernel::{ln_rising_excess, ln_rising_slopes};
use crate::numeric::maximise::Taylor;
use crate::prior::{BetaPrior, Design, Dirichlet, DirichletPrior};

/// A count for each category.
trait Counts: AsRef<[f64]> + Clone + Sync {
    fn total(&self) -> f64 {
        self.as_ref().iter().sum()
    }
}
impl<T: AsRef<[f64]> + Clone + Sync> Counts for T {}

struct Shares<Row>(PhantomData<Row>);

impl<Row: Counts> Surface for Shares<Row> {
    type Row = Row;

    fn stratum(row: &Row) -> impl Hash + Eq {
        (roughly(row.as_ref()[0]), roughly(row.as_ref()[1]), roughly(row.total()))
    }

    fn taylor(&self, rows: &[(Row, f64)], natural: &[f64]) -> Taylor {
        let mut shapes: Vec<f64> = natural.iter().map(|ln| ln.exp()).collect();
        let (count, strength) = (shapes.len(), shapes.iter().sum::<f64>());
        shapes.push(strength);
        // For each category and then their total: the count, its rising factorial and that one's two slopes.
        let mut sums = vec![[0.0; 4]; count + 1];
        for (row, risks) in rows {
            let counts = row.as_ref().iter().copied().chain([row.total()]);
            for ((sums, &a), y) in sums.iter_mut().zip(&shapes).zip(counts).filter(|(_, y)| *y > 0.0) {
                let (first, second) = ln_rising_slopes(a, y);
                sums.iter_mut()
                    .zip([y, ln_rising_excess(a, y), first, second])
                    .for_each(|(sum, term)| *sum += risks * term);
            }
        }
        let [trials, rising, first, second] = sums[count];
        let mut taylor =
            Taylor { value: -rising, size: rising.abs() + trials, gradient: Vec::new(), hessian: Vec::new() };
        for (index, (&a, own)) in shapes[..count].iter().zip(&sums).enumerate() {
            let (fit, slope) = (own[0] * (a / strength).ln(), a * (own[2] - first));
            taylor.value += own[1] + fit;
            taylor.size += own[1].abs() - fit;
            taylor.gradient.push(slope);
            taylor.hessian.push(shapes[..count].iter().map(|b| -a * b * second).collect());
            taylor.hessian[index][index] += slope + a * a * own[3];
        }
        taylor
    }
}

/// An estimate for any number of categories.
enum Shapes {
    Spread(Vec<f64>, Option<Vec<Option<f64>>>),
    Shared(Vec<f64>),
}

/// The pooled or pinned shares, and whether the book has counts in one category only.
fn centre<Row: Counts>(sample: &Sample<Row>) -> Result<(Vec<f64>, bool)> {
    let count = sample.rows[0].0.as_ref().len();
    if sample.rows.iter().any(|(row, _)| row.as_ref().len() != count) {
        return Err(Error::invalid(format!(
            "the first row with data has {count} `counts`, and so must all the others"
        )));
    }
    let pooled: Vec<f64> = (0..count)
        .map(|index| Sum::of(sample.rows.iter().map(|(row, risks)| risks * row.as_ref()[index])))
        .collect();
    let one_sided = pooled.iter().filter(|&&sum| sum > 0.0).count() == 1;
    if let (Some(unseen), false) = (pooled.iter().position(|&sum| sum == 0.0), one_sided) {
        return Err(Error::invalid(format!(
            "item {unseen} of `counts` is 0 in every row, so its shape would be 0; leave it out"
        )));
    }
    let counts = sample.pin.as_ref().map_or(&pooled[..], Row::as_ref);
    Ok((counts.iter().map(|count| count / counts.total()).collect(), one_sided))
}

fn by_likelihood<Row: Counts>(sample: &Sample<Row>) -> Result<Shapes> {
    let (shares, one_sided) = centre(sample)?;
    if one_sided {
        return Ok(Shapes::Shared(shares));
    }
    let most = sample
        .rows
        .iter()
        .fold(shares[0], |most, (row, _)| most.max(row.as_ref()[0]).max(shares[0] * row.total()));
    let (pinned, least) = (sample.pin.is_some(), shares.iter().copied().fold(1.0, f64::min));
    let chart = Chart {
        strengths: (shares[0].ln() - 5.0, (100.0 * most).ln()),
        floor: (10.0 * SHAPES.start() * shares[0] / least.max(1e-3)).ln().max(SHAPES.start().ln()),
        shifted: pinned && sample.design == Design::Reciprocal,
        others: shares[1..]
            .iter()
            .map(|share| Coordinate::new((share / shares[0]).ln(), pinned, Some(0)))
            .collect(),
    };
    let peak = climb(&Shares(PhantomData), sample.rows, &chart, sample.context)?;
    let Some(errors) = peak.errors else { return Ok(Shapes::Shared(shares)) };
    let shapes: Vec<f64> = peak.natural.iter().map(|ln| ln.exp()).collect();
    let errors = errors.iter().zip(&shapes).map(|(sd, shape)| sd.map(|sd| sd * shape)).collect();
    Ok(Shapes::Spread(shapes, Some(errors)))
}

/// For a fixed number of trials. The categories' squares add, and so do their process variances.
fn by_moments<Row: Counts>(sample: &Sample<Row>) -> Result<Shapes> {
    let (shares, one_sided) = centre(sample)?;
    let category = |index: usize| {
        let cells = sample
            .rows
            .iter()
            .map(move |(row, risks)| (row.total(), row.as_ref()[index] / row.total(), *risks));
        Between::new(cells, sample.pin.as_ref().map(|_| shares[index]))
    };
    let between =
        Between { squares: (0..shares.len()).map(|index| category(index).squares).sum(), ..category(0) };
    match between.k(shares.iter().map(|share| share * (1.0 - share)).sum(), -1.0).filter(|_| !one_sided) {
        Some(k) if k < 1e-9 => Err(too_spread()),
        Some(k) => Ok(Shapes::Spread(shares.iter().map(|share| k * share).collect(), None)),
        None => Ok(Shapes::Shared(shares)),
    }
}

impl Shapes {
    fn dirichlet(self) -> Result<Estimate<DirichletPrior>> {
        Ok(match self {
            Self::Spread(shapes, errors) => Estimate::Spread {
                prior: fitted(Dirichlet::new(shapes))?,
                errors: errors
                    .map(|errors| DirichletPrior { alpha: errors.into_iter().collect(), preset: None }),
            },
            Self::Shared(shares) => {
                let alpha = shares.iter().map(|share| CERTAIN * share).collect();
                Estimate::Shared {
                    member: (!shares.contains(&0.0)).then_some(Dirichlet { alpha }),
                    parameter: shares,
                }
            }
        })
    }

    fn beta(self) -> Result<Estimate<BetaPrior>> {
        Ok(match self {
            Self::Spread(shapes, errors) => Estimate::Spread {
                prior: fitted(Beta::new(shapes[0], shapes[1]))?,
                errors: errors.map(|errors| BetaPrior { alpha: errors[0], beta: errors[1], preset: None }),
            },
            Self::Shared(shares) => {
                let member = Beta { alpha: CERTAIN * shares[0], beta: CERTAIN * shares[1] };
                Estimate::Shared {
                    member: (!shares.contains(&0.0)).then_some(member),
                    parameter: vec![shares[0]],
                }
            }
        })
    }
}

impl Estimable for DirichletPrior {
    fn by_likelihood(sample: &Sample<Vec<f64>>) -> Result<Estimate<Self>> {
        by_likelihood(sample)?.dirichlet()
    }

    fn by_moments(sample: &Sample<Vec<f64>>) -> Result<Estimate<Self>> {
        by_moments(sample)?.dirichlet()
    }
}

impl Estimable for BetaPrior {
    fn by_likelihood(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        by_likelihood(sample)?.beta()
    }

    fn by_moments(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        if sample.design == Design::Direct {
            return by_moments(sample)?.beta();
        }
        let ((shares, one_sided), between) = (centre(sample)?, reciprocal_spread(sample.rows, sample.pin)?);
        let k = between.k(between.mean * (1.0 + between.mean), 1.0).filter(|_| !one_sided);
        k.map_or(Shapes::Shared(shares), |k| Shapes::Spread(vec![k + 1.0, k * between.mean], None)).beta()
    }
}
