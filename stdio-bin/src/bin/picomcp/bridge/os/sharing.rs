//! Lets later bridges of the same user reach a board through the one that has its port.
//!
//! Each port has a lock file and a socket in a directory that only the user can enter. Whoever
//! gets the lock opens the port and listens, and the rest connect. The kernel frees the lock when
//! its holder dies, however that happens, and then they all try again.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::net::Shutdown;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::thread;
use std::time::Duration;

use crate::bridge::hosts::{self, Outbox};
use crate::bridge::machine::{self, Input, Peer, STDIO};
use crate::bridge::open::{Connection, OpenError, READ_TIMEOUT, Target};
use crate::bridge::{Event, Events, log};

const HELLO_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Sharing {
    events: Events,
    claim: Mutex<Option<Claim>>,
    warning: Once,
}

/// The right to a port, and its files.
struct Claim {
    _lock: File,
    lock_path: PathBuf,
    socket: PathBuf,
    released: Arc<AtomicBool>,
}

impl Sharing {
    pub fn new(events: Events) -> Self {
        Self {
            events,
            claim: Mutex::new(None),
            warning: Once::new(),
        }
    }

    /// Connects to the bridge that has `target`, or else opens it and offers it to later ones.
    pub fn open(
        &self,
        target: Target<'_>,
        open: impl FnOnce() -> Result<Connection, OpenError>,
    ) -> Result<Connection, OpenError> {
        let Some(name) = file_name(target) else {
            return open();
        };
        let found = private_directory().and_then(|directory| {
            let socket = directory.join(format!("{name}.socket"));
            Ok((Claim::take(&socket)?, socket))
        });
        match found {
            Ok((None, socket)) => join(&socket).map_err(|_| OpenError::Claimed),
            Ok((Some(claim), _)) => {
                let connection = open()?;
                match claim.listen(self.events.clone()) {
                    Ok(()) => self.keep(Some(claim)),
                    Err(error) => self.warn(&error),
                }
                Ok(connection)
            }
            Err(error) => {
                self.warn(&error);
                open()
            }
        }
    }

    /// Stops offering the port. Those who have joined stay.
    pub fn release(&self) {
        self.keep(None);
    }

    fn keep(&self, claim: Option<Claim>) {
        *self.claim.lock().unwrap_or_else(PoisonError::into_inner) = claim;
    }

    fn warn(&self, error: &io::Error) {
        (self.warning).call_once(|| log(&format!("the port will not be shared: {error}")));
    }
}

/// The same for every path to a device.
fn file_name(target: Target<'_>) -> Option<String> {
    Some(match target {
        Target::Socket(address) => format!("tcp-{address}"),
        Target::Port(path) => {
            let device = fs::metadata(path).ok()?;
            format!("port-{:x}-{:x}", device.dev(), device.rdev())
        }
    })
}

/// Not `$XDG_RUNTIME_DIR` or `$TMPDIR`: hosts pass different parts of the environment on.
fn private_directory() -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let directory = PathBuf::from(format!("/tmp/picomcp-{user}"));
    make_private(&directory, user)?;
    Ok(directory)
}

fn make_private(directory: &Path, user: u32) -> io::Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        io::Error::other(format!("{}: {cause}", directory.display()))
    };
    match DirBuilder::new().mode(0o700).create(directory) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(failed(&error)),
        _ => {}
    }
    // Anyone may have made it first.
    let found = fs::symlink_metadata(directory).map_err(|error| failed(&error))?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        return Err(failed(&"not a directory of this user's with mode 700"));
    }
    Ok(())
}

fn join(socket: &Path) -> io::Result<Connection> {
    let mut stream = UnixStream::connect(socket)?;
    stream.set_read_timeout(Some(HELLO_TIMEOUT))?;
    let expected = machine::hello() + "\n";
    let mut hello = vec![0; expected.len()];
    stream.read_exact(&mut hello)?;
    if hello != expected.as_bytes() {
        return Err(ErrorKind::InvalidData.into());
    }
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    Ok(Connection {
        reader: Box::new(stream.try_clone()?),
        writer: Box::new(stream),
        peer: Peer::Bridge,
    })
}

impl Claim {
    /// `None` if another bridge has it.
    fn take(socket: &Path) -> io::Result<Option<Self>> {
        let lock_path = socket.with_extension("lock");
        loop {
            let lock = File::create(&lock_path)?;
            match lock.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(error),
            }
            // Its last holder may have removed the file in the meantime.
            if lock.metadata()?.nlink() > 0 {
                let _ = fs::remove_file(socket);
                return Ok(Some(Self {
                    _lock: lock,
                    lock_path,
                    socket: socket.to_owned(),
                    released: Arc::default(),
                }));
            }
        }
    }

    fn listen(&self, events: Events) -> io::Result<()> {
        let listener = UnixListener::bind(&self.socket)?;
        fs::set_permissions(&self.socket, Permissions::from_mode(0o600))?;
        let released = Arc::clone(&self.released);
        thread::spawn(move || {
            for stream in listener.incoming() {
                if released.load(Ordering::SeqCst) {
                    break;
                }
                if let Err(error) = stream.and_then(|stream| serve(stream, events.clone())) {
                    log(&format!("cannot accept a later bridge: {error}"));
                    thread::sleep(READ_TIMEOUT);
                }
            }
        });
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.released.store(true, Ordering::SeqCst);
        // Wakes the thread that accepts.
        let _ = UnixStream::connect(&self.socket);
        let _ = fs::remove_file(&self.socket);
        let _ = fs::remove_file(&self.lock_path);
    }
}

/// Makes a later bridge one of this one's hosts.
fn serve(stream: UnixStream, events: Events) -> io::Result<()> {
    static NEXT_HOST: AtomicU64 = AtomicU64::new(STDIO + 1);
    let host = NEXT_HOST.fetch_add(1, Ordering::Relaxed);
    let (output, handle) = (stream.try_clone()?, stream.try_clone()?);
    let hang_up = Box::new(move || drop(handle.shutdown(Shutdown::Both)));
    let outbox = Outbox::new(host, output, Some(hang_up), events.clone());
    thread::spawn(move || {
        let _ = events.send(Event::Joined(host, outbox));
        let _ = hosts::read(host, stream, &events);
        let _ = events.send(Event::Input(Input::Left(host)));
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::make_private;

    #[test]
    fn only_a_directory_that_is_the_users_alone_is_trusted() {
        let user = rustix::process::geteuid().as_raw();
        let root = std::env::temp_dir().join(format!("picomcp-test-{}", std::process::id()));
        let (own, link) = (root.join("own"), root.join("link"));
        fs::create_dir_all(&root).unwrap();
        make_private(&own, user).unwrap();
        make_private(&own, user).unwrap();
        assert!(make_private(&own, user + 1).is_err());
        symlink(&own, &link).unwrap();
        assert!(make_private(&link, user).is_err());
        fs::set_permissions(&own, Permissions::from_mode(0o750)).unwrap();
        assert!(make_private(&own, user).is_err());
        fs::remove_dir_all(&root).unwrap();
    }
}
