//! Bühlmann's credibility for one risk.

use serde::Serialize;
use utoipa::ToSchema;

use crate::data::Experience;
use crate::error::Result;
use crate::quantity::{Notes, Quantity};

/// What a prior is worth, in units of data.
#[derive(Clone, Copy, Debug)]
pub struct Worth {
    /// The units.
    pub k: f64,
    /// The total over those units.
    pub pseudo_total: f64,
    /// The expected process variance of one unit.
    pub epv: Quantity,
}

impl Worth {
    /// The credibility of `units` of data.
    pub fn z(&self, units: f64) -> f64 {
        if units > 0.0 { units / (self.k + units) } else { 0.0 }
    }
}

/// The estimate as a weighted mean of the prior's and the data's. All is per unit of data.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Credibility {
    /// The weight of the data: n / (n + k).
    pub z: f64,
    /// The units of data that the prior is worth: epv / vhm.
    pub k: Option<f64>,
    /// The mean of one unit before the data.
    pub prior_mean: Option<f64>,
    /// The data's own mean; `null` without data.
    pub observed_mean: Option<f64>,
    /// The mean of one future unit: z × observed_mean + (1 − z) × prior_mean.
    pub estimate: Option<f64>,
    /// estimate / prior_mean.
    pub relativity: Option<f64>,
    /// The expected process variance.
    pub epv: Option<f64>,
    /// The variance of the hypothetical means.
    pub vhm: Option<f64>,
    /// k × prior_mean: the prior is worth this total over `k` units.
    pub pseudo_total: Option<f64>,
}

impl Credibility {
    /// `means` are those of one unit, before and after the data.
    pub(crate) fn new(
        worth: Worth,
        vhm: Quantity,
        data: Experience,
        means: (f64, f64),
        notes: &mut Notes,
    ) -> Result<Self> {
        // Where the risks do not differ, the prior is worth any amount of data.
        let unbounded = |value: f64| Quantity::finite_if(value.is_finite() || vhm != 0.0.into(), value);
        let relativity =
            Some(means.1 / means.0).filter(|ratio| means.0 != 0.0 && means.0.is_finite() && !ratio.is_nan());
        notes.inside("credibility", |notes| {
            Ok(Self {
                z: worth.z(data.units),
                k: notes.number("k", unbounded(worth.k))?,
                prior_mean: notes.number("prior_mean", means.0)?,
                observed_mean: notes.number("observed_mean", data.mean)?,
                estimate: notes.number("estimate", means.1)?,
                relativity: notes.number("relativity", relativity)?,
                epv: notes.number("epv", worth.epv)?,
                vhm: notes.number("vhm", vhm)?,
                pseudo_total: notes.number("pseudo_total", unbounded(worth.pseudo_total))?,
            })
        })
    }
}
