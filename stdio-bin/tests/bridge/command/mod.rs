//! The real command, with the scripted board on a pseudo-terminal or a socket.
//!
//! Tests wait for what they expect rather than for a time, so a slow machine only slows them.
//! `PICOMCP_BRIDGE` names another build of the command to test, such as a released one.

mod cost;
mod exit;
mod faults;
mod line;
mod messages;
mod opening;
mod refusals;
mod sharing;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use serialport::{SerialPort, TTYPort};

use crate::board::Board;

const PATIENCE: Duration = Duration::from_secs(60);
const FOREVER: u64 = 1_000_000;
const POLL: Duration = Duration::from_millis(2);

/// Keeps a child from inheriting a pseudo-terminal that is still being set up.
static DESCRIPTORS: Mutex<()> = Mutex::new(());

/// A port's name that survives replugging, like those in /dev/serial/by-id.
pub fn port_name() -> PathBuf {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let count = COUNT.fetch_add(1, Ordering::Relaxed);
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("tty-{}-{count}", std::process::id()))
}

/// A running board. Dropping it pulls the plug.
pub struct Device {
    board: Arc<Mutex<Board>>,
    unplugged: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
    terminal: Option<(PathBuf, std::fs::File)>,
}

impl Device {
    pub fn at(name: &Path, board: Board) -> Self {
        Self::behind(name, board, |master| master)
    }

