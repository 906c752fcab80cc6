//! One risk, period by period.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rating::{Rater, Rating};
use crate::check;
use crate::context::{Context, Workload};
use crate::data::{Likelihood, Tally};
use crate::distribution::Memo;
use crate::error::{Locate, Result, RowError, each, split};
use crate::pair::{Data, FamilyOf, Margins, Pair, TallyOf, Update, ln_evidence};
use crate::prior::{Prior, PriorForm};
use crate::quantity::Quantity;
use crate::rows::Rows;
use crate::wire::Absent;

/// One period's data.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(bound = "", deny_unknown_fields)]
pub struct Period<P: Pair> {
    /// Any label, which is returned.
    pub id: Option<String>,
    /// The data, as columns of equal length. Send these or `totals`.
    pub observations: Option<Box<P::Observations>>,
    /// The data, already added up.
    pub totals: Option<P::Totals>,
}

impl<P: Pair> Period<P> {
    fn data(&self) -> Data<'_, P> {
        Data { observations: self.observations.as_deref(), totals: self.totals.as_ref() }
    }
}

/// A prior and the periods that follow it.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(bound = "", deny_unknown_fields)]
pub struct SequenceRequest<P: Pair> {
    /// The prior, which does not age.
    pub prior: P::Prior,
    /// What the likelihood takes as known.
    pub likelihood: Option<P::Likelihood>,
    /// The probability inside each interval; 0.95 by default.
    pub level: Option<f64>,
    /// A value of the parameter; each result then gives the probability of exceeding it.
    pub threshold: Option<f64>,
    /// The weight that data keep for each period of their age, above 0 and at most 1; 1 by default.
    pub discount: Option<f64>,
    /// The periods, oldest first.
    pub periods: Vec<Period<P>>,
}

impl<P: Pair> Workload for SequenceRequest<P> {
    fn work(&self) -> f64 {
        8.0 * self.periods.len() as f64
    }
}

/// The state after one period. Under an improper prior, early periods may have an `error` and no result.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(bound = "")]
pub struct PeriodResult<'a, P: Margins> {
    /// The label that was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a str>,
    /// The rating; `null` if there is an `error`.
    pub result: Option<Rating<P>>,
    /// Why there is no result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<RowError>,
    /// The log probability of this period's data under the forecast made before it; `null` while that is improper.
    pub log_evidence: Option<f64>,
}

/// A checked sequence.
pub struct Sequence<P: Pair> {
    prior: Prior<FamilyOf<P>>,
    known: f64,
    rater: Rater,
    discount: f64,
    breadth: usize,
    periods: Vec<Period<P>>,
    /// The aged data up to and including each period.
    so_far: Vec<TallyOf<P>>,
}

/// Checks a sequence. Its [`Rows`] are the states after each period.
pub fn sequence<P: Margins>(request: SequenceRequest<P>, context: &Context) -> Result<Sequence<P>> {
    let SequenceRequest { prior, likelihood, level, threshold, discount, periods } = request;
    context.limits.check_list("periods", periods.len())?;
    let breadth = periods.iter().map(|period| P::breadth(&prior, period.totals.as_ref())).max().unwrap_or(1);
    context.afford((breadth * periods.len()) as f64)?;
    let (prior, known) = (prior.read().at("prior")?, Likelihood::read(likelihood.as_ref())?);
    let (discount, mut all) = (check::discount(discount)?, TallyOf::<P>::default());
    let so_far = each("periods", &periods, |period| {
        context.proceed()?;
        all = all.aged(discount);
        all.merge(&period.data().tally(known)?).and_then(|()| all.check()).at(period.data().field())?;
        Ok(all.clone())
    })?;
    if let Some(last) = periods.last() {
        Update::<P>::new(&prior, known, all).at(last.data().field()).at(periods.len() - 1).at("periods")?;
    }
    Ok(Sequence { prior, known, rater: Rater::new(level, threshold)?, discount, breadth, periods, so_far })
}

impl<P: Margins> Sequence<P> {
    fn after(&self, index: usize, memo: &mut Memo) -> Result<(Rating<P>, Option<f64>)> {
        let (data, known) = (self.periods[index].data(), self.known);
        let update = Update::<P>::new(&self.prior, known, self.so_far[index].clone()).at(data.field())?;
        let forecast = match index.checked_sub(1).map(|before| self.so_far[before].aged(self.discount)) {
            Some(earlier) if !earlier.is_empty() => {
                Update::<P>::new(&self.prior, known, earlier).ok().map(|update| update.posterior)
            }
            _ => update.prior.clone(),
        };
        let own = data.tally(known)?;
        let ln_base = data.ln_base(known, &own)?;
        let evidence =
            Quantity::from(forecast.map(|forecast| ln_evidence::<P>(&forecast, known, &own) + ln_base));
        Ok((self.rater.rate(&update, memo)?, evidence.checked()?))
    }
}

impl<P: Margins> Rows for Sequence<P> {
    const FIELD: &'static str = "periods";
    type Head = Absent;
    type Row<'a> = PeriodResult<'a, P>;

    fn head(&self) -> &Absent {
        &Absent {}
    }

    fn count(&self) -> usize {
        self.periods.len()
    }

    fn rows(&self, range: Range<usize>) -> impl Iterator<Item = PeriodResult<'_, P>> {
        let mut memo = Memo::default();
        range.map(move |index| {
            let (after, error) = split(self.after(index, &mut memo).at(index).at("periods"));
            let (result, evidence) = after.unzip();
            PeriodResult {
                id: self.periods[index].id.as_deref(),
                result,
                error,
                log_evidence: evidence.flatten(),
            }
        })
    }

    fn failed(row: &PeriodResult<P>) -> bool {
        row.error.is_some()
    }

    fn breadth(&self) -> usize {
        self.breadth
    }
}
