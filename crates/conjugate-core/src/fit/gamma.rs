//! Gamma and inverse gamma priors, from likelihoods xʸ e^(−e·x).

use std::borrow::Cow;
use std::hash::Hash;

use super::adjustment::{
    Adjustment, balancing_mean, finite_mean_peak, half_event, widened, widened_reciprocal,
};
use super::condense::condensed;
use super::coordinates::{Coordinate, Coordinates};
use super::moments::{Between, reciprocal_spread};
use super::rising::{Rising, Risings};
use super::search::{Best, LogLikelihood, Peak, Rows, Search, roughly};
use super::{CERTAIN, Estimable, Estimate, Sample, Shared, fitted, peakless};
use crate::check::SHAPES;
use crate::distribution::{Gamma, InverseGamma};
use crate::error::{Error, ErrorKind, Result};
use crate::family::UnitMean;
use crate::numeric::Sum;
use crate::numeric::density::{deviance, digamma_remainders};
use crate::numeric::maximise::Taylor;

/// A gamma prior of shape a and rate b, set up to give ln E[xʸ e^(−e·x)] for many risks.
pub struct GammaMarginal {
    a: f64,
    b: f64,
    ln_mean: f64,
    risings: Risings,
}

/// One risk's log marginal likelihood, with its derivatives by ln a and ln b.
pub struct Term {
    pub value: f64,
    pub size: f64,
    pub gradient: [f64; 2],
    /// By (a, a), (a, b) and (b, b).
    pub hessian: [f64; 3],
}

impl GammaMarginal {
    /// The prior of this log shape and log rate, for a block of this many rows.
    pub fn new(ln_a: f64, ln_b: f64, rows: usize) -> Self {
        let a = ln_a.exp();
        let b = ln_b.exp();
        Self { a, b, ln_mean: (a / b).ln(), risings: Risings::new(a, rows) }
    }

    #[inline(always)]
    pub fn term(&mut self, y: f64, e: f64) -> Term {
        let Self { a, b, ln_mean, .. } = *self;
        let Rising { excess: rising, first, second } = self.risings.at(y);
        let growth = (e / b).ln_1p();
        let inverse = 1.0 / (b + e);
        let z = e * inverse;
        let rest = b * inverse;
        let by_shape = a * (first - growth);
        Term {
            value: rising + y * ln_mean - (a + y) * growth,
            size: rising.abs() + y * (1.0 + ln_mean.abs()) + (a + y) * growth,
            gradient: [by_shape, a * z - y * rest],
            hessian: [by_shape + a * a * second, a * z, -(a + y) * z * rest],
        }
    }

    /// The first two derivatives by ln a, with a/b held.
    pub fn along_ridge(&self, y: f64, e: f64) -> [f64; 2] {
        let a = self.a;
        let expected = e * (a / self.b);
        let gap = (y - expected) / (a + expected);
        let (first, second) = digamma_remainders(a, y);
        let slope = a * (first - deviance(1.0, (a + y) / (a + expected), gap));
        [slope, slope + a * a * (second + gap * gap / (a + y))]
    }
}

/// The likelihood of a book, with x measured in `unit` so that a strong prior's rate cannot overflow.
struct Rates {
    unit: f64,
}

impl LogLikelihood for Rates {
    type Row = [f64; 2];

    fn stratum(row: &[f64; 2]) -> impl Hash + Eq {
        (roughly(row[0]), roughly(row[1]))
    }

    fn taylor(&self, rows: &Rows<Self>, natural: &[f64]) -> Taylor {
        let mut prior = GammaMarginal::new(natural[0], natural[1], rows.len());
        let mut sums = [0.0; 7];
        for &([y, e], risks) in rows {
            let Term { value, size, gradient: [by_a, by_b], hessian: [aa, ab, bb] } =
                prior.term(y, e * self.unit);
            for (sum, term) in sums.iter_mut().zip([value, size, by_a, by_b, aa, ab, bb]) {
                *sum += risks * term;
            }
        }
        let [value, size, by_a, by_b, aa, ab, bb] = sums;
        Taylor { value, size, gradient: vec![by_a, by_b], hessian: vec![vec![aa, ab], vec![ab, bb]] }
    }

    fn along_ridge(&self, rows: &Rows<Self>, natural: &[f64]) -> [f64; 2] {
        let prior = GammaMarginal::new(natural[0], natural[1], rows.len());
        Sum::weighted(rows.iter().map(|&([y, e], risks)| (prior.along_ridge(y, e * self.unit), risks)))
    }
}

