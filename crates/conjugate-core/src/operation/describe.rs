//! What `update` and `mixture` ask of a posterior, and the answers.

use crate::context::{Context, within};
use crate::data::Future;
use crate::distribution::{Distribution, Level, Named, Peaked};
use crate::error::{Locate, Result};
use crate::pair::Scalar;
use crate::quantity::Notes;
use crate::summary::{
    Credibility, Density, DensityOptions, Description, Predictive, PredictiveOptions, Summary, SummaryOptions,
};
use crate::wire::list;

/// The optional parts of a request, with their defaults.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub summary: &'a SummaryOptions,
    pub predictive: &'a PredictiveOptions,
    pub density: Option<&'a DensityOptions>,
    pub seed: u64,
}

impl<'a> Options<'a> {
    pub fn new(
        summary: &'a Option<SummaryOptions>,
        predictive: &'a Option<PredictiveOptions>,
        density: &'a Option<DensityOptions>,
        seed: Option<u64>,
    ) -> Self {
        static SUMMARY: SummaryOptions = SummaryOptions { quantiles: None, at: None, draws: None };
        static PREDICTIVE: PredictiveOptions = PredictiveOptions {
            points: None,
            from: None,
            to: None,
            quantiles: None,
            at: None,
            layers: None,
            draws: None,
        };
        let (summary, predictive) =
            (summary.as_ref().unwrap_or(&SUMMARY), predictive.as_ref().unwrap_or(&PREDICTIVE));
        Self { summary, predictive, density: density.as_ref(), seed: seed.unwrap_or(0) }
    }
}

/// What a request asks, as sent.
pub struct Questions<'a, F> {
    pub future: Option<&'a F>,
    pub level: Option<f64>,
    pub options: Options<'a>,
}

/// What a request asks, checked against the limits.
pub struct Asked<'a> {
    pub future: f64,
    pub level: Level,
    pub options: Options<'a>,
}

impl<'a, F: Future> Questions<'a, F> {
    /// The work on one margin that is a mixture of `components`.
    pub fn work<P: Scalar>(&self, components: f64) -> f64 {
        let Options { summary, predictive, density, .. } = self.options;
        let count = |items: &Option<Vec<f64>>| list(items).len() as f64;
        let size = |size: Option<u64>| size.unwrap_or(0) as f64;
        // A mixture's quantile is a search, and its shortest interval some fourteen quantiles a component.
        let (quantile, shortest) = if components > 1.0 { (15.0, 200.0 * components) } else { (2.0, 20.0) };
        let window =
            predictive.to.map_or(0.0, |to| (to - predictive.from.unwrap_or(0.0)).clamp(0.0, 1e5) / 4.0);
        let grids = size(predictive.points).max(window).max(100.0)
            + density.map_or(0.0, |density| size(density.points).max(400.0));
        let tails = 2.0
            + count(&predictive.at)
            + 40.0 * (count(&predictive.quantiles) + list(&predictive.layers).len() as f64);
        let tails = tails * P::tail_cost(self.future.map_or(1.0, F::units));
        let draws = (size(summary.draws) + size(predictive.draws)) * (2.0 + components / 50.0);
        components * (shortest + quantile * count(&summary.quantiles) + count(&summary.at) + grids + tails)
            + draws
    }

    /// Checks each limit and then their product, which is `work`, before any of it is done.
    pub fn read(&self, work: f64, context: &Context) -> Result<Asked<'a>> {
        let (Options { summary, predictive, density, .. }, limits) = (self.options, &context.limits);
        let future = self.future.map_or(Ok(1.0), |future| future.read(limits)).at("future")?;
        within("draws", summary.draws.unwrap_or(0), limits.draws).at("summary")?;
        within("draws", predictive.draws.unwrap_or(0), limits.draws).at("predictive")?;
        within("points", predictive.points.unwrap_or(0), limits.points).at("predictive")?;
        within("points", density.and_then(|density| density.points).unwrap_or(0), limits.points)
            .at("density")?;
        context.afford(work)?;
        Ok(Asked { future, level: Level::new(self.level)?, options: self.options })
    }
}

/// One margin's distributions.
pub struct View<'a> {
    pub prior: Option<&'a dyn Distribution>,
    pub posterior: &'a dyn Peaked,
    pub variance: Option<&'a dyn Peaked>,
    pub predictive: &'a dyn Named,
}

impl View<'_> {
    pub fn describe(
        &self,
        credibility: Option<Credibility>,
        asked: &Asked,
        context: &Context,
        notes: &mut Notes,
    ) -> Result<Description> {
        let Options { summary, predictive, density, seed } = asked.options;
        let mut summarise = |field, of| {
            notes
                .inside(field, |notes| Summary::new(of, &asked.level, (summary, seed), context, notes))
                .at("summary")
        };
        Ok(Description {
            summary: summarise("summary", self.posterior)?,
            variance_summary: self
                .variance
                .map(|variance| summarise("variance_summary", variance))
                .transpose()?,
            credibility,
            predictive: notes
                .inside("predictive", |notes| {
                    Predictive::new(self.predictive, (predictive, seed), context, notes)
                })
                .at("predictive")?,
            density: density
                .map(|options| {
                    notes.inside("density", |notes| {
                        Density::new(self.prior, self.posterior, options, context, notes)
                    })
                })
                .transpose()
                .at("density")?,
        })
    }
}
