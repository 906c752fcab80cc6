//! Dirichlet and beta priors, from likelihoods Π pⱼ^yⱼ.

use std::borrow::Cow;
use std::hash::Hash;
use std::marker::PhantomData;

use super::adjustment::{
    Adjustment, balancing_mean, finite_mean_peak, half_event, widened, widened_reciprocal,
};
use super::coordinates::{Coordinate, Coordinates};
use super::moments::{Between, reciprocal_spread};
use super::rising::{Rising, Risings};
use super::search::{Best, LogLikelihood, Peak, Rows, Search, roughly};
use super::{CERTAIN, Estimable, Estimate, Sample, Shared, fitted, too_spread};
use crate::check::SHAPES;
use crate::distribution::{Beta, Dirichlet};
use crate::error::{Error, Result};
use crate::family::UnitMean;
use crate::numeric::Sum;
use crate::numeric::density::{deviance, digamma_remainders};
use crate::numeric::maximise::Taylor;

/// A count for each category.
trait Counts: AsRef<[f64]> + AsMut<[f64]> + Clone + Sync {
    fn total(&self) -> f64 {
        self.as_ref().iter().sum()
    }
}

impl<T: AsRef<[f64]> + AsMut<[f64]> + Clone + Sync> Counts for T {}

/// The likelihood of a book. The natural coordinates are the logs of the shapes.
struct Shares<Row>(PhantomData<Row>);

fn shapes_at(natural: &[f64]) -> Vec<f64> {
    natural.iter().map(|ln| ln.exp()).collect()
}

impl<Row: Counts> LogLikelihood for Shares<Row> {
    type Row = Row;

    fn stratum(row: &Row) -> impl Hash + Eq {
        // Three counts have many more combinations than two, so each is told apart less finely.
        [row.as_ref()[0], row.as_ref()[1], row.total()].map(|count| roughly(count) >> 1)
    }

    fn taylor(&self, rows: &Rows<Self>, natural: &[f64]) -> Taylor {
        let mut shapes = shapes_at(natural);
        let count = shapes.len();
        let strength = shapes.total();
        shapes.push(strength);
        // For each category and then their total: the count, its rising factorial and that one's two slopes.
        let mut sums = vec![[0.0; 4]; count + 1];
        let mut risings: Vec<_> = shapes.iter().map(|&shape| Risings::new(shape, rows.len())).collect();
        for (row, risks) in rows {
            let counts = row.as_ref().iter().copied().chain([row.total()]);
            for ((sums, risings), y) in sums.iter_mut().zip(&mut risings).zip(counts) {
                let Rising { excess, first, second } = risings.at(y);
                for (sum, term) in sums.iter_mut().zip([y, excess, first, second]) {
                    *sum += risks * term;
                }
            }
        }
        let [trials, all_rising, all_first, all_second] = sums[count];
        let mut taylor = Taylor::constant(-all_rising, count);
        taylor.size += trials;
        for (index, (&a, &[y, rising, first, second])) in shapes[..count].iter().zip(&sums).enumerate() {
            let fit = y * (a / strength).ln();
            let slope = a * (first - all_first);
            taylor.value += rising + fit;
            taylor.size += rising.abs() - fit;
            taylor.gradient[index] = slope;
            taylor.hessian[index] = shapes[..count].iter().map(|b| -a * b * all_second).collect();
            taylor.hessian[index][index] += slope + a * a * second;
        }
        taylor
    }

    fn along_ridge(&self, rows: &Rows<Self>, natural: &[f64]) -> [f64; 2] {
        let shapes = shapes_at(natural);
        let strength = shapes.total();
        let derivatives = |row: &Row| {
            let trials = row.total();
            let (first, second) = digamma_remainders(strength, trials);
            let mut slope = -strength * first;
            let mut bend = -strength * strength * second;
            for (&a, &y) in shapes.iter().zip(row.as_ref()) {
                let expected = trials * (a / strength);
                let gap = (y - expected) / (a + expected);
                let (first, second) = digamma_remainders(a, y);
                slope += a * (first - deviance(1.0, (a + y) / (a + expected), gap));
                bend += a * a * (second + gap * gap / (a + y));
            }
            [slope, slope + bend]
        };
        Sum::weighted(rows.iter().map(|(row, risks)| (derivatives(row), *risks)))
    }
}

