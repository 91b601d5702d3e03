//! What a request's head decides about its response.

use super::endpoint::Origin;
use crate::json::Writer;

#[derive(Clone, Copy, Default)]
pub(crate) struct Terms<'b> {
    /// HTTP/1.0 has no chunks. Reverse proxies still speak it.
    pub(super) is_1_0: bool,
    pub(super) closes: bool,
    /// Whether the method is `HEAD`.
    pub(super) is_bodiless: bool,
    pub(crate) is_modern: bool,
    pub(super) takes_json: bool,
    pub(crate) takes_events: bool,
    /// The page that may read the response.
    pub(super) origin: Option<Origin<'b>>,
    /// The URL for the challenge of a 401, or `""`.
    pub(super) resource_metadata: &'b str,
}

impl Terms<'_> {
    /// Goes on from the end of a status and its own headers, and leaves the last line open.
    pub(super) fn write_headers(&self, w: &mut Writer<'_>) {
        if !self.resource_metadata.is_empty() {
            w.raw(r#", resource_metadata=""#);
            for byte in self.resource_metadata.bytes() {
                if byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\') {
                    w.byte(byte);
                } else {
                    w.bytes(&[b'%', hex_digit(byte >> 4), hex_digit(byte)]);
                }
            }
            w.byte(b'"');
        }
        if let Some(Origin { listed, port }) = self.origin {
            w.raw("\r\nAccess-Control-Allow-Origin: ");
            // A browser compares it with what it sent, which is in lower case.
            for byte in listed.bytes() {
                w.byte(byte.to_ascii_lowercase());
            }
            if port != 0 {
                w.byte(b':');
                w.unsigned(port as u64);
            }
            w.raw("\r\nAccess-Control-Expose-Headers: *\r\nVary: Origin");
        }
    }
}

/// The digit for the low four bits.
pub(crate) fn hex_digit(bits: u8) -> u8 {
    let digit = bits & 0xf;
    digit + if digit < 10 { b'0' } else { b'a' - 10 }
}
