//! The spec's schemas, from the types that the operations read and write.
//!
//! Generated clients need flat, named objects, so serde's flattening is merged away here.

use std::any::type_name;
use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use utoipa::openapi::schema::{ArrayBuilder, KnownFormat, Object, ObjectBuilder, Schema, SchemaFormat, Type};
use utoipa::openapi::{Ref, RefOr};

use crate::Rows;
use crate::form::Absent;

const PREFIX: &str = "#/components/schemas/";

/// A type's [`ToSchema::schemas`].
type ListNested = fn(&mut Vec<(String, RefOr<Schema>)>);
/// A type's [`utoipa::PartialSchema::schema`].
type Own = fn() -> RefOr<Schema>;

/// The schemas that have been named so far.
#[derive(Default)]
pub struct Schemas {
    named: BTreeMap<String, Object>,
}

impl Schemas {
    /// The schema of `T` itself, once all that it refers to is named.
    pub fn inline<T: ToSchema>(&mut self) -> Object {
        self.flat_with(T::schemas, T::schema)
    }

    /// A reference to `T`. utoipa drops a generic's argument from its name, so `suffix` puts it back.
    pub fn named<T: ToSchema>(&mut self, suffix: &str) -> Ref {
        let suffix = if type_name::<T>().contains('<') { suffix } else { "" };
        self.name_with(T::name, suffix, T::schemas, T::schema)
    }

    // It takes a type's functions, and not the type, so that it is compiled once for hundreds of them.
    #[inline(never)]
    fn name_with(
        &mut self,
        name: fn() -> Cow<'static, str>,
        suffix: &str,
        list: ListNested,
        own: Own,
    ) -> Ref {
        let schema = self.flat_with(list, own);
        self.insert(format!("{}{suffix}", name()), schema)
    }

    /// Names a schema, and gives a reference to it.
    pub fn insert(&mut self, name: String, schema: Object) -> Ref {
        let earlier = self.named.insert(name.clone(), schema);
        assert!(earlier.is_none_or(|earlier| earlier == self.named[&name]), "two schemas are called {name}");
        Ref::from_schema_name(name)
    }

    /// The schema of a reply made of rows: the fields of its head, those of `more`, and then the rows.
    pub fn rows<R: Rows + 'static>(&mut self, suffix: &str, description: &str, more: Object) -> Object {
        let row = self.named::<R::Row<'static>>(suffix);
        let mut own = ObjectBuilder::new().property(R::FIELD, list_of_rows(row)).required(R::FIELD);
        if R::FALLIBLE {
            let count = ObjectBuilder::new().schema_type(Type::Integer);
            own = own
                .property("failed", count.description(Some("How many have an `error`.")))
                .required("failed");
        }
        all_of([self.inline::<R::Head>(), more, own.build()], Some(description))
    }

    /// Gives a named schema one more optional field.
    pub fn add_field(&mut self, reference: &Ref, field: &str, schema: Object) {
        let object = self.named.get_mut(name(reference)).expect("a reference leads to a named schema");
        object.properties.insert(field.into(), schema.into());
    }

    /// The schema to which `reference` leads.
    pub fn resolve(&self, reference: &Ref) -> &Object {
        &self.named[name(reference)]
    }

    pub fn into_named(self) -> BTreeMap<String, Object> {
        self.named
    }

    #[inline(never)]
    fn flat_with(&mut self, list: ListNested, own: Own) -> Object {
        let mut nested = Vec::new();
        list(&mut nested);
        // A type is listed before those that it holds, and is flattened after them.
        for (name, schema) in nested.into_iter().rev() {
            self.insert(name, self.flat(schema));
        }
        self.flat(own())
    }

    /// An object with its flattened parts merged, and without the fields that its pair does not have.
    fn flat(&self, schema: RefOr<Schema>) -> Object {
        let mut object = match schema {
            RefOr::Ref(reference) => self.resolve(&reference).clone(),
            RefOr::T(Schema::Object(object)) => object,
            RefOr::T(Schema::AllOf(whole)) => {
                let parts = whole.items.into_iter().rev().map(|part| self.flat(part));
                all_of(parts, whole.description.as_deref())
            }
            RefOr::T(_) => {
                panic!("generated clients need every named type to be a struct or a list of words")
            }
        };
        object
            .properties
            .retain(|_, field| target(field).is_none_or(|target| name(target) != Absent::name()));
        object.properties.values_mut().for_each(lift_description);
        object
    }
}

fn name(reference: &Ref) -> &str {
    reference.ref_location.trim_start_matches(PREFIX)
}

/// The named type that a field holds, whether or not the field is optional.
pub fn target(field: &RefOr<Schema>) -> Option<&Ref> {
    match field {
        RefOr::Ref(reference) => Some(reference),
        RefOr::T(Schema::OneOf(optional)) => optional.items.iter().find_map(target),
        RefOr::T(_) => None,
    }
}

/// A field's doc comment.
pub fn description(field: &RefOr<Schema>) -> &str {
    let description = match field {
        RefOr::Ref(reference) => return &reference.description,
        RefOr::T(Schema::Object(object)) => &object.description,
        RefOr::T(Schema::OneOf(optional)) => &optional.description,
        RefOr::T(Schema::Array(list)) => &list.description,
        RefOr::T(_) => &None,
    };
    description.as_deref().unwrap_or_default()
}

/// Tools look for an optional field's description on the field, not inside its alternatives.
fn lift_description(field: &mut RefOr<Schema>) {
    let RefOr::T(Schema::OneOf(optional)) = field else { return };
    for option in &mut optional.items {
        if let RefOr::Ref(reference) = option
            && !reference.description.is_empty()
        {
            optional.description = Some(std::mem::take(&mut reference.description));
        }
    }
}

/// One object with the fields of all `parts`.
fn all_of(parts: impl IntoIterator<Item = Object>, description: Option<&str>) -> Object {
    let mut whole = ObjectBuilder::new().description(description).build();
    for part in parts {
        whole.required.extend(part.required);
        whole.properties.extend(part.properties);
    }
    whole
}

/// One object that can stand for either of two, since clients cannot decode a union.
pub fn either(first: Object, second: Object, description: &str) -> Object {
    let mut required = first.required.clone();
    required.retain(|field| second.required.contains(field));
    let mut whole = all_of([first, second], Some(description));
    whole.required = required;
    whole
}

pub fn list_of_rows(row: Ref) -> ArrayBuilder {
    ArrayBuilder::new().items(row).description(Some("One for each risk or period, in order."))
}

pub fn text() -> Object {
    Object::with_type(Type::String)
}

pub fn file() -> Object {
    ObjectBuilder::from(text()).format(Some(SchemaFormat::KnownFormat(KnownFormat::Binary))).build()
}

/// Drops the schemas to which `roots` do not refer, directly or through others.
pub fn retain_used(schemas: &mut BTreeMap<String, RefOr<Schema>>, roots: &impl Serialize) {
    let mut unused = std::mem::take(schemas);
    let mut pending = references(roots);
    while let Some(name) = pending.pop() {
        if let Some(schema) = unused.remove(&name) {
            pending.extend(references(&schema));
            schemas.insert(name, schema);
        }
    }
}

/// The names of the schemas to which a part of the spec refers. utoipa has no visitor, so its JSON is searched.
fn references(part: &impl Serialize) -> Vec<String> {
    let mut names = Vec::new();
    let mut pending = vec![serde_json::to_value(part).expect("the spec has string keys")];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => names.extend(text.strip_prefix(PREFIX).map(String::from)),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.into_values()),
            _ => {}
        }
    }
    names
}
