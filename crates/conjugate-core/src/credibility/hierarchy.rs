//! Jewell's hierarchy to any depth, of which Bühlmann–Straub is the case of one level.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::level::{Estimator, Member, Siblings, z};
use super::straub::{Cell, History};
use crate::check;
use crate::context::Context;
use crate::data::{Centred, Groups, Key, Keys};
use crate::error::{Error, Result};
use crate::numeric::Sum;
use crate::quantity::sure;
use crate::rows::Rows;

/// Where the variance within a risk comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Within {
    /// The spread of each risk's periods.
    #[default]
    Estimated,
    /// The overall mean, as for Poisson counts. One period a risk is then enough.
    Poisson,
}

/// The mean towards which estimates are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Complement {
    /// Weighted by credibility, which keeps the book in balance.
    #[default]
    CredibilityWeighted,
    /// Weighted by exposure.
    ExposureWeighted,
}

/// The choices in a Bühlmann–Straub fit.
#[derive(Clone, Copy, Debug, Default)]
pub struct HierarchyOptions {
    /// How to estimate the variance between risks.
    pub method: Estimator,
    /// Where the variance within a risk comes from.
    pub within: Within,
    /// The mean towards which estimates are drawn.
    pub complement: Complement,
}

impl HierarchyOptions {
    /// Refuses a cell that these choices rule out.
    pub fn admit(&self, cell: Cell) -> Result<Cell> {
        let possible = self.within != Within::Poisson || cell.value >= 0.0;
        check::that(cell.field, cell.value, possible, "0 or more where `within` is `poisson`").map(|_| cell)
    }
}

/// A risk, or a parent of risks.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Node<'a> {
    /// Its key, outermost first.
    #[schema(value_type = Vec<String>)]
    pub key: Key<'a>,
    /// A risk's total weight. A parent's is the sum of its children's `z`, or of their weights where those are 0.
    pub weight: f64,
    /// Its own mean under those weights; `null` if it has no weight.
    pub mean: Option<f64>,
    /// The credibility of that mean.
    pub z: f64,
    /// z × mean + (1 − z) × its parent's estimate.
    pub estimate: f64,
}

/// What holds for the whole book.
#[derive(Serialize, ToSchema)]
pub struct HierarchyHead {
    /// The mean towards which the outermost level is drawn.
    pub collective: f64,
    /// The variance within a risk, of a period of weight 1.
    pub within_variance: f64,
    /// The variance between siblings at each level, outermost first. A negative estimate is shown, and gives z = 0.
    pub between_variances: Vec<f64>,
    /// Whether no level shows more spread than chance.
    pub homogeneous: bool,
    /// The estimates' weighted total over the observed total; `null` if that is 0.
    pub balance: Option<f64>,
    /// The levels above the risks, outermost first.
    #[schema(value_type = Vec<Node>)]
    pub parents: Parents,
}

/// The levels above the risks.
pub struct Parents(Vec<Level>);

impl Parents {
    /// Each parent, outermost first.
    pub fn iter(&self) -> impl Iterator<Item = Node<'_>> {
        self.0.iter().rev().flat_map(|level| (0..level.members.len()).map(|index| level.node(index)))
    }
}

impl Serialize for Parents {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// A fitted hierarchy. Its [`Rows`] are the risks.
pub struct Hierarchy {
    head: HierarchyHead,
    risks: Level,
}

struct Level {
    keys: Keys,
    members: Vec<Member>,
    z: Vec<f64>,
    estimates: Vec<f64>,
}

impl Level {
    fn node(&self, index: usize) -> Node<'_> {
        let Member { weight, mean, .. } = self.members[index];
        Node {
            key: self.keys.get(index),
            weight,
            mean: (weight > 0.0).then_some(mean),
            z: self.z[index],
            estimate: self.estimates[index],
        }
    }
}

