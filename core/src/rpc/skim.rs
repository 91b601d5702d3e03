//! Finds the id of a frame that is too long to keep, in constant memory.
//!
//! It copies the top-level member that is passing, less whatever nests in it, and drops the copy
//! unless its name may be `id`. What remains is such as `{"id":7,`, for the scanner to judge.

#[derive(Default)]
#[repr(C)] // Small offsets make short instructions.
pub(crate) struct Skimmer {
    in_string: bool,
    escaped: bool,
    /// Whether the member that is passing is past its colon, and whether it may be the id.
    in_value: bool,
    is_wanted: bool,
    /// The last four bytes that were copied.
    recent: u32,
    depth: usize,
    /// Where the members that were kept end, and where the passing one does.
    kept: usize,
    length: usize,
}

impl Skimmer {
    /// How many bytes at the front of the buffer hold the id.
    pub(crate) fn kept(&self) -> usize {
        self.kept
    }

    /// Takes the frame's next byte. Writes no further into `buffer` than the bytes taken so far,
    /// and only into its first half.
    pub(crate) fn push(&mut self, buffer: &mut [u8], byte: u8) {
        let depth = self.depth;
        let mut ends_member = false;
        if self.in_string {
            if core::mem::take(&mut self.escaped) {
                // A name with an escape is left for the scanner to read.
                self.is_wanted |= !self.in_value;
            } else if byte == b'"' {
                self.in_string = false;
            } else if byte == b'\\' {
                self.escaped = true;
            }
        } else if byte <= b' ' {
            return;
        } else if byte == b'"' {
            self.in_string = true;
        } else if byte | 0x20 == b'{' {
            self.depth = depth.wrapping_add(1);
        } else if depth == 1 {
            ends_member = byte == b',' || byte == b'}';
            if byte == b':' {
                self.in_value = true;
                if self.recent == u32::from_be_bytes(*b"\"id\"") {
                    self.is_wanted = true;
                }
            }
        } else if byte | 0x20 == b'}' {
            self.depth = depth.wrapping_sub(1);
        }
        if self.depth != 1 {
            return;
        }
        self.recent = self.recent << 8 | u32::from(byte);
        let fits = self.length < buffer.len() / 2;
        if fits && let Some(slot) = buffer.get_mut(self.length) {
            *slot = byte;
            self.length += 1;
        }
        if depth == 0 || ends_member {
            if depth == 0 || self.is_wanted && fits {
                self.kept = self.length;
            }
            (self.length, self.in_value, self.is_wanted) = (self.kept, false, false);
        }
    }
}
