//! Regression credibility, in which each risk has a trend.

use std::ops::Range;

use conjugate_core::credibility::{self, Line, RegressionOptions, Trend};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::examples::FLEETS;
use super::grouping::{grouped, period};
use crate::check;
use crate::context::{Context, Workload};
use crate::contract::{Cost, Operation, Path};
use crate::decode::{HasRows, LongJson};
use crate::error::{Locate, Result};
use crate::form::RegressionMethod;
use crate::groups::{Groups, Key, Keys};
use crate::problem::Problem;
use crate::reply::{NamedRows, Streamed};
use crate::rows::Rows;

/// What a fit builds at most for each risk.
const MEMORY_PER_RISK: usize = 128;

/// `/v1/credibility/regression`
pub struct Hachemeister;

impl Operation for Hachemeister {
    const SUMMARY: &'static str = "Hachemeister's regression credibility";

    type Request = LongJson<RegressionRequest>;
    type Query = ();
    type Reply = Streamed<Regression>;

    fn path() -> Path {
        Path::new("credibility", "regression")
    }

    fn example() -> Value {
        let rows = FLEETS.map(|(key, time, value, weight)| json!({ "key": [key], "time": time, "value": value, "weight": weight }));
        json!({ "predict_at": 2027, "rows": rows })
    }

    fn cost(LongJson(request): &Self::Request, _: &()) -> Cost {
        Cost::of(request)
    }

    fn run(LongJson(request): Self::Request, _: (), context: &Context) -> Result<Self::Reply, Problem> {
        Ok(Streamed(regression(&request, context)?))
    }
}

impl HasRows for RegressionRequest {
    const FIELD: &'static str = "rows";
    type Row = TimedRow;

    fn rows_mut(&mut self) -> &mut Vec<Self::Row> {
        &mut self.rows
    }
}

impl NamedRows for Regression {
    const NAME: &'static str = "RegressionReply";
    const DESCRIPTION: &'static str = "A trend for each risk.";
}

/// One period of one risk, with its time.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TimedRow {
    /// The risk.
    pub key: Vec<String>,
    /// When the period was.
    pub time: f64,
    /// The period's value per unit of weight. Send this or `total`.
    pub value: Option<f64>,
    /// The period's value times its weight.
    pub total: Option<f64>,
    /// The period's weight; 1 by default. A row of weight 0 is not a period.
    pub weight: Option<f64>,
}

/// The experience of many risks over time.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RegressionRequest {
    /// `reml` by default.
    pub method: Option<RegressionMethod>,
    /// The time for which to estimate.
    pub predict_at: f64,
    /// A row for each period of each risk.
    pub rows: Vec<TimedRow>,
}

impl Workload for RegressionRequest {
    fn work(&self) -> f64 {
        2.0 * self.rows.len() as f64
    }
}

fn regression(request: &RegressionRequest, context: &Context) -> Result<Regression> {
    let add =
        |risk: &mut Trend, row: &TimedRow| Ok(risk.add(row.time, period(row.value, row.total, row.weight)?)?);
    let predict_at = check::finite("predict_at", request.predict_at)?;
    let groups = grouped(&request.rows, |row| &row.key, context, add)?;
    Regression::new(groups, request.method.unwrap_or_default(), predict_at, context).at("rows")
}

/// What holds for the whole book.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RegressionHead {
    /// The portfolio's weighted mean time, at which every intercept stands.
    pub centre: f64,
    /// The intercept towards which each risk's is drawn.
    pub collective_intercept: f64,
    /// The slope towards which each risk's is drawn.
    pub collective_slope: f64,
    /// The variance about a risk's own line, of a period of weight 1.
    pub within_variance: f64,
    /// The variance between the risks' intercepts, then their slopes. Under `reml` neither is below 0.
    /// Otherwise a negative estimate is shown, and gives z = 0.
    pub between_variances: Vec<f64>,
}

/// One risk's line, after credibility.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TrendLine<'a> {
    /// The risk.
    #[schema(value_type = Vec<String>)]
    pub key: Key<'a>,
    /// The line's value at `centre`.
    pub intercept: f64,
    /// Its change for each unit of time.
    pub slope: f64,
    /// The credibility of the risk's own intercept. Under `reml`, the first diagonal entry of its credibility matrix.
    pub z_intercept: f64,
    /// The credibility of its own slope. Under `reml`, the second diagonal entry.
    pub z_slope: f64,
    /// The line's value at `predict_at`.
    pub estimate: f64,
}

/// A fitted regression. Its [`Rows`] are the risks.
pub struct Regression {
    head: RegressionHead,
    pub keys: Keys,
    fit: credibility::Regression,
    estimates: Vec<f64>,
}

impl Regression {
    /// Fits a book.
    pub fn new(
        groups: Groups<Trend>,
        method: RegressionMethod,
        predict_at: f64,
        context: &Context,
    ) -> Result<Self> {
        let (keys, risks) = groups.finish();
        context.reserve(MEMORY_PER_RISK * risks.len())?;
        let options = RegressionOptions { method: method.into(), cancellation: context.cancellation() };
        let fit = credibility::Regression::fit(&risks, &options)?;
        let head = RegressionHead {
            centre: fit.centre(),
            collective_intercept: fit.intercept().collective,
            collective_slope: fit.slope().collective,
            within_variance: fit.within_variance(),
            between_variances: vec![fit.intercept().between, fit.slope().between],
        };
        Ok(Self { head, keys, estimates: fit.estimates(predict_at)?, fit })
    }
}

impl Rows for Regression {
    const FIELD: &'static str = "groups";
    const FALLIBLE: bool = false;
    type Head = RegressionHead;
    type Row<'a> = TrendLine<'a>;

    fn head(&self) -> &RegressionHead {
        &self.head
    }

    fn count(&self) -> usize {
        self.estimates.len()
    }

    fn rows(&self, range: Range<usize>) -> impl Iterator<Item = TrendLine<'_>> {
        range.map(|index| {
            let Line { intercept, slope, z_intercept, z_slope, .. } = self.fit.lines()[index];
            let estimate = self.estimates[index];
            TrendLine { key: self.keys.get(index), intercept, slope, z_intercept, z_slope, estimate }
        })
    }
}
