//! What the functions return.

use core::ffi::c_char;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    Ok = 0,
    Asked = 1,
    Declined = 2,
    Closed = 3,
    ErrorNull = -1,
    ErrorSize = -2,
    ErrorAlignment = -3,
    ErrorTable = -4,
    ErrorText = -5,
    ErrorAnswered = -6,
    ErrorStale = -7,
    ErrorBusy = -8,
    ErrorUnsupported = -9,
    ErrorWrite = -10,
    ErrorFull = -11,
    ErrorMissing = -12,
}

pub type Result<T = ()> = core::result::Result<T, Status>;

impl From<picomcp::Error> for Status {
    /// Nothing here reads, and the output buffer's size was checked.
    fn from(_: picomcp::Error) -> Self {
        Self::ErrorWrite
    }
}

/// Runs the body of an exported function, in which `?` works.
#[inline(always)]
pub fn status(body: impl FnOnce() -> Result) -> Status {
    body().err().unwrap_or(Status::Ok)
}

/// `Ok` if the `condition` holds.
pub fn ensure(condition: bool, otherwise: Status) -> Result {
    condition.then_some(()).ok_or(otherwise)
}

/// A pointer that must not be null.
pub fn given<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or(Status::ErrorNull)
}

/// From `Closed` downwards. As C strings they would share a section that no linker drops.
static TEXTS: &str = "\
    the client has gone\0\
    the user did not agree\0\
    the client has been asked\0\
    success\0\
    a pointer is null\0\
    an arena or a buffer is too small\0\
    the arena is not aligned to 8 bytes\0\
    a table is invalid\0\
    a text is not UTF-8, or holds a NUL\0\
    the request has been answered\0\
    the request or ticket is no longer valid\0\
    called from inside a callback\0\
    it does not apply to this request, link or server\0\
    the write callback failed\0\
    there is no room to defer the call\0\
    there is no such value\0\
    not a status of picomcp\0";

#[unsafe(no_mangle)]
extern "C" fn picomcp_status_text(status: i32) -> *const c_char {
    let place = (Status::Closed as i32).wrapping_sub(status) as usize;
    let texts = TEXTS.as_bytes().split_inclusive(|&byte| byte == 0);
    let text = texts.take(place.saturating_add(1)).last();
    text.unwrap_or_default().as_ptr().cast()
}
