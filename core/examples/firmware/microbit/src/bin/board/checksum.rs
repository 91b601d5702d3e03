//! The length and CRC-32 of an upload. A real board would write the pieces to flash.

use core::fmt;
use crc::{CRC_32_ISO_HDLC, Crc, Digest};
use picomcp::Upload;

static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

pub struct Checksum {
    length: usize,
    digest: Digest<'static, u32>,
}

impl Checksum {
    /// A first piece starts over, so an upload that was aborted leaves nothing behind.
    pub fn add(&mut self, piece: Upload<'_>) {
        if piece.offset == 0 {
            *self = Self::default();
        }
        self.length += piece.bytes.len();
        self.digest.update(piece.bytes);
    }
}

impl Default for Checksum {
    fn default() -> Self {
        Self {
            length: 0,
            digest: CRC.digest(),
        }
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:08x}", self.length, self.digest.clone().finalize())
    }
}
