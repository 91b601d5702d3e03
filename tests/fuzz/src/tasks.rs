//! Two principals and an application do anything to tasks. Each request gets one valid reply, a
//! task is hidden from the other principal, and an ended one stays as it is for the time promised.
//!
//! Each line of an input is a step: a letter for the action, a byte for the link, a byte for the
//! task, and then a text.

use embedded_io::Write;
use picomcp::blocking::{Connection, Event, Reply};
use picomcp::{
    Ask, Buffers, Describe, Engine, Error, ErrorCode, Hub, Platform, Progress, Question, RpcError,
    Server, TaskCalls, Tasks, Ticket, Tools, kind,
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const BYTES: usize = 600;
const META: &str = r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{},"extensions":{"io.modelcontextprotocol/tasks":{}}}}"#;

#[derive(Tools)]
enum Tool {
    /// Is deferred.
    Slow,
}

#[derive(Describe, Deserialize)]
struct Word<'a> {
    #[expect(dead_code, reason = "only its validation matters")]
    word: &'a str,
}

static SERVER: Server = Server::new("fuzz", "1").tools(Tool::LIST);

#[derive(Default)]
struct Counters {
    now: AtomicU64,
    ids: AtomicU64,
}

impl Platform for &Counters {
    fn now_ms(&self) -> u64 {
        self.now.load(Relaxed)
    }

    fn random(&self) -> [u8; 16] {
        u128::from(self.ids.fetch_add(1, Relaxed)).to_be_bytes()
    }

    fn ttl_ms(&self) -> u32 {
        200
    }
}

/// What is known of a task from outside.
struct Known {
    id: String,
    ticket: Ticket,
    owner: usize,
    created: u64,
    /// Until when its latest `ttlMs` promised it.
    promised: u64,
    /// The text that it was answered with.
    answer: Option<String>,
    /// How it was first seen after its end.
    ended: Option<Value>,
}

impl Known {
    fn judge(&mut self, reply: &Value, now: u64) {
        let Some(state) = reply.get("result") else {
            return assert!(now >= self.promised, "dropped early: {reply}");
        };
        assert_eq!(state["taskId"], self.id);
        let promised = self.created + state["ttlMs"].as_u64().unwrap();
        assert!(promised >= self.promised && promised > now, "{state}");
        self.promised = promised;
        let status = state["status"].as_str().unwrap();
        for (name, own) in [
            ("inputRequests", "input_required"),
            ("result", "completed"),
            ("error", "failed"),
        ] {
            assert_eq!(state[name].is_object(), status == own, "{state}");
        }
        assert_ne!(state["inputRequests"], json!({}));
        if status == "completed" {
            let text = state["result"]["content"][0]["text"].as_str();
            assert_eq!(text, self.answer.as_deref());
        }
        if self.ended.is_some() || !matches!(status, "working" | "input_required") {
            assert_eq!(self.ended.get_or_insert_with(|| state.clone()), state);
        }
    }
}

struct Link<'b> {
    mcp: Connection<'b, Vec<u8>>,
    deferred: Option<Ticket>,
}

