//! The rows of a book's experience: checking each period, and gathering them by risk.

use conjugate_core::credibility::Period;

use crate::check;
use crate::context::{Context, Room};
use crate::error::{Error, Locate, Result};
use crate::groups::{Groups, Keys};

/// How many rows are gathered between reservations, which are also the checks for cancellation.
pub const STEP: usize = 256;

/// Checks a period that has a `value` or a `total`, and by default a weight of 1.
#[inline(always)]
pub fn period(value: Option<f64>, total: Option<f64>, weight: Option<f64>) -> Result<Period> {
    let weight = check::non_negative("weight", weight.unwrap_or(1.0))?;
    match (value, total) {
        (Some(value), None) => Ok(Period::new(value, weight)?),
        (None, Some(total)) => Ok(Period::from_total(total, weight)?),
        // A period with no weight has no value to give.
        (None, None) if weight == 0.0 => Ok(Period::new(0.0, weight)?),
        (None, None) => Err(Error::invalid("one of `value` and `total` is required").at("value")),
        (Some(_), Some(_)) => Err(Error::invalid("send `value` or `total`, not both").at("total")),
    }
}

/// Each risk's rows, taken in by `add`. Every key must have as many parts as the first.
pub fn grouped<R, T: Default>(
    rows: &[R],
    key: fn(&R) -> &Vec<String>,
    context: &Context,
    add: impl Fn(&mut T, &R) -> Result<()>,
) -> Result<Groups<T>> {
    context.limits.check_list("rows", rows.len())?;
    let mut groups = Groups::new(context.limits.rows);
    let mut keys = Keys::default();
    let mut room = Room::default();
    for (index, row) in rows.iter().enumerate() {
        if index % STEP == 0 {
            room.ensure(groups.memory(), context)?;
        }
        let mut read = || {
            let parts = key(row);
            let depth = key(&rows[0]).len();
            check::at_least("key", parts.len(), 1)?;
            context.limits.check_list("key", parts.len())?;
            if parts.len() != depth {
                return Err(Error::invalid(format!(
                    "`key` has length {} but must have {depth}, as the first does",
                    parts.len()
                ))
                .at("key"));
            }
            keys.clear();
            keys.push(parts.iter().map(String::as_bytes));
            let place = groups.place(keys.get(0))?;
            add(groups.value(place), row)
        };
        read().at(index).at("rows")?;
    }
    room.ensure(groups.memory(), context)?;
    Ok(groups)
}
