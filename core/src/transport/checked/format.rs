//! The bytes of version 1 of the format.

pub(super) const VERSION: u8 = 1;

/// Each ends a piece or a poll from the bridge, and asks for a report: a short one, or a full one.
pub(super) const ETB: u8 = 0x17;
pub(super) const ENQ: u8 = 0x05;
/// The header of the piece that opens a session.
pub(super) const OPEN: u8 = b'0' + VERSION;
/// The most bytes in a piece from the bridge, with its ending.
pub(super) const MAX_PIECE: usize = 56;
/// The bridge numbers its pieces modulo this. Added to a header, it marks text to remember.
pub(super) const NUMBERS: u8 = 64;

/// Each begins a piece from the board.
pub(super) const DATA: u8 = 0xfc;
pub(super) const REPORT: u8 = 0xfd;
/// The most symbols in a piece from the board.
pub(super) const COLUMNS: usize = 64;
/// A report that names this as the next piece says that there is no session.
pub(super) const CLOSED: u8 = NUMBERS + VERSION;
/// The cause of a report that nothing asked for.
pub(super) const UNASKED: u8 = 127;

/// Symbols are the bytes from a space up to [`DATA`]. Those that UTF-8 never has are special.
pub(super) const SYMBOLS: u32 = (DATA - b' ') as u32;
pub(super) const BRACE: u8 = 0xc0;
pub(super) const END_OF_LINE: u8 = 0xc1;
/// This and those above begin a reference to the dictionary, and give its place's high bits.
pub(super) const REFERENCE: u8 = 0xf5;

/// Numbers are written seven bits to a byte, lowest first, counting from this.
pub(super) const ZERO: u8 = 0x7c;
/// The largest in two digits.
pub(super) const MAX_NUMBER: u16 = 0x3fff;
pub(super) const CRC_DIGITS: u8 = 5;

pub(super) fn digit(value: u32) -> u8 {
    ZERO + (value & 0x7f) as u8
}

/// Adds a byte to a CRC-32 that began as 0. A table would take half of the link's flash.
#[inline(never)]
pub(super) fn crc32(mut crc: u32, byte: u8) -> u32 {
    crc = !crc ^ u32::from(byte);
    // The count is hidden, or the loop would be unrolled.
    for _ in 0..core::hint::black_box(8) {
        crc = crc >> 1 ^ if crc & 1 == 0 { 0 } else { 0xedb8_8320 };
    }
    !crc
}
