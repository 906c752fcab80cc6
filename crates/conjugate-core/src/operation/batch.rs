//! Many independent risks.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rating::{Rater, Rating};
use crate::check;
use crate::context::{Context, Workload};
use crate::data::Likelihood;
use crate::distribution::Memo;
use crate::error::{Locate, Result, RowError, split};
use crate::pair::{Data, FamilyOf, Margins, Pair};
use crate::prior::{Prior, PriorForm};
use crate::rows::Rows;
use crate::wire::Absent;

/// One risk. With no data, its result is the prior's.
// What most rows lack is boxed, to keep them small.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(bound = "", deny_unknown_fields)]
pub struct BatchRow<P: Pair> {
    /// Any label, which is returned.
    pub id: Option<String>,
    /// This risk's own prior, which wins over the request's.
    pub prior: Option<Box<P::Prior>>,
    /// This risk's own likelihood, which wins over the request's.
    pub likelihood: Option<Box<P::Likelihood>>,
    /// The data, as columns of equal length. Send these or `totals`.
    pub observations: Option<Box<P::Observations>>,
    /// The data, already added up.
    pub totals: Option<P::Totals>,
}

/// Risks to rate. A row with impossible values fails alone.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(bound = "", deny_unknown_fields)]
pub struct BatchRequest<P: Pair> {
    /// The prior of each row that has none.
    pub prior: Option<P::Prior>,
    /// What the likelihood takes as known.
    pub likelihood: Option<P::Likelihood>,
    /// The probability inside each interval; 0.95 by default.
    pub level: Option<f64>,
    /// A value of the parameter; each result then gives the probability of exceeding it.
    pub threshold: Option<f64>,
    /// The risks.
    pub rows: Vec<BatchRow<P>>,
}

impl<P: Pair> Workload for BatchRequest<P> {
    fn work(&self) -> f64 {
        5.0 * self.rows.len() as f64
    }
}

/// The outcome for one row.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(bound = "")]
pub struct BatchResult<'a, P: Margins> {
    /// The label that was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a str>,
    /// The rating; `null` if there is an `error`.
    pub result: Option<Rating<P>>,
    /// Why there is no result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<RowError>,
}

/// A checked batch.
pub struct Batch<P: Pair> {
    prior: Option<Prior<FamilyOf<P>>>,
    known: Result<f64>,
    rater: Rater,
    breadth: usize,
    rows: Vec<BatchRow<P>>,
}

/// Checks a batch. Its [`Rows`] are the results, in order.
pub fn batch<P: Margins>(request: BatchRequest<P>, context: &Context) -> Result<Batch<P>> {
    let BatchRequest { prior, likelihood, level, threshold, rows } = request;
    context.limits.check_list("rows", rows.len())?;
    // What is wrong for every row is wrong with the request.
    let known = Likelihood::read(likelihood.as_ref());
    if likelihood.is_some() || rows.iter().all(|row| row.likelihood.is_none()) {
        known.clone()?;
    }
    if !rows.is_empty() && rows.iter().all(|row| row.prior.is_none()) {
        check::required("prior", prior.as_ref())?;
    }
    let shared = prior.clone().unwrap_or_default();
    let own = |row: &BatchRow<P>| P::breadth(row.prior.as_deref().unwrap_or(&shared), row.totals.as_ref());
    let breadth = rows.iter().map(own).max().unwrap_or(1);
    context.afford((breadth * rows.len()) as f64)?;
    Ok(Batch {
        prior: prior.map(|prior| prior.read()).transpose().at("prior")?,
        known,
        rater: Rater::new(level, threshold)?,
        breadth,
        rows,
    })
}

impl<P: Margins> Batch<P> {
    fn rate(&self, row: &BatchRow<P>, memo: &mut Memo) -> Result<Rating<P>> {
        let own = row.prior.as_ref().map(|prior| prior.read()).transpose().at("prior")?;
        let prior = check::required("prior", own.as_ref().or(self.prior.as_ref()))?;
        let known = row
            .likelihood
            .as_deref()
            .map_or_else(|| self.known.clone(), |own| Likelihood::read(Some(own)))?;
        let data = Data::<P> { observations: row.observations.as_deref(), totals: row.totals.as_ref() };
        self.rater.rate(&data.update(prior, known)?, memo)
    }
}

impl<P: Margins> Rows for Batch<P> {
    const FIELD: &'static str = "rows";
    type Head = Absent;
    type Row<'a> = BatchResult<'a, P>;

    fn head(&self) -> &Absent {
        &Absent {}
    }

    fn count(&self) -> usize {
        self.rows.len()
    }

    fn rows(&self, range: Range<usize>) -> impl Iterator<Item = BatchResult<'_, P>> {
        let mut memo = Memo::default();
        range.map(move |index| {
            let row = &self.rows[index];
            let (result, error) = split(self.rate(row, &mut memo).at(index).at("rows"));
            BatchResult { id: row.id.as_deref(), result, error }
        })
    }

    fn failed(row: &BatchResult<P>) -> bool {
        row.error.is_some()
    }

    fn breadth(&self) -> usize {
        self.breadth
    }
}
