//! The Pareto family.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Design, Family, Preset, PriorForm, Univariate, distance, if_positive};
use crate::check;
use crate::distribution::Pareto;
use crate::error::Result;
use crate::wire::Cells;

/// A Pareto distribution, with P(X > x) = (minimum / x)^shape. Send both parameters, or a `preset` alone.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ParetoPrior {
    /// The tail index, from 1e-6 to 1e12.
    pub shape: Option<f64>,
    /// The least possible value.
    pub minimum: Option<f64>,
    /// A reference prior, in place of the parameters.
    pub preset: Option<Preset>,
}

impl From<Preset> for ParetoPrior {
    fn from(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }
}

impl PriorForm for ParetoPrior {
    type Family = Pareto;

    fn preset(&self) -> Option<Preset> {
        self.preset
    }

    fn parameters(&self) -> Result<Pareto> {
        Pareto::new(check::required("shape", self.shape)?, check::required("minimum", self.minimum)?)
    }

    fn write(member: &Pareto) -> Self {
        Self { shape: Some(member.shape), minimum: Some(member.minimum), preset: None }
    }
}

impl Cells for ParetoPrior {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("shape", self.shape), ("minimum", self.minimum)]
    }
}

impl Family for Pareto {
    type Kernel = [f64; 2];

    fn kernel(&self) -> [f64; 2] {
        [self.shape, self.minimum]
    }

    fn normalise(kernel: [f64; 2]) -> Result<Option<Self>> {
        if_positive(kernel, Self::new)
    }

    fn product(prior: [f64; 2], likelihood: [f64; 2]) -> Result<[f64; 2]> {
        Ok([prior[0] + likelihood[0], prior[1].max(likelihood[1])])
    }

    fn strengthened(&self, times: f64, design: Design) -> Result<Self> {
        let [shape, _] = design.strengthened(self.kernel(), times);
        // The mean is minimum × shape/(shape − 1), where there is one.
        Self::new(
            shape,
            if self.shape > 1.0 { self.minimum * (times * self.shape / shape) } else { self.minimum },
        )
    }

    fn ln_affinity(&self, other: &Self) -> f64 {
        let (low, high) = if self.minimum < other.minimum { (self, other) } else { (other, self) };
        distance::ln_mean_ratio(low.shape, high.shape) - 0.5 * low.shape * low.ln_excess(high.minimum)
    }
}

impl Univariate for Pareto {
    type Parameter = Self;

    fn parameter(&self) -> Result<Self> {
        Ok(*self)
    }

    fn label(&self) -> (&'static str, Vec<(&'static str, f64)>) {
        ("Pareto", vec![("shape", self.shape), ("minimum", self.minimum)])
    }
}
