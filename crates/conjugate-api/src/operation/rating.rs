//! The result for one risk, which every operation on many risks or many priors gives.

use conjugate_core::rating::Rater;
use serde::Serialize;
use utoipa::ToSchema;

use crate::check;
use crate::error::Result;
use crate::form::PriorForm;
use crate::model::{Margins, UpdateOf};

/// One risk's posterior and the figures that rate it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(bound = "")]
pub struct Rating<P: Margins> {
    /// The posterior, which can be sent as the next `prior`; `null` in a portfolio that has no `prior`.
    pub posterior: Option<P::Prior>,
    /// The figures.
    #[serde(flatten)]
    pub rated: P::Rated,
}

impl<P: Margins> Rating<P> {
    #[inline(always)]
    pub fn new(update: &UpdateOf<P>, rater: &Rater) -> Result<Self> {
        let rated = P::rate(
            update,
            #[inline(always)]
            |margin| Ok(rater.rate(margin)?.into()),
        )?;
        Ok(Self { posterior: Some(PriorForm::write(update.posterior())), rated })
    }
}

/// The rater that a request's `level` and `threshold` ask for.
pub fn rater(level: Option<f64>, threshold: Option<f64>) -> Result<Rater> {
    let rater = Rater::new(check::level_or_default(level)?)?;
    match threshold {
        Some(threshold) => Ok(rater.with_threshold(threshold)?),
        None => Ok(rater),
    }
}
