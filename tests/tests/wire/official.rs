//! The specification's examples and schema, and the frames of the official clients.

use crate::types::{trip, view_of};
use picomcp::wire::Message;
use picomcp_tests::test_data;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const DEPRECATED: bool = cfg!(feature = "deprecated");

fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
#[ignore = "reads PICOMCP_TEST_DATA"]
fn examples_make_the_round_trip_through_typed_fields() {
    let (mut equal, mut without_a_view, mut untyped) = (0, 0, Vec::new());
    for folder in entries(&test_data("spec/2026-07-28/examples")) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        for file in entries(&folder) {
            let Some(view) = view_of(name) else {
                without_a_view += 1;
                continue;
            };
            let text = fs::read_to_string(&file).unwrap();
            let trip = view(&text);
            assert_eq!(trip.emitted, text.parse::<Value>().unwrap(), "{file:?}");
            untyped.extend(trip.untyped.iter().map(|member| format!("{name} {member}")));
            equal += 1;
        }
    }
    assert_eq!(
        (equal, without_a_view),
        if DEPRECATED { (129, 0) } else { (111, 18) }
    );
    let expected: &[&str] = if DEPRECATED {
        // The schema gives this request no id, and this error's data no type.
        &["ListRootsRequest id", "MethodNotFoundError Other"]
    } else {
        &[
            "ClientCapabilities roots",
            "ClientCapabilities sampling",
            "ClientCapabilities sampling",
            "ClientCapabilities sampling",
            "InputRequests Other",
            "InputRequiredResult Other",
            "InputResponses Other",
            "MethodNotFoundError Other",
            "ServerCapabilities logging",
        ]
    };
    assert_eq!(untyped, expected);
}

#[test]
#[ignore = "reads PICOMCP_TEST_DATA"]
fn every_member_of_the_schema_has_a_field() {
    let text = fs::read_to_string(test_data("spec/2026-07-28/schema.json")).unwrap();
    let definitions = &text.parse::<Value>().unwrap()["$defs"];
    let (mut types, mut untyped) = (0, BTreeSet::new());
    for name in definitions.as_object().unwrap().keys() {
        let Some(view) = view_of(name) else { continue };
        types += 1;
        for turn in 0..16 {
            let value = crate::sample::sample(definitions, &json!({"$ref": name}), turn);
            let trip = view(&value.to_string());
            assert_eq!(trip.emitted, value, "{name}");
            // The data of most errors has no type.
            if !name.ends_with("Error") {
                untyped.extend(trip.untyped);
            }
        }
    }
    assert_eq!(types, if DEPRECATED { 99 } else { 87 });
    let expected: &[&str] = if DEPRECATED {
        &[]
    } else {
        &[
            "Other",
            "io.modelcontextprotocol/logLevel",
            "logging",
            "roots",
        ]
    };
    assert_eq!(Vec::from_iter(untyped), expected);
}

#[test]
#[ignore = "reads PICOMCP_TEST_DATA"]
fn frames_of_the_official_clients_make_the_round_trip() {
    let (mut frames, mut untyped) = (0, Vec::new());
    for file in entries(&test_data("client-frames")) {
        for line in fs::read_to_string(&file).unwrap().split_terminator('\n') {
            let trip = trip::<Message>(line);
            let frame: Value = line.parse().unwrap();
            assert_eq!(trip.emitted, frame);
            if trip.untyped.iter().any(|member| member == "Other") {
                untyped.push(frame["method"].clone());
            }
            frames += 1;
        }
    }
    assert_eq!(frames, 85);
    assert_eq!(untyped, ["initialize", "notifications/initialized"]);
}
