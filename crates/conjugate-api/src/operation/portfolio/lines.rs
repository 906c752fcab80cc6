//! From a table's lines to a pair's risks.

use conjugate_core::credibility::{History, Period};
use conjugate_core::data::Statistics;
use conjugate_core::fit;
use conjugate_core::pair::Pair;

use super::named::TotalsColumns;
use crate::check::{self, Shown};
use crate::error::{Error, Result};
use crate::form::{Observations, Values};
use crate::model::{DataOf, ScalarModel};
use crate::table::{Gather, Numbers};

/// The period's place among the wanted numbers.
pub const PERIOD: usize = 1;

/// One line of a table, or all the lines of one risk.
#[derive(Clone, Debug, Default)]
pub struct Risk<D> {
    /// The totals, after any discount.
    pub data: D,
    /// How many risks have these totals.
    pub count: f64,
}

impl<D: Statistics> fit::Risk for Risk<D> {
    type Data = D;

    fn data(&self) -> &D {
        &self.data
    }

    fn count(&self) -> f64 {
        self.count
    }
}

/// Turns a table's lines into a pair's risks.
#[derive(Clone, Copy)]
pub struct Lines<'a, P: ScalarModel> {
    pub pair: P::Pair,
    /// Where lines hold totals, their columns.
    pub totals: Option<&'a TotalsColumns<P>>,
    pub discount: f64,
    /// The period from which ages count, if there is a discount.
    pub latest: Option<f64>,
}

impl<P: ScalarModel> Lines<'_, P> {
    /// The same reading, with ages that count from `latest`.
    pub fn as_of(self, latest: Option<f64>) -> Self {
        Self { latest: latest.filter(|_| self.discount < 1.0), ..self }
    }

    #[inline(always)]
    fn observed(&self, values: Values) -> Result<DataOf<P>> {
        Ok(self.pair.observe(P::Observations::line(values)?)?)
    }

    /// Any line's data. It is kept out of line, so that those of the usual line can stay in registers.
    #[inline(never)]
    fn read(&self, values: Values, period: Option<f64>) -> Result<DataOf<P>> {
        let data = match self.totals {
            None => self.observed(values)?,
            Some(columns) => columns.line(values, |data| Ok(self.pair.check_totals(data)?))?,
        };
        let age = self.age(period);
        Ok(if age > 0.0 { data.weighted(self.discount.powf(age))? } else { data })
    }

    fn age(&self, period: Option<f64>) -> f64 {
        self.latest.zip(period).map_or(0.0, |(latest, period)| (latest - period).max(0.0))
    }
}

impl<P: ScalarModel> Gather for Lines<'_, P> {
    type Line = Risk<DataOf<P>>;
    type Risk = Risk<DataOf<P>>;

    #[inline(always)]
    fn check(&self, &[risks, period, values @ ..]: &Numbers) -> Result<Self::Line> {
        let data = match (self.totals, self.latest) {
            (None, None) => self.observed(values)?,
            _ => self.read(values, period)?,
        };
        Ok(Risk { data, count: check::non_negative("risks", risks.unwrap_or(1.0))? })
    }

    #[inline(always)]
    fn add(&self, risk: &mut Self::Risk, line: &Self::Line, is_first: bool) -> Result<()> {
        if !is_first && line.count != risk.count {
            let message = format!(
                "`risks` is {} but must be {}, as on the other lines with this key",
                Shown(line.count),
                Shown(risk.count)
            );
            return Err(Error::invalid(message).at("risks"));
        }
        risk.count = line.count;
        Ok(risk.data.merge(&line.data)?)
    }

    /// A line of events and no exposure is possible where its risk has exposure on other lines.
    fn add_late(&self, risk: &mut Self::Risk, &[risks, period, values @ ..]: &Numbers) -> bool {
        let data = P::with_late_line(&risk.data, values, self.discount.powf(self.age(period)));
        let Some(data) = data.filter(|_| risk.count == risks.unwrap_or(1.0)) else { return false };
        risk.data = data;
        true
    }
}

/// Turns the same lines into the spread within each risk. No discount applies, as in any fit.
pub struct Spreads<'a, P: ScalarModel>(pub Lines<'a, P>);

impl<P: ScalarModel> Gather for Spreads<'_, P> {
    type Line = Period;
    type Risk = History;

    #[inline(always)]
    fn check(&self, numbers: &Numbers) -> Result<Period> {
        let experience = self.0.check(numbers)?.data.experience();
        Ok(Period::new(experience.mean.unwrap_or(0.0), experience.units)?)
    }

    #[inline(always)]
    fn add(&self, history: &mut History, period: &Period, _: bool) -> Result<()> {
        history.add(*period);
        Ok(())
    }
}
