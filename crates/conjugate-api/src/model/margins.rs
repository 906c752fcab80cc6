//! How any model is described: one number at a time.

use conjugate_core::family::MixturePrior;

use super::{FamilyOf, Model, ScalarModel, UpdateOf};
use crate::context::Context;
use crate::error::Result;
use crate::form::Output;
use crate::notes::Notes;
use crate::summary::{Description, Figures, Generator, Streams};

/// A model whose replies are made of those of scalar models. A scalar model is its own only margin.
pub trait Margins: Model {
    /// The model that each margin follows.
    type Margin: ScalarModel;
    /// The descriptions of all margins, as a reply holds them.
    type Described: Output;
    /// The figures of all margins, as a reply holds them.
    type Rated: Output;
    /// One draw of the whole parameter.
    type Draw: Output;

    /// The same update, seen from each margin.
    fn margins(update: &UpdateOf<Self>) -> Vec<UpdateOf<Self::Margin>>;

    /// Gathers the descriptions of `count` margins.
    fn describe(
        count: usize,
        notes: &mut Notes,
        each: impl FnMut(usize, &mut Notes) -> Result<Description>,
    ) -> Result<Self::Described>;

    /// Gathers the figures of the margins.
    fn rate(
        update: &UpdateOf<Self>,
        each: impl FnMut(&UpdateOf<Self::Margin>) -> Result<Figures>,
    ) -> Result<Self::Rated>;

    /// Draws of the whole parameter. There are none if any is too large for a double.
    fn draws(update: &UpdateOf<Self>, count: usize, generator: &mut Generator) -> Result<Vec<Self::Draw>>;

    /// How many margins there are, at least 1, from a request's prior and totals.
    fn breadth(_prior: &Self::Prior, _totals: Option<&Self::Totals>) -> usize {
        1
    }

    /// Replaces the margins' draws, so that those of one index are a draw of the whole.
    fn draw_jointly(
        _described: &mut Self::Described,
        _posterior: &MixturePrior<FamilyOf<Self>>,
        _future: f64,
        _streams: Streams,
        _context: &Context,
    ) -> Result<()> {
        Ok(())
    }
}

impl<P: ScalarModel> Margins for P {
    type Margin = P;
    type Described = Description;
    type Rated = Figures;
    type Draw = f64;

    fn margins(update: &UpdateOf<P>) -> Vec<UpdateOf<P>> {
        vec![update.clone()]
    }

    fn describe(
        _: usize,
        notes: &mut Notes,
        mut each: impl FnMut(usize, &mut Notes) -> Result<Description>,
    ) -> Result<Description> {
        each(0, notes)
    }

    #[inline(always)]
    fn rate(update: &UpdateOf<P>, mut each: impl FnMut(&UpdateOf<P>) -> Result<Figures>) -> Result<Figures> {
        each(update)
    }

    fn draws(update: &UpdateOf<P>, count: usize, generator: &mut Generator) -> Result<Vec<f64>> {
        let draws = update.draws(count, generator)?;
        Ok(if draws.iter().all(|draw| draw.is_finite()) { draws } else { Vec::new() })
    }
}
