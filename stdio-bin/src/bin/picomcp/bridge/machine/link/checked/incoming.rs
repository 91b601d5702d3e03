//! Puts the board's pieces together into lines, and works out a missing one from the sums.

use std::collections::BTreeMap;

use super::format::{COLUMNS, END_OF_LINE, REFERENCE, Report, SYMBOLS, UNASKED};

const NUMBERS: u16 = 1 << 14;
/// A piece that is behind by so few was doubled on the way. Any other follows a loss.
const MAX_BEHIND: u16 = 8;

/// For each column, the sum of the symbols less a space each.
type Sums = [u8; COLUMNS];

#[derive(PartialEq)]
pub enum Outcome {
    Nothing,
    Repaired,
    /// More is missing than the sums can give.
    Lost,
}

pub struct Incoming {
    max_line: usize,
    /// The first piece that has not been read, and the sums of all before it.
    next: u16,
    sums: Sums,
    /// The pieces that have come behind a missing one, by their distance from `next`.
    held: BTreeMap<u16, Vec<u8>>,
    has_gap: bool,
    /// The symbols of the line that is arriving, or `None` if it lacks a part.
    line: Option<Vec<u8>>,
    /// How many of the next symbols are the digits of a reference.
    digits: u8,
    /// The lines that are complete, with `None` for one that was too long.
    pub lines: Vec<Option<Vec<u8>>>,
}

fn add(sums: &mut Sums, symbols: &[u8]) {
    for (sum, symbol) in sums.iter_mut().zip(symbols) {
        *sum = ((u16::from(*sum) + u16::from(symbol - b' ')) % SYMBOLS) as u8;
    }
}

impl Incoming {
    pub fn new(next: u16, sums: &[u8; COLUMNS], max_line: usize) -> Self {
        Self {
            max_line,
            next,
            sums: sums.map(|symbol| symbol - b' '),
            held: BTreeMap::new(),
            has_gap: false,
            line: Some(Vec::new()),
            digits: 0,
            lines: Vec::new(),
        }
    }

    pub fn has_gap(&self) -> bool {
        self.has_gap
    }

    pub fn is_mid_line(&self) -> bool {
        self.has_gap || self.line.as_ref().is_none_or(|line| !line.is_empty())
    }

    fn distance(&self, number: u16) -> u16 {
        number.wrapping_sub(self.next) % NUMBERS
    }

    pub fn data(&mut self, number: u16, symbols: &[u8]) {
        match self.distance(number) {
            0 if !self.has_gap => {
                add(&mut self.sums, symbols);
                self.next = (number + 1) % NUMBERS;
                self.read(symbols);
            }
            distance if distance >= NUMBERS - MAX_BEHIND => {}
            distance => {
                self.held.insert(distance, symbols.to_vec());
                self.has_gap = true;
            }
        }
    }

    pub fn report(&mut self, report: &Report<'_>) -> Outcome {
        let count = self.distance(report.number);
        self.has_gap |= count > 0;
        let mut outcome = Outcome::Nothing;
        if let Some(full) = &report.full {
            outcome = self.close_gap(count, full.sums.map(|symbol| symbol - b' '));
            self.next = report.number;
        }
        // A board answers between lines, so what follows is worth reading again.
        if report.cause != UNASKED && !self.has_gap && self.line.is_none() {
            (self.line, self.digits) = (Some(Vec::new()), 0);
        }
        outcome
    }

    /// Reads what it can of the next `count` pieces, after which the board had these `sums`.
    fn close_gap(&mut self, count: u16, sums: Sums) -> Outcome {
        let mut held = std::mem::take(&mut self.held);
        held.retain(|&distance, _| distance < count);
        let mut known = std::mem::replace(&mut self.sums, sums);
        held.values().for_each(|symbols| add(&mut known, symbols));
        self.has_gap = false;
        let outcome = match usize::from(count) - held.len() {
            0 if known == sums => Outcome::Nothing,
            1 => Outcome::Repaired,
            _ => Outcome::Lost,
        };
        if outcome == Outcome::Lost {
            self.line = None;
        }
        let difference: [u8; COLUMNS] = std::array::from_fn(|column| {
            let difference = u16::from(sums[column]) + SYMBOLS - u16::from(known[column]);
            (difference % SYMBOLS) as u8 + b' '
        });
        for distance in 0..count {
            match held.get(&distance) {
                Some(symbols) => self.read(symbols),
                None if outcome == Outcome::Repaired => self.read(&difference),
                None => self.line = None,
            }
        }
        outcome
    }

    fn read(&mut self, symbols: &[u8]) {
        let Some(line) = &mut self.line else {
            // The last symbol of a full piece could be a digit, but a short piece ends its line.
            if symbols.len() < COLUMNS {
                (self.line, self.digits) = (Some(Vec::new()), 0);
            }
            return;
        };
        for &symbol in symbols {
            match symbol {
                _ if self.digits > 0 => self.digits -= 1,
                END_OF_LINE => return self.lines.push(Some(std::mem::take(line))),
                REFERENCE.. => self.digits = 2,
                _ => {}
            }
            line.push(symbol);
        }
        if line.len() > self.max_line {
            self.line = None;
            self.lines.push(None);
        }
    }
}
