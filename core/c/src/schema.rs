//! Constant C schemas as the core's.
//!
//! Each kind is a symbol of its own, which only its macro names. So a program links the kinds that
//! its tables have.

use crate::arena::Arena;
use crate::foreign::{Text, array};
use crate::status::{Result, Status, ensure};
use core::ffi::c_void;
use picomcp::schema as core_schema;

pub type Node = core_schema::Schema<'static>;

/// Objects and arrays within a tool's arguments. It also ends a table that contains itself.
const MAX_DEPTH: usize = 8;

#[repr(C)]
pub struct Schema {
    kind: Option<&'static Kind>,
    parts: *const c_void,
    min: i64,
    max: i64,
    low: f64,
    high: f64,
}

#[repr(C)]
pub struct Property {
    name: Text,
    description: Text,
    schema: Schema,
    required: bool,
}

pub struct Kind(fn(&Schema, &mut Arena, &mut Walk) -> Result<Node>);

/// The state of the conversion of one tool's arguments or results.
#[derive(Default)]
pub struct Walk {
    depth: usize,
    pub has_upload: bool,
}

impl Schema {
    fn convert(&self, arena: &mut Arena, walk: &mut Walk) -> Result<&'static Node> {
        let kind = self.kind.ok_or(Status::ErrorTable)?;
        ensure(self.min <= self.max, Status::ErrorTable)?;
        ensure(walk.depth <= MAX_DEPTH, Status::ErrorTable)?;
        let slot = arena.slot()?;
        walk.depth += 1;
        let node = slot.write((kind.0)(self, arena, walk)?);
        walk.depth -= 1;
        Ok(node)
    }

    /// `min` and `max` as lengths.
    fn lengths(&self) -> Result<(usize, usize)> {
        let length = |bound| usize::try_from(bound).map_err(|_| Status::ErrorTable);
        Ok((length(self.min)?, length(self.max)?))
    }

    /// `parts` as an array of `max` values.
    ///
    /// # Safety
    /// The macro of this kind must put values of the type `T` there.
    unsafe fn parts<T>(&self) -> Result<&'static [T]> {
        // SAFETY: the caller's promise.
        unsafe { array(self.parts.cast(), self.lengths()?.1) }
    }

    /// Whether some finite number lies in the range. A NaN fails each comparison.
    fn has_numbers(&self) -> Result {
        let is_valid = self.low <= self.high && self.low <= f64::MAX && self.high >= f64::MIN;
        ensure(is_valid, Status::ErrorTable)
    }

    /// The capacity of an upload. The engine streams one argument of a tool, at the top level.
    fn upload(&self, walk: &mut Walk) -> Result<usize> {
        ensure(walk.depth == 1 && !walk.has_upload, Status::ErrorTable)?;
        walk.has_upload = true;
        Ok(self.lengths()?.1)
    }
}

/// The schema of an object with these `properties`.
#[inline(never)]
pub fn object(properties: &'static [Property], arena: &mut Arena, walk: &mut Walk) -> Result<Node> {
    let name = |property: &Property| property.name;
    let properties = arena.convert_named(properties, name, |arena, property, name| {
        let description = property.description.optional()?;
        let schema = property.schema.convert(arena, walk)?;
        let converted = match property.required {
            true => core_schema::Property::required(name, schema),
            false => core_schema::Property::optional(name, schema),
        };
        Ok(converted.description(description))
    });
    Ok(Node::object(properties?))
}

#[unsafe(no_mangle)]
static picomcp_kind_boolean: Kind = Kind(|_, _, _| Ok(Node::boolean()));

#[unsafe(no_mangle)]
static picomcp_kind_int32: Kind = Kind(|schema, _, _| {
    let narrow = |bound| i32::try_from(bound).map_err(|_| Status::ErrorTable);
    let (min, max) = (narrow(schema.min)?, narrow(schema.max)?);
    Ok(core_schema::__narrow_integer(min, max))
});

#[unsafe(no_mangle)]
static picomcp_kind_int64: Kind =
    Kind(|schema, _, _| Ok(Node::integer(schema.min.into()..=schema.max.into())));

#[unsafe(no_mangle)]
static picomcp_kind_float: Kind = Kind(|schema, _, _| {
    schema.has_numbers()?;
    let (low, high) = (schema.low as f32, schema.high as f32);
    ensure(low <= f32::MAX && high >= f32::MIN, Status::ErrorTable)?;
    Ok(Node::f32(low..=high))
});

#[unsafe(no_mangle)]
static picomcp_kind_double: Kind = Kind(|schema, _, _| {
    schema.has_numbers()?;
    Ok(Node::f64(schema.low..=schema.high))
});

#[unsafe(no_mangle)]
static picomcp_kind_string: Kind = Kind(|_, _, _| Ok(Node::string()));

#[unsafe(no_mangle)]
static picomcp_kind_limited_string: Kind = Kind(|schema, _, _| {
    let (min, max) = schema.lengths()?;
    Ok(Node::string_within(max).length(min..=max))
});

#[unsafe(no_mangle)]
static picomcp_kind_choice: Kind = Kind(|schema, arena, _| {
    // SAFETY: `PICOMCP_CHOICE` takes an array of strings.
    let names = unsafe { schema.parts::<Text>() }?;
    ensure(!names.is_empty(), Status::ErrorTable)?;
    let names = arena.convert_named(names, |name| *name, |_, _, name| Ok(name));
    Ok(Node::choice(names?))
});

#[unsafe(no_mangle)]
static picomcp_kind_array: Kind = Kind(|schema, arena, walk| {
    let (min, max) = schema.lengths()?;
    // SAFETY: `PICOMCP_ARRAY` takes a pointer to a schema.
    let items = unsafe { schema.parts.cast::<Schema>().as_ref() }.ok_or(Status::ErrorTable)?;
    Ok(Node::array(items.convert(arena, walk)?).length(min..=max))
});

#[unsafe(no_mangle)]
static picomcp_kind_object: Kind = Kind(|schema, arena, walk| {
    // SAFETY: `PICOMCP_OBJECT` takes an array of properties.
    object(unsafe { schema.parts() }?, arena, walk)
});

#[unsafe(no_mangle)]
static picomcp_kind_uploaded_bytes: Kind =
    Kind(|schema, _, walk| schema.upload(walk).map(Node::streamed_bytes));

#[unsafe(no_mangle)]
static picomcp_kind_uploaded_text: Kind =
    Kind(|schema, _, walk| schema.upload(walk).map(Node::streamed_text));
