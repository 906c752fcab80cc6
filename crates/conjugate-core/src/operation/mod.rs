//! The operations, each written once for every pair. A request and a reply here are the JSON of the service.

mod batch;
mod compare;
mod describe;
mod elicit;
mod fit;
mod mixture;
mod plot;
mod portfolio;
mod range;
mod rating;
mod sensitivity;
mod sequence;
mod update;

pub use self::batch::{Batch, BatchRequest, BatchResult, BatchRow, batch};
pub use self::compare::{Arm, ArmResult, Band, Better, CompareReply, CompareRequest, Contrast, compare};
pub use self::elicit::{ElicitReply, ElicitRequest, Elicitable, StatedQuantile, elicit};
pub use self::fit::{FitMethod, FitReply, FitRequest, FitRow, Risk, fit};
pub use self::mixture::{Component, MixtureReply, MixtureRequest, mixture};
pub use self::plot::{Figure, Panel, Series, plot, sensitivity_plot};
pub use self::portfolio::{Group, Plan, Portfolio, PortfolioHead, PortfolioOptions};
pub use self::range::{Extent, Ranges};
pub use self::rating::{Rater, Rating};
pub use self::sensitivity::{
    Alternative, SensitivityReply, SensitivityRequest, SensitivityRow, Tipping, sensitivity,
};
pub use self::sequence::{Period, PeriodResult, Sequence, SequenceRequest, sequence};
pub use self::update::{UpdateReply, UpdateRequest, update};
