//! Schemas from schemars, checked by jsonschema.

use jsonschema::error::{TypeKind, ValidationErrorKind};
use jsonschema::{JsonType, Validator};
use picomcp::Describe;
use picomcp::schema::Schema;
use picomcp::schema::derived::{Generated, generated};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};
use serde::ser::{self, Serialize, Serializer};
use serde_json::Value;
use std::any::TypeId;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

/// A tool's arguments or its result, of any type that has a schemars schema of an object. It needs
/// the feature `schemars`.
///
/// Values are validated against that schema in both directions, patterns included.
///
/// ```
/// use picomcp::Tools;
/// use picomcp_stdio::Schemars;
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Query {
///     #[schemars(regex(pattern = "^[a-z]+$"))]
///     word: String,
/// }
///
/// #[derive(Tools)]
/// enum Dictionary {
///     /// Looks a word up.
///     Define(Schemars<Query>),
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schemars<T>(pub T);

/// `T` as it is read, or else as it is written.
struct Contract<T, const IS_INPUT: bool>(PhantomData<T>);

struct Compiled {
    json: String,
    validator: Result<Validator, String>,
}

impl<T: JsonSchema + 'static, const IS_INPUT: bool> Contract<T, IS_INPUT> {
    /// Made on first use, and kept for the life of the process.
    fn compiled() -> &'static Compiled {
        static ALL: Mutex<BTreeMap<TypeId, &'static Compiled>> = Mutex::new(BTreeMap::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(TypeId::of::<Self>()).or_insert_with(|| {
            // Some hosts reject `$ref`. Only a recursive type still needs it.
            let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
            let settings = if IS_INPUT {
                settings.for_deserialize()
            } else {
                settings.for_serialize()
            };
            let mut schema = settings.into_generator().into_root_schema_for::<T>();
            // MCP wants the first even of a union, and some hosts the second.
            let root = schema.ensure_object();
            root.entry("type").or_insert("object".into());
            root.entry("properties").or_insert(serde_json::json!({}));
            let schema = schema.to_value();
            Box::leak(Box::new(Compiled {
                json: schema.to_string(),
                validator: jsonschema::validator_for(&schema)
                    .map_err(|error| format!("the schema is invalid: {error}")),
            }))
        })
    }

    fn validate(value: &mut Value) -> Result<(), String> {
        let validator = Self::compiled().validator.as_ref()?;
        if validator.is_valid(value) {
            return Ok(());
        }
        if IS_INPUT {
            coerce(validator, value);
        }
        validator
            .validate(value)
            .map_err(|error| match error.instance_path().as_str() {
                "" => error.to_string(),
                // The reason is cut at a fixed length, so a long value must not come before it.
                path => format!("`{}`: {}", &path[1..], error.masked()),
            })
    }
}

/// Reads quoted scalars and `[]` for `{}`, as picomcp's own schemas do.
fn coerce(validator: &Validator, value: &mut Value) {
    let changes = Vec::from_iter(validator.iter_errors(value).filter_map(|error| {
        let ValidationErrorKind::Type { kind } = error.kind() else {
            return None;
        };
        let wants = |wanted| match kind {
            TypeKind::Single(only) => *only == wanted,
            TypeKind::Multiple(any) => any.contains(wanted),
        };
        let meant = match error.instance().as_ref() {
            Value::Array(items) if items.is_empty() => serde_json::json!({}),
            Value::String(text) if text.trim() == text => {
                text.parse().ok().filter(|it: &Value| !it.is_object())?
            }
            _ => return None,
        };
        let is_wanted = match meant {
            Value::Object(_) => wants(JsonType::Object),
            Value::Bool(_) => wants(JsonType::Boolean),
            Value::Number(_) => wants(JsonType::Integer) || wants(JsonType::Number),
            _ => false,
        };
        is_wanted.then(|| (error.instance_path().to_string(), meant))
    }));
    for (path, meant) in changes {
        if let Some(place) = value.pointer_mut(&path) {
            *place = meant;
        }
    }
}

impl<T: JsonSchema + 'static, const IS_INPUT: bool> Generated for Contract<T, IS_INPUT> {
    fn json() -> &'static str {
        &Self::compiled().json
    }
}

impl<T: JsonSchema + 'static> Describe for Schemars<T> {
    const SCHEMA: &'static Schema<'static> = &generated::<Contract<T, true>>();
    const OUTPUT_SCHEMA: &'static Schema<'static> = &generated::<Contract<T, false>>();
}

impl<'de, T: JsonSchema + DeserializeOwned + 'static> Deserialize<'de> for Schemars<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut value = Value::deserialize(deserializer)?;
        Contract::<T, true>::validate(&mut value).map_err(de::Error::custom)?;
        T::deserialize(value).map(Self).map_err(de::Error::custom)
    }
}

impl<T: JsonSchema + Serialize + 'static> Serialize for Schemars<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // By way of text, as `to_value` would widen an `f32` and so add digits.
        let json = serde_json::to_string(&self.0).and_then(|json| json.parse());
        let mut value: Value = json.map_err(ser::Error::custom)?;
        if let Err(fault) = Contract::<T, false>::validate(&mut value) {
            // The client is told only that the value failed to serialize.
            eprintln!("a result does not fit its schema: {fault}");
            return Err(ser::Error::custom(fault));
        }
        value.serialize(serializer)
    }
}
