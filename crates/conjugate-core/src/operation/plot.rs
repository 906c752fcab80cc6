//! What a plot shows: curves and bars in data coordinates, ready for a drawing library.

use std::ops::RangeInclusive;

use super::sensitivity::{SensitivityRequest, Sweep};
use super::update::UpdateRequest;
use crate::context::{Context, Workload};
use crate::distribution::{Distribution, Level, Named};
use crate::error::{Error, Locate, Result};
use crate::numeric::Target;
use crate::pair::{Margins, Scalar};
use crate::prior::Univariate;
use crate::summary::{Density, Span, evenly, frame};

/// The most bars in a panel. Counts share one where there are more.
const BARS: f64 = 60.0;
/// The lengths that an axis may have, which leave room for its ticks within a double.
const DRAWABLE: RangeInclusive<f64> = 1e-300..=1e290;

/// One line, area or set of bars.
#[derive(Clone, Debug)]
pub struct Series {
    /// What it is, such as `Posterior` or an alternative's name.
    pub name: String,
    /// Its distribution's name and parameters, if it has them.
    pub distribution: Option<(&'static str, Vec<(&'static str, f64)>)>,
    /// Its points. Bars have the left edge of each, and then the right edge of the last.
    pub points: Vec<(f64, f64)>,
}

/// One pair of axes.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    /// Its title.
    pub title: String,
    /// What the axes show.
    pub labels: (String, String),
    /// The ends of the x axis.
    pub range: (f64, f64),
    /// The top of the y axis, at which a density that is infinite is cut off.
    pub top: f64,
    /// Densities.
    pub curves: Vec<Series>,
    /// The area under the last curve's interval.
    pub shade: Option<Series>,
    /// Probabilities of counts.
    pub bars: Option<Series>,
    /// A value of x to mark.
    pub threshold: Option<f64>,
}

/// Rows of panels, one row for each margin.
pub type Figure = Vec<Vec<Panel>>;

type Label = Option<(&'static str, Vec<(&'static str, f64)>)>;

/// The prior and posterior with the interval shaded, and the predictive beside them.
pub fn plot<P: Margins>(request: &UpdateRequest<P>, context: &Context) -> Result<Figure> {
    let (margins, asked) =
        (P::margins(&request.apply()?), request.questions().read(request.work(), context)?);
    let (density, predictive) =
        (asked.options.density.cloned().unwrap_or_default(), asked.options.predictive);
    let spans = (
        Span::new(Some(2), 2, density.from, density.to, context),
        Span::new(Some(2), 2, predictive.from, predictive.to, context),
    );
    let spans = (spans.0.at("density")?, spans.1.at("predictive")?);
    let row = |(index, margin): (usize, &crate::pair::Update<P::Margin>)| {
        context.proceed()?;
        let (prior, posterior) =
            (margin.prior.as_ref().map(Univariate::parameter).transpose()?, margin.posterior.parameter()?);
        let before = prior.as_ref().map(|prior| prior as &dyn Distribution);
        let range = ends(spans.0, || Density::range(before, &posterior, 2e-3)).at("density")?;
        let curves =
            before.map(|before| ("Prior", margin.prior.as_ref().map(Univariate::label), before)).into_iter();
        let curves: Vec<_> =
            curves.chain([("Posterior", Some(margin.posterior.label()), &posterior as _)]).collect();
        let mut beliefs = densities(&curves, curves.len() - 1, range, P::ENTRY.parameter)?;
        beliefs.shade = Some(shade(&posterior, &asked.level, &beliefs)?);
        beliefs.title = titled(
            if prior.is_some() { "Prior and posterior" } else { "Posterior (improper prior)" },
            index,
            margins.len(),
        );
        let future = P::Margin::predictive(&margin.posterior, margin.known, asked.future)?;
        let outcome = forecast(&future, spans.1, P::ENTRY.outcome).at("predictive")?;
        Ok(vec![beliefs, Panel { title: titled("Predictive", index, margins.len()), ..outcome }])
    };
    margins.iter().enumerate().map(row).collect()
}

