//! The table of gamma-poisson relativities by years and claims.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::check;
use crate::context::{Context, Workload, within};
use crate::error::{Error, Locate, Result};
use crate::prior::{GammaPrior, Prior, PriorForm};

/// A prior on the yearly claim rate, and the size of the table.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BonusMalusRequest {
    /// The prior, which must be proper.
    pub prior: GammaPrior,
    /// The last row's years of experience, 1 or more.
    pub years: u64,
    /// The last column's number of claims.
    pub claims: u64,
}

impl Workload for BonusMalusRequest {
    fn work(&self) -> f64 {
        0.2 * self.years as f64 * (self.claims as f64 + 1.0)
    }
}

/// A bonus-malus table.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct BonusMalusReply {
    /// `relativities[t − 1][k]` is the posterior mean over the prior mean, after k claims in t years.
    pub relativities: Vec<Vec<f64>>,
}

/// The optimal bonus-malus table. It has at most as many cells as a grid has points.
pub fn bonus_malus(request: &BonusMalusRequest, context: &Context) -> Result<BonusMalusReply> {
    let (years, claims) = (request.years, request.claims);
    let Prior::Given(prior) = request.prior.read().at("prior")? else {
        return Err(Error::invalid(
            "a relativity is to the prior's mean, which a preset lacks; send parameters",
        )
        .at("prior"));
    };
    check::positive("years", years as f64)?;
    within(
        if years > claims { "years" } else { "claims" },
        years.saturating_mul(claims.saturating_add(1)),
        context.limits.points,
    )?;
    let row = |years: u64| {
        (0..=claims)
            .map(|claims| (1.0 + claims as f64 / prior.shape) * (prior.rate / (prior.rate + years as f64)))
            .collect()
    };
    Ok(BonusMalusReply { relativities: (1..=years).map(row).collect() })
}
