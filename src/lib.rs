//! The `conjugate` HTTP service. This crate is transport only; the statistics are in `conjugate-core`.
//!
//! A request travels one way: [`http`] reads its bytes, `decode` or `table` types them, [`Api`] hands them to an
//! operation, and [`http`] writes the reply.

mod api;
mod config;
mod decode;
pub mod http;
mod plot;
mod problem;
mod reply;
mod table;

pub use api::{Api, Job, Operation};
pub use config::{Command, Config};
pub use http::run;
pub use problem::Problem;
pub use reply::Reply;
