//! Whether a schema is fit for a use. All of it can run at compile time.

use super::annotation::Note;
use super::const_for::const_for;
use super::limits::FloatRange;
use super::node::Shape;
use super::{Property, Schema};
use crate::texts::same;
use core::fmt;

/// The largest integer that a double holds exactly, as do all below it.
const SAFE_INTEGER: i128 = (1 << 53) - 1;

/// Lists that a reply may have open around a schema.
const ENCLOSING_LISTS: usize = 2;

/// Why a schema cannot be a tool's. It displays as the property at fault and what to do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Defect<'a> {
    /// Empty for the root.
    pub(crate) name: &'a str,
    pub(crate) advice: &'static str,
}

impl fmt::Display for Defect<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            "" => write!(f, "the schema: {}", self.advice),
            name => write!(f, "`{}`: {}", name.escape_debug(), self.advice),
        }
    }
}

impl core::error::Error for Defect<'_> {}

macro_rules! ensure {
    ($condition:expr, $name:expr, $advice:expr) => {
        if !$condition {
            return Err(Defect {
                name: $name,
                advice: $advice,
            });
        }
    };
}

impl<'a> Schema<'a> {
    /// Checks that this can be a tool's input schema, as [`derive(Tools)`](macro@crate::Tools) does
    /// at compile time. Call it on a schema that you build from data.
    pub const fn check(&self) -> Result<(), Defect<'a>> {
        match self.check_root() {
            Ok(()) => self.check_part("", self, true),
            defect => defect,
        }
    }

    /// What input and output schemas must both satisfy.
    pub(crate) const fn check_root(&self) -> Result<(), Defect<'a>> {
        ensure!(
            !matches!(self.shape, Shape::Union { .. }),
            "",
            "some hosts reject a union at the root: make the enum a field, or make a tool of each variant"
        );
        ensure!(
            matches!(
                self.shape,
                Shape::Object { .. }
                    | Shape::Map { .. }
                    | Shape::Raw {
                        describes_object: true,
                        ..
                    }
            ),
            "",
            "must be an object: use a struct with named fields, or put \"type\": \"object\" in a raw schema"
        );
        ensure!(
            self.fits_encoder(ENCLOSING_LISTS),
            "",
            "objects and enums nest more than 10 deep: flatten them"
        );
        Ok(())
    }

    const fn check_part(
        &self,
        name: &'a str,
        root: &Self,
        outside_arrays: bool,
    ) -> Result<(), Defect<'a>> {
        ensure!(
            !self.is_empty(),
            name,
            "no value fits: widen its range, length or choices"
        );
        if let Shape::Array {
            items,
            results_only,
            ..
        } = self.shape
        {
            ensure!(
                !results_only,
                name,
                "a slice cannot be read from JSON: use `heapless::Vec`, or `json::Base64` for bytes"
            );
            return items.check_part(name, root, false);
        }
        let parts: &[&Self] = match &self.shape {
            Shape::Tuple { items: parts, .. }
            | Shape::Union {
                variants: parts, ..
            } => parts,
            Shape::Map { values, .. } => core::slice::from_ref(values),
            _ => &[],
        };
        const_for!(part in parts => {
            if let Err(defect) = part.check_part(name, root, false) {
                return Err(defect);
            }
        });
        const_for!(property, later in self.properties() => {
            const_for!(other in later => {
                ensure!(!same(property.name.as_bytes(), other.name.as_bytes()), property.name, "the name is used twice: rename one");
            });
            if let Err(advice) = property.check_annotations() {
                return Err(Defect { name: property.name, advice });
            }
            if let Some(header) = property.header() {
                ensure!(outside_arrays, property.name, "a header cannot be inside an array, a map or a union: remove it");
                ensure!(root.count_headers(header) == 1, property.name, "its header name is used twice, ignoring case: rename one");
            }
            if let Err(defect) = property.schema.check_part(property.name, root, outside_arrays) {
                return Err(defect);
            }
        });
        Ok(())
    }

    pub(super) const fn is_empty(&self) -> bool {
        match self.shape {
            Shape::Integer { range, signed } => range.bounds(signed).0 > range.bounds(signed).1,
            Shape::Float { range, single } => {
                let (min, max) = range.bounds(single);
                min > max
                    || min.is_nan()
                    || max.is_nan()
                    || min == f64::INFINITY
                    || max == f64::NEG_INFINITY
            }
            Shape::String {
                characters: length, ..
            }
            | Shape::Array { length, .. } => length.min > length.max,
            Shape::Choice(names) => names.is_empty(),
            _ => false,
        }
    }

    const fn count_headers(&self, name: &str) -> usize {
        let mut count = 0;
        const_for!(property in self.properties() => {
            count += matches!(property.header(), Some(header) if header.eq_ignore_ascii_case(name)) as usize;
            count += property.schema.count_headers(name);
        });
        count
    }

    /// Whether this is valid as an elicitation's `requestedSchema`: a flat object of primitives and
    /// arrays of choices. A raw object is taken on trust.
    pub(crate) const fn is_form(&self) -> bool {
        const_for!(property in self.properties() => {
            if !property.is_form_field() {
                return false;
            }
        });
        matches!(
            self.shape,
            Shape::Object { .. }
                | Shape::Raw {
                    describes_object: true,
                    ..
                }
        )
    }

    /// Whether this form has a multiple choice, which 2025-06-18 lacks. It lacks most defaults too,
    /// but its schema lets them pass.
    pub(crate) fn needs_2025_11_25_form(&self) -> bool {
        self.properties()
            .iter()
            .any(|property| matches!(property.schema.shape, Shape::Array { .. }))
    }
}

