//! Choosing what the picture of a book shows.

use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_pcg::Pcg64;

use super::Book;
use super::reply::{SquaredErrors, Validation};
use crate::figure::{BookFigure, Mark, Scores};
use crate::{Context, Result};

/// The most risks that are drawn. More would only hide one another.
const MOST_MARKS: usize = 400;

/// What drawing them takes at most.
const MEMORY: usize = 4 << 20;

/// The SVG of a book, with each risk's final price and the back-test where there are such.
pub fn draw<B: Book>(
    book: &B,
    finals: Option<&[f64]>,
    validation: Option<&Validation>,
    context: &Context,
) -> Result<Vec<u8>> {
    context.reserve(MEMORY)?;
    let axis = book.axis();
    let finals = finals.filter(|_| axis.is_estimate);
    let has_data = |risk: usize| book.experience(risk).mean.is_some();
    let mark = |risk: usize| {
        let row = book.rows(risk..risk + 1).next()?;
        let name = book.keys().get(risk).parts().collect::<Vec<_>>().join(" ");
        let final_price = finals.map(|finals| finals[risk]).filter(|price| !price.is_nan());
        Some(Mark { name, final_price, ..book.mark(&row)? })
    };
    let marks = sample(book.count(), &has_data).into_iter().filter_map(mark).collect();
    BookFigure { axis, risks: book.count(), marks, scores: validation.map(scores) }.svg()
}

/// Some of the risks with data, or of all if none has any. The same book always gives the same ones.
fn sample(risks: usize, has_data: &dyn Fn(usize) -> bool) -> Vec<usize> {
    let has_any = (0..risks).any(has_data);
    let candidates = (0..risks).filter(|&risk| !has_any || has_data(risk));
    candidates.sample(&mut Pcg64::seed_from_u64(0), MOST_MARKS)
}

fn scores(validation: &Validation) -> Scores {
    let SquaredErrors { pooled, own, credibility } = validation.squared_error;
    Scores {
        observed: validation.quintiles.iter().map(|quintile| quintile.observed).collect(),
        estimates: validation.quintiles.iter().map(|quintile| quintile.estimate).collect(),
        errors: [("pooled", pooled), ("own", own), ("credibility", credibility)],
    }
}
