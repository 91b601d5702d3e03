//! Finds the id of a frame that is too long to keep, in constant memory.
//!
//! It copies the top-level member that is passing, less whatever nests in it, and drops the copy
//! unless the member is the id. What remains is `{"id":7}` or nothing, for the scanner to judge.

use crate::json::scan::Scanner;

#[derive(Default)]
pub(crate) struct Skimmer {
    length: usize,
    depth: usize,
    in_string: bool,
    escaped: bool,
    is_id: bool,
    done: bool,
}

impl Skimmer {
    /// How many bytes at the front of the buffer hold the id.
    pub(crate) fn kept(&self) -> usize {
        if self.done { self.length } else { 0 }
    }

    /// Takes the frame's next byte. Writes no further into `buffer` than the bytes taken so far,
    /// and only into its first half.
    pub(crate) fn push(&mut self, buffer: &mut [u8], byte: u8) {
        if self.done {
            return;
        }
        let half = buffer.len() / 2;
        let store = buffer.get_mut(..half).unwrap_or_default();
        let mut kept = byte;
        if self.in_string {
            self.in_string = self.escaped || byte != b'"';
            self.escaped = !self.escaped && byte == b'\\';
        } else {
            match byte {
                b' ' | b'\t' | b'\r' => return,
                b'"' => self.in_string = true,
                b'{' | b'[' => self.depth = self.depth.saturating_add(1),
                b',' | b'}' if self.depth == 1 => {
                    self.done = self.is_id;
                    if self.is_id {
                        kept = b'}';
                    } else {
                        self.length = 1;
                        return;
                    }
                }
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                b':' if self.depth == 1 => self.is_id = self.respell_id(store),
                _ => {}
            }
        }
        if self.depth == 1
            && let Some(slot) = store.get_mut(self.length)
        {
            *slot = kept;
            self.length += 1;
        }
    }

    /// Whether the name that was just copied is `id`, however it was escaped.
    fn respell_id(&mut self, store: &mut [u8]) -> bool {
        let mut scanner = Scanner::new(store.get_mut(1..self.length).unwrap_or_default());
        let is_id = scanner
            .string()
            .is_ok_and(|name| scanner.bytes.get(name) == Some(b"id"));
        if is_id && let Some([_, name @ ..]) = store.first_chunk_mut::<5>() {
            *name = *b"\"id\"";
            self.length = 5;
        }
        is_id
    }
}