impl<'a> Property<'a> {
    const fn header(&self) -> Option<&'a str> {
        const_for!(annotation in self.annotations => {
            if let Note::Header(name) = annotation.note {
                return Some(name);
            }
        });
        None
    }

    const fn is_form_field(&self) -> bool {
        const_for!(annotation in self.annotations => {
            if let Note::Format(format) = annotation.note && !contains(&["date", "date-time", "email", "uri"], format) {
                return false;
            }
        });
        match self.schema.shape {
            Shape::Array {
                items,
                results_only,
                ..
            } => !results_only && matches!(items.shape, Shape::Choice(_)),
            Shape::Object { .. }
            | Shape::Any
            | Shape::Tuple { .. }
            | Shape::Map { .. }
            | Shape::Union { .. }
            | Shape::Raw {
                describes_object: true,
                ..
            } => false,
            _ => true,
        }
    }

    pub(super) const fn check_annotations(&self) -> Result<(), &'static str> {
        let shape = &self.schema.shape;
        const_for!(annotation in self.annotations => {
            return Err(match annotation.note {
                Note::Nothing | Note::Title(_) => continue,
                Note::Format(_) if matches!(shape, Shape::String { .. }) => continue,
                Note::Format(_) => "only a string has a format: remove it",
                Note::Header(name) if !is_token(name) => "a header name must be letters, digits or any of !#$%&'*+-.^_`|~",
                Note::Header(_) => match *shape {
                    Shape::Integer { range, signed } => match range.bounds(signed) {
                        (min, max) if -SAFE_INTEGER <= min && max <= SAFE_INTEGER => continue,
                        _ => "an integer in a header must stay within 2^53 - 1 of zero: use a smaller type or a range",
                    },
                    Shape::Boolean | Shape::String { .. } | Shape::Base64 { .. } | Shape::Choice(_) => continue,
                    _ => "only a string, an integer or a boolean can be a header: remove it",
                },
                _ if self.required => {
                    "it has a default but is required: make it an `Option`, or add `#[serde(default = \"function\")]`"
                }
                default if self.schema.admits(default) => continue,
                _ => "its default does not fit its type, range or length: change one, or use an `Option`",
            });
        });
        Ok(())
    }
}

impl Schema<'_> {
    pub(super) const fn admits(&self, default: Note<'_>) -> bool {
        match (self.shape, default) {
            (Shape::Boolean, Note::DefaultBoolean(_)) => true,
            (Shape::Base64 { capacity }, Note::DefaultText(text)) => is_base64(text, capacity),
            (
                Shape::Integer { range, signed },
                Note::DefaultInteger {
                    negative,
                    magnitude,
                },
            ) => {
                let value = if negative {
                    -(magnitude as i128)
                } else {
                    magnitude as i128
                };
                range.bounds(signed).0 <= value && value <= range.bounds(signed).1
            }
            (
                Shape::Float { range, single },
                Note::DefaultFloat {
                    bits,
                    single: is_single,
                },
            ) => {
                let value = FloatRange::widen(bits, is_single);
                value.is_finite()
                    && range.bounds(single).0 <= value
                    && value <= range.bounds(single).1
            }
            (Shape::String { .. }, Note::DefaultText(text)) => self.admits_string(text),
            (Shape::Choice(names), Note::DefaultText(text)) => contains(names, text),
            (Shape::Array { length, .. }, Note::DefaultEmptyArray) => length.admits(0),
            _ => false,
        }
    }
}

/// Whether `text` is the standard Base64 of at most `capacity` bytes. base64ct is not `const`.
const fn is_base64(text: &str, capacity: usize) -> bool {
    let digits = match text.as_bytes() {
        // The bits that padding leaves over must be zero.
        [digits @ .., b'A' | b'Q' | b'g' | b'w', b'=', b'='] => digits,
        [digits @ .., last, b'='] if ends_two_bytes(*last) => digits,
        digits => digits,
    };
    const_for!(digit in digits => {
        if !digit.is_ascii_alphanumeric() && !matches!(digit, b'+' | b'/') {
            return false;
        }
    });
    let padding = (text.len() - digits.len()).saturating_sub(1);
    text.len().is_multiple_of(4) && text.len() / 4 * 3 - padding <= capacity
}

const fn ends_two_bytes(digit: u8) -> bool {
    const_for!(allowed in b"AEIMQUYcgkosw048" => {
        if *allowed == digit {
            return true;
        }
    });
    false
}

/// Whether `name` is a token of RFC 9110.
const fn is_token(name: &str) -> bool {
    const_for!(byte in name.as_bytes() => {
        if !byte.is_ascii_alphanumeric()
            && !matches!(byte, b'!' | b'#'..=b'\'' | b'*' | b'+' | b'-' | b'.' | b'^'..=b'`' | b'|' | b'~')
        {
            return false;
        }
    });
    !name.is_empty()
}

const fn contains(names: &[&str], wanted: &str) -> bool {
    const_for!(name in names => {
        if same(name.as_bytes(), wanted.as_bytes()) {
            return true;
        }
    });
    false
}
