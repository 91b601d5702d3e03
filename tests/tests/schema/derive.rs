//! `#[derive(Describe)]` says what serde does.

use crate::{emitted, parsed, verdict};
use picomcp::Describe;
use picomcp::json::{self, Base64};
use serde::{Deserialize, Serialize};
use serde_json::json;

/// How fast.
#[derive(Describe, Deserialize, Serialize, Default, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Speed {
    /// Saves power.
    VerySlow,
    #[default]
    #[serde(rename = "max")]
    Fast,
    #[serde(skip_deserializing)]
    Stalled,
}

/// A share of the whole.
#[derive(Describe, Deserialize, Debug, PartialEq)]
struct Percent(#[schema(range = ..=100)] u8);

const HIGHEST_PIN: u8 = 30;

fn fifty() -> u32 {
    50
}

#[derive(Describe, Deserialize, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Motor<'a> {
    /// A "quoted" name.
    ///
    ///   Indented.
    #[schema(title = "Name", length = 1.., format = "email", header = "Owner")]
    r#ref: &'a str,
    #[schema(items(range = 2..HIGHEST_PIN), length = 1..)]
    drive_pins: heapless::Vec<u8, 4>,
    duty: Percent,
    #[serde(default)]
    speed: Speed,
    #[serde(default = "fifty", rename = "ms")]
    #[schema(default = 50, range = 1..=3_000_000_000)]
    ramp: u32,
    #[schema(default = -1, range = -1..=1.5)]
    trim: Option<f64>,
    #[serde(default)]
    blob: Base64<4>,
    #[serde(default)]
    notes: Vec<String>,
    #[serde(skip)]
    cache: (),
}

#[test]
fn attributes_show_in_the_schema() {
    let expected = json!({
        "type": "object",
        "properties": {
            "ref": {
                "type": "string", "minLength": 1, "description": "A \"quoted\" name.\n\n  Indented.",
                "title": "Name", "format": "email", "x-mcp-header": "Owner",
            },
            "drivePins": {
                "type": "array", "minItems": 1, "maxItems": 4,
                "items": {"type": "integer", "minimum": 2, "maximum": 29},
            },
            "duty": {"type": "integer", "minimum": 0, "maximum": 100, "description": "A share of the whole."},
            "speed": {
                "type": "string", "enum": ["very-slow", "max"], "default": "max",
                "description": "How fast.\n- very-slow: Saves power.",
            },
            "ms": {"type": "integer", "minimum": 1, "maximum": 3_000_000_000u32, "default": 50},
            "trim": {"type": "number", "minimum": -1.0, "maximum": 1.5, "default": -1.0},
            "blob": {"type": "string", "contentEncoding": "base64", "maxLength": 8, "default": ""},
            "notes": {"type": "array", "items": {"type": "string"}, "default": []},
        },
        "required": ["ref", "drivePins", "duty"],
    });
    assert_eq!(emitted(Motor::SCHEMA), expected);

    let least = r#"{"ref":"a","drivePins":[2],"duty":7}"#;
    assert_eq!(verdict(Motor::SCHEMA, least), Ok(()));
    let motor: Motor = parsed(least).deserialize().unwrap();
    assert_eq!(
        (motor.speed, motor.ramp, motor.duty),
        (Speed::Fast, 50, Percent(7))
    );
}

#[test]
fn each_type_has_a_flat_schema() {
    #[derive(Describe)]
    #[expect(dead_code)]
    struct Inner {
        on: bool,
    }
    #[derive(Describe)]
    struct Outer {
        first: Inner,
        second: Option<Inner>,
    }
    let flag = json!({"type": "boolean"});
    let inner = json!({"type": "object", "properties": {"on": flag}, "required": ["on"]});
    #[rustfmt::skip]
    let cases = [
        (bool::SCHEMA, flag.clone()),
        (u32::SCHEMA, json!({"type": "integer", "minimum": 0, "maximum": u32::MAX})),
        (i16::SCHEMA, json!({"type": "integer", "minimum": -32768, "maximum": 32767})),
        (f32::SCHEMA, json!({"type": "number"})),
        (f64::SCHEMA, json!({"type": "number"})),
        (<&str>::SCHEMA, json!({"type": "string"})),
        (String::SCHEMA, json!({"type": "string"})),
        (heapless::String::<8>::SCHEMA, json!({"type": "string", "maxLength": 8})),
        (Base64::<3>::SCHEMA, json!({"type": "string", "contentEncoding": "base64", "maxLength": 4})),
        (<[bool; 2]>::SCHEMA, json!({"type": "array", "items": flag, "minItems": 2, "maxItems": 2})),
        (heapless::Vec::<bool, 2>::SCHEMA, json!({"type": "array", "items": flag, "maxItems": 2})),
        (Vec::<bool>::SCHEMA, json!({"type": "array", "items": flag})),
        (Outer::SCHEMA, json!({"type": "object", "properties": {"first": inner, "second": inner}, "required": ["first"]})),
    ];
    for (schema, expected) in cases {
        assert_eq!(emitted(schema), expected);
    }
}

