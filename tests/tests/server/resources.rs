//! Resources, templates, cache hints and pagination.

use crate::rig::*;
use picomcp::wire::Revision::*;
use picomcp::{Cache, Contents, Failure, Icon, NotFound, Prompt, Resource, Server, Template, kind};
use serde_json::{Value, json};

const ICONS: &[Icon] = &[Icon::new("data:,a"), Icon::new("data:,b").dark(false)];
const LOG: Resource = Resource::new("dev://log", "log")
    .title("Log")
    .description("Events.")
    .icons(ICONS)
    .mime_type("text/plain")
    .size(1 << 40)
    .cache(Cache::public(500));
const PIN: Template = Template::new("pin://{port}/{number}", "pin")
    .mime_type("x/pin")
    .cache(Cache::private(9));
const DEVICE: Server = SERVER
    .resources(&[LOG, Resource::new("pin://a/0", "reset")])
    .templates(&[PIN, Template::new("file:///{+number}.{port}.txt", "file")]);

fn read(rig: &mut Rig, uri: &str) -> Value {
    rig.ask("resources/read", json!({"uri": uri}))
}

#[test]
fn entries_are_listed_with_what_the_revision_can_read() {
    assert_eq!(
        (LOG.uri(), LOG.name(), PIN.name()),
        ("dev://log", "log", "pin")
    );
    for revision in REVISIONS {
        let mut log = json!({
            "uri": "dev://log", "name": "log", "description": "Events.", "mimeType": "text/plain",
            "size": 1_u64 << 40,
        });
        if revision >= V2025_06_18 {
            log["title"] = "Log".into();
        }
        if revision >= V2025_11_25 {
            log["icons"] = json!([{"src": "data:,a"}, {"src": "data:,b", "theme": "light"}]);
        }
        let mut rig = Rig::new(DEVICE).speaking(revision);
        let list = json!({"resources": [log, {"uri": "pin://a/0", "name": "reset"}]});
        check(
            rig.ask("resources/list", json!({})),
            uncached(revision, list),
        );
        let pin =
            json!({"uriTemplate": "pin://{port}/{number}", "name": "pin", "mimeType": "x/pin"});
        let list = uncached(revision, json!({"resourceTemplates": [pin, "*"]}));
        check(rig.ask("resources/templates/list", json!({})), list);
    }
}

