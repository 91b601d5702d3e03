//! The validator agrees with the deserializer, and with the `jsonschema` crate on the schema that
//! is listed.

use picomcp::json::{self, Base64, Value};
use picomcp::{Describe, Tools};
use serde::Deserialize;
use std::collections::HashSet;
use std::sync::LazyLock;

/// Declares the fields as a struct, which serde reads, and as a tool's own, which the derive reads.
macro_rules! both_ways {
    ($name:ident, $tool:ident, $($(#[$attribute:meta])* $field:ident: $type:ty,)*) => {
        #[derive(Describe, Deserialize, Debug, PartialEq)]
        struct $name<'a> {
            $($(#[$attribute])* $field: $type,)*
        }

        #[derive(Tools)]
        enum $tool<'a> {
            Run { $($(#[$attribute])* $field: $type,)* },
        }

        impl<'a> $name<'a> {
            /// Whether `value` is valid, in which case both ways must read the same from it.
            fn accepts(value: Value<'a>) -> bool {
                if let Err(violation) = Self::SCHEMA.validate(value) {
                    assert!(!violation.to_string().is_empty());
                    return false;
                }
                let $tool::Run { $($field),* } = $tool::parse("run", value).expect("valid, but not read");
                assert_eq!(value.deserialize(), Ok(Self { $($field),* }));
                true
            }
        }
    };
}

both_ways! {
    Limited, LimitedTool,
    #[schema(range = -3..7)] small: i8,
    wide: Option<u32>,
    #[schema(range = -1.5..=2.25)] ratio: Option<f64>,
    #[serde(borrow)] #[schema(length = 1..=3)] code: Option<&'a str>,
    #[schema(length = 1..=3)] steps: Option<Vec<Step>>,
    #[schema(items(range = 1..))] pair: Option<[u8; 2]>,
}

// Limited by the types alone, so that whatever deserializes is valid.
both_ways! {
    Free, FreeTool,
    huge: Option<u64>,
    least: Option<i64>,
    single: Option<f32>,
    double: Option<f64>,
    #[serde(borrow)] code: Option<&'a str>,
    label: Option<heapless::String<4>>,
    data: Option<Base64<50>>,
    list: Option<heapless::Vec<[i16; 2], 2>>,
    steps: Option<heapless::Vec<Step, 2>>,
}

#[derive(Describe, Deserialize, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
struct Step {
    on: bool,
    #[serde(default)]
    mode: Mode,
}

#[derive(Describe, Deserialize, Default, Debug, PartialEq)]
enum Mode {
    #[default]
    A,
    Ab,
}

static ORACLE: LazyLock<jsonschema::Validator> = LazyLock::new(|| {
    jsonschema::validator_for(&Limited::SCHEMA.to_string().parse().unwrap()).unwrap()
});

pub fn check(input: &[u8]) {
    let mut buffer = input.to_vec();
    let Ok(value) = json::parse(&mut buffer) else {
        return;
    };
    assert_eq!(Free::accepts(value), value.deserialize::<Free>().is_ok());

    let is_valid = Limited::accepts(value);
    if survives_serde_json(value) && !crate::misleads_serde_json(input) {
        let mut tree: serde_json::Value = serde_json::from_slice(input).unwrap();
        // The one stated difference: `null` for an `Option` counts as absent.
        if let Some(members) = tree.as_object_mut() {
            members.retain(|_, value| !value.is_null());
        }
        assert_eq!(is_valid, ORACLE.is_valid(&tree));
    }
}

/// Whether a tree of maps and `f64`s loses nothing of `value` that a schema could tell.
fn survives_serde_json(value: Value<'_>) -> bool {
    if let Some(number) = value.as_number() {
        let (digits, exponent) = number
            .as_str()
            .split_once(['e', 'E'])
            .unwrap_or((number.as_str(), ""));
        return digits.len() <= 15 && exponent.trim_start_matches(['+', '-']).len() <= 2;
    }
    let mut names = HashSet::new();
    let mut members = value.as_object().into_iter().flatten();
    members.all(|(name, value)| names.insert(name) && survives_serde_json(value))
        && value
            .as_array()
            .into_iter()
            .flatten()
            .all(survives_serde_json)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        r#"{"small":6}"#,
        r#"{"small":-3.0,"wide":4294967295,"ratio":2.25,"code":"é\n😀","pair":[1,255],"other":[{}]}"#,
        r#"{"steps":[{"on":true,"mode":"Ab"},{"on":false}],"small":0e1,"wide":null}"#,
        r#"{"huge":18446744073709551615,"least":-9223372036854775808,"small":1}"#,
        r#"{"single":3.4028235e38,"double":1.7976931348623157e308,"small":1}"#,
        r#"{"label":"\u00e9ab","data":"AQIDAQ==","list":[[-32768,32767],[1e2,0]],"small":1}"#,
    ];
    for seed in seeds {
        let mut buffer = seed.as_bytes().to_vec();
        let value = json::parse(&mut buffer).unwrap();
        assert!(Limited::accepts(value) && Free::accepts(value), "{seed}");
    }
    seeds.map(Vec::from).into()
}
