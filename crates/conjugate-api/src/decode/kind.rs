//! What a JSON value must be, and the words in which another is refused.

use crate::problem::{listed, nearest, quoted};
use crate::{Code, Error, Shown};

pub type Names = &'static [&'static str];

/// What a value must be.
#[derive(Clone, Copy)]
pub enum Kind {
    Number,
    Whole,
    Flag,
    Text,
    Word(Names),
    List,
    Object(Names),
    Optional,
}

/// What a value was.
pub enum Seen<'a> {
    Number(f64),
    Flag(bool),
    Text(&'a str),
    Null,
    List,
    Object,
}

impl Kind {
    /// The refusal of what was `seen` as the value of `field`, which is empty for an item of a list.
    pub fn refusal(self, field: &str, seen: Seen) -> Error {
        let seen = match (seen, self) {
            (Seen::Number(value), Self::Whole) if value >= u64::MAX as f64 => {
                let message = format!("`{field}` is {} but must be below 2^64", Shown(value));
                return Error::new(Code::LimitExceeded, message);
            }
            (Seen::Number(value), _) => Shown(value).to_string(),
            (Seen::Flag(value), _) => value.to_string(),
            (Seen::Text(text), Self::Word(words)) => {
                let guess =
                    nearest(text, words.iter().copied()).map(|near| format!(" (did you mean `{near}`?)"));
                quoted(text) + &guess.unwrap_or_default()
            }
            (Seen::Text(text), _) => format!("the string {}", quoted(text)),
            (Seen::Null, _) => "null".into(),
            (Seen::List, _) => "an array".into(),
            (Seen::Object, _) => "an object".into(),
        };
        let subject = if field.is_empty() { "the value".into() } else { format!("`{field}`") };
        Error::invalid(format!("{subject} is {seen} but must be {}", self.in_words()))
    }

    fn in_words(self) -> String {
        match self {
            Self::Number => "a number".into(),
            Self::Whole => "a whole number, 0 or more".into(),
            Self::Flag => "true or false".into(),
            Self::Text | Self::Optional => "a string".into(),
            Self::Word(words) => format!("one of {}", listed(words.iter().copied())),
            Self::List => "an array".into(),
            Self::Object([]) => "left out for this pair".into(),
            Self::Object(fields) => format!("an object, with fields from {}", listed(fields.iter().copied())),
        }
    }
}
