//! Opens the serial port or socket, and says what to do when that fails.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use serialport::{ErrorKind, SerialPort};

use super::Args;
use crate::ports;

/// Windows makes a write wait for the read in progress, so reads there must be short.
const READ_TIMEOUT: Duration = Duration::from_millis(if cfg!(windows) { 10 } else { 1000 });
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

pub type Halves = (Box<dyn Read>, Box<dyn Write + Send>);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Level {
    On,
    Off,
    Keep,
}

pub enum OpenError {
    Serial(serialport::Error),
    Tcp(io::Error),
}

pub fn open(args: &Args) -> Result<Halves, OpenError> {
    match &args.tcp {
        Some(address) => connect(address).map_err(OpenError::Tcp),
        None => open_port(args).map_err(OpenError::Serial),
    }
}

fn connect(address: &str) -> io::Result<Halves> {
    let mut stream = Err(io::Error::other("the name has no address"));
    for address in address.to_socket_addrs()? {
        stream = stream.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    Ok((Box::new(stream.try_clone()?), Box::new(stream)))
}

fn open_port(args: &Args) -> serialport::Result<Halves> {
    let path = args.port.as_deref().unwrap_or_default();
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
    Ok((Box::new(port.try_clone()?), Box::new(port)))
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
