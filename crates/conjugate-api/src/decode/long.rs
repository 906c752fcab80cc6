//! Reading a long list of rows on every core.
//!
//! serde_json reads a body on one thread, and with it alone a batch of 400,000 rows takes 16 to 19% longer on two
//! cores (the least wall time of 34 requests, for each of `gamma-poisson` and `beta-binomial`).
//!
//! The list is cut wherever `},{` appears. That is only a guess, since it could be inside a row, but a wrong cut
//! leaves a part that is not a list of whole rows. On that or any other fault the body is read again in the
//! ordinary way, which gives the error.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::de::DeserializeOwned;

use super::json::parse;
use crate::{Context, parallel};

/// The size of a part.
const PART: usize = 128 << 10;

/// A request with a list that may be long.
pub trait HasRows: DeserializeOwned {
    /// The list's name.
    const FIELD: &'static str;
    type Row: DeserializeOwned + Send;

    fn rows_mut(&mut self) -> &mut Vec<Self::Row>;
}

/// The request, if its list is long and every part of it is sound.
pub fn read<R: HasRows>(text: &str, context: &Context) -> Option<R> {
    let list = find_list(text, R::FIELD)?;
    context.reserve(text.len() - list.len()).ok()?;
    let mut request: R = parse(&[&text[..list.start], &text[list.end..]].concat(), context).ok()?;
    *request.rows_mut() = read_rows(&parts(&text[list])?, context.limits.of_list(R::FIELD), context)?;
    Some(request)
}

fn read_rows<Row: DeserializeOwned + Send>(
    parts: &[&str],
    limit: u64,
    context: &Context,
) -> Option<Vec<Row>> {
    let count = AtomicU64::new(0);
    let read_part = |part: &&str| {
        context.proceed().ok()?;
        let rows: Vec<Row> = parse(&["[", part, "]"].concat(), context).ok()?;
        let earlier = count.fetch_add(rows.len() as u64, Ordering::Relaxed);
        (earlier + rows.len() as u64 <= limit).then_some(rows)
    };
    let mut rows = Vec::new();
    // Each part's rows were reserved for as they were read. Only those that are held twice need more: a wave while it
    // is moved into the list, and the list while it is moved to a larger block.
    let mut held_twice = 0;
    for wave in parts.chunks(8 * rayon::current_num_threads()) {
        let read = parallel::map(wave, read_part).into_iter().collect::<Option<Vec<_>>>()?;
        let added: usize = read.iter().map(Vec::len).sum();
        let is_full = rows.len() + added > rows.capacity();
        let moving = if is_full { rows.len() + added } else { added };
        context.reserve(moving.saturating_sub(held_twice) * size_of::<Row>()).ok()?;
        held_twice = held_twice.max(moving);
        if rows.is_empty() {
            let expected = added.div_ceil(wave.len()) * (parts.len() + 1);
            rows.reserve(expected.min(limit as usize));
        }
        for part in read {
            rows.extend(part);
        }
    }
    Some(rows)
}

/// The inside of the list. No field after it has a list, but for a prior's `alpha`, which spoils the guess.
fn find_list(text: &str, field: &str) -> Option<Range<usize>> {
    let head = &text[..text.floor_char_boundary(PART)];
    let (_, after) = head.split_once(&format!("\"{field}\""))?;
    let inside = after.trim_start().strip_prefix(':')?.trim_start().strip_prefix('[')?;
    let list = head.len() - inside.len()..text.rfind(']')?;
    (list.len() > 2 * PART).then_some(list)
}

/// The parts of a list, unless one of them is so long that its rows alone might pass the limit.
fn parts(mut list: &str) -> Option<Vec<&str>> {
    let mut parts = Vec::new();
    let is_between_rows = |list: &str, comma: usize| {
        list[..comma].trim_end().ends_with('}') && list[comma + 1..].trim_start().starts_with('{')
    };
    while let Some(rest) = list.as_bytes().get(PART..)
        && let Some(comma) = memchr::memchr_iter(b',', rest)
            .map(|offset| PART + offset)
            .find(|&comma| is_between_rows(list, comma))
    {
        parts.push(&list[..comma]);
        list = &list[comma + 1..];
    }
    parts.push(list);
    parts.iter().all(|part| part.len() < 16 * PART).then_some(parts)
}