/// A sample made ready for a search.
struct Book<'a> {
    sample: &'a Sample<'a, [f64; 2]>,
    /// The sample's rows; if it has no events, with half of one spread over them.
    rows: Cow<'a, Rows<Rates>>,
    /// The pooled or pinned x of those rows.
    centre: f64,
    /// Whether the likelihood is highest where x is 0.
    is_void: bool,
    /// A risk with y but no e, such as one claim at its deductible, makes the likelihood unbounded as the rate falls
    /// to 0 at any shape below this.
    unbounded_below: f64,
}

impl<'a> Book<'a> {
    fn new(sample: &'a Sample<[f64; 2]>) -> Result<Self> {
        let [mut y, e] = Sum::weighted(sample.rows.iter().copied());
        let pinned = sample.pin.map(|[y, e]| y / e);
        if e == 0.0 && pinned.is_none() {
            return Err(Error::invalid(
                "the values add up to 0, which no prior can explain; some values must be above their lower bound",
            ));
        }
        let is_void = y == 0.0 && pinned.is_none();
        let mut rows = Cow::Borrowed(sample.rows);
        if y == 0.0 {
            y = half_event(pinned.map(|x| x * e));
            rows.to_mut().iter_mut().for_each(|(row, _)| row[0] = y * (row[1] / e));
        }
        let pull: f64 = rows.iter().filter(|(row, _)| row[1] == 0.0).map(|(row, risks)| risks * row[0]).sum();
        let others: f64 = rows.iter().filter(|(row, _)| row[1] > 0.0).map(|(_, risks)| risks).sum();
        let unbounded_below = if pinned.is_some() { 0.0 } else { pull / others };
        Ok(Self { sample, rows, centre: pinned.unwrap_or(y / e), is_void, unbounded_below })
    }

    fn is_pinned(&self) -> bool {
        self.sample.pin.is_some()
    }

    fn is_shifted(&self) -> bool {
        self.is_pinned() && self.sample.unit_mean == UnitMean::Reciprocal
    }

    fn search(&self) -> Result<Search<'_, Rates>> {
        let largest = self.rows.iter().map(|([y, e], _)| y.max(self.centre * e)).fold(1.0, f64::max);
        let coordinates = Coordinates {
            scanned: -7.0..=(100.0 * largest).ln(),
            floor: (1.05 * self.unbounded_below).max(*SHAPES.start()).ln(),
            shifted: self.is_shifted(),
            others: vec![Coordinate::new(0.0, self.is_pinned(), Some(0))],
        };
        Search::new(Rates { unit: self.centre }, &self.rows, coordinates, self.sample.cancellation)
    }

    /// The shape and rate at a peak.
    fn parameters(&self, peak: &Peak) -> [f64; 2] {
        let shape = peak.natural[0].exp();
        match self.sample.pin {
            Some([y, e]) => [shape, (shape - f64::from(self.is_shifted())) * (e / y)],
            None => [shape, peak.natural[1].exp() / self.centre],
        }
    }

    fn by_likelihood(&self, search: &Search<Rates>) -> Result<Estimate<Gamma>> {
        match search.best()? {
            Best::Peak(peak) => spread(self.parameters(&peak), &peak),
            Best::Limit(_) => Ok(shared(self.centre)),
        }
    }

    /// The adjusted fit where y counts events.
    fn adjusted_direct(&self, search: &Search<Rates>) -> Result<([f64; 2], Peak)> {
        let adjustment = self.adjustment();
        let penalty = |rows: &Rows<Rates>, natural: &[f64]| {
            let sizes = rows.iter().map(|&([_, e], risks)| (self.centre * e, risks));
            adjustment.at(sizes, natural[0].exp()).along(0, 2)
        };
        let peak = search.penalised(&penalty, 0, f64::NEG_INFINITY)?;
        let [shape, rate] = self.parameters(&peak);
        if self.is_pinned() {
            return Ok(([shape, rate], peak));
        }
        let k = widened(self.rows.iter().map(|&([_, e], risks)| (e, risks)), rate);
        let mean = balancing_mean(self.rows.iter().map(|&([y, e], risks)| (e, y, risks)), k);
        Ok(([(k * mean).max(*SHAPES.start()), k], peak))
    }

    /// The adjusted fit where e adds up amounts.
    fn adjusted_reciprocal(&self, search: &Search<Rates>) -> Result<([f64; 2], Peak)> {
        // Near the bound the rate collapses, so the fit keeps well clear of it.
        let least_shape = 1.5 * self.unbounded_below;
        let climb = |least_strength: f64, least: f64| {
            let adjustment = Adjustment { least_strength, ..self.adjustment() };
            let penalty = |rows: &Rows<Rates>, natural: &[f64]| {
                adjustment.at(rows.iter().map(|&([y, _], risks)| (y, risks)), natural[0].exp()).along(0, 2)
            };
            search.penalised(&penalty, 0, least.max(least_shape.ln()))
        };
        if self.is_pinned() {
            let peak = climb(1.0, f64::NEG_INFINITY)?;
            return Ok((self.parameters(&peak), peak));
        }
        let peak = finite_mean_peak(0, climb)?;
        Ok((widened_reciprocal(&self.rows, &peak, 1.0 / self.centre, least_shape), peak))
    }

    fn adjustment(&self) -> Adjustment {
        let information_weight = Adjustment::weight_of_means(1, self.is_pinned());
        Adjustment { information_weight, least_size: 1.0, ..Adjustment::default() }
    }
}

