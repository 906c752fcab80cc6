//! The inverse gamma family.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Design, Family, Preset, PriorForm, Univariate, added, distance, if_positive};
use crate::check;
use crate::distribution::InverseGamma;
use crate::error::Result;
use crate::wire::Cells;

/// An inverse gamma distribution. Send `shape` and `scale`, or a `preset` alone.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct InverseGammaPrior {
    /// The shape, from 1e-6 to 1e12.
    pub shape: Option<f64>,
    /// The scale: the mean is scale / (shape − 1).
    pub scale: Option<f64>,
    /// A reference prior, in place of the parameters.
    pub preset: Option<Preset>,
}

impl From<Preset> for InverseGammaPrior {
    fn from(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }
}

impl PriorForm for InverseGammaPrior {
    type Family = InverseGamma;

    fn preset(&self) -> Option<Preset> {
        self.preset
    }

    fn parameters(&self) -> Result<InverseGamma> {
        InverseGamma::new(check::required("shape", self.shape)?, check::required("scale", self.scale)?)
    }

    fn write(member: &InverseGamma) -> Self {
        Self { shape: Some(member.shape), scale: Some(member.scale), preset: None }
    }
}

impl Cells for InverseGammaPrior {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("shape", self.shape), ("scale", self.scale)]
    }
}

impl Family for InverseGamma {
    type Kernel = [f64; 2];

    fn kernel(&self) -> [f64; 2] {
        [self.shape, self.scale]
    }

    fn normalise(kernel: [f64; 2]) -> Result<Option<Self>> {
        if_positive(kernel, Self::new)
    }

    fn product(prior: [f64; 2], likelihood: [f64; 2]) -> Result<[f64; 2]> {
        added(prior, likelihood)
    }

    fn strengthened(&self, times: f64, design: Design) -> Result<Self> {
        let [shape, scale] = design.strengthened(self.kernel(), times);
        Self::new(shape, scale)
    }

    fn ln_affinity(&self, other: &Self) -> f64 {
        distance::gammas(&self.reciprocal(), &other.reciprocal())
    }
}

impl Univariate for InverseGamma {
    type Parameter = Self;

    fn parameter(&self) -> Result<Self> {
        Ok(*self)
    }

    fn label(&self) -> (&'static str, Vec<(&'static str, f64)>) {
        ("InverseGamma", vec![("shape", self.shape), ("scale", self.scale)])
    }
}
