//! The models of normal values.

use conjugate_core::pair;
use utoipa::ToSchema;

use super::{Entry, FamilyOf, Learning, Model, PredictiveOf, ScalarModel, SizeOf};
use crate::error::Result;
use crate::form::{
    Absent, FutureValues, InverseGammaPrior, KnownMean, KnownSpread, MeanTotals, NormalInverseGammaPrior,
    NormalPrior, SpreadTotals, SumTotals, ValueColumns, WeightedColumns,
};

/// A normal prior on the mean of normal values of known variance.
#[derive(Clone, Copy, Debug, Default, ToSchema)]
pub struct NormalNormal;

impl Model for NormalNormal {
    const ENTRY: Entry = Entry {
        name: "normal-normal",
        kind: Entry::MEASUREMENTS,
        data: "Measurements whose spread is known",
        parameter: "mean",
        outcome: "mean of new values",
        model: "mean ~ Normal(mean, variance); values ~ Normal(mean, likelihood.variance / weight)",
        update: "the precision gains n / likelihood.variance, and the mean is weighted by precision",
        example: r#"{"prior": {"mean": 100, "sd": 15}, "likelihood": {"sd": 8}, "rows": [
            {"observations": {"values": [102, 97, 110, 105]}},
            {"observations": {"values": [131, 126, 140, 122]}},
            {"observations": {"values": [84, 91, 78, 88]}}]}"#,
    };

    type Pair = pair::NormalNormal;
    type Prior = NormalPrior;
    type Likelihood = KnownSpread;
    type Observations = WeightedColumns;
    type Totals = MeanTotals;
    type Future = FutureValues;

    const EFFECTIVE_SIZE: Option<SizeOf<Self>> = Some(pair::EffectiveSize::effective_size);
}

impl ScalarModel for NormalNormal {
    const LEARNING: Option<&'static Learning<Self>> =
        Some(&Learning { stand_in: KnownSpread::UNIT, learn: KnownSpread::learnt, scales_prior: false });

    fn predictive(pair: &Self::Pair, belief: &FamilyOf<Self>, n: f64) -> Result<PredictiveOf<Self>> {
        Ok(pair.predictive_for(belief, n)?)
    }
}

/// A normal-inverse-gamma prior on the mean and variance of normal values.
#[derive(Clone, Copy, Debug, Default, ToSchema)]
pub struct NormalInverseGamma;

impl Model for NormalInverseGamma {
    const ENTRY: Entry = Entry {
        name: "normal-inverse-gamma",
        kind: Entry::MEASUREMENTS,
        data: "Measurements whose spread is unknown",
        parameter: "mean",
        outcome: "mean of new values",
        model: "σ² ~ InverseGamma(shape, scale); μ ~ Normal(mean, σ² / kappa); values ~ Normal(μ, σ²)",
        update: "kappa + n, shape + n / 2, the weighted mean, and scale + half the squares about it",
        example: r#"{"prior": {"mean": 100, "kappa": 0.5, "shape": 4, "scale": 150}, "rows": [
            {"observations": {"values": [102, 97, 110, 105]}},
            {"observations": {"values": [131, 126, 140, 122]}},
            {"observations": {"values": [84, 91, 78, 88]}}]}"#,
    };

    type Pair = pair::NormalMeanVariance;
    type Prior = NormalInverseGammaPrior;
    type Likelihood = Absent;
    type Observations = ValueColumns;
    type Totals = SpreadTotals;
    type Future = FutureValues;
}

impl ScalarModel for NormalInverseGamma {
    fn predictive(pair: &Self::Pair, belief: &FamilyOf<Self>, n: f64) -> Result<PredictiveOf<Self>> {
        Ok(pair.predictive_for(belief, n)?)
    }
}

/// An inverse gamma prior on the variance of normal values of known mean.
#[derive(Clone, Copy, Debug, Default, ToSchema)]
pub struct NormalVariance;

impl Model for NormalVariance {
    const ENTRY: Entry = Entry {
        name: "normal-variance",
        kind: Entry::MEASUREMENTS,
        data: "Measurements around a known mean",
        parameter: "variance",
        outcome: "value",
        model: "variance ~ InverseGamma(shape, scale); values ~ Normal(likelihood.mean, variance)",
        update: "shape + n / 2, scale + sum / 2, where sum adds (value − likelihood.mean)²",
        example: r#"{"prior": {"shape": 4, "scale": 6}, "likelihood": {"mean": 1}, "rows": [
            {"observations": {"values": [0.7, 1.9, 2.4, 0.1]}},
            {"observations": {"values": [-5.5, 8.2, 4.9, -3.1]}},
            {"observations": {"values": [1.2, 0.8, 1.3, 0.9]}}]}"#,
    };

    type Pair = pair::NormalVariance;
    type Prior = InverseGammaPrior;
    type Likelihood = KnownMean;
    type Observations = ValueColumns;
    type Totals = SumTotals;
    type Future = Absent;
}

impl ScalarModel for NormalVariance {}