#[test]
fn contents_carry_the_uri_the_type_and_the_cache_hint_of_their_resource() {
    let entry = |name, data| {
        with(
            json!({"uri": "dev://log", "mimeType": "text/plain"}),
            name,
            data,
        )
    };
    #[rustfmt::skip]
    let cases: [(Handler<kind::Read>, _); 8] = [
        (|r| r.send(picomcp::Structured(["a\n"])), json!([entry("text", r#"["a\n"]"#)])),
        (|r| r.send(vec![0xff_u8]), json!([entry("blob", "/w==")])),
        (|r| r.send(vec![Contents::text("a://1", "b")]), json!([{"uri": "a://1", "text": "b"}])),
        (|r| r.send("a\n"), json!([entry("text", "a\n")])),
        (|r| r.send(b"\xff"), json!([entry("blob", "/w==")])),
        (|r| r.send(&b""[..]), json!([entry("blob", "")])),
        (|r| r.stream_text()?.finish(), json!([entry("text", "")])),
        (|r| r.send([Contents::text("a://1", "b"), Contents::blob("a://2", b"c")]), json!([{"uri": "a://1", "text": "b"}, {"uri": "a://2", "blob": "Yw=="}])),
    ];
    for (handler, contents) in cases {
        let plain = json!({"contents": contents});
        let mut rig = Rig::new(DEVICE).on_read(handler);
        let hinted = with(with(plain.clone(), "ttlMs", 500), "cacheScope", "public");
        check(read(&mut rig, "dev://log"), hinted);
        let retry = json!({"uri": "dev://log", "requestState": ""});
        check(
            rig.ask("resources/read", retry),
            uncached(MODERN, plain.clone()),
        );
        check(read(&mut rig.speaking(V2024_11_05), "dev://log"), plain);
    }
}

#[test]
fn a_uri_goes_to_its_resource_or_else_to_the_first_template_that_fits() {
    let mut rig = Rig::new(DEVICE).on_read(|reply| {
        let request = reply.request();
        let value = |name| {
            request
                .variable(name, &mut [0; 8])
                .unwrap_or("-")
                .to_owned()
        };
        reply.send([request.name(), &value("port"), &value("number")].join(" "))
    });
    for (uri, expected) in [
        ("pin://a/0", Some("reset - -")),
        ("pin://a/12", Some("pin a 12")),
        ("pin://%2e%2E%2F/%C3%A9%", Some("pin ../ é%")),
        ("pin://%FF/123456789", Some("pin - -")),
        ("file:///a/b?.c.d.txt", Some("file c.d a/b?")),
        ("pin://a/", None),
        ("pin:///1", None),
        ("pin://a/1/2", None),
        ("pin://a/1#2", None),
        ("file:///a.b.txt!", None),
        ("dev://log/", None),
        ("", None),
    ] {
        let outcome = read(&mut rig, uri);
        assert_eq!(outcome["contents"][0]["text"].as_str(), expected, "{uri}");
        assert_eq!(
            outcome["code"].as_i64(),
            expected.is_none().then_some(-32602)
        );
    }
    let entry = json!({"uri": "pin://b/1", "mimeType": "x/pin", "text": "*"});
    let expected = json!({"contents": [entry], "ttlMs": 9, "cacheScope": "private"});
    check(read(&mut rig, "pin://b/1"), expected);
}

#[test]
fn a_read_that_fails_is_an_error_of_the_revision() {
    for (revision, code) in ERAS.into_iter().zip([-32002, -32602]) {
        let rig = |handler| Rig::new(DEVICE).on_read(handler).speaking(revision);
        for uri in ["pin://z/9", "no://\"such\""] {
            let expected = with(error(code, uri), "data", json!({"uri": uri}));
            check(read(&mut rig(|reply| reply.send(NotFound)), uri), expected);
        }
        let mut failing = rig(|reply| reply.send(Failure("bus \"2\"")));
        check(read(&mut failing, "dev://log"), error(-32603, "bus \"2\""));
        check(
            failing.ask("resources/read", json!({"uri": 1})),
            error(-32602, "uri"),
        );
        check(read(&mut rig(|_| Ok(())), "dev://log"), error(-32603, ""));
    }
}

#[test]
fn lists_are_whole_unless_a_page_size_is_set() {
    const NAMES: [&str; 4] = ["echo", "add", "slow", "custom"];
    let resources = &*leak(NAMES.map(|name| Resource::new("a://b", name)));
    let server = SERVER
        .resources(resources)
        .templates(leak(NAMES.map(|name| Template::new("a://{b}", name))))
        .prompts(leak(NAMES.map(Prompt::new)));
    for (server, method, member) in [
        (server, "tools/list", "tools"),
        (server, "prompts/list", "prompts"),
        (server, "resources/list", "resources"),
        (server, "resources/templates/list", "resourceTemplates"),
        (
            SERVER.list_resources_on_request(),
            "resources/list",
            "resources",
        ),
    ] {
        for (size, revision) in [
            (None, MODERN),
            (Some(1), MODERN),
            (Some(3), V2024_11_05),
            (Some(4), MODERN),
        ] {
            let rig = Rig::new(size.map_or(server, |size| server.page_size(size)));
            let mut rig = rig.speaking(revision).on(move |event| match event {
                Event::ListResources(reply) => reply.send(resources),
                _ => panic!("not a list"),
            });
            let mut cursor = Value::Null;
            for names in NAMES.chunks(size.unwrap_or(4)) {
                let mut page = rig.ask(method, json!({"cursor": cursor}));
                let entries = page[member].as_array().unwrap().iter();
                assert_eq!(
                    Vec::from_iter(entries.map(|entry| &entry["name"])),
                    names.iter().collect::<Vec<_>>()
                );
                cursor = page["nextCursor"].take();
            }
            assert_eq!(cursor, Value::Null);
            for bad in [
                json!("5"),
                json!("-1"),
                json!("x"),
                json!(1),
                json!("9".repeat(30)),
            ] {
                check(
                    rig.ask(method, json!({"cursor": bad})),
                    error(-32602, "cursor"),
                );
            }
        }
    }
}

#[test]
fn a_template_matches_what_its_operators_expand_to() {
    for (pattern, uri, expected) in [
        ("s://find{?x,y}", "s://find?x=a%20b&y=2", Some("a b|2")),
        ("s://find{?x,y}", "s://find?y=2&x=", Some("|2")),
        ("s://find{?x,y}", "s://find?y=/?", Some("-|/?")),
        ("s://find{?x,y}", "s://find", Some("-|-")),
        ("s://find{?x,y}", "s://findx", None),
        ("s://find{?x,y}", "s://find?z=1", None),
        ("s://find{?x}{&y}", "s://find?x=1&y=2", Some("1|2")),
        ("s://find?a=1{&x}", "s://find?a=1&x=2", Some("2|-")),
        ("s://find{?all*}", "s://find?y=1&z=2", Some("-|1")),
        ("s://{x}{?y}", "s://abc?y=1", Some("abc|1")),
        ("s://{x}{?y}", "s://abc", Some("abc|-")),
        ("s://{x}{?y}", "s://?y=1", None),
        ("s://{+x}{?y}", "s://a/b?y=1", Some("a/b|1")),
        ("s://d{/x}", "s://d/a", Some("a|-")),
        ("s://d{/x}", "s://d", Some("-|-")),
        ("s://d{/x}", "s://da", None),
        ("s://d{/x}", "s://d/a/b", None),
        ("s://d{/x,y}", "s://d/a/b", Some("a|b")),
        ("s://d{/x}{/y}", "s://d/a/b", Some("a|b")),
        ("s://d{/x*}{?y}", "s://d/a/b?y=1", Some("a/b|1")),
        ("s://d{/x}/e/{y}", "s://d/e/1", Some("-|1")),
        ("s://d{/x}/e/{y}", "s://d/a/e/1", Some("a|1")),
        ("s://{x}{.y}", "s://log.tar.gz", Some("log|tar.gz")),
        ("s://d{.x,y}", "s://d.a.b", Some("a|b")),
        ("s://d{;x,y}", "s://d;x=1;y", Some("1|")),
        ("s://d{;x}", "s://d;x=1/", None),
        ("s://d{#x}", "s://d#a/b?c", Some("a/b?c|-")),
        ("s://{x,y}", "s://a,b", Some("a|b")),
        ("s://{x}", "s://a,b", Some("a,b|-")),
        ("s://{x:3}", "s://abc", Some("abc|-")),
        ("s://{x}{y}", "s://abc", Some("a|bc")),
    ] {
        let mut rig =
            Rig::new(SERVER.templates(leak([Template::new(pattern, "t")]))).on_read(|reply| {
                let value = |name| {
                    reply
                        .request()
                        .variable(name, &mut [0; 8])
                        .unwrap_or("-")
                        .to_owned()
                };
                let values = ["x", "y"].map(value).join("|");
                reply.send(values)
            });
        let outcome = read(&mut rig, uri);
        assert_eq!(
            outcome["contents"][0]["text"].as_str(),
            expected,
            "{pattern} {uri}"
        );
    }
}
