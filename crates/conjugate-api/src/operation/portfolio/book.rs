//! A book whose prior is settled, and its rated risks.

use std::ops::Range;

use conjugate_core::data::{Experience, Statistics};
use conjugate_core::pair::{Pair, ScalarPair, Update};
use conjugate_core::rating::{Priced, Rater, balance};
use serde::Serialize;
use utoipa::ToSchema;

use super::lines::Risk;
use super::plan::{Basis, Priors};
use crate::context::Context;
use crate::error::{Result, RowError, split};
use crate::figure::{Axis, Mark};
use crate::form::{Cells, PriorForm, Totals};
use crate::groups::{Key, Keys};
use crate::model::{DataOf, ScalarModel};
use crate::operation::fit::FitReply;
use crate::operation::rating::Rating;
use crate::operation::renewal::Book;
use crate::reply::NamedRows;
use crate::rows::Rows;
use crate::summary::Figures;
use crate::table::Tabular;

/// What holds for a whole portfolio.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(bound = "")]
pub struct PortfolioHead<P: ScalarModel> {
    /// The prior that was used; `null` if it is improper or each risk's own, or `ml` or `moments` finds the book homogeneous.
    pub prior: Option<P::Prior>,
    /// What the likelihood took as known, whether it was given or learnt from the book.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub likelihood: Option<P::Likelihood>,
    /// The fit, to each risk's totals; `null` if the prior was given.
    pub fit: Option<FitReply<P>>,
    /// The estimates' exposure-weighted total over the observed total; `null` where either has no value.
    pub balance: Option<f64>,
}

/// One rated risk.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(bound = "")]
pub struct Group<'a, P: ScalarModel> {
    /// The cells that identify it, as typed; without `by`, its line number.
    #[schema(value_type = Vec<String>)]
    pub key: Key<'a>,
    /// Its data, added up and discounted.
    pub totals: P::Totals,
    /// The mean of one unit of those data; `null` if there are none, or the pair's estimate is not linear in them.
    pub observed: Option<f64>,
    /// The rating; `null` if there is an `error`.
    pub result: Option<Rating<P>>,
    /// Why there is no result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<RowError>,
}

/// A portfolio whose prior is settled.
pub struct Portfolio<P: ScalarModel> {
    head: PortfolioHead<P>,
    basis: Basis<P>,
    rater: Rater,
    keys: Keys,
    risks: Vec<Risk<DataOf<P>>>,
}

impl<P: ScalarModel> Portfolio<P> {
    pub fn new(
        keys: Keys,
        risks: Vec<Risk<DataOf<P>>>,
        basis: Basis<P>,
        rater: Rater,
        context: &Context,
    ) -> Result<Self> {
        let prior = match &basis.priors {
            Priors::Shared(prior) => basis.pair.proper_prior(prior, &Default::default())?,
            Priors::Absent | Priors::Own(_) => None,
        };
        let head = PortfolioHead {
            prior: prior.as_ref().map(PriorForm::write),
            likelihood: basis.likelihood.clone(),
            fit: basis.fit.clone(),
            balance: None,
        };
        let rater = rater.for_book_of(risks.len());
        let mut portfolio = Self { head, basis, rater, keys, risks };
        portfolio.head.balance = portfolio.balance(context)?;
        Ok(portfolio)
    }

    /// Whether results have a `prob_above`.
    fn has_threshold(&self) -> bool {
        self.rater.threshold().is_some()
    }

    #[inline]
    fn observed(&self, risk: usize) -> Option<f64> {
        self.experience(risk).mean.filter(|mean| mean.is_finite())
    }

    #[inline(always)]
    fn rate(&self, risk: usize) -> Result<Rating<P>> {
        let Some(prior) = self.basis.prior(risk) else {
            let estimate = self.basis.pooled();
            let rated = Figures { z: Some(0.0), estimate, relativity: Some(1.0), ..Figures::default() };
            return Ok(Rating { posterior: None, rated });
        };
        Rating::new(&Update::new(self.basis.pair, prior, self.risks[risk].data.clone())?, &self.rater)
    }

    fn balance(&self, context: &Context) -> Result<Option<f64>> {
        if !self.basis.pair.is_linear() {
            return Ok(None);
        }
        let price =
            |risk: &Risk<DataOf<P>>| self.price(self.risks.element_offset(risk).expect("it is in the book"));
        Ok(balance(&self.risks, price, &context.cancellation())?)
    }
}

