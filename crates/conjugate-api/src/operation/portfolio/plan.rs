//! Settling what a book is rated with: its likelihood and its prior, each given or fitted.

use std::sync::Arc;

use conjugate_core::credibility::History;
use conjugate_core::data::Statistics;
use conjugate_core::family::Prior;
use conjugate_core::fit::{self, FitOptions};
use conjugate_core::pair::{Pair, ScalarPair, Update};
use conjugate_core::rating::{BackTest, Forecast, WithinRisks};

use super::lines::{Lines, PERIOD, Risk, Spreads};
use super::named::PriorQuery;
use super::query::PortfolioQuery;
use crate::context::Context;
use crate::error::{Error, Locate, Result};
use crate::form::{FitMethod, PriorForm};
use crate::model::{DataOf, FamilyOf, Learning, ScalarModel};
use crate::operation::fit::{FitReply, MEMORY_PER_CELL};
use crate::operation::renewal::{self, Holdout};
use crate::parallel;
use crate::table::{Chosen, DataLine, Gather, Used};

/// The prior of each of a book's risks.
#[derive(Clone)]
pub enum Priors<P: ScalarModel> {
    /// There is none yet, or the fit gave none.
    Absent,
    Shared(Prior<FamilyOf<P>>),
    Own(Arc<Vec<Prior<FamilyOf<P>>>>),
}

/// What a query gives, and how the rest is to be fitted.
pub struct Plan<P: ScalarModel> {
    /// Where the likelihood is to be learnt, this serves only to read the lines.
    pub pair: P::Pair,
    likelihood: Option<P::Likelihood>,
    learning: Option<&'static Learning<P>>,
    pub priors: Priors<P>,
    method: FitMethod,
    pinned_mean: Option<f64>,
}

/// What a book is rated with.
pub struct Basis<P: ScalarModel> {
    pub pair: P::Pair,
    pub likelihood: Option<P::Likelihood>,
    pub priors: Priors<P>,
    pub fit: Option<FitReply<P>>,
}

/// What is taken from a second look at a book's lines.
pub struct SecondLook<P: ScalarModel> {
    likelihood: Option<P::Likelihood>,
    /// The risks without their discount, where they have one and the prior is to be fitted.
    undiscounted: Option<Vec<Risk<DataOf<P>>>>,
}

impl<P: ScalarModel> Basis<P> {
    #[inline]
    pub fn prior(&self, risk: usize) -> Option<&Prior<FamilyOf<P>>> {
        match &self.priors {
            Priors::Absent => None,
            Priors::Shared(prior) => Some(prior),
            Priors::Own(priors) => Some(&priors[risk]),
        }
    }

    /// The estimate of every risk, where the fit gave no prior.
    pub fn pooled(&self) -> Option<f64> {
        self.fit.as_ref().and_then(|fit| fit.mean)
    }

    #[inline(always)]
    pub fn estimate(&self, risk: usize, data: &DataOf<P>) -> Option<f64> {
        let Some(prior) = self.prior(risk) else { return self.pooled() };
        let update = Update::new(self.pair, prior, data.clone()).ok()?;
        self.pair.estimate(update.posterior()).ok()?.value()
    }
}

impl<P: ScalarModel> Plan<P> {
    /// Checks the options. Priors from columns are for the caller to set, once the table is read.
    pub fn new(query: &PortfolioQuery<P>, prior: &PriorQuery<P>) -> Result<Self> {
        let fit = query.fit.unwrap_or_default();
        if query.fit.is_some() && !matches!(prior, PriorQuery::Absent) {
            let message = "`fit` options have no use beside a given `prior`; send one or the other";
            return Err(Error::invalid(message).at("fit"));
        }
        let priors = match prior {
            PriorQuery::Absent => Priors::Absent,
            PriorQuery::Shared(prior) => Priors::Shared(prior.read().at("prior")?),
            PriorQuery::Own(columns) => columns.check().map(|()| Priors::Absent)?,
        };
        let likelihood = query.likelihood.clone();
        let learning = P::LEARNING.filter(|_| likelihood.is_none());
        let has_scale =
            matches!(prior, PriorQuery::Own(_)) || matches!(priors, Priors::Shared(Prior::Given(_)));
        if has_scale && learning.is_some_and(|learning| learning.scales_prior) {
            let message = "`likelihood` is required beside a given `prior`, whose mean depends on it; send the one that the prior was fitted with";
            return Err(Error::invalid(message).at("likelihood"));
        }
        Ok(Self {
            pair: P::pair(learning.map(|learning| &learning.stand_in).or(likelihood.as_ref()))?,
            likelihood,
            learning,
            priors,
            method: fit.method.unwrap_or_default(),
            pinned_mean: fit.mean,
        })
    }

