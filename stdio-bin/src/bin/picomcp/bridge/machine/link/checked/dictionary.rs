//! Text that both ends know: a fixed part, and then what the board has been told to remember.

use super::format::{BRACE, END_OF_LINE, REFERENCE, ZERO, digit};

const FIXED: &str = concat!(
    r#","resultType":"complete","content":[{"type":"text","text":""#,
    r#","method":"tools/call","params":{"name":"","arguments":{"#,
    r#"protocolVersion":"2026-07-28","clientInfo":clientCapabilities":,"progressToken":"#,
    r#"{"jsonrpc":"2.0","id":,"result":{"_meta":{"io.modelcontextprotocol/serverInfo":"#,
);
const MAX_MEMORY: usize = 512;
/// A reference takes three bytes.
pub const MIN_RUN: usize = 4;
const MAX_RUN: usize = 127;

pub struct Dictionary {
    text: Vec<u8>,
    capacity: usize,
    /// For each byte, the places that hold it.
    places: Vec<Vec<usize>>,
}

impl Dictionary {
    pub fn new(memory: usize) -> Self {
        let mut dictionary = Self {
            text: Vec::new(),
            capacity: FIXED.len() + memory.min(MAX_MEMORY),
            places: vec![Vec::new(); 256],
        };
        dictionary.append(FIXED.as_bytes());
        dictionary
    }

    pub fn has_remembered(&self) -> bool {
        self.text.len() > FIXED.len()
    }

    pub fn room(&self) -> usize {
        self.capacity - self.text.len()
    }

    pub fn holds(&self, text: &[u8]) -> bool {
        self.longest_match(text).1 == text.len()
    }

    pub fn append(&mut self, text: &[u8]) {
        for &byte in text {
            self.places[usize::from(byte)].push(self.text.len());
            self.text.push(byte);
        }
    }

    /// The place and the length of the longest start of `text` that is here.
    fn longest_match(&self, text: &[u8]) -> (usize, usize) {
        let places = (text.first()).map_or(&[][..], |&byte| &self.places[usize::from(byte)]);
        let matches = places.iter().map(|&place| {
            let pairs = self.text[place..].iter().zip(text);
            (place, pairs.take_while(|(a, b)| a == b).count())
        });
        matches.max_by_key(|&(_, run)| run).unwrap_or_default()
    }

    /// Takes the start of `text`, and appends the symbols for it: three at most.
    pub fn shorten(&self, text: &mut &[u8], symbols: &mut Vec<u8>) {
        let (place, mut run) = self.longest_match(&text[..text.len().min(MAX_RUN)]);
        if run >= MIN_RUN {
            symbols.extend([REFERENCE + (place >> 7) as u8, digit(place), digit(run)]);
        } else {
            run = 1;
            symbols.push(if text[0] == b'{' { BRACE } else { text[0] });
        }
        *text = &text[run..];
    }

    /// The text of a line's symbols, unless one refers to what the board cannot know.
    pub fn expand(&self, mut symbols: &[u8]) -> Option<Vec<u8>> {
        let mut text = Vec::with_capacity(symbols.len() + 256);
        while let Some(&symbol) = symbols.split_off_first() {
            match symbol {
                BRACE => text.push(b'{'),
                END_OF_LINE => break,
                REFERENCE.. => {
                    let mut value = || symbols.split_off_first()?.checked_sub(ZERO);
                    let place = usize::from(symbol - REFERENCE) << 7 | usize::from(value()?);
                    text.extend(self.text.get(place..place + usize::from(value()?))?);
                }
                _ => text.push(symbol),
            }
        }
        Some(text)
    }
}
