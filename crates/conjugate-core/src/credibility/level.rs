//! One level of Bühlmann–Straub: the variance between siblings, and the credibility that it gives each.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::context::Context;
use crate::data::Centred;
use crate::error::Result;
use crate::numeric::{Sum, Unsolved, root};

/// How the variance between risks is estimated. With one level, `unbiased` and `ohlsson` agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Estimator {
    /// Bühlmann and Gisler's: the mean over parents of each one's estimate, taken as 0 where it is negative.
    #[default]
    Unbiased,
    /// Ohlsson's: one estimate pooled over the parents.
    Ohlsson,
    /// Bichsel and Straub's fixed point.
    Iterative,
}

/// A risk, or a parent of risks, among its siblings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    pub parent: usize,
    pub weight: f64,
    pub mean: f64,
}

/// The members of one level.
pub struct Siblings<'a> {
    pub members: &'a [Member],
    pub parents: usize,
    /// The variance of a member's mean about its true value, times its weight.
    pub within: f64,
}

/// The credibility of a member of this weight.
pub fn z(weight: f64, within: f64, between: f64) -> f64 {
    if between > 0.0 && weight > 0.0 { weight / (weight + within / between) } else { 0.0 }
}

impl Siblings<'_> {
    /// Each parent's members, pooled by credibility. As that vanishes, its proportions become the weights'.
    pub fn above(&self, between: f64) -> Vec<Centred> {
        self.pooled(|weight| if between > 0.0 { z(weight, self.within, between) } else { weight })
    }

    /// Each parent's members, pooled with weights `reweigh(weight)`.
    fn pooled(&self, reweigh: impl Fn(f64) -> f64) -> Vec<Centred> {
        let mut pooled = vec![Centred::default(); self.parents];
        for member in self.members.iter().filter(|member| member.weight > 0.0) {
            pooled[member.parent].absorb(&Centred::new(reweigh(member.weight), member.mean));
        }
        pooled
    }

    /// The variance between siblings, which may come out negative. `None` if no parent has two members with weight.
    pub fn between(&self, estimator: Estimator, context: &Context) -> Result<Option<f64>> {
        let pooled = self.pooled(|weight| weight);
        let mut parents = vec![(-1.0, Sum::ZERO); self.parents];
        for member in self.members.iter().filter(|member| member.weight > 0.0) {
            let (total, (freedom, spread)) = (pooled[member.parent].weight(), &mut parents[member.parent]);
            *freedom += 1.0;
            spread.add(member.weight * ((total - member.weight) / total));
        }
        // A parent of one member says nothing of the spread among siblings.
        let informative = parents.iter().zip(&pooled).filter(|((freedom, _), _)| *freedom > 0.0);
        let parts: Vec<[f64; 3]> = informative
            .map(|(&(freedom, spread), all)| {
                [all.squares.value() - freedom * self.within, spread.value(), freedom]
            })
            .collect();
        let [excess, spread, freedom] = [0, 1, 2].map(|index| Sum::of(parts.iter().map(|part| part[index])));
        let weighted = pooled.iter().filter(|all| all.weight() > 0.0).count();
        Ok(match estimator {
            _ if parts.is_empty() => None,
            // As in actuar, a parent of one member counts as an estimate of 0.
            Estimator::Unbiased if weighted > 1 => {
                Some(Sum::of(parts.iter().map(|part| (part[0] / part[1]).max(0.0))) / weighted as f64)
            }
            Estimator::Iterative if excess > 0.0 => {
                // The fixed point a = Σz(X − X̄)²/freedom, found as a root: iterating crawls where z is small.
                let surplus = |ln: f64| {
                    context.proceed().map_err(|_| Unsolved)?;
                    let pooled = self.pooled(|weight| 1.0 / (ln.exp() + self.within / weight));
                    Ok(-(Sum::of(pooled.iter().map(|all| all.squares.value())) / freedom).ln())
                };
                let solved = root::search(surplus, (excess / spread).ln(), 0.2, 1e-13);
                Some(context.proceed().and(Ok(solved?.exp()))?)
            }
            _ => Some(excess / spread),
        })
    }
}
