//! The async driver, and futures that are dropped as a `select` drops them.

use crate::rig::*;
use crate::subscriptions::{Alarm, NEWS};
use crate::wire::Wire;
use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write};
use picomcp::asynch::{Connection, Event};
use picomcp::{Change, Engine, Hub, Progress};
use serde_json::{Value, json};
use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Waker};
use std::{mem, thread};

/// A [`Wire`] that is pending once in every operation, and for ever when it has nothing to read.
#[derive(Default)]
struct Paced(Wire);

pub async fn pause() {
    let mut has_paused = false;
    poll_fn(|_| match mem::replace(&mut has_paused, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await
}

impl ErrorType for Paced {
    type Error = ErrorKind;
}

impl embedded_io_async::Read for Paced {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        pause().await;
        match self.0.read_ready()? {
            true => self.0.read(buffer),
            false => pending().await,
        }
    }
}

impl embedded_io_async::Write for Paced {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        pause().await;
        self.0.write(&bytes[..bytes.len().min(9)])
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        pause().await;
        self.0.flush()
    }
}

type Link = Connection<'static, Paced>;

/// The outcome of `future`, unless the other branch of a `select` wins after so many polls.
pub fn select<T>(polls: usize, future: impl Future<Output = T>) -> Option<T> {
    let mut future = pin!(future);
    (0..polls).find_map(|_| {
        match future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(outcome) => Some(outcome),
            Poll::Pending => None,
        }
    })
}

async fn step(link: &mut Link) -> Sent {
    let Some(Event::Call(mut reply)) = link.next(&NEWS).await? else {
        return Ok(());
    };
    match reply.request().parse::<Tool>().unwrap() {
        Tool::Echo { text } => reply.send(text).await,
        Tool::Slow => {
            let ticket = reply.defer().unwrap();
            link.resume(&NEWS, ticket).unwrap().send("hi").await
        }
        _ => {
            reply.notify(Progress::new(1)).await?;
            let mut stream = reply.stream_text().await?;
            stream.write("h").await?;
            stream.finish_from(&b"i"[..]).await
        }
    }
}

/// Serves until the input runs dry.
fn settle(link: &mut Link) -> Vec<Value> {
    while select(5000, link.wait()) == Some(Ok(true)) {
        select(5000, step(link)).unwrap().unwrap();
    }
    link.io().0.frames()
}

fn link(engine: Engine<'static>, input: &str) -> Link {
    let mut link = Connection::new(Paced::default(), engine);
    input
        .as_bytes()
        .chunks(7)
        .for_each(|chunk| link.io().0.push(chunk));
    link
}

fn line(id: u32, method: &str, params: Value) -> String {
    with(Rig::new(SERVER).frame(method, params), "id", id).to_string() + "\r\n"
}

fn call(id: u32, name: &str, text: &str) -> String {
    let params = json!({"name": name, "arguments": {"text": text}, "_meta": {"progressToken": 0}});
    line(id, "tools/call", params)
}

#[test]
fn a_wait_that_is_dropped_at_any_await_point_loses_no_byte() {
    let input = format!(
        "\u{feff}{}\n{}{}",
        call(1, "echo", "é"),
        call(2, "echo", &"x".repeat(99)),
        call(3, "echo", "c")
    );
    let expected = json!([answer(1, "é"), refusal(2, -32600, "300"), answer(3, "c")]);
    // Each wait gets so many polls. No line takes as many as the last.
    for polls in 2..80 {
        let mut link = link(engine(300, 64), &input);
        link.io().0.push("");
        let mut drops = 0;
        loop {
            let written = link.io().0.write_count;
            let outcome = select(1, link.wait()).or_else(|| select(polls, link.wait()));
            assert_eq!(link.io().0.write_count, written);
            match outcome.transpose().unwrap() {
                Some(true) => select(5000, step(&mut link)).unwrap().unwrap(),
                Some(false) => break,
                None => drops += 1,
            }
        }
        assert!(drops > 0 || polls > 2);
        assert!(drops == 0 || polls < 79);
        check(link.io().0.frames(), expected.clone());
    }
}

#[test]
fn a_send_that_is_dropped_at_any_await_point_still_leaves_exactly_one_reply() {
    for request in [
        call(1, "echo", "hi"),
        call(1, "slow", ""),
        call(1, "custom", ""),
        line(1, "tools/list", json!({})),
    ] {
        let input = request + &call(2, "echo", "next");
        let whole = settle(&mut link(full_engine(leak(Hub::new())), &input));
        let whole = whole.iter().find(|frame| frame["id"] == 1).unwrap();
        assert!(whole["result"].is_object());
        let mut errors = 0;
        for polls in 1.. {
            let mut link = link(full_engine(leak(Hub::new())), &input);
            assert_eq!(select(5000, link.wait()), Some(Ok(true)));
            let is_finished = select(polls, step(&mut link)).is_some();
            let mut replies = settle(&mut link);
            replies.retain(|frame| frame.get("id").is_some());
            if replies[0] != *whole {
                check(replies[0].clone(), refusal(1, -32603, ""));
                errors += 1;
            }
            check(&replies[1..], json!([answer(2, "next")]));
            if is_finished {
                break;
            }
        }
        assert!(errors > 0);
    }
}

