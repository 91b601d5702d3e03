//! Links that carry whole messages.

use crate::asynch::{pause, select};
use crate::rig::*;
use embedded_io::{ErrorKind, ErrorType, ReadReady};
use picomcp::{Error, Messages, Part, asynch, blocking};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::mem::take;

/// Moves at most `mtu` bytes at a time.
struct Queue {
    mtu: usize,
    /// Parts, and whether each ends its message. After them the peer has gone.
    incoming: VecDeque<Result<(Vec<u8>, bool), ErrorKind>>,
    outgoing: Vec<u8>,
    sent: Vec<String>,
    /// After so many more bytes, one write finds that the peer has gone.
    lasts: usize,
}

impl Queue {
    fn new(mtu: usize, messages: &[&str]) -> Self {
        Self {
            mtu,
            incoming: messages.iter().map(|text| last(text)).collect(),
            outgoing: Vec::new(),
            sent: Vec::new(),
            lasts: usize::MAX,
        }
    }

    fn frames(&mut self) -> Vec<Value> {
        let parse = |text: String| serde_json::from_str(&text).unwrap();
        take(&mut self.sent).into_iter().map(parse).collect()
    }
}

fn more(text: &str) -> Result<(Vec<u8>, bool), ErrorKind> {
    Ok((text.into(), false))
}

fn last(text: &str) -> Result<(Vec<u8>, bool), ErrorKind> {
    Ok((text.into(), true))
}

impl ErrorType for Queue {
    type Error = ErrorKind;
}

impl ReadReady for Queue {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(!self.incoming.is_empty())
    }
}

impl blocking::MessageLink for Queue {
    fn read_part(&mut self, buffer: &mut [u8]) -> Result<Part, ErrorKind> {
        assert!(!buffer.is_empty());
        let (mut bytes, is_last) = self.incoming.pop_front().ok_or(ErrorKind::NotConnected)??;
        let len = bytes.len().min(buffer.len()).min(self.mtu);
        let rest = bytes.split_off(len);
        buffer[..len].copy_from_slice(&bytes);
        if !rest.is_empty() {
            self.incoming.push_front(Ok((rest, is_last)));
        } else if is_last {
            return Ok(Part::Last(len));
        }
        Ok(Part::More(len))
    }

    fn write_part(&mut self, bytes: &[u8], is_last: bool) -> Result<usize, ErrorKind> {
        assert!(is_last || !bytes.is_empty());
        let len = bytes.len().min(self.mtu);
        if len > self.lasts {
            (self.outgoing, self.lasts) = (Vec::new(), usize::MAX);
            return Err(ErrorKind::ConnectionReset);
        }
        self.lasts -= len;
        self.outgoing.extend(&bytes[..len]);
        if is_last && len == bytes.len() {
            let text = String::from_utf8(take(&mut self.outgoing)).expect("a message is not UTF-8");
            assert!(!text.is_empty() && !text.contains('\n'), "{text:?}");
            self.sent.push(text);
        }
        Ok(len)
    }
}

impl asynch::MessageLink for Queue {
    async fn read_part(&mut self, buffer: &mut [u8]) -> Result<Part, ErrorKind> {
        pause().await;
        blocking::MessageLink::read_part(self, buffer)
    }

    async fn write_part(&mut self, bytes: &[u8], is_last: bool) -> Result<usize, ErrorKind> {
        pause().await;
        blocking::MessageLink::write_part(self, bytes, is_last)
    }
}

type Blocking = blocking::Connection<'static, Messages<Queue>>;
type Async = asynch::Connection<'static, Messages<Queue>>;

const GONE: Sent = Err(Error::Read(ErrorKind::NotConnected));

fn call(id: u32, text: &str) -> Value {
    let params = json!({"name": "echo", "arguments": {"text": text}});
    with(Rig::new(SERVER).frame("tools/call", params), "id", id)
}

fn connect(queue: Queue, frame: usize) -> Blocking {
    Blocking::new(Messages::new(queue), engine(frame, 64))
}

fn serve(mcp: &mut Blocking) -> Sent {
    mcp.serve::<Tool>(&SERVER, |tool, reply| match tool {
        Tool::Echo { text } => reply.send(text),
        _ => panic!("not an echo"),
    })
}

async fn serve_async(mcp: &mut Async) -> Sent {
    mcp.serve::<Tool>(&SERVER, async |tool, reply| match tool {
        Tool::Echo { text } => reply.send(text).await,
        _ => panic!("not an echo"),
    })
    .await
}

#[test]
fn a_message_is_one_frame_whatever_newlines_it_holds_and_however_it_is_split() {
    let pretty = format!("\u{feff}\n{:#}\r\n\n", call(1, "a\né"));
    let raw_newline = call(2, "a\nb").to_string().replace("\\n", "\n");
    let two = format!("{}\n{}", call(3, "a"), call(4, "b"));
    let (long, short) = (
        call(5, &"x".repeat(FRAME)).to_string(),
        call(6, "c").to_string(),
    );
    let messages = [&pretty, "", "\n", &raw_newline, &two, &long, &short];
    // On lines, a carriage return is the same fault in the same place.
    let as_line = |text: &str| {
        Rig::new(SERVER)
            .send(text.replace('\n', "\r") + "\n")
            .remove(0)
    };
    let (in_string, after_end) = (as_line(&raw_newline), as_line(&two));
    assert_eq!(
        [&in_string["error"]["code"], &after_end["error"]["code"]],
        [-32700; 2]
    );
    let expected = json!([
        answer(1, "a\né"),
        in_string,
        after_end,
        refusal(5, -32600, "1024"),
        answer(6, "c")
    ]);
    for mtu in [1, 2, 7, 20, 63, 64, 4096] {
        let mut mcp = connect(Queue::new(mtu, &messages), FRAME);
        assert_eq!(serve(&mut mcp), GONE);
        check(mcp.io().get_mut().frames(), expected.clone());

        let mut mcp = Async::new(Messages::new(Queue::new(mtu, &messages)), engine(FRAME, 64));
        assert_eq!(select(usize::MAX, serve_async(&mut mcp)), Some(GONE));
        check(mcp.io().get_mut().frames(), expected.clone());
    }
}

