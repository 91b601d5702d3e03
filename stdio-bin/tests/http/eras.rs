//! What clients of each era do. `bridge` runs the same against a board.

use crate::client::{LEGACY, Request, Site, message, notification, text, until};
use crate::command::serve;
use serde_json::{Value, json};

pub const SCENARIOS: [fn(&Site); 10] = [
    modern_calls,
    modern_progress,
    modern_question,
    modern_subscription,
    modern_tasks,
    legacy_without_a_session,
    legacy_progress_and_cancellation,
    legacy_question,
    legacy_changes,
    legacy_session_ends,
];

#[test]
fn both_eras_are_served() {
    let (_process, site) = serve(&[]);
    SCENARIOS.iter().for_each(|scenario| scenario(&site));
}

fn set_note(site: &Site, key: &str) {
    let stored = site.ask(&Request::call(
        "note_set",
        json!({"key": key, "value": "1"}),
    ));
    assert_eq!(text(&stored), format!("Stored at note://{key}."));
}

fn modern_calls(site: &Site) {
    let awkward = "héllo \"世界\"\r\n\ndata: 😀";
    let mut response = site.send(&Request::call("echo", json!({"text": awkward})));
    assert_eq!(response.header("content-type"), Some("application/json"));
    assert_eq!(response.header("mcp-session-id"), None);
    assert_eq!(text(&response.next().unwrap()), awkward);

    // The same connection, and a body as an editor on Windows saves it.
    let mut pretty = Request::add().with("Mcp-Session-Id", "ignored");
    let json = format!("\u{feff}{:#}\n", pretty.body.parse::<Value>().unwrap());
    pretty.body = json.replace('\n', "\r\n");
    assert_eq!(
        text(&response.connection.send(&pretty).next().unwrap()),
        "42"
    );

    for (request, wanted) in [
        (Request::modern("no/such", json!({})), (404, -32601)),
        (Request::call("absent", json!({})), (400, -32602)),
        (Request::add().with("Mcp-Name", "echo"), (400, -32020)),
        (Request::add().without("Mcp-Method"), (400, -32020)),
        (
            Request::add().without("MCP-Protocol-Version"),
            (400, -32020),
        ),
        (Request::post("{"), (400, -32700)),
        (
            Request::post(format!("{0}\n{0}", Request::add().body)),
            (400, -32700),
        ),
        (Request::post("[]"), (400, -32600)),
    ] {
        let (status, code, cause) = site.send(&request).refusal();
        assert_eq!((status, code), wanted, "{cause}");
    }
}

