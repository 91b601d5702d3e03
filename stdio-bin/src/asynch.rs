//! Async handlers, each call a task of tokio's.

use crate::deferred::PANICKED;
use crate::stdio::UNHANDLED;
use crate::{Event, Handle, Stdio};
use picomcp::{Answer, Progress, Server, Ticket, Tools, kind};
use std::collections::HashMap;
use std::{io, thread};
use tokio::runtime;
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

/// What an async handler has of its call. [`Stdio::serve_async`] shows it in use.
#[derive(Clone, Debug)]
pub struct Context {
    handle: Handle,
    ticket: Ticket,
}

impl Context {
    /// Reports progress, if the client asked for that and `done` has grown. `message` may be empty.
    pub fn progress(&self, done: u32, total: Option<u32>, message: impl Into<String>) {
        let message = message.into();
        self.handle.resume(self.ticket, move |mut reply| {
            let progress = Progress::new(done).message(&message);
            reply.notify(total.map_or(progress, |total| progress.total(total)))
        });
    }
}

/// Fails its call when dropped, unless that is answered or cancelled. So a task cannot vanish.
struct Unanswered(Context);

impl Drop for Unanswered {
    fn drop(&mut self) {
        self.0
            .handle
            .resume(self.0.ticket, |reply| reply.send(PANICKED));
    }
}

impl Stdio {
    /// The most calls that [`serve_async`](Self::serve_async) has in flight. One more gets error
    /// -32603, which asks the client to try again.
    pub const MAX_ASYNC_CALLS: usize = 1024;

    /// Serves a set of tools until stdin ends and every call is answered, or stdout is closed. It
    /// needs the feature `tokio`, and a running runtime.
    ///
    /// Each call is a task, whose future is dropped if the client cancels it. The tools own their
    /// arguments: use `String` for `&str`.
    ///
    /// ```no_run
    /// use picomcp::{Server, Tools};
    /// use picomcp_stdio::{Context, Stdio};
    ///
    /// #[derive(Tools)]
    /// enum Kettle {
    ///     /// Boils the water.
    ///     Boil,
    /// }
    ///
    /// static SERVER: Server = Server::new("kettle", "1.0.0").tools(Kettle::LIST);
    ///
    /// async fn handle(Kettle::Boil: Kettle, call: Context) -> &'static str {
    ///     call.progress(1, Some(2), "Heating");
    ///     "Boiled."
    /// }
    ///
    /// let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    /// runtime.block_on(Stdio::new().serve_async(&SERVER, handle))?;
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub async fn serve_async<S, F>(
        mut self,
        server: &'static Server<'static>,
        mut handler: impl FnMut(S, Context) -> F + Send + 'static,
    ) -> io::Result<()>
    where
        S: for<'a> Tools<Call<'a> = S>,
        F: Future<Output: Answer<kind::Call> + Send + 'static> + Send + 'static,
    {
        self.sizes.max_calls = Self::MAX_ASYNC_CALLS;
        let (handle, runtime) = (self.handle(), runtime::Handle::current());
        let (finish, finished) = oneshot::channel();
        // Reading stdin blocks. A thread of the runtime's would keep it from shutting down.
        thread::Builder::new().spawn(move || {
            let _entered = runtime.enter();
            let mut tasks = HashMap::<Ticket, AbortHandle>::new();
            let outcome = self.run(server, |event| {
                match event {
                    Event::Call(reply) => {
                        let Some(tool) = reply.request().parse::<S>() else {
                            return reply.send(UNHANDLED);
                        };
                        if let Some(ticket) = reply.defer() {
                            let context = Context {
                                handle: handle.clone(),
                                ticket,
                            };
                            let task = answer(handler(tool, context.clone()), Unanswered(context));
                            if tasks.len() >= 2 * Self::MAX_ASYNC_CALLS {
                                tasks.retain(|_, task| !task.is_finished());
                            }
                            tasks.insert(ticket, tokio::spawn(task).abort_handle());
                        }
                    }
                    Event::Cancelled(ticket) => {
                        tasks.remove(&ticket).iter().for_each(AbortHandle::abort)
                    }
                    _ => {}
                }
                Ok(())
            });
            tasks.values().for_each(AbortHandle::abort);
            _ = finish.send(outcome);
        })?;
        finished.await.map_err(io::Error::other)?
    }
}

async fn answer(work: impl Future<Output: Answer<kind::Call> + Send + 'static>, call: Unanswered) {
    let answer = work.await;
    call.0
        .handle
        .resume(call.0.ticket, |reply| reply.send(answer));
}
