//! Bühlmann's credibility from a stated structure, with the exact Bayesian answer beside it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::check;
use crate::context::{Context, Workload};
use crate::data::{Centred, MeanTotals, Observations, Tally, WeightedColumns};
use crate::error::{Error, Locate, Result, Shown, each};
use crate::numeric::{Sum, ln_sum_exp};
use crate::pair::{Data, NormalNormal};
use crate::quantity::{Note, Notes, sure};
use crate::summary::{Credibility, Worth};
use crate::wire::list;

/// A class of risk. Send `mean` and `variance`, or `outcomes` and `probabilities`.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RiskClass {
    /// Its share of all risks. The weights are scaled to add to 1.
    pub weight: f64,
    /// The mean of one observation.
    pub mean: Option<f64>,
    /// The variance of one observation.
    pub variance: Option<f64>,
    /// The values that an observation can take.
    pub outcomes: Option<Vec<f64>>,
    /// The probability of each outcome. They add to 1.
    pub probabilities: Option<Vec<f64>>,
}

/// The three numbers that Bühlmann's formula needs.
#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Structure {
    /// The mean of one observation over all risks.
    pub mean: f64,
    /// The expected process variance.
    pub epv: f64,
    /// The variance of the hypothetical means.
    pub vhm: f64,
}

/// A population of risks and the data of one of them.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BuhlmannRequest {
    /// The classes to which the risk may belong. Send these or `structure`.
    pub classes: Option<Vec<RiskClass>>,
    /// The structure itself.
    pub structure: Option<Structure>,
    /// The risk's observations. For the exact answer, a weight counts repeats of its value.
    pub observations: Option<WeightedColumns>,
    /// The same, already added up.
    pub totals: Option<MeanTotals>,
}

impl Workload for BuhlmannRequest {
    fn work(&self) -> f64 {
        list(&self.classes).len() as f64
    }
}

/// The exact Bayesian answer, which Bühlmann's line approximates.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Bayes {
    /// The posterior probability of each class.
    pub weights: Vec<f64>,
    /// The mean of the next observation.
    pub estimate: f64,
}

/// The linear estimate, and the exact one where that is known.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct BuhlmannReply {
    /// Bühlmann's estimate.
    pub credibility: Credibility,
    /// The exact estimate; `null` unless every class has `outcomes` and there are `observations`.
    pub bayes: Option<Bayes>,
    /// Why any field is `null`.
    pub notes: Vec<Note>,
}

/// A checked class.
struct Class {
    weight: f64,
    mean: f64,
    variance: f64,
    /// Each outcome with its probability; empty if the class gave only moments.
    table: Vec<(f64, f64)>,
}

impl RiskClass {
    fn read(&self) -> Result<Class> {
        let (weight, outcomes, chances) =
            (check::non_negative("weight", self.weight)?, list(&self.outcomes), list(&self.probabilities));
        if outcomes.is_empty() && chances.is_empty() {
            let mean = check::finite("mean", check::required("mean", self.mean)?)?;
            return Ok(Class {
                weight,
                mean,
                variance: check::non_negative("variance", check::required("variance", self.variance)?)?,
                table: Vec::new(),
            });
        }
        if self.mean.or(self.variance).is_some() {
            return Err(Error::invalid(
                "send `mean` and `variance`, or `outcomes` and `probabilities`, not both",
            )
            .at("outcomes"));
        }
        let chances = each("probabilities", chances, |&chance| {
            check::non_negative("probability", chance).map_err(Error::unplaced)
        })?;
        let total = Sum::of(chances.iter().copied());
        if chances.len() != outcomes.len() || (total - 1.0).abs() > 1e-6 {
            let (given, total, needed) = (chances.len(), Shown(total), outcomes.len());
            let message = format!(
                "`probabilities` has {given} items that add to {total}, but needs {needed}, one for each outcome, that add to 1"
            );
            return Err(Error::invalid(message).at("probabilities"));
        }
        let table: Vec<_> =
            outcomes.iter().zip(chances).map(|(outcome, chance)| (outcome + 0.0, chance / total)).collect();
        let all: Centred = table.iter().map(|&(outcome, chance)| (chance, outcome)).collect();
        Ok(Class { weight, mean: all.mean.value(), variance: all.squares.value(), table })
    }
}

