//! Runs each kind of handler until it has taken all the input and the test can go on.

use crate::Pipe;
use picomcp::{Engine, Error, Server, Tools, asynch, blocking, kind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

pub const PATIENCE: Duration = Duration::from_secs(30);

pub type Drive<'a, H> = fn(&Run<'_>, Engine<'a>, &mut H) -> Engine<'a>;

pub struct Run<'a> {
    pub server: &'a Server<'a>,
    pub pipe: &'a Pipe,
    /// Whether to go on until there is something to read.
    pub needs_output: bool,
    pub began: Instant,
}

impl Run<'_> {
    fn may_stop(&self) -> bool {
        !self.needs_output || !self.pipe.0.output.borrow().is_empty()
    }

    fn pause(&self) {
        assert!(
            self.began.elapsed() < PATIENCE,
            "the handler has not answered in {PATIENCE:?}"
        );
        std::thread::sleep(Duration::from_micros(100));
    }
}

pub fn blocking<'a>(
    run: &Run<'_>,
    engine: Engine<'a>,
    handler: &mut impl blocking::Handler,
) -> Engine<'a> {
    let mut mcp = blocking::Connection::new(run.pipe.clone(), engine);
    loop {
        mcp.run_once(run.server, handler)
            .expect("the handler failed");
        if !mcp.poll().expect("a pipe does not fail") && run.may_stop() {
            return mcp.into_parts().1;
        }
        run.pause();
    }
}

pub fn asynch<'a>(
    run: &Run<'_>,
    engine: Engine<'a>,
    handler: &mut impl asynch::Handler,
) -> Engine<'a> {
    let mut mcp = asynch::Connection::new(run.pipe.clone(), engine);
    {
        let mut running = pin!(mcp.run(run.server, handler));
        loop {
            if let Poll::Ready(outcome) = running
                .as_mut()
                .poll(&mut Context::from_waker(Waker::noop()))
            {
                panic!("the handler failed: {outcome:?}");
            }
            if run.pipe.0.is_waiting.get() && run.may_stop() {
                break;
            }
            run.pause();
        }
    }
    mcp.into_parts().1
}

pub fn function<'a, S: Tools, F>(run: &Run<'_>, engine: Engine<'a>, handler: &mut F) -> Engine<'a>
where
    F: for<'r> FnMut(S::Call<'r>, blocking::Reply<'r, kind::Call, Pipe>) -> Result<(), Error>,
{
    let mut mcp = blocking::Connection::new(run.pipe.clone(), engine);
    while mcp.poll().expect("a pipe does not fail") {
        if let Some(blocking::Event::Call(reply)) = mcp.next(run.server).expect("the engine failed")
            && let Some(tool) = reply.request().parse::<S>()
        {
            handler(tool, reply).expect("the handler failed");
        }
    }
    assert!(
        run.may_stop(),
        "a function cannot resume a deferred call: implement `Handler`"
    );
    mcp.into_parts().1
}
