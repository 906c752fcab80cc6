//! Questions asked of a distribution one at a time: its tails at a point, a tail value, the cost of a layer.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::check;
use crate::context::Context;
use crate::distribution::Distribution;
use crate::error::{Locate, Result};
use crate::numeric::Target;
use crate::quantity::{Notes, Quantity, sure};

/// A distribution at one point.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Point {
    /// The point.
    pub x: f64,
    /// For counts, P(X = x).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pmf: Option<f64>,
    /// For a continuous quantity, its density; `null` where that is infinite.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f64>)]
    pub pdf: Option<Option<f64>>,
    /// P(X ≤ x).
    pub cdf: f64,
    /// P(X > x), computed directly, so that it keeps its digits when it is small.
    pub sf: f64,
}

/// A quantile with the mean beyond it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PredictiveQuantile {
    /// The probability asked for.
    pub p: f64,
    /// The least x whose cdf reaches `p`: the value at risk.
    pub value: Option<f64>,
    /// The tail value at risk: value + E[(X − value)⁺] / (1 − p).
    pub tvar: Option<f64>,
}

/// A layer of cover.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// Where the cover starts.
    pub attachment: f64,
    /// The most that it pays; unlimited by default.
    pub limit: Option<f64>,
}

/// What a layer costs.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct LayerCost {
    /// Where the cover starts.
    pub attachment: f64,
    /// The most that it pays; `null` if unlimited.
    pub limit: Option<f64>,
    /// E[min((X − attachment)⁺, limit)].
    pub expected: Option<f64>,
    /// P(X > attachment).
    pub probability: f64,
}

/// Answers each item of the list in `field`, placing its errors and notes.
pub(super) fn answer<T, U>(
    field: &str,
    items: &[T],
    context: &Context,
    notes: &mut Notes,
    answer: impl Fn(&T, &mut Notes) -> Result<U>,
) -> Result<Vec<U>> {
    context.limits.check_list(field, items.len())?;
    let each = |(index, item)| {
        context.proceed()?;
        notes.inside(format_args!("{field}/{index}"), |notes| answer(item, notes)).at(index).at(field)
    };
    items.iter().enumerate().map(each).collect()
}

/// An item of `quantiles`.
pub(super) fn target(p: f64) -> Result<Target> {
    check::probability("p", p).map(Target::below).map_err(crate::Error::unplaced)
}

pub(crate) fn points(
    of: &dyn Distribution,
    at: &[f64],
    context: &Context,
    notes: &mut Notes,
) -> Result<Vec<Point>> {
    answer("at", at, context, notes, |&x, notes| {
        let x = check::finite("x", x).map_err(crate::Error::unplaced)?;
        let (tails, ln_height) = (of.tails(x)?, of.ln_density(x));
        let (pmf, pdf) = match of.as_counts() {
            Some(_) => (Some(sure(ln_height.exp())?), None),
            None => (
                None,
                Some(notes.number("pdf", Quantity::finite_if(ln_height != f64::INFINITY, ln_height.exp()))?),
            ),
        };
        Ok(Point { x, pmf, pdf, cdf: sure(tails.p)?, sf: sure(tails.q)? })
    })
}

pub(crate) fn tail_values(
    of: &dyn Distribution,
    probabilities: &[f64],
    context: &Context,
    notes: &mut Notes,
) -> Result<Vec<PredictiveQuantile>> {
    answer("quantiles", probabilities, context, notes, |&p, notes| {
        let value = of.quantile(target(p)?)?;
        let tvar = match (value.is_finite(), of.moments().mean) {
            // Far below the mean the two terms would cancel.
            (true, Quantity::Finite(mean)) if value < -1e4 * mean.abs() && of.support().0 < 0.0 => {
                of.shortfall(value)?.map(|below| mean + (p * (mean - value) + below) / (1.0 - p))
            }
            (true, _) => of.layer(value, f64::INFINITY)?.map(|excess| value + excess / (1.0 - p)),
            (false, Quantity::Finite(_)) => f64::INFINITY.into(),
            (false, _) => Quantity::Infinite,
        };
        Ok(PredictiveQuantile { p, value: notes.number("value", value)?, tvar: notes.number("tvar", tvar)? })
    })
}

pub(crate) fn layer_costs(
    of: &dyn Distribution,
    layers: &[Layer],
    context: &Context,
    notes: &mut Notes,
) -> Result<Vec<LayerCost>> {
    answer("layers", layers, context, notes, |&Layer { attachment, limit }, notes| {
        // A quantity that can be negative may attach anywhere.
        let attachment =
            if of.support().0 < 0.0 { check::finite } else { check::non_negative }("attachment", attachment)?;
        let width = limit.map_or(Ok(f64::INFINITY), |limit| check::non_negative("limit", limit))?;
        let (probability, end) = (sure(of.tails(attachment)?.q)?, (attachment + width).next_up());
        // A layer too thin for the tail to fall across it could underflow in a closed form.
        let is_flat = probability.is_normal() && end.is_finite() && of.tails(end)?.q == probability;
        let expected = if is_flat { (width * probability).into() } else { of.layer(attachment, width)? };
        Ok(LayerCost { attachment, limit, expected: notes.number("expected", expected)?, probability })
    })
}
