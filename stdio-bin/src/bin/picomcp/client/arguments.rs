//! Turns `name=value` into JSON, by a schema.

use std::fs::File;
use std::io::{self, Read};

use base64ct::{Base64, Encoding as _};
use serde_json::{Map, Value};

use super::schema::{Schema, type_of};
use super::text::{bare, unknown};

/// `name=text`, `name=@file`, or with `:=` the same as JSON whatever the schema says.
#[derive(Clone)]
pub struct Argument {
    pub name: String,
    text: String,
    is_json: bool,
}

impl Argument {
    pub fn parse(word: &str) -> Result<Self, &'static str> {
        let (name, text) = word.split_once('=').ok_or("expected NAME=VALUE")?;
        Ok(Self {
            name: name.strip_suffix(':').unwrap_or(name).into(),
            text: text.into(),
            is_json: name.ends_with(':'),
        })
    }

    /// A file may have `limit` bytes.
    pub fn value(&self, schema: &Schema<'_>, limit: u32) -> Result<Value, String> {
        let value = self.convert(schema, limit);
        value.map_err(|cause| format!("`{}`: {cause}", self.name))
    }

    fn convert(&self, schema: &Schema<'_>, limit: u32) -> Result<Value, String> {
        let contents;
        let text = match self.text.strip_prefix('@') {
            None => &self.text,
            Some(text) if text.starts_with('@') => text,
            Some(path) => {
                let bytes = read(path, limit)?;
                if schema.is_base64() && !self.is_json {
                    return Ok(Base64::encode_string(&bytes).into());
                }
                contents = String::from_utf8(bytes).map_err(|_| {
                    format!("{path} is not UTF-8 text, and the schema does not ask for base64")
                })?;
                contents.strip_prefix('\u{feff}').unwrap_or(&contents)
            }
        };
        match self.is_json {
            true => serde_json::from_str(text).map_err(|error| format!("not JSON: {error}")),
            false => typed(text, schema),
        }
    }
}

fn read(path: &str, limit: u32) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut read =
        |source: &mut dyn Read| source.take(u64::from(limit) + 1).read_to_end(&mut bytes);
    let length = match path {
        "-" => read(&mut io::stdin()),
        _ => File::open(path).and_then(|mut file| read(&mut file)),
    };
    match length {
        Ok(length) if length <= limit as usize => Ok(bytes),
        Ok(_) => Err(format!(
            "{path} has more than {limit} bytes (see --max-frame)"
        )),
        Err(error) => Err(format!(
            "cannot read {path}: {error}. For text that starts with @, write @@."
        )),
    }
}

/// The value that `text` stands for under `schema`.
pub fn typed(text: &str, schema: &Schema<'_>) -> Result<Value, String> {
    let choices = schema.choices();
    if let Some((value, _)) = choices.iter().find(|(value, _)| bare(value) == text) {
        return Ok((*value).clone());
    }
    let types = schema.types();
    let takes = |name| types.is_empty() || types.contains(&name);
    if !choices.is_empty() && takes("string") {
        let names = Vec::from_iter(choices.iter().filter_map(|(value, _)| value.as_str()));
        return match text.trim() {
            trimmed if names.contains(&trimmed) => Ok(trimmed.into()),
            _ => Err(unknown("choice", text, &names)),
        };
    }
    let fits = |value: &Value| match type_of(value) {
        // Where text is taken, quotes and the word null are text too.
        "string" => false,
        "null" => !takes("string") && takes("null"),
        "integer" => takes("integer") || takes("number"),
        name => takes(name),
    };
    let json = serde_json::from_str(text);
    if let Some(value) = json.as_ref().ok().filter(|value| fits(value)) {
        return Ok(value.clone());
    } else if takes("string") {
        return Ok(text.into());
    } else if let Some(value) = loosely(text.trim()).filter(fits) {
        return Ok(value);
    }
    let expected = format!("expected {}", schema.describe());
    Err(match json {
        Err(error) if takes("array") || takes("object") => format!("{expected} as JSON: {error}"),
        _ => format!(
            "{expected}, got `{}`",
            String::from_iter(text.chars().take(80))
        ),
    })
}

/// Numbers and booleans as people write them and JSON does not: `007`, `0x1f`, `.5`, `Yes`.
fn loosely(text: &str) -> Option<Value> {
    /// Past this, a float no longer holds every integer.
    const EXACT: f64 = (1u64 << 53) as f64;
    let text = text.to_ascii_lowercase();
    match text.as_str() {
        "true" | "yes" | "on" => return Some(true.into()),
        "false" | "no" | "off" => return Some(false.into()),
        _ => {}
    }
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().map(Value::from);
    } else if let Ok(integer) = text.parse::<i64>() {
        return Some(integer.into());
    }
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite())?;
    Some(
        match number.abs() < EXACT && number == number as i64 as f64 {
            true => (number as i64).into(),
            false => number.into(),
        },
    )
}

/// A tool's arguments.
pub fn object(arguments: &[Argument], schema: &Schema<'_>, limit: u32) -> Result<Value, String> {
    let (properties, others) = (schema.properties(), schema.others());
    let mut object = Map::new();
    for argument in arguments {
        let name = &argument.name;
        let property = properties.iter().find(|property| property.name == name);
        let Some(schema) = property
            .map(|property| &property.schema)
            .or(others.as_ref())
        else {
            let names = Vec::from_iter(properties.iter().map(|property| property.name));
            return Err(unknown("argument", name, &names));
        };
        if (object.insert(name.clone(), argument.value(schema, limit)?)).is_some() {
            return Err(format!("`{name}` is given twice"));
        }
    }
    match (properties.iter())
        .find(|property| property.is_required && !object.contains_key(property.name))
    {
        Some(missing) => Err(format!("`{}` is missing", missing.name)),
        None => Ok(object.into()),
    }
}
