//! Many independent risks.

use std::marker::PhantomData;
use std::ops::Range;

use conjugate_core::family::Prior;
use conjugate_core::rating::Rater;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Examples;
use super::rating::{Rating, rater};
use crate::check;
use crate::context::{Context, Workload, within};
use crate::contract::{Cost, Operation, Path};
use crate::decode::{HasRows, LongJson};
use crate::error::{Locate, Result, RowError};
use crate::form::PriorForm;
use crate::model::{Data, FamilyOf, Margins, Model, UpdateOf};
use crate::problem::Problem;
use crate::reply::{NamedRows, Streamed};
use crate::rows::Rows;
use crate::summary::{Stream, fresh_seed};

/// The most numbers that may be drawn for one row. A row is written whole, so this bounds a piece of the reply.
const MOST_DRAWS_IN_A_ROW: u64 = 10_000;
/// This many draws take as much room in a reply as the rest of a row.
const DRAWS_IN_A_ROW_OF_TEXT: usize = 10;

/// `/v1/{pair}/batch`
pub struct RateBatch<P>(PhantomData<P>);

impl<P: Margins> Operation for RateBatch<P> {
    const SUMMARY: &'static str = "Rate many risks";

    type Request = LongJson<BatchRequest<P>>;
    type Query = ();
    type Reply = Streamed<Batch<P>>;

    fn path() -> Path {
        Path::of_pair::<P>("batch")
    }

    fn example() -> Value {
        Examples::new(&P::ENTRY).batch()
    }

    fn cost(LongJson(request): &Self::Request, _: &()) -> Cost {
        Cost::of(request)
    }

    fn run(LongJson(request): Self::Request, _: (), context: &Context) -> Result<Self::Reply, Problem> {
        Ok(Streamed(batch(request, context)?))
    }
}

impl<P: Margins> HasRows for BatchRequest<P> {
    const FIELD: &'static str = "rows";
    type Row = BatchRow<P>;

    fn rows_mut(&mut self) -> &mut Vec<Self::Row> {
        &mut self.rows
    }
}

impl<P: Margins> NamedRows for Batch<P> {
    const NAME: &'static str = "BatchReply";
    const DESCRIPTION: &'static str = "A result or an error for each row.";
}

