//! Checks on single values, in one grammar: "`field` is 3 but must be …".

use std::fmt::Display;

use crate::error::{Code, Error, Result, Shown};

/// The shapes for which the accuracy promise holds.
pub const SHAPES: std::ops::RangeInclusive<f64> = 1e-6..=1e12;

#[cold]
fn refuse(code: Code, field: &str, value: f64, rule: impl Display) -> Error {
    Error::new(code, format!("`{field}` is {} but must be {rule}", Shown(value))).at(field)
}

/// `value`, if it is finite and `holds`.
#[inline]
pub fn that(field: &str, value: f64, holds: bool, rule: impl Display) -> Result<f64> {
    match (value.is_finite(), holds) {
        // Adding zero turns -0 into 0.
        (true, true) => Ok(value + 0.0),
        (true, false) => Err(refuse(Code::InvalidRequest, field, value, rule)),
        (false, _) => Err(refuse(Code::OutOfRange, field, value, "within the range of a double")),
    }
}

#[inline]
pub fn finite(field: &str, value: f64) -> Result<f64> {
    that(field, value, true, "")
}

#[inline]
pub fn positive(field: &str, value: f64) -> Result<f64> {
    that(field, value, value > 0.0, "above 0")
}

#[inline]
pub fn non_negative(field: &str, value: f64) -> Result<f64> {
    that(field, value, value >= 0.0, "0 or more")
}

pub fn whole(field: &str, value: f64) -> Result<f64> {
    that(field, value, value >= 0.0 && value.fract() == 0.0, "a whole number, 0 or more")
}

pub fn probability(field: &str, value: f64) -> Result<f64> {
    that(field, value, value > 0.0 && value < 1.0, "a fraction strictly between 0 and 1, such as 0.95")?;
    in_range(field, value, value >= 1e-300, "at least 1e-300")
}

/// `value`, if it is within what can be answered accurately.
#[inline]
pub fn in_range(field: &str, value: f64, holds: bool, rule: impl Display) -> Result<f64> {
    if holds { Ok(value) } else { Err(refuse(Code::OutOfRange, field, value, rule)) }
}

#[inline]
pub fn shape(field: &str, value: f64) -> Result<f64> {
    in_range(field, positive(field, value)?, SHAPES.contains(&value), "from 1e-6 to 1e12")
}

/// A rate, scale or variance, whose reciprocal must keep its digits too.
#[inline]
pub fn scale(field: &str, value: f64) -> Result<f64> {
    in_range(field, positive(field, value)?, (1e-307..=1e307).contains(&value), "from 1e-307 to 1e307")
}

/// The weight that a period keeps for each step of its age; 1 if not given.
pub fn discount(value: Option<f64>) -> Result<f64> {
    value.map_or(Ok(1.0), |value| {
        that("discount", value, value > 0.0 && value <= 1.0, "above 0 and at most 1")
    })
}

pub fn required<T>(field: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::invalid(format!("`{field}` is required")).at(field))
}

/// A list that needs `least` items.
pub fn at_least(field: &str, length: usize, least: usize) -> Result<()> {
    if length >= least {
        return Ok(());
    }
    Err(Error::invalid(format!("`{field}` has length {length} but needs at least {least}")).at(field))
}

/// One quantity with two spellings, each given as (name, value as `main` would state it). `main` counts.
pub fn either(main: (&str, Option<f64>), other: (&str, Option<f64>)) -> Result<f64> {
    match (main.1, other.1) {
        (Some(value), Some(implied)) if (value - implied).abs() > 1e-9 * value.abs() => {
            let rule = format_args!("{} to agree with `{}`; send only one of them", Shown(implied), other.0);
            Err(refuse(Code::InvalidRequest, main.0, value, rule))
        }
        (Some(value), _) | (None, Some(value)) => Ok(value),
        (None, None) => Err(Error::invalid(format!("one of `{}` and `{}` is required", main.0, other.0))),
    }
}

/// A positive variance, given as `variance` or `sd`.
pub fn variance(variance: Option<f64>, sd: Option<f64>) -> Result<f64> {
    let squared =
        |sd| in_range("sd", positive("sd", sd)?, (1e-153..=1e153).contains(&sd), "from 1e-153 to 1e153");
    let implied = sd.map(squared).transpose()?.map(|sd| sd * sd);
    either(("variance", variance.map(|value| scale("variance", value)).transpose()?), ("sd", implied))
}