impl<P: ScalarModel> Rows for Portfolio<P> {
    const FIELD: &'static str = "groups";
    type Head = PortfolioHead<P>;
    type Row<'a> = Group<'a, P>;

    fn head(&self) -> &Self::Head {
        &self.head
    }

    fn count(&self) -> usize {
        self.risks.len()
    }

    fn rows(&self, range: Range<usize>) -> impl Iterator<Item = Group<'_, P>> {
        range.map(move |risk| {
            let (result, error) = split(self.rate(risk));
            Group {
                key: self.keys.get(risk),
                totals: Totals::write(&self.risks[risk].data),
                observed: self.observed(risk),
                result,
                error,
            }
        })
    }

    fn failed(row: &Group<P>) -> bool {
        row.error.is_some()
    }
}

impl<P: ScalarModel> NamedRows for Portfolio<P> {
    const NAME: &'static str = "PortfolioReply";
    const DESCRIPTION: &'static str = "A rated portfolio.";
}

impl<P: ScalarModel> Book for Portfolio<P> {
    #[inline]
    fn experience(&self, risk: usize) -> Experience {
        // The totals of other pairs are of logs, powers or squares.
        if self.basis.pair.is_linear() {
            self.risks[risk].data.experience()
        } else {
            Experience::of_total(0.0, 0.0)
        }
    }

    #[inline(always)]
    fn price(&self, risk: usize) -> Priced {
        let Risk { data, count } = &self.risks[risk];
        Priced { experience: self.experience(risk), estimate: self.basis.estimate(risk, data), count: *count }
    }

    fn axis(&self) -> Axis {
        let is_estimate = self.basis.pair.is_linear() || matches!(self.basis.priors, Priors::Absent);
        let label = if is_estimate { "estimate" } else { P::ENTRY.parameter };
        Axis { label, is_estimate, level: Some(self.rater.level()) }
    }

    fn mark(&self, group: &Group<P>) -> Option<Mark> {
        let figures = group.result.as_ref()?.rated;
        let interval = figures.lower.zip(figures.upper);
        if !self.axis().is_estimate {
            return Some(Mark { value: figures.mean?, interval, ..Mark::default() });
        }
        // The interval is the parameter's, which may be a rate where the estimate is an amount.
        let mean_at = |parameter| self.basis.pair.mean_at(parameter);
        let interval = interval.and_then(|(lower, upper)| mean_at(lower).zip(mean_at(upper)));
        Some(Mark { observed: group.observed, value: figures.estimate?, interval, ..Mark::default() })
    }
}

fn names(cells: &impl Cells) -> Vec<String> {
    cells.cells().into_iter().map(|(name, _)| name.into()).collect()
}

impl<P: ScalarModel> Tabular for Portfolio<P> {
    /// A name that any pair's totals and posterior could share always says whose it is.
    fn names(&self) -> Vec<String> {
        let mut figures = names(&Figures::default());
        figures.extend(self.has_threshold().then(|| "prob_above".into()));
        let prefixed = |owner: &str, names: Vec<String>| -> Vec<String> {
            let is_shared = |name: &str| ["mean", "sd", "variance"].contains(&name);
            names
                .into_iter()
                .map(|name| if is_shared(&name) { format!("{owner}_{name}") } else { name })
                .collect()
        };
        let totals = prefixed("totals", names(&P::Totals::default()));
        let posterior = prefixed("posterior", names(&P::Prior::default()));
        [totals, posterior, figures, vec!["observed".into()]].concat()
    }

    #[inline(always)]
    fn numbers(&self, risk: usize, mut write: impl FnMut(Option<f64>)) -> Result<()> {
        for (_, number) in P::Totals::write(&self.risks[risk].data).cells() {
            write(number);
        }
        let (Rating { posterior, rated }, outcome) = match self.rate(risk) {
            Ok(rating) => (rating, Ok(())),
            Err(error) => (Rating { posterior: None, rated: Figures::default() }, Err(error)),
        };
        for (_, number) in posterior.unwrap_or_default().cells() {
            write(number);
        }
        for (_, number) in rated.cells() {
            write(number);
        }
        if self.has_threshold() {
            write(rated.prob_above);
        }
        write(self.observed(risk));
        outcome
    }

    fn keys(&self) -> &Keys {
        &self.keys
    }
}
