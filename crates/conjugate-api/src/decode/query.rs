//! Query strings, in which `prior.shape=2` stands for a nested field.

use serde::de::{self, DeserializeOwned, Deserializer, Visitor};
use serde_json::{Map, Number, Value};
use utoipa::ToSchema;
use utoipa::openapi::Type;
use utoipa::openapi::path::Parameter;

use super::fault::{Fault, unknown};
use super::parameters;
use super::strict::{Shared, Strict};
use crate::schemas::Schemas;
use crate::{Context, Error, Result};

/// The query of an operation's request. A tuple is a query made of parts, some of which other operations share.
pub trait FromQuery: Sized + Send + 'static {
    /// The names that it may hold, as the spec lists them.
    fn parameters(schemas: &mut Schemas) -> Vec<Parameter>;

    fn from_query(query: &QueryString) -> Result<Self>;
}

/// A struct whose fields are query parameters, read as the same fields of a body would be.
pub trait QueryFields: DeserializeOwned + ToSchema + Send + 'static {}

impl<T: QueryFields> FromQuery for T {
    fn parameters(schemas: &mut Schemas) -> Vec<Parameter> {
        let object = schemas.inline::<T>();
        parameters::of_fields(&object, schemas)
    }

    fn from_query(query: &QueryString) -> Result<Self> {
        T::deserialize(OwnFields(query)).map_err(|fault| fault.0)
    }
}

impl FromQuery for () {
    fn parameters(_: &mut Schemas) -> Vec<Parameter> {
        Vec::new()
    }

    fn from_query(_: &QueryString) -> Result<Self> {
        Ok(())
    }
}

impl<A: FromQuery, B: FromQuery> FromQuery for (A, B) {
    fn parameters(schemas: &mut Schemas) -> Vec<Parameter> {
        [A::parameters(schemas), B::parameters(schemas)].concat()
    }

    fn from_query(query: &QueryString) -> Result<Self> {
        Ok((A::from_query(query)?, B::from_query(query)?))
    }
}

impl<A: FromQuery, B: FromQuery, C: FromQuery> FromQuery for (A, B, C) {
    fn parameters(schemas: &mut Schemas) -> Vec<Parameter> {
        [A::parameters(schemas), B::parameters(schemas), C::parameters(schemas)].concat()
    }

    fn from_query(query: &QueryString) -> Result<Self> {
        Ok((A::from_query(query)?, B::from_query(query)?, C::from_query(query)?))
    }
}

/// The parameters of a request, each of them known and given once.
#[derive(Clone)]
pub struct QueryString {
    given: Vec<(String, Value)>,
}

impl QueryString {
    pub(crate) fn new(text: &str, valid: &[Parameter]) -> Result<Self> {
        let mut query = Self { given: Vec::new() };
        for (name, text) in form_urlencoded::parse(text.as_bytes()) {
            let parameter = find(&name, valid)?;
            if query.get(&name).is_some() {
                let message =
                    format!("`{name}` is given twice; send it once, with commas between any columns");
                return Err(Error::invalid(message).at(name));
            }
            let value = match parameters::type_of(parameter) {
                Some(Type::Number | Type::Integer) => number_or_text(&text),
                Some(Type::Boolean) => flag_or_text(&text),
                _ => text.into(),
            };
            query.given.push((name.into(), value));
        }
        Ok(query)
    }

    /// Gives a parameter that holds text a value, unless it has one.
    pub fn set_default(&mut self, name: &str, text: &str) {
        if self.get(name).is_none() {
            self.given.push((name.into(), text.into()));
        }
    }

    /// A parameter that holds text, as it was typed.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.get(name)?.as_str().map(String::from)
    }

    /// The same query with the parameters `names` as numbers, unless one of them holds other text.
    pub(crate) fn with_numbers(&self, names: &[&str]) -> Option<Self> {
        let mut query = self.clone();
        for (_, value) in query.given.iter_mut().filter(|(name, _)| names.contains(&name.as_str())) {
            *value = Some(number_or_text(value.as_str()?)).filter(Value::is_number)?;
        }
        Some(query)
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.given.iter().find(|(given, _)| given == name).map(|(_, value)| value)
    }

    /// The parameters that belong to one of `fields`, as a JSON object.
    fn object(&self, fields: &[&str]) -> Value {
        let mut object = Value::Object(Map::new());
        for (name, value) in &self.given {
            let outermost = name.split('.').next().unwrap_or_default();
            if fields.contains(&outermost) {
                let place = name.split('.').fold(&mut object, |outer, field| &mut outer[field]);
                *place = value.clone();
            }
        }
        object
    }
}

fn find<'a>(name: &str, valid: &'a [Parameter]) -> Result<&'a Parameter> {
    if valid.is_empty() {
        return Err(Error::invalid(
            "this operation takes no query parameters; send every field in the JSON body",
        ));
    }
    valid.iter().find(|parameter| parameter.name == name).ok_or_else(|| {
        let names: Vec<&str> = valid.iter().map(|parameter| parameter.name.as_str()).collect();
        unknown(name, &names, "parameters")
    })
}

/// What is not a number stays text, for the decoder to refuse by name.
fn number_or_text(text: &str) -> Value {
    // An unescaped `+`, as in 1e+05, arrives as a space.
    let number = text.replace(' ', "+").parse().ok().and_then(Number::from_f64);
    number.map_or_else(|| text.into(), Value::Number)
}

/// Python and R write their flags with capitals.
fn flag_or_text(text: &str) -> Value {
    text.to_ascii_lowercase().parse().map_or_else(|_| text.into(), Value::Bool)
}

/// Shows a struct only its own parameters, since the rest belong to other parts of the query.
struct OwnFields<'a>(&'a QueryString);

impl<'de> Deserializer<'de> for OwnFields<'_> {
    type Error = Fault;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let context = Context::default();
        let shared = Shared::new(&context);
        Strict { reader: self.0.object(fields), shared: &shared }.deserialize_struct(name, fields, visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Fault> {
        Err(de::Error::custom("a query is read into a struct"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
