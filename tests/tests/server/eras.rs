//! Versions, handshakes, and which methods each era has.

use crate::rig::*;
use picomcp::wire::Revision::*;
use picomcp::{Cache, Capability, Icon, Prompt, Resource, Server};
use serde_json::{Value, json};

const EVERYTHING: Server = SERVER
    .resources(&[Resource::new("a://b", "b")])
    .prompts(&[Prompt::new("p")])
    .completions();

fn supported() -> Vec<&'static str> {
    REVISIONS
        .iter()
        .rev()
        .map(|revision| revision.as_str())
        .collect()
}

fn offered(mut capabilities: Value) -> Value {
    if picomcp::lifecycle::LOGGING.is_compiled_in() {
        capabilities["logging"] = json!({});
    }
    capabilities
}

#[test]
fn discovery_advertises_only_what_is_there() {
    let changes = json!({"listChanged": true});
    let resources = with(changes.clone(), "subscribe", true);
    let quiet = |server| Rig::with(server, leak(Default::default()), engine(FRAME, 64));
    #[rustfmt::skip]
    let cases = [
        (quiet(SERVER), json!({"tools": {}})),
        (quiet(EVERYTHING), json!({"tools": {}, "prompts": {}, "resources": {}, "completions": {}})),
        (Rig::new(EVERYTHING), json!({"tools": changes, "prompts": changes, "resources": resources, "completions": {}})),
    ];
    for (mut rig, capabilities) in cases {
        let capabilities = offered(capabilities);
        let expected = json!({"supportedVersions": supported(), "capabilities": capabilities});
        check(
            rig.ask("server/discover", json!({})),
            uncached(MODERN, expected),
        );
        rig.revision = V2025_11_25;
        assert_eq!(rig.initialize("2025-11-25")["capabilities"], capabilities);
    }
}

#[test]
fn the_server_introduces_itself_as_far_as_the_revision_can_read() {
    const DESCRIBED: Server = SERVER
        .title("The \"Rig\"")
        .description("Tests.")
        .website("https://example.com")
        .icons(&[Icon::new("data:,")])
        .instructions("Be\nkind.")
        .cache(Cache::public(60_000));
    let whole = json!({
        "name": "rig", "version": "1.0", "title": "The \"Rig\"", "description": "Tests.",
        "websiteUrl": "https://example.com", "icons": [{"src": "data:,"}],
    });
    let mut rig = Rig::new(DESCRIBED);
    let expected = json!({
        "resultType": "complete", "_meta": {"io.modelcontextprotocol/serverInfo": whole},
        "supportedVersions": "*", "capabilities": "*", "instructions": "Be\nkind.",
        "ttlMs": 60_000, "cacheScope": "public",
    });
    check(
        rig.request("server/discover", json!({}))[0]["result"].take(),
        expected,
    );
    for revision in &REVISIONS[..4] {
        rig.revision = *revision;
        let mut welcome = rig.initialize(revision.as_str());
        let info = welcome["serverInfo"].take();
        assert_eq!(info.get("title").is_some(), *revision >= V2025_06_18);
        assert_eq!(info == whole, *revision >= V2025_11_25);
        let expected = json!({
            "protocolVersion": revision.as_str(), "serverInfo": null, "capabilities": "*",
            "instructions": "Be\nkind.",
        });
        check(welcome, expected);
    }
}

#[test]
fn a_handshake_at_an_unknown_version_is_offered_the_last_legacy_one() {
    let mut rig = Rig::new(SERVER);
    rig.revision = V2025_11_25;
    check(
        rig.ask("initialize", json!({"protocolVersion": 2025})),
        error(-32602, "protocolVersion"),
    );
    assert_eq!(
        rig.ask("initialize", json!({}))["protocolVersion"],
        "2024-11-05"
    );
    for version in ["2031-01-01", "2026-07-28", "2024-10-07", ""] {
        assert_eq!(rig.initialize(version)["protocolVersion"], "2025-11-25");
        rig.check_alive();
    }
}

