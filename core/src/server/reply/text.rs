//! Values that are sent as text.

use crate::json::float::Printed;
use crate::json::{EncodeError, Writer, decimal, search};
use crate::rpc::refusal::{ErrorTemplate, Refusal};
use core::fmt;

pub(crate) static UNSENDABLE: ErrorTemplate =
    ErrorTemplate::internal("the result cannot be sent: ");
pub(crate) static SCRATCH_FULL: ErrorTemplate =
    ErrorTemplate::internal("the result outgrew the scratch buffer, whose size in bytes is ");

/// Something that is sent as text: a string, a number, a `bool`, a [`Decimal`](crate::Decimal), a tuple
/// that joins up to twelve of those, `format_args!` or, with `alloc`, a `Box<dyn Error>`.
///
/// The last two must fit in the [scratch buffer](crate::Buffers::scratch). The rest needs none,
/// and links no formatting code. Only this crate implements it.
pub trait Text {
    #[doc(hidden)]
    fn words<'s>(&'s self, scratch: &'s mut [u8]) -> Result<impl PreparedText, Refusal<'static>>;

    /// Appends the text itself, without escapes.
    #[doc(hidden)]
    fn append(&self, out: &mut impl fmt::Write) -> fmt::Result;
}

/// [`Text`] that needs no scratch, so that several can be prepared at once.
#[diagnostic::on_unimplemented(
    message = "a tuple cannot join `{Self}`: use `format_args!` for the whole"
)]
pub trait Unformatted: Text {}

/// `text` as a string of at most `N` bytes, for a question or a stream. `None` if it is longer, or
/// holds a number that is not finite.
///
/// ```
/// let message = picomcp::join::<32>(("Water for ", 90, " s?")).unwrap();
/// assert_eq!(message, "Water for 90 s?");
/// ```
pub fn join<const N: usize>(text: impl Text) -> Option<heapless::String<N>> {
    let mut joined = heapless::String::new();
    text.append(&mut joined).ok().and(Some(joined))
}

/// Text that can no longer fail to be written.
pub trait PreparedText {
    /// Writes the inside of a JSON string.
    fn write(&self, w: &mut Writer<'_>);

    /// Gives the text to `take`, without escapes, in pieces that are each UTF-8.
    fn pieces(&self, take: &mut impl FnMut(&[u8]));
}

impl PreparedText for &[u8] {
    fn write(&self, w: &mut Writer<'_>) {
        w.escaped_bytes(self);
    }

    fn pieces(&self, take: &mut impl FnMut(&[u8])) {
        take(self);
    }
}

impl PreparedText for i64 {
    fn write(&self, w: &mut Writer<'_>) {
        w.integer(*self);
    }

    fn pieces(&self, take: &mut impl FnMut(&[u8])) {
        take(if *self < 0 { b"-" } else { b"" });
        self.unsigned_abs().pieces(take);
    }
}

impl PreparedText for u64 {
    fn write(&self, w: &mut Writer<'_>) {
        w.unsigned(*self);
    }

    fn pieces(&self, take: &mut impl FnMut(&[u8])) {
        take(decimal::digits(*self, &mut [0; 20]));
    }
}

impl PreparedText for Printed {
    fn write(&self, w: &mut Writer<'_>) {
        w.raw(self.as_str());
    }

    fn pieces(&self, take: &mut impl FnMut(&[u8])) {
        take(self.as_bytes());
    }
}

/// [`Text::append`], for text that needs no scratch.
pub(super) fn append(text: &(impl Text + ?Sized), out: &mut impl fmt::Write) -> fmt::Result {
    let mut outcome = Ok(());
    text.words(&mut [])
        .map_err(|_| fmt::Error)?
        .pieces(&mut |piece| {
            outcome = outcome.and_then(|()| out.write_str(search::text(piece).ok_or(fmt::Error)?));
        });
    outcome
}

impl<T: Text + ?Sized> Text for &T {
    fn words<'s>(&'s self, scratch: &'s mut [u8]) -> Result<impl PreparedText, Refusal<'static>> {
        T::words(self, scratch)
    }

    fn append(&self, out: &mut impl fmt::Write) -> fmt::Result {
        T::append(self, out)
    }
}

impl<T: Unformatted + ?Sized> Unformatted for &T {}

macro_rules! text {
    ([$($generics:tt)*] $type:ty: |$this:ident| $words:expr) => {
        impl<$($generics)*> Text for $type {
            fn words<'s>(&'s self, _: &'s mut [u8]) -> Result<impl PreparedText, Refusal<'static>> {
                let $this = self;
                $words
            }

            fn append(&self, out: &mut impl fmt::Write) -> fmt::Result {
                append(self, out)
            }
        }

        impl<$($generics)*> Unformatted for $type {}
    };
    ($($type:ty)* => $wide:ty) => {
        $(text!([] $type: |number| Ok(*number as $wide));)*
    };
}
pub(super) use text;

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

macro_rules! tuples {
    ($last:ident) => {};
    ($first:ident $($rest:ident)*) => {
        tuples!(@ $first $($rest)*);
        tuples!($($rest)*);
    };
    (@ $($part:ident)*) => {
        #[expect(non_snake_case, reason = "each value is named after its type")]
        const _: () = {
            text!([$($part: Unformatted),*] ($($part,)*): |parts| {
                let ($($part,)*) = parts;
                Ok(($($part.words(&mut [])?,)*))
            });

            impl<$($part: PreparedText),*> PreparedText for ($($part,)*) {
                fn write(&self, w: &mut Writer<'_>) {
                    let ($($part,)*) = self;
                    $($part.write(w);)*
                }

                fn pieces(&self, take: &mut impl FnMut(&[u8])) {
                    let ($($part,)*) = self;
                    $($part.pieces(take);)*
                }
            }
        };
    };
}
tuples!(A B C D E F G H I J K L);

/// An error is sent as it displays.
#[cfg(feature = "alloc")]
macro_rules! errors {
    ($($type:ty),*) => {$(
        impl Text for $type {
            fn words<'s>(&'s self, scratch: &'s mut [u8]) -> Result<impl PreparedText, Refusal<'static>> {
                format(format_args!("{self}"), scratch)
            }

            fn append(&self, out: &mut impl fmt::Write) -> fmt::Result {
                write!(out, "{self}")
            }
        }
    )*};
}
#[cfg(feature = "alloc")]
errors!(
    alloc::boxed::Box<dyn core::error::Error + '_>,
    alloc::boxed::Box<dyn core::error::Error + Send + Sync + '_>
);
#[cfg(feature = "std")]
errors!(std::io::Error);

impl Text for fmt::Arguments<'_> {
    fn words<'s>(&'s self, scratch: &'s mut [u8]) -> Result<impl PreparedText, Refusal<'static>> {
        if let Some(text) = self.as_str() {
            return Ok(text.as_bytes());
        }
        format(*self, scratch)
    }

    fn append(&self, out: &mut impl fmt::Write) -> fmt::Result {
        out.write_fmt(*self)
    }
}

fn format<'s>(
    text: fmt::Arguments<'_>,
    scratch: &'s mut [u8],
) -> Result<&'s [u8], Refusal<'static>> {
    let mut filling = Filling { scratch, length: 0 };
    let outcome = fmt::write(&mut filling, text);
    let Filling { scratch, length } = filling;
    let text = scratch
        .get(..length)
        .ok_or(SCRATCH_FULL.at(scratch.len()))?;
    outcome
        .map(|()| text)
        .map_err(|_| UNSENDABLE.about(EncodeError::Custom.message()))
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