/// The posterior under each prior that gives one.
pub fn sensitivity_plot<P: Margins>(request: &SensitivityRequest<P>, context: &Context) -> Result<Figure> {
    let (rater, Sweep { base, others }) =
        (super::Rater::new(request.level, request.threshold)?, request.sweep(context)?);
    let others =
        others.iter().filter_map(|(name, update)| Some((name.as_str(), P::margins(update.as_ref().ok()?))));
    let all: Vec<_> = [("base", P::margins(&base))].into_iter().chain(others).collect();
    let count = all[0].1.len();
    context.afford(2e4 * (all.len() * count) as f64)?;
    let row = |index: usize| {
        context.proceed()?;
        let members =
            || all.iter().filter_map(|(name, margins)| Some((*name, &margins.get(index)?.posterior)));
        let parameters = members().map(|(_, member)| member.parameter()).collect::<Result<Vec<_>>>()?;
        let curves: Vec<_> = members()
            .zip(&parameters)
            .map(|((name, member), of)| (name, Some(member.label()), of as _))
            .collect();
        let mut panel =
            densities(&curves, 0, ends(Span::usual(), || together(&curves))?, P::ENTRY.parameter)?;
        panel.threshold = rater.threshold.filter(|x| (panel.range.0..=panel.range.1).contains(x));
        Ok(vec![Panel { title: titled("Posterior under each prior", index, count), ..panel }])
    };
    (0..count).map(row).collect()
}

fn titled(title: &str, index: usize, count: usize) -> String {
    if count > 1 { format!("{title}: category {}", index + 1) } else { title.into() }
}

fn ends(span: Span, usual: impl FnOnce() -> crate::numeric::Solved<(f64, f64)>) -> Result<(f64, f64)> {
    match span.grid(usual)?.as_deref() {
        Some(&[from, to])
            if DRAWABLE.contains(&(to - from)) && to - from > 1e-12 * to.abs().max(from.abs()) =>
        {
            Ok((from, to))
        }
        _ => Err(Error::out_of_range(
            "the distribution is too wide or too narrow to draw; set `from` and `to`",
        )),
    }
}

/// The range of the first curve, stretched to hold the middle of each other and as much of its tails as is near.
fn together(curves: &[(&str, Label, &dyn Distribution)]) -> crate::numeric::Solved<(f64, f64)> {
    let (mut from, mut to) = frame(curves[0].2, 2e-3)?;
    let reach = to - from;
    for &(_, _, of) in curves {
        let (middle, whole) = (frame(of, 0.2)?, frame(of, 2e-3)?);
        (from, to) = (from.min(whole.0.max(middle.0 - reach)), to.max(whole.1.min(middle.1 + reach)));
    }
    Ok((from, to))
}

/// The density over `range`, with more points where its own mass is, so that a needle keeps its shape.
fn trace(of: &dyn Distribution, (from, to): (f64, f64)) -> Result<Vec<(f64, f64)>> {
    let (own, mut x) = (frame(of, 1e-5)?, evenly(from, to, 161));
    if (own.1.min(to) - own.0.max(from)).abs() < 0.5 * (to - from) {
        x.extend(evenly(own.0, own.1, 101));
    }
    let (bottom, step) = (of.support().0, (to - from) / 160.0);
    x.extend([
        bottom - 1e-3 * step,
        bottom,
        from + 0.1 * step,
        from + 0.4 * step,
        to - 0.4 * step,
        to - 0.1 * step,
    ]);
    x.retain(|x| (from..=to).contains(x));
    x.sort_by(f64::total_cmp);
    Ok(x.into_iter().map(|x| (x, of.ln_density(x).exp())).filter(|point| !point.1.is_nan()).collect())
}

