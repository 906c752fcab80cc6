//! How far an answer moves from prior to prior.

use serde::Serialize;
use utoipa::ToSchema;

use crate::distribution::Distribution;
use crate::error::Result;
use crate::pair::{Scalar, Update};
use crate::prior::Univariate;
use crate::quantity::{Notes, Quantity};

/// The least and greatest of a figure, over the rows with a result.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Extent {
    /// The least.
    pub min: f64,
    /// The greatest; `null` if the figure is infinite in some row.
    pub max: Option<f64>,
}

/// How far the answer moves from prior to prior.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Ranges {
    /// Of the parameter's posterior mean; `null` if it is finite in no row, or undefined in any.
    pub mean: Option<Extent>,
    /// Of the estimate; `null` likewise.
    pub estimate: Option<Extent>,
    /// For several categories, of each one's posterior mean, in place of the two above.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub categories: Option<Vec<Extent>>,
}

impl Extent {
    fn new(field: &str, values: &[Quantity], notes: &mut Notes) -> Result<Option<Self>> {
        let rank = |value: &Quantity| match *value {
            Quantity::Finite(value) => (0, value),
            Quantity::Infinite => (1, 0.0),
            Quantity::Undefined | Quantity::NotUnique => (2, 0.0),
        };
        let mut values = values.to_vec();
        values.sort_by(|a, b| rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1)));
        let (least, greatest) = (values[0], values[values.len() - 1]);
        // A figure that is undefined in one row has neither bound.
        let least = if greatest == Quantity::Undefined { greatest } else { least };
        let Some(min) = notes.number(field, least)? else { return Ok(None) };
        Ok(Some(Self { min, max: notes.number(format_args!("{field}/max"), greatest)? }))
    }
}

impl Ranges {
    /// From the margins of each row that has a result, of which there is at least one.
    pub(super) fn new<P: Scalar>(rows: &[Vec<Update<P>>], notes: &mut Notes) -> Result<Self> {
        let mean = |update: &Update<P>| Ok(update.posterior.parameter()?.moments().mean);
        let estimate = |update: &Update<P>| P::unit_mean(&update.posterior, update.known);
        let mut extent = |field: &str, margin: usize, figure: &dyn Fn(&Update<P>) -> Result<Quantity>| {
            let values = rows.iter().filter_map(|margins| margins.get(margin)).map(figure);
            Extent::new(field, &values.collect::<Result<Vec<_>>>()?, notes)
        };
        if rows[0].len() == 1 {
            return Ok(Self {
                mean: extent("mean", 0, &mean)?,
                estimate: extent("estimate", 0, &estimate)?,
                categories: None,
            });
        }
        let categories = (0..rows[0].len())
            .map(|margin| extent(&format!("categories/{margin}"), margin, &mean))
            .collect::<Result<_>>()?;
        for field in ["mean", "estimate"] {
            notes.undefined(field, "each category has its own range, under `categories`");
        }
        Ok(Self { mean: None, estimate: None, categories })
    }
}
