//! Scales on which a parameter has no ends.

use crate::numeric::{Probability, Wide, softplus};

/// A map from a parameter x to an unbounded u.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// u = x.
    Identity,
    /// u = ln x.
    Log,
    /// u = ln(x/(1 − x)).
    Logit,
}

impl Link {
    /// x at u.
    pub fn value(self, u: f64) -> f64 {
        match self {
            Self::Identity => u,
            Self::Log => u.exp(),
            Self::Logit => Wide::exp(u).probability().p,
        }
    }

    /// ln x at u, for a positive parameter.
    pub fn ln_value(self, u: f64) -> f64 {
        match self {
            Self::Identity => u.ln(),
            Self::Log => u,
            Self::Logit => -softplus(-u),
        }
    }

    /// ln(dx/du).
    pub fn ln_slope(self, u: f64) -> f64 {
        match self {
            Self::Identity => 0.0,
            Self::Log => u,
            Self::Logit => -softplus(u) - softplus(-u),
        }
    }

    /// The u of x + `by`; infinite past an end.
    pub fn shifted(self, u: f64, by: f64) -> f64 {
        match self {
            _ if by == 0.0 => u,
            Self::Identity => u + by,
            Self::Log if u > 700.0 => u + (by.signum() * (by.abs().ln() - u).exp()).max(-1.0).ln_1p(),
            Self::Log => (u.exp() + by).max(0.0).ln(),
            Self::Logit => {
                let Probability { p, q } = Wide::exp(u).probability();
                // Starting from the smaller side keeps a shift from one end to the other exact.
                let (p, q) = if p > q { (1.0 + by - q, q - by) } else { (p + by, 1.0 - by - p) };
                Wide::ratio(p.max(0.0), q.max(0.0)).ln()
            }
        }
    }

    /// The u of x times e^`ln_factor`; infinite past an end.
    pub fn stretched(self, u: f64, ln_factor: f64) -> f64 {
        match self {
            _ if ln_factor == 0.0 => u,
            Self::Identity => u * ln_factor.exp(),
            Self::Log => u + ln_factor,
            Self::Logit => {
                let ln_x = self.ln_value(u) + ln_factor;
                ln_x - (-ln_x.exp_m1()).max(0.0).ln()
            }
        }
    }
}
