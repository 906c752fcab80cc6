//! The pairs as the contract offers them, and the only list of them.
//!
//! A model ties one of the core's pairs to its name, its forms and an example. Every operation follows from that.

mod amounts;
mod categories;
mod counts;
mod data;
mod losses;
mod margins;
mod normal;

use std::fmt::Debug;

use conjugate_core::Quantity;
use conjugate_core::aggregate::SeverityPair;
use conjugate_core::family::MixturePrior;
use conjugate_core::fit::Method;
use conjugate_core::pair::{Marginals, Pair, ScalarPair, Update};
use conjugate_core::rating::WithinRisks;
use serde::Serialize;
use utoipa::ToSchema;

use self::amounts::{GammaGamma, LognormalInverseGamma, NormalLognormal, ParetoUniform};
use self::categories::DirichletMultinomial;
use self::counts::BetaNegativeBinomial;
pub use self::counts::{BetaBinomial, GammaPoisson};
pub use self::data::Data;
use self::losses::{GammaExponential, GammaPareto, InverseGammaExponential, InverseGammaWeibull};
pub use self::margins::Margins;
pub use self::normal::NormalNormal;
use self::normal::{NormalInverseGamma, NormalVariance};
use crate::error::Result;
use crate::form::{
    Cells, FutureForm, LikelihoodForm, Observations, PriorForm, ScalarPriorForm, Totals, Values,
};

/// Shows every pair to `visitor`. This list drives the routes, the catalogue, the spec and the tests.
pub fn visit_all(visitor: &mut impl Visitor) {
    visitor.scalar::<GammaPoisson>();
    visitor.scalar::<BetaBinomial>();
    visitor.scalar::<NormalNormal>();
    visitor.severity::<GammaExponential>();
    visitor.severity::<InverseGammaExponential>();
    visitor.scalar::<NormalInverseGamma>();
    visitor.scalar::<BetaNegativeBinomial>();
    visitor.severity::<GammaGamma>();
    visitor.severity::<GammaPareto>();
    visitor.severity::<InverseGammaWeibull>();
    visitor.severity::<NormalLognormal>();
    visitor.severity::<LognormalInverseGamma>();
    visitor.scalar::<NormalVariance>();
    visitor.scalar::<ParetoUniform>();
    visitor.any::<DirichletMultinomial>();
}

/// Something to do for each pair.
pub trait Visitor {
    /// For a pair of any kind.
    fn any<P: Margins>(&mut self);

    /// For a pair with one parameter of interest, which can do more.
    fn scalar<P: ScalarModel>(&mut self) {
        self.any::<P>();
    }

    /// For a pair whose observations are the sizes of claims, which can be added up to a total loss.
    fn severity<P: ScalarModel<Pair: SeverityPair>>(&mut self) {
        self.scalar::<P>();
    }
}

/// The family of a model's prior and posterior.
pub type FamilyOf<P> = <<P as Model>::Pair as Pair>::Family;
/// A model's checked totals.
pub type DataOf<P> = <<P as Model>::Pair as Pair>::Data;
/// A model's prior, data and posterior.
pub type UpdateOf<P> = Update<<P as Model>::Pair>;
/// The type of a model's predictive distribution.
pub type PredictiveOf<P> = <<P as Model>::Pair as ScalarPair>::Predictive;

/// Finds the effective sample size of a mixture.
pub type SizeOf<P> = fn(&<P as Model>::Pair, &MixturePrior<FamilyOf<P>>) -> conjugate_core::Result<Quantity>;

/// A pair as a catalogue lists it.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[schema(as = PairEntry)]
pub struct Entry {
    /// Its name in a path.
    pub name: &'static str,
    /// The heading under which a list of pairs puts it.
    pub kind: &'static str,
    /// The data that it suits, in plain words.
    pub data: &'static str,
    /// What the parameter is.
    pub parameter: &'static str,
    /// What the predictive is of.
    pub outcome: &'static str,
    /// The prior and the likelihood.
    pub model: &'static str,
    /// The posterior, in terms of `totals`.
    pub update: &'static str,
    /// A `batch` request in JSON, from which the examples of all operations are made.
    #[serde(skip)]
    pub example: &'static str,
}

impl Entry {
    const COUNTS: &str = "Counts and proportions";
    const AMOUNTS: &str = "Amounts and durations";
    const MEASUREMENTS: &str = "Measurements";
}

/// A pair with the forms of its requests. The type's name ends the names of its schemas.
pub trait Model: ToSchema + Copy + Debug + Default + Send + Sync + 'static {
    /// Its name, formulas and example.
    const ENTRY: Entry;

    /// The mathematics.
    type Pair: Marginals;
    /// The form of the prior and the posterior.
    type Prior: PriorForm<Family = <Self::Pair as Pair>::Family>;
    /// The form of what is known.
    type Likelihood: LikelihoodForm<Self::Pair>;
    /// The form of observations.
    type Observations: Observations<Line = <Self::Pair as Pair>::Observation>;
    /// The form of totals.
    type Totals: Totals<Data = <Self::Pair as Pair>::Data>;
    /// The form of what to predict.
    type Future: FutureForm;

    /// How to find what a mixture is worth in units of data, for a pair that can.
    const EFFECTIVE_SIZE: Option<SizeOf<Self>> = None;

    /// The pair of a request, whose `likelihood` may be missing.
    fn pair(likelihood: Option<&Self::Likelihood>) -> Result<Self::Pair> {
        LikelihoodForm::read(likelihood)
    }
}

/// How a likelihood is learnt from the spread within a book's risks.
pub struct Learning<P: Model> {
    /// Any likelihood, with which to read the lines. Their totals must not depend on it.
    pub stand_in: P::Likelihood,
    pub learn: fn(&WithinRisks, Method) -> Result<P::Likelihood>,
    /// Whether the mean that a prior implies depends on it, so that a given prior needs the likelihood it was made for.
    pub scales_prior: bool,
}

/// A model with one parameter of interest and one number to predict.
pub trait ScalarModel: Model<Pair: ScalarPair, Prior: ScalarPriorForm, Totals: Cells> {
    /// How a portfolio learns a likelihood that is not given, if it can.
    const LEARNING: Option<&'static Learning<Self>> = None;

    /// The distribution of the future, which is given as the [value](FutureForm::value) of its form.
    fn predictive(pair: &Self::Pair, belief: &FamilyOf<Self>, _future: f64) -> Result<PredictiveOf<Self>> {
        Ok(pair.predictive(belief)?)
    }

    /// The cost of one of the predictive's tails, in units of [`Workload`](crate::context::Workload).
    fn tail_cost(_future: f64) -> f64 {
        1.0
    }

    /// `data` with a line that is possible only beside others, such as a claim reported after cover ended.
    /// The line counts `weight` times.
    fn with_late_line(_data: &DataOf<Self>, _line: Values, _weight: f64) -> Option<DataOf<Self>> {
        None
    }
}