fn listening(hub: &'static Hub) -> Link {
    let filter = json!({"notifications": {"toolsListChanged": true}});
    let mut link = link(full_engine(hub), &line(1, "subscriptions/listen", filter));
    assert_eq!(settle(&mut link).len(), 1);
    link
}

#[test]
fn an_announcement_from_another_thread_wakes_an_idle_wait() {
    let hub = &*leak(Hub::new());
    let mut link = listening(hub);
    let alarm = Arc::new(Alarm::default());
    let waker = Waker::from(alarm.clone());
    {
        let mut wait = pin!(link.wait());
        let mut poll = || wait.as_mut().poll(&mut Context::from_waker(&waker));
        assert!(poll().is_pending() && poll().is_pending());
        assert_eq!(alarm.0.load(SeqCst), 0);
        thread::spawn(|| hub.announce(Change::Tools))
            .join()
            .unwrap();
        assert_eq!((alarm.0.load(SeqCst), poll()), (1, Poll::Ready(Ok(true))));
    }
    check(
        settle(&mut link),
        json!([notification("tools/list_changed", json!("*"))]),
    );
}

#[test]
fn a_notification_that_is_dropped_at_any_await_point_arrives_once() {
    for polls in 1..30 {
        let hub = &*leak(Hub::new());
        let mut link = listening(hub);
        hub.announce(Change::Tools);
        select(polls, link.flush(&NEWS));
        assert_eq!(
            settle(&mut link)
                .iter()
                .filter(|frame| frame.is_object())
                .count(),
            1
        );
    }
}

#[test]
fn serve_awaits_its_handler_and_ends_with_the_input() {
    let mut link = link(
        engine(FRAME, 64),
        &(call(1, "echo", "a") + call(2, "slow", "").trim_end()),
    );
    link.io().0.push("");
    let serving = link.serve::<Tool>(&SERVER, async |tool, reply| {
        pause().await;
        match tool {
            Tool::Echo { text } => reply.send(text).await,
            _ => Ok(()),
        }
    });
    assert_eq!(select(5000, serving), Some(Ok(())));
    check(
        link.io().0.frames(),
        json!([answer(1, "a"), refusal(2, -32603, "")]),
    );
}

#[test]
fn a_stream_takes_formatted_text_of_any_length() {
    for width in [1, 127, 128, 129, 700] {
        let mut link = Link::new(Paced::default(), engine(FRAME, 64));
        let call = Rig::new(SERVER).frame("tools/call", json!({"name": "custom"}));
        link.io().0.push(format!("{call}\n"));
        let served = link.serve::<Tool>(&SERVER, async |_, reply| {
            let mut stream = reply.stream_text().await?;
            write!(stream, "{:é>width$}", 1).await?;
            embedded_io_async::Write::write_all(&mut stream, b"!").await?;
            stream.finish().await
        });
        assert_eq!(select(10_000, served), None);
        check(
            link.io().0.frames(),
            json!([answer(101, &format!("{:é>width$}!", 1))]),
        );
    }
}

#[test]
fn an_upload_comes_in_pieces_between_awaits() {
    use picomcp::schema::{Property, Schema};
    const TEXT: Schema = Schema::streamed_text(5000);
    const INPUT: Schema = Schema::object(&[Property::required("text", &TEXT)]);
    const STORE: picomcp::Server = SERVER.tools(&[picomcp::Tool::new("store", &INPUT)]);
    let text = "é\n".repeat(900);
    let request = call(1, "store", &text).replace(r#""params":{"#, r#""params":{"name":"store","#);
    let request = request.replace(r#","name":"store"}"#, "}");
    let mut link = link(
        engine(300, 64).uploads(leak(picomcp::Uploads::new())),
        &request,
    );
    let mut staged = Vec::<u8>::new();
    select(50_000, async {
        while link.wait().await.unwrap() {
            match link.next(&STORE).await.unwrap() {
                Some(Event::Upload(piece)) => {
                    pause().await;
                    staged.extend(piece.bytes);
                }
                Some(Event::Call(reply)) => reply.send(staged == text.as_bytes()).await.unwrap(),
                _ => {}
            }
        }
    });
    check(link.io().0.frames(), json!([answer(1, "true")]));
}
