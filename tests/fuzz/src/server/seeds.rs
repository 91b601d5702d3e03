//! Conversations of both eras that reach the server's deeper states.

use serde_json::{Value, json};

/// The server numbers its own requests from after this.
const QUESTION_IDS: u32 = 1_000_000_000;

struct Conversation {
    is_modern: bool,
    id: u32,
    lines: String,
}

impl Conversation {
    fn new(is_modern: bool) -> Self {
        let conversation = Self {
            is_modern,
            id: 0,
            lines: String::new(),
        };
        let client = json!({"name": "", "version": ""});
        let handshake = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities(), "clientInfo": client});
        match is_modern {
            true => conversation,
            false => conversation.ask("initialize", handshake),
        }
    }

    fn send(mut self, mut frame: Value) -> Self {
        frame["jsonrpc"] = "2.0".into();
        self.lines += &format!("{frame}\n");
        self
    }

    fn ask(mut self, method: &str, mut params: Value) -> Self {
        if self.is_modern {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities();
        }
        self.id += 1;
        let id = self.id;
        self.send(json!({"id": id, "method": method, "params": params}))
    }

    fn call(self, name: &str, arguments: Value) -> Self {
        self.ask(
            "tools/call",
            json!({"name": name, "arguments": arguments, "_meta": {"progressToken": name}}),
        )
    }

    fn cancel_last(self) -> Self {
        let id = self.id;
        self.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}))
    }

    fn respond(self, question: u32, content: Value) -> Self {
        self.send(json!({"id": QUESTION_IDS + question, "result": accept(content)}))
    }

    /// The input, which must make the server write `sign`: proof that it gets as far as was meant.
    fn reaching(self, sign: &str) -> Vec<u8> {
        let written = String::from_utf8(super::serve(self.lines.as_bytes(), 64, 64)).unwrap();
        assert!(written.contains(sign), "no {sign} in\n{written}");
        [&[8, 58], self.lines.as_bytes()].concat()
    }
}

fn capabilities() -> Value {
    json!({"elicitation": {"form": {}, "url": {}}})
}

fn accept(content: Value) -> Value {
    json!({"action": "accept", "content": content})
}

fn either_era(start: impl Fn() -> Conversation) -> Vec<Vec<u8>> {
    let (none, text) = (|| json!({}), "a\"é\n\u{1}😀");
    let completion = json!({"ref": {"type": "ref/prompt", "name": "p"}, "argument": {"name": "x", "value": "a"}});
    let slow = |conversation: Conversation| conversation.call("slow", none());
    vec![
        start()
            .ask("tools/list", json!({"cursor": "2"}))
            .ask("prompts/list", none())
            .reaching("nextCursor"),
        start()
            .ask("resources/read", json!({"uri": "a://c/%C3%A9"}))
            .reaching("\"é\""),
        start()
            .ask(
                "prompts/get",
                json!({"name": "p", "arguments": {"x": text}}),
            )
            .reaching("messages"),
        start()
            .ask("completion/complete", completion)
            .reaching("\"ab\""),
        start()
            .call("echo", json!({"text": text}))
            .call("forget", none())
            .reaching("-32603"),
        start()
            .call("echo", json!({"text": "x".repeat(super::FRAME)}))
            .reaching("-32600"),
        start()
            .call("stream", json!({"text": text, "fails": true}))
            .reaching("isError"),
        start()
            .call("report", json!({"text": text, "value": 1.5}))
            .reaching("structuredContent"),
        slow(start())
            .call("nudge", none())
            .call("finish", none())
            .reaching("notifications/progress"),
        slow(slow(start()).cancel_last())
            .call("finish", none())
            .call("finish", json!({"call": 1}))
            .reaching("finished"),
        slow(slow(slow(slow(start())))).reaching("error"),
    ]
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (modern, legacy) = (|| Conversation::new(true), || Conversation::new(false));
    let (none, yes, uri) = (
        || json!({}),
        || json!({"confirm": true}),
        || json!({"uri": "a://b"}),
    );
    let filter =
        || json!({"notifications": {"toolsListChanged": true, "resourceSubscriptions": ["a://b"]}});
    let listen = |conversation: Conversation| conversation.ask("subscriptions/listen", filter());
    let retry = |name| json!({"name": name, "arguments": {"text": ""}, "requestState": "s", "inputResponses": {"s": accept(yes()), "Sure?": accept(yes())}});
    let wizard = || legacy().call("wizard", json!({"text": "a\"\u{1}"}));
    let mut seeds = vec![
        modern()
            .ask("server/discover", none())
            .reaching("supportedVersions"),
        listen(modern())
            .call("announce", uri())
            .reaching("resources/updated"),
        listen(listen(modern()).cancel_last())
            .call("announce", none())
            .reaching("tools/list_changed"),
        modern()
            .call("confirm", none())
            .ask("tools/call", retry("wizard"))
            .reaching("confirmed"),
        modern()
            .call("sealed", none())
            .ask("tools/call", retry("sealed"))
            .reaching("requestState"),
        legacy()
            .ask("resources/subscribe", uri())
            .call("announce", uri())
            .reaching("resources/updated"),
        legacy()
            .call("confirm", none())
            .call("sealed", none())
            .respond(2, yes())
            .reaching("confirmed"),
        legacy()
            .call("confirm", none())
            .cancel_last()
            .respond(1, yes())
            .reaching("elicitation/create"),
        wizard()
            .respond(2, none())
            .respond(1, json!({"speed": 1}))
            .respond(3, yes())
            .reaching("confirmed"),
    ];
    seeds.extend([either_era(modern), either_era(legacy)].concat());
    seeds
}
