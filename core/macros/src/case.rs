//! How Rust names become names on the wire.

use syn::{Error, LitStr, Result};

/// A rule of serde's `rename_all`. It must give the very names that serde gives.
#[derive(Clone, Copy, Default)]
pub enum Case {
    #[default]
    Unchanged,
    Lower,
    Upper,
    Pascal,
    Camel,
    Separated {
        by: &'static str,
        screaming: bool,
    },
}

impl Case {
    pub fn parse(rule: &LitStr) -> Result<Self> {
        let separated = |by, screaming| Self::Separated { by, screaming };
        Ok(match rule.value().as_str() {
            "lowercase" => Self::Lower,
            "UPPERCASE" => Self::Upper,
            "PascalCase" => Self::Pascal,
            "camelCase" => Self::Camel,
            "snake_case" => separated("_", false),
            "SCREAMING_SNAKE_CASE" => separated("_", true),
            "kebab-case" => separated("-", false),
            "SCREAMING-KEBAB-CASE" => separated("-", true),
            _ => {
                let message = "unknown rule: use one of serde's, such as \"camelCase\"";
                return Err(Error::new(rule.span(), message));
            }
        })
    }

    /// Renames a field, whose name is taken to be in snake_case.
    pub fn field(self, name: &str) -> String {
        match self {
            Self::Unchanged | Self::Lower => name.to_owned(),
            Self::Upper => name.to_ascii_uppercase(),
            Self::Pascal => name
                .split('_')
                .map(|word| with_initial(word, char::to_ascii_uppercase))
                .collect(),
            Self::Camel => with_initial(&Self::Pascal.field(name), char::to_ascii_lowercase),
            Self::Separated {
                by,
                screaming: false,
            } => name.replace('_', by),
            Self::Separated {
                by,
                screaming: true,
            } => name.replace('_', by).to_ascii_uppercase(),
        }
    }

    /// Renames a variant, whose name is taken to be in PascalCase.
    pub fn variant(self, name: &str) -> String {
        match self {
            Self::Unchanged | Self::Pascal => name.to_owned(),
            Self::Lower => name.to_ascii_lowercase(),
            Self::Upper => name.to_ascii_uppercase(),
            Self::Camel => with_initial(name, char::to_ascii_lowercase),
            Self::Separated { .. } => self.field(&split_words(name, |_, _| true)),
        }
    }
}

/// A variant's name in snake_case. Unlike serde's rule it keeps acronyms whole: `ReadADC` is `read_adc`.
pub fn tool_name(variant: &str) -> String {
    split_words(variant, |before, after| {
        before != '_' && (before.is_lowercase() || after.is_some_and(char::is_lowercase))
    })
}

/// Lowers `name`, with `_` before each inner capital whose neighbours satisfy `starts_word`.
fn split_words(name: &str, starts_word: fn(char, Option<char>) -> bool) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut words = String::new();
    for (at, letter) in letters.iter().enumerate() {
        if at > 0
            && letter.is_uppercase()
            && starts_word(letters[at - 1], letters.get(at + 1).copied())
        {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

fn with_initial(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    let initial = letters.next().as_ref().map(change);
    initial.into_iter().chain(letters).collect()
}
