//! Accepts connections, and limits their number and how long they may stall.

use super::gateway::{Gateway, MAX_REQUESTS};
use super::idle::{Busy, IdleSince};
use super::link::lock;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use std::convert::Infallible;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep};
use tokio_io_timeout::TimeoutWriter;

/// More than there can be requests, so that an idle one can always make room.
const MAX_CONNECTIONS: usize = 2 * MAX_REQUESTS;
/// How long a connection may take to send a whole head, the first or the next.
const HEAD_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a client may take none of a response.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_HEAD: usize = 64 << 10;
const ACCEPT_PAUSE: Duration = Duration::from_millis(10);

pub(super) async fn accept(listener: TcpListener, gateway: Arc<Gateway>) {
    let mut open = Vec::<(AbortHandle, IdleSince)>::new();
    loop {
        let accepted = listener.accept().await;
        open.retain(|(task, _)| !task.is_finished());
        match accepted {
            Ok((socket, _)) => {
                if open.len() >= MAX_CONNECTIONS {
                    close_longest_idle(&mut open);
                }
                _ = socket.set_nodelay(true);
                let idle_since = Arc::new(Mutex::new(Some(Instant::now())));
                let serving = serve(socket, Arc::clone(&gateway), Arc::clone(&idle_since));
                open.push((tokio::spawn(serving).abort_handle(), idle_since));
            }
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            // The process may have no descriptor left.
            Err(_) => {
                close_longest_idle(&mut open);
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

fn close_longest_idle(open: &mut Vec<(AbortHandle, IdleSince)>) {
    let idle = (open.iter().enumerate()).filter_map(|(at, (_, since))| Some(((*lock(since))?, at)));
    if let Some((_, at)) = idle.min() {
        open.swap_remove(at).0.abort();
    }
}

pub(super) async fn serve(
    socket: impl AsyncRead + AsyncWrite,
    gateway: Arc<Gateway>,
    idle_since: IdleSince,
) {
    let mut socket = TimeoutWriter::new(socket);
    socket.set_timeout(Some(WRITE_TIMEOUT));
    let service = service_fn(|request| async {
        let busy = Busy::new(&idle_since);
        let response = gateway.respond(request).await;
        Ok::<_, Infallible>(response.map(|body| body.holding(busy)))
    });
    // A connection that fails concerns only its client. Dropping its response cancels its request.
    _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT)
        .max_buf_size(MAX_HEAD)
        .serve_connection(TokioIo::new(Box::pin(socket)), service)
        .await;
}
