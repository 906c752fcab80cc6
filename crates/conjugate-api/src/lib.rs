//! The contract of the `conjugate` service, with no HTTP: its operations, their requests and replies, and the spec.
//!
//! Each operation is a type in `operation` that implements `Operation`. The [`Api`] holds a [`Route`] for each, which
//! turns a query and a body into a [`Job`], and the job into a [`Reply`] or a [`Problem`].

mod api;
mod catalogue;
mod check;
mod context;
mod contract;
mod decode;
mod error;
mod figure;
mod form;
mod groups;
mod model;
mod notes;
mod operation;
mod page;
mod parallel;
pub mod problem;
pub mod reply;
mod route;
mod rows;
mod schemas;
mod spec;
mod summary;
mod table;

pub use api::Api;
use check::Shown;
use context::Workload;
pub use context::{Context, Limits, Memory};
pub use contract::Cost;
pub use decode::QueryString;
pub use error::{Code, Error, Result};
use groups::{Groups, Key, Keys};
pub use page::Page;
pub use problem::Problem;
pub use reply::Reply;
pub use route::{Job, Route};
use rows::Rows;
pub use spec::Spec;
pub use table::accepted_format;
