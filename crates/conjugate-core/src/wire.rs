//! What the types that cross the wire have in common.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A part of a reply.
pub trait Output: Serialize + ToSchema + Clone + Debug + Default + Send + Sync + 'static {}
impl<T: Serialize + ToSchema + Clone + Debug + Default + Send + Sync + 'static> Output for T {}

/// A part of a request, as sent and not yet checked. Replies use the same types, so they can be sent back.
pub trait Form: Output + DeserializeOwned + PartialEq {}
impl<T: Output + DeserializeOwned + PartialEq> Form for T {}

/// A part of a reply that fits on one line of a table.
pub trait Cells {
    /// Each number with its name, the same names whatever the values.
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Option<f64>)>;
}

/// Stands for a field that a pair does not have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Absent {}

/// An optional list, for which `null` and `[]` both mean "not given".
pub(crate) fn list<T>(items: &Option<Vec<T>>) -> &[T] {
    items.as_deref().unwrap_or_default()
}