#[test]
fn a_request_needs_a_version_that_is_served_or_else_a_handshake() {
    let unsupported = |name| {
        let data = json!({"supported": supported(), "requested": name});
        with(error(-32022, "2026-07-28"), "data", data)
    };
    let no_version = with(error(-32602, "initialize"), "data", "*");
    #[rustfmt::skip]
    let cases = [
        (json!({VERSION: "2031-\"1\"", CAPABILITIES: {}}), unsupported("2031-\"1\"")),
        (json!({VERSION: "2025-11-25", CAPABILITIES: {}}), unsupported("2025-11-25")),
        (json!({VERSION: 2026, CAPABILITIES: {}}), error(-32602, VERSION)),
        (json!({VERSION: "2026-07-28"}), error(-32602, CAPABILITIES)),
        (json!({VERSION: "2026-07-28", CAPABILITIES: [1]}), error(-32602, CAPABILITIES)),
        (json!({"progressToken": 1}), no_version.clone()),
        (json!(null), no_version),
    ];
    let mut rig = Rig::new(SERVER);
    rig.revision = V2025_11_25;
    for (meta, expected) in cases {
        check(rig.ask("tools/list", json!({"_meta": meta})), expected);
    }
    check(rig.ask("ping", json!({})), json!({}));
}

#[test]
fn each_era_has_its_own_methods() {
    let params = json!({"uri": "a://b", "protocolVersion": "2025-11-25"});
    for (method, legacy, modern) in [
        ("initialize", None, Some(-32601)),
        ("ping", None, Some(-32601)),
        ("resources/subscribe", None, Some(-32601)),
        ("resources/unsubscribe", None, Some(-32601)),
        ("server/discover", Some(-32602), None),
        ("subscriptions/listen", Some(-32602), Some(-32602)),
        ("tools/list", None, None),
        ("prompts/list", None, None),
        ("resources/list", None, None),
        ("resources/templates/list", None, None),
        ("tasks/get", Some(-32601), Some(-32601)),
        ("elicitation/create", Some(-32601), Some(-32601)),
    ] {
        for (revision, code) in ERAS.into_iter().zip([legacy, modern]) {
            let outcome = Rig::new(EVERYTHING)
                .speaking(revision)
                .ask(method, params.clone());
            assert_eq!(outcome["code"].as_i64(), code, "{method} {revision:?}");
        }
    }
}

#[test]
fn the_methods_of_a_part_that_is_not_offered_are_unknown() {
    let mut rig = Rig::on_engine(engine(FRAME, 64));
    for method in [
        "resources/list",
        "resources/read",
        "prompts/list",
        "prompts/get",
        "completion/complete",
        "subscriptions/listen",
    ] {
        check(rig.ask(method, json!({})), error(-32601, method));
    }
}

#[test]
fn both_eras_share_a_link_and_each_request_knows_its_client() {
    let rig = Rig::new(SERVER).on_call(|reply| {
        let request = reply.request();
        let trace = request.meta("traceparent").and_then(|trace| trace.as_str());
        let (revision, form) = (request.revision(), request.client_can(Capability::Form));
        let (name, principal) = (request.name(), request.principal());
        reply.send(format_args!(
            "{revision:?} {form} {name} {principal} {}",
            trace.unwrap()
        ))
    });
    let mut rig = rig
        .declaring(json!({"elicitation": {}}))
        .speaking(V2025_06_18)
        .declaring(json!({}));
    rig.mcp.engine().set_principal("usb");
    let params = json!({"name": "custom", "_meta": {"traceparent": "00"}});
    let context = |rig: &mut Rig, revision| {
        rig.revision = revision;
        rig.ask("tools/call", params.clone())
    };
    check(
        context(&mut rig, MODERN),
        text("V2026_07_28 false custom usb 00"),
    );
    check(
        context(&mut rig, V2025_06_18),
        text("V2025_06_18 true custom usb 00"),
    );

    let mut rig = rig.speaking(V2024_11_05);
    check(
        context(&mut rig, V2024_11_05),
        text("V2024_11_05 false custom usb 00"),
    );
    rig.reset();
    assert_eq!(context(&mut rig, V2024_11_05)["code"], -32602);
}
