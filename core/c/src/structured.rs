//! Structured results, from a tree of C values.

use crate::foreign::{Text, array};
use crate::link::Link;
use crate::request;
use crate::status::{Result, Status, ensure};
use core::ffi::c_void;
use picomcp::Structured;
use serde::ser::{Error, Serialize, SerializeMap, Serializer};

const TYPE_BOOL: u32 = 1;
const TYPE_INT: u32 = 2;
const TYPE_FLOAT: u32 = 3;
const TYPE_DOUBLE: u32 = 4;
const TYPE_TEXT: u32 = 5;
const TYPE_ARRAY: u32 = 6;
const TYPE_OBJECT: u32 = 7;

/// As deep as a schema may be. It also ends a tree that contains itself.
const MAX_DEPTH: usize = 8;

#[repr(C)]
pub struct Member {
    name: Text,
    text: Text,
    parts: *const c_void,
    count: usize,
    integer: i64,
    number: f64,
    r#type: u32,
}

impl Member {
    fn parts(&self) -> Result<&'static [Self]> {
        // SAFETY: the header's constructors leave an array of members there, or a null pointer.
        unsafe { array(self.parts.cast(), self.count) }
    }
}

/// Finds the application's mistakes before the reply is used up.
fn check(members: &[Member], has_names: bool, depth: usize) -> Result {
    ensure(depth <= MAX_DEPTH, Status::ErrorTable)?;
    members.iter().try_for_each(|member| {
        if has_names {
            member.name.required()?;
        }
        match member.r#type {
            TYPE_BOOL | TYPE_INT | TYPE_FLOAT | TYPE_DOUBLE => Ok(()),
            TYPE_TEXT => member.text.required().map(drop),
            TYPE_ARRAY | TYPE_OBJECT => {
                check(member.parts()?, member.r#type == TYPE_OBJECT, depth + 1)
            }
            _ => Err(Status::ErrorTable),
        }
    })
}

struct Object(&'static [Member]);

fn changed<E: Error>(_: Status) -> E {
    E::custom("the result changed while it was sent")
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> core::result::Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for member in self.0 {
            map.serialize_entry(member.name.required().map_err(changed)?, member)?;
        }
        map.end()
    }
}

impl Serialize for Member {
    fn serialize<S: Serializer>(&self, serializer: S) -> core::result::Result<S::Ok, S::Error> {
        match self.r#type {
            TYPE_BOOL => serializer.serialize_bool(self.integer != 0),
            TYPE_INT => serializer.serialize_i64(self.integer),
            TYPE_FLOAT => serializer.serialize_f32(self.number as f32),
            TYPE_DOUBLE => serializer.serialize_f64(self.number),
            TYPE_TEXT => serializer.serialize_str(self.text.required().map_err(changed)?),
            TYPE_ARRAY => serializer.collect_seq(self.parts().map_err(changed)?),
            _ => Object(self.parts().map_err(changed)?).serialize(serializer),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_reply_structured(
    request: Option<&Link>,
    members: *const Member,
    count: usize,
) -> Status {
    request::with(request, |exchange| {
        // SAFETY: the header asks for an array and its length.
        let members = unsafe { array(members, count) }?;
        check(members, true, 0)?;
        let result = Structured(Object(members));
        match exchange.call() {
            Ok(reply) => Ok(reply.send(result)?),
            Err(_) => Ok(exchange.read()?.send(result)?),
        }
    })
}
