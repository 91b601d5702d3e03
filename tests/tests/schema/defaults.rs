//! No default takes a value outside its range to a handler.

use crate::{emitted, parsed, verdict};
use picomcp::{Describe, Tools};
use serde::Deserialize;
use serde_json::json;

#[derive(Describe, Deserialize, Default, Debug, PartialEq)]
struct Level(#[schema(range = 1..=10)] u8);

fn zero() -> u8 {
    0
}

fn five() -> u8 {
    5
}

#[test]
fn a_field_whose_default_does_not_fit_is_required() {
    #[derive(Describe, Deserialize, Default)]
    #[serde(default, deny_unknown_fields)]
    struct Settings {
        #[schema(range = 1..=10)]
        low: u8,
        #[schema(range = 0..=10)]
        fitting: u8,
        #[schema(length = 1..)]
        name: String,
        level: Level,
        #[serde(default = "zero")]
        #[schema(range = 1..)]
        zero: u8,
        #[serde(default = "five")]
        #[schema(range = 1..)]
        five: u8,
        #[schema(range = 1..)]
        maybe: Option<u8>,
        #[serde(default)]
        #[schema(items(range = 0.5..))]
        pair: [f32; 2],
    }
    let listed = emitted(Settings::SCHEMA);
    assert_eq!(
        listed["required"],
        json!(["low", "name", "level", "zero", "pair"])
    );
    assert_eq!(listed["additionalProperties"], false);
    assert_eq!(
        verdict(Settings::SCHEMA, "{}").unwrap_err(),
        "`low`: missing; expected an integer from 1 to 10"
    );
    let least = r#"{"low": 1, "name": "a", "level": 1, "zero": 1, "pair": [1, 1]}"#;
    assert_eq!(verdict(Settings::SCHEMA, least), Ok(()));
}

#[test]
fn a_written_default_that_fits_is_used() {
    #[derive(Describe, Deserialize)]
    #[serde(default)]
    struct Settings<'a> {
        #[schema(length = 1..)]
        name: &'a str,
        level: Level,
    }
    impl Default for Settings<'_> {
        fn default() -> Self {
            Self {
                name: "a",
                level: Level(3),
            }
        }
    }
    assert!(emitted(Settings::SCHEMA).get("required").is_none());
    assert_eq!(verdict(Settings::SCHEMA, "{}"), Ok(()));
}

#[test]
fn a_generic_or_packed_struct_with_defaults_still_compiles() {
    #[derive(Describe, Deserialize, Default)]
    #[serde(default)]
    struct Wrapped<T> {
        inner: T,
    }
    #[derive(Describe, Default)]
    #[serde(default)]
    #[repr(C, packed)]
    struct Packed {
        #[schema(range = 1..)]
        wide: u32,
    }
    assert_eq!(verdict(Wrapped::<u8>::SCHEMA, "{}"), Ok(()));
    assert!(verdict(Packed::SCHEMA, "{}").is_err());
}

#[test]
fn a_default_on_a_variant_fills_each_field_that_has_one() {
    #[derive(Describe, Deserialize, Debug, PartialEq)]
    enum Pull {
        Up,
    }
    #[derive(Tools, Debug, PartialEq)]
    enum Set<'a> {
        #[serde(default)]
        Go {
            count: u8,
            label: &'a str,
            pull: Pull,
        },
    }
    assert_eq!(
        Set::parse("go", parsed(r#"{"pull": "Up", "count": null}"#)),
        Some(Set::Go {
            count: 0,
            label: "",
            pull: Pull::Up
        })
    );
}
