//! `picomcp ports`: the serial ports that a board could be on.

use std::path::Path;
use std::process::ExitCode;

use serialport::{SerialPortInfo, SerialPortType};

use crate::terminal;

/// List serial ports with their USB ids
#[derive(clap::Args)]
pub struct Args {}

pub fn run(Args {}: Args) -> ExitCode {
    match available() {
        Ok(ports) if ports.is_empty() => {
            terminal::note("No serial ports found. Is the board plugged in, with a data cable?");
            ExitCode::SUCCESS
        }
        Ok(ports) => terminal::print(&table(&ports), ExitCode::SUCCESS),
        Err(error) => {
            terminal::note(format_args!("picomcp: cannot list serial ports: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// One sentence, without its full stop, on the ports that exist.
pub fn summary() -> String {
    match available() {
        Ok(ports) if ports.is_empty() => "Ports found: none".to_owned(),
        Ok(ports) => {
            let ports: Vec<_> = (ports.iter())
                .map(|port| format!("{} ({})", port.port_name, describe(port)))
                .collect();
            format!("Ports found: {}", ports.join(", "))
        }
        Err(error) => format!("Ports cannot be listed: {error}"),
    }
}

pub fn available() -> serialport::Result<Vec<SerialPortInfo>> {
    // serialport panics without this folder, which some containers lack.
    if cfg!(target_os = "linux") && Path::new("/sys/class/tty").read_dir().is_err() {
        return Ok(Vec::new());
    }
    let mut ports = Vec::new();
    for port in serialport::available_ports()? {
        let place =
            ports.partition_point(|other: &SerialPortInfo| other.port_name < port.port_name);
        ports.insert(place, port);
    }
    Ok(ports)
}

fn table(ports: &[SerialPortInfo]) -> String {
    let names = ports.iter().map(|port| port.port_name.len());
    let width = names.max().unwrap_or(0);
    (ports.iter())
        .map(|port| format!("{:width$}  {}", port.port_name, describe(port)))
        .map(|row| terminal::escape(row.as_bytes()) + "\n")
        .collect()
}

fn describe(port: &SerialPortInfo) -> String {
    let usb = match &port.port_type {
        SerialPortType::UsbPort(usb) => usb,
        SerialPortType::PciPort => return "PCI".to_owned(),
        SerialPortType::BluetoothPort => return "Bluetooth".to_owned(),
        SerialPortType::Unknown => return "not USB".to_owned(),
    };
    let mut text = format!("{:04x}:{:04x}", usb.vid, usb.pid);
    for name in [&usb.manufacturer, &usb.product].into_iter().flatten() {
        text.extend([" ", name]);
    }
    if let Some(serial) = &usb.serial_number {
        text.extend([", serial ", serial]);
    }
    text
}

#[cfg(test)]
mod tests {
    use serialport::{SerialPortInfo, SerialPortType, UsbPortInfo};

    #[test]
    fn lists_usb_ids_and_escapes_what_the_device_calls_itself() {
        let usb = SerialPortType::UsbPort(UsbPortInfo {
            vid: 0x0d28,
            pid: 0x0204,
            serial_number: Some("9904".into()),
            manufacturer: None,
            product: Some("micro:bit\x1b[2J".into()),
        });
        let ports = [
            ("/dev/ttyACM0", usb),
            ("/dev/ttyS0", SerialPortType::Unknown),
        ];
        let ports = ports.map(|(name, port_type)| SerialPortInfo {
            port_name: name.into(),
            port_type,
        });
        assert_eq!(
            super::table(&ports),
            "/dev/ttyACM0  0d28:0204 micro:bit\\u{1b}[2J, serial 9904\n/dev/ttyS0    not USB\n"
        );
    }
}
