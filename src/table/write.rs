//! Replies to a table: JSON, or CSV with a line for each risk.

use axum::http::{HeaderName, HeaderValue};
use conjugate_core::Rows;
use conjugate_core::data::Key;
use csv::ByteRecord;

use super::{Format, Report};
use crate::reply::{CSV, Content, Pieces, Reply, piece, piece_count};

/// Rows that fit on a line each.
pub trait Tabular: Rows + 'static {
    /// The names of the columns after the key.
    fn columns(&self) -> Vec<String>;

    /// Fills in a row's line, from its key on.
    fn fill(&self, row: &Self::Row<'_>, line: &mut Line);
}

/// The cells of one line.
#[derive(Default)]
pub struct Line(ByteRecord);

impl Line {
    pub fn key(&mut self, key: Key) {
        key.parts().for_each(|part| self.text(part));
    }

    /// Text that a spreadsheet would run as a formula gets a leading apostrophe.
    pub fn text(&mut self, text: &str) {
        let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
        match text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number() {
            true => self.0.push_field(format!("'{text}").as_bytes()),
            false => self.0.push_field(text.as_bytes()),
        }
    }

    /// A number, or an empty cell for a `null`.
    pub fn number(&mut self, number: Option<f64>) {
        let mut digits = zmij::Buffer::new();
        let text = number.map_or("", |number| digits.format(number));
        self.0.push_field(text.strip_suffix(".0").unwrap_or(text).as_bytes());
    }
}

struct CsvRows<R> {
    names: Vec<String>,
    rows: R,
}

impl<R: Tabular> Pieces for CsvRows<R> {
    fn count(&self) -> usize {
        piece_count(&self.rows)
    }

    fn write(&self, index: usize, out: &mut Vec<u8>) -> usize {
        let (range, mut line) = (piece(&self.rows, index), Line::default());
        out.reserve(256 * range.len());
        let mut writer = csv::Writer::from_writer(out);
        let mut end = |line: &mut Line| {
            writer.write_byte_record(&line.0).expect("lines are of one length, and a Vec takes every write");
            line.0.clear();
        };
        if index == 0 {
            self.names.iter().for_each(|name| line.text(name));
            end(&mut line);
        }
        for row in self.rows.rows(range) {
            self.rows.fill(&row, &mut line);
            end(&mut line);
        }
        0
    }
}

/// The reply in the format asked for. CSV has no place for the report, so that goes in headers.
pub fn reply(rows: impl Tabular, key_names: Vec<String>, report: &Report, format: Format) -> Reply {
    if format == Format::Json {
        return Reply::rows(rows, report);
    }
    let columns = rows.columns();
    let distinct = |name: String| if columns.contains(&name) { format!("key_{name}") } else { name };
    let names = key_names.into_iter().map(distinct).chain(columns.clone()).collect();
    let mut reply = Reply::new(CSV, Content::Pieces(Box::new(CsvRows { names, rows })));
    let lines: Vec<String> = report.skipped.iter().map(|skipped| skipped.line.to_string()).collect();
    let lines = HeaderValue::try_from(lines.join(",")).ok().filter(|lines| !lines.is_empty());
    let headers = [
        ("x-rows-read", Some(report.rows_read.into())),
        ("x-rows-skipped", Some(report.rows_skipped.into())),
        ("x-skipped-lines", lines),
    ];
    reply.headers.extend(
        headers.into_iter().filter_map(|(name, value)| Some((HeaderName::from_static(name), value?))),
    );
    reply
}
