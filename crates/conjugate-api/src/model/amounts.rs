//! The models of positive amounts that are seen in full.

use conjugate_core::pair;
use utoipa::ToSchema;

use super::{Entry, Learning, Model, ScalarModel};
use crate::form::{
    Absent, GammaPrior, KnownShape, KnownSpread, MaximumTotals, MeanTotals, NormalInverseGammaPrior,
    NormalPrior, ParetoPrior, SpreadTotals, SumTotals, ValueColumns,
};

/// A gamma prior on the rate of gamma values of known shape.
#[derive(Clone, Copy, Debug, Default, ToSchema)]
pub struct GammaGamma;

impl Model for GammaGamma {
    const ENTRY: Entry = Entry {
        name: "gamma-gamma",
        kind: Entry::AMOUNTS,
        data: "Skewed amounts of a known gamma shape",
        parameter: "rate",
        outcome: "value",
        model: "rate ~ Gamma(shape, rate); values ~ Gamma(likelihood.shape, rate)",
        update: "shape + n × likelihood.shape, rate + sum",
        example: r#"{"prior": {"shape": 4, "rate": 3000}, "likelihood": {"shape": 2}, "rows": [
            {"observations": {"values": [620, 1150, 480, 900]}},
            {"observations": {"values": [5200, 12800, 3100, 7400]}},
            {"observations": {"values": [1900, 2600, 850, 3300]}}]}"#,
    };

    type Pair = pair::GammaGamma;
    type Prior = GammaPrior;
    type Likelihood = KnownShape;
    type Observations = ValueColumns;
    type Totals = SumTotals;
    type Future = Absent;
}

impl ScalarModel for GammaGamma {
    const LEARNING: Option<&'static Learning<Self>> = Some(&Learning {
        stand_in: KnownShape { shape: 1.0 },
        learn: KnownShape::learnt,
        scales_prior: true,
    });
}

/// A normal prior on the log mean of lognormal values.
#[derive(Clone, Copy, Debug, Default, ToSchema)]
pub struct NormalLognormal;

impl Model for NormalLognormal {
    const ENTRY: Entry = Entry {
        name: "normal-lognormal",
        kind: Entry::AMOUNTS,
        data: "Lognormal amounts whose spread is known",
        parameter: "log mean",
        outcome: "value",
        model: "log mean ~ Normal(mean, variance); ln(values) ~ Normal(log mean, likelihood.variance)",
        update: "as normal-normal, with totals of the logs",
        example: r#"{"prior": {"mean": 7.5, "sd": 0.8}, "likelihood": {"sd": 0.6}, "rows": [
            {"observations": {"values": [620, 1150, 480, 900]}},
            {"observations": {"values": [5200, 12800, 3100, 7400]}},
            {"observations": {"values": [1900, 2600, 850, 3300]}}]}"#,
    };

    type Pair = pair::NormalLognormal;
    type Prior = NormalPrior;
    type Likelihood = KnownSpread;
    type Observations = ValueColumns;
    type Totals = MeanTotals;
    type Future = Absent;
}

impl ScalarModel for NormalLognormal {
    const LEARNING: Option<&'static Learning<Self>> =
        Some(&Learning { stand_in: KnownSpread::UNIT, learn: KnownSpread::learnt, scales_prior: false });
}

/// A normal-inverse-gamma prior on the mean and variance of the logs of lognormal values.
#[derive(Clone, Copy, Debug, Default, ToSchema)]
pub struct LognormalInverseGamma;

impl Model for LognormalInverseGamma {
    const ENTRY: Entry = Entry {
        name: "lognormal-inverse-gamma",
        kind: Entry::AMOUNTS,
        data: "Lognormal amounts whose spread is unknown",
        parameter: "log mean",
        outcome: "value",
        model: "σ² ~ InverseGamma(shape, scale); μ ~ Normal(mean, σ² / kappa); ln(values) ~ Normal(μ, σ²)",
        update: "as normal-inverse-gamma, with totals of the logs",
        example: r#"{"prior": {"mean": 7.5, "kappa": 0.5, "shape": 4, "scale": 1.2}, "rows": [
            {"observations": {"values": [620, 1150, 480, 900]}},
            {"observations": {"values": [5200, 12800, 3100, 7400]}},
            {"observations": {"values": [1900, 2600, 850, 3300]}}]}"#,
    };

    type Pair = pair::LognormalInverseGamma;
    type Prior = NormalInverseGammaPrior;
    type Likelihood = Absent;
    type Observations = ValueColumns;
    type Totals = SpreadTotals;
    type Future = Absent;
}

impl ScalarModel for LognormalInverseGamma {
    /// A log-t's layers are found by quadrature.
    fn tail_cost(_: f64) -> f64 {
        20.0
    }
}

/// A Pareto prior on the upper end of uniform values.
#[derive(Clone, Copy, Debug, Default, ToSchema)]
pub struct ParetoUniform;

impl Model for ParetoUniform {
    const ENTRY: Entry = Entry {
        name: "pareto-uniform",
        kind: Entry::MEASUREMENTS,
        data: "Values spread evenly up to an unknown limit",
        parameter: "upper end",
        outcome: "value",
        model: "end ~ Pareto(shape, minimum); values ~ Uniform(0, end)",
        update: "shape + n, and the larger of minimum and maximum",
        example: r#"{"prior": {"shape": 3, "minimum": 2}, "rows": [
            {"observations": {"values": [0.7, 1.9, 2.4, 1.1]}},
            {"observations": {"values": [8.2, 3.5, 11.6, 6.3]}},
            {"observations": {"values": [4.1, 0.6, 3.3, 2.8]}}]}"#,
    };

    type Pair = pair::ParetoUniform;
    type Prior = ParetoPrior;
    type Likelihood = Absent;
    type Observations = ValueColumns;
    type Totals = MaximumTotals;
    type Future = Absent;
}

impl ScalarModel for ParetoUniform {}
