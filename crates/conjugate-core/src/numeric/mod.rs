//! Special functions, roots and quadrature: the only importer of statrs and xsf.
//!
//! statrs is used for the normal quantile alone. Its cdfs and other quantiles are wrong, or never return, at
//! the shapes that a portfolio produces.

pub mod beta;
mod centred;
pub mod chebyshev;
pub mod density;
pub mod effort;
pub mod gamma;
mod invert;
pub mod maximise;
pub mod normal;
mod probability;
pub mod quadrature;
pub mod root;
pub mod student;
mod student_few_table;
mod student_table;
mod sum;
mod temme;
mod wide;

pub use centred::Centred;
pub use probability::{Probability, Target};
pub use sum::Sum;
pub use wide::Wide;

/// A bounded loop ended without reaching its tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unsolved;

/// A number from an iteration that may fail.
pub type Solved<T = f64> = Result<T, Unsolved>;

/// ln(1 + eˣ), for any x.
pub fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// ln Σ eˣ, for terms that would overflow or vanish.
pub fn ln_sum_exp(terms: impl Iterator<Item = f64>) -> f64 {
    let (top, sum) = terms.fold((f64::NEG_INFINITY, 0.0), |(top, sum): (f64, f64), term| match term {
        _ if term == top => (top, sum + 1.0),
        _ if term < top => (top, sum + (term - top).exp()),
        _ => (term, sum * (top - term).exp() + 1.0),
    });
    top + sum.ln()
}

/// (eˣ − 1)/x, which is 1 at 0.
pub fn exprel(x: f64) -> f64 {
    xsf::exprel(x)
}
