//! Keywords that inform a client and constrain nothing.

use super::precision::{Float, write_float};
use crate::json::Writer;

/// Something more to say of a [`Property`](super::Property). The validator ignores it.
#[derive(Clone, Copy, Debug)]
pub struct Annotation<'a> {
    pub(super) note: Note<'a>,
    /// Chosen by the constructor, so that only the writers in use are linked.
    write: fn(&Note<'_>, &mut Writer<'_>),
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) enum Note<'a> {
    Nothing,
    Title(&'a str),
    Format(&'a str),
    Header(&'a str),
    DefaultText(&'a str),
    DefaultBoolean(bool),
    DefaultInteger {
        negative: bool,
        magnitude: u64,
    },
    /// The bits of an `f32` or an `f64`.
    DefaultFloat {
        bits: u64,
        single: bool,
    },
    DefaultEmptyArray,
}

const DEFAULT: &str = r#","default":"#;

impl<'a> Annotation<'a> {
    pub(super) const NOTHING: Self = Self {
        note: Note::Nothing,
        write: |_, _| {},
    };

    pub(super) const DEFAULT_EMPTY_ARRAY: Self = Self {
        note: Note::DefaultEmptyArray,
        write: |_, w| w.raw(r#","default":[]"#),
    };

    /// The name that people see, as on a form.
    pub const fn title(title: &'a str) -> Self {
        Self {
            note: Note::Title(title),
            write: write_text,
        }
    }

    /// What a string holds, such as `"date-time"`. Forms allow that, `"date"`, `"email"` and `"uri"`.
    pub const fn format(format: &'a str) -> Self {
        Self {
            note: Note::Format(format),
            write: write_text,
        }
    }

    /// Asks HTTP clients to repeat the argument in the header `Mcp-Param-{name}`.
    ///
    /// [`Schema::check`](super::Schema::check) applies the specification's rules for it.
    pub const fn header(name: &'a str) -> Self {
        Self {
            note: Note::Header(name),
            write: write_text,
        }
    }

    /// The string, or the choice, that stands for an absent member.
    pub const fn default_text(text: &'a str) -> Self {
        Self {
            note: Note::DefaultText(text),
            write: write_text,
        }
    }

    /// The boolean that stands for an absent member.
    pub const fn default_boolean(value: bool) -> Self {
        Self {
            note: Note::DefaultBoolean(value),
            write: |note, w| {
                w.raw(DEFAULT);
                w.boolean(matches!(note, Note::DefaultBoolean(true)));
            },
        }
    }

    /// The integer that stands for an absent member. One past 64 bits is left out.
    pub const fn default_integer(value: i128) -> Self {
        if value.unsigned_abs() > u64::MAX as u128 {
            return Self::NOTHING;
        }
        Self {
            note: Note::DefaultInteger {
                negative: value < 0,
                magnitude: value.unsigned_abs() as u64,
            },
            write: |note, w| {
                if let Note::DefaultInteger {
                    negative,
                    magnitude,
                } = *note
                {
                    w.raw(DEFAULT);
                    if negative {
                        w.byte(b'-');
                    }
                    w.unsigned(magnitude);
                }
            },
        }
    }

    /// The number that stands for an absent member. One that is not finite is left out.
    pub const fn default_f32(value: f32) -> Self {
        Self {
            note: Note::DefaultFloat {
                bits: value.to_bits() as u64,
                single: true,
            },
            write: write_number::<f32>,
        }
    }

    /// As [`default_f32`](Self::default_f32), in double precision.
    pub const fn default_f64(value: f64) -> Self {
        Self {
            note: Note::DefaultFloat {
                bits: value.to_bits(),
                single: false,
            },
            write: write_number::<f64>,
        }
    }

    pub(super) fn write(&self, w: &mut Writer<'_>) {
        (self.write)(&self.note, w);
    }
}

fn write_text(note: &Note<'_>, w: &mut Writer<'_>) {
    let (key, text) = match *note {
        Note::Title(text) => (r#","title":"#, text),
        Note::Format(text) => (r#","format":"#, text),
        Note::Header(text) => (r#","x-mcp-header":"#, text),
        Note::DefaultText(text) => (DEFAULT, text),
        _ => return,
    };
    w.raw(key);
    w.string(text);
}

fn write_number<F: Float>(note: &Note<'_>, w: &mut Writer<'_>) {
    if let Note::DefaultFloat { bits, .. } = *note {
        write_float::<F>(w, DEFAULT, bits);
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Annotation<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        self.note.format(f);
    }
}
