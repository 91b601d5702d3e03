//! Values that are sent as text.

use crate::json::float::Printed;
use crate::json::{EncodeError, Writer, search};
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use core::fmt;

pub(crate) static UNSENDABLE: ErrorTemplate =
    ErrorTemplate::internal("the result cannot be sent: ");
pub(crate) static SCRATCH_FULL: ErrorTemplate =
    ErrorTemplate::internal("the result outgrew the scratch buffer, whose size in bytes is ");

/// Something that is sent as text: a string, a number, a `bool` or `format_args!`.
///
/// Formatted text must fit in the [scratch buffer](crate::Buffers::scratch). The rest needs none,
/// and links no formatting code. Only this crate implements it.
pub trait Text {
    #[doc(hidden)]
    fn words<'s>(&'s self, scratch: &'s mut [u8]) -> Result<impl PreparedText, Refusal<'static>>;
}

/// Text that can no longer fail to be written.
pub trait PreparedText {
    /// Writes the inside of a JSON string.
    fn write(&self, w: &mut Writer<'_>);
}

impl PreparedText for &[u8] {
    fn write(&self, w: &mut Writer<'_>) {
        w.escaped_bytes(self);
    }
}

impl PreparedText for i64 {
    fn write(&self, w: &mut Writer<'_>) {
        w.integer(*self);
    }
}

impl PreparedText for u64 {
    fn write(&self, w: &mut Writer<'_>) {
        w.unsigned(*self);
    }
}

impl PreparedText for Printed {
    fn write(&self, w: &mut Writer<'_>) {
        w.raw(self.as_str());
    }
}

impl<T: Text + ?Sized> Text for &T {
    fn words<'s>(&'s self, scratch: &'s mut [u8]) -> Result<impl PreparedText, Refusal<'static>> {
        T::words(self, scratch)
    }
}

macro_rules! text {
    ([$($generics:tt)*] $type:ty: |$this:ident| $words:expr) => {
        impl<$($generics)*> Text for $type {
            fn words<'s>(&'s self, _: &'s mut [u8]) -> Result<impl PreparedText, Refusal<'static>> {
                let $this = self;
                $words
            }
        }
    };
    ($($type:ty)* => $wide:ty) => {
        $(text!([] $type: |number| Ok(*number as $wide));)*
    };
}

text!([] str: |text| Ok(text.as_bytes()));
text!([const N: usize, L: heapless::LenType] heapless::String<N, L>: |text| Ok(text.as_bytes()));
#[cfg(feature = "alloc")]
text!([] alloc::string::String: |text| Ok(text.as_bytes()));
#[cfg(feature = "alloc")]
text!([] alloc::borrow::Cow<'_, str>: |text| Ok(text.as_bytes()));
text!([] bool: |flag| Ok(if *flag { "true" } else { "false" }.as_bytes()));
text!([] f32: |number| Printed::from_f32(*number).ok_or(UNSENDABLE.about(EncodeError::NotFinite.message())));
text!([] f64: |number| Printed::from_f64(*number).ok_or(UNSENDABLE.about(EncodeError::NotFinite.message())));
text!(i8 i16 i32 i64 isize => i64);
text!(u8 u16 u32 u64 usize => u64);

impl Text for fmt::Arguments<'_> {
    fn words<'s>(&'s self, scratch: &'s mut [u8]) -> Result<impl PreparedText, Refusal<'static>> {
        if let Some(text) = self.as_str() {
            return Ok(text.as_bytes());
        }
        let mut filling = Filling { scratch, length: 0 };
        let outcome = fmt::write(&mut filling, *self);
        let Filling { scratch, length } = filling;
        let text = scratch
            .get(..length)
            .ok_or(SCRATCH_FULL.at(scratch.len()))?;
        outcome
            .map(|()| text)
            .map_err(|_| UNSENDABLE.about(EncodeError::Custom.message()))
    }
}

/// Counts on past the end of the buffer, so that an overflow is told from a failing `Display`.
struct Filling<'s> {
    scratch: &'s mut [u8],
    length: usize,
}

impl fmt::Write for Filling<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let copied = search::copy(
            self.scratch.get_mut(self.length..).unwrap_or_default(),
            text.as_bytes(),
        );
        self.length = self.length.saturating_add(text.len());
        if copied == text.len() {
            Ok(())
        } else {
            Err(fmt::Error)
        }
    }
}
