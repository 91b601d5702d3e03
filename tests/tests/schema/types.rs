//! Maps, sets, pointers, tuples, any value and enums with data.

use crate::{emitted, parsed, verdict};
use picomcp::json;
use picomcp::{Describe, Tools};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

/// Each of `good` fits, by picomcp and by the listed schema, and is written back as it came. Each
/// of `bad` fits by neither, and gets that message.
#[track_caller]
fn check<T: Describe + Serialize + DeserializeOwned>(good: &[Value], bad: &[(Value, &str)]) {
    let listed = emitted(T::SCHEMA);
    jsonschema::meta::validate(&listed).unwrap();
    for value in good {
        assert_eq!(verdict(T::SCHEMA, &value.to_string()), Ok(()), "{value}");
        assert!(jsonschema::is_valid(&listed, value), "{value} by {listed}");
        assert!(
            jsonschema::is_valid(&emitted(T::OUTPUT_SCHEMA), value),
            "{value}"
        );
        let read: T = parsed(&value.to_string()).deserialize().unwrap();
        assert_eq!(&json!(read), value);
    }
    for (value, message) in bad {
        assert_eq!(
            verdict(T::SCHEMA, &value.to_string()).unwrap_err(),
            *message
        );
        assert!(!jsonschema::is_valid(&listed, value), "{value} by {listed}");
    }
}

#[derive(Describe, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Left,
}

#[derive(Describe, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Circle {
    #[schema(range = 1..=9)]
    radius: u8,
}

