//! What a JSON Schema says about the values that it takes, as far as typing them needs.

use serde_json::Value;

use super::text::{bare, items_of, str_of};

/// How many branches and references of one schema are followed. References can form a circle.
const MAX_BRANCHES: usize = 256;
/// After this many bytes, a type's description goes no deeper.
const MAX_DESCRIPTION: usize = 160;

/// A schema, with all that its references and its `anyOf`, `oneOf` and `allOf` lead to.
pub struct Schema<'a> {
    root: &'a Value,
    branches: Vec<&'a Value>,
}

pub struct Property<'a> {
    pub name: &'a str,
    pub is_required: bool,
    pub schema: Schema<'a>,
}

impl<'a> Schema<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self::within(root, vec![root])
    }

    fn within(root: &'a Value, mut branches: Vec<&'a Value>) -> Self {
        let mut next = 0;
        while let Some(&branch) = branches.get(next).filter(|_| next < MAX_BRANCHES) {
            let pointer = str_of(&branch["$ref"]).strip_prefix('#');
            branches.extend(pointer.and_then(|pointer| root.pointer(pointer)));
            for keyword in ["anyOf", "oneOf", "allOf"] {
                branches.extend(items_of(&branch[keyword]).iter().take(MAX_BRANCHES));
            }
            next += 1;
        }
        Self { root, branches }
    }

    fn all(&self, keyword: &str) -> Vec<&'a Value> {
        let values = self
            .branches
            .iter()
            .filter_map(|branch| branch.get(keyword));
        values.collect()
    }

    /// The first branch's value for a keyword, or null.
    pub fn get(&self, keyword: &str) -> &'a Value {
        self.all(keyword).first().copied().unwrap_or(&Value::Null)
    }

    pub fn items(&self) -> Self {
        Self::within(self.root, self.all("items"))
    }

    /// The schema of properties that are not listed, unless those are likely to be mistakes.
    pub fn others(&self) -> Option<Self> {
        let others = self.get("additionalProperties");
        let is_open = match others {
            Value::Null => self.get("properties").is_null(),
            others => *others != false,
        };
        (is_open || !self.get("patternProperties").is_null())
            .then(|| Self::within(self.root, vec![others]))
    }

    /// The required properties in the server's order, and then the others by name.
    pub fn properties(&self) -> Vec<Property<'a>> {
        // What only one alternative requires is not required.
        let mut required = Vec::new();
        for branch in &self.branches {
            required.extend(items_of(&branch["required"]).iter().map(str_of));
            if branch.get("anyOf").or(branch.get("oneOf")).is_some() {
                break;
            }
        }
        let maps = self.all("properties");
        let listed = maps.iter().filter_map(|map| map.as_object()).flatten();
        let names = (required.iter().copied()).chain(listed.map(|(name, _)| name.as_str()));
        let mut seen = serde_json::Map::new();
        let mut properties = Vec::new();
        for (index, name) in names.enumerate() {
            if seen.insert(name.into(), Value::Null).is_none() {
                let branches = maps.iter().filter_map(|map| map.get(name)).collect();
                properties.push(Property {
                    name,
                    is_required: index < required.len(),
                    schema: Self::within(self.root, branches),
                });
            }
        }
        properties
    }

    /// The values that the schema lists, each with its title or else itself. Empty if it takes more.
    pub fn choices(&self) -> Vec<(&'a Value, String)> {
        let mut choices = Vec::new();
        let is_titled = |branch: &Value| {
            !items_of(&branch["oneOf"]).is_empty() || !items_of(&branch["anyOf"]).is_empty()
        };
        for &branch in &self.branches {
            let label =
                |value, title: &Value| title.as_str().map_or_else(|| bare(value), String::from);
            if let Some(value) = branch.get("const") {
                choices.push((value, label(value, &branch["title"])));
            } else if let Some(values) = branch["enum"].as_array() {
                for (index, value) in values.iter().enumerate() {
                    choices.push((value, label(value, &branch["enumNames"][index])));
                }
            } else if branch.get("type").is_some_and(|kind| kind != "null") && !is_titled(branch) {
                return Vec::new();
            }
        }
        choices
    }

    /// The names of the types that it takes. Empty if it does not say.
    pub fn types(&self) -> Vec<&'a str> {
        let mut types = Vec::new();
        let mut add = |name| {
            if !types.contains(&name) && types.len() < MAX_BRANCHES {
                types.push(name);
            }
        };
        for kind in self.all("type") {
            (items_of(kind).iter().chain([kind]))
                .filter_map(Value::as_str)
                .for_each(&mut add);
        }
        for (value, _) in self.choices() {
            add(type_of(value));
        }
        types
    }

    pub fn is_base64(&self) -> bool {
        str_of(self.get("contentEncoding")).eq_ignore_ascii_case("base64")
            || matches!(str_of(self.get("format")), "byte" | "base64")
    }

    /// The type in a few words, such as `integer 0..100` or `[{name: string}]`.
    pub fn describe(&self) -> String {
        let mut text = String::new();
        self.write(&mut text);
        text
    }

    fn write(&self, text: &mut String) {
        let (choices, types) = (self.choices(), self.types());
        let words = match choices.is_empty() {
            true if types.is_empty() => vec!["any".into()],
            true => Vec::from_iter(types.iter().map(|&name| String::from(name))),
            false => Vec::from_iter(choices.iter().map(|(value, _)| bare(value))),
        };
        for (index, word) in words.iter().enumerate() {
            text.push_str(if index == 0 { "" } else { "|" });
            if text.len() > MAX_DESCRIPTION {
                return text.push_str("...");
            }
            match word.as_str() {
                _ if !choices.is_empty() => text.push_str(word),
                "string" if self.is_base64() => text.push_str("base64"),
                "array" => {
                    text.push('[');
                    self.items().write(text);
                    text.push(']');
                }
                "object" if self.get("properties").is_object() => self.write_object(text),
                "integer" | "number" => {
                    // The limits of a 32-bit type or a wider one are noise.
                    let [least, most] = ["minimum", "maximum"].map(|keyword| {
                        let limit = self.get(keyword);
                        let is_narrow = limit.as_f64().is_some_and(|limit| limit.abs() < 2e9);
                        if is_narrow {
                            limit.to_string()
                        } else {
                            String::new()
                        }
                    });
                    text.push_str(word);
                    if !(least.is_empty() && most.is_empty()) {
                        text.push_str(&format!(" {least}..{most}"));
                    }
                }
                _ => text.push_str(word),
            }
        }
    }

    fn write_object(&self, text: &mut String) {
        text.push('{');
        for (index, property) in self.properties().iter().enumerate() {
            text.push_str(if index == 0 { "" } else { ", " });
            if text.len() > MAX_DESCRIPTION {
                text.push_str("...");
                break;
            }
            text.push_str(property.name);
            text.push_str(if property.is_required { ": " } else { "?: " });
            property.schema.write(text);
        }
        text.push('}');
    }

    /// The properties as a command line gives them, each after a space.
    pub fn usage(&self) -> String {
        let word = |property: &Property<'_>| match property.is_required {
            true => format!(" {}=<{}>", property.name, property.schema.describe()),
            false => format!(" [{}=<{}>]", property.name, property.schema.describe()),
        };
        self.properties().iter().map(word).collect()
    }
}

pub fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
