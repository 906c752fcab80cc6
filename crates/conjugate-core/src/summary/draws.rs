//! Seeded draws.

use rand::{RngExt, SeedableRng};

use crate::context::Context;
use crate::distribution::{Distribution, Generator};
use crate::error::Result;
use crate::quantity::Notes;

/// What is drawn. Each has its own stream, so asking for one does not change the other.
#[derive(Clone, Copy)]
pub enum Stream {
    Parameter,
    Predictive,
}

/// Calls `draw` `count` times, each with a generator of its own. Draws of one index then belong together, as a
/// mean's and its variance's do, however many random numbers each takes.
pub fn draw_each(
    (seed, stream): (u64, Stream),
    count: usize,
    context: &Context,
    mut draw: impl FnMut(usize, &mut Generator) -> Result<()>,
) -> Result<()> {
    let mut master = Generator::seed_from_u64(seed);
    master.advance((stream as u128) * 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835);
    (0..count).try_for_each(|index| {
        context.proceed()?;
        draw(index, &mut Generator::new(master.random(), master.random()))
    })
}

/// The `draws` of a reply: none, with a note, if any is too large for a double.
pub fn draws(
    distribution: &dyn Distribution,
    count: Option<u64>,
    source: (u64, Stream),
    context: &Context,
    notes: &mut Notes,
) -> Result<Vec<f64>> {
    let Some(count) = count else { return Ok(Vec::new()) };
    let mut values = vec![0.0; count as usize];
    draw_each(source, count as usize, context, |index, generator| {
        values[index] = distribution.draw(generator)?;
        Ok(())
    })?;
    if values.iter().any(|value| !value.is_finite()) {
        notes.overflow("draws");
        values.clear();
    }
    Ok(values)
}
