//! Fitting a pair's prior: from each risk's totals to its family's estimator, and back to what the fit implies.

use super::{Marginals, Pair};
use crate::cancellation::{in_blocks, in_blocks_of};
use crate::check;
use crate::data::Statistics;
use crate::error::{Error, Result};
use crate::family::{Family, UnitMean};
use crate::fit::{Estimable, Estimate, Fit, FitOptions, Method, Risk, Sample, censored};
use crate::numeric::Sum;
use crate::quantity::Quantity;

pub fn fit<P: Marginals>(
    pair: &P,
    book: &[impl Risk<Data = P::Data>],
    options: &FitOptions,
) -> Result<Fit<P::Family>> {
    let estimate = estimate(pair, book, options)?;
    let shared = estimate.shared.as_ref();
    let member = estimate.prior.as_ref().or(shared.and_then(|shared| shared.member.as_ref()));
    let mean = match (options.mean, &estimate.prior, shared) {
        (Some(pinned), ..) => pinned.into(),
        (None, None, Some(shared)) if pair.is_linear() => match P::UNIT_MEAN {
            UnitMean::Direct => shared.parameter[0].into(),
            UnitMean::Reciprocal => pooled_mean(book)?,
        },
        _ => member.map_or(Ok(Quantity::Infinite), |member| pair.prior_mean(member))?,
    };
    Ok(Fit {
        mean,
        k: estimate.prior.as_ref().map_or(Quantity::Infinite, |prior| pair.prior_units(prior).into()),
        ln_likelihood: ln_likelihood(pair, member, book, options)?,
        prior: estimate.prior,
        standard_errors: estimate.errors,
        shared: estimate.shared.map(|shared| shared.parameter),
    })
}

pub fn not_linear() -> Error {
    Error::invalid("`mean` cannot be pinned for this pair, whose estimate is not linear in the data")
        .about("mean")
}

fn counts(risk: &impl Risk) -> bool {
    risk.count() > 0.0 && !risk.data().is_empty()
}

fn estimate<P: Pair>(
    pair: &P,
    book: &[impl Risk<Data = P::Data>],
    options: &FitOptions,
) -> Result<Estimate<P::Family>> {
    let pin = options.mean.map(|mean| pair.unit(mean)).transpose()?;
    let rows = likelihoods(pair, book, options)?;
    if rows.is_empty() {
        return Err(Error::invalid("no risk has any data, so there is nothing to fit a prior to"));
    }
    let sample = Sample {
        rows: &rows,
        unit_mean: P::UNIT_MEAN,
        pin: pin.map(|unit| pair.likelihood(&unit)),
        cancellation: &options.cancellation,
    };
    match options.method {
        Method::Adjusted => P::Family::adjusted(&sample),
        Method::MaximumLikelihood => P::Family::by_likelihood(&sample),
        Method::Moments if book.iter().any(|risk| risk.data().is_censored()) => Err(censored()),
        Method::Moments => P::Family::by_moments(&sample),
    }
}

/// The likelihoods of the risks that have data, each with its number of risks, and as few as will give the same fit.
fn likelihoods<P: Pair>(
    pair: &P,
    book: &[impl Risk<Data = P::Data>],
    options: &FitOptions,
) -> Result<Vec<(<P::Family as Family>::Kernel, f64)>> {
    /// A block must be this large for many of its rows to be alike.
    const BLOCK: usize = 100_000;
    let condensed = |rows| if options.method == Method::Moments { rows } else { P::Family::condensed(rows) };
    let mut blocks = in_blocks_of(BLOCK, book, &options.cancellation, |block| {
        let mut rows = Vec::with_capacity(block.len());
        for risk in block {
            check::non_negative("risks", risk.count())?;
            pair.check_totals(risk.data())?;
            if counts(risk) {
                rows.push((pair.likelihood(risk.data()), risk.count()));
            }
        }
        Ok(condensed(rows))
    })?;
    if blocks.len() < 2 {
        return Ok(blocks.pop().unwrap_or_default());
    }
    let mut rows = Vec::with_capacity(blocks.iter().map(Vec::len).sum());
    blocks.into_iter().for_each(|block| rows.extend(block));
    Ok(condensed(rows))
}

/// The book's log marginal likelihood. With no member, the data are at an end of the range and have probability 1.
fn ln_likelihood<P: Pair>(
    pair: &P,
    member: Option<&P::Family>,
    book: &[impl Risk<Data = P::Data>],
    options: &FitOptions,
) -> Result<f64> {
    let Some(member) = member else { return Ok(0.0) };
    let sums = in_blocks(book, &options.cancellation, |block| {
        let counted = block.iter().filter(|&risk| counts(risk));
        Ok(Sum::of(counted.map(|risk| risk.count() * pair.ln_marginal(member, risk.data()))))
    })?;
    Ok(Sum::of(sums))
}

fn pooled_mean<R: Risk>(book: &[R]) -> Result<Quantity> {
    let mut all = R::Data::default();
    for risk in book.iter().filter(|&risk| counts(risk)) {
        all.merge(&risk.data().weighted(risk.count())?)?;
    }
    Ok(all.experience().mean.map_or(Quantity::Infinite, Quantity::Finite))
}
