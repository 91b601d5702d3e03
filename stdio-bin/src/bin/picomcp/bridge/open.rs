//! Opens the serial port or socket, and says what to do when that fails.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

use serialport::{ErrorKind, SerialPort};

use super::machine::Peer;
use super::os::Sharing;
use super::usb::{self, UsbId};
use super::{Options, log};
use crate::ports;

/// Windows makes a write wait for the read in progress, so reads there must be short.
pub const READ_TIMEOUT: Duration = Duration::from_millis(if cfg!(windows) { 10 } else { 1000 });
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Connection {
    pub reader: Box<dyn Read>,
    pub writer: Box<dyn Write + Send>,
    pub peer: Peer,
}

#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix shares a port"))]
pub enum Target<'a> {
    Port(&'a str),
    Socket(SocketAddr),
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Level {
    On,
    Off,
    Keep,
}

pub enum OpenError {
    Serial(serialport::Error),
    Tcp(io::Error),
    /// No USB serial port matches, or several do: the cause and the fix.
    Usb(&'static str),
    /// Another bridge has the port, and does not answer on its socket.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix shares a port"))]
    Claimed,
}

/// Opens what the arguments name.
pub struct Opener<'a> {
    args: &'a Options,
    sharing: &'a Sharing,
    /// The ids of the USB port that was opened, so that no other board is taken for it later.
    opened: Option<UsbId>,
}

impl<'a> Opener<'a> {
    pub fn new(args: &'a Options, sharing: &'a Sharing) -> Self {
        Self {
            args,
            sharing,
            opened: None,
        }
    }

    fn usb(&self) -> Option<&UsbId> {
        self.args.usb.as_ref().or(self.opened.as_ref())
    }

    pub fn name(&self) -> String {
        match (
            self.args.tcp.as_ref().or(self.args.port.as_ref()),
            self.usb(),
        ) {
            (Some(name), _) => name.clone(),
            (None, Some(id)) => format!("the USB serial port {id}"),
            (None, None) => "the only USB serial port".to_owned(),
        }
    }

    pub fn open(&mut self) -> Result<Connection, OpenError> {
        if let Some(name) = &self.args.tcp {
            return open_socket(name, self.sharing);
        }
        let (path, id) = match &self.args.port {
            Some(path) => (path.clone(), None),
            None => usb::find(self.usb())
                .map(|(path, id)| (path, Some(id)))
                .map_err(OpenError::Usb)?,
        };
        let open = || open_port(&path, self.args).map_err(OpenError::Serial);
        let connection = self.sharing.open(Target::Port(&path), open)?;
        if let Some(id) = id {
            log(&format!("found {id} at {path}"));
            self.opened = Some(id);
        }
        Ok(connection)
    }
}

fn open_socket(name: &str, sharing: &Sharing) -> Result<Connection, OpenError> {
    let mut outcome = Err(OpenError::Tcp(io::Error::other("the name has no address")));
    for address in name.to_socket_addrs().map_err(OpenError::Tcp)? {
        let open = || connect(address).map_err(OpenError::Tcp);
        outcome = sharing.open(Target::Socket(address), open);
        if !matches!(outcome, Err(OpenError::Tcp(_))) {
            break;
        }
    }
    outcome
}

fn connect(address: SocketAddr) -> io::Result<Connection> {
    let stream = TcpStream::connect_timeout(&address, CONNECT_TIMEOUT)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    Ok(Connection {
        reader: Box::new(stream.try_clone()?),
        writer: Box::new(stream),
        peer: Peer::Board,
    })
}

fn open_port(path: &str, args: &Options) -> serialport::Result<Connection> {
    // macOS refuses to give a pseudo-terminal a speed, and at 0 serialport does not try.
    let is_macos_pty = cfg!(target_os = "macos")
        && std::fs::canonicalize(path)
            .is_ok_and(|path| path.to_string_lossy().starts_with("/dev/ttys"));
    let mut port = serialport::new(path, if is_macos_pty { 0 } else { args.baud })
        .timeout(READ_TIMEOUT)
        .open()?;
    // A pseudo-terminal has no modem lines. It also stays in exclusive mode after its user is
    // killed, which would lock the next bridge out. Closing a clone ends that mode, and the file
    // lock still keeps a second bridge away.
    if cfg!(unix) && port.read_clear_to_send().is_err() {
        drop(port.try_clone()?);
    }
    set_modem_lines(&mut *port, args.dtr, args.rts);
    Ok(Connection {
        reader: Box::new(port.try_clone()?),
        writer: Box::new(port),
        peer: Peer::Board,
    })
}

/// Best effort, since not every port has the lines. The order avoids passing through RTS without
/// DTR, which holds an ESP32 in reset.
fn set_modem_lines(port: &mut dyn SerialPort, dtr: Level, rts: Level) {
    // Unix raises both lines on opening. On Windows serialport lowers them, so there is nothing to keep.
    let [dtr, rts] = [dtr, rts].map(|level| match level {
        Level::Keep if cfg!(windows) => Level::On,
        level => level,
    });
    if rts == Level::Off {
        let _ = port.write_request_to_send(false);
    }
    if dtr != Level::Keep {
        let _ = port.write_data_terminal_ready(dtr == Level::On);
    }
    if rts == Level::On {
        let _ = port.write_request_to_send(true);
    }
}

impl OpenError {
    /// The cause, the fix and, for a serial port, the ports that exist.
    pub fn explain(&self, name: &str) -> String {
        let error = match self {
            Self::Serial(error) => error,
            Self::Usb(cause) => {
                return format!("cannot open {name}: {cause}. {}", ports::summary());
            }
            Self::Claimed => {
                return format!(
                    "cannot open {name}: another bridge has it and does not answer. \
                     Close or resume that bridge"
                );
            }
            Self::Tcp(error) => {
                return format!(
                    "cannot connect to {name}: {error}. Check that this is HOST:PORT, and that \
                     the board or emulator is listening there"
                );
            }
        };
        let fix = match error.kind() {
            ErrorKind::Io(io::ErrorKind::NotFound) => "Plug the board in, or correct the name",
            ErrorKind::Io(io::ErrorKind::PermissionDenied) => {
                "Join the group that owns the port (`ls -l` shows it), as in \
                 `sudo usermod -aG dialout $USER`, and log in again"
            }
            // Windows reports a missing port and a busy one alike.
            ErrorKind::NoDevice if cfg!(windows) => {
                "Plug the board in, or close the program that is using the port"
            }
            ErrorKind::NoDevice => {
                "The port is busy: close the serial monitor or other bridge that is using it"
            }
            _ => "Check that this is a serial port, and that it supports the --baud given",
        };
        format!("cannot open {name}: {error}. {fix}. {}", ports::summary())
    }
}

#[cfg(test)]
mod tests {
    use super::{ErrorKind, OpenError, io};

    // Not tested on a real file, since root may open any.
    #[test]
    fn a_permission_error_names_the_cause_the_fix_and_the_ports() {
        let denied = ErrorKind::Io(io::ErrorKind::PermissionDenied);
        let error = OpenError::Serial(serialport::Error::new(denied, "Permission denied"));
        let message = error.explain("/dev/ttyACM0");
        for part in ["/dev/ttyACM0: Permission denied", "dialout", "Ports found"] {
            assert!(message.contains(part), "{message}");
        }
    }
}
