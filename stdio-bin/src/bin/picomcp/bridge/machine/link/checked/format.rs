//! The bytes of version 1 of the format.

/// Each ends a piece or a poll, and asks for a report: a short one, or a full one.
pub const ETB: u8 = 0x17;
pub const ENQ: u8 = 0x05;
/// The header of the piece that opens a session.
pub const OPEN: u8 = b'1';
/// The most bytes in a piece for the board, and how many of them are not symbols.
pub const MAX_PIECE: usize = 56;
pub const OVERHEAD: usize = CRC_DIGITS + 2;
/// Pieces for the board are numbered modulo this. Added to a header, it marks text to remember.
pub const NUMBERS: u8 = 64;

/// Each begins a piece from the board.
pub const DATA: u8 = 0xfc;
pub const REPORT: u8 = 0xfd;
pub const COLUMNS: usize = 64;
/// The cause of a report that nothing asked for.
pub const UNASKED: u8 = 127;

pub const SYMBOLS: u16 = (DATA - b' ') as u16;
pub const BRACE: u8 = 0xc0;
pub const END_OF_LINE: u8 = 0xc1;
pub const REFERENCE: u8 = 0xf5;

pub const ZERO: u8 = 0x7c;
const CRC_DIGITS: usize = 5;

pub enum Piece<'a> {
    Data { number: u16, symbols: &'a [u8] },
    Report(Report<'a>),
}

pub struct Report<'a> {
    /// The number that the board's next piece of data will have.
    pub number: u16,
    /// The number of the piece that it takes next, if there is a session.
    pub expected: Option<u8>,
    pub cause: u8,
    pub full: Option<Full<'a>>,
}

pub struct Full<'a> {
    pub credit: usize,
    pub memory: usize,
    pub sums: &'a [u8; COLUMNS],
}

pub fn digit(value: usize) -> u8 {
    ZERO + (value & 0x7f) as u8
}

fn crc(bytes: &[u8]) -> [u8; CRC_DIGITS] {
    let crc = crc32fast::hash(bytes) as usize;
    std::array::from_fn(|place| digit(crc >> (7 * place)))
}

/// Appends a piece for the board to `wire`.
pub fn write(header: u8, symbols: &[u8], ending: u8, wire: &mut Vec<u8>) {
    let start = wire.len();
    wire.push(header);
    wire.extend(symbols);
    wire.extend(crc(&wire[start..]));
    wire.push(ending);
}

/// Whether the bytes could be the end of a piece, and are no text.
pub fn is_remnant(bytes: &[u8]) -> bool {
    let last_digit = digit(0)..=digit(15);
    bytes.last().is_some_and(|last| last_digit.contains(last)) && str::from_utf8(bytes).is_err()
}

/// Reads a piece from the board, from its marker up to its line ending.
pub fn read(bytes: &[u8]) -> Option<Piece<'_>> {
    let (checked, sum) = bytes.split_last_chunk()?;
    let (&marker, mut rest) = checked.split_first().filter(|_| crc(checked) == *sum)?;
    let number = take_number(&mut rest, 2)?;
    if marker == DATA {
        let is_valid = rest.len() <= COLUMNS && are_symbols(rest);
        let symbols = Some(rest).filter(|_| is_valid)?;
        return Some(Piece::Data { number, symbols });
    }
    let expected = Some(take_number(&mut rest, 1)? as u8).filter(|&number| number < NUMBERS);
    let cause = take_number(&mut rest, 1)? as u8;
    let full = match rest {
        [] => None,
        _ => Some(Full {
            credit: take_number(&mut rest, 2)?.into(),
            memory: take_number(&mut rest, 2)?.into(),
            sums: rest.try_into().ok().filter(|_| are_symbols(rest))?,
        }),
    };
    (marker == REPORT).then_some(Piece::Report(Report {
        number,
        expected,
        cause,
        full,
    }))
}

fn are_symbols(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| (b' '..DATA).contains(byte))
}

fn take_number(bytes: &mut &[u8], digits: usize) -> Option<u16> {
    let digits = bytes.split_off(..digits)?;
    digits.iter().rev().try_fold(0, |high, byte| {
        let low = byte.checked_sub(ZERO).filter(|&low| low < 128)?;
        Some(high << 7 | u16::from(low))
    })
}
