//! From a body or a query to a typed request, or to an error that names the field.

mod body;
mod fault;
mod json;
mod kind;
mod long;
mod meter;
mod parameters;
mod query;
mod strict;

pub use self::body::{FromBody, KeptJson, LongJson, TableFile};
pub use self::fault::unknown;
pub use self::long::HasRows;
pub use self::parameters::parameter;
pub use self::query::{FromQuery, QueryFields, QueryString};
