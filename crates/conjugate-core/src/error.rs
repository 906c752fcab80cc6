//! Why a request was refused: which field, what it was and what it must be.

use std::fmt::{self, Display};

use serde::Serialize;
use utoipa::ToSchema;

use crate::numeric::Unsolved;

/// The result of anything in this crate that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// A value is impossible, missing or at odds with another.
    InvalidRequest,
    /// An improper prior has too little data to become a distribution.
    ImproperPosterior,
    /// A value is possible, but past what a double can answer accurately.
    OutOfRange,
    /// More was asked than the [`Limits`](crate::Limits) allow.
    LimitExceeded,
    /// The work was stopped through its [`Context`](crate::Context).
    Cancelled,
}

impl Code {
    /// The name that replies carry.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InvalidRequest => "invalid_request",
            Self::ImproperPosterior => "improper_posterior",
            Self::OutOfRange => "out_of_range",
            Self::LimitExceeded => "limit_exceeded",
            Self::Cancelled => "deadline_exceeded",
        }
    }
}

/// A refusal. It is boxed so that a `Result` stays small on the path of every row.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<(Code, String, String)>);

impl Error {
    /// A refusal of the value at hand; [`Error::at`] then says where that is.
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new((code, String::new(), message.into())))
    }

    /// An [`Code::InvalidRequest`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidRequest, message)
    }

    /// An [`Code::OutOfRange`].
    pub fn out_of_range(message: impl Into<String>) -> Self {
        Self::new(Code::OutOfRange, message)
    }

    /// Places the error inside the field or list item `step`.
    #[must_use]
    pub fn at(mut self, step: impl Display) -> Self {
        self.0.1 = format!("/{}{}", step.to_string().replace('~', "~0").replace('/', "~1"), self.0.1);
        self
    }

    /// Narrows an error about a list to one of its items.
    #[must_use]
    pub(crate) fn item(mut self, index: usize) -> Self {
        self.0.1 += &format!("/{index}");
        self
    }

    /// Drops the field that a check named, for a value that is itself an item of a list.
    #[must_use]
    pub(crate) fn unplaced(self) -> Self {
        Self::new(self.code(), self.message())
    }

    /// Restates a check on a value that was computed, not sent: `owner` has it, and no field is to blame.
    #[must_use]
    pub(crate) fn derived(self, owner: &str) -> Self {
        Self::out_of_range(format!("{owner}'s {}", self.message()))
    }

    /// The kind of refusal.
    pub fn code(&self) -> Code {
        self.0.0
    }

    /// A JSON pointer to the field at fault; empty for the request as a whole.
    pub fn pointer(&self) -> &str {
        &self.0.1
    }

    /// What was seen and what is required.
    pub fn message(&self) -> &str {
        &self.0.2
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer() {
            "" => f.write_str(self.message()),
            pointer => write!(f, "{pointer}: {}", self.message()),
        }
    }
}

impl std::error::Error for Error {}

impl From<Unsolved> for Error {
    fn from(_: Unsolved) -> Self {
        Self::out_of_range("the answer cannot be found to the promised accuracy; use less extreme values")
    }
}

/// [`Error::at`] for a `Result`.
pub trait Locate<T> {
    /// Places any error inside the field or list item `step`.
    fn at(self, step: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> Locate<T> for Result<T, E> {
    fn at(self, step: impl Display) -> Result<T> {
        self.map_err(|error| error.into().at(step))
    }
}

/// Maps the list in `field`, blaming the item that fails.
pub(crate) fn each<'a, T, U>(
    field: &str,
    items: &'a [T],
    mut read: impl FnMut(&'a T) -> Result<U>,
) -> Result<Vec<U>> {
    items.iter().enumerate().map(|(index, item)| read(item).at(index).at(field)).collect()
}

/// Why one row failed while the others stand.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RowError {
    /// `invalid_request`, `improper_posterior` or `out_of_range`.
    pub code: &'static str,
    /// A JSON pointer to the field at fault, from the top of the request.
    pub pointer: String,
    /// What was seen and what is required.
    pub message: String,
}

impl From<Error> for RowError {
    fn from(error: Error) -> Self {
        let (code, pointer, message) = *error.0;
        Self { code: code.as_str(), pointer, message }
    }
}

/// A row's `result` and `error`.
pub(crate) fn split<T>(outcome: Result<T>) -> (Option<T>, Option<RowError>) {
    outcome.map_or_else(|error| (None, Some(error.into())), |result| (Some(result), None))
}

/// A number as a message shows it: without hundreds of zeros.
pub struct Shown(pub f64);

impl Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_infinite() {
            f.write_str("infinite")
        } else if self.0 == 0.0 || (1e-5..1e12).contains(&self.0.abs()) {
            write!(f, "{}", self.0)
        } else {
            write!(f, "{:e}", self.0)
        }
    }
}
