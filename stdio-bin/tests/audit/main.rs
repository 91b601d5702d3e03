//! `picomcp audit` and `picomcp deprecations`, through the real binary.

#![cfg(feature = "audit")]

mod capture;
mod findings;
#[cfg(all(feature = "probe", feature = "legacy"))]
mod probe;
#[cfg(unix)]
mod proxy;
mod table;
mod verdict;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

const ROOTS_LIST: &str = r#"{"jsonrpc":"2.0","id":1,"method":"roots/list"}"#;
const LOG: &str = r#"{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"x"}}"#;
const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
const SET_LEVEL: &str = r#"{"jsonrpc":"2.0","id":1,"method":"logging/setLevel"}"#;
const REFUSAL: &str = r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":""}}"#;

fn picomcp(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_picomcp"));
    command
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn run(args: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut child = picomcp(args).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    std::thread::scope(|scope| {
        // Some commands rightly end without reading.
        scope.spawn(move || stdin.write_all(input).is_ok());
        child.wait_with_output().unwrap()
    })
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

fn report(capture: impl AsRef<[u8]>) -> Value {
    let output = run(&["audit", "--json", "-"], capture);
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), ""));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A report's findings in short, such as `roots used 2, ping used 1`.
fn brief(report: &Value) -> String {
    let findings = report["findings"].as_array().unwrap().iter();
    let findings: Vec<_> = findings
        .map(|f| format!("{} {} {}", f["feature"], f["usage"], f["count"]))
        .collect();
    findings.join(", ").replace('"', "")
}