fn modern_progress(site: &Site) {
    let params = json!({"name": "wait", "arguments": {"ms": 50}, "_meta": {"progressToken": "p"}});
    let request = Request::modern("tools/call", params);
    let response = site.send(&request);
    assert_eq!(response.header("content-type"), Some("text/event-stream"));
    let frames = Vec::from_iter(response);
    let (answer, steps) = frames.split_last().unwrap();
    let steps = steps
        .iter()
        .map(|step| step["params"]["progress"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(steps), Vec::from_iter((5..=50).step_by(5)));
    assert_eq!(text(answer), "Waited 50 ms.");

    let mut response = site.send(&request.with("Accept", "application/json"));
    assert_eq!(response.header("content-type"), Some("application/json"));
    assert_eq!(text(&response.next().unwrap()), "Waited 50 ms.");
}

fn accepted() -> Value {
    json!({"action": "accept", "content": {"confirm": true}})
}

fn modern_question(site: &Site) {
    set_note(site, "doomed");
    let asked = site.ask(&Request::call("note_clear", json!({})));
    let (key, _) = asked["result"]["inputRequests"]
        .as_object()
        .unwrap()
        .iter()
        .next()
        .unwrap();
    let params = json!({"name": "note_clear", "inputResponses": {key: accepted()}});
    assert_eq!(
        text(&site.ask(&Request::modern("tools/call", params))),
        "Notes deleted: 1."
    );
}

fn modern_subscription(site: &Site) {
    let listen = |uri| {
        let filter = json!({"notifications": {"resourceSubscriptions": [uri]}});
        Request::modern("subscriptions/listen", filter)
    };
    set_note(site, "b");
    // Both have the id 1.
    let mut streams = ["note://a", "note://b"].map(|uri| (uri, site.send(&listen(uri))));
    for (_, stream) in &mut streams {
        assert_eq!(
            stream.next().unwrap()["method"],
            "notifications/subscriptions/acknowledged"
        );
    }
    set_note(site, "a");
    set_note(site, "b");
    for (uri, stream) in &mut streams {
        let params = &stream.next().unwrap()["params"];
        assert_eq!(params["uri"], *uri);
        assert_eq!(params["_meta"]["io.modelcontextprotocol/subscriptionId"], 1);
    }
    assert_eq!(
        site.send(&listen("note://a").with("Accept", "application/json"))
            .status,
        406
    );
}

/// Each request is on a connection of its own.
fn modern_tasks(site: &Site) {
    let ask = |method, mut params: Value| {
        let extensions = json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = extensions;
        site.ask(&Request::modern(method, params))["result"].take()
    };
    let [long, short] = [20_000, 50].map(|ms| {
        let task = ask(
            "tools/call",
            json!({"name": "wait", "arguments": {"ms": ms}}),
        );
        json!({"taskId": task["taskId"].as_str().unwrap()})
    });
    until(|| ask("tasks/get", short.clone())["status"] == "completed");
    assert_eq!(text(&ask("tasks/get", short)), "Waited 50 ms.");
    assert_eq!(ask("tasks/get", long.clone())["status"], "working");
    ask("tasks/cancel", long.clone());
    assert_eq!(ask("tasks/get", long)["status"], "cancelled");
}

fn legacy_without_a_session(site: &Site) {
    let add = message(
        7,
        "tools/call",
        &json!({"name": "add", "arguments": {"a": 1, "b": 2}}),
    );
    for request in [
        Request::post(&add),
        Request::post(&add).with("MCP-Protocol-Version", LEGACY),
    ] {
        let answer = site.ask(&request);
        assert_eq!((text(&answer), &answer["id"]), ("3", &json!(7)));
    }
    let (status, code, _) = site
        .send(&Request::post(message(1, "no/such", &json!({}))))
        .refusal();
    assert_eq!((status, code), (200, -32601));
}

fn legacy_progress_and_cancellation(site: &Site) {
    let session = site.session();
    let mut long = session.call(1, "wait", json!({"ms": 20_000}));
    let short = Vec::from_iter(session.call(2, "wait", json!({"ms": 50})));
    assert!(
        short[..10]
            .iter()
            .all(|step| step["params"]["progressToken"] == "p2")
    );
    assert_eq!(text(&short[10]), "Waited 50 ms.");
    assert_eq!(session.call(1, "add", json!({})).refusal().0, 400);
    assert_eq!(
        session
            .post(notification("cancelled", json!({"requestId": 1.0})))
            .status,
        202
    );
    assert_eq!(long.next().unwrap()["params"]["progressToken"], "p1");
    assert!(long.all(|frame| frame["params"]["progressToken"] == "p1"));
}

fn legacy_question(site: &Site) {
    let (session, other) = (site.session(), site.session());
    let mut call = session.call(1, "note_clear", json!({}));
    let question = call.next().unwrap();
    assert_eq!(question["method"], "elicitation/create");
    let answer = |result| json!({"jsonrpc": "2.0", "id": question["id"], "result": result});
    assert_eq!(other.post(answer(accepted())).status, 202);
    assert_eq!(
        session.post(answer(json!({"action": "decline"}))).status,
        202
    );
    assert_eq!(text(&call.next().unwrap()), "Nothing was deleted.");
    assert_eq!(call.next(), None);

    // With no stream to ask on, the call ends.
    let clear = Request::post(message(2, "tools/call", &json!({"name": "note_clear"})));
    let outcome = session
        .send(clear.with("Accept", "application/json"))
        .next()
        .unwrap();
    assert!(
        outcome["id"] == 2 && !outcome.to_string().contains("Notes deleted"),
        "{outcome}"
    );
}

fn legacy_changes(site: &Site) {
    let session = site.session();
    let subscribe = message(1, "resources/subscribe", &json!({"uri": "note://new"}));
    assert_eq!(session.post(subscribe).next().unwrap()["result"], json!({}));
    // These changes wait for the stream.
    set_note(site, "new");
    let mut first = session.listen();
    let mut methods = Vec::from_iter(first.by_ref().take(2).map(|it| it["method"].to_string()));
    methods.sort();
    let wanted = [
        r#""notifications/resources/list_changed""#,
        r#""notifications/resources/updated""#,
    ];
    assert_eq!(methods, wanted);

    let mut second = session.listen();
    assert_eq!(first.next(), None);
    set_note(site, "new");
    assert_eq!(second.next().unwrap()["params"]["uri"], "note://new");
}

fn legacy_session_ends(site: &Site) {
    let session = site.session();
    let (mut changes, call) = (
        session.listen(),
        session.call(1, "wait", json!({"ms": 20_000})),
    );
    assert_eq!(session.send(Request::bodiless("DELETE")).status / 100, 2);
    assert_eq!(changes.next(), None);
    assert_eq!(
        call.last().unwrap()["error"]["message"],
        "the session has ended"
    );
    assert_eq!(session.call(2, "add", json!({})).status, 404);
    assert_eq!(session.listen().status, 404);
    assert_eq!(session.send(Request::bodiless("DELETE")).status, 404);
}
