//! Bühlmann–Straub credibility and Jewell's hierarchy.

use std::ops::Range;

use conjugate_core::credibility::{self, History, Period};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::examples::FLEETS;
use super::grouping::{STEP, grouped, period};
use crate::check;
use crate::context::{Context, Room, Workload};
use crate::contract::{Cost, Operation, Path};
use crate::decode::{HasRows, LongJson};
use crate::error::{Locate, Result};
use crate::form::{Complement, Estimator, Within};
use crate::groups::{Groups, Key, Keys};
use crate::problem::Problem;
use crate::reply::text::MEMORY_PER_BYTE;
use crate::reply::{NamedRows, Streamed};
use crate::rows::Rows;

/// What a fit builds at most for each risk or parent.
const MEMORY_PER_NODE: usize = 96;
/// The usual length of a node in JSON, without its key.
const TEXT_PER_NODE: usize = 100;

/// `/v1/credibility/buhlmann-straub`
pub struct BuhlmannStraub;

impl Operation for BuhlmannStraub {
    const SUMMARY: &'static str = "Bühlmann–Straub credibility, or Jewell's hierarchy";

    type Request = LongJson<StraubRequest>;
    type Query = ();
    type Reply = Streamed<Hierarchy>;

    fn path() -> Path {
        Path::new("credibility", "buhlmann-straub")
    }

    fn example() -> Value {
        let rows =
            FLEETS.map(|(key, _, value, weight)| json!({ "key": [key], "value": value, "weight": weight }));
        json!({ "rows": rows })
    }

    fn cost(LongJson(request): &Self::Request, _: &()) -> Cost {
        Cost::of(request)
    }

    fn run(LongJson(request): Self::Request, _: (), context: &Context) -> Result<Self::Reply, Problem> {
        Ok(Streamed(buhlmann_straub(&request, context)?))
    }
}

impl HasRows for StraubRequest {
    const FIELD: &'static str = "rows";
    type Row = StraubRow;

    fn rows_mut(&mut self) -> &mut Vec<Self::Row> {
        &mut self.rows
    }
}

impl NamedRows for Hierarchy {
    const NAME: &'static str = "StraubReply";
    const DESCRIPTION: &'static str = "A fitted hierarchy.";
}

/// One period of one risk.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StraubRow {
    /// The risk. Several strings, outermost first, make a hierarchy; every key has the same number.
    pub key: Vec<String>,
    /// The period's value per unit of weight, such as a loss ratio. Send this or `total`.
    pub value: Option<f64>,
    /// The period's value times its weight, such as a loss.
    pub total: Option<f64>,
    /// The period's weight, such as its exposure; 1 by default. A row of weight 0 is not a period.
    pub weight: Option<f64>,
}

/// The experience of many risks.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StraubRequest {
    /// `unbiased` by default.
    pub method: Option<Estimator>,
    /// `estimated` by default.
    pub within: Option<Within>,
    /// `credibility-weighted` by default.
    pub complement: Option<Complement>,
    /// A row for each period of each risk.
    pub rows: Vec<StraubRow>,
}

impl Workload for StraubRequest {
    fn work(&self) -> f64 {
        2.0 * self.rows.len() as f64
    }
}

/// The choices in a fit.
#[derive(Clone, Copy, Debug)]
pub struct HierarchyOptions {
    pub method: Estimator,
    pub within: Within,
    pub complement: Complement,
}

impl HierarchyOptions {
    /// Checks a period, and that these choices do not rule it out.
    #[inline(always)]
    pub fn period(&self, value: Option<f64>, total: Option<f64>, weight: Option<f64>) -> Result<Period> {
        let period = period(value, total, weight)?;
        let field = if total.is_some() { "total" } else { "value" };
        let is_possible = self.within != Within::Poisson || period.value() >= 0.0;
        check::that(field, period.value(), is_possible, "0 or more where `within` is `poisson`")?;
        Ok(period)
    }
}