impl Hierarchy {
    /// Fits a book whose keys all have the same number of parts.
    pub fn new(groups: Groups<History>, options: HierarchyOptions, context: &Context) -> Result<Self> {
        let (mut keys, histories) = groups.finish();
        let overall: Centred =
            histories.iter().map(|risk| (risk.values.weight(), risk.values.mean.value())).collect();
        if overall.weight() == 0.0 {
            return Err(Error::invalid(
                "no risk has any weight; at least two risks are needed, one of them with two periods",
            ));
        }
        let depth = keys.get(0).parts().count();
        context.afford((depth * histories.len()) as f64)?;
        let within_variance = sure(match options.within {
            Within::Poisson => overall.mean.value(),
            Within::Estimated => estimated_within(&histories)?,
        })?;
        let member = |all: &Centred| Member { parent: 0, weight: all.weight(), mean: all.mean.value() };
        let mut members: Vec<Member> = histories.into_iter().map(|risk| member(&risk.values)).collect();

        // Upwards: each level's z-weighted means are the data of the next, and its variance their noise.
        let (mut within, mut levels, mut between_variances) = (within_variance, Vec::new(), Vec::new());
        for level in (1..=depth).rev() {
            let mut parents = Groups::<()>::new(u64::MAX);
            for (index, member) in members.iter_mut().enumerate() {
                member.parent = parents.place(keys.get(index).parent())?;
            }
            let (parent_keys, parents) = parents.finish();
            let siblings = Siblings { members: &members, parents: parents.len(), within };
            let between =
                sure(siblings.between(options.method, context)?.ok_or_else(|| too_few(level, depth))?)?;
            let z = members.iter().map(|member| z(member.weight, within, between)).collect();
            let above = siblings.above(between);
            within = if between > 0.0 { between } else { within };
            between_variances.insert(0, between);
            levels.push(Level { keys, members, z, estimates: Vec::new() });
            (keys, members) = (parent_keys, above.iter().map(member).collect());
        }

        let collective = sure(if options.complement == Complement::ExposureWeighted {
            overall.mean.value()
        } else {
            members[0].mean
        })?;
        let mut above = &vec![collective];
        for level in levels.iter_mut().rev() {
            let estimate =
                |(member, z): (&Member, &f64)| sure(z * member.mean + (1.0 - z) * above[member.parent]);
            level.estimates = level.members.iter().zip(&level.z).map(estimate).collect::<Result<_, _>>()?;
            above = &level.estimates;
        }
        let risks = levels.remove(0);
        let expected = Sum::of(
            risks.members.iter().zip(&risks.estimates).map(|(risk, estimate)| risk.weight * estimate),
        );
        let head = HierarchyHead {
            collective,
            within_variance,
            homogeneous: between_variances.iter().all(|&between| between <= 0.0),
            between_variances,
            balance: Some(expected / overall.weight() / overall.mean.value())
                .filter(|balance| balance.is_finite()),
            parents: Parents(levels),
        };
        Ok(Self { head, risks })
    }
}

fn estimated_within(risks: &[History]) -> Result<f64> {
    let freedom = risks.iter().map(|risk| risk.periods.saturating_sub(1)).sum::<u64>();
    if freedom == 0 {
        let needs = "each risk has one period at most, so the variance within a risk is unknown; \
                     some risk needs two periods with weight, or for counts set `within` to `poisson`";
        return Err(Error::invalid(needs));
    }
    Ok(Sum::of(risks.iter().map(|risk| risk.values.squares.value())) / freedom as f64)
}

fn too_few(level: usize, depth: usize) -> Error {
    Error::invalid(match (level, depth) {
        (_, 1) => {
            "one risk cannot show the variance between risks; at least two risks with weight are needed"
                .into()
        }
        _ => format!(
            "part {level} of the key has no variance to estimate; at least two keys with weight must differ first in that part"
        ),
    })
}

impl Rows for Hierarchy {
    const FIELD: &'static str = "groups";
    const FALLIBLE: bool = false;
    type Head = HierarchyHead;
    type Row<'a> = Node<'a>;

    fn head(&self) -> &HierarchyHead {
        &self.head
    }

    fn count(&self) -> usize {
        self.risks.members.len()
    }

    fn rows(&self, range: Range<usize>) -> impl Iterator<Item = Node<'_>> {
        range.map(|index| self.risks.node(index))
    }
}
