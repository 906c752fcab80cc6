//! The rated risks as named columns, which every format but JSON writes a block at a time.

use std::ops::Range;

use serde_json::{Map, Value};

use super::Layout;
use crate::problem::{choices, quoted};
use crate::table::texts::{Texts, Type};
use crate::{Error, Keys, Result, Rows};

/// Rows that fit on a line each. A number that is added here is a column in every format.
pub trait Tabular: Rows + 'static {
    /// The names of a row's numbers.
    fn names(&self) -> Vec<String>;

    /// Writes a risk's numbers, in the order of their names. If it has no result, it then says why.
    fn numbers(&self, risk: usize, write: impl FnMut(Option<f64>)) -> Result<()>;

    /// The key of each risk.
    fn keys(&self) -> &Keys;

    /// What holds for the whole book, as a JSON object that is small enough for a header.
    fn summary(&self) -> Value {
        serde_json::to_value(self.head()).expect("replies have string keys")
    }
}

/// Where a column's values come from.
#[derive(Clone, Copy)]
enum Source {
    Key(usize),
    Line,
    Kept(usize),
    Number(usize),
    Added,
    Error,
}

pub struct Column {
    pub name: String,
    pub cell_type: Type,
    source: Source,
}

/// Some rows of one column.
pub enum Values {
    /// NaN stands for no value.
    Numbers(Vec<f64>),
    /// The numbers of lines.
    Lines(Vec<u32>),
    /// The text of values of the column's type.
    Texts(Texts),
}

/// [`Tabular`] rows of any type, so that the writers are compiled once.
trait Compute: Send + Sync {
    /// Fills `lines` with the `width` numbers of each risk from the `first` on, and lists the risks that fail.
    fn compute(&self, first: usize, width: usize, lines: &mut [f64], errors: &mut Vec<(usize, Error)>);

    fn keys(&self) -> &Keys;
}

impl<R: Tabular> Compute for R {
    fn compute(&self, first: usize, width: usize, lines: &mut [f64], errors: &mut Vec<(usize, Error)>) {
        for (risk, line) in (first..).zip(lines.chunks_exact_mut(width)) {
            let mut cells = line.iter_mut();
            let write = |number: Option<f64>| {
                assert!(number.is_none_or(f64::is_finite), "a row's numbers are checked as they are made");
                *cells.next().expect("each number has a name") = number.unwrap_or(f64::NAN);
            };
            if let Err(error) = self.numbers(risk, write) {
                errors.push((risk, error));
            }
        }
    }

    fn keys(&self) -> &Keys {
        Tabular::keys(self)
    }
}

/// How many risks are rated before their numbers are dealt out to the columns. They then stay in the nearest cache.
const TILE: usize = 128;

pub struct Results {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// The fields of the JSON reply that hold for the whole book, less the account of the reading.
    pub summary: Map<String, Value>,
    pub layout: Layout,
    source: Box<dyn Compute>,
    /// How many numbers a risk has.
    width: usize,
}

impl Results {
    pub fn new<R: Tabular>(rows: R, layout: Layout) -> Result<Self> {
        let names = rows.names();
        let summary = layout.summary(&rows);
        Ok(Self {
            width: names.len(),
            columns: columns(names, R::FALLIBLE, &layout)?,
            rows: rows.count(),
            summary,
            layout,
            source: Box::new(rows),
        })
    }

    /// The summary and the account of the reading: all that the JSON reply has beside its rows.
    pub fn facts(&self) -> Map<String, Value> {
        let mut facts = self.summary.clone();
        if let Ok(Value::Object(report)) = serde_json::to_value(&self.layout.report) {
            facts.extend(report);
        }
        facts
    }

    /// How many blocks of `size` rows there are: at least one.
    pub fn block_count(&self, size: usize) -> usize {
        self.rows.div_ceil(size).max(1)
    }

