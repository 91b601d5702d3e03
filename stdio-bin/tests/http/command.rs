//! The options of `--http`.

use crate::client::{Request, Site, text};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Hold it to spawn, so that no child inherits a pseudo-terminal that is still being set up.
pub fn descriptors() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn picomcp(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_picomcp"));
    command
        .args(args)
        .env_remove("PICOMCP_TOKEN")
        .stdin(Stdio::null());
    command
}

/// Dropping it kills the process.
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let _guard = descriptors();
        Self(command.spawn().unwrap())
    }

    /// Its stdin has ended, and its stdout is closed after the URL.
    pub fn listening(command: &mut Command) -> (Self, Site) {
        let mut process = Self::spawn(command.stdout(Stdio::piped()));
        let url = BufReader::new(process.0.stdout.take().unwrap())
            .lines()
            .next();
        (process, Site::at(&url.unwrap().unwrap()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub fn serve(options: &[&str]) -> (Process, Site) {
    Process::listening(picomcp(&["serve", "--http", "0"]).args(options))
}

/// The message of a command that exits 2.
fn refusal(command: &mut Command) -> String {
    let mut process = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
    let url = BufReader::new(process.0.stdout.take().unwrap())
        .lines()
        .next();
    assert!(url.is_none(), "it listens at {url:?}");
    assert_eq!(process.0.wait().unwrap().code(), Some(2));
    std::io::read_to_string(process.0.stderr.take().unwrap()).unwrap()
}

#[test]
fn an_address_may_be_written_in_several_ways() {
    for args in [
        &["--http=0"][..],
        &["serve", "--http", "localhost:0"],
        &["--http", "127.0.0.1:0"],
    ] {
        let (_process, site) = Process::listening(&mut picomcp(args));
        assert_eq!(text(&site.ask(&Request::add())), "42");
    }
}

/// The addresses are reserved for documentation, so even without the check nothing would be bound.
#[test]
fn any_address_but_loopback_needs_a_token() {
    for command in ["serve", "bridge"] {
        for address in ["192.0.2.1:8080", "192.0.2.1", "[2001:db8::1]:8080"] {
            let cause = refusal(&mut picomcp(&[command, "--http", address]));
            let wanted = "is not a loopback address, so it needs a token: set PICOMCP_TOKEN\n";
            assert!(cause.ends_with(wanted), "{cause}");
        }
    }
}

#[test]
fn a_bad_option_is_named() {
    let (_process, taken) = serve(&[]);
    for (args, wanted) in [
        (&["--http", "70000"][..], "--http takes a port or IP:PORT"),
        (
            &["--http", "http://127.0.0.1:0"],
            "--http takes a port or IP:PORT",
        ),
        (&["--http", taken.address()], "cannot listen at 127.0.0.1:"),
        (
            &["--http=0", "--allow-origin", "app.example"],
            "--allow-origin takes a scheme",
        ),
        (
            &["--http=0", "--allow-host", "http://lab.example"],
            "--allow-host takes a name",
        ),
        (&["--allow-host", "lab.example"], "--http"),
    ] {
        let cause = refusal(&mut picomcp(args));
        assert!(cause.contains(wanted), "{args:?}: {cause}");
    }
    for token in ["", " \n", "two words"] {
        let cause = refusal(picomcp(&["--http=0"]).env("PICOMCP_TOKEN", token));
        assert!(cause.contains("PICOMCP_TOKEN must be one word"), "{cause}");
    }
}

#[test]
fn a_token_is_demanded_once_it_is_set() {
    let mut command = picomcp(&["--http=0"]);
    let (_process, site) = Process::listening(command.env("PICOMCP_TOKEN", "\u{feff}s3cret\r\n"));
    let missing = site.send(&Request::add());
    let challenge = missing.header("www-authenticate").unwrap();
    assert!(
        challenge.starts_with("Bearer realm=") && !challenge.contains("error"),
        "{challenge}"
    );
    assert_eq!(missing.status, 401);
    let wrong = site.send(&Request::add().with("Authorization", "Bearer s3cre"));
    assert!(
        wrong
            .header("www-authenticate")
            .unwrap()
            .contains(r#"error="invalid_token""#)
    );
    assert_eq!(wrong.status, 401);
    for method in ["GET", "DELETE"] {
        let request = Request::bodiless(method).with("Mcp-Session-Id", "0");
        assert_eq!(site.send(&request).status, 401);
    }
    assert_eq!(
        text(&site.ask(&Request::add().with("Authorization", "Bearer s3cret"))),
        "42"
    );
}

#[test]
fn hosts_and_origins_can_be_listed() {
    let (_process, site) = serve(&[
        "--allow-host=lab.example",
        "--allow-origin=https://app.example/",
    ]);
    for (name, value, status) in [
        ("Host", "lab.example:443", 200),
        ("Host", "localhost", 200),
        ("Host", "other.example", 403),
        ("Origin", "https://app.example", 200),
        ("Origin", "http://localhost:3000", 403),
    ] {
        assert_eq!(
            site.send(&Request::add().with(name, value)).status,
            status,
            "{value}"
        );
    }
}