#[test]
fn the_ends_of_64_bit_types_are_left_out() {
    assert_eq!(
        emitted(u64::SCHEMA),
        json!({"type": "integer", "minimum": 0})
    );
    assert_eq!(emitted(i64::SCHEMA), json!({"type": "integer"}));
    assert_eq!(
        emitted(i32::SCHEMA),
        json!({"type": "integer", "minimum": i32::MIN, "maximum": i32::MAX})
    );
}

#[test]
fn a_default_on_the_struct_makes_every_field_optional() {
    #[derive(Describe, Deserialize, Default)]
    #[serde(default, deny_unknown_fields)]
    struct Settings {
        on: bool,
    }
    let expected = json!({"type": "object", "properties": {"on": {"type": "boolean"}}, "additionalProperties": false});
    assert_eq!(emitted(Settings::SCHEMA), expected);
    assert!(!parsed("{}").deserialize::<Settings>().unwrap().on);
}

#[test]
fn every_renaming_rule_gives_the_names_that_serde_gives() {
    macro_rules! rules {
        ($($rule:literal)*) => {$({
            #[derive(Describe, Serialize)]
            #[serde(rename_all = $rule)]
            struct Fields {
                i2c_bus_0: Variants,
                _x: bool,
                r#type: bool,
            }
            #[derive(Describe, Serialize)]
            #[serde(rename_all = $rule)]
            enum Variants {
                ReadADC2Now,
            }
            let written = serde_json::to_string(&Fields { i2c_bus_0: Variants::ReadADC2Now, _x: true, r#type: true }).unwrap();
            assert_eq!(verdict(Fields::SCHEMA, &written), Ok(()), $rule);
        })*};
    }
    rules!("lowercase" "UPPERCASE" "PascalCase" "camelCase" "snake_case" "SCREAMING_SNAKE_CASE" "kebab-case" "SCREAMING-KEBAB-CASE");
}

#[derive(Describe, Serialize)]
#[serde(deny_unknown_fields)]
struct Report<'a, T, const N: usize> {
    #[schema(range = 0..=10)]
    level: u8,
    #[serde(rename(serialize = "out", deserialize = "in"))]
    samples: &'a [T],
    #[serde(skip_serializing_if = "str::is_empty")]
    note: &'a str,
    fault: Option<Speed>,
    #[serde(skip_serializing)]
    _secret: bool,
    name: Name<N>,
}

#[derive(Describe, Serialize)]
#[serde(transparent)]
struct Name<const N: usize> {
    text: heapless::String<N>,
}

#[test]
fn every_result_fits_the_output_schema() {
    let schema = emitted(Report::<f32, 3>::OUTPUT_SCHEMA);
    assert_eq!(schema["required"], json!(["level", "out", "name"]));
    assert_eq!(
        schema["properties"]["name"],
        json!({"type": "string", "maxLength": 3})
    );
    for (level, note, fault) in [(0, "", None), (255, "hot", Some(Speed::Stalled))] {
        let name = Name::<3> {
            text: "abc".try_into().unwrap(),
        };
        let report = Report {
            level,
            samples: &[1.5f32],
            note,
            fault,
            _secret: true,
            name,
        };
        let mut buffer = [0; 128];
        let length = json::to_slice(&report, &mut buffer).unwrap();
        jsonschema::validate(&schema, &serde_json::from_slice(&buffer[..length]).unwrap()).unwrap();
    }
    let input = emitted(Report::<f32, 3>::SCHEMA);
    assert_eq!(
        input["required"],
        json!(["level", "in", "note", "_secret", "name"])
    );
}
