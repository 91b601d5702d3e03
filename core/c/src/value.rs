//! Typed getters for JSON values.

use crate::foreign::{Out, String, Text};
use core::mem::transmute;
use picomcp::json;

type View = json::Value<'static>;

/// The bits of a view, or zeros for a value that is absent.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value {
    opaque: [*const (); 2],
}

/// The bits of an array's iterator, or zeros.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Items {
    opaque: [*const (); 3],
}

impl From<Option<View>> for Value {
    fn from(view: Option<View>) -> Self {
        let absent = Self {
            opaque: [core::ptr::null(); 2],
        };
        // SAFETY: a view is a pointer and a length, and `transmute` checks the size.
        view.map_or(absent, |view| unsafe { transmute::<View, Self>(view) })
    }
}

impl Value {
    /// Absence reads as `null`.
    fn view(self) -> View {
        match self.opaque.map(<*const ()>::is_null) {
            [true, true] => View::NULL,
            // SAFETY: C gets other bits only from `from`, and may keep them until its handler ends.
            _ => unsafe { transmute::<Self, View>(self) },
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_is_present(value: Value) -> bool {
    !value.view().is_null()
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_get_bool(value: Value, fallback: bool) -> bool {
    value.view().as_bool().unwrap_or(fallback)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_get_int32(value: Value, fallback: i32) -> i32 {
    value.view().deserialize().unwrap_or(fallback)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_get_int64(value: Value, fallback: i64) -> i64 {
    let number = value.view().as_number();
    number.and_then(json::Number::to_i64).unwrap_or(fallback)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_get_float(value: Value, fallback: f32) -> f32 {
    let number = value.view().as_number();
    number.and_then(json::Number::to_f32).unwrap_or(fallback)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_get_double(value: Value, fallback: f64) -> f64 {
    let number = value.view().as_number();
    number.and_then(json::Number::to_f64).unwrap_or(fallback)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_get_string(value: Value) -> String {
    value.view().as_str().map_or(String::ABSENT, String::from)
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_get_member(value: Value, name: Text) -> Value {
    let name = name.required().ok();
    name.and_then(|name| value.view().get(name)).into()
}

impl From<Option<json::Array<'static>>> for Items {
    fn from(array: Option<json::Array<'static>>) -> Self {
        let absent = Self {
            opaque: [core::ptr::null(); 3],
        };
        // SAFETY: the iterator is a pointer, a length and a place, and `transmute` checks the size.
        array.map_or(absent, |array| unsafe {
            transmute::<json::Array<'static>, Self>(array)
        })
    }
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_get_items(value: Value) -> Items {
    value.view().as_array().into()
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_next_item(items: Option<&mut Items>, item: Out<Value>) -> bool {
    let (Some(items), Some(item)) = (items, item) else {
        return false;
    };
    let mut next = None;
    if items.opaque.iter().any(|word| !word.is_null()) {
        // SAFETY: C gets other bits only from `from`, and may keep them until its handler ends.
        let mut array = unsafe { transmute::<Items, json::Array<'static>>(*items) };
        next = array.next();
        *items = next.and(Some(array)).into();
    }
    item.write(next.into());
    next.is_some()
}