#[test]
fn a_message_that_fills_the_frame_buffer_is_polled_without_more_input() {
    let request = call(1, "hi").to_string();
    let mut queue = Queue::new(4096, &[]);
    queue.incoming.extend([more(""), last(&request)]);
    let mut mcp = connect(queue, request.len());
    assert_eq!(mcp.poll(), Ok(true));
    assert_eq!(serve(&mut mcp), GONE);
    check(mcp.io().get_mut().frames(), json!([answer(1, "hi")]));
}

#[test]
fn a_part_of_nothing_neither_blocks_a_poll_nor_ends_the_input() {
    let mut mcp = connect(Queue::new(20, &[]), FRAME);
    mcp.io().get_mut().incoming.push_back(more(""));
    assert_eq!(mcp.poll(), Ok(false));
    assert!(!mcp.engine().has_ended());
}

#[test]
fn a_message_that_was_cut_or_lost_bytes_never_runs() {
    let (whole, next) = (call(1, "cut").to_string(), call(2, "next").to_string());
    let mut mcp = connect(Queue::new(20, &[]), FRAME);
    mcp.io().get_mut().incoming.push_back(more(&whole));
    assert_eq!(serve(&mut mcp), GONE);
    mcp.engine().reset();
    let parts = [
        last(&next),
        more(&whole),
        Err(ErrorKind::InvalidData),
        last(""),
        last(&next),
    ];
    mcp.io().get_mut().incoming.extend(parts);
    assert_eq!(serve(&mut mcp), GONE);
    let expected = json!([
        answer(2, "next"),
        refusal((), -32700, "lost bytes"),
        answer(2, "next")
    ]);
    check(mcp.io().get_mut().frames(), expected);
}

#[test]
fn nothing_of_a_reply_that_a_disconnect_cut_reaches_the_next_client() {
    let (first, next) = (
        call(1, &"é😀".repeat(20)).to_string(),
        call(2, "next").to_string(),
    );
    for lasts in 0..280 {
        let mut mcp = connect(
            Queue {
                lasts,
                ..Queue::new(1, &[&first])
            },
            FRAME,
        );
        assert_eq!(
            serve(&mut mcp),
            Err(Error::Write(ErrorKind::ConnectionReset))
        );
        mcp.engine().reset();
        mcp.io().get_mut().incoming.push_back(last(&next));
        assert_eq!(serve(&mut mcp), GONE);
        check(mcp.io().get_mut().frames(), json!([answer(2, "next")]));
    }
}

#[test]
fn a_reply_that_is_given_up_anywhere_is_unreadable_text_and_exactly_one_answer_follows() {
    // The lead bytes that restrict the next one, and some that do not.
    let text = "é\u{800}\u{d7ff}€\u{10000}\u{10ffff}x".repeat(8);
    let messages = [call(1, &text).to_string(), call(2, "next").to_string()];
    let mut errors = 0;
    for (output, mtu) in (6..12).flat_map(|output| [(output, 2), (output, 64)]) {
        for polls in 1.. {
            let queue = Queue::new(mtu, &[&messages[0], &messages[1]]);
            let mut mcp = Async::new(Messages::new(queue), engine(FRAME, output));
            assert_eq!(select(usize::MAX, mcp.wait()), Some(Ok(true)));
            let is_done = select(polls, async {
                let Ok(Some(asynch::Event::Call(reply))) = mcp.next(&SERVER).await else {
                    panic!("not a call");
                };
                reply.send(&*text).await.unwrap();
            });
            // The recovery is interrupted too, at each of its first writes.
            select(polls % 5, mcp.flush(&SERVER));
            assert_eq!(select(usize::MAX, serve_async(&mut mcp)), Some(GONE));
            let sent = mcp.io().get_mut().sent.iter();
            let frames =
                Vec::from_iter(sent.filter_map(|text| serde_json::from_str::<Value>(text).ok()));
            let has_failed = frames[0].get("error").is_some();
            errors += usize::from(has_failed);
            let first = if has_failed {
                refusal(1, -32603, "")
            } else {
                answer(1, &text)
            };
            check(frames, json!([first, answer(2, "next")]));
            if is_done.is_some() {
                assert!(!has_failed);
                break;
            }
        }
    }
    assert!(errors > 0);
}

#[test]
fn a_wait_that_is_dropped_at_any_await_point_loses_no_byte() {
    let request = format!("{:#}", call(1, "hi"));
    let mut mcp = Async::new(
        Messages::new(Queue::new(5, &[&request])),
        engine(request.len(), 64),
    );
    let mut drops = 0;
    while select(2, mcp.wait()).is_none() {
        drops += 1;
    }
    assert!(drops > 10);
    assert_eq!(select(usize::MAX, serve_async(&mut mcp)), Some(GONE));
    check(mcp.io().get_mut().frames(), json!([answer(1, "hi")]));
}
