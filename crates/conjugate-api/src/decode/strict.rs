//! A deserializer that holds another to the contract.
//!
//! serde_json alone takes `[2, 1]` for a struct, refuses `3.0` for an integer, reads a list of any length and
//! does not say where an error is. Here a pointer is built only as an error unwinds, so a good body pays nothing.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use super::fault::{Fault, unknown};
use super::kind::{Kind, Names, Seen};
use super::meter::Meter;
use crate::{Code, Context, Error};

/// What every level of one request shares.
pub struct Shared<'a> {
    context: &'a Context,
    pub meter: Meter<'a>,
    /// The field whose value is about to be read; empty for an item of a list.
    field: Cell<&'static str>,
    /// Carries a fault past the inner deserializer, whose own error type cannot hold it.
    fault: Cell<Option<Fault>>,
}

impl<'a> Shared<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, meter: Meter::new(context), field: Cell::new(""), fault: Cell::new(None) }
    }

    #[inline]
    fn add_block<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        self.meter.add_block(bytes).map_err(|error| self.hide(Fault(error)))
    }

    #[cold]
    fn hide<E: de::Error>(&self, fault: Fault) -> E {
        self.fault.set(Some(fault));
        E::custom("")
    }

    #[cold]
    fn refuse<E: de::Error>(&self, kind: Kind, seen: Seen) -> E {
        self.hide(Fault(kind.refusal(self.field.get(), seen)))
    }

    /// Any error that is the inner deserializer's own is of syntax, which is reported apart, or of range.
    #[cold]
    fn reveal(&self, error: impl fmt::Display) -> Fault {
        self.fault.take().unwrap_or_else(|| match error.to_string() {
            message if message.starts_with("number out of range") => {
                Fault(Error::out_of_range("the number is too large for a double"))
            }
            message => Fault(Error::invalid(message)),
        })
    }
}

pub struct Strict<'a, D> {
    pub reader: D,
    pub shared: &'a Shared<'a>,
}

impl<'de, D: Deserializer<'de>> Strict<'_, D> {
    fn expect<V: Visitor<'de>>(self, kind: Kind, visitor: V) -> Result<V::Value, Fault> {
        let Self { reader, shared } = self;
        reader.deserialize_any(Expect { kind, visitor, shared }).map_err(|error| shared.reveal(error))
    }
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Strict<'_, D> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Kind::Text, visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Kind::Number, visitor)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Kind::Whole, visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Kind::Flag, visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.expect(Kind::List, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.expect(Kind::Object(fields), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: Names,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.expect(Kind::Word(words), visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let Self { reader, shared } = self;
        reader
            .deserialize_option(Expect { kind: Kind::Optional, visitor, shared })
            .map_err(|error| shared.reveal(error))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 i128 u8 u16 u32 u128 f32 char str string bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct map identifier ignored_any
    }
}

