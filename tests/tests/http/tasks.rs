//! Tasks across connections and tokens.

use crate::request::Post;
use crate::rig::*;
use picomcp::http::Token;
use picomcp::{Hub, Platform, TaskCalls, Tasks};
use serde_json::{Value, json};

const TOKENS: &[Token] = &[Token::new("s3cret", "ada"), Token::new("other", "bob")];

struct Board;

impl Platform for Board {
    fn now_ms(&self) -> u64 {
        0
    }

    fn random(&self) -> [u8; 16] {
        fastrand::u128(..).to_le_bytes()
    }
}

fn declaring(post: Post, token: &str) -> Post {
    let declared = r#"Capabilities":{"extensions":{"io.modelcontextprotocol/tasks":{}}}"#;
    post.edit(r#"Capabilities":{}"#, declared)
        .add("Authorization", format!("Bearer {token}"))
}

#[test]
fn a_task_outlives_its_connection_and_belongs_to_its_token() {
    static HUB: Hub = Hub::new();
    static TASKS: Tasks<Board, 1, 128> = Tasks::new(Board);
    let connect = || {
        let calls = leak(TaskCalls::<1, 128>::new(&HUB, &TASKS));
        Rig::on(engine(LOCAL.tokens(TOKENS), &HUB, 64).tasks(calls))
    };
    let mut first = connect();
    let call = declaring(Post::call("slow", json!({})), "s3cret");
    let created = first.ask(call.add("Connection", "close"));
    assert!(first.has_ended() && first.cancelled.is_empty());
    let id = created.json()["result"]["taskId"].take();
    let about = |method: &str, token: &str| {
        let post = Post::modern(method, json!({"taskId": id}));
        declaring(post.add("Mcp-Name", id.as_str().unwrap()), token)
    };
    let get =
        |rig: &mut Rig| -> Value { rig.ask(about("tasks/get", "s3cret")).json()["result"].take() };

    let mut second = connect();
    for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
        let refusal = second.ask(about(method, "other")).json();
        assert_eq!(refusal["error"]["code"], -32602);
        let misrouted = about(method, "s3cret").set("Mcp-Name", "another");
        second.ask(misrouted).check_error(400, -32020, "Mcp-Name");
    }
    assert_eq!(get(&mut second)["status"], "working");

    let sent = TASKS.resume(&SERVER, first.tickets[0], &mut [], |reply| {
        reply.send("done")
    });
    assert_eq!(sent, Some(Ok(())));
    for rig in [&mut second, &mut connect()] {
        assert_eq!(get(rig)["result"]["content"][0]["text"], "done");
    }
    let pipelined = about("tasks/get", "s3cret").to_string().repeat(2);
    assert_eq!(connect().send(pipelined).responses().len(), 2);
}
