//! The board's tools. Nothing here names the chip, so it is tested on the host.

#![no_std]

use embedded_io_async::Write;
use picomcp::asynch::{Event, Handler, Reply};
use picomcp::{Change, Decimal, Error, Failure, Hub, Resource, Server, Tools, kind};

#[derive(Tools)]
pub enum Tool {
    /// Switches the board's LED.
    #[tool(idempotent)]
    SetLed { on: bool },
    /// Reads the chip's temperature, in degrees Celsius.
    #[tool(read_only)]
    ReadTemperature,
}

const LED_URI: &str = "board://led";

pub static SERVER: Server = Server::new(env!("CARGO_PKG_NAME"), "0.1.0")
    .tools(Tool::LIST)
    .resources(&[Resource::new(LED_URI, "led").description("Whether the LED is on.")]);

/// Tells subscribers of changes, from any task or interrupt.
pub static HUB: Hub = Hub::new();

/// What the tools need of the hardware.
pub trait Board {
    fn set_led(&mut self, on: bool);
    fn led(&self) -> bool;
    fn celsius(&mut self) -> Option<f32>;
}

pub struct App<B>(pub B);

impl<B: Board> Handler for App<B> {
    type Tools = Tool;

    async fn call(
        &mut self,
        tool: Tool,
        reply: Reply<'_, kind::Call, impl Write>,
    ) -> Result<(), Error> {
        match tool {
            Tool::SetLed { on } => {
                self.0.set_led(on);
                HUB.announce(Change::Resource(LED_URI));
                reply.send("ok").await
            }
            Tool::ReadTemperature => {
                let celsius = self.0.celsius().map(|celsius| Decimal::new(celsius, 1));
                reply
                    .send(celsius.ok_or(Failure("The sensor gave no reading.")))
                    .await
            }
        }
    }

    async fn event(&mut self, event: Event<'_, impl Write>) -> Result<(), Error> {
        match event {
            Event::Read(reply) => reply.send(self.0.led()).await,
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{App, Board, SERVER};
    use picomcp_test::{Client, json};

    struct FakeBoard {
        led: bool,
    }

    impl Board for FakeBoard {
        fn set_led(&mut self, on: bool) {
            self.led = on;
        }

        fn led(&self) -> bool {
            self.led
        }

        fn celsius(&mut self) -> Option<f32> {
            Some(21.5)
        }
    }

    #[test]
    fn set_led_switches_the_led() {
        let mut client = Client::asynch(&SERVER, App(FakeBoard { led: false }));
        assert_eq!(client.call("set_led", json!({"on": true})).text(), "ok");
        assert!(client.handler().0.led);
    }
}
