//! The Dirichlet family.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Design, Family, Preset, PriorForm, distance};
use crate::check;
use crate::context::within;
use crate::data::MOST_CATEGORIES;
use crate::distribution::Beta;
use crate::error::{Error, Result};
use crate::wire::list;

/// A Dirichlet distribution. Send `alpha`, or a `preset` alone.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DirichletPrior {
    /// A shape for each category, from 1e-6 to 1e12. There are at least two.
    pub alpha: Option<Vec<f64>>,
    /// A reference prior, in place of the parameters.
    pub preset: Option<Preset>,
}

impl From<Preset> for DirichletPrior {
    fn from(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }
}

impl PriorForm for DirichletPrior {
    type Family = Dirichlet;

    fn preset(&self) -> Option<Preset> {
        self.preset
    }

    fn parameters(&self) -> Result<Dirichlet> {
        Dirichlet::new(list(&self.alpha).to_vec())
    }

    fn write(member: &Dirichlet) -> Self {
        Self { alpha: Some(member.alpha.clone()), preset: None }
    }

    fn is_only(&self, _: Preset) -> bool {
        list(&self.alpha).is_empty()
    }
}

/// The distribution of the chances of several categories.
#[derive(Clone, Debug, PartialEq)]
pub struct Dirichlet {
    pub(crate) alpha: Vec<f64>,
}

impl Dirichlet {
    /// Checks the shapes.
    pub fn new(alpha: Vec<f64>) -> Result<Self> {
        check::at_least("alpha", alpha.len(), 2)?;
        within("alpha", alpha.len() as u64, MOST_CATEGORIES)?;
        for (index, &shape) in alpha.iter().enumerate() {
            check::shape("alpha", shape).map_err(|error| error.item(index))?;
        }
        Ok(Self { alpha })
    }

    /// The distribution of one category's chance.
    pub fn margin(&self, index: usize) -> Beta {
        let (before, after) = (&self.alpha[..index], &self.alpha[index + 1..]);
        Beta { alpha: self.alpha[index], beta: before.iter().chain(after).sum() }
    }
}

impl Family for Dirichlet {
    /// An exponent for each category; empty for no data.
    type Kernel = Vec<f64>;

    fn kernel(&self) -> Vec<f64> {
        self.alpha.clone()
    }

    fn normalise(kernel: Vec<f64>) -> Result<Option<Self>> {
        (!kernel.is_empty()).then(|| Self::new(kernel)).transpose()
    }

    fn product(mut prior: Vec<f64>, likelihood: Vec<f64>) -> Result<Vec<f64>> {
        if !likelihood.is_empty() && likelihood.len() != prior.len() {
            let (counts, shapes) = (likelihood.len(), prior.len());
            return Err(Error::invalid(format!(
                "`counts` has length {counts} but must have {shapes}, as `alpha` does"
            ))
            .at("counts"));
        }
        prior.iter_mut().zip(likelihood).for_each(|(shape, count)| *shape += count);
        Ok(prior)
    }

    fn strengthened(&self, times: f64, _: Design) -> Result<Self> {
        Self::new(self.alpha.iter().map(|shape| times * shape).collect())
    }

    fn ln_affinity(&self, other: &Self) -> f64 {
        // Without data, nothing has made two priors agree on the categories.
        if self.alpha.len() == other.alpha.len() {
            distance::dirichlets(&self.alpha, &other.alpha)
        } else {
            f64::NEG_INFINITY
        }
    }
}