/// A sample made ready for a search.
struct Book<'a, Row: Counts> {
    sample: &'a Sample<'a, Row>,
    /// The sample's rows, with half a count spread over them in each category that has none.
    rows: Cow<'a, [(Row, f64)]>,
    /// The sample's count in each category.
    pooled: Vec<f64>,
    /// The pooled or pinned shares of `rows`.
    shares: Vec<f64>,
}

fn shares_of(counts: &[f64]) -> Vec<f64> {
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| count / total).collect()
}

impl<'a, Row: Counts> Book<'a, Row> {
    fn new(sample: &'a Sample<Row>) -> Result<Self> {
        let count = sample.rows[0].0.as_ref().len();
        if sample.rows.iter().any(|(row, _)| row.as_ref().len() != count) {
            return Err(Error::invalid(format!(
                "the first row with data has {count} `counts`, and so must all the others"
            )));
        }
        let pool = |index: usize| Sum::of(sample.rows.iter().map(|(row, risks)| risks * row.as_ref()[index]));
        let pooled: Vec<f64> = (0..count).map(pool).collect();
        let pinned = sample.pin.as_ref().map(|pin| shares_of(pin.as_ref()));
        let trials = pooled.total();
        let mut rows = Cow::Borrowed(sample.rows);
        let mut filled = pooled.clone();
        for unseen in (0..count).filter(|&index| pooled[index] == 0.0) {
            filled[unseen] = half_event(pinned.as_ref().map(|shares| shares[unseen] * trials));
            for ((row, _), (seen, _)) in rows.to_mut().iter_mut().zip(sample.rows) {
                row.as_mut()[unseen] = filled[unseen] * (seen.total() / trials);
            }
        }
        Ok(Self { sample, rows, pooled, shares: pinned.unwrap_or_else(|| shares_of(&filled)) })
    }

    fn is_pinned(&self) -> bool {
        self.sample.pin.is_some()
    }

    /// The estimate where the likelihood is highest at a share of 0, which no prior has.
    fn at_boundary(&self) -> Option<Result<Estimate<Dirichlet>>> {
        let unseen = self.pooled.iter().position(|&sum| sum == 0.0).filter(|_| !self.is_pinned())?;
        Some(match self.pooled.iter().filter(|&&sum| sum > 0.0).count() {
            1 => Ok(shared(shares_of(&self.pooled))),
            _ => Err(Error::invalid(format!(
                "item {unseen} of `counts` is 0 in every row, so its shape would be 0; leave it out, or use `adjusted`"
            ))),
        })
    }

    fn search(&self) -> Result<Search<'_, Shares<Row>>> {
        let first = self.shares[0];
        let sizes = self.rows.iter().map(|(row, _)| row.as_ref()[0].max(first * row.total()));
        let rarest = self.shares.iter().copied().fold(1.0, f64::min);
        let odds = |share: &f64| Coordinate::new((share / first).ln(), self.is_pinned(), Some(0));
        let coordinates = Coordinates {
            scanned: first.ln() - 5.0..=(100.0 * sizes.fold(first, f64::max)).ln(),
            floor: (10.0 * SHAPES.start() * first / rarest.max(1e-3)).max(*SHAPES.start()).ln(),
            shifted: self.is_pinned() && self.sample.unit_mean == UnitMean::Reciprocal,
            others: self.shares[1..].iter().map(odds).collect(),
        };
        Search::new(Shares(PhantomData), &self.rows, coordinates, self.sample.cancellation)
    }

    fn by_likelihood(&self, search: &Search<Shares<Row>>) -> Result<Estimate<Dirichlet>> {
        match search.best()? {
            Best::Peak(peak) => spread(shapes_at(&peak.natural), &peak),
            Best::Limit(_) => Ok(shared(self.shares.clone())),
        }
    }

    /// The adjusted fit, given its shapes and the peak that they came from.
    fn adjusted(
        &self,
        search: &Search<Shares<Row>>,
        shapes: Vec<f64>,
        peak: &Peak,
    ) -> Result<Estimate<Dirichlet>> {
        let estimate = spread(shapes.iter().map(|shape| shape.max(*SHAPES.start())).collect(), peak)?;
        Ok(match self.at_boundary() {
            Some(boundary) => estimate.beside(boundary),
            None if search.shows_spread(peak) => estimate,
            None => estimate.beside(self.by_likelihood(search)),
        })
    }
}