#[test]
fn maps_check_their_keys_and_values() {
    check::<HashMap<String, u8>>(
        &[json!({}), json!({"a\n": 1, "b": 2})],
        &[
            (
                json!({"a": 256}),
                "`a`: expected an integer from 0 to 255, got 256",
            ),
            (json!([1]), "expected an object, got an array"),
        ],
    );
    check::<BTreeMap<Side, bool>>(
        &[json!({"Left": true})],
        &[(
            json!({"Up": true}),
            "`Up`: unknown name; expected one of `Left`",
        )],
    );
    check::<BTreeMap<i8, Circle>>(
        &[json!({"-3": {"radius": 1}})],
        &[
            (
                json!({"x": {"radius": 1}}),
                "`x`: unknown name; expected an integer from -128 to 127",
            ),
            (
                json!({"1": {}}),
                "`1.radius`: missing; expected an integer from 1 to 9",
            ),
        ],
    );
    #[derive(Describe, Serialize, Deserialize)]
    struct Few(#[schema(length = 1..=2)] BTreeMap<String, u8>);
    check::<Few>(
        &[json!({"a": 1})],
        &[(
            json!({}),
            "expected an object of 1 to 2 members, got 0 members",
        )],
    );
}

#[test]
fn pointers_sets_and_paths_are_what_they_hold() {
    let not_text = [(json!(1), "expected a string, got 1")];
    check::<PathBuf>(&[json!("/tmp/é")], &not_text);
    check::<Box<str>>(&[json!("a")], &not_text);
    check::<Cow<str>>(&[json!("a")], &not_text);
    let not_flags = [(json!([1]), "`[0]`: expected true or false, got 1")];
    check::<Box<[bool]>>(&[json!([true])], &not_flags);
    check::<BTreeSet<bool>>(&[json!([false, true])], &not_flags);
    check::<HashSet<bool>>(&[json!([true])], &not_flags);
    check::<Box<Circle>>(&[json!({"radius": 9})], &[]);
}

#[test]
fn tuples_and_characters_have_an_exact_length() {
    check::<char>(
        &[json!("😀")],
        &[(
            json!("ab"),
            "expected a string of 1 character, got 2 characters",
        )],
    );
    #[derive(Describe, Serialize, Deserialize)]
    struct Pin(char, #[schema(range = ..=15)] u8);
    let bad = [
        (json!(["A"]), "expected an array of 2 items, got 1 item"),
        (
            json!(["A", 1, 1]),
            "expected an array of 2 items, got 3 items",
        ),
        (
            json!([1, 1]),
            "`[0]`: expected a string of 1 character, got 1",
        ),
    ];
    check::<(char, u8)>(&[json!(["A", 255])], &bad);
    check::<Pin>(&[json!(["A", 15])], &bad);
    check::<Pin>(
        &[],
        &[(
            json!(["A", 16]),
            "`[1]`: expected an integer from 0 to 15, got 16",
        )],
    );
}

#[test]
fn any_value_passes_owned_or_borrowed() {
    check::<Value>(&[json!(null), json!([1, {"a": -1.5}]), json!("x")], &[]);

    #[derive(Describe, Deserialize)]
    struct Entry<'a> {
        #[serde(borrow)]
        value: json::Value<'a>,
    }
    #[derive(Tools)]
    enum Store<'a> {
        Put {
            first: json::Value<'a>,
            more: Vec<Entry<'a>>,
        },
    }
    let text = r#"{"more": [{"value": {"a\n": [1e400]}}], "first": null}"#;
    let Store::Put { first, more } = Store::parse("put", parsed(text)).unwrap();
    assert!(first.is_null());
    assert_eq!(more[0].value.to_string(), r#"{"a\n":[1e400]}"#);
}

macro_rules! shapes {
    ($($attribute:tt)*) => {
        #[derive(Describe, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase", $($attribute)*)]
        enum Shape {
            Dot,
            Circle(Circle),
            #[serde(rename_all = "camelCase")]
            Square {
                #[schema(range = 1..)]
                side_mm: u8,
            },
        }
    };
}

#[test]
fn an_externally_tagged_enum_is_a_name_or_one_member() {
    shapes!();
    check::<Shape>(
        &[
            json!("dot"),
            json!({"circle": {"radius": 1}}),
            json!({"square": {"sideMm": 1}}),
        ],
        &[
            (
                json!({"square": {"sideMm": 0}}),
                "`square.sideMm`: expected an integer from 1 to 255, got 0",
            ),
            (
                json!({"oval": 1}),
                "`oval`: unknown name; expected an object with exactly one of `circle`, `square`",
            ),
            (
                json!({}),
                "expected one of `dot`, or an object with exactly one of `circle`, `square`, got an object",
            ),
        ],
    );
    #[derive(Describe, Serialize, Deserialize)]
    enum Move {
        By(i8, i8),
        To(u8),
    }
    assert!(!Move::SCHEMA.to_string().contains("anyOf"));
    check::<Move>(
        &[json!({"By": [-1, 1]})],
        &[(
            json!({"By": [0, 0], "To": 0}),
            "expected an object with exactly one of `By`, `To`, got an object",
        )],
    );
}

#[test]
fn a_tag_picks_the_variant_whose_faults_are_told() {
    shapes!(tag = "kind");
    check::<Shape>(
        &[
            json!({"kind": "dot"}),
            json!({"radius": 2, "kind": "circle"}),
            json!({"kind": "square", "sideMm": 1}),
        ],
        &[
            (
                json!({"kind": "circle", "radius": 0}),
                "`radius`: expected an integer from 1 to 9, got 0",
            ),
            (
                json!({"kind": "circle", "radius": 1, "x": 1}),
                "`x`: unknown name; expected an object with only `kind`, `radius`",
            ),
            (
                json!({"kind": "oval"}),
                "`kind`: expected one of `dot`, `circle`, `square`, got the string `oval`",
            ),
            (
                json!({}),
                "`kind`: missing; expected one of `dot`, `circle`, `square`",
            ),
            (json!("dot"), "expected an object, got the string `dot`"),
        ],
    );
}

#[test]
fn adjacent_content_is_checked() {
    shapes!(tag = "kind", content = "is");
    check::<Shape>(
        &[
            json!({"kind": "dot"}),
            json!({"kind": "square", "is": {"sideMm": 1}}),
        ],
        &[(
            json!({"kind": "circle"}),
            "`is`: missing; expected an object with only `radius`",
        )],
    );
}

#[test]
fn an_untagged_enum_is_any_of_its_variants() {
    #[derive(Describe, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Size {
        Named(Side),
        Round(Circle),
        Flat { width: u8 },
    }
    check::<Size>(
        &[json!("Left"), json!({"radius": 1}), json!({"width": 0})],
        &[(
            json!({"width": -1}),
            "expected one of `Left`, or an object with only `radius`, or an object, got an object",
        )],
    );
}

#[test]
fn a_large_length_is_enforced_but_not_listed() {
    assert_eq!(emitted(heapless::String::<1999>::SCHEMA)["maxLength"], 1999);
    assert_eq!(
        emitted(heapless::String::<2000>::SCHEMA),
        json!({"type": "string"})
    );
    assert!(
        emitted(json::Base64::<16384>::SCHEMA)
            .get("maxLength")
            .is_none()
    );
    assert!(
        emitted(heapless::Vec::<u8, 2000>::SCHEMA)
            .get("maxItems")
            .is_none()
    );
    assert_eq!(
        verdict(
            heapless::String::<2000>::SCHEMA,
            &json!("x".repeat(2001)).to_string()
        )
        .unwrap_err(),
        "expected a string of at most 2000 characters, got 2001 characters"
    );
}
