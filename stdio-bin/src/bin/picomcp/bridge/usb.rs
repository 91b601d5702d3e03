//! Finds a board's serial port by its USB ids, under whatever name it has now.

use std::fmt;
use std::str::FromStr;

use serialport::{SerialPortInfo, SerialPortType, UsbPortInfo};

use crate::ports;

#[derive(Clone, Debug, PartialEq)]
pub struct UsbId {
    vendor: u16,
    product: u16,
    serial: Option<String>,
}

impl UsbId {
    /// Windows changes the case of serial numbers.
    fn matches(&self, usb: &UsbPortInfo) -> bool {
        let serial = usb.serial_number.as_deref().unwrap_or_default();
        (self.vendor, self.product) == (usb.vid, usb.pid)
            && (self.serial.as_ref()).is_none_or(|wanted| wanted.eq_ignore_ascii_case(serial))
    }
}

impl FromStr for UsbId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // An ESP32's serial number has colons of its own.
        let mut parts = text.trim().splitn(3, ':');
        let mut id = || {
            let digits = parts.next().map(|part| part.trim_start_matches("0x"));
            (digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()))
                .ok_or("expected VID:PID or VID:PID:SERIAL, with hexadecimal ids such as 2e8a:000a")
        };
        let (vendor, product) = (id()?, id()?);
        let serial = parts.next().filter(|serial| !serial.is_empty());
        Ok(Self {
            vendor,
            product,
            serial: serial.map(str::to_owned),
        })
    }
}

impl fmt::Display for UsbId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:04x}", self.vendor, self.product)?;
        self.serial
            .iter()
            .try_for_each(|serial| write!(f, ":{serial}"))
    }
}

/// The name and ids of the one port that matches, or the cause and the fix. `None` matches any.
pub fn find(wanted: Option<&UsbId>) -> Result<(String, UsbId), &'static str> {
    let ports = ports::available().map_err(|_| "its name is unknown. Give the port's name")?;
    choose(&ports, wanted)
}

fn choose(
    ports: &[SerialPortInfo],
    wanted: Option<&UsbId>,
) -> Result<(String, UsbId), &'static str> {
    let mut matching = ports.iter().filter_map(|port| match &port.port_type {
        // macOS lists each port twice, and `cu` is the name for outgoing connections.
        SerialPortType::UsbPort(usb) if !port.port_name.starts_with("/dev/tty.") => wanted
            .is_none_or(|id| id.matches(usb))
            .then_some((port, usb)),
        _ => None,
    });
    match (matching.next(), matching.next()) {
        (Some((port, usb)), None) => {
            let id = UsbId {
                vendor: usb.vid,
                product: usb.pid,
                serial: usb.serial_number.clone(),
            };
            Ok((port.port_name.clone(), id))
        }
        (None, _) => Err("there is none. Plug the board in with a data cable, or name its port"),
        _ => Err("there are several. Name one port, or choose it with --usb VID:PID:SERIAL"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usb(name: &str, id: &str) -> SerialPortInfo {
        let UsbId {
            vendor,
            product,
            serial,
        } = id.parse().unwrap();
        let info = UsbPortInfo {
            vid: vendor,
            pid: product,
            serial_number: serial,
            manufacturer: None,
            product: None,
        };
        SerialPortInfo {
            port_name: name.into(),
            port_type: SerialPortType::UsbPort(info),
        }
    }

    fn name(ports: &[SerialPortInfo], wanted: Option<&str>) -> Result<String, &'static str> {
        choose(ports, wanted.map(|id| id.parse().unwrap()).as_ref()).map(|(name, _)| name)
    }

    #[test]
    fn ids_are_read_as_people_write_them() {
        for (text, id) in [
            ("2e8a:000a", "2e8a:000a"),
            (" 0x2E8A:0xA: ", "2e8a:000a"),
            ("303a:1001:F0:F5:BD:01", "303a:1001:F0:F5:BD:01"),
        ] {
            assert_eq!(text.parse::<UsbId>().unwrap().to_string(), id);
        }
        for text in ["", "2e8a", "2e8a:", "12345:1", "pico:1"] {
            assert!(text.parse::<UsbId>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_only_usb_port_is_taken() {
        let uart = SerialPortInfo {
            port_name: "/dev/ttyS0".into(),
            port_type: SerialPortType::Unknown,
        };
        let ports = [uart, usb("/dev/ttyACM0", "1:2"), usb("/dev/ttyUSB0", "3:4")];
        assert!(name(&ports[..1], None).unwrap_err().contains("none"));
        assert_eq!(name(&ports[..2], None).unwrap(), "/dev/ttyACM0");
        assert!(name(&ports, None).unwrap_err().contains("several"));
    }

    #[test]
    fn the_two_names_of_a_port_on_macos_count_once() {
        let ports = [
            usb("/dev/tty.usbmodem1", "1:2"),
            usb("/dev/cu.usbmodem1", "1:2"),
        ];
        assert_eq!(name(&ports, None).unwrap(), "/dev/cu.usbmodem1");
    }

    #[test]
    fn a_serial_number_tells_like_boards_apart() {
        let ports = [
            usb("COM3", "1:2:AA"),
            usb("COM4", "1:2:BB"),
            usb("COM5", "1:3"),
        ];
        assert_eq!(name(&ports, Some("1:2:bb")).unwrap(), "COM4");
        assert_eq!(name(&ports, Some("1:3")).unwrap(), "COM5");
        assert!(name(&ports, Some("1:2")).unwrap_err().contains("several"));
        assert!(name(&ports, Some("1:3:AA")).unwrap_err().contains("none"));
    }

    #[test]
    fn a_board_that_was_found_is_found_again_under_another_name() {
        let (_, id) = choose(&[usb("/dev/ttyACM0", "1:2:AA")], None).unwrap();
        let later = [usb("/dev/ttyACM0", "1:2:BB"), usb("/dev/ttyACM1", "1:2:AA")];
        assert_eq!(choose(&later, Some(&id)).unwrap().0, "/dev/ttyACM1");
        assert!(choose(&later[..1], Some(&id)).is_err());
    }
}
