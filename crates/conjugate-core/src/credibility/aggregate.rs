//! The exact total loss from Poisson claims of exponential size, with both parameters uncertain.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::context::{Context, Workload};
use crate::distribution::{Distribution, TotalLoss};
use crate::error::{Error, Locate, Result};
use crate::prior::{GammaPrior, InverseGammaPrior, Prior, PriorForm};
use crate::quantity::{Note, Notes};
use crate::summary::{Layer, LayerCost, Point, PredictiveQuantile, layer_costs, points, tail_values};
use crate::wire::list;

/// What is known of the claim rate and the mean claim size, usually as two posteriors.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AggregateRequest {
    /// The distribution of the claim rate.
    pub frequency: GammaPrior,
    /// The exposure to be covered.
    pub exposure: f64,
    /// The distribution of the mean claim size, which all claims share.
    pub severity: InverseGammaPrior,
    /// Probabilities whose quantiles and tail values to give.
    pub quantiles: Option<Vec<f64>>,
    /// Totals at which to give the density and both tails.
    pub at: Option<Vec<f64>>,
    /// Layers on the total to price.
    pub layers: Option<Vec<Layer>>,
}

impl Workload for AggregateRequest {
    fn work(&self) -> f64 {
        1e3 * (9 * list(&self.quantiles).len() + 2 * list(&self.at).len() + 15 * list(&self.layers).len())
            as f64
    }
}

/// The distribution of the total loss.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AggregateReply {
    /// The mean.
    pub mean: Option<f64>,
    /// The variance.
    pub variance: Option<f64>,
    /// The standard deviation.
    pub sd: Option<f64>,
    /// The probability of no claim.
    pub prob_zero: f64,
    /// The quantiles asked for.
    pub quantiles: Vec<PredictiveQuantile>,
    /// The points asked for. `pdf` is the density of the part above 0.
    pub at: Vec<Point>,
    /// The layers asked for.
    pub layers: Vec<LayerCost>,
    /// Why any field is `null`.
    pub notes: Vec<Note>,
}

fn proper<F: PriorForm>(field: &str, form: &F) -> Result<F::Family> {
    match form.read().at(field)? {
        Prior::Given(member) => Ok(member),
        Prior::Preset(_) => {
            Err(Error::invalid("a preset is improper, so it predicts nothing; send its posterior").at(field))
        }
    }
}

/// The distribution of the total loss.
pub fn aggregate(request: &AggregateRequest, context: &Context) -> Result<AggregateReply> {
    let total = TotalLoss::new(
        &proper("frequency", &request.frequency)?,
        request.exposure,
        proper("severity", &request.severity)?,
    )?;
    context.afford(request.work())?;
    let (moments, mut notes) = (total.moments(), Notes::default());
    Ok(AggregateReply {
        mean: notes.number("mean", moments.mean)?,
        variance: notes.number("variance", moments.variance)?,
        sd: notes.number("sd", moments.sd)?,
        prob_zero: total.none().p,
        quantiles: tail_values(&total, list(&request.quantiles), context, &mut notes)?,
        at: points(&total, list(&request.at), context, &mut notes)?,
        layers: layer_costs(&total, list(&request.layers), context, &mut notes)?,
        notes: notes.finish(),
    })
}
