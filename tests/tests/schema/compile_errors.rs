//! What cannot be honoured is a compile error that says what to do.

use std::path::Path;
use std::process::Command;
use std::{fs, iter};

#[test]
fn each_refusal_names_its_cause_at_its_line() {
    expect_errors(include_str!("refused/syntax.rs"));
    expect_errors(include_str!("refused/constants.rs"));
}

/// Checks `source` as a crate. Each `// error:` comment in it gives part of a message.
///
/// Snapshots would differ between machines, as rustc's notes quote the standard library where its
/// source is installed. trybuild would also build every dependency of this package a second time.
fn expect_errors(source: &str) {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("unfit");
    let core = serde_json::json!(workspace.join("core"));
    let manifest = format!(
        "[workspace]\n[package]\nname = 'unfit'\nedition = '2024'\n[lib]\npath = 'unfit.rs'\n\
         [dependencies]\npicomcp.path = {core}\nheapless = '0.9'\nserde = {{ version = '1', default-features = false }}\n"
    );
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::write(package.join("unfit.rs"), source).unwrap();
    fs::copy(workspace.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let output = Command::new(env!("CARGO"))
        .args([
            "check",
            "--offline",
            "--color=never",
            "--message-format=short",
            "--target-dir=target",
        ])
        .env_remove("RUSTC_WORKSPACE_WRAPPER") // Clippy would add its own errors.
        .current_dir(&package)
        .output()
        .unwrap();

    let report = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success(), "{report}");
    let mut errors: Vec<_> = report
        .lines()
        .filter(|line| line.contains(": error"))
        .collect();
    for (number, line) in iter::zip(1.., source.lines()) {
        let Some((_, message)) = line.split_once("// error: ") else {
            continue;
        };
        let place = format!("unfit.rs:{number}:");
        // An error from inside a generic implementation points there, and not at the user's line.
        let is_here = |error: &str| error.starts_with(&place) || !error.starts_with("unfit.rs");
        let before = errors.len();
        errors.retain(|error| !(is_here(error) && error.contains(message)));
        assert!(
            errors.len() < before,
            "line {number} should fail with {message:?}:\n{report}"
        );
    }
    assert!(errors.is_empty(), "unexpected: {errors:#?}");
}
