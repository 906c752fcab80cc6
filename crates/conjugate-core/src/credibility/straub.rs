//! Rows of experience, and the two models that read them.

use serde::Deserialize;
use utoipa::ToSchema;

use super::hierarchy::{Complement, Hierarchy, HierarchyOptions, Within};
use super::level::Estimator;
use super::regression::{Regression, Trend};
use crate::check;
use crate::context::{Context, Workload};
use crate::data::{Centred, Groups, Keys};
use crate::error::{Error, Locate, Result};

/// One checked period of one risk.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// Its weight.
    pub weight: f64,
    /// Its value per unit of weight.
    pub value: f64,
    /// The field that the value came from.
    pub(super) field: &'static str,
}

impl Cell {
    /// Checks a period that has a `value` or a `total`, and by default a weight of 1.
    pub fn new(value: Option<f64>, total: Option<f64>, weight: Option<f64>) -> Result<Self> {
        let weight = check::non_negative("weight", weight.unwrap_or(1.0))?;
        let (field, value) = match (value, total) {
            (Some(value), None) => ("value", value),
            (None, Some(total)) => {
                check::that(
                    "weight",
                    weight,
                    weight > 0.0 || total == 0.0,
                    "above 0 where `total` is not 0",
                )?;
                ("total", if weight > 0.0 { total / weight } else { 0.0 })
            }
            // A period with no weight has no value to give.
            (None, None) if weight == 0.0 => ("value", 0.0),
            (None, None) => return Err(Error::invalid("one of `value` and `total` is required").at("value")),
            (Some(_), Some(_)) => return Err(Error::invalid("send `value` or `total`, not both").at("total")),
        };
        Ok(Self { weight, value: check::finite(field, value)?, field })
    }
}

/// One risk's periods.
#[derive(Clone, Copy, Debug, Default)]
pub struct History {
    pub(super) values: Centred,
    pub(super) periods: u64,
}

impl History {
    /// Adds a period. A cell of no weight is not one.
    pub fn add(&mut self, cell: Cell) {
        self.values.absorb(&Centred::new(cell.weight, cell.value));
        self.periods += u64::from(cell.weight > 0.0);
    }
}

/// One period of one risk.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StraubRow {
    /// The risk. Several strings, outermost first, make a hierarchy; every key has the same number.
    pub key: Vec<String>,
    /// The period's value per unit of weight, such as a loss ratio. Send this or `total`.
    pub value: Option<f64>,
    /// The period's value times its weight, such as a loss.
    pub total: Option<f64>,
    /// The period's weight, such as its exposure; 1 by default. A row of weight 0 is not a period.
    pub weight: Option<f64>,
}

/// The experience of many risks.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StraubRequest {
    /// `unbiased` by default.
    pub method: Option<Estimator>,
    /// `estimated` by default.
    pub within: Option<Within>,
    /// `credibility-weighted` by default.
    pub complement: Option<Complement>,
    /// A row for each period of each risk.
    pub rows: Vec<StraubRow>,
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
    /// `unbiased` by default.
    pub method: Option<Estimator>,
    /// The time for which to estimate.
    pub predict_at: f64,
    /// A row for each period of each risk.
    pub rows: Vec<TimedRow>,
}

impl Workload for StraubRequest {
    fn work(&self) -> f64 {
        2.0 * self.rows.len() as f64
    }
}

impl Workload for RegressionRequest {
    fn work(&self) -> f64 {
        2.0 * self.rows.len() as f64
    }
}

fn grouped<R, T: Default>(
    rows: &[R],
    key: fn(&R) -> &Vec<String>,
    context: &Context,
    add: impl Fn(&mut T, &R) -> Result<()>,
) -> Result<Groups<T>> {
    context.limits.check_list("rows", rows.len())?;
    let (mut groups, mut keys) = (Groups::new(context.limits.rows), Keys::default());
    for (index, row) in rows.iter().enumerate() {
        let mut read = || {
            let (parts, depth) = (key(row), key(&rows[0]).len());
            check::at_least("key", parts.len(), 1).and(context.limits.check_list("key", parts.len()))?;
            if parts.len() != depth {
                return Err(Error::invalid(format!(
                    "`key` has length {} but must have {depth}, as the first does",
                    parts.len()
                ))
                .at("key"));
            }
            keys.push(parts.iter().map(String::as_bytes));
            let place = groups.place(keys.get(index))?;
            add(groups.value(place), row)
        };
        context.proceed().and_then(|()| read().at(index).at("rows"))?;
    }
    Ok(groups)
}

/// Bühlmann–Straub credibility, or with keys of several parts Jewell's hierarchy.
pub fn buhlmann_straub(request: &StraubRequest, context: &Context) -> Result<Hierarchy> {
    let StraubRequest { method, within, complement, .. } = *request;
    let options = HierarchyOptions {
        method: method.unwrap_or_default(),
        within: within.unwrap_or_default(),
        complement: complement.unwrap_or_default(),
    };
    let add = |risk: &mut History, row: &StraubRow| {
        options.admit(Cell::new(row.value, row.total, row.weight)?).map(|cell| risk.add(cell))
    };
    Hierarchy::new(grouped(&request.rows, |row| &row.key, context, add)?, options, context).at("rows")
}

/// Hachemeister's regression credibility.
pub fn regression(request: &RegressionRequest, context: &Context) -> Result<Regression> {
    let add = |risk: &mut Trend, row: &TimedRow| {
        risk.add(check::finite("time", row.time)?, Cell::new(row.value, row.total, row.weight)?);
        Ok(())
    };
    let (predict_at, groups) = (
        check::finite("predict_at", request.predict_at)?,
        grouped(&request.rows, |row| &row.key, context, add)?,
    );
    Regression::new(groups, request.method.unwrap_or_default(), predict_at, context).at("rows")
}