    /// A board on a pseudo-terminal, with `line` between the two.
    pub fn behind<L: Read + Write + Send + 'static>(
        name: &Path,
        board: Board,
        line: impl FnOnce(TTYPort) -> L,
    ) -> Self {
        let _guard = DESCRIPTORS.lock();
        let (inheritable, slave) = TTYPort::pair().unwrap();
        let mut master = inheritable.try_clone_native().unwrap();
        master.set_timeout(POLL).unwrap();
        let path = slave.name().unwrap();
        // With no slave open the master would see a hang-up.
        let held = std::fs::File::open(&path).unwrap();
        drop((inheritable, slave));
        std::os::unix::fs::symlink(path, name).unwrap();
        let mut device = Self::on(line(master), board);
        device.terminal = Some((name.to_owned(), held));
        device
    }

    /// Reads on `link` must time out.
    pub fn on(mut link: impl Read + Write + Send + 'static, board: Board) -> Self {
        let board = Arc::new(Mutex::new(board));
        let unplugged = Arc::new(AtomicBool::new(false));
        let (shared, stop, started) = (board.clone(), unplugged.clone(), Instant::now());
        let thread = thread::spawn(move || {
            let mut buffer = [0; 4096];
            while !stop.load(Ordering::Relaxed) {
                let mut board = shared.lock().unwrap();
                board.advance(started.elapsed().as_millis() as u64);
                if board.output.is_empty() {
                    drop(board);
                    let length = link.read(&mut buffer).unwrap_or(0);
                    let mut board = shared.lock().unwrap();
                    buffer[..length]
                        .iter()
                        .for_each(|&byte| board.receive(byte));
                } else {
                    let written = link.write(board.output.as_slices().0).unwrap_or(0);
                    board.output.drain(..written);
                    drop(board);
                    thread::yield_now();
                }
            }
        });
        Self {
            board,
            unplugged,
            thread: Some(thread),
            terminal: None,
        }
    }

    pub fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap()
    }

    #[track_caller]
    pub fn wait_until(&self, condition: impl Fn(&Board) -> bool) {
        let started = Instant::now();
        while !condition(&self.board()) {
            assert!(started.elapsed() < PATIENCE, "the board never got there");
            thread::sleep(POLL);
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if let Some((name, _)) = &self.terminal {
            let _ = std::fs::remove_file(name);
        }
        self.unplugged.store(true, Ordering::Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The command, as a host sees it. Dropping it kills the process.
pub struct Host {
    child: Child,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
}

fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    let mut lines = BufReader::new(stream).lines();
    thread::spawn(move || lines.try_for_each(|line| sender.send(line.unwrap())));
    receiver
}

fn spawn(arguments: &[&str]) -> Child {
    let _guard = DESCRIPTORS.lock();
    let program = std::env::var_os("PICOMCP_BRIDGE");
    Command::new(program.unwrap_or(env!("CARGO_BIN_EXE_picomcp").into()))
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

impl Host {
    pub fn launch(arguments: &[&str]) -> Self {
        let mut child = spawn(arguments);
        Self {
            stdout: lines(child.stdout.take().unwrap()),
            stderr: lines(child.stderr.take().unwrap()),
            child,
        }
    }

    /// A host that leaves the reading of stdout to the caller.
    pub fn not_reading(port: &Path, options: &[&str]) -> (Self, BufReader<ChildStdout>) {
        let mut child = spawn(&[&["bridge", port.to_str().unwrap()], options].concat());
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let host = Self {
            stdout: lines(std::io::empty()),
            stderr: lines(child.stderr.take().unwrap()),
            child,
        };
        (host, stdout)
    }

    pub fn bridge(port: &Path, options: &[&str]) -> Self {
        Self::launch(&[&["bridge", port.to_str().unwrap()], options].concat())
    }

    pub fn send(&mut self, frames: impl IntoIterator<Item = Value>) {
        self.write(&String::from_iter(
            frames.into_iter().map(|frame| format!("{frame}\n")),
        ));
    }

    pub fn write(&mut self, text: &str) {
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(text.as_bytes()).unwrap();
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    #[track_caller]
    pub fn exit_status(&mut self) -> ExitStatus {
        let started = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status;
            }
            assert!(started.elapsed() < PATIENCE, "the bridge never exited");
            thread::sleep(POLL);
        }
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        serde_json::from_str(&self.stdout.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn ask(&mut self, request: Value) -> Value {
        self.send([request]);
        self.next()
    }

    /// The next line on stderr that contains `text`.
    #[track_caller]
    pub fn logged(&self, text: &str) -> String {
        loop {
            let line = self.stderr.recv_timeout(PATIENCE).unwrap();
            if line.contains(text) {
                return line;
            }
        }
    }

    /// Ends the input, and checks that nothing more is written.
    #[track_caller]
    pub fn close(mut self) -> ExitStatus {
        self.child.stdin = None;
        let end = Err(mpsc::RecvTimeoutError::Disconnected);
        assert_eq!(self.stdout.recv_timeout(PATIENCE), end);
        self.child.wait().unwrap()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A board, and a bridge that has had call 0 answered by it.
pub fn connected(options: &[&str]) -> (Device, Host, PathBuf) {
    let name = port_name();
    let device = Device::at(&name, Board::default());
    let mut host = Host::bridge(&name, options);
    crate::frames::assert_ran(&host.ask(crate::frames::call(0, "echo", 0)), 0);
    (device, host, name)
}

fn listener() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

/// A board on a socket, and a bridge that has had call 0 answered by it.
pub fn connected_by_tcp(options: &[&str]) -> (Device, Host) {
    let (listener, address) = listener();
    let mut host = Host::launch(&[&["bridge", "--tcp", &address], options].concat());
    let (stream, _) = listener.accept().unwrap();
    stream.set_read_timeout(Some(POLL)).unwrap();
    stream.set_nodelay(true).unwrap();
    let device = Device::on(stream, Board::default());
    crate::frames::assert_ran(&host.ask(crate::frames::call(0, "echo", 0)), 0);
    (device, host)
}

/// The real engine with a 1 KiB frame, on a socket that takes one connection, as QEMU's does.
pub struct Engine {
    child: Child,
    address: String,
    _listener: TcpListener,
}

impl Engine {
    pub fn start() -> (Self, Host) {
        let (listener, address) = listener();
        let host = Host::launch(&["bridge", "--tcp", &address]);
        let (stream, _) = listener.accept().unwrap();
        stream.set_nodelay(true).unwrap();
        let _guard = DESCRIPTORS.lock();
        let child = Command::new(env!("CARGO_BIN_EXE_picomcp"))
            .args(["serve", "--max-frame", "1024"])
            .stdin(OwnedFd::from(stream.try_clone().unwrap()))
            .stdout(OwnedFd::from(stream))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let engine = Self {
            child,
            address,
            _listener: listener,
        };
        (engine, host)
    }

    pub fn another_host(&self) -> Host {
        Host::launch(&["bridge", "--tcp", &self.address])
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
