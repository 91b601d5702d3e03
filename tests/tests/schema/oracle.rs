//! The validator against the `jsonschema` crate, on seeded random arguments.

use crate::emitted;
use fastrand::Rng;
use picomcp::json::{self, Base64};
use picomcp::{Describe, Tools};
use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Describe, Deserialize, Debug, PartialEq)]
struct Arguments<'a> {
    #[schema(range = -3..7)]
    small: i8,
    wide: Option<u32>,
    #[schema(range = -1.5..=2.25)]
    ratio: Option<f32>,
    #[schema(range = 0.0..)]
    precise: Option<f64>,
    #[serde(borrow)]
    #[schema(length = 1..=3)]
    code: Option<&'a str>,
    label: Option<heapless::String<4>>,
    #[serde(default)]
    steps: heapless::Vec<Step, 2>,
    #[schema(items(range = 1..))]
    pair: Option<[u8; 2]>,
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

/// The same arguments as a variant's own fields, which the derive reads without serde's help.
#[derive(Tools)]
enum Direct<'a> {
    Run {
        small: i8,
        wide: Option<u32>,
        ratio: Option<f32>,
        precise: Option<f64>,
        code: Option<&'a str>,
        label: Option<heapless::String<4>>,
        #[serde(default)]
        steps: heapless::Vec<Step, 2>,
        pair: Option<[u8; 2]>,
    },
}

impl<'a> From<Direct<'a>> for Arguments<'a> {
    #[rustfmt::skip]
    fn from(Direct::Run { small, wide, ratio, precise, code, label, steps, pair }: Direct<'a>) -> Self {
        Self { small, wide, ratio, precise, code, label, steps, pair }
    }
}

/// `value` with `5.0` as `5`, which serde_json needs for an integer.
fn plain(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(name, value)| (name, plain(value)))
            .collect(),
        _ => match value.as_f64() {
            Some(number) if number.fract() == 0.0 => json!(number as i64),
            _ => value.clone(),
        },
    }
}

/// A value that mostly fits `schema`, and often lies just past one of its limits.
fn near(schema: &Value, random: &mut Rng) -> Value {
    if random.u8(..25) == 0 {
        let strays = [
            json!(null),
            json!(1),
            json!(0.5),
            json!("A"),
            json!([]),
            json!({}),
            json!(true),
        ];
        return random.choice(strays).unwrap();
    }
    let limit = |key: &str| schema[key].as_f64();
    match schema["type"].as_str().unwrap() {
        "boolean" => json!(random.bool()),
        kind @ ("integer" | "number") => {
            let ends = [(limit("minimum"), 1.0), (limit("maximum"), -1.0)];
            let (end, inwards) = random.choice(ends).unwrap();
            let step = if kind == "integer" { 1.0 } else { 0.25 };
            let number = end.unwrap_or(1e9) + inwards * step * f64::from(random.i8(-1..8));
            if number.fract() == 0.0 && random.bool() {
                json!(number as i64)
            } else {
                json!(number)
            }
        }
        "string" if schema["enum"].is_array() && random.u8(..8) > 0 => random
            .choice(schema["enum"].as_array().unwrap())
            .unwrap()
            .clone(),
        "string" => json!(
            (0..random.usize(..6))
                .map(|_| random
                    .choice(['a', 'A', 'b', '"', '\n', 'é', '😀'])
                    .unwrap())
                .collect::<String>()
        ),
        "array" => (0..random.choice([0, 1, 2, 2, 2, 2, 3]).unwrap())
            .map(|_| near(&schema["items"], random))
            .collect(),
        _ => {
            let mut members = Map::new();
            for (name, property) in schema["properties"].as_object().unwrap() {
                if random.u8(..10) < if is_required(schema, name) { 9 } else { 4 } {
                    members.insert(name.clone(), near(property, random));
                }
            }
            if random.u8(..10) == 0 {
                members.insert("extra".into(), json!([{"on": 1}]));
            }
            Value::Object(members)
        }
    }
}

fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"]
        .as_array()
        .unwrap()
        .contains(&json!(name))
}

#[test]
fn verdicts_match_and_whatever_is_accepted_deserializes_as_in_serde_json() {
    let schema = emitted(Arguments::SCHEMA);
    jsonschema::meta::validate(&schema).unwrap();
    let oracle = jsonschema::validator_for(&schema).unwrap();
    let mut random = Rng::with_seed(2);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut arguments = near(&schema, &mut random);
        let text = if random.bool() {
            format!("{arguments}")
        } else {
            format!("{arguments:#}")
        };
        // The two stated differences: a `null` for an `Option`, and a capacity in bytes.
        if let Some(members) = arguments.as_object_mut() {
            members.retain(|name, value| !value.is_null() || name == "steps");
        }
        let overflows = arguments["label"]
            .as_str()
            .is_some_and(|label| label.len() > 4);

        let mut buffer = text.clone().into_bytes();
        let value = json::parse(&mut buffer).unwrap();
        let verdict = Arguments::SCHEMA.validate(value);
        assert_eq!(
            verdict.is_ok(),
            oracle.is_valid(&arguments) && !overflows,
            "{text}: {verdict:?}"
        );
        match verdict {
            Ok(()) => {
                let plain = plain(&arguments);
                let expected = Arguments::deserialize(&plain).ok();
                assert!(expected.is_some(), "{text}");
                assert_eq!(value.deserialize().ok(), expected, "{text}");
                assert_eq!(
                    Direct::parse("run", value).map(Into::into),
                    expected,
                    "{text}"
                );
                accepted += 1;
            }
            Err(violation) => assert!(violation.to_string().contains("expected "), "{text}"),
        }
    }
    assert!((3_000..17_000).contains(&accepted), "{accepted}");
}

#[test]
fn integers_base64_and_floats_are_accepted_exactly_when_they_deserialize() {
    fn agree<T: Describe + for<'a> Deserialize<'a>>(text: &str) -> bool {
        let mut buffer = text.as_bytes().to_vec();
        let value = json::parse(&mut buffer).unwrap();
        let fits = T::SCHEMA.validate(value).is_ok();
        assert_eq!(
            fits,
            value.deserialize::<T>().is_ok(),
            "{text} as {}",
            std::any::type_name::<T>()
        );
        fits
    }
    for bits in 0..=65 {
        for number in
            (-2..=2).flat_map(|offset| [(1i128 << bits) + offset, -(1i128 << bits) + offset])
        {
            for text in [
                format!("{number}"),
                format!("{number}.0"),
                format!("{number}e-1"),
                format!("{number}e20"),
                format!("{number}e290"),
            ] {
                for check in [
                    agree::<u8>,
                    agree::<i8>,
                    agree::<u32>,
                    agree::<i32>,
                    agree::<u64>,
                    agree::<i64>,
                    agree::<f32>,
                    agree::<f64>,
                ] {
                    check(&text);
                }
            }
        }
    }
    let mut random = Rng::with_seed(3);
    let mut accepted = 0;
    for _ in 0..10_000 {
        // Around 64 characters, where the validator takes its second piece.
        let mut text = "A".repeat(random.choice([0, 56, 60, 64]).unwrap());
        for _ in 0..random.usize(..4) {
            text += random
                .choice([
                    "AQID", "AQI=", "AQ==", "AR==", "+/+/", "-_-_", "A", "=", " ",
                ])
                .unwrap();
        }
        accepted += usize::from(agree::<Base64<50>>(&format!("\"{text}\"")));
    }
    assert!((1_000..9_000).contains(&accepted), "{accepted}");
}
