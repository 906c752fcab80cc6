//! The quantile of Student's t from the normal deviate, by polynomials that are exact to rounding.

use super::chebyshev::evaluate;
use super::student_few_table::{PATCHES, SQUARES};
use super::student_table::RATIO;

/// The quantile at the normal deviate `z`, from one degree of freedom up, and short of the far tails.
pub fn quantile(df: f64, z: f64) -> Option<f64> {
    let ln_1p = if df < 16.0 { from_table(df, z * z) } else { from_expansion(df, z * z) }?;
    // The square must not underflow, as it would under a vast df.
    (ln_1p >= 1e-200).then(|| (df * ln_1p.exp_m1()).sqrt().copysign(z))
}

/// ln(1 + t²/df), by the expansion in 1/df that `scripts/student.py` derives.
fn from_expansion(df: f64, z_squared: f64) -> Option<f64> {
    let inverse = 1.0 / (df - 0.5);
    let square = Some(z_squared * inverse).filter(|&square| square <= 1.0)?;
    let terms = evaluate(&RATIO, inverse * inverse);
    let [even, odd] = evaluate(terms.as_chunks().0, square * square);
    let ratio = even + odd * square * inverse;
    Some(square * ratio * ratio)
}

/// The same, by the polynomials that `scripts/student_few.py` tabulates.
fn from_table(df: f64, z_squared: f64) -> Option<f64> {
    let octave = (df as u32).checked_ilog2()?;
    let span = SQUARES[1..].iter().filter(|&&end| end < z_squared).count();
    let patch = *PATCHES[octave as usize].get(span)?;
    let x = f64::from(4 << octave) / df - 3.0;
    let y = 2.0 * (z_squared - SQUARES[span]) / (SQUARES[span + 1] - SQUARES[span]) - 1.0;
    let [even, odd] = evaluate(evaluate(patch, x).as_chunks().0, y * y);
    Some((even + odd * y) * (z_squared / df))
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::super::{Probability, normal};
    use super::*;

    /// The tail is xsf's incomplete beta, which shares nothing with the polynomials.
    #[test]
    fn every_patch_gives_the_point_that_has_its_tail() {
        for df in (0..=400).map(|step| 20_f64.powf(f64::from(step) / 400.0)) {
            for z in (1..=69).map(|step| 0.05 * f64::from(step)) {
                let t = quantile(df, z).unwrap();
                let tail = 0.5 * xsf::betaincc(0.5, 0.5 * df, t * t / (df + t * t));
                let far = 0.5 * xsf::betainc(0.5 * df, 0.5, df / (df + t * t));
                let found = if t * t < df { tail } else { far };
                assert!((found / normal::tails(z).q - 1.0).abs() < 2e-14, "{df} {z}: {found}");
            }
        }
    }

    #[test]
    fn one_and_two_degrees_of_freedom_have_their_closed_forms() {
        for p in [0.0003, 0.005, 0.025, 0.1, 0.25, 0.4] {
            let z = normal::quantile(Probability::new(p));
            for (df, exact) in
                [(1.0, -1.0 / (PI * p).tan()), (2.0, (2.0 * p - 1.0) / (2.0 * p * (1.0 - p)).sqrt())]
            {
                assert!((quantile(df, z).unwrap() / exact - 1.0).abs() < 1e-14, "{df} {p}");
            }
        }
    }
}
