//! Tables of consecutive counts.

use super::grid::Span;
use crate::check;
use crate::context::{Context, within};
use crate::distribution::Counts;
use crate::distribution::counts::LARGEST_EXACT;
use crate::error::{Result, Shown};
use crate::numeric::{Solved, Sum};

/// A default table runs until each tail holds less than this.
const NEGLIGIBLE: f64 = 1e-9;

/// The masses of `first`, `first` + 1, …, with what lies outside.
pub struct Window {
    pub first: f64,
    pub masses: Vec<f64>,
    pub below: f64,
    pub above: f64,
}

impl Window {
    /// The table that a request asks for. `None` if its counts are too large for a double to tell apart.
    pub fn new(of: &dyn Counts, span: Span, context: &Context) -> Result<Option<Self>> {
        let checked = |field, end: Option<f64>| {
            end.map(|end| {
                check::in_range(field, check::whole(field, end)?, end < LARGEST_EXACT, "below 2^53")
            })
            .transpose()
        };
        let (from, to, most) = (checked("from", span.from)?, checked("to", span.to)?, span.points as f64);
        if span.points == 0 {
            return Ok(Some(Self { first: 0.0, masses: Vec::new(), below: 0.0, above: 1.0 }));
        }
        let (from, to) = match (from, to) {
            (Some(from), Some(to)) => {
                (from, check::that("to", to, to >= from, format_args!("at least `from`, {}", Shown(from)))?)
            }
            (from, to) => match (Self::heaviest(of, span.points, context)?, from, to) {
                (usual, Some(from), _) => {
                    let last =
                        usual.map_or(f64::INFINITY, |usual| usual.first + usual.masses.len() as f64 - 1.0);
                    (from, last.clamp(from, from + most - 1.0))
                }
                (usual, _, Some(to)) => {
                    (usual.map_or(to, |usual| usual.first).clamp(to - most + 1.0, to), to)
                }
                (usual, ..) => return Ok(usual),
            },
        };
        within("to", (to - from + 1.0) as u64, context.limits.points)?;
        Ok(Some(Self::around(of, from, masses(of, from, to))?))
    }

    fn around(of: &dyn Counts, first: f64, masses: Vec<f64>) -> Solved<Self> {
        let (below, last) = (of.tails(first - 1.0)?.p, first + masses.len() as f64 - 1.0);
        // What is left of 1 is as good as a tail, which can be costly, unless it is small.
        let above = Some(1.0 - below - Sum::of(masses.iter().copied())).filter(|&left| left > 0.1);
        Ok(Self {
            first,
            masses,
            below,
            above: above.map_or_else(|| of.tails(last).map(|tails| tails.q), Ok)?,
        })
    }

    /// The window of at most `points` that holds the most mass, less any ends that hold next to none.
    fn heaviest(of: &dyn Counts, points: usize, context: &Context) -> Result<Option<Self>> {
        let mut ranges = of.neighbourhoods(points as f64);
        ranges.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranges.dedup_by(|later, earlier| {
            let near = later.0 <= earlier.1 + points as f64;
            earlier.1 = if near { earlier.1.max(later.1) } else { earlier.1 };
            near
        });
        let mut best = (-1.0, 0.0, Vec::new());
        for (from, to) in ranges {
            context.proceed()?;
            if to >= LARGEST_EXACT {
                return Ok(None);
            }
            let all = masses(of, from, to);
            let width = points.min(all.len());
            let (mut held, mut most) = (all[..width].iter().sum::<f64>(), (0, 0.0));
            for start in 0..=all.len() - width {
                most = if held > most.1 { (start, held) } else { most };
                held += all.get(start + width).unwrap_or(&0.0) - all[start];
            }
            if most.1 > best.0 {
                best = (most.1, from + most.0 as f64, all[most.0..][..width].to_vec());
            }
        }
        let mut window = Self::around(of, best.1, best.2)?;
        while window.masses.len() > 1
            && let Some(mass) = window.masses.pop_if(|mass| window.above + *mass < NEGLIGIBLE)
        {
            window.above += mass;
        }
        let mut cut = 0;
        while cut + 1 < window.masses.len() && window.below + window.masses[cut] < NEGLIGIBLE {
            window.below += window.masses[cut];
            cut += 1;
        }
        window.masses.drain(..cut);
        window.first += cut as f64;
        Ok(Some(window))
    }

    /// The cdf at each count, summed from whichever end is the smaller.
    pub fn cdf(&self) -> Vec<f64> {
        let (mut below, mut above) = (Sum::from(self.below), Sum::from(self.above));
        let running = |mass: &f64| {
            below.add(*mass);
            below.value()
        };
        let mut cdf: Vec<f64> = self.masses.iter().map(running).collect();
        for (cdf, mass) in cdf.iter_mut().zip(&self.masses).rev().take_while(|(cdf, _)| **cdf > 0.5) {
            *cdf = 1.0 - above.value();
            above.add(*mass);
        }
        cdf
    }
}

fn masses(of: &dyn Counts, from: f64, to: f64) -> Vec<f64> {
    let mut masses = vec![0.0; (to - from + 1.0) as usize];
    let possible = (to.min(of.support().1) - from + 1.0) as usize;
    of.add_masses(from, 1.0, &mut masses[..possible]);
    masses
}