/// A panel of densities, tall enough for the curve at `focus`, and for the others unless they would flatten it.
fn densities(
    curves: &[(&str, Label, &dyn Distribution)],
    focus: usize,
    range: (f64, f64),
    x_label: &str,
) -> Result<Panel> {
    let series = |(name, label, of): &(&str, Label, &dyn Distribution)| {
        Ok(Series { name: (*name).into(), distribution: label.clone(), points: trace(*of, range)? })
    };
    let mut curves = curves.iter().map(series).collect::<Result<Vec<_>>>()?;
    // A pole has no height, so its curve is judged a little way from the ends.
    let margin = 0.015 * (range.1 - range.0);
    let height = |curve: &Series| {
        let pole = curve.points.iter().any(|point| point.1 == f64::INFINITY);
        let counts = |point: &&(f64, f64)| !pole || (range.0 + margin..range.1 - margin).contains(&point.0);
        curve.points.iter().filter(counts).map(|point| point.1).fold(0.0, f64::max)
    };
    let tallest = curves.iter().map(height).fold(0.0, f64::max).min(6.0 * height(&curves[focus]));
    let top = Some(1.08 * tallest)
        .filter(|top| top.is_normal() && *top < 1e305)
        .unwrap_or(1.0 / (range.1 - range.0));
    curves.iter_mut().flat_map(|curve| &mut curve.points).for_each(|point| point.1 = point.1.min(2.0 * top));
    Ok(Panel { labels: (x_label.into(), "density".into()), range, top, curves, ..Panel::default() })
}

fn shade(of: &dyn Distribution, level: &Level, panel: &Panel) -> Result<Series> {
    let end = |target: Target| of.quantile(target).map(|x| x.clamp(panel.range.0, panel.range.1));
    let mut points = trace(of, (end(level.lower)?, end(level.lower.flip())?))?;
    points.iter_mut().for_each(|point| point.1 = point.1.min(panel.top));
    Ok(Series {
        name: format!("{}% interval", (1e12 * level.inside).round() / 1e10),
        distribution: None,
        points,
    })
}

fn forecast(of: &dyn Named, span: Span, x_label: &str) -> Result<Panel> {
    let (name, parameters) = of.name();
    let label = Some((name, parameters.listed()));
    // A heavy tail would squeeze the body into a corner.
    let usual = || {
        let (middle, whole) = (frame(of, 0.2)?, frame(of, 2e-3)?);
        let reach = 4.0 * (middle.1 - middle.0) + if of.as_counts().is_some() { 10.0 } else { 0.0 };
        Ok((whole.0.max(middle.0 - reach), whole.1.min(middle.1 + reach)))
    };
    if of.as_counts().is_none() {
        return densities(&[("Predictive", label, of)], 0, ends(span, usual)?, x_label);
    }
    let (from, to) = ends(span, || usual().map(|(from, to): (f64, f64)| (from, to.max(from + 1.0))))?;
    let (first, width) = (from.floor().max(0.0), ((to - from + 1.0) / BARS).ceil());
    let (mut points, mut below) = (Vec::new(), of.tails(first - 1.0)?);
    for start in (0..=((to - first) / width) as usize).map(|bar| first + bar as f64 * width) {
        let through = of.tails(start + width - 1.0)?;
        points.push((start - 0.5, through.minus(below).max(0.0)));
        below = through;
    }
    let range = (first - 0.5, first - 0.5 + width * points.len() as f64);
    let top = Some(1.08 * points.iter().map(|bar| bar.1).fold(0.0, f64::max))
        .filter(|top| top.is_normal())
        .unwrap_or(1.0);
    points.push((range.1, 0.0));
    let y_label = if width > 1.0 {
        format!("probability per {} counts", crate::Shown(width))
    } else {
        "probability".into()
    };
    let bars = Series { name: "Predictive".into(), distribution: label, points };
    Ok(Panel { labels: (x_label.into(), y_label), range, top, bars: Some(bars), ..Panel::default() })
}
