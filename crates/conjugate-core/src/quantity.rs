//! Quantities that may not exist, and the notes that explain each `null`.

use std::fmt::Display;

use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;
use crate::numeric::Unsolved;

/// A moment, mode or the like, or the reason that there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// It exists. An infinite double here is a finite value that overflowed.
    Finite(f64),
    /// Its integral diverges.
    Infinite,
    /// It has no value, not even an infinite one.
    Undefined,
    /// Several values would serve.
    NotUnique,
}

impl Quantity {
    /// `value` where its integral `converges`.
    pub fn finite_if(converges: bool, value: f64) -> Self {
        if converges { Self::Finite(value) } else { Self::Infinite }
    }

    /// Transforms the value, if there is one.
    #[must_use]
    pub fn map(self, f: impl FnOnce(f64) -> f64) -> Self {
        match self {
            Self::Finite(value) => Self::Finite(f(value)),
            other => other,
        }
    }

    /// The value, if it exists and fits a double.
    #[inline]
    pub fn value(self) -> Option<f64> {
        match self {
            Self::Finite(value) if value.is_finite() => Some(value),
            _ => None,
        }
    }

    /// As [`Quantity::value`], but a NaN is an error and never a quiet `None`.
    #[inline]
    pub(crate) fn checked(self) -> Result<Option<f64>, Unsolved> {
        match self {
            Self::Finite(value) if value.is_nan() => Err(Unsolved),
            _ => Ok(self.value()),
        }
    }
}

impl From<f64> for Quantity {
    fn from(value: f64) -> Self {
        Self::Finite(value)
    }
}

/// `value`, which a reply has no way to leave out.
pub(crate) fn sure(value: f64) -> Result<f64, Unsolved> {
    if value.is_finite() { Ok(value) } else { Err(Unsolved) }
}

/// Why a field of the reply is `null` or an array is empty.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Note {
    /// A JSON pointer to the field.
    pub pointer: String,
    /// `infinite`, `undefined`, `not_unique`, `improper_prior`, or `overflow` for a finite value past a double.
    pub code: &'static str,
    /// The reason, in words.
    pub message: &'static str,
}

/// Collects the notes of one reply.
#[derive(Default)]
pub struct Notes(Vec<Note>);

impl Notes {
    pub(crate) fn add(&mut self, pointer: impl Display, code: &'static str, message: &'static str) {
        self.0.push(Note { pointer: format!("/{pointer}"), code, message });
    }

    /// The quantity as a reply holds it, noting why if that is `None`.
    pub(crate) fn number(
        &mut self,
        pointer: impl Display,
        quantity: impl Into<Quantity>,
    ) -> Result<Option<f64>> {
        let quantity = quantity.into();
        let value = quantity.checked()?;
        match quantity {
            _ if value.is_some() => {}
            Quantity::Finite(_) => self.overflow(pointer),
            Quantity::Infinite => self.add(pointer, "infinite", "this is infinite under the model"),
            Quantity::Undefined => self.undefined(pointer, "this has no value for this model and data"),
            Quantity::NotUnique => {
                self.add(pointer, "not_unique", "the density is flat or has a peak at each end")
            }
        }
        Ok(value)
    }

    pub(crate) fn overflow(&mut self, pointer: impl Display) {
        self.add(pointer, "overflow", "this is finite but too large for a double");
    }

    pub(crate) fn undefined(&mut self, pointer: impl Display, message: &'static str) {
        self.add(pointer, "undefined", message);
    }

    pub(crate) fn improper(&mut self, pointer: impl Display) {
        self.add(pointer, "improper_prior", "this needs a proper prior, and the preset is improper");
    }

    /// Runs `describe`, placing the notes that it adds inside the field `step`.
    pub(crate) fn inside<T>(&mut self, step: impl Display, describe: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.0.len();
        let described = describe(self);
        for note in &mut self.0[before..] {
            note.pointer = format!("/{step}{}", note.pointer);
        }
        described
    }

    pub(crate) fn finish(self) -> Vec<Note> {
        self.0
    }
}

impl From<Option<f64>> for Quantity {
    fn from(value: Option<f64>) -> Self {
        value.map_or(Self::Undefined, Self::Finite)
    }
}
