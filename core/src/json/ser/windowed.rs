//! JSON of any length, through a buffer that may hold only some of it.

use super::error::EncodeError;
use super::output::{Mark, Observer, Output};
use super::serializer::Serializer;
use crate::json::Writer;
use core::cell::RefCell;
use serde::Serialize;

/// [`Serialize`] as a trait object, so that all types share the code around it.
pub(crate) trait Serializable {
    fn run(&self, serializer: &mut Serializer<'_>) -> Result<(), EncodeError>;
}

impl<T: Serialize> Serializable for T {
    fn run(&self, serializer: &mut Serializer<'_>) -> Result<(), EncodeError> {
        self.serialize(serializer)
    }
}

/// A value that has serialized once without a fault. What does not fit the buffer is serialized
/// again as it is written.
pub(crate) struct Windowed<'s> {
    value: &'s dyn Serializable,
    length: usize,
    pub(crate) is_object: bool,
    window: RefCell<Window<'s>>,
}

struct Window<'s> {
    buffer: &'s mut [u8],
    /// The offset in the JSON of what the buffer holds.
    start: usize,
    mark: Mark,
}

impl<'s> Windowed<'s> {
    /// `observer` hears the whole value. Only an empty `buffer` is too small.
    pub(crate) fn new(
        value: &'s dyn Serializable,
        buffer: &'s mut [u8],
        observer: Option<&mut dyn Observer>,
    ) -> Result<Self, EncodeError> {
        let mut serializer = Serializer::new(Output::first(buffer, observer.map(|it| it as _)));
        value.run(&mut serializer)?;
        Ok(Self {
            value,
            length: serializer.output.length(),
            is_object: *buffer.first().ok_or(EncodeError::BufferTooSmall)? == b'{',
            window: RefCell::new(Window {
                buffer,
                start: 0,
                mark: Mark::default(),
            }),
        })
    }

    /// Writes the JSON as it is, or else escaped as the inside of a string.
    pub(crate) fn write(&self, w: &mut Writer<'_>, is_escaped: bool) {
        w.walk(&mut |w, at| {
            let rest = self.length.checked_sub(at).filter(|&rest| rest != 0)?;
            let Window {
                buffer,
                start,
                mark,
            } = &mut *self.window.try_borrow_mut().ok()?;
            if core::mem::replace(start, at) != at {
                // It fails when the window is full. The first run has found any other fault.
                _ = self
                    .value
                    .run(&mut Serializer::new(Output::resumed(buffer, at, mark)));
            }
            let json = buffer.get(..rest).unwrap_or(buffer);
            if is_escaped {
                w.escaped_bytes(json)
            } else {
                w.bytes(json)
            }
            Some(at + json.len())
        });
    }
}

/// All of the JSON of `value`.
#[cfg(feature = "alloc")]
pub(crate) fn to_vec(value: &dyn Serializable) -> Result<alloc::vec::Vec<u8>, EncodeError> {
    let mut json = alloc::vec![0; 256];
    loop {
        let length = Windowed::new(value, &mut json, None)?.length;
        let fits = length <= json.len();
        json.resize(length, 0);
        if fits {
            return Ok(json);
        }
    }
}
