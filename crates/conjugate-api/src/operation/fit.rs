//! Empirical Bayes: the prior that a book of risks implies.

use std::marker::PhantomData;
use std::ops::Range;

use conjugate_core::data::Statistics;
use conjugate_core::fit::{self, FitOptions};
use conjugate_core::pair::Pair;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Examples;
use crate::check;
use crate::context::{Context, MOST_CATEGORIES, Workload};
use crate::contract::{Cost, Operation, Path};
use crate::decode::{HasRows, LongJson};
use crate::error::{Locate, Result};
use crate::form::{FitMethod, PriorForm};
use crate::model::{Data, DataOf, FamilyOf, Margins, Model};
use crate::notes::{Note, Notes};
use crate::parallel;
use crate::problem::Problem;
use crate::reply::Json;

/// What a fit builds at most for each risk, or for each of its categories.
pub const MEMORY_PER_CELL: usize = 64;
/// About how many matrices of second derivatives a search holds at once.
const HESSIANS: usize = 48;

/// `/v1/{pair}/fit`
pub struct Fit<P>(PhantomData<P>);

impl<P: Margins> Operation for Fit<P> {
    const SUMMARY: &'static str = "Estimate the prior from many risks";

    type Request = LongJson<FitRequest<P>>;
    type Query = ();
    type Reply = Json<FitReply<P>>;

    fn path() -> Path {
        Path::of_pair::<P>("fit")
    }

    fn example() -> Value {
        Examples::new(&P::ENTRY).fit()
    }

    fn cost(LongJson(request): &Self::Request, _: &()) -> Cost {
        Cost::of(request)
    }

    fn run(LongJson(request): Self::Request, _: (), context: &Context) -> Result<Self::Reply, Problem> {
        Ok(Json(fit(&request, context)?))
    }
}

impl<P: Model> HasRows for FitRequest<P> {
    const FIELD: &'static str = "rows";
    type Row = FitRow<P>;

    fn rows_mut(&mut self) -> &mut Vec<Self::Row> {
        &mut self.rows
    }
}

/// One risk, or several with the same data.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(bound = "", deny_unknown_fields)]
pub struct FitRow<P: Model> {
    /// Any label, so that the rows of a `batch` can be sent as they are.
    #[expect(dead_code, reason = "it is accepted and ignored")]
    pub id: Option<String>,
    /// The data, as columns of equal length. Send these or `totals`.
    pub observations: Option<Box<P::Observations>>,
    /// The data, already added up.
    pub totals: Option<P::Totals>,
    /// How many risks have these data; 1 by default.
    pub risks: Option<f64>,
}

/// A book of risks.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(bound = "", deny_unknown_fields)]
pub struct FitRequest<P: Model> {
    /// What the likelihood takes as known.
    pub likelihood: Option<P::Likelihood>,
    /// `adjusted` by default.
    pub method: Option<FitMethod>,
    /// Pins the prior mean of one unit of data: at 1, say, when exposure is a tariff's expected claims.
    pub mean: Option<f64>,
    /// The risks.
    pub rows: Vec<FitRow<P>>,
}

impl<P: Margins> FitRequest<P> {
    /// The categories of the widest row.
    fn breadth(&self) -> usize {
        let breadth = |row: &FitRow<P>| P::breadth(&Default::default(), row.totals.as_ref());
        self.rows.iter().map(breadth).max().unwrap_or(1)
    }

    /// The rows, each counted once for each category of the widest.
    fn cells(&self) -> f64 {
        (self.rows.len() * self.breadth()) as f64
    }
}

impl<P: Margins> Workload for FitRequest<P> {
    fn work(&self) -> f64 {
        1000.0 + 100.0 * self.cells()
    }
}

/// A fitted prior.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(bound = "")]
pub struct FitReply<P: Model> {
    /// The prior, which can be stored and sent as it is; `null` if `ml` or `moments` finds the book homogeneous.
    pub prior: Option<P::Prior>,
    /// Whether the risks show no more spread than chance, or no events at all. For `adjusted`, it is what `ml` finds.
    pub homogeneous: bool,
    /// The mean of one unit of data under the prior; where there is none, the mean that the risks share.
    pub mean: Option<f64>,
    /// The units of data that the prior is worth, where the estimate is linear.
    pub k: Option<f64>,
    /// In a homogeneous book, the parameter that all risks share: one number, or one for each category.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<Vec<f64>>,
    /// `adjusted`, `ml` or `moments`.
    pub method: &'static str,
    /// The log marginal likelihood of the rows exactly as sent.
    pub log_likelihood: Option<f64>,
    /// For `adjusted` and `ml`, the standard error of each of the prior's parameters that has one.
    pub standard_errors: Option<P::Prior>,
    /// Why any field is `null`.
    pub notes: Vec<Note>,
}