impl Link<'_> {
    /// The one reply to a request with these members in its parameters.
    fn ask(&mut self, method: &str, members: &[u8]) -> Value {
        let start = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{{{META},"#);
        let line = [start.as_bytes(), members, b"}}\n"].concat();
        let mut rest = line.as_slice();
        while !rest.is_empty() {
            rest = &rest[self.mcp.engine().feed(rest)..];
            while self.mcp.engine().is_busy() {
                if let Some(Event::Call(reply)) = self.mcp.next(&SERVER).unwrap() {
                    self.deferred = reply.defer();
                }
            }
        }
        let written = String::from_utf8(std::mem::take(self.mcp.io())).unwrap();
        assert_eq!(written.matches('\n').count(), 1, "{written}");
        serde_json::from_str(&written).unwrap_or_else(|error| panic!("{error}: {written}"))
    }
}

fn answer(
    action: u8,
    text: &str,
    mut reply: Reply<'_, kind::Call, impl Write>,
) -> Result<(), Error> {
    let request = reply.request();
    _ = (
        request.form::<Word>("a"),
        request.form::<Word>(text),
        request.state(),
    );
    match action {
        b'a' => reply.send(text),
        b'w' => reply.stream_text()?.finish_from(text.as_bytes()),
        b'd' => reply.stream_text()?.write(text),
        b'e' => reply.send(RpcError::new(ErrorCode::INTERNAL_ERROR, text)),
        b'p' => reply.notify(Progress::new(1).message(text)),
        b'k' => reply.send(Ask::new(&[]).state(text)),
        _ => {
            let questions = ["a", text].map(|key| Question::form::<Word>(key, "?"));
            reply.send(Ask::new(&questions).state(text))
        }
    }
}

pub fn check(input: &[u8]) {
    let (hub, counters) = (Hub::<1, 1>::new(), Counters::default());
    let tasks = Tasks::<_, 3, BYTES>::new(&counters);
    let mut memory = ["ann", "bob"].map(|principal| {
        let calls = TaskCalls::<1, BYTES, 8>::new(&hub, &tasks);
        (principal, calls, [0; 1200], [0; 7])
    });
    let mut links = memory.each_mut().map(|(principal, calls, frame, output)| {
        let scratch = &mut [];
        let mut engine = Engine::new(Buffers {
            frame,
            output,
            scratch,
        })
        .tasks(calls);
        engine.set_principal(principal);
        let mcp = Connection::new(Vec::new(), engine);
        Link {
            mcp,
            deferred: None,
        }
    });
    let mut known = Vec::<Known>::new();
    for line in input.split(|&byte| byte == b'\n') {
        let &[action, place, which, ref bytes @ ..] = line else {
            continue;
        };
        let (place, now) = (usize::from(place % 2), counters.now.load(Relaxed));
        let (link, text) = (&mut links[place], String::from_utf8_lossy(bytes));
        let chosen = usize::from(which % 16).min(known.len().saturating_sub(1));
        match (action, known.get_mut(chosen)) {
            (b't', _) => _ = counters.now.fetch_add(which.into(), Relaxed),
            (b'r', _) => link.mcp.engine().reset(),
            (b's', _) | (_, None) => {
                let reply = link.ask("tools/call", br#""name":"slow""#);
                let id = reply["result"]["taskId"].as_str();
                assert_eq!(id.is_some(), link.deferred.is_some(), "{reply}");
                known.extend(id.zip(link.deferred).map(|(id, ticket)| Known {
                    id: id.into(),
                    ticket,
                    owner: place,
                    created: now,
                    promised: now + reply["result"]["ttlMs"].as_u64().unwrap(),
                    answer: None,
                    ended: None,
                }));
            }
            (b'g' | b'c' | b'u', Some(task)) => {
                let id = format!(r#""taskId":"{}""#, task.id).into_bytes();
                let reply = match action {
                    b'g' => link.ask("tasks/get", &id),
                    b'c' => link.ask("tasks/cancel", &id),
                    _ => link.ask(
                        "tasks/update",
                        &[&id, &br#","inputResponses":"#[..], bytes].concat(),
                    ),
                };
                if place != task.owner && action != b'u' {
                    assert_eq!(reply["error"]["code"], -32602, "{reply}");
                } else if action == b'g' {
                    task.judge(&reply, now);
                }
            }
            (_, Some(task)) => {
                let outcome = match place {
                    0 => (link.mcp.resume(&SERVER, task.ticket))
                        .map(|reply| answer(action, &text, reply)),
                    _ => tasks.resume(&SERVER, task.ticket, &mut [], |reply| {
                        answer(action, &text, reply)
                    }),
                };
                assert!(link.mcp.io().is_empty());
                if let Some(outcome) = outcome {
                    outcome.unwrap();
                    assert!(task.ended.is_none());
                    task.answer = Some(text.into());
                }
            }
        }
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let accept = r#"{"action":"accept","content":{"word":"\u00e9"}}"#;
    let long = "x".repeat(BYTES);
    [
        "s00\ng00\np00half \"way\"\ng00\ng10\nr00\na10done\ng00\nt0~\ng00\nt0~\ng00".into(),
        "s00\ns10\ns00\ns00\nc10\nc00\ng00\ne01no \\\ng11\nd02cut\ng02\nt0~\nt0~\ns00\nw03é\ng03".into(),
        format!("s00\nq00b\ng00\nu00{{\"1-a\":{accept}}}\ng00\nu00{{\"1-b\":{accept}}}\ng00\nk00state\ng00\nq10c\ng00\na00end\ng00"),
        format!("s00\ns00\np00{long}\na00{long}\ng00\nq01b\nu01{{\"1-a\":{{\"a\":\"{long}\"}}}}\nu01[\ng01"),
    ]
    .map(String::into_bytes)
    .into()
}