    /// What settling the `risks` needs of the `chosen` lines, which make them up.
    pub fn second_look(
        &self,
        risks: &[Risk<DataOf<P>>],
        used: &Used,
        lines: Lines<P>,
        chosen: Chosen,
        context: &Context,
    ) -> Result<SecondLook<P>> {
        let mut likelihood = self.likelihood.clone();
        // The constant spares the pairs that learn nothing from having this compiled.
        if const { P::LEARNING.is_some() }
            && let Some(learning) = self.learning
        {
            likelihood = Some(self.learn(
                learning,
                risks,
                &used.gather(&Spreads(lines.as_of(None)), chosen, context)?,
            )?);
        }
        let needs_undiscounted = lines.latest.is_some() && matches!(self.priors, Priors::Absent);
        let undiscounted = needs_undiscounted.then(|| used.gather(&lines.as_of(None), chosen, context));
        Ok(SecondLook { likelihood, undiscounted: undiscounted.transpose()? })
    }

    /// The likelihood that the spread within the `risks` shows.
    fn learn(
        &self,
        learning: &Learning<P>,
        risks: &[Risk<DataOf<P>>],
        histories: &[History],
    ) -> Result<P::Likelihood> {
        let mut within = WithinRisks::default();
        for (history, risk) in histories.iter().zip(risks) {
            within.add(history, risk.count);
        }
        let unlearnt = |error: Error| {
            let message =
                format!("`likelihood` must be given, since it cannot be learnt: {}", error.message());
            Error::new(error.code(), message).at("likelihood")
        };
        (learning.learn)(&within, self.method.into()).map_err(unlearnt)
    }

    /// Fits the prior if there is none.
    pub fn settle(
        &self,
        risks: &[Risk<DataOf<P>>],
        SecondLook { likelihood, undiscounted }: SecondLook<P>,
        context: &Context,
    ) -> Result<Basis<P>> {
        let pair = P::pair(likelihood.as_ref())?;
        if !matches!(self.priors, Priors::Absent) {
            // A fit makes the same check.
            let check =
                |some: &[Risk<DataOf<P>>]| some.iter().try_for_each(|risk| pair.check_totals(&risk.data));
            parallel::map(risks.chunks(1 << 16), check).into_iter().collect::<Result<(), _>>()?;
            return Ok(Basis { pair, likelihood, priors: self.priors.clone(), fit: None });
        }
        let fit = self.fit(pair, undiscounted.as_deref().unwrap_or(risks), context)?;
        let priors = fit.prior().map_or(Priors::Absent, |prior| Priors::Shared(Prior::Given(prior.clone())));
        Ok(Basis { pair, likelihood, priors, fit: Some(FitReply::new(&fit, self.method, 0.0)?) })
    }

    fn fit(
        &self,
        pair: P::Pair,
        risks: &[Risk<DataOf<P>>],
        context: &Context,
    ) -> Result<fit::Fit<FamilyOf<P>>> {
        context.reserve(MEMORY_PER_CELL * risks.len())?;
        let options = FitOptions {
            method: self.method.into(),
            mean: self.pinned_mean,
            cancellation: context.cancellation(),
        };
        match pair.fit_with(risks, &options) {
            Err(error) if error.argument().is_some() => Err(error).at("fit"),
            outcome => Ok(outcome?),
        }
    }

    /// Rates the training lines as if they were the whole table, and scores that on the others.
    pub fn back_test(
        &self,
        used: &Used,
        lines: Lines<P>,
        holdout: Holdout,
        context: &Context,
    ) -> Result<BackTest> {
        let is_training = |line: DataLine| !holdout.holds(line);
        let lines = lines.as_of(lines.latest.and_then(|_| latest_period(used, lines, &is_training)));
        let training = used.gather(&lines, Some(&is_training), context)?;
        let held_out = used.gather(&lines.as_of(None), Some(&|line| holdout.holds(line)), context)?;
        if held_out.iter().any(|risk| risk.data.is_censored()) {
            let message = "some held-out values are censored, so they have no mean to score a forecast on";
            return Err(Error::invalid(message).at("holdout"));
        }
        let second_look = self.second_look(&training, used, lines, Some(&is_training), context);
        let basis = second_look.and_then(|second_look| self.settle(&training, second_look, context));
        let basis = basis.map_err(renewal::in_training)?;
        let forecast = |risk: usize| {
            let past = &training[risk];
            let future = &held_out[risk];
            let count = past.count.max(future.count);
            Forecast::new(
                past.data.experience(),
                future.data.experience(),
                basis.estimate(risk, &past.data),
                count,
            )
        };
        renewal::score(training.len(), &forecast, self.pinned_mean, context)
    }
}

/// The latest period of the `chosen` lines that are possible by themselves.
fn latest_period<P: ScalarModel>(
    used: &Used,
    lines: Lines<P>,
    chosen: &dyn Fn(DataLine) -> bool,
) -> Option<f64> {
    let mut latest = None;
    for line in used.lines().filter(|&line| chosen(line)) {
        if line.get(PERIOD) > latest && lines.check(&line.numbers()).is_ok() {
            latest = line.get(PERIOD);
        }
    }
    latest
}
