//! Credibility without a conjugate prior, and pricing.

mod aggregate;
mod bonus_malus;
mod buhlmann;
mod hierarchy;
mod level;
mod limited_fluctuation;
mod regression;
mod straub;

pub use self::aggregate::{AggregateReply, AggregateRequest, aggregate};
pub use self::bonus_malus::{BonusMalusReply, BonusMalusRequest, bonus_malus};
pub use self::buhlmann::{Bayes, BuhlmannReply, BuhlmannRequest, RiskClass, Structure, buhlmann};
pub use self::hierarchy::{Complement, Hierarchy, HierarchyHead, HierarchyOptions, Node, Parents, Within};
pub use self::level::Estimator;
pub use self::limited_fluctuation::{Basis, FluctuationReply, FluctuationRequest, limited_fluctuation};
pub use self::regression::{Regression, RegressionHead, Trend, TrendLine};
pub use self::straub::{
    Cell, History, RegressionRequest, StraubRequest, StraubRow, TimedRow, buhlmann_straub, regression,
};
