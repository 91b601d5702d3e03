//! C's strings and arrays as Rust's.

use crate::status::{Result, Status, ensure};
use core::ffi::c_char;
use core::mem::MaybeUninit;

/// A `const char *`. Only C makes one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// The text, which is empty for a null pointer.
    #[inline(never)]
    pub fn optional(self) -> Result<&'static str> {
        if self.is_null() {
            return Ok("");
        }
        let mut length = 0;
        // SAFETY: a C string ends in a NUL, and the header says for how long each must live.
        // The reads are volatile since the loop would otherwise link `strlen`, of 92 bytes.
        unsafe {
            while self.0.add(length).read_volatile() != 0 {
                length += 1;
            }
            utf8(core::slice::from_raw_parts(self.0.cast(), length))
        }
    }

    pub fn required(self) -> Result<&'static str> {
        ensure(!self.is_null(), Status::ErrorNull)?;
        self.optional()
    }
}

/// Text with a length and no NUL.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct String {
    data: *const u8,
    length: usize,
}

impl String {
    pub const ABSENT: Self = Self {
        data: core::ptr::null(),
        length: 0,
    };

    pub fn bytes(self) -> Result<&'static [u8]> {
        ensure(!self.data.is_null(), Status::ErrorNull)?;
        // SAFETY: either Rust made both fields of one `str`, or C promises the same.
        unsafe { array(self.data, self.length) }
    }

    pub fn text(self) -> Result<&'static str> {
        utf8(self.bytes()?)
    }
}

impl From<&str> for String {
    fn from(text: &str) -> Self {
        Self {
            data: text.as_ptr(),
            length: text.len(),
        }
    }
}

/// Where a function leaves a result. C need not have initialised it.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

fn utf8(bytes: &[u8]) -> Result<&str> {
    picomcp::__bindings::text(bytes).ok_or(Status::ErrorText)
}

/// An array, whose pointer may be null if it is empty.
///
/// # Safety
/// Unless it is null, `items` points to `count` values that do not change while they are in use.
pub unsafe fn array<T>(items: *const T, count: usize) -> Result<&'static [T]> {
    if items.is_null() {
        return ensure(count == 0, Status::ErrorNull).map(|()| &[][..]);
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { core::slice::from_raw_parts(items, count) })
}

/// A buffer to write to. It starts as zeros.
///
/// # Safety
/// Unless it is null, `start` points to `size` bytes that nothing else uses meanwhile.
pub unsafe fn buffer<'a>(start: *mut u8, size: usize) -> Result<&'a mut [u8]> {
    ensure(!start.is_null(), Status::ErrorNull)?;
    // SAFETY: the caller's promise. Zeroing makes the bytes initialised, as a slice's must be.
    unsafe {
        start.write_bytes(0, size);
        Ok(core::slice::from_raw_parts_mut(start, size))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn picomcp_copy(string: String, to: *mut u8, size: usize) -> Status {
    crate::status::status(|| {
        // SAFETY: the header asks for `size` bytes apart from the string.
        let to = unsafe { buffer(to, size) }?;
        let bytes = string.bytes().map_err(|_| Status::ErrorMissing)?;
        // C would take the text before it for the whole.
        ensure(bytes.iter().all(|&byte| byte != 0), Status::ErrorText)?;
        ensure(bytes.len() < size, Status::ErrorSize)?;
        to.iter_mut().zip(bytes).for_each(|(to, &byte)| *to = byte);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn picomcp_equals(string: String, text: Text) -> bool {
    matches!((string.bytes(), text.required()), (Ok(a), Ok(b)) if a == b.as_bytes())
}
