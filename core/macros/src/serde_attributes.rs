//! The `#[serde(..)]` attributes that a schema can honour. Every other one is an error.

use syn::meta::ParseNestedMeta;
use syn::{Attribute, ExprPath, LitStr, Result, Token};

use crate::case::Case;

/// Which way a value travels.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Input,
    Output,
}

/// A setting that serde lets differ between deserializing and serializing.
#[derive(Clone, Copy, Default)]
pub struct Both<T> {
    input: T,
    output: T,
}

impl<T> Both<T> {
    pub fn get(&self, direction: Direction) -> &T {
        match direction {
            Direction::Input => &self.input,
            Direction::Output => &self.output,
        }
    }
}

/// Where the value of an absent field comes from.
pub enum Fallback {
    Trait,
    Function(ExprPath),
}

/// The attributes of a type, a variant or a field.
#[derive(Default)]
pub struct Serde {
    pub rename: Both<Option<String>>,
    pub rename_all: Both<Option<Case>>,
    pub rename_all_fields: Both<Option<Case>>,
    pub skip: Both<bool>,
    pub default: Option<Fallback>,
    pub sometimes_skipped: bool,
    pub deny_unknown_fields: bool,
    pub transparent: bool,
    pub tag: Option<String>,
    pub content: Option<String>,
    pub untagged: bool,
    /// Whether the last three are allowed.
    is_described_enum: bool,
}

impl Serde {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        Self::parse_on(attributes, false)
    }

    pub fn parse_on(attributes: &[Attribute], is_described_enum: bool) -> Result<Self> {
        let mut serde = Self {
            is_described_enum,
            ..Self::default()
        };
        for attribute in attributes.iter().filter(|a| a.path().is_ident("serde")) {
            attribute.parse_nested_meta(|meta| serde.add(&meta))?;
        }
        Ok(serde)
    }

    fn add(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        let key = meta.path.require_ident()?.to_string();
        match key.as_str() {
            "rename" => set_both(&mut self.rename, meta, |name| Ok(name.value()))?,
            "rename_all" => set_both(&mut self.rename_all, meta, Case::parse)?,
            "rename_all_fields" => set_both(&mut self.rename_all_fields, meta, Case::parse)?,
            "default" if meta.input.peek(Token![=]) => {
                self.default = Some(Fallback::Function(text(meta)?.parse()?));
            }
            "default" => self.default = Some(Fallback::Trait),
            "skip" => {
                self.skip = Both {
                    input: true,
                    output: true,
                }
            }
            "skip_deserializing" => self.skip.input = true,
            "skip_serializing" => self.skip.output = true,
            "skip_serializing_if" => {
                text(meta)?;
                self.sometimes_skipped = true;
            }
            "deny_unknown_fields" => self.deny_unknown_fields = true,
            "transparent" => self.transparent = true,
            "tag" if self.is_described_enum => self.tag = Some(text(meta)?.value()),
            "content" if self.is_described_enum => self.content = Some(text(meta)?.value()),
            "untagged" if self.is_described_enum => self.untagged = true,
            // These leave the JSON as it is.
            "borrow" if !meta.input.peek(Token![=]) => {}
            "borrow" | "bound" | "crate" | "expecting" => {
                set_both(&mut Both::default(), meta, |_| Ok(()))?;
            }
            _ => {
                let advice = advice(&key);
                return Err(meta.error(format!(
                    "a schema cannot honour `#[serde({key})]`: {advice}"
                )));
            }
        }
        Ok(())
    }
}

fn advice(key: &str) -> &'static str {
    match key {
        "flatten" => "list the fields here, or keep the struct as a nested object",
        "tag" | "content" | "untagged" => "it is honoured only on an enum that derives `Describe`",
        "alias" => "keep one name, and set it with `rename`",
        "other" => "remove it, since a name outside the enum is refused",
        "with" | "serialize_with" | "deserialize_with" | "from" | "try_from" | "into" => {
            "use the type that is on the wire and convert it in the handler, \
             or implement `Describe` by hand for a type of your own"
        }
        _ => "remove it, or implement `Describe` by hand",
    }
}

fn text(meta: &ParseNestedMeta) -> Result<LitStr> {
    meta.value()?.parse()
}

/// Reads `key = ".."` or `key(serialize = "..", deserialize = "..")`.
fn set_both<T: Clone>(
    both: &mut Both<Option<T>>,
    meta: &ParseNestedMeta,
    read: fn(&LitStr) -> Result<T>,
) -> Result<()> {
    if meta.input.peek(Token![=]) {
        both.input = Some(read(&text(meta)?)?);
        both.output.clone_from(&both.input);
        return Ok(());
    }
    meta.parse_nested_meta(|side| {
        let slot = match side.path.require_ident()?.to_string().as_str() {
            "deserialize" => &mut both.input,
            "serialize" => &mut both.output,
            _ => return Err(side.error("expected `serialize` or `deserialize`")),
        };
        *slot = Some(read(&text(&side)?)?);
        Ok(())
    })
}
