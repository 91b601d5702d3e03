//! Checks a result against its output schema as it is serialized, in constant memory.
//!
//! It holds the result to the schema as listed: nothing is coerced, and `null` is not absence.
//! It does not look inside a raw schema, or a value that several untagged variants could be.

use super::kinds::union::Candidates;
use super::limits::write_count;
use super::node::{Finding, Schema, Shape};
use super::property::Property;
use super::violation::{write_excerpt, write_index, write_string, write_value};
use crate::json::ser::{Observer, Token};
use crate::json::{Kind, Value, Writer, search};
use crate::tuning;

/// Containers that lie deeper are not checked.
const DEPTH: usize = 12;
/// Enough of a string for a message's excerpt. Longer names are told apart by this and length.
const KEPT: usize = 44;

pub(crate) struct Checker<'s> {
    root: &'s Schema<'s>,
    fault: Option<(Fault<'s>, &'s Schema<'s>)>,
    /// How many open containers are not being checked.
    unchecked: usize,
    text: Text,
    levels: heapless::Vec<Level<'s>, DEPTH>,
}

/// An open array or object.
struct Level<'s> {
    /// A tagged union gives way to its variant once the tag has passed.
    schema: &'s Schema<'s>,
    count: usize,
    wants_key: bool,
    member: Option<&'s Property<'s>>,
    /// How many required properties have come.
    required: usize,
    /// A bit for each of the first properties that has come, so as to name a missing one.
    seen: u32,
}

/// The string, key or literal that is passing.
struct Text {
    bytes: usize,
    characters: usize,
    start: [u8; KEPT],
}

#[derive(Clone, Copy)]
enum Fault<'s> {
    /// The literal that is passing does not fit, or the container that it opens.
    Literal,
    /// The string that is passing is not wanted, or is no choice.
    String,
    /// So many of this unit are too few or too many.
    Count(&'static &'static str, usize),
    Missing(&'s Property<'s>),
    Unknown,
}

type Verdict<'s, T = ()> = Result<T, (Fault<'s>, &'s Schema<'s>)>;

impl Text {
    fn push(&mut self, piece: &[u8]) {
        search::copy(self.start.get_mut(self.bytes..).unwrap_or_default(), piece);
        self.bytes += piece.len();
        for byte in piece {
            self.characters += usize::from(byte & 0xc0 != 0x80);
        }
    }

    #[tuning::for_size(inline(never))]
    fn kept(&self) -> &[u8] {
        self.start.get(..self.bytes).unwrap_or(&self.start)
    }

    #[tuning::for_size(inline(never))]
    fn is(&self, name: &str) -> bool {
        name.len() == self.bytes && search::starts_with(name.as_bytes(), self.kept())
    }

    #[tuning::for_size(inline(never))]
    fn literal(&self) -> Value<'_> {
        Value::scanned(search::text(self.kept()).unwrap_or_default())
    }
}

impl Observer for Checker<'_> {
    fn token(&mut self, token: Token<'_>) -> bool {
        if self.fault.is_none() {
            self.fault = self.check(token).err();
        }
        self.fault.is_none()
    }
}

impl<'s> Checker<'s> {
    pub(crate) fn new(root: &'s Schema<'s>) -> Self {
        Self {
            root,
            fault: None,
            unchecked: 0,
            text: Text {
                bytes: 0,
                characters: 0,
                start: [0; KEPT],
            },
            levels: heapless::Vec::new(),
        }
    }

    pub(crate) fn has_fault(&self) -> bool {
        self.fault.is_some()
    }

    fn check(&mut self, token: Token<'_>) -> Verdict<'s> {
        match token {
            Token::Open(_) if self.unchecked != 0 => self.unchecked += 1,
            Token::Close if self.unchecked > 1 => self.unchecked -= 1,
            Token::Close => {
                if core::mem::take(&mut self.unchecked) == 0 {
                    self.close()?;
                }
                self.advance();
            }
            _ if self.unchecked != 0 => {}
            Token::Open(bracket) => {
                self.text.push(&[bracket]);
                self.open(bracket == b'{')?;
            }
            Token::Text(piece) => {
                self.text.push(piece);
                return Ok(());
            }
            Token::EndOfText if self.levels.last().is_some_and(|level| level.wants_key) => {
                self.key()?
            }
            Token::EndOfText => self.scalar(Kind::String)?,
            Token::Literal(text) => {
                self.text.push(text);
                self.scalar(self.text.literal().kind())?;
            }
        }
        (self.text.bytes, self.text.characters) = (0, 0);
        Ok(())
    }

    /// The schema of the next value, which is of this `kind`, unless it goes unchecked.
    fn expect(&self, kind: Kind) -> Verdict<'s, Option<&'s Schema<'s>>> {
        let mismatch = if kind == Kind::String {
            Fault::String
        } else {
            Fault::Literal
        };
        let mut next =
            self.levels
                .last()
                .map_or(Some(self.root), |level| match level.schema.shape {
                    Shape::Array { items: inner, .. } | Shape::Map { values: inner, .. } => {
                        Some(inner)
                    }
                    Shape::Tuple { items, .. } => items.get(level.count).copied(),
                    _ => level.member.map(|property| property.schema),
                });
        while let Some(schema) = next {
            next = match (&schema.shape, schema.kind()) {
                (_, Some(wanted)) if wanted != kind => return Err((mismatch, schema)),
                (Shape::Union { tag: None, .. }, _) => match schema.candidates(kind) {
                    Candidates::None => return Err((mismatch, schema)),
                    Candidates::One(variant) => Some(variant),
                    Candidates::Several => None,
                },
                (Shape::Any | Shape::Raw { .. }, _) => None,
                _ => break,
            };
        }
        Ok(next)
    }

