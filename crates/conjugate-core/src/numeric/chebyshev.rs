//! Interpolation at Chebyshev's nodes, which for a smooth function is nearly the best polynomial of its degree.

use std::array;
use std::f64::consts::PI;

/// The `index`th of `count` nodes in (−1, 1).
pub fn node(index: usize, count: usize) -> f64 {
    angle(index, count).cos()
}

fn angle(index: usize, count: usize) -> f64 {
    PI * (index as f64 + 0.5) / count as f64
}

/// The coefficients, constant first, of the polynomials that take these values at the nodes. Each of the `N` lanes
/// is a function of its own.
pub fn interpolate<const N: usize>(values: &[[f64; N]]) -> Vec<[f64; N]> {
    let count = values.len();
    let mut coefficients = vec![[0.0; N]; count];
    // The powers in Chebyshev's polynomials Tₖ₋₁ and Tₖ. Taking T₋₁ = x starts the recurrence.
    let mut earlier = vec![0.0; count + 1];
    let mut current = vec![0.0; count + 1];
    earlier[1] = 1.0;
    current[0] = 1.0;
    for k in 0..count {
        let share = if k == 0 { 1.0 } else { 2.0 } / count as f64;
        // Measuring from the first value keeps the rounding of the cosines in proportion to the function's change.
        let weight: [f64; N] = array::from_fn(|lane| {
            let term = |index: usize| {
                (values[index][lane] - values[0][lane]) * (k as f64 * angle(index, count)).cos()
            };
            share * (0..count).map(term).sum::<f64>() + if k == 0 { values[0][lane] } else { 0.0 }
        });
        for (coefficient, power) in coefficients.iter_mut().zip(&current) {
            *coefficient = array::from_fn(|lane| coefficient[lane] + weight[lane] * power);
        }
        // Tₖ₊₁ = 2x·Tₖ − Tₖ₋₁.
        let doubled = [0.0].iter().chain(&current).map(|power| 2.0 * power);
        let next = doubled.zip(&earlier).map(|(doubled, earlier)| doubled - earlier).collect();
        earlier = std::mem::replace(&mut current, next);
    }
    coefficients
}

/// Each lane's polynomial at `x`, by Horner's rule.
#[inline(always)]
pub fn evaluate<const N: usize>(coefficients: &[[f64; N]], x: f64) -> [f64; N] {
    let step = |sums: [f64; N], terms: &[f64; N]| array::from_fn(|lane| sums[lane] * x + terms[lane]);
    let [rest @ .., highest] = coefficients else { return [0.0; N] };
    rest.iter().rev().fold(*highest, step)
}
