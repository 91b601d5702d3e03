//! Exact fractions of big numbers, read off one digit at a time.

use core::cmp::Ordering;

/// Four spare bits let a word be multiplied by up to 16 without a 64-bit product.
const WORD_BITS: u32 = 28;
const WORD_MASK: u32 = (1 << WORD_BITS) - 1;

/// Enough words for `5^|fives|` times an 84-bit number.
pub(super) const fn words_for(fives: i32) -> usize {
    fives.unsigned_abs() as usize * 11 / 128 + 4
}

/// A natural number, least significant word first. Operands have the same length.
pub(super) struct Big<'a>(&'a mut [u32]);

impl<'a> Big<'a> {
    /// `value × 2^twos × 5^fives`, where a negative power counts as none.
    pub(super) fn new(words: &'a mut [u32], mut value: u64, twos: i32, fives: i32) -> Self {
        for word in words.iter_mut() {
            *word = value as u32 & WORD_MASK;
            value >>= WORD_BITS;
        }
        let mut big = Self(words);
        for _ in 0..fives {
            big.multiply(5);
        }
        let mut twos = twos;
        while twos > 0 {
            big.multiply(1 << twos.min(4));
            twos -= 4;
        }
        big
    }

    /// Compares `self + times × extra` with `other`, for `times` from -2 to 2.
    pub(super) fn compare_sum(&self, times: i32, extra: &Self, other: &Self) -> Ordering {
        let (mut carry, mut rest) = (0, 0);
        for ((&word, &extra), &other) in self.0.iter().zip(&*extra.0).zip(&*other.0) {
            let difference = word as i32 + times * extra as i32 - other as i32 + carry;
            rest |= difference as u32 & WORD_MASK;
            carry = difference >> WORD_BITS;
        }
        carry.cmp(&0).then(rest.cmp(&0))
    }
}

/// What long division needs of a number.
pub(super) trait Natural {
    /// Multiplies by at most 16.
    fn multiply(&mut self, factor: u32);
    fn is_below(&self, other: &Self) -> bool;
    /// Subtracts a number that is no larger.
    fn subtract(&mut self, other: &Self);
    fn is_zero(&self) -> bool;
}

impl Natural for Big<'_> {
    fn multiply(&mut self, factor: u32) {
        let mut carry = 0;
        for word in self.0.iter_mut() {
            let product = *word * factor + carry;
            *word = product & WORD_MASK;
            carry = product >> WORD_BITS;
        }
        debug_assert_eq!(carry, 0, "`words_for` leaves room");
    }

    fn is_below(&self, other: &Self) -> bool {
        let mut pairs = self.0.iter().rev().zip(other.0.iter().rev());
        pairs.find(|(a, b)| a != b).is_some_and(|(a, b)| a < b)
    }

    fn subtract(&mut self, other: &Self) {
        let mut borrow = 0;
        for (word, &other) in self.0.iter_mut().zip(&*other.0) {
            let difference = word.wrapping_sub(other + borrow);
            *word = difference & WORD_MASK;
            borrow = difference >> 31;
        }
    }

    fn is_zero(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }
}

impl Natural for u32 {
    fn multiply(&mut self, factor: u32) {
        *self *= factor;
    }

    fn is_below(&self, other: &Self) -> bool {
        self < other
    }

    fn subtract(&mut self, other: &Self) {
        *self -= other;
    }

    fn is_zero(&self) -> bool {
        *self == 0
    }
}

pub(super) struct Ratio<N> {
    pub(super) numerator: N,
    pub(super) denominator: N,
}

impl<'a> Ratio<Big<'a>> {
    /// `value × 2^twos × 5^fives`, which must be within a factor of 2^64 of 1. Also returns the
    /// part of `scratch` that could hold a third number.
    pub(super) fn new(
        scratch: &'a mut [u32],
        value: u64,
        twos: i32,
        fives: i32,
    ) -> Option<(Self, &'a mut [u32])> {
        // Ordinary numbers have small powers, so they touch few words.
        let words = words_for(fives);
        let (numerator, rest) = scratch.split_at_mut_checked(words)?;
        let (denominator, rest) = rest.split_at_mut_checked(words)?;
        let ratio = Self {
            numerator: Big::new(numerator, value, twos, fives),
            denominator: Big::new(denominator, 1, -twos, -fives),
        };
        Some((ratio, rest.get_mut(..words).unwrap_or_default()))
    }
}

impl<N: Natural> Ratio<N> {
    /// Multiplies by `base` and takes out the whole part.
    pub(super) fn next_digit(&mut self, base: u32) -> u8 {
        self.numerator.multiply(base);
        let mut digit = 0;
        while !self.numerator.is_below(&self.denominator) {
            self.numerator.subtract(&self.denominator);
            digit += 1;
        }
        digit
    }
}
