//! JSON bodies.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use serde::de::{DeserializeOwned, Deserializer, IgnoredAny};

use super::strict::{Shared, Strict};
use crate::problem::Problem;
use crate::{Code, Context, Error};

/// A body as text: UTF-8, or whatever its byte-order mark says.
pub fn text<'a>(body: &'a [u8], context: &Context) -> Result<Cow<'a, str>, Problem> {
    let (encoding, mark_length) = Encoding::for_bom(body).unwrap_or((UTF_8, 0));
    if encoding != UTF_8 {
        // Two bytes of UTF-16 become at most three.
        context.reserve(body.len() / 2 * 3)?;
    }
    let text = encoding.decode_without_bom_handling_and_without_replacement(&body[mark_length..]);
    let detail = "the body is not UTF-8, nor UTF-16 with a byte-order mark; if it is gzip, send `Content-Encoding: gzip`";
    text.ok_or_else(|| Problem::malformed(detail.into()))
}

// A long list is parsed from several places, and each would get a copy.
#[inline(never)]
pub fn parse<T: DeserializeOwned>(text: &str, context: &Context) -> Result<T, Problem> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let request = strictly(&mut reader, context).map_err(|error| refusal(error, text))?;
    reader.end().map(|()| request).map_err(|error| not_json(&error))
}

fn strictly<'de, T: DeserializeOwned>(reader: impl Deserializer<'de>, context: &Context) -> Result<T, Error> {
    let shared = Shared::new(context);
    let value = T::deserialize(Strict { reader, shared: &shared }).map_err(|fault| fault.0)?;
    shared.meter.settle()?;
    Ok(value)
}

/// A body that is not JSON at all is told so, whatever was found wrong before that showed.
fn refusal(error: Error, text: &str) -> Problem {
    match error.code() {
        Code::LimitExceeded | Code::Cancelled => error.into(),
        _ if text.trim().is_empty() => {
            Problem::malformed("the body is empty but must be a JSON object".into())
        }
        _ => {
            serde_json::from_str::<IgnoredAny>(text).map_or_else(|syntax| not_json(&syntax), |_| error.into())
        }
    }
}

fn not_json(error: &serde_json::Error) -> Problem {
    Problem::malformed(format!("the body is not JSON: {error}"))
}
