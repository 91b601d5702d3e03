//! Text that both ends know: a fixed part, and then what the bridge has had the board remember.

use super::format::{REFERENCE, ZERO};

const FIXED: &[u8] = concat!(
    r#","resultType":"complete","content":[{"type":"text","text":""#,
    r#","method":"tools/call","params":{"name":"","arguments":{"#,
    r#"protocolVersion":"2026-07-28","clientInfo":clientCapabilities":,"progressToken":"#,
    r#"{"jsonrpc":"2.0","id":,"result":{"_meta":{"io.modelcontextprotocol/serverInfo":"#,
)
.as_bytes();

/// Where the text of a reply begins. It runs on into the remembered `serverInfo`.
const REPLY: usize = FIXED.len() - 79;
/// Where it goes on after that.
const AFTER_SERVER_INFO: usize = 0;
/// A shorter match is chance, and the rest of that line is then compared with nothing.
const MIN_RUN: usize = 4;
const NOWHERE: usize = 1 << 10;
const MAX_RUN: usize = 127;

#[repr(C)] // Small offsets make short instructions.
pub(super) struct Dictionary<const MEMORY: usize> {
    /// How many bytes of the output have matched from `place` on, and have yet to be sent.
    run: usize,
    place: usize,
    remembered: usize,
    memory: [u8; MEMORY],
}

impl<const MEMORY: usize> Dictionary<MEMORY> {
    pub(super) const fn new() -> Self {
        Self {
            run: 0,
            place: 0,
            remembered: 0,
            memory: [0; MEMORY],
        }
    }

    pub(super) fn forget(&mut self) {
        (self.run, self.place, self.remembered) = (0, REPLY, 0);
    }

    pub(super) fn remember(&mut self, byte: u8) {
        if let Some(slot) = self.memory.get_mut(self.remembered) {
            *slot = byte;
            self.remembered += 1;
        }
    }

    /// The byte at `place`, or past the end 0, which no JSON holds.
    #[inline(never)]
    pub(super) fn get(&self, place: usize) -> u8 {
        let byte = match place.checked_sub(FIXED.len()) {
            None => FIXED.get(place),
            Some(place) if place < self.remembered => self.memory.get(place),
            Some(_) => None,
        };
        byte.copied().unwrap_or(0)
    }

    /// Takes a byte of the output, and returns up to four to send, the first lowest.
    ///
    /// It never searches: it only compares with what a reply is expected to say next.
    pub(super) fn shorten(&mut self, byte: u8) -> u32 {
        let (place, mut run) = (self.place, self.run);
        let mut symbols = u32::from(byte);
        if byte == self.get(place + run) {
            run += 1;
            if run < MAX_RUN {
                self.run = run;
                return 0;
            }
            symbols = 0;
        }
        if run != 0 {
            self.run = 0;
            self.place = match place + run {
                _ if run < MIN_RUN => NOWHERE,
                end if end > FIXED.len() && symbols != 0 => AFTER_SERVER_INFO,
                end => end,
            };
            let fields = (run as u32) << 16 | (place as u32 & 0x7f) << 8 | place as u32 >> 7;
            symbols = symbols << 24 | (fields + u32::from_le_bytes([REFERENCE, ZERO, ZERO, 0]));
        }
        if byte == b'\n' {
            self.place = REPLY;
        }
        symbols
    }
}
