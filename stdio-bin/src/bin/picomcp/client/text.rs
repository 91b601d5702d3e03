//! A server's text and names, for a person to read.

use std::fmt::Write as _;

use serde_json::Value;

/// How many names an error lists when none is near.
const MAX_NAMES: usize = 20;

/// Text that cannot steer a terminal: all but line ends and tabs of the control characters are
/// written as JSON escapes. Unlike `terminal::escape`, it keeps combining marks and joiners.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && !matches!(character, '\n' | '\t')) {
            let _ = write!(shown, "\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// The string, or an empty one.
pub fn str_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The array, or an empty one.
pub fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A value as it would be typed: a string without its quotes.
pub fn bare(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

pub fn nearest<'a>(wrong: &str, names: &[&'a str]) -> Option<&'a str> {
    // The measure takes quadratic time.
    let fold = |name: &str| String::from_iter(name.chars().take(200)).to_ascii_lowercase();
    let mut best = (0.7, None);
    for &name in names {
        let likeness = strsim::jaro(&fold(wrong), &fold(name));
        if likeness > best.0 {
            best = (likeness, Some(name));
        }
    }
    best.1
}

/// Says that no `kind` is called `wrong`, and gives the nearest name, or else all of them.
pub fn unknown(kind: &str, wrong: &str, names: &[&str]) -> String {
    let hint = match nearest(wrong, names) {
        Some(name) => format!("Did you mean `{name}`?"),
        None if names.is_empty() => "There are none.".into(),
        None if names.len() > MAX_NAMES => format!("There are {} others.", names.len()),
        None => format!("Choose from `{}`.", names.join("`, `")),
    };
    format!("there is no {kind} `{wrong}`. {hint}")
}
