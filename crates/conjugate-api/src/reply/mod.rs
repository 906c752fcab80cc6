//! What an operation hands back: bytes, or the means to make them a piece at a time.

pub(crate) mod text;
mod typed;
mod writer;

use std::ops::Range;

use serde::Serialize;

pub(crate) use self::typed::{IntoReply, Json, NamedRows, Streamed, response};
use self::writer::Writer;
use crate::{Context, Result, Rows};

pub const JSON: &str = "application/json";
pub const CSV: &str = "text/csv; charset=utf-8";
pub const SVG: &str = "image/svg+xml";

/// How many pieces a server may make ahead of its reader, for each of its threads.
pub const PIECES_AHEAD: usize = 4;

const ROWS_IN_PIECE: usize = 1536;

/// A successful reply.
pub struct Reply {
    pub media_type: &'static str,
    /// What the body has no place for, as names in lower case and values in printable ASCII.
    pub headers: Vec<(&'static str, String)>,
    pub content: Content,
}

pub enum Content {
    Whole(Vec<u8>),
    Pieces(Box<dyn Pieces>),
}

/// A body whose pieces can be written on any threads, in any order.
pub trait Pieces: Send + Sync {
    /// How many pieces there are: at least one.
    fn count(&self) -> usize;

    /// Appends a piece to `out`, and gives the number of rows in it that failed. It uses no other thread.
    fn write(&self, index: usize, out: &mut Vec<u8>) -> usize;

    /// Appends what follows the last piece.
    fn finish(&self, _failed: usize, _out: &mut Vec<u8>) {}
}

impl Reply {
    pub(crate) fn new(media_type: &'static str, content: Content) -> Self {
        Self { media_type, headers: Vec::new(), content }
    }

    /// A reply of one JSON value, whose size does not depend on a request.
    pub fn json(value: &impl Serialize) -> Self {
        let mut body = Vec::with_capacity(2048);
        write_json(&mut body, value);
        body.push(b'\n');
        Self::new(JSON, Content::Whole(body))
    }

    /// A JSON object of the head's fields, then those of `more`, then the rows.
    pub(crate) fn rows<R: Rows + 'static>(
        rows: R,
        more: &impl Serialize,
        more_of_row: Option<MoreFields>,
        context: &Context,
    ) -> Result<Self> {
        let mut head = text::json(rows.head(), context)?;
        reopen(&mut head);
        let mut more = text::json(more, context)?;
        reopen(&mut more);
        head.extend_from_slice(&more[1..]);
        head.extend(format!("\"{}\":[", R::FIELD).bytes());
        Ok(Self::new(JSON, Content::Pieces(Box::new(JsonRows { head, rows, more_of_row }))))
    }

    /// The same reply with its pieces made now, on this thread, unless the work is cancelled first.
    pub fn made_whole(mut self, context: &Context) -> Result<Self> {
        if let Content::Pieces(pieces) = &self.content {
            self.content = Content::Whole(context.watch(|| Ok(joined(&**pieces)))?);
        }
        Ok(self)
    }

    /// The whole body, made on this thread.
    pub fn into_bytes(self) -> Vec<u8> {
        match self.content {
            Content::Whole(body) => body,
            Content::Pieces(pieces) => joined(&*pieces),
        }
    }
}

fn joined(pieces: &dyn Pieces) -> Vec<u8> {
    let mut body = Vec::new();
    let failed = (0..pieces.count()).map(|index| pieces.write(index, &mut body)).sum();
    pieces.finish(failed, &mut body);
    body
}

pub fn write_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("replies have string keys, and a Vec takes every write");
}

/// Takes the closing brace off an object, so that more fields can follow.
fn reopen(object: &mut Vec<u8>) {
    object.pop();
    if object != b"{" {
        object.push(b',');
    }
}

/// How the rows divide into pieces of a few hundred kilobytes.
fn piece_count(rows: &impl Rows) -> usize {
    rows.count().div_ceil(rows_in_piece(rows)).max(1)
}

/// The rows of one piece.
fn piece(rows: &impl Rows, index: usize) -> Range<usize> {
    index * rows_in_piece(rows)..rows.count().min((index + 1) * rows_in_piece(rows))
}

fn rows_in_piece(rows: &impl Rows) -> usize {
    ROWS_IN_PIECE.div_ceil(rows.breadth())
}

/// The most rows of one reply that a server has written and not yet sent.
pub(crate) fn rows_in_hand() -> usize {
    ROWS_IN_PIECE * (PIECES_AHEAD * rayon::current_num_threads() + 2)
}

/// Appends further fields to the row at a place.
pub(crate) type MoreFields = Box<dyn Fn(usize, &mut Vec<u8>) + Send + Sync>;

struct JsonRows<R> {
    head: Vec<u8>,
    rows: R,
    more_of_row: Option<MoreFields>,
}

impl<R: Rows> Pieces for JsonRows<R> {
    fn count(&self) -> usize {
        self.head.len() / SLICE + piece_count(&self.rows)
    }

    fn write(&self, index: usize, out: &mut Vec<u8>) -> usize {
        // A long head, such as a hierarchy's parents, goes in slices. The rest of it goes with the first rows.
        let (slices, rest_of_head) = self.head.as_chunks::<SLICE>();
        if let Some(slice) = slices.get(index) {
            out.extend_from_slice(slice);
            return 0;
        }
        let index = index - slices.len();
        let (range, mut failed) = (piece(&self.rows, index), 0);
        out.reserve(320 * range.len());
        if index == 0 {
            out.extend_from_slice(rest_of_head);
        }
        let is_last = range.end == self.rows.count() && !range.is_empty();
        let mut writer = Writer::new(std::mem::take(out));
        for (row, place) in self.rows.rows(range.clone()).zip(range) {
            row.serialize(&mut writer).expect("rows hold only what JSON can");
            if let Some(write_more) = &self.more_of_row {
                writer.out.pop();
                reopen(&mut writer.out);
                write_more(place, &mut writer.out);
                writer.out.extend_from_slice(b"},");
            }
            failed += usize::from(R::failed(&row));
        }
        *out = writer.out;
        out.pop_if(|_comma| is_last);
        failed
    }

    fn finish(&self, failed: usize, out: &mut Vec<u8>) {
        out.extend(if R::FALLIBLE { format!("],\"failed\":{failed}}}\n") } else { "]}\n".into() }.bytes());
    }
}

/// A large body in slices, so that it too is compressed on every core and sent against the clock.
impl Pieces for Vec<u8> {
    fn count(&self) -> usize {
        self.len().div_ceil(SLICE).max(1)
    }

    fn write(&self, index: usize, out: &mut Vec<u8>) -> usize {
        out.extend_from_slice(self.chunks(SLICE).nth(index).unwrap_or_default());
        0
    }
}

/// The size of the pieces into which text is cut. Rows make pieces of about this size too.
pub const SLICE: usize = 1 << 19;
