//! serde's complaints, in the grammar of every other message.

use std::fmt::{self, Display};

use serde::de;

use crate::Error;
use crate::problem::{choices, quoted};

/// A refusal on its way out through serde.
#[derive(Debug)]
pub struct Fault(pub Error);

impl Fault {
    #[cold]
    #[inline(never)]
    pub fn at(self, step: impl Display) -> Self {
        Self(self.0.at(step))
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self(Error::invalid(message.to_string()))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom(format_args!("`{field}` is required")).at(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::custom(format_args!("`{field}` is given twice; send it once")).at(field)
    }
}

/// The refusal of a field or query parameter that is not among `valid`.
#[cold]
pub fn unknown(name: &str, valid: &[&str], noun: &str) -> Error {
    let has = |field: &str| valid.iter().any(|valid| valid.rsplit('.').next() == Some(field));
    let advice = match name.rsplit('.').next().unwrap_or(name) {
        _ if valid.is_empty() => "this pair has no use for the object that holds it, and /v1/pairs shows what it takes".into(),
        "alpha" | "beta" | "theta" if has("rate") => {
            "books use these letters in different ways, so send `shape`, with `rate` (mean = shape / rate) or `scale` (mean = shape × scale)".into()
        }
        "censored" | "censored_at" | "truncated_at" if has("values") || has("counts") || has("events") || has("successes") => {
            "censoring or truncation would break this pair's conjugacy; the exponential, Pareto and Weibull pairs take them".into()
        }
        _ => choices(name, valid, noun),
    };
    Error::invalid(format!("{} is unknown; {advice}", quoted(name)))
        .at(&name[..name.floor_char_boundary(100)])
}
