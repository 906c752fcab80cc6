//! Why a request was refused: which field, what it was and what it must be.

use std::fmt::{self, Display};

use conjugate_core::ErrorKind;
use serde::Serialize;
use utoipa::ToSchema;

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

/// A refusal, with the place in the request that is at fault.
// It is boxed so that a `Result` stays small on the path of every row.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    code: Code,
    pointer: String,
    message: String,
}

impl Error {
    /// A refusal of the value at hand; [`Error::at`] then says where that is.
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details { code, pointer: String::new(), message: message.into() }))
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
    pub fn at(self, step: impl Display) -> Self {
        self.inside(&step)
    }

    /// Nearly every function calls [`Error::at`], so its body is compiled once and kept off their usual paths.
    #[cold]
    #[inline(never)]
    fn inside(mut self, step: &dyn Display) -> Self {
        let escaped = step.to_string().replace('~', "~0").replace('/', "~1");
        self.0.pointer = format!("/{escaped}{}", self.0.pointer);
        self
    }

    /// Narrows an error about a list to one of its items.
    #[must_use]
    pub(crate) fn item(mut self, index: usize) -> Self {
        self.0.pointer += &format!("/{index}");
        self
    }

    /// The kind of refusal.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// A JSON pointer to the field at fault; empty for the request as a whole.
    pub fn pointer(&self) -> &str {
        &self.0.pointer
    }

    /// What was seen and what is required.
    pub fn message(&self) -> &str {
        &self.0.message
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

/// The core names its arguments as the contract names its fields, so an argument is the start of a pointer.
impl From<conjugate_core::Error> for Error {
    #[cold]
    fn from(error: conjugate_core::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::ImproperPosterior => Code::ImproperPosterior,
            ErrorKind::OutOfRange => Code::OutOfRange,
            ErrorKind::Cancelled => Code::Cancelled,
            _ => Code::InvalidRequest,
        };
        let unplaced = Self::new(code, error.to_string());
        match (error.argument(), error.index()) {
            (Some(argument), Some(index)) => unplaced.at(index).at(argument),
            (Some(argument), None) => unplaced.at(argument),
            (None, _) => unplaced,
        }
    }
}

/// [`Error::at`] for a `Result`.
pub trait Locate<T> {
    /// Places any error inside the field or list item `step`.
    fn at(self, step: impl Display) -> Result<T>;

    /// Drops the field that any error names, for a value that has another name in the request.
    fn unplaced(self) -> Result<T>;
}

impl<T, E: Into<Error>> Locate<T> for Result<T, E> {
    fn at(self, step: impl Display) -> Result<T> {
        self.map_err(|error| error.into().at(step))
    }

    fn unplaced(self) -> Result<T> {
        self.map_err(Into::into).map_err(|error: Error| Error::new(error.code(), error.message()))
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
        let Details { code, pointer, message } = *error.0;
        Self { code: code.as_str(), pointer, message }
    }
}

/// A row's `result` and `error`.
pub(crate) fn split<T>(outcome: Result<T>) -> (Option<T>, Option<RowError>) {
    outcome.map_or_else(|error| (None, Some(error.into())), |result| (Some(result), None))
}