    /// The rows of the block at `index`, and its values for each column.
    pub fn block(&self, index: usize, size: usize) -> (Range<usize>, Vec<Values>) {
        let range = index * size..self.rows.min((index + 1) * size);
        let Layout { kept, kept_cells, lines, added, .. } = &self.layout;
        let (mut numbers, errors) = self.numbers(range.clone());
        let values = |column: &Column| match column.source {
            Source::Key(part) => {
                let keys = self.source.keys();
                Values::Texts(Texts::of_bytes(range.clone().map(|risk| keys.get(risk).raw_part(part))))
            }
            Source::Line => Values::Lines(lines[range.clone()].to_vec()),
            Source::Number(place) => Values::Numbers(std::mem::take(&mut numbers[place])),
            Source::Added => Values::Numbers(
                added.iter().flat_map(|added| &added.values[range.clone()]).copied().collect(),
            ),
            Source::Error => {
                let mut texts = Texts::with_room(range.len());
                for (risk, error) in &errors {
                    texts.pad_to(risk - range.start);
                    texts.push(error.message());
                }
                texts.pad_to(range.len());
                Values::Texts(texts)
            }
            Source::Kept(place) => {
                let mut texts = Texts::default();
                range.clone().for_each(|risk| texts.push(kept_cells.get(risk * kept.len() + place)));
                Values::Texts(texts)
            }
        };
        let values = self.columns.iter().map(values).collect();
        (range, values)
    }

    /// Each number of some `risks` as a column, and those of them that have no result.
    fn numbers(&self, risks: Range<usize>) -> (Vec<Vec<f64>>, Vec<(usize, Error)>) {
        let mut columns: Vec<Vec<f64>> = (0..self.width).map(|_| Vec::with_capacity(risks.len())).collect();
        let mut errors = Vec::new();
        let mut tile = vec![0.0; TILE * self.width];
        for first in risks.clone().step_by(TILE) {
            let lines = &mut tile[..TILE.min(risks.end - first) * self.width];
            self.source.compute(first, self.width, lines, &mut errors);
            for (place, column) in columns.iter_mut().enumerate() {
                column.extend(lines.chunks_exact(self.width).map(|line| line[place]));
            }
        }
        (columns, errors)
    }
}

/// The key, the kept columns, and then the results that `fields` chooses.
fn columns(names: Vec<String>, has_errors: bool, layout: &Layout) -> Result<Vec<Column>> {
    let number = |(place, name)| Column { name, cell_type: Type::Number, source: Source::Number(place) };
    let mut results: Vec<Column> = names.into_iter().enumerate().map(number).collect();
    if let Some(added) = &layout.added {
        results.push(Column { name: added.name.into(), cell_type: Type::Number, source: Source::Added });
    }
    if has_errors {
        results.push(Column { name: "error".into(), cell_type: Type::Text, source: Source::Error });
    }
    // A result's name keeps its meaning even where `fields` leaves that result out.
    let mut taken: Vec<String> = results.iter().map(|column| column.name.clone()).collect();
    let key = |part| if layout.lines.is_empty() { Source::Key(part) } else { Source::Line };
    let keys = layout.keys.iter().enumerate().map(|(part, input)| (input, "key_", key(part)));
    let kept = layout.kept.iter().enumerate().map(|(place, input)| (input, "kept_", Source::Kept(place)));
    let mut columns = Vec::new();
    for (input, prefix, source) in keys.chain(kept) {
        let mut name = input.name.clone();
        while taken.contains(&name) {
            name.insert_str(0, prefix);
        }
        taken.push(name.clone());
        columns.push(Column { name, cell_type: input.cell_type, source });
    }
    columns.extend(match &layout.fields {
        Some(fields) => chosen(results, fields)?,
        None => results,
    });
    Ok(columns)
}

fn chosen(mut results: Vec<Column>, fields: &str) -> Result<Vec<Column>> {
    let names: Vec<String> = results.iter().map(|column| column.name.clone()).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let mut chosen = Vec::new();
    for name in fields.split(',').map(str::trim) {
        let Some(place) = results.iter().position(|column| column.name == name) else {
            let message = if names.contains(&name) {
                format!("`fields` has {} twice", quoted(name))
            } else {
                format!(
                    "`fields` has {}, which is no result; {}",
                    quoted(name),
                    choices(name, &names, "results")
                )
            };
            return Err(Error::invalid(message).at("fields"));
        };
        chosen.push(results.remove(place));
    }
    Ok(chosen)
}
