//! Classical credibility: the claims needed for full credibility, and the square-root rule below that.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::check;
use crate::context::Workload;
use crate::error::{Error, Result};
use crate::numeric::Target;
use crate::quantity::{Note, Notes};

/// What is being estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The number of claims.
    Frequency,
    /// The mean claim size.
    Severity,
    /// The total loss.
    PurePremium,
}

/// A standard of accuracy, and optionally the experience to judge by it.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FluctuationRequest {
    /// How probable it must be that the observed value is within `tolerance` of its mean, such as 0.9.
    pub probability: f64,
    /// The relative error allowed, such as 0.05.
    pub tolerance: f64,
    /// What is being estimated.
    pub basis: Basis,
    /// The variance of the claim count over its mean; by default 1, as for a Poisson.
    pub dispersion: Option<f64>,
    /// The coefficient of variation of a claim's size. Required unless the basis is `frequency`.
    pub severity_cv: Option<f64>,
    /// The number of claims behind the experience.
    pub claims: Option<f64>,
    /// The observed value. It needs `claims` and `complement`.
    pub observed: Option<f64>,
    /// The value that takes the rest of the weight.
    pub complement: Option<f64>,
}

impl Workload for FluctuationRequest {
    fn work(&self) -> f64 {
        1.0
    }
}

/// The standard and what follows from it, unrounded.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FluctuationReply {
    /// The expected number of claims that gives full credibility.
    pub full_standard: f64,
    /// √(claims / full_standard), at most 1; `null` without `claims`.
    pub z: Option<f64>,
    /// z × observed + (1 − z) × complement; `null` without those.
    pub estimate: Option<f64>,
    /// Why any field is `null`.
    pub notes: Vec<Note>,
}

/// Limited-fluctuation credibility.
pub fn limited_fluctuation(request: &FluctuationRequest) -> Result<FluctuationReply> {
    let FluctuationRequest {
        probability,
        tolerance,
        basis,
        dispersion,
        severity_cv,
        claims,
        observed,
        complement,
    } = *request;
    let deviate = Target::above(0.5 * (1.0 - check::probability("probability", probability)?)).z;
    let frequency = check::non_negative("dispersion", dispersion.unwrap_or(1.0))?;
    let severity =
        severity_cv.map(|cv| check::non_negative("severity_cv", cv)).transpose()?.map(|cv| cv * cv);
    let variation = match basis {
        Basis::Frequency => frequency,
        Basis::Severity => check::required("severity_cv", severity)?,
        Basis::PurePremium => frequency + check::required("severity_cv", severity)?,
    };
    let full_standard = (deviate / check::probability("tolerance", tolerance)?).powi(2) * variation;
    if !full_standard.is_finite() {
        return Err(Error::out_of_range("the standard is too large for a double; allow a wider `tolerance`")
            .at("tolerance"));
    }
    let claims = claims.map(|claims| check::non_negative("claims", claims)).transpose()?;
    let z = claims.map(|claims| if claims == 0.0 { 0.0 } else { (claims / full_standard).min(1.0).sqrt() });
    let mut notes = Notes::default();
    if z.is_none() {
        notes.undefined("z", "this needs `claims`");
    }
    let estimate = if observed.or(complement).is_some() {
        let (observed, complement, z) = (
            check::required("observed", observed)?,
            check::required("complement", complement)?,
            check::required("claims", z)?,
        );
        notes.number("estimate", z * observed + (1.0 - z) * complement)?
    } else {
        notes.undefined("estimate", "this needs `claims`, `observed` and `complement`");
        None
    };
    Ok(FluctuationReply { full_standard, z, estimate, notes: notes.finish() })
}
