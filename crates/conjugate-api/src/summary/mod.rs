//! The parts of a reply that describe a distribution: intervals, grids, tail values, layers and draws.

mod credibility;
mod density;
mod draws;
mod grid;
mod parameter;
mod parameters;
mod points;
mod predictive;

use conjugate_core::rating::Rating;
use serde::Serialize;
use utoipa::ToSchema;

pub use self::credibility::Credibility;
pub use self::density::{Density, DensityOptions};
pub use self::draws::{Generator, Stream, Streams, draw_each, fresh_seed};
pub use self::grid::{Span, evenly, frame};
pub use self::parameter::{Summary, SummaryOptions};
pub use self::points::{
    Height, Layer, LayerCost, Point, PredictiveQuantile, Queried, layer_costs, points, tail_values,
};
pub use self::predictive::{Predictive, PredictiveOptions};
use crate::form::Cells;

/// What is known of one parameter after the data, and of what comes next.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Description {
    /// The posterior of the parameter; where the variance is unknown too, of the mean.
    pub summary: Summary,
    /// Where the variance is unknown too, its posterior.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variance_summary: Option<Summary>,
    /// Bühlmann's credibility, per unit of data. `null` where the estimate is not linear in the data, or the
    /// prior gives an observation no mean.
    pub credibility: Option<Credibility>,
    /// The distribution of the future.
    pub predictive: Predictive,
    /// The prior and posterior densities, if asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub density: Option<Density>,
}

/// The figures that rate one risk. One that does not exist is `null`.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct Figures {
    /// The posterior mean of the parameter.
    pub mean: Option<f64>,
    /// Its posterior standard deviation.
    pub sd: Option<f64>,
    /// The lower end of its equal-tailed interval.
    pub lower: Option<f64>,
    /// The upper end.
    pub upper: Option<f64>,
    /// The credibility of the risk's own data.
    pub z: Option<f64>,
    /// The mean of one future unit.
    pub estimate: Option<f64>,
    /// `estimate` over the prior's.
    pub relativity: Option<f64>,
    /// P(parameter > `threshold`), where the request has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prob_above: Option<f64>,
}

impl From<Rating> for Figures {
    #[inline]
    fn from(rating: Rating) -> Self {
        let Rating { mean, sd, lower, upper, z, estimate, relativity, prob_above, .. } = rating;
        Self { mean, sd, lower, upper, z, estimate, relativity, prob_above }
    }
}

/// Those that every rating has.
impl Cells for Figures {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [
            ("mean", self.mean),
            ("sd", self.sd),
            ("lower", self.lower),
            ("upper", self.upper),
            ("z", self.z),
            ("estimate", self.estimate),
            ("relativity", self.relativity),
        ]
    }
}
