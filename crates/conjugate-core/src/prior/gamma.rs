//! The gamma family.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Design, Family, Preset, PriorForm, Univariate, added, distance, if_positive};
use crate::check;
use crate::distribution::Gamma;
use crate::error::Result;
use crate::wire::Cells;

/// A gamma distribution. Send `shape` with `rate` or `scale`, or a `preset` alone.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GammaPrior {
    /// The shape, from 1e-6 to 1e12.
    pub shape: Option<f64>,
    /// The rate: the mean is shape / rate.
    pub rate: Option<f64>,
    /// 1 / rate: the mean is shape × scale.
    pub scale: Option<f64>,
    /// A reference prior, in place of the parameters.
    pub preset: Option<Preset>,
}

impl From<Preset> for GammaPrior {
    fn from(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }
}

impl PriorForm for GammaPrior {
    type Family = Gamma;

    fn preset(&self) -> Option<Preset> {
        self.preset
    }

    fn parameters(&self) -> Result<Gamma> {
        let shape = check::required("shape", self.shape)?;
        let implied = self.scale.map(|scale| check::scale("scale", scale).map(f64::recip)).transpose()?;
        Gamma::new(shape, check::either(("rate", self.rate), ("scale", implied))?)
    }

    #[inline]
    fn write(member: &Gamma) -> Self {
        Self {
            shape: Some(member.shape),
            rate: Some(member.rate),
            scale: Some(1.0 / member.rate),
            preset: None,
        }
    }
}

impl Cells for GammaPrior {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("shape", self.shape), ("rate", self.rate), ("scale", self.scale)]
    }
}

impl Family for Gamma {
    type Kernel = [f64; 2];

    fn kernel(&self) -> [f64; 2] {
        [self.shape, self.rate]
    }

    #[inline]
    fn normalise(kernel: [f64; 2]) -> Result<Option<Self>> {
        if_positive(kernel, Self::new)
    }

    fn product(prior: [f64; 2], likelihood: [f64; 2]) -> Result<[f64; 2]> {
        added(prior, likelihood)
    }

    fn strengthened(&self, times: f64, design: Design) -> Result<Self> {
        let [shape, rate] = design.strengthened(self.kernel(), times);
        Self::new(shape, rate)
    }

    fn ln_affinity(&self, other: &Self) -> f64 {
        distance::gammas(self, other)
    }
}

impl Univariate for Gamma {
    type Parameter = Self;

    fn parameter(&self) -> Result<Self> {
        Ok(*self)
    }

    fn label(&self) -> (&'static str, Vec<(&'static str, f64)>) {
        ("Gamma", vec![("shape", self.shape), ("rate", self.rate)])
    }
}
