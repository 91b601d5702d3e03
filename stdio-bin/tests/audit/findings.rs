//! What is, and what is not, a finding.

use std::collections::BTreeSet;

use picomcp::lifecycle::{DEPRECATED, REMOVED};

use crate::{brief, report};

/// Each case is `= findings`, then its capture. `$` stands for the reserved prefix of `_meta` keys.
const CASES: &str = include_str!("cases.txt");

fn cases() -> impl Iterator<Item = (&'static str, String)> {
    CASES.split("\n=").skip(1).map(|case| {
        let (expected, capture) = case.split_once('\n').unwrap();
        (
            expected.trim(),
            capture.replace('$', "io.modelcontextprotocol/"),
        )
    })
}

#[test]
fn each_case_yields_exactly_its_findings() {
    for (expected, capture) in cases() {
        let report = report(&capture);
        assert_eq!(brief(&report), expected, "{capture}");
        assert!(report["unreadable"].is_null(), "{capture}");
    }
}

#[test]
fn the_cases_cover_every_row_but_those_of_http_headers() {
    let found: BTreeSet<_> = cases()
        .flat_map(|(expected, _)| expected.split(", "))
        .filter_map(|finding| finding.split(' ').next())
        .collect();
    let unseen: Vec<_> = (DEPRECATED.iter().map(|row| row.feature()))
        .chain(REMOVED.iter().map(|row| row.feature()))
        .filter(|feature| !found.contains(feature))
        .collect();
    assert_eq!(
        unseen,
        [
            "dynamic-client-registration",
            "sessions",
            "http-get",
            "sse-resumption"
        ]
    );
}

#[test]
fn every_removed_method_is_found() {
    for row in REMOVED {
        for method in row.methods() {
            let found = brief(&report(format!(r#"{{"method":"{method}"}}"#)));
            assert!(
                found.contains(&format!("{} used 1", row.feature())),
                "{method}: {found}"
            );
        }
    }
}
