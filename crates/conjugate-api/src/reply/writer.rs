//! A fast path for the rows of a bulk reply, whose writing costs more than their statistics.
//!
//! It gives the bytes that serde_json would, and leaves to it all but two things. A field's name needs no search for
//! escapes, and a number that was just written, such as an estimate that equals its mean, is copied.

use std::ops::Range;

use serde::ser::{
    Error as _, Impossible, Serialize, SerializeMap, SerializeSeq, SerializeStruct, Serializer,
};
use serde_json::{Error, Result};

use super::write_json;

/// Appends values to a buffer, each with a comma after it.
pub struct Writer {
    pub out: Vec<u8>,
    /// The bits of recent numbers, by a hash of them, with the place of their text.
    recent: [(u64, Range<usize>); 64],
    /// Whether the next string is a field's name. Rows have no maps, so no name is a caller's text.
    is_naming: bool,
}

impl Writer {
    pub fn new(out: Vec<u8>) -> Self {
        Self { out, recent: [const { (u64::MAX, 0..0) }; _], is_naming: false }
    }

    /// Appends the shortest text that reads back as this finite number.
    #[inline(never)]
    fn number(&mut self, number: f64) {
        assert!(number.is_finite(), "a row's numbers are checked as they are made");
        let hash = number.to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58;
        let (bits, text) = &mut self.recent[hash as usize];
        if *bits == number.to_bits() {
            self.out.extend_from_within(text.clone());
        } else {
            let start = self.out.len();
            self.out.extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes());
            *bits = number.to_bits();
            *text = start..self.out.len();
        }
        self.out.push(b',');
    }

    /// A name is known as the code is compiled, so this comes down to one or two stores.
    #[inline(always)]
    fn name(&mut self, name: &str) {
        let mut label = [b'"'; LONGEST_NAME + 3];
        label[1..=name.len()].copy_from_slice(name.as_bytes());
        label[name.len() + 2] = b':';
        self.out.extend_from_slice(&label[..name.len() + 3]);
    }

    #[inline(never)]
    fn other(&mut self, value: impl Serialize) -> Result<()> {
        write_json(&mut self.out, &value);
        self.out.push(b',');
        Ok(())
    }

    #[inline]
    fn open(&mut self, start: u8) -> Result<&mut Self> {
        self.out.push(start);
        Ok(self)
    }

    /// Ends a list or an object, in place of any comma after its last item.
    #[inline(never)]
    fn close(&mut self, end: u8) -> Result<()> {
        self.out.pop_if(|last| *last == b',');
        self.out.extend_from_slice(&[end, b',']);
        Ok(())
    }
}

/// No field of a row has a longer name. The tests write every kind of row, and would panic on one.
const LONGEST_NAME: usize = 29;

macro_rules! by_serde_json {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<()> {
            self.other(value)
        }
    )*};
}

macro_rules! in_no_row {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method(self, $(_: $type),*) -> Result<Impossible<(), Error>> {
            Err(no_unions())
        }
    )*};
}

fn no_unions() -> Error {
    Error::custom("the contract has no tuples or unions")
}

type Name = &'static str;

impl Serializer for &mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeTuple = Impossible<(), Error>;
    type SerializeTupleStruct = Impossible<(), Error>;
    type SerializeTupleVariant = Impossible<(), Error>;
    type SerializeStructVariant = Impossible<(), Error>;

    by_serde_json! {
        serialize_bool(bool) serialize_char(char) serialize_bytes(&[u8]) serialize_f32(f32)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
    }

    in_no_row! {
        serialize_tuple(usize) serialize_tuple_struct(Name, usize)
        serialize_tuple_variant(Name, u32, Name, usize) serialize_struct_variant(Name, u32, Name, usize)
    }

    #[inline(always)]
    fn serialize_f64(self, number: f64) -> Result<()> {
        self.number(number);
        Ok(())
    }

    #[inline(always)]
    fn serialize_str(self, text: &str) -> Result<()> {
        if !std::mem::take(&mut self.is_naming) {
            return self.other(text);
        }
        self.name(text);
        Ok(())
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_none(self) -> Result<()> {
        self.other(())
    }

    fn serialize_unit(self) -> Result<()> {
        self.other(())
    }

    fn serialize_unit_struct(self, _: Name) -> Result<()> {
        self.other(())
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result<()> {
        self.other(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: Name, _: u32, _: Name, _: &T) -> Result<()> {
        Err(no_unions())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        self.open(b'[')
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        self.open(b'{')
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Self> {
        self.open(b'{')
    }
}

impl SerializeSeq for &mut Writer {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(&mut **self)
    }

    fn end(self) -> Result<()> {
        self.close(b']')
    }
}

/// serde writes a struct as a map if it has a flattened field.
impl SerializeMap for &mut Writer {
    type Ok = ();
    type Error = Error;

    #[inline(always)]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.is_naming = true;
        key.serialize(&mut **self)
    }

    #[inline(always)]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(&mut **self)
    }

    fn end(self) -> Result<()> {
        self.close(b'}')
    }
}

impl SerializeStruct for &mut Writer {
    type Ok = ();
    type Error = Error;

    #[inline(always)]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Result<()> {
        self.name(name);
        value.serialize(&mut **self)
    }

    fn end(self) -> Result<()> {
        self.close(b'}')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_writes_what_serde_json_does() {
        let value = serde_json::json!({
            "text": ["plain,", "quote\" slash\\ line\n", "Müller", ""],
            "numbers": [0.1, 0.1, -0.0, 0.0, 3.0, 1e21, 1e-7, 5e-324, f64::MAX, 7, -7, 0.1],
            "empty": [[], {}, null, true],
        });
        let mut writer = Writer::new(Vec::new());
        value.serialize(&mut writer).unwrap();
        assert_eq!(String::from_utf8(writer.out).unwrap(), format!("{value},"));
    }

    #[test]
    #[should_panic(expected = "checked as they are made")]
    fn a_nan_never_passes_for_a_null() {
        Writer::new(Vec::new()).number(f64::NAN);
    }
}