    fn advance(&mut self) {
        if let Some(level) = self.levels.last_mut() {
            level.count += 1;
            level.wants_key = level.schema.kind() == Some(Kind::Object);
        }
    }

    fn open(&mut self, is_object: bool) -> Verdict<'s> {
        let schema = self.expect(if is_object { Kind::Object } else { Kind::Array })?;
        let level = |schema| Level {
            schema,
            count: 0,
            wants_key: is_object,
            member: None,
            required: 0,
            seen: 0,
        };
        if schema.is_none_or(|schema| self.levels.push(level(schema)).is_err()) {
            self.unchecked = 1;
        }
        Ok(())
    }

    fn key(&mut self) -> Verdict<'s> {
        let Some(level) = self.levels.last_mut() else {
            return Ok(());
        };
        let properties = match level.schema.shape {
            Shape::Union { tag: Some(tag), .. } => core::slice::from_ref(tag),
            _ => level.schema.properties(),
        };
        (level.wants_key, level.member) = (false, None);
        let mut bit = 1u32;
        for property in properties {
            if self.text.is(property.name) {
                level.member = Some(property);
                level.required += usize::from(property.required && level.seen & bit == 0);
                level.seen |= bit;
                return Ok(());
            }
            bit <<= 1;
        }
        let schema = level.schema;
        if let Shape::Object { closed: true, .. } = schema.shape {
            self.levels.pop();
            return Err((Fault::Unknown, schema));
        }
        Ok(())
    }

    fn scalar(&mut self, kind: Kind) -> Verdict<'s> {
        let text = &self.text;
        if let Some(schema) = self.expect(kind)? {
            let (fits, fault) = match schema.shape {
                Shape::String { characters, .. } => (
                    characters.admits(text.characters),
                    Fault::Count(&"character", text.characters),
                ),
                Shape::Base64 { capacity } => (
                    text.bytes / 4 * 3 <= capacity.saturating_add(2),
                    Fault::String,
                ),
                Shape::Choice(names) => (names.iter().any(|name| text.is(name)), Fault::String),
                _ => {
                    let value = text.literal();
                    let finding = &mut Finding::mismatch(schema, value);
                    (
                        (schema.rules.accepts)(schema, value, finding),
                        Fault::Literal,
                    )
                }
            };
            if !fits {
                return Err((fault, schema));
            }
            if let Some(level) = self.levels.last_mut()
                && let Shape::Union { .. } = level.schema.shape
                && let Some(variant) = level.schema.variant(|name| text.is(name))
            {
                level.schema = variant;
            }
        }
        self.advance();
        Ok(())
    }

    fn close(&mut self) -> Verdict<'s> {
        let Some(Level {
            schema,
            count,
            required: given,
            mut seen,
            ..
        }) = self.levels.pop()
        else {
            return Ok(());
        };
        match schema.shape {
            Shape::Array { length, .. } if !length.admits(count) => {
                Err((Fault::Count(&"item", count), schema))
            }
            #[cfg(feature = "alloc")]
            Shape::Map { length, .. } if !length.admits(count) => {
                Err((Fault::Count(&"member", count), schema))
            }
            Shape::Tuple { items, .. } if items.len() != count => {
                Err((Fault::Count(&"item", count), schema))
            }
            Shape::Union { tag: Some(tag), .. } => Err((Fault::Missing(tag), tag.schema)),
            Shape::Object {
                properties,
                required,
                ..
            } if given < required => {
                for property in properties {
                    if property.required && seen & 1 == 0 {
                        return Err((Fault::Missing(property), property.schema));
                    }
                    seen >>= 1;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Writes the fault, in the words of a [`Violation`](super::Violation), inside a JSON string.
    pub(crate) fn write_fault(&self, w: &mut Writer<'_>) {
        let Some((fault, schema)) = self.fault else {
            return;
        };
        let mut separator = b'`';
        let mut write_name = |w: &mut Writer<'_>, name: &[u8]| {
            w.byte(core::mem::replace(&mut separator, b'.'));
            write_excerpt(w, name);
        };
        for level in &self.levels {
            match (level.schema.kind(), level.member) {
                (Some(Kind::Array), _) => write_index(level.count, w),
                (_, member) => write_name(w, member.map_or("*", |member| member.name).as_bytes()),
            }
        }
        match fault {
            Fault::Missing(property) => write_name(w, property.name.as_bytes()),
            Fault::Unknown => write_name(w, self.text.kept()),
            _ => {}
        }
        w.raw(if separator == b'.' { "`: " } else { "" });
        match fault {
            Fault::Missing(_) => w.raw("missing; "),
            Fault::Unknown => w.raw("unknown name; "),
            _ => {}
        }
        w.raw("expected ");
        (schema.rules.expected)(schema, w);
        if let Fault::Missing(_) | Fault::Unknown = fault {
            return;
        }
        w.raw(", got ");
        match fault {
            Fault::Count(unit, count) => write_count(w, count, unit),
            Fault::String => write_string(w, self.text.kept()),
            _ => write_value(schema, self.text.literal(), w),
        }
    }
}
