//! Checks every frame that the server writes against the official schema of its revision,
//! whenever `PICOMCP_TEST_DATA` is set.

use crate::rig::{REVISIONS, VERSION};
use jsonschema::Validator;
use picomcp::wire::Revision::{self, V2025_11_25, V2026_07_28};
use picomcp_tests::test_data;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fs};

const RESULTS: [(&str, &str); 17] = [
    ("completion/complete", "CompleteResult"),
    ("initialize", "InitializeResult"),
    ("logging/setLevel", "EmptyResult"),
    ("ping", "EmptyResult"),
    ("prompts/get", "GetPromptResult"),
    ("prompts/list", "ListPromptsResult"),
    ("resources/list", "ListResourcesResult"),
    ("resources/read", "ReadResourceResult"),
    ("resources/subscribe", "EmptyResult"),
    ("resources/templates/list", "ListResourceTemplatesResult"),
    ("server/discover", "DiscoverResult"),
    ("subscriptions/listen", "SubscriptionsListenResult"),
    // The extension's own schema is not among the data.
    ("tasks/cancel", "Result"),
    ("tasks/get", "Result"),
    ("tasks/update", "Result"),
    ("tools/call", "CallToolResult"),
    ("tools/list", "ListToolsResult"),
];

/// Follows a conversation, to know the revision and type of each frame from the server.
#[derive(Default)]
pub struct Referee {
    line: Vec<u8>,
    /// The method of the request with each id, and whether it was modern.
    requests: HashMap<Value, (String, bool)>,
    /// Whether the request with each progress token was modern.
    tokens: HashMap<Value, bool>,
    session: Option<Revision>,
}

impl Referee {
    pub fn hear_client(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(part);
            if part.ends_with(b"\n") {
                self.end_line();
            }
        }
        if bytes.is_empty() {
            self.end_line();
        }
    }

    pub fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let start = line.iter().position(|&byte| byte == b'{').unwrap_or(0);
        let request: Value = serde_json::from_slice(&line[start..]).unwrap_or_default();
        if let Some(method) = request["method"].as_str() {
            let meta = &request["params"]["_meta"];
            let named = meta[VERSION].as_str().and_then(Revision::from_name);
            let is_modern = meta.get(VERSION).is_some() && !named.is_some_and(Revision::is_legacy);
            self.tokens.insert(meta["progressToken"].clone(), is_modern);
            self.requests
                .insert(request["id"].clone(), (method.into(), is_modern));
        }
    }

    pub fn hear_server(&mut self, frame: &Value) {
        if env::var_os("PICOMCP_TEST_DATA").is_none() {
            return;
        }
        if let Some(name) = frame["result"]["protocolVersion"].as_str() {
            self.session = Revision::from_name(name);
        }
        let request = self.requests.get(&frame["id"]);
        let params = &frame["params"];
        let is_modern = match frame.get("method") {
            None => frame.get("id").is_none() || request.is_none_or(|(_, modern)| *modern),
            Some(_) if params.get("progressToken").is_some() => {
                self.tokens[&params["progressToken"]]
            }
            Some(_) => params.get("_meta").is_some() || self.session.is_none(),
        };
        let revision = match is_modern {
            true => V2026_07_28,
            false => self.session.unwrap_or(V2025_11_25),
        };
        let valid = |name, value| validate(revision, name, value).unwrap();
        valid("JSONRPCMessage", frame);
        if let Some(result) = frame.get("result") {
            let (method, _) = request.expect("a result without a request");
            let method = method.replace("unsubscribe", "subscribe");
            let (_, name) = RESULTS.iter().find(|(known, _)| *known == method).unwrap();
            match result["resultType"].as_str() {
                Some("input_required") => valid("InputRequiredResult", result),
                Some("task") => valid("Result", result),
                _ => valid(name, result),
            }
        } else if let Some(error) = frame.get("error") {
            match error["code"].as_i64().filter(|_| is_modern) {
                Some(-32021) => valid("MissingRequiredClientCapabilityError", frame),
                Some(-32022) => valid("UnsupportedProtocolVersionError", frame),
                _ => {}
            }
        } else if frame.get("id").is_some() {
            valid("ServerRequest", frame);
        } else {
            valid("ServerNotification", frame);
        }
        println!("\nvalid in {}", revision.as_str());
    }
}

fn validate(revision: Revision, name: &'static str, value: &Value) -> Result<(), String> {
    type Cache = HashMap<(Revision, &'static str), Arc<Validator>>;
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let compile = || {
        let path = test_data(&format!("spec/{}/schema.json", revision.as_str()));
        let mut schema: Value = fs::read_to_string(path).unwrap().parse().unwrap();
        let section = schema.get("$defs").map_or("definitions", |_| "$defs");
        schema["allOf"] = json!([{"$ref": format!("#/{section}/{name}")}]);
        Arc::new(jsonschema::validator_for(&schema).unwrap())
    };
    let validator = (CACHE.lock().unwrap().entry((revision, name)))
        .or_insert_with(compile)
        .clone();
    (validator.validate(value)).map_err(|error| format!("{revision:?} {name}: {error}"))
}

/// Runs the other tests again, so that a run without the data cannot pass for one with it.
#[test]
#[ignore = "reads PICOMCP_TEST_DATA"]
fn every_frame_of_the_other_tests_fits_the_schema_of_its_revision() {
    for revision in REVISIONS {
        assert!(validate(revision, "CallToolResult", &json!({"content": [{}]})).is_err());
    }
    let mut rerun = Command::new(env::current_exe().unwrap());
    let output = rerun.arg("--show-output").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    let failures = report.split_once("\nfailures:").unwrap_or_default().1;
    assert!(output.status.success(), "{failures}");
    for revision in REVISIONS.map(Revision::as_str) {
        let count = report.matches(&format!("\nvalid in {revision}\n")).count();
        println!("{count} frames are valid in {revision}");
        assert!(count >= 30, "only {count} frames of {revision}");
    }
}
