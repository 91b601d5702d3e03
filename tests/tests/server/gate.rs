//! What keeps Roots, Sampling and Logging out, at run time and at compile time.

use crate::rig::*;
use picomcp::lifecycle::{Deprecation, LOGGING, ROOTS, SAMPLING};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROWS: [Deprecation; 3] = [ROOTS, SAMPLING, LOGGING];

fn note(row: &Deprecation) -> String {
    let (title, date) = (row.title(), row.earliest_removal());
    format!(
        "{title} is deprecated (earliest removal {date}). {}",
        row.migration()
    )
}

#[test]
fn their_methods_are_refused_with_the_way_out() {
    let methods = ["roots/list", "sampling/createMessage", "logging/setLevel"];
    for revision in REVISIONS {
        let mut rig = Rig::new(SERVER).speaking(revision);
        for (method, row) in methods.into_iter().zip(ROWS) {
            if method == methods[2] && row.is_compiled_in() && revision.is_legacy() {
                continue;
            }
            let outcome = rig.ask(method, json!({"level": "info"}));
            assert!(
                outcome["message"]
                    .as_str()
                    .unwrap()
                    .contains(row.migration())
            );
            let data = json!({"feature": row.feature(), "earliestRemoval": "2027-07-28", "migration": row.migration()});
            check(outcome, with(error(-32601, "deprecated"), "data", data));
        }
        assert!(rig.warnings.is_empty());
    }
}

#[test]
fn a_client_that_merely_declares_them_is_served_without_a_warning() {
    for revision in REVISIONS {
        let declared = json!({"roots": {"listChanged": true}, "sampling": {"tools": {}}});
        let mut rig = Rig::new(SERVER).declaring(declared).speaking(revision);
        assert!(rig.notify("roots/list_changed", json!({})).is_empty());
        let meta = json!({"io.modelcontextprotocol/logLevel": "debug"});
        let params = json!({"name": "echo", "arguments": {"text": "a"}, "_meta": meta});
        check(rig.ask("tools/call", params), text("a"));
        assert!(rig.warnings.is_empty());
    }
}

fn core() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("core")
}

fn sources(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn every_deprecation_note_is_that_of_the_table() {
    let source = sources(&core().join("src"));
    assert!(!source.contains("#[deprecated]") && !source.contains("#[deprecated ="));
    let string_after = |marker| {
        let rests = source.split(marker).skip(1);
        rests
            .filter(|rest: &&str| !rest.starts_with("note = $"))
            .map(|rest| rest.split('"'))
    };
    let mut count = 0;
    for mut strings in string_after("#[deprecated(") {
        let written = strings.nth(1).unwrap();
        assert!(ROWS.iter().any(|row| note(row) == written), "{written}");
        count += 1;
    }
    // The form that the tables of the wire views use.
    for mut strings in string_after("@[\"deprecated-") {
        let feature = strings.next().unwrap();
        let row = ROWS.iter().find(|row| row.feature() == feature).unwrap();
        assert_eq!(strings.nth(1).unwrap(), note(row));
        count += 1;
    }
    assert!(count >= 20, "only {count} notes were found");
}

/// What the server has for each of `ROWS`, and some of the wire layer.
const API: [&[&str]; 3] = [
    &[
        "Question::roots",
        "Request::roots",
        "Capability::Roots",
        "wire::Root::new(\"\")",
    ],
    &[
        "Question::sample",
        "Request::sample",
        "Capability::Sampling",
        "wire::ModelHint::new()",
    ],
    &[
        "Log::<u8>::new",
        "Server::log_level",
        "wire::LoggingLevel::Info",
    ],
];

/// Checks `lines` as a crate that has `features` of picomcp. Returns whether it compiles, and why.
fn compile(features: &[String], lines: &[String]) -> (bool, String) {
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gate");
    let (path, features) = (json!(core()), json!(features));
    let manifest = format!(
        "[workspace]\n[package]\nname = 'gate'\nedition = '2024'\n[lib]\npath = 'gate.rs'\n\
         [dependencies]\npicomcp = {{ path = {path}, features = {features} }}\n"
    );
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::write(package.join("gate.rs"), lines.join("\n")).unwrap();
    fs::copy(
        core().with_file_name("Cargo.lock"),
        package.join("Cargo.lock"),
    )
    .unwrap();
    // The tests of the derives build the same dependencies there.
    let arguments =
        "check --offline --color=never --message-format=short --target-dir=../unfit/target";
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo
        .args(arguments.split(' '))
        .env_remove("RUSTC_WORKSPACE_WRAPPER") // Clippy may be denying warnings.
        .current_dir(package)
        .output()
        .unwrap();
    (
        output.status.success(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
#[ignore = "checks the crate four times"]
fn the_api_is_absent_when_off_and_warns_when_on() {
    let uses = |items: &[&str]| {
        Vec::from_iter(
            items
                .iter()
                .map(|item| format!("const _: fn() = || _ = picomcp::{item};")),
        )
    };
    let expect = |report: &str, count: usize, kind: &str, text: &str| {
        for number in 1..=count {
            let mut here = report
                .lines()
                .filter(|line| line.starts_with(&format!("gate.rs:{number}:")));
            assert!(
                here.any(|line| line.contains(kind) && line.contains(text)),
                "line {number}:\n{report}"
            );
        }
    };
    for on in [None, Some(0), Some(1), Some(2)] {
        let features =
            Vec::from_iter(on.map(|on: usize| format!("deprecated-{}", ROWS[on].feature())));
        for (index, items) in API.into_iter().enumerate() {
            let (compiles, report) = compile(&features, &uses(items));
            assert_eq!(compiles, on == Some(index), "{report}");
            match compiles {
                true => expect(&report, items.len(), "warning", &note(&ROWS[index])),
                false => expect(&report, items.len(), "error[E0", ""),
            }
        }
        let (compiles, report) = compile(&features, &["picomcp::forbid_deprecated!();".into()]);
        assert_eq!(compiles, on.is_none(), "{report}");
        assert!(
            features
                .iter()
                .all(|name| report.contains(&format!("`{name}` is on")))
        );
    }
}
