//! Opens the serial port or socket, and says what to do when that fails.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

use serialport::{ErrorKind, SerialPort};

use super::Args;
use super::machine::Peer;
use super::os::Sharing;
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
    /// Another bridge has the port, and does not answer on its socket.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix shares a port"))]
    Claimed,
}

pub fn open(args: &Args, sharing: &Sharing) -> Result<Connection, OpenError> {
    let Some(name) = &args.tcp else {
        let path = args.port.as_deref().unwrap_or_default();
        let open = || open_port(path, args).map_err(OpenError::Serial);
        return sharing.open(Target::Port(path), open);
    };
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

fn open_port(path: &str, args: &Args) -> serialport::Result<Connection> {
    let mut port = serialport::new(path, args.baud)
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