/// One risk. With no data, its result is the prior's.
// What most rows lack is boxed, to keep them small.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(bound = "", deny_unknown_fields)]
pub struct BatchRow<P: Model> {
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
pub struct BatchRequest<P: Model> {
    /// The prior of each row that has none.
    pub prior: Option<P::Prior>,
    /// What the likelihood takes as known.
    pub likelihood: Option<P::Likelihood>,
    /// The probability inside each interval; 0.95 by default.
    pub level: Option<f64>,
    /// A value of the parameter; each result then gives the probability of exceeding it.
    pub threshold: Option<f64>,
    /// How many random values of its parameter to give for each row; none by default. Rows are independent.
    pub draws: Option<u64>,
    /// The seed of any draws, which makes them repeat. By default they are fresh.
    pub seed: Option<u64>,
    /// The risks.
    pub rows: Vec<BatchRow<P>>,
}

impl<P: Margins> BatchRequest<P> {
    /// The categories of the widest row.
    fn breadth(&self) -> usize {
        let shared = self.prior.clone().unwrap_or_default();
        let own =
            |row: &BatchRow<P>| P::breadth(row.prior.as_deref().unwrap_or(&shared), row.totals.as_ref());
        self.rows.iter().map(own).max().unwrap_or(1)
    }
}

impl<P: Margins> Workload for BatchRequest<P> {
    fn work(&self) -> f64 {
        (5.0 + self.draws.unwrap_or(0) as f64) * (self.breadth() * self.rows.len()) as f64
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
    /// Random values of the parameter, if any were asked for. There are none if one is too large for a double.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(inline)]
    pub draws: Option<Vec<P::Draw>>,
    /// Why there is no result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<RowError>,
}

/// What a reply gives beside its rows.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct BatchHead {
    /// The seed of the draws, if any were asked for. Send it to repeat them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

/// The draws that each row is to have.
struct Draws {
    count: usize,
    stream: Stream,
}

impl Draws {
    /// A row's stream depends on its place, so that equal rows differ, and on its posterior, so that batches under
    /// one seed do not rise and fall together.
    fn of_row<P: Margins>(&self, index: usize, update: &UpdateOf<P>) -> Result<Vec<P::Draw>> {
        let of_place = self.stream.mix([index as u64]);
        let margins = P::margins(update);
        let posteriors = margins.iter().map(|margin| margin.posterior());
        let stream = posteriors.fold(of_place, Stream::mix_posterior::<<P::Margin as Model>::Prior>);
        P::draws(update, self.count, &mut stream.generator())
    }
}

/// A checked batch.
pub struct Batch<P: Model> {
    prior: Option<Prior<FamilyOf<P>>>,
    /// The pair of each row that has no `likelihood` of its own.
    pair: Result<P::Pair>,
    rater: Rater,
    head: BatchHead,
    draws: Option<Draws>,
    breadth: usize,
    rows: Vec<BatchRow<P>>,
}

/// Checks a batch. Its [`Rows`] are the results, in order.
fn batch<P: Margins>(request: BatchRequest<P>, context: &Context) -> Result<Batch<P>> {
    let breadth = request.breadth();
    let BatchRequest { prior, likelihood, level, threshold, draws, seed, rows } = request;
    context.limits.check_list("rows", rows.len())?;
    // What is wrong for every row is wrong with the request.
    let pair = P::pair(likelihood.as_ref());
    if pair.is_err() && (likelihood.is_some() || rows.iter().all(|row| row.likelihood.is_none())) {
        pair.clone()?;
    }
    if prior.is_none() && !rows.is_empty() && rows.iter().all(|row| row.prior.is_none()) {
        check::required("prior", prior.as_ref())?;
    }
    let count = draws.unwrap_or(0);
    within("draws", count, context.limits.draws.min(MOST_DRAWS_IN_A_ROW / breadth as u64))?;
    context.afford((breadth * rows.len()) as f64 * count.max(1) as f64)?;
    let seed = (count > 0).then(|| seed.unwrap_or_else(fresh_seed));
    Ok(Batch {
        prior: prior.map(|prior| prior.read()).transpose().at("prior")?,
        pair,
        rater: rater(level, threshold)?.for_book_of(breadth * rows.len()),
        head: BatchHead { seed },
        draws: seed.map(|seed| Draws { count: count as usize, stream: Stream::of_pair(P::ENTRY.name, seed) }),
        breadth,
        rows,
    })
}

impl<P: Margins> Batch<P> {
    fn rate(&self, index: usize) -> Result<BatchResult<'_, P>> {
        let row = &self.rows[index];
        let own = row.prior.as_ref().map(|prior| prior.read()).transpose().at("prior")?;
        let prior = check::required("prior", own.as_ref().or(self.prior.as_ref()))?;
        let pair = match row.likelihood.as_deref() {
            Some(own) => P::pair(Some(own))?,
            None => self.pair.clone()?,
        };
        let data = Data::<P> { observations: row.observations.as_deref(), totals: row.totals.as_ref() };
        let update = data.update(pair, prior)?;
        Ok(BatchResult {
            id: row.id.as_deref(),
            result: Some(Rating::new(&update, &self.rater)?),
            draws: self.draws.as_ref().map(|draws| draws.of_row::<P>(index, &update)).transpose()?,
            error: None,
        })
    }
}

impl<P: Margins> Rows for Batch<P> {
    const FIELD: &'static str = "rows";
    type Head = BatchHead;
    type Row<'a> = BatchResult<'a, P>;

    fn head(&self) -> &BatchHead {
        &self.head
    }

    fn count(&self) -> usize {
        self.rows.len()
    }

    fn rows(&self, range: Range<usize>) -> impl Iterator<Item = BatchResult<'_, P>> {
        range.map(move |index| {
            self.rate(index).at(index).at("rows").unwrap_or_else(|error| BatchResult {
                id: self.rows[index].id.as_deref(),
                result: None,
                draws: None,
                error: Some(error.into()),
            })
        })
    }

    fn failed(row: &BatchResult<P>) -> bool {
        row.error.is_some()
    }

    fn breadth(&self) -> usize {
        let draws = self.draws.as_ref().map_or(0, |draws| draws.count);
        self.breadth * (1 + draws / DRAWS_IN_A_ROW_OF_TEXT)
    }
}