/// The adjusted fit for a fixed number of trials, where the strength is the sum of the shapes.
fn adjusted_direct<Row: Counts>(sample: &Sample<Row>) -> Result<Estimate<Dirichlet>> {
    let book = Book::new(sample)?;
    let search = book.search()?;
    let count = book.shares.len();
    let commonest = (0..count).max_by(|&a, &b| book.shares[a].total_cmp(&book.shares[b]));
    let others: f64 =
        (0..count).filter(|&index| Some(index) != commonest).map(|index| book.shares[index]).sum();
    let adjustment = Adjustment {
        information_weight: Adjustment::weight_of_means(count - 1, book.is_pinned()),
        information_offset: 1.0,
        least_size: 1.0 / others,
        least_strength: 0.0,
    };
    let penalty = |rows: &[(Row, f64)], natural: &[f64]| {
        let shapes = shapes_at(natural);
        let curve = adjustment.at(rows.iter().map(|(row, risks)| (row.total(), *risks)), shapes.total());
        // The log strength has these shares for its slopes.
        let shares = shares_of(&shapes);
        let mut taylor = Taylor::constant(curve.value, count);
        for (index, share) in shares.iter().enumerate() {
            taylor.gradient[index] = curve.slope * share;
            taylor.hessian[index] =
                shares.iter().map(|other| (curve.curvature - curve.slope) * share * other).collect();
            taylor.hessian[index][index] += curve.slope * share;
        }
        taylor
    };
    let peak = search.penalised(&penalty, 0, f64::NEG_INFINITY)?;
    let mut shapes = shapes_at(&peak.natural);
    if !book.is_pinned() {
        let k = widened(book.rows.iter().map(|(row, risks)| (row.total(), *risks)), shapes.total());
        for (index, shape) in shapes.iter_mut().enumerate() {
            let risks = book.rows.iter().map(|(row, risks)| (row.total(), row.as_ref()[index], *risks));
            *shape = k * balancing_mean(risks, k);
        }
    }
    book.adjusted(&search, shapes, &peak)
}

/// The adjusted fit for a fixed number of successes, where the mean count is beta/(alpha − 1).
fn adjusted_reciprocal(sample: &Sample<[f64; 2]>) -> Result<Estimate<Dirichlet>> {
    let book = Book::new(sample)?;
    let search = book.search()?;
    let climb = |least_strength: f64, least: f64| {
        let adjustment = Adjustment {
            information_weight: Adjustment::weight_of_means(1, book.is_pinned()),
            information_offset: 0.0,
            least_size: (book.shares[0] / book.shares[1]).max(1.0),
            least_strength,
        };
        let penalty = |rows: &[([f64; 2], f64)], natural: &[f64]| {
            adjustment.at(rows.iter().map(|&([y, _], risks)| (y, risks)), natural[0].exp()).along(0, 2)
        };
        search.penalised(&penalty, 0, least)
    };
    if book.is_pinned() {
        let peak = climb(1.0, f64::NEG_INFINITY)?;
        return book.adjusted(&search, shapes_at(&peak.natural), &peak);
    }
    let peak = finite_mean_peak(0, climb)?;
    book.adjusted(&search, widened_reciprocal(&book.rows, &peak, 1.0, 0.0).into(), &peak)
}

