//! The normal-inverse-gamma family, for a mean and a variance that are both unknown.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Design, Family, Preset, PriorForm, Univariate, distance};
use crate::check;
use crate::distribution::{InverseGamma, StudentT};
use crate::error::Result;
use crate::numeric::{Probability, Sum};
use crate::wire::Cells;

/// σ² is InverseGamma(shape, scale), and μ is Normal(mean, σ² / kappa). Send all four, or a `preset` alone.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NormalInverseGammaPrior {
    /// The centre of μ.
    pub mean: Option<f64>,
    /// How many observations the knowledge of μ is worth.
    pub kappa: Option<f64>,
    /// The shape of σ², from 1e-6 to 1e12.
    pub shape: Option<f64>,
    /// The scale of σ², whose mean is scale / (shape − 1).
    pub scale: Option<f64>,
    /// A reference prior, in place of the parameters.
    pub preset: Option<Preset>,
}

impl From<Preset> for NormalInverseGammaPrior {
    fn from(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }
}

impl PriorForm for NormalInverseGammaPrior {
    type Family = NormalInverseGamma;

    fn preset(&self) -> Option<Preset> {
        self.preset
    }

    fn parameters(&self) -> Result<NormalInverseGamma> {
        let (mean, kappa) = (check::required("mean", self.mean)?, check::required("kappa", self.kappa)?);
        NormalInverseGamma::new(
            mean,
            kappa,
            check::required("shape", self.shape)?,
            check::required("scale", self.scale)?,
        )
    }

    fn write(member: &NormalInverseGamma) -> Self {
        let NormalInverseGamma { mean, kappa, variance: InverseGamma { shape, scale } } = *member;
        Self { mean: Some(mean), kappa: Some(kappa), shape: Some(shape), scale: Some(scale), preset: None }
    }
}

impl Cells for NormalInverseGammaPrior {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)> {
        [("mean", self.mean), ("kappa", self.kappa), ("shape", self.shape), ("scale", self.scale)]
    }
}

/// The joint distribution of μ and σ².
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NormalInverseGamma {
    pub(crate) mean: f64,
    pub(crate) kappa: f64,
    pub(crate) variance: InverseGamma,
}

impl NormalInverseGamma {
    /// Checks the parameters.
    pub fn new(mean: f64, kappa: f64, shape: f64, scale: f64) -> Result<Self> {
        let (mean, kappa) = (check::finite("mean", mean)?, check::scale("kappa", kappa)?);
        Ok(Self { mean, kappa, variance: InverseGamma::new(shape, scale)? })
    }

    /// The distribution of the mean of `n` new values, which is that of μ as `n` grows without bound.
    pub(crate) fn mean_of(&self, n: f64) -> Result<StudentT> {
        let InverseGamma { shape, scale } = self.variance;
        let spread = scale.sqrt() / shape.sqrt() * (1.0 / self.kappa + 1.0 / n).sqrt();
        StudentT::new(2.0 * shape, self.mean, spread).map_err(|error| error.derived("the t distribution"))
    }
}

/// A density of μ and σ² up to a constant, by the family's four parameters.
#[derive(Clone, Copy, Debug)]
pub struct NormalInverseGammaKernel {
    /// The centre of μ.
    pub mean: Sum,
    /// The precision of μ, in units of 1/σ².
    pub kappa: f64,
    /// The shape of σ².
    pub shape: f64,
    /// The scale of σ².
    pub scale: f64,
}

impl NormalInverseGammaKernel {
    /// What the gap between two centres adds to the scale of their product.
    pub(crate) fn disagreement(&self, other: &Self) -> f64 {
        let (small, large) = (self.kappa.min(other.kappa), self.kappa.max(other.kappa));
        let gap = self.mean.gap(other.mean);
        if small == 0.0 { 0.0 } else { 0.5 * small * (large / (small + large)) * gap * gap }
    }
}

impl Family for NormalInverseGamma {
    type Kernel = NormalInverseGammaKernel;

    fn kernel(&self) -> Self::Kernel {
        let InverseGamma { shape, scale } = self.variance;
        NormalInverseGammaKernel { mean: self.mean.into(), kappa: self.kappa, shape, scale }
    }

    fn normalise(kernel: Self::Kernel) -> Result<Option<Self>> {
        let NormalInverseGammaKernel { mean, kappa, shape, scale } = kernel;
        let improper = kappa <= 0.0 || shape <= 0.0 || scale <= 0.0;
        (!improper).then(|| Self::new(mean.value(), kappa, shape, scale)).transpose()
    }

    fn product(prior: Self::Kernel, likelihood: Self::Kernel) -> Result<Self::Kernel> {
        if likelihood.kappa == 0.0 {
            return Ok(prior);
        }
        Ok(NormalInverseGammaKernel {
            mean: prior.mean.towards(likelihood.mean, Probability::share(likelihood.kappa, prior.kappa)),
            kappa: prior.kappa + likelihood.kappa,
            shape: prior.shape + likelihood.shape,
            scale: prior.scale + likelihood.scale + prior.disagreement(&likelihood),
        })
    }

    fn strengthened(&self, times: f64, _: Design) -> Result<Self> {
        Ok(Self { kappa: check::scale("kappa", times * self.kappa)?, ..*self })
    }

    fn ln_affinity(&self, other: &Self) -> f64 {
        let (own, others) = (self.kernel(), other.kernel());
        let apart = 0.5
            * (own.shape + others.shape)
            * (own.disagreement(&others) / (own.scale + others.scale)).ln_1p();
        self.variance.ln_affinity(&other.variance) + 0.5 * distance::ln_mean_ratio(own.kappa, others.kappa)
            - apart
    }
}

impl Univariate for NormalInverseGamma {
    type Parameter = StudentT;

    fn parameter(&self) -> Result<StudentT> {
        self.mean_of(f64::INFINITY)
    }

    fn variance(&self) -> Option<InverseGamma> {
        Some(self.variance)
    }

    fn label(&self) -> (&'static str, Vec<(&'static str, f64)>) {
        let InverseGamma { shape, scale } = self.variance;
        ("NIG", vec![("mean", self.mean), ("kappa", self.kappa), ("shape", shape), ("scale", scale)])
    }
}
