//! The beta family.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Design, Family, Preset, PriorForm, Univariate, added, distance, if_positive};
use crate::check;
use crate::distribution::Beta;
use crate::error::Result;
use crate::wire::Cells;

/// A beta distribution. Send `alpha` and `beta`, or a `preset` alone.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BetaPrior {
    /// The first shape, from 1e-6 to 1e12: the mean is alpha / (alpha + beta).
    pub alpha: Option<f64>,
    /// The second shape, from 1e-6 to 1e12.
    pub beta: Option<f64>,
    /// A reference prior, in place of the parameters.
    pub preset: Option<Preset>,
}

impl From<Preset> for BetaPrior {
    fn from(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }
}

impl PriorForm for BetaPrior {
    type Family = Beta;

    fn preset(&self) -> Option<Preset> {
        self.preset
    }

    fn parameters(&self) -> Result<Beta> {
        Beta::new(check::required("alpha", self.alpha)?, check::required("beta", self.beta)?)
    }

    #[inline]
    fn write(member: &Beta) -> Self {
        Self { alpha: Some(member.alpha), beta: Some(member.beta), preset: None }
    }
}

impl Cells for BetaPrior {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("alpha", self.alpha), ("beta", self.beta)]
    }
}

impl Family for Beta {
    type Kernel = [f64; 2];

    fn kernel(&self) -> [f64; 2] {
        [self.alpha, self.beta]
    }

    #[inline]
    fn normalise(kernel: [f64; 2]) -> Result<Option<Self>> {
        if_positive(kernel, Self::new)
    }

    fn product(prior: [f64; 2], likelihood: [f64; 2]) -> Result<[f64; 2]> {
        added(prior, likelihood)
    }

    fn strengthened(&self, times: f64, design: Design) -> Result<Self> {
        let [alpha, beta] = design.strengthened(self.kernel(), times);
        Self::new(alpha, beta)
    }

    fn ln_affinity(&self, other: &Self) -> f64 {
        distance::dirichlets(&self.kernel(), &other.kernel())
    }
}

impl Univariate for Beta {
    type Parameter = Self;

    fn parameter(&self) -> Result<Self> {
        Ok(*self)
    }

    fn label(&self) -> (&'static str, Vec<(&'static str, f64)>) {
        ("Beta", vec![("alpha", self.alpha), ("beta", self.beta)])
    }
}