fn buhlmann_straub(request: &StraubRequest, context: &Context) -> Result<Hierarchy> {
    let options = HierarchyOptions {
        method: request.method.unwrap_or_default(),
        within: request.within.unwrap_or_default(),
        complement: request.complement.unwrap_or_default(),
    };
    let add = |risk: &mut History, row: &StraubRow| {
        risk.add(options.period(row.value, row.total, row.weight)?);
        Ok(())
    };
    Hierarchy::new(grouped(&request.rows, |row| &row.key, context, add)?, options, context).at("rows")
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

/// A fitted hierarchy with its keys. It is written as the list of its parents.
pub struct Parents {
    fit: credibility::Hierarchy,
    /// The keys of each of the fit's levels, the risks first.
    keys: Vec<Keys>,
}

impl Parents {
    fn node(&self, level: usize, index: usize) -> Node<'_> {
        let credibility::Node { weight, mean, z, estimate, .. } = self.fit.levels()[level].node(index);
        Node { key: self.keys[level].get(index), weight, mean, z, estimate }
    }

    /// Each parent, outermost first.
    pub fn iter(&self) -> impl Iterator<Item = Node<'_>> {
        let nodes =
            move |level: usize| (0..self.keys[level].count()).map(move |index| self.node(level, index));
        (1..self.keys.len()).rev().flat_map(nodes)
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
}

impl Hierarchy {
    /// Fits a book whose keys all have the same number of parts.
    pub fn new(groups: Groups<History>, options: HierarchyOptions, context: &Context) -> Result<Self> {
        let (risk_keys, risks) = groups.finish();
        let depth = if risks.is_empty() { 1 } else { risk_keys.get(0).parts().count() };
        context.afford((depth * risks.len()) as f64)?;
        context.reserve(MEMORY_PER_NODE * risks.len())?;
        let mut keys = vec![risk_keys];
        let mut parents = Vec::new();
        let mut text = 0;
        for level in 0..depth - 1 {
            let (parent_keys, places) = parents_of(&keys[level], context)?;
            context.reserve(MEMORY_PER_NODE * parent_keys.count())?;
            // Each parent is written with its whole key, so deep keys make a reply far larger than their table.
            let quotes = 2 * (depth - 1 - level);
            text += parent_keys.text_size() + (quotes + TEXT_PER_NODE) * parent_keys.count();
            context.expect(MEMORY_PER_BYTE * text)?;
            keys.push(parent_keys);
            parents.push(places);
        }
        let options = credibility::HierarchyOptions {
            method: options.method.into(),
            within: options.within.into(),
            complement: options.complement.into(),
            cancellation: context.cancellation(),
        };
        let fit = credibility::Hierarchy::fit(&risks, &parents, &options)?;
        let head = HierarchyHead {
            collective: fit.collective(),
            within_variance: fit.within_variance(),
            between_variances: fit.levels().iter().rev().map(|level| level.between_variance()).collect(),
            homogeneous: fit.is_homogeneous(),
            balance: fit.balance(),
            parents: Parents { fit, keys },
        };
        Ok(Self { head })
    }

    pub fn risk_keys(&self) -> &Keys {
        &self.head.parents.keys[0]
    }
}

/// The keys of a level's parents, and the place among them of each child's.
fn parents_of(children: &Keys, context: &Context) -> Result<(Keys, Vec<usize>)> {
    let mut parents = Groups::<()>::new(u64::MAX);
    let mut places = Vec::with_capacity(children.count());
    let mut room = Room::default();
    for index in 0..children.count() {
        places.push(parents.place(children.get(index).parent())?);
        if (children.count() - 1 - index).is_multiple_of(STEP) {
            room.ensure(parents.memory(), context)?;
        }
    }
    let (keys, _) = parents.finish();
    Ok((keys, places))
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
        self.head.parents.fit.risks().count()
    }

    fn rows(&self, range: Range<usize>) -> impl Iterator<Item = Node<'_>> {
        range.map(|index| self.head.parents.node(0, index))
    }
}
