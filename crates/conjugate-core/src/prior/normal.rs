//! The normal family.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Design, Family, Preset, PriorForm, Univariate, distance};
use crate::check;
use crate::distribution::Normal;
use crate::error::Result;
use crate::numeric::{Probability, Sum};
use crate::wire::Cells;

/// A normal distribution. Send `mean` with `sd` or `variance`, or a `preset` alone.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NormalPrior {
    /// The mean.
    pub mean: Option<f64>,
    /// The standard deviation.
    pub sd: Option<f64>,
    /// The square of `sd`.
    pub variance: Option<f64>,
    /// A reference prior, in place of the parameters.
    pub preset: Option<Preset>,
}

impl From<Preset> for NormalPrior {
    fn from(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }
}

impl PriorForm for NormalPrior {
    type Family = Normal;

    fn preset(&self) -> Option<Preset> {
        self.preset
    }

    fn parameters(&self) -> Result<Normal> {
        Normal::new(check::required("mean", self.mean)?, check::variance(self.variance, self.sd)?)
    }

    fn write(member: &Normal) -> Self {
        Self { mean: Some(member.mean), sd: Some(member.sd()), variance: Some(member.variance), preset: None }
    }
}

impl Cells for NormalPrior {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("mean", self.mean), ("sd", self.sd), ("variance", self.variance)]
    }
}

/// exp(−(μ − mean)²/(2·variance)), which is flat at an infinite variance.
#[derive(Clone, Copy, Debug)]
pub struct NormalKernel {
    /// The centre.
    pub mean: Sum,
    /// The variance.
    pub variance: f64,
}

impl NormalKernel {
    /// The constant kernel.
    pub const FLAT: Self = Self { mean: Sum::ZERO, variance: f64::INFINITY };
}

impl Family for Normal {
    type Kernel = NormalKernel;

    fn kernel(&self) -> NormalKernel {
        NormalKernel { mean: self.mean.into(), variance: self.variance }
    }

    fn normalise(kernel: NormalKernel) -> Result<Option<Self>> {
        (kernel.variance != f64::INFINITY)
            .then(|| Self::new(kernel.mean.value(), kernel.variance))
            .transpose()
    }

    fn product(prior: NormalKernel, likelihood: NormalKernel) -> Result<NormalKernel> {
        let (sharp, vague) =
            if prior.variance <= likelihood.variance { (prior, likelihood) } else { (likelihood, prior) };
        if vague.variance == f64::INFINITY {
            return Ok(sharp);
        }
        let pull = Probability::share(sharp.variance, vague.variance);
        Ok(NormalKernel { mean: sharp.mean.towards(vague.mean, pull), variance: sharp.variance * pull.q })
    }

    fn strengthened(&self, times: f64, _: Design) -> Result<Self> {
        Self::new(self.mean, self.variance / times)
    }

    fn ln_affinity(&self, other: &Self) -> f64 {
        let apart = (self.mean - other.mean) / (self.variance + other.variance).sqrt();
        0.5 * distance::ln_mean_ratio(self.variance, other.variance) - 0.25 * apart * apart
    }
}

impl Univariate for Normal {
    type Parameter = Self;

    fn parameter(&self) -> Result<Self> {
        Ok(*self)
    }

    fn label(&self) -> (&'static str, Vec<(&'static str, f64)>) {
        ("Normal", vec![("mean", self.mean), ("sd", self.sd())])
    }
}
