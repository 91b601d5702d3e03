//! The lifecycle table, against the documentation and the official schemas.

mod forbid;

use std::collections::BTreeSet;

use picomcp::lifecycle::{DEPRECATED, HTTP_SSE, LOGGING, PING, REMOVED, ROOTS, SAMPLING};
use serde_json::Value;

#[test]
fn the_gated_features_have_short_texts_and_one_date() {
    for row in [ROOTS, SAMPLING, LOGGING] {
        assert_eq!(row.earliest_removal_date(), Some("2027-07-28"));
        assert!(row.migration().len() < 70, "{row}");
    }
    assert!(LOGGING.migration().contains("stderr"));
}

#[test]
fn names_are_unique_and_no_text_needs_escaping() {
    let rows: Vec<_> = (DEPRECATED
        .iter()
        .map(|row| (row.feature(), row.to_string())))
    .chain(REMOVED.iter().map(|row| (row.feature(), row.to_string())))
    .collect();
    let names: BTreeSet<_> = rows.iter().map(|(name, _)| name).collect();
    assert_eq!(names.len(), rows.len());
    for (_, line) in &rows {
        assert_eq!(serde_json::to_string(line).unwrap(), format!("\"{line}\""));
    }
}

#[test]
fn rows_display_as_one_line() {
    assert_eq!(
        SAMPLING.to_string(),
        "Sampling is deprecated since MCP 2026-07-28 (SEP-2577) and may be removed from \
         2027-07-28. Call a model provider's API yourself."
    );
    assert!(
        HTTP_SSE
            .to_string()
            .contains("may be removed three months after")
    );
    assert!(
        PING.to_string()
            .starts_with("ping: removed in MCP 2026-07-28. Rely")
    );
}

/// The body of the first table under `heading` in the documentation, without code quotes.
fn documented(heading: &str) -> Vec<String> {
    let page = include_str!("../../../docs/deprecation.md");
    page.lines()
        .skip_while(|line| *line != heading)
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'))
        .skip(2)
        .map(|line| line.replace('`', ""))
        .collect()
}

#[test]
fn the_documentation_shows_the_table() {
    let line = |cells: &[&str]| format!("| {} |", cells.join(" | "));
    let deprecated = DEPRECATED.iter().map(|row| {
        line(&[
            row.title(),
            row.feature(),
            row.proposal(),
            row.deprecated_in(),
            row.earliest_removal(),
            row.migration(),
        ])
    });
    assert_eq!(documented("## Deprecated"), deprecated.collect::<Vec<_>>());
    let removed = REMOVED.iter().map(|row| {
        line(&[
            row.title(),
            row.feature(),
            row.proposal().unwrap_or("-"),
            row.migration(),
        ])
    });
    assert_eq!(
        documented("## Removed in 2026-07-28"),
        removed.collect::<Vec<_>>()
    );
}

fn methods_of(revision: &str) -> BTreeSet<String> {
    let path = picomcp_tests::test_data(&format!("spec/{revision}/schema.json"));
    let schema: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let types = schema["$defs"].as_object().unwrap().values();
    types
        .filter_map(|definition| definition["properties"]["method"]["const"].as_str())
        .map(String::from)
        .collect()
}

#[test]
#[ignore = "needs PICOMCP_TEST_DATA"]
fn the_removed_methods_are_those_that_left_the_schema() {
    let kept_by_the_tasks_extension = ["tasks/get", "tasks/cancel"];
    let listed = REMOVED
        .iter()
        .flat_map(|row| row.methods())
        .chain(&kept_by_the_tasks_extension);
    assert_eq!(
        listed.map(ToString::to_string).collect::<BTreeSet<_>>(),
        &methods_of("2025-11-25") - &methods_of("2026-07-28")
    );
}
