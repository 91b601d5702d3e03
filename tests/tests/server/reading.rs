//! Reads that fail, end or are dropped.

use crate::rig::*;
use crate::subscriptions::NEWS;
use crate::wire::Wire;
use embedded_io::{ErrorKind, ErrorType, Write};
use picomcp::{Change, EarlyErrors, Error, Hub, asynch, blocking};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

fn add(id: u32, a: u32) -> String {
    let params = json!({"name": "add", "arguments": {"a": a, "b": 0}});
    format!(
        "{}\n",
        with(Rig::new(SERVER).frame("tools/call", params), "id", id)
    )
}

/// A call of `add` with 150, less the `5`: what comes before the gap, and after it.
fn damaged(id: u32) -> (String, String) {
    let line = add(id, 150);
    let (before, after) = line.split_once("150").unwrap();
    (format!("{before}1"), format!("0{after}"))
}

fn serve<Io: embedded_io::Read + Write>(mcp: &mut blocking::Connection<'_, Io>) -> Sent {
    mcp.serve::<Tool>(&SERVER, |tool, reply| match tool {
        Tool::Add { a, b } => reply.send(a + b),
        _ => unreachable!(),
    })
}

#[test]
fn any_failure_that_may_lose_bytes_spoils_the_line() {
    use ErrorKind::*;
    for kind in [
        OutOfMemory,
        BrokenPipe,
        NotConnected,
        InvalidInput,
        ConnectionReset,
        Unsupported,
    ] {
        let mut mcp = blocking::Connection::new(Wire::default(), engine(FRAME, 64));
        let (before, after) = damaged(1);
        mcp.io().push(before);
        mcp.io().push_error(kind);
        mcp.io().push(after + &add(2, 7));
        mcp.io().push("");
        assert_eq!(serve(&mut mcp), Err(Error::Read(kind)));
        assert_eq!(serve(&mut mcp), Ok(()));
        check(
            mcp.io().frames(),
            json!([refusal((), -32700, "lost"), answer(2, "7")]),
        );
    }
}

#[test]
fn a_read_that_times_out_loses_nothing() {
    let mut rig = Rig::new(SERVER);
    let line = add(1, 150);
    rig.mcp.io().push(&line[..20]);
    rig.mcp.io().push_error(ErrorKind::TimedOut);
    assert_eq!(rig.run(), Err(Error::Read(ErrorKind::TimedOut)));
    check(rig.send(&line[20..]), json!([answer(1, "150")]));
}

#[test]
fn an_error_that_overtakes_buffered_lines_still_stops_the_damaged_one() {
    for earlier in 0..3 {
        let (before, after) = damaged(1);
        let buffered = add(9, 9).repeat(earlier) + &before;
        let mut wire = Wire::default();
        wire.push_error(ErrorKind::Other);
        wire.push(buffered.clone() + &after + &add(2, 7));
        wire.push("");
        let mut mcp =
            blocking::Connection::new(EarlyErrors::new(wire, buffered.len()), engine(FRAME, 64));
        assert_eq!(serve(&mut mcp), Ok(()));
        let mut expected = vec![refusal((), -32700, "lost"); earlier + 1];
        expected.push(answer(2, "7"));
        check(mcp.io().get_mut().frames(), expected.into());
    }
}

#[test]
fn serving_again_after_an_end_reads_again() {
    for engine in [engine(FRAME, 64), full_engine(leak(Hub::new()))] {
        let mut mcp = blocking::Connection::new(Wire::default(), engine);
        for id in 1..4 {
            mcp.io().push(add(id, id));
            mcp.io().push("");
            assert_eq!(serve(&mut mcp), Ok(()));
            assert!(mcp.engine().has_ended());
            check(mcp.io().frames(), json!([answer(id, &id.to_string())]));
        }
    }
}

#[test]
fn polling_again_after_an_end_reads_again() {
    let mut rig = Rig::new(SERVER);
    check(rig.send(""), json!([]));
    assert!(!rig.mcp.poll().unwrap() && rig.mcp.engine().has_ended());
    rig.check_alive();
    assert!(!rig.mcp.engine().has_ended());
}

/// Takes a chunk when a read begins and delivers it one poll later, as DMA does. If the read
/// `loses`, dropping it between the two drops the chunk.
#[derive(Default)]
struct Dma {
    chunks: VecDeque<String>,
    loses: bool,
    wire: Wire,
}

impl ErrorType for Dma {
    type Error = ErrorKind;
}

impl embedded_io_async::Read for Dma {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let (mut taken, mut has_begun) = (None, false);
        let chunk = poll_fn(|_| {
            if std::mem::replace(&mut has_begun, true) {
                return taken
                    .take()
                    .or_else(|| self.chunks.pop_front())
                    .map_or(Poll::Pending, Poll::Ready);
            }
            taken = self.loses.then(|| self.chunks.pop_front()).flatten();
            Poll::Pending
        });
        let chunk: String = chunk.await;
        self.wire.referee.hear_client(chunk.as_bytes());
        buffer[..chunk.len()].copy_from_slice(chunk.as_bytes());
        Ok(chunk.len())
    }
}

impl embedded_io_async::Write for Dma {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.wire.write(bytes)
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        self.wire.flush()
    }
}

/// Serves a listen and then `chunks`, and announces a change after so many polls.
fn announcing(chunks: &[&str], loses: bool, is_declared_safe: bool, polls: usize) -> Vec<Value> {
    let hub = &*leak(Hub::new());
    let filter = json!({"notifications": {"toolsListChanged": true}});
    let listen = format!(
        "{}\n",
        Rig::new(SERVER).frame("subscriptions/listen", filter)
    );
    let chunks = [listen]
        .into_iter()
        .chain(chunks.iter().map(|chunk| chunk.to_string()))
        .collect();
    let mut mcp = asynch::Connection::new(
        Dma {
            chunks,
            loses,
            ..Dma::default()
        },
        full_engine(hub),
    );
    if is_declared_safe {
        mcp = mcp.cancel_safe_reads();
    }
    {
        let mut serving = pin!(mcp.serve::<Tool>(&NEWS, async |tool, reply| match tool {
            Tool::Add { a, b } => reply.send(a + b).await,
            _ => unreachable!(),
        }));
        for poll in 0..20 {
            if poll == polls {
                hub.announce(Change::Tools);
            }
            assert!(
                serving
                    .as_mut()
                    .poll(&mut Context::from_waker(Waker::noop()))
                    .is_pending()
            );
        }
    }
    mcp.io().wire.frames().split_off(1)
}

#[test]
fn an_announcement_never_changes_a_request() {
    let (before, after) = damaged(1);
    let changed = notification("tools/list_changed", json!("*"));
    for polls in 2..10 {
        for loses in [false, true] {
            let mut frames = announcing(&[&before, "5", &after], loses, false, polls);
            frames.sort_by_key(|frame| frame.get("method").is_some());
            check(frames, json!([answer(1, "150"), changed]));
        }
    }
}

#[test]
fn only_cancel_safe_reads_let_an_announcement_into_a_request() {
    let changed = json!([notification("tools/list_changed", json!("*"))]);
    check(announcing(&[r#"{"id""#], false, false, 9), json!([]));
    check(announcing(&[r#"{"id""#], false, true, 9), changed.clone());
    // Noise is no request, and holds nothing back.
    check(announcing(&["\0 "], false, false, 9), changed);
}
