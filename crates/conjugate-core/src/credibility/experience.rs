//! One period of a risk, and the running totals that the models keep of its periods.

use crate::check;
use crate::data::Experience;
use crate::error::{Error, Result};
use crate::numeric::Centred;
use crate::numeric::Sum;

/// One period of one risk. A period of no weight counts for nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    value: f64,
    weight: f64,
}

impl Period {
    /// A period with a value per unit of weight, such as a loss ratio and its premium.
    ///
    /// # Errors
    ///
    /// The value must be finite, and the weight 0 or more.
    #[inline]
    pub fn new(value: f64, weight: f64) -> Result<Self> {
        Ok(Self { weight: check::non_negative("weight", weight)?, value: check::finite("value", value)? })
    }

    /// A period with a total over its weight, such as a loss and its premium.
    ///
    /// # Errors
    ///
    /// The weight must be 0 or more, and above 0 where the total is not 0.
    #[inline]
    pub fn from_total(total: f64, weight: f64) -> Result<Self> {
        let weight = check::non_negative("weight", weight)?;
        check::that("weight", weight, weight > 0.0 || total == 0.0, "above 0 where `total` is not 0")?;
        let value = if weight > 0.0 { total / weight } else { 0.0 };
        Ok(Self { weight, value: check::finite("total", value)? })
    }

    /// Its value per unit of weight.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// Its weight.
    pub fn weight(&self) -> f64 {
        self.weight
    }
}

/// The running totals of one risk's periods, which is all that a [`Hierarchy`](super::Hierarchy) needs of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct History {
    pub(crate) values: Centred,
    pub(crate) periods: u32,
    pub(super) has_negative_value: bool,
}

impl History {
    /// Adds a period.
    #[inline(always)]
    pub fn add(&mut self, Period { value, weight }: Period) {
        self.values.absorb(&Centred::new(weight, value));
        self.periods = self.periods.saturating_add(u32::from(weight > 0.0));
        self.has_negative_value |= value < 0.0;
    }

    /// Its weight, and what that came to.
    pub fn experience(&self) -> Experience {
        experience(&self.values)
    }
}

impl FromIterator<Period> for History {
    fn from_iter<I: IntoIterator<Item = Period>>(periods: I) -> Self {
        let mut history = Self::default();
        for period in periods {
            history.add(period);
        }
        history
    }
}

/// One risk's weighted least squares, which is all that a [`Regression`](super::Regression) needs of its periods.
// Each period has a slope from the centre of those before it. The fitted slope is the weighted mean of these and
// the residual sum of squares their spread, so nothing cancels when the line fits well.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trend {
    pub(super) times: Centred,
    pub(super) values: Centred,
    pub(super) slopes: Centred,
    pub(super) periods: u64,
}

impl Trend {
    /// Adds the period that was at `time`.
    ///
    /// # Errors
    ///
    /// The time must be finite.
    pub fn add(&mut self, time: f64, Period { value, weight }: Period) -> Result<()> {
        let time = check::finite("time", time)?;
        if weight == 0.0 {
            return Ok(());
        }
        if self.periods > 0 {
            let run = Sum::from(time).minus(self.times.mean);
            let rise = Sum::from(value).minus(self.values.mean);
            let joint = weight * (self.times.weight() / (self.times.weight() + weight));
            match joint * run * run {
                0.0 => self.slopes.squares.add(joint * rise * rise),
                leverage => self.slopes.absorb(&Centred::new(leverage, rise / run)),
            }
        }
        self.times.absorb(&Centred::new(weight, time));
        self.values.absorb(&Centred::new(weight, value));
        self.periods += 1;
        Ok(())
    }

    /// Its weight, and what that came to.
    pub fn experience(&self) -> Experience {
        experience(&self.values)
    }

    /// The weighted mean of its times, or 0 if it has no weight.
    pub fn mean_time(&self) -> f64 {
        self.times.mean.value()
    }

    /// Whether the risk has weight at two times.
    pub(super) fn has_line(&self) -> bool {
        self.slopes.weight() > 0.0
    }
}

fn experience(values: &Centred) -> Experience {
    Experience::of_total(values.weight(), values.weight() * values.mean.value())
}

/// All risks' values as one, refused if their squares underflow, which would pass for having no spread.
pub(super) fn pool<'a>(risks: impl Iterator<Item = &'a Centred>) -> Result<Centred> {
    let mut all = Centred::default();
    let mut differ = false;
    for risk in risks.filter(|risk| risk.weight() > 0.0) {
        differ |= all.weight() > 0.0 && risk.mean.minus(all.mean) != 0.0;
        all.absorb(risk);
    }
    if differ && all.squares.value() / all.weight().max(1.0) < 1e-280 {
        let message = "the values or weights are too small for their variance to be found; use smaller units";
        return Err(Error::out_of_range(message));
    }
    Ok(all)
}
