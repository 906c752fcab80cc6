//! Delimited text, as a [`Sheet`].

mod cells;
mod dialect;
mod plain;
mod shape;
mod split;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use self::cells::{Cells, each_record};
pub use self::dialect::{Dialect, find_header};
use self::plain::Plain;
use self::shape::Shape;
use super::columns::{Columns, Line};
use super::header::Header;
use super::number::Mark;
use super::options::Options;
use super::rows::{self, Reader};
use super::sheet::{Row, Sheet};
use crate::problem::quoted;
use crate::{Context, Error, Result, parallel};

/// A body as text. A byte-order mark wins over the stated encoding.
pub fn decode<'a>(body: &'a [u8], options: &Options, context: &Context) -> Result<Cow<'a, str>> {
    refuse_form(body)?;
    let name = options.encoding.as_deref().unwrap_or("utf-8");
    let stated = Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        let message = format!(
            "`encoding`, or the `charset` of `Content-Type`, is {} but must be a name such as `utf-8`, `windows-1252` or `utf-16le`",
            quoted(name)
        );
        Error::invalid(message).at("encoding")
    })?;
    // Only sound UTF-8 is read in place. Anything else is copied, at up to three bytes for each.
    let (encoding, mark_length) = Encoding::for_bom(body).unwrap_or((stated, 0));
    let body = &body[mark_length..];
    let in_place =
        (encoding == UTF_8).then(|| UTF_8.decode_without_bom_handling_and_without_replacement(body));
    let (text, garbled) = match in_place.flatten() {
        Some(text) => (text, false),
        None => context.reserve(3 * body.len()).map(|()| encoding.decode_without_bom_handling(body))?,
    };
    if garbled || text[..text.floor_char_boundary(1000)].contains('\0') {
        let line = 1 + split::lines(&text.as_bytes()[..text.find(['\u{FFFD}', '\0']).unwrap_or(0)]);
        let message = format!(
            "line {line} is not {} text; set `encoding`, such as `windows-1252` for Excel's plain CSV. \
             A gzipped table needs `Content-Encoding: gzip`",
            encoding.name()
        );
        return Err(Error::invalid(message).at("encoding"));
    }
    Ok(text)
}

/// A form is known by its first lines, since a proxy or a script may have changed its `Content-Type`.
fn refuse_form(body: &[u8]) -> Result<()> {
    let top = body[..body.len().min(1000)].to_ascii_lowercase();
    if top.starts_with(b"--") && memchr::memmem::find(&top, b"\ncontent-disposition:").is_some() {
        return Err(Error::invalid(
            "the body is a multipart form but must be the table itself; with curl, use `--data-binary @table.csv` in place of `-F`",
        ));
    }
    Ok(())
}

/// The lines below a header.
pub struct Csv<'a> {
    chunks: Vec<&'a str>,
    first_lines: Vec<usize>,
    most_rows: usize,
    delimiter: u8,
    shape: Shape,
    usual_mark: Option<Mark>,
}

impl<'a> Csv<'a> {
    pub fn new(text: &'a str, header: &Header, dialect: Dialect) -> Result<Self> {
        let Dialect { layout, first_line, .. } = dialect;
        let chunks = split::chunks(&text[dialect.start..], first_line, layout)?;
        let mut first_lines = Vec::new();
        let mut line = first_line;
        let counts = parallel::map(&chunks, |chunk| split::lines(chunk.as_bytes()));
        for (chunk, count) in chunks.iter().zip(counts) {
            split::check_length(chunk, line)?;
            first_lines.push(line);
            line += count;
        }
        // Where commas separate the cells, or nothing does, a point is a decimal point unless a cell shows otherwise.
        let points_are_usual = layout.delimiter == b',' || layout.width == 1 && !dialect.is_stated;
        Ok(Self {
            shape: Shape::of(chunks.first().unwrap_or(&""), header, &dialect)?,
            chunks,
            first_lines,
            most_rows: line - first_line + 1,
            delimiter: layout.delimiter,
            usual_mark: points_are_usual.then_some(Mark::Point),
        })
    }

    /// Reads a chunk a column at a time, if it is [`Plain`]. A faulty number needs a look at its whole row.
    fn read_plain(&self, block: usize, header: &Header, mark: Option<Mark>) -> Option<Columns> {
        let plain = Plain::new(self.chunks[block], self.delimiter, self.shape.width)?;
        let mut lines = Line::numbered(self.first_lines[block]..self.first_lines[block] + plain.lines());
        let mut reader = Reader::new(header, mark, lines.len());
        let cells = |column: usize| plain.column(self.shape.row_names + column);
        for (index, found) in header.numbers.iter().enumerate() {
            let Some(column) = found.column() else { continue };
            for (line, cell) in lines.iter_mut().zip(cells(column)) {
                reader.push_cell(index, found.kind, cell, false, line).then_some(())?;
            }
        }
        for (place, column) in header.other_columns().into_iter().enumerate() {
            lines.iter_mut().zip(cells(column)).for_each(|(line, cell)| line.note_other(place, cell));
        }
        let listed = |columns: &[usize]| -> Vec<Vec<&str>> {
            columns.iter().map(|&column| cells(column).collect()).collect()
        };
        let parts = listed(&header.keys);
        for (row, line) in lines.iter_mut().enumerate() {
            reader.push_key(parts.iter().map(|part| part[row]), false, line);
        }
        let mut columns = reader.finish();
        let kept = listed(&header.kept);
        for row in 0..lines.len() {
            kept.iter().for_each(|column| columns.kept.push(column[row]));
        }
        Some(Columns { lines, ..columns })
    }
}

impl Sheet for Csv<'_> {
    type Row<'a> = Record<'a>;

    fn first_lines(&self) -> &[usize] {
        &self.first_lines
    }

    fn most_rows(&self) -> usize {
        self.most_rows
    }

    #[inline]
    fn visit(&self, block: usize, mut visitor: impl FnMut(usize, &Record<'_>)) {
        each_record(self.chunks[block], self.delimiter, |line, cells, bytes| {
            visitor(
                self.first_lines[block] + line,
                &Record { cells, bytes, delimiter: self.delimiter, shape: self.shape },
            );
            true
        });
    }

    fn read(&self, block: usize, header: &Header, mark: Option<Mark>) -> Columns {
        self.read_plain(block, header, mark).unwrap_or_else(|| rows::read(self, block, header, mark))
    }

    fn usual_mark(&self) -> Option<Mark> {
        self.usual_mark
    }
}

pub struct Record<'a> {
    cells: Cells<'a>,
    bytes: &'a [u8],
    delimiter: u8,
    shape: Shape,
}

impl Row for Record<'_> {
    #[inline]
    fn fits(&self) -> bool {
        self.shape.fits(self.cells.iter())
    }

    #[inline(always)]
    fn cell(&self, column: usize) -> &str {
        self.cells.get(self.shape.row_names + column)
    }

    fn is_quoted(&self, column: usize) -> bool {
        split::is_quoted(self.bytes, self.shape.row_names + column, self.delimiter)
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter()
    }
}