fn by_likelihood<Row: Counts>(sample: &Sample<Row>) -> Result<Estimate<Dirichlet>> {
    let book = Book::new(sample)?;
    book.at_boundary().unwrap_or_else(|| book.by_likelihood(&book.search()?))
}

/// For a fixed number of trials. The categories' squares add, and so do their process variances.
fn moments_direct<Row: Counts>(sample: &Sample<Row>) -> Result<Estimate<Dirichlet>> {
    let book = Book::new(sample)?;
    if let Some(boundary) = book.at_boundary() {
        return boundary;
    }
    let shares = book.shares;
    let category = |index: usize| {
        let cell = move |(row, risks): &(Row, f64)| (row.total(), row.as_ref()[index] / row.total(), *risks);
        Between::new(sample.rows.iter().map(cell), sample.pin.as_ref().map(|_| shares[index]))
    };
    let squares = (0..shares.len()).map(|index| category(index).squares).sum();
    let process = shares.iter().map(|share| share * (1.0 - share)).sum();
    match (Between { squares, ..category(0) }).k(process, -1.0) {
        Some(k) if k < 1e-9 => Err(too_spread()),
        Some(k) => Ok(Estimate::spread(member(shares.iter().map(|share| k * share).collect())?, None)),
        None => Ok(shared(shares)),
    }
}

fn moments_reciprocal(sample: &Sample<[f64; 2]>) -> Result<Estimate<Dirichlet>> {
    let book = Book::new(sample)?;
    if let Some(boundary) = book.at_boundary() {
        return boundary;
    }
    let between = reciprocal_spread(sample.rows, sample.pin)?;
    match between.k(between.mean * (1.0 + between.mean), 1.0) {
        Some(k) => Ok(Estimate::spread(member(vec![k + 1.0, k * between.mean])?, None)),
        None => Ok(shared(book.shares)),
    }
}

fn member(shapes: Vec<f64>) -> Result<Dirichlet> {
    fitted(Dirichlet::new(shapes))
}

fn spread(shapes: Vec<f64>, peak: &Peak) -> Result<Estimate<Dirichlet>> {
    let errors = peak.errors.iter().zip(&shapes).map(|(sd, shape)| sd.map(|sd| sd * shape)).collect();
    Ok(Estimate::spread(member(shapes)?, Some(errors)))
}

fn shared(shares: Vec<f64>) -> Estimate<Dirichlet> {
    let alpha = shares.iter().map(|share| CERTAIN * share).collect();
    let member = (!shares.contains(&0.0)).then_some(Dirichlet { alpha });
    Estimate::shared(shares, member)
}

/// An estimate for two categories, as one of the first's probability.
fn beta(estimate: Estimate<Dirichlet>) -> Estimate<Beta> {
    let first = |Dirichlet { alpha }| Beta { alpha: alpha[0], beta: alpha[1] };
    Estimate {
        prior: estimate.prior.map(first),
        errors: estimate.errors,
        shared: estimate
            .shared
            .map(|shared| Shared { parameter: vec![shared.parameter[0]], member: shared.member.map(first) }),
    }
}

impl Estimable for Dirichlet {
    fn adjusted(sample: &Sample<Vec<f64>>) -> Result<Estimate<Self>> {
        adjusted_direct(sample)
    }

    fn by_likelihood(sample: &Sample<Vec<f64>>) -> Result<Estimate<Self>> {
        by_likelihood(sample)
    }

    fn by_moments(sample: &Sample<Vec<f64>>) -> Result<Estimate<Self>> {
        moments_direct(sample)
    }
}

impl Estimable for Beta {
    fn adjusted(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        match sample.unit_mean {
            UnitMean::Direct => adjusted_direct(sample).map(beta),
            UnitMean::Reciprocal => adjusted_reciprocal(sample).map(beta),
        }
    }

    fn by_likelihood(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        by_likelihood(sample).map(beta)
    }

    fn by_moments(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        match sample.unit_mean {
            UnitMean::Direct => moments_direct(sample).map(beta),
            UnitMean::Reciprocal => moments_reciprocal(sample).map(beta),
        }
    }
}
