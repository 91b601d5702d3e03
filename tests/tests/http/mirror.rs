//! The headers that repeat the body. The engine and `check_headers` must agree on every case.

use crate::request::{Post, VERSION};
use crate::rig::{Rig, SERVER, check_refused};
use picomcp::http::check_headers;
use picomcp::json::{self, Encoder};
use serde_json::{Value, json};

/// The body of the refusal that the check alone gives.
fn checked_alone(request: &Post) -> Option<Value> {
    let mut body = request.body.clone().into_bytes();
    let mismatch =
        check_headers(request.headers(), json::parse(&mut body).unwrap(), &SERVER).err()?;
    let mut buffer = [0; 512];
    let encoded = Encoder::new(&mismatch)
        .next_chunk(&mut buffer)
        .unwrap()
        .unwrap();
    let error: Value = serde_json::from_slice(encoded).unwrap();
    assert_eq!(error["error"]["message"], mismatch.to_string());
    Some(error)
}

#[track_caller]
fn passes(request: Post) {
    assert_eq!(checked_alone(&request), None);
    let frame = Rig::new().ask(request).json();
    assert!(
        frame["result"].is_object() && frame["result"]["isError"] != true,
        "{frame}"
    );
}

#[track_caller]
fn fails(request: Post, cause: &str) {
    let alone = checked_alone(&request);
    assert_eq!(
        Some(check_refused(request, 400, -32020, cause).json()),
        alone
    );
}

fn route(arguments: Value, header: &str, value: &str) -> Post {
    Post::call("route", arguments).add(&format!("mcp-param-{header}"), value)
}

#[test]
fn the_standard_headers_are_required_once_and_exact() {
    let echo = || Post::echo("hi");
    for (header, right, wrong) in [
        (VERSION, "2026-07-28", "2025-11-25"),
        ("Mcp-Method", "tools/call", "TOOLS/CALL"),
        ("Mcp-Name", "echo", "who"),
    ] {
        let name = header.replace("MCP", "Mcp");
        passes(
            echo()
                .without(header)
                .add(&header.to_uppercase(), format!(" {right}\t")),
        );
        fails(echo().without(header), &format!("missing: {name}"));
        fails(
            echo().set(header, wrong),
            &format!("does not match the body: {name}"),
        );
        fails(echo().add(header, right), "repeated");
    }
    fails(
        echo().set("Mcp-Method", "=?base64?dG9vbHMvY2FsbA==?="),
        "Mcp-Method",
    );
    passes(echo().edit("\"echo\"", r#""\u0065cho""#));
}

#[test]
fn the_name_is_that_of_a_prompt_or_the_uri_of_a_resource() {
    let prompt = Post::modern("prompts/get", json!({"name": "hello"}));
    passes(prompt.clone());
    fails(prompt.without("Mcp-Name"), "Mcp-Name");
    let read = Post::modern("resources/read", json!({"uri": "log://é", "name": "decoy"}));
    passes(read.clone().set("Mcp-Name", "=?base64?bG9nOi8vw6k=?="));
    fails(read.clone().set("Mcp-Name", "log://é"), "not ASCII");
    fails(read, "does not match");
}

#[test]
fn strings_match_plainly_or_in_strict_base64() {
    for (text, header) in [
        ("us-west1", "us-west1"),
        ("", ""),
        ("", "=?base64??="),
        ("Hello, 世界", "=?base64?SGVsbG8sIOS4lueVjA==?="),
        (" padded ", "=?base64?IHBhZGRlZCA=?="),
        ("line1\nline2", "=?base64?bGluZTEKbGluZTI=?="),
        ("=?base64?literal?=", "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?="),
        ("=?base64?SGk=", "=?base64?SGk="),
        ("=?BASE64?SGk=?=", "=?BASE64?SGk=?="),
    ] {
        passes(route(json!({"region": text}), "Region", header));
    }
    for (text, header) in [
        ("Hi", "hi"),
        ("Hi", "SGk="),
        ("Hi", "=?base64?SGk?="),
        ("Hi", "=?base64?SGl=?="),
        ("Hi", "=?base64?SGk=SGk=?="),
        ("42", "42.0"),
        (" padded ", " padded "),
        ("=?base64?SGk=?=", "=?base64?SGk=?="),
    ] {
        fails(
            route(json!({"region": text}), "Region", header),
            "match the body: Mcp-Param-Region",
        );
    }
}

#[test]
fn booleans_and_nested_integers_match_by_value() {
    passes(route(json!({"dry": false}), "Dry-Run", "false"));
    fails(
        route(json!({"dry": false}), "Dry-Run", "False"),
        "Mcp-Param-Dry-Run",
    );
    for (floor, header) in [
        (json!(-7), "-7"),
        (json!(42), "42.0"),
        (json!(42.0), "42"),
        (json!(42), "=?base64?NDI=?="),
    ] {
        passes(route(json!({"place": {"floor": floor}}), "Floor", header));
    }
    for header in ["43", "42x", "\"42\"", "42.5", ""] {
        fails(
            route(json!({"place": {"floor": 42}}), "Floor", header),
            "Mcp-Param-Floor",
        );
    }
}

#[test]
fn a_header_goes_with_its_argument_and_only_with_it() {
    passes(Post::call("route", json!({"region": null})));
    passes(route(json!({}), "Unknown", "é"));
    fails(
        Post::call("route", json!({"region": "eu"})),
        "missing: Mcp-Param-Region",
    );
    fails(route(json!({}), "Region", "eu"), "Mcp-Param-Region");
    fails(
        route(json!({"region": null}), "Region", "null"),
        "Mcp-Param-Region",
    );

    let raw = Post::call("raw", json!({"key": "k"}));
    passes(raw.clone().add("Mcp-Param-A&B", "k"));
    fails(raw, "missing: Mcp-Param-A");
}

#[test]
fn a_legacy_request_needs_no_headers_but_cannot_contradict_them() {
    let call = Post::legacy(
        "tools/call",
        json!({"name": "route", "arguments": {"region": "eu"}}),
    );
    passes(call.clone());
    for header in ["Mcp-Method", "Mcp-Name", "Mcp-Param-Region"] {
        fails(call.clone().add(header, "other"), header);
    }
    let unknown = call.set(VERSION, "1999-01-01");
    assert_eq!(
        checked_alone(&unknown),
        Some(Rig::new().ask(unknown).json())
    );
}
