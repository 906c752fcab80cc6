//! Observations, sent as columns of equal length.

use conjugate_core::data::{CategoryCounts, Counts, Loss, SampleMean, Trials};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::observations::{List, MOST_COLUMNS};
use super::{Absent, Column, Observations, Values, list};
use crate::check;
use crate::error::Result;

/// Counts of events, each with its exposure.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EventColumns {
    /// The counts, which may be fractional.
    pub events: Vec<f64>,
    /// The exposure behind each count; 1 each by default.
    pub exposure: Option<Vec<f64>>,
}

impl Observations for EventColumns {
    type Line = Counts;
    const COLUMNS: &'static [Column] = &[Column::required("events"), Column::size("exposure")];

    fn lists(&self) -> [List<'_>; MOST_COLUMNS] {
        [List::Numbers(&self.events), List::Numbers(list(&self.exposure)), List::NONE, List::NONE]
    }

    #[inline(always)]
    fn line([events, exposure, ..]: Values) -> Result<Self::Line> {
        Ok(Counts::new(check::required("events", events)?, exposure.unwrap_or(1.0))?)
    }
}

/// Counts of successes, each with its trials.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TrialColumns {
    /// The counts, which may be fractional.
    pub successes: Vec<f64>,
    /// The trials behind each count; 1 each by default.
    pub trials: Option<Vec<f64>>,
}

impl Observations for TrialColumns {
    type Line = Trials;
    const COLUMNS: &'static [Column] = &[Column::required("successes"), Column::size("trials")];

    fn lists(&self) -> [List<'_>; MOST_COLUMNS] {
        [List::Numbers(&self.successes), List::Numbers(list(&self.trials)), List::NONE, List::NONE]
    }

    #[inline(always)]
    fn line([successes, trials, ..]: Values) -> Result<Self::Line> {
        Ok(Trials::new(check::required("successes", successes)?, trials.unwrap_or(1.0))?)
    }
}

/// Counts of failures.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CountColumns {
    /// The counts, which may be fractional.
    pub counts: Vec<f64>,
}

impl Observations for CountColumns {
    type Line = f64;
    const COLUMNS: &'static [Column] = &[Column::required("counts")];

    fn lists(&self) -> [List<'_>; MOST_COLUMNS] {
        [List::Numbers(&self.counts), List::NONE, List::NONE, List::NONE]
    }

    #[inline]
    fn line([count, ..]: Values) -> Result<f64> {
        check::required("counts", count)
    }
}

/// Values of equal weight.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ValueColumns {
    /// The values.
    pub values: Vec<f64>,
}

impl Observations for ValueColumns {
    type Line = f64;
    const COLUMNS: &'static [Column] = &[Column::required("values")];

    fn lists(&self) -> [List<'_>; MOST_COLUMNS] {
        [List::Numbers(&self.values), List::NONE, List::NONE, List::NONE]
    }

    #[inline]
    fn line([value, ..]: Values) -> Result<f64> {
        Ok(check::finite("values", check::required("values", value)?)?)
    }
}

/// Values, each with a weight.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WeightedColumns {
    /// The values.
    pub values: Vec<f64>,
    /// How many units each value is the mean of; 1 each by default.
    pub weights: Option<Vec<f64>>,
}

impl Observations for WeightedColumns {
    type Line = SampleMean;
    const COLUMNS: &'static [Column] = &[Column::required("values"), Column::optional("weights")];

    fn lists(&self) -> [List<'_>; MOST_COLUMNS] {
        [List::Numbers(&self.values), List::Numbers(list(&self.weights)), List::NONE, List::NONE]
    }

    #[inline]
    fn line(values @ [_, weight, ..]: Values) -> Result<Self::Line> {
        let value = ValueColumns::line(values)?;
        Ok(SampleMean::new(check::non_negative("weights", weight.unwrap_or(1.0))?, value)?)
    }
}

/// Ground-up amounts, which may be censored or truncated.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LossColumns {
    /// The amounts, before any deductible.
    pub values: Vec<f64>,
    /// Whether each amount is known only as a lower bound; false by default.
    pub censored: Option<Vec<bool>>,
    /// The maximum covered loss, ground-up. An amount at or above it is censored there.
    pub censored_at: Option<Vec<f64>>,
    /// The deductible, below which a loss is not seen; 0 by default.
    pub truncated_at: Option<Vec<f64>>,
}

impl Observations for LossColumns {
    type Line = Loss;
    const COLUMNS: &'static [Column] = &[
        Column::required("values"),
        Column::flag("censored"),
        Column::optional("censored_at"),
        Column::optional("truncated_at"),
    ];

    fn lists(&self) -> [List<'_>; MOST_COLUMNS] {
        [
            List::Numbers(&self.values),
            List::Flags(list(&self.censored)),
            List::Numbers(list(&self.censored_at)),
            List::Numbers(list(&self.truncated_at)),
        ]
    }

    #[inline]
    fn line([value, flag, limit, deductible]: Values) -> Result<Loss> {
        let mut loss = Loss::new(check::required("values", value)?)?;
        if let Some(deductible) = deductible {
            loss = loss.truncated_at(deductible)?;
        }
        if let Some(limit) = limit {
            loss = loss.censored_at(limit)?;
        }
        Ok(if flag == Some(1.0) { loss.censored() } else { loss })
    }

    fn is_truncated(loss: &Loss) -> bool {
        loss.is_truncated()
    }
}

/// Counts by category are sent only as totals.
impl Observations for Absent {
    type Line = CategoryCounts;
    const COLUMNS: &'static [Column] = &[];

    fn lists(&self) -> [List<'_>; MOST_COLUMNS] {
        [List::NONE; MOST_COLUMNS]
    }

    fn line(_: Values) -> Result<CategoryCounts> {
        Ok(CategoryCounts::default())
    }
}