fn spread([shape, rate]: [f64; 2], peak: &Peak) -> Result<Estimate<Gamma>> {
    let errors = vec![peak.errors[0].map(|sd| sd * shape), peak.errors[1].map(|sd| sd * rate)];
    Ok(Estimate::spread(fitted(Gamma::new(shape, rate))?, Some(errors)))
}

fn shared(x: f64) -> Estimate<Gamma> {
    Estimate::shared(vec![x], (x > 0.0).then_some(Gamma { shape: CERTAIN, rate: CERTAIN / x }))
}

impl Estimable for Gamma {
    fn condensed(rows: Vec<([f64; 2], f64)>) -> Vec<([f64; 2], f64)> {
        condensed(rows)
    }

    fn adjusted(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        let book = Book::new(sample)?;
        let search = book.search()?;
        let (parameters, peak) = match sample.unit_mean {
            UnitMean::Direct => book.adjusted_direct(&search)?,
            UnitMean::Reciprocal => book.adjusted_reciprocal(&search)?,
        };
        let estimate = spread(parameters, &peak)?;
        Ok(if book.is_void {
            estimate.beside(Ok(shared(0.0)))
        } else if search.shows_spread(&peak) {
            estimate
        } else {
            estimate.beside(book.by_likelihood(&search))
        })
    }

    fn by_likelihood(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        let book = Book::new(sample)?;
        if book.is_void {
            return Ok(shared(0.0));
        }
        match book.search().and_then(|search| book.by_likelihood(&search)) {
            Err(error) if book.unbounded_below > 0.0 && error.kind() != ErrorKind::Cancelled => {
                Err(peakless("some risks have a `sum` of 0, with every value at its lower bound"))
            }
            outcome => outcome,
        }
    }

    fn by_moments(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        let Book { centre: x, is_void, .. } = Book::new(sample)?;
        if is_void {
            return Ok(shared(0.0));
        }
        let parameters = match sample.unit_mean {
            UnitMean::Direct => {
                let cells = sample.rows.iter().map(|&([y, e], risks)| (e, y / e, risks));
                Between::new(cells, sample.pin.map(|_| x)).k(x, 0.0).map(|k| (k * x, k))
            }
            UnitMean::Reciprocal => {
                reciprocal_spread(sample.rows, sample.pin)?.k(1.0 / (x * x), 1.0).map(|k| (k + 1.0, k / x))
            }
        };
        let Some((shape, rate)) = parameters else { return Ok(shared(x)) };
        Ok(Estimate::spread(fitted(Gamma::new(shape, rate))?, None))
    }
}

/// The same estimate, for the reciprocal of the parameter.
fn inverted(estimate: Estimate<Gamma>) -> Estimate<InverseGamma> {
    let invert = |Gamma { shape, rate }| InverseGamma { shape, scale: rate };
    Estimate {
        prior: estimate.prior.map(invert),
        errors: estimate.errors,
        shared: estimate.shared.map(|shared| Shared {
            parameter: vec![1.0 / shared.parameter[0]],
            member: shared.member.map(invert),
        }),
    }
}

impl Estimable for InverseGamma {
    fn condensed(rows: Vec<([f64; 2], f64)>) -> Vec<([f64; 2], f64)> {
        condensed(rows)
    }

    fn adjusted(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        Gamma::adjusted(sample).map(inverted)
    }

    fn by_likelihood(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        Gamma::by_likelihood(sample).map(inverted)
    }

    fn by_moments(sample: &Sample<[f64; 2]>) -> Result<Estimate<Self>> {
        Gamma::by_moments(sample).map(inverted)
    }
}
