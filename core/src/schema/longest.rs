//! How long the JSON of a value can be, where its schema bounds that.

use super::const_for::const_for;
use super::node::{Schema, Shape};

/// The length of `-1.2345678901234567e-308`. Clients hold even an `f32` as a double.
const FLOAT: usize = 24;
/// The length of `\u001f`, which is the most that one byte of a string can take.
const ESCAPE: usize = 6;
/// A comma or a colon, and the space that some clients put after it.
const SEPARATOR: usize = 2;
/// Brackets or quotes. Scalars count them too, since models quote those.
const ENDS: usize = 2;

impl Schema<'_> {
    /// The most bytes that a value takes, on one line and with no members but those declared.
    /// `usize::MAX` if there is no bound.
    pub(crate) const fn longest(&self) -> usize {
        let mut inside = 0usize;
        match self.shape {
            Shape::Boolean => inside = "false".len(),
            Shape::Integer { range, signed } => {
                let (min, max) = range.bounds(signed);
                inside = larger(digits(min), digits(max)) + ".0".len();
            }
            Shape::Float { .. } => inside = FLOAT,
            Shape::String {
                characters,
                capacity,
            } => {
                // One character may be written as a pair of escapes.
                let escapes = characters.max.saturating_mul(2);
                inside = if escapes < capacity {
                    escapes
                } else {
                    capacity
                }
                .saturating_mul(ESCAPE);
            }
            Shape::Base64 { capacity } => inside = capacity.div_ceil(3).saturating_mul(4),
            // It passes through the frame in pieces, which this keeps from being tiny.
            Shape::Streamed(_) => inside = 128,
            Shape::Choice(names) => {
                const_for!(name in names => { inside = larger(inside, escaped(name)); });
            }
            Shape::Array { items, length, .. } => {
                inside = items
                    .longest()
                    .saturating_add(SEPARATOR)
                    .saturating_mul(length.max);
            }
            Shape::Tuple { items, .. } => {
                const_for!(item in items => {
                    inside = inside.saturating_add(item.longest()).saturating_add(SEPARATOR);
                });
            }
            Shape::Map {
                keys,
                values,
                length,
                ..
            } => {
                let member = keys.longest().saturating_add(values.longest());
                inside = member
                    .saturating_add(2 * SEPARATOR)
                    .saturating_mul(length.max);
            }
            Shape::Object { properties, .. } => {
                const_for!(property in properties => {
                    let name = escaped(property.name) + ENDS + 2 * SEPARATOR;
                    inside = inside.saturating_add(name).saturating_add(property.schema.longest());
                });
            }
            Shape::Union { variants, .. } => {
                const_for!(variant in variants => { inside = larger(inside, variant.longest()); });
            }
            Shape::Any | Shape::Raw { .. } => inside = usize::MAX,
        }
        inside.saturating_add(ENDS)
    }
}

pub(crate) const fn larger(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

const fn digits(number: i128) -> usize {
    match number.unsigned_abs().checked_ilog10() {
        Some(places) => places as usize + 1 + (number < 0) as usize,
        None => 1,
    }
}

/// The length of `text` from a client that escapes all but printable ASCII.
pub(crate) const fn escaped(text: &str) -> usize {
    let mut length = 0;
    const_for!(byte in text.as_bytes() => {
        length += match byte {
            b'"' | b'\\' | b'/' => 2,
            b' '..=b'~' => 1,
            0x80.. => ESCAPE / 2,
            _ => ESCAPE,
        };
    });
    length
}
