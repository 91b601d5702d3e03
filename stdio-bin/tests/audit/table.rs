//! `picomcp deprecations` and `--version`.

use picomcp::lifecycle::{DEPRECATED, REMOVED};
use serde_json::{Value, json};

use crate::{run, text};

#[test]
fn both_forms_hold_every_row() {
    let plain = run(&["deprecations"], "").stdout;
    let table: Value =
        serde_json::from_slice(&run(&["deprecations", "--json"], "").stdout).unwrap();
    let deprecated = DEPRECATED.iter().map(|row| {
        json!({
            "feature": row.feature(), "title": row.title(), "status": "deprecated",
            "proposal": row.proposal(), "deprecatedIn": row.deprecated_in(),
            "earliestRemoval": row.earliest_removal(),
            "earliestRemovalDate": row.earliest_removal_date(), "migration": row.migration(),
        })
    });
    let removed = REMOVED.iter().map(|row| {
        json!({
            "feature": row.feature(), "title": row.title(), "status": "removed",
            "proposal": row.proposal(), "removedIn": "2026-07-28", "migration": row.migration(),
        })
    });
    let (deprecated, removed): (Vec<_>, Vec<_>) = (deprecated.collect(), removed.collect());
    assert_eq!(table, json!({"deprecated": deprecated, "removed": removed}));
    for row in deprecated.iter().chain(&removed) {
        for key in ["title", "proposal", "earliestRemoval", "migration"] {
            assert!(
                row[key]
                    .as_str()
                    .is_none_or(|value| text(&plain).contains(value)),
                "{row}"
            );
        }
    }
}

#[test]
fn version_names_the_features_compiled_in() {
    let output = run(&["--version"], "").stdout;
    let (version, features) = text(&output)
        .split_once("\ndeprecated features compiled in: ")
        .unwrap();
    assert_eq!(version, concat!("picomcp ", env!("CARGO_PKG_VERSION")));
    assert_eq!(
        features == "none\n",
        picomcp::lifecycle::COMPILED_IN.is_empty()
    );
    for row in DEPRECATED {
        assert_eq!(features.contains(row.feature()), row.is_compiled_in());
    }
}