/// Bühlmann's credibility for one risk.
pub fn buhlmann(request: &BuhlmannRequest, context: &Context) -> Result<BuhlmannReply> {
    context.limits.check_list("classes", list(&request.classes).len())?;
    let classes = each("classes", list(&request.classes), RiskClass::read)?;
    let Structure { mean, epv, vhm } = match (request.structure, &classes[..]) {
        (Some(Structure { mean, epv, vhm }), []) => {
            let checked = || {
                Ok::<_, Error>(Structure {
                    mean: check::finite("mean", mean)?,
                    epv: check::non_negative("epv", epv)?,
                    vhm: check::non_negative("vhm", vhm)?,
                })
            };
            checked().at("structure")?
        }
        (None, [_, ..]) => {
            let means: Centred = classes.iter().map(|class| (class.weight, class.mean)).collect();
            let total = check::that("weight", means.weight(), means.weight() > 0.0, "above 0 for some class")
                .at(0)
                .at("classes")?;
            let epv = Sum::of(classes.iter().map(|class| class.weight / total * class.variance));
            Structure {
                mean: sure(means.mean.value())?,
                epv: sure(epv)?,
                vhm: sure(means.squares.value() / total)?,
            }
        }
        _ => return Err(Error::invalid("send `classes` or `structure`: one of them, not both").at("classes")),
    };
    let data =
        Data::<NormalNormal> { observations: request.observations.as_ref(), totals: request.totals.as_ref() }
            .tally(1.0)?
            .experience();
    let k = if vhm > 0.0 { epv / vhm } else { f64::INFINITY };
    let worth = Worth { k, pseudo_total: if mean == 0.0 { 0.0 } else { k * mean }, epv: epv.into() };
    let (z, mut notes) = (worth.z(data.units), Notes::default());
    let credibility = Credibility::new(
        worth,
        vhm.into(),
        data,
        (mean, z * data.mean.unwrap_or(0.0) + (1.0 - z) * mean),
        &mut notes,
    )?;
    let tabled = !classes.is_empty() && classes.iter().all(|class| !class.table.is_empty());
    let bayes = request
        .observations
        .as_ref()
        .filter(|_| tabled)
        .map(|seen| exact(&classes, seen))
        .transpose()
        .at("observations")?;
    if bayes.is_none() {
        notes.undefined("bayes", "the exact answer needs `outcomes` for every class, and `observations`");
    }
    Ok(BuhlmannReply { credibility, bayes, notes: notes.finish() })
}

fn exact(classes: &[Class], observations: &WeightedColumns) -> Result<Bayes> {
    let possible = classes
        .iter()
        .filter(|class| class.weight > 0.0)
        .flat_map(|class| &class.table)
        .filter(|(_, chance)| *chance > 0.0);
    let mut repeats: hashbrown::HashMap<u64, f64> =
        possible.map(|(outcome, _)| (outcome.to_bits(), 0.0)).collect();
    observations.each(|(value, weight)| {
        let count = repeats.get_mut(&value.to_bits());
        check::that(
            "values",
            value,
            count.is_some() || weight == 0.0,
            "an outcome that some class can give",
        )?;
        count.into_iter().for_each(|count| *count += weight);
        Ok(())
    })?;
    repeats.retain(|_, count| *count > 0.0);
    let ln_joint = |class: &Class| {
        let mut table = class.table.clone();
        table.sort_by(|a, b| a.0.total_cmp(&b.0));
        let chances = table
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, Sum::of(same.iter().map(|outcome| outcome.1))));
        let terms: Vec<f64> = chances
            .filter_map(|(outcome, chance)| Some(repeats.get(&outcome.to_bits())? * chance.ln()))
            .collect();
        if terms.len() < repeats.len() {
            f64::NEG_INFINITY
        } else {
            class.weight.ln() + terms.iter().sum::<f64>()
        }
    };
    let joint: Vec<f64> = classes.iter().map(ln_joint).collect();
    let best = joint.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if best == f64::NEG_INFINITY {
        return Err(Error::invalid("no one class can give all these values").at("values"));
    }
    let marginal = ln_sum_exp(joint.iter().map(|joint| joint - best));
    let weights: Vec<f64> = joint.iter().map(|joint| (joint - best - marginal).exp()).collect();
    Ok(Bayes {
        estimate: sure(Sum::of(weights.iter().zip(classes).map(|(weight, class)| weight * class.mean)))?,
        weights,
    })
}