impl<P: Model> FitReply<P> {
    /// `ln_base_measure` is what the book's observations add to the log likelihood of its totals.
    pub fn new(fit: &fit::Fit<FamilyOf<P>>, method: FitMethod, ln_base_measure: f64) -> Result<Self> {
        let errors = fit.prior().zip(fit.standard_errors());
        let standard_errors = errors.and_then(|(prior, errors)| P::Prior::write_errors(prior, errors));
        let shared = fit.shared_parameter().filter(|shared| shared.iter().all(|value| value.is_finite()));
        let mut notes = Notes::default();
        if fit.prior().is_none() {
            notes
                .undefined("prior", "the risks show no more spread than chance, so they share one parameter");
        }
        if standard_errors.is_none() {
            notes.undefined(
                "standard_errors",
                "only a prior fitted by `adjusted` or `ml` has standard errors",
            );
        }
        Ok(Self {
            prior: fit.prior().map(PriorForm::write),
            homogeneous: fit.is_homogeneous(),
            mean: notes.number("mean", fit.mean())?,
            k: notes.number("k", fit.k())?,
            shared: shared.map(Vec::from),
            method: method.name(),
            log_likelihood: notes.number("log_likelihood", fit.ln_likelihood() + ln_base_measure)?,
            standard_errors,
            notes: notes.finish(),
        })
    }
}

/// A row that has been checked.
struct Risk<D> {
    data: D,
    count: f64,
    ln_base_measure: f64,
}

impl<D: Statistics> fit::Risk for Risk<D> {
    type Data = D;

    fn data(&self) -> &D {
        &self.data
    }

    fn count(&self) -> f64 {
        self.count
    }
}

impl<P: Model> FitRow<P> {
    fn read(&self, pair: &P::Pair) -> Result<Risk<DataOf<P>>> {
        let data = Data::<P> { observations: self.observations.as_deref(), totals: self.totals.as_ref() };
        Ok(Risk {
            data: data.read(pair)?,
            count: check::non_negative("risks", self.risks.unwrap_or(1.0))?,
            ln_base_measure: data.ln_base_measure(pair)?,
        })
    }
}

fn fit<P: Margins>(request: &FitRequest<P>, context: &Context) -> Result<FitReply<P>> {
    context.limits.check_list("rows", request.rows.len())?;
    context.afford(request.cells()).at("rows")?;
    let pair = P::pair(request.likelihood.as_ref())?;
    let checked = 2 * size_of::<Risk<DataOf<P>>>() * request.rows.len();
    // A row with too many categories is refused as it is read.
    let categories = request.breadth().min(MOST_CATEGORIES as usize);
    let hessians = HESSIANS * categories * categories * size_of::<f64>();
    context.reserve(checked + hessians + MEMORY_PER_CELL * request.cells() as usize)?;
    let cancellation = context.cancellation();
    let read = |rows: Range<usize>| -> Result<Vec<_>> {
        context.proceed()?;
        cancellation
            .watch(|| rows.map(|index| request.rows[index].read(&pair).at(index).at("rows")).collect())?
    };
    let mut book = Vec::with_capacity(request.rows.len());
    for risks in parallel::map(parallel::ranges(request.rows.len(), 1024), read) {
        book.extend(risks?);
    }

    let method = request.method.unwrap_or_default();
    let options = FitOptions { method: method.into(), mean: request.mean, cancellation };
    let fit = match pair.fit_with(&book, &options) {
        Err(error) if error.argument().is_none() => return Err(error).at("rows"),
        outcome => outcome?,
    };
    let ln_base_measure = book.iter().map(|risk| risk.count * risk.ln_base_measure).sum();
    FitReply::new(&fit, method, ln_base_measure).at("rows")
}