struct Expect<'a, V> {
    kind: Kind,
    visitor: V,
    shared: &'a Shared<'a>,
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Expect<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.visitor.expecting(f)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<V::Value, E> {
        match self.kind {
            Kind::Number => self.visitor.visit_f64(value),
            Kind::Whole if (0.0..u64::MAX as f64).contains(&value) && value.fract() == 0.0 => {
                self.visitor.visit_u64(value as u64)
            }
            kind => Err(self.shared.refuse(kind, Seen::Number(value))),
        }
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<V::Value, E> {
        if let Kind::Whole = self.kind { self.visitor.visit_u64(value) } else { self.visit_f64(value as f64) }
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<V::Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<V::Value, E> {
        if let Kind::Flag = self.kind {
            self.visitor.visit_bool(value)
        } else {
            Err(self.shared.refuse(self.kind, Seen::Flag(value)))
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<V::Value, E> {
        match self.kind {
            Kind::Text => {
                self.shared.add_block::<E>(text.len())?;
                self.visitor.visit_str(text)
            }
            Kind::Word(words) if words.contains(&text) => self.visitor.visit_enum(text.into_deserializer()),
            kind => Err(self.shared.refuse(kind, Seen::Text(text))),
        }
    }

    fn visit_unit<E: de::Error>(self) -> Result<V::Value, E> {
        Err(self.shared.refuse(self.kind, Seen::Null))
    }

    fn visit_none<E: de::Error>(self) -> Result<V::Value, E> {
        self.visitor.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, reader: D) -> Result<V::Value, D::Error> {
        let Self { visitor, shared, .. } = self;
        visitor.visit_some(Strict { reader, shared }).map_err(|fault| shared.hide(fault))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        let Self { kind: Kind::List, visitor, shared } = self else {
            return Err(self.shared.refuse(self.kind, Seen::List));
        };
        let field = shared.field.get();
        let limit = shared.context.limits.of_list(field);
        visitor.visit_seq(Items { items, shared, field, index: 0, limit }).map_err(|fault| shared.hide(fault))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        let Self { kind: Kind::Object(names), visitor, shared } = self else {
            return Err(self.shared.refuse(self.kind, Seen::Object));
        };
        // An item is counted with its list, but a field may be boxed.
        if !shared.field.get().is_empty() {
            shared.add_block::<A::Error>(size_of::<V::Value>())?;
        }
        visitor.visit_map(Fields { entries, shared, names, field: "" }).map_err(|fault| shared.hide(fault))
    }
}

/// Reads a value inside a list or an object strictly too.
struct Inner<'a, S>(S, &'a Shared<'a>);

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Inner<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<S::Value, D::Error> {
        let Self(seed, shared) = self;
        seed.deserialize(Strict { reader, shared }).map_err(|fault| shared.hide(fault))
    }
}

struct Items<'a, A> {
    items: A,
    shared: &'a Shared<'a>,
    field: &'static str,
    index: u64,
    limit: u64,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Items<'_, A> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let Self { shared, field, index, limit, .. } = *self;
        if index > limit || index % 4096 == 4095 {
            proceed_in_list(field, index, limit, shared.context).map_err(Fault)?;
        }
        self.index += 1;
        shared.field.set("");
        let item = self.items.next_element_seed(Inner(seed, shared));
        let item = item.map_err(|error| shared.reveal(error).at(index))?;
        if item.is_some() {
            shared.meter.add_item::<S::Value>(index as usize).map_err(Fault)?;
        }
        Ok(item)
    }
}

#[cold]
fn proceed_in_list(field: &str, index: u64, limit: u64, context: &Context) -> Result<(), Error> {
    if index <= limit {
        return context.proceed();
    }
    let message =
        format!("`{field}` has more items than the limit of {limit}; ask for less, or split the request");
    Err(Error::new(Code::LimitExceeded, message))
}

struct Fields<'a, A> {
    entries: A,
    shared: &'a Shared<'a>,
    names: Names,
    field: &'static str,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Fields<'_, A> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let Some(place) =
            self.entries.next_key_seed(Place(self.names)).map_err(|error| self.shared.reveal(error))?
        else {
            return Ok(None);
        };
        let place = place.map_err(Fault)?;
        self.field = self.names[place];
        seed.deserialize((place as u64).into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.shared.field.set(self.field);
        self.entries
            .next_value_seed(Inner(seed, self.shared))
            .map_err(|error| self.shared.reveal(error).at(self.field))
    }
}

/// Reads a key as its place among an object's fields.
struct Place(Names);

impl<'de> DeserializeSeed<'de> for Place {
    type Value = Result<usize, Error>;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Self::Value, D::Error> {
        reader.deserialize_str(self)
    }
}

impl Visitor<'_> for Place {
    type Value = Result<usize, Error>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(self.0.iter().position(|name| *name == key).ok_or_else(|| unknown(key, self.0, "fields")))
    }
}
