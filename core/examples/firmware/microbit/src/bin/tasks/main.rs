//! A calibration that goes on while no client is connected. It needs the feature `tasks`.

#![no_std]
#![no_main]

mod chip;

use chip::Chip;
use embedded_io::Write;
use microbit::Uart;
use picomcp::blocking::{Connection, Event, Handler, Reply};
use picomcp::{Buffers, Engine, Error, Failure, Hub, Progress, Server, Ticket, Tools, kind};
use picomcp::{TaskCalls, Tasks};

const STEPS: u32 = 10;

#[derive(Tools)]
enum Tool {
    /// Calibrates the sensor, which takes a while.
    Calibrate {
        /// Milliseconds for each of the ten steps.
        #[schema(range = 1..=60_000)]
        step_ms: u32,
    },
}

static SERVER: Server = Server::new("microbit-tasks", "0.1.0").tools(Tool::LIST);
static HUB: Hub = Hub::new();
static TASKS: Tasks<Chip, 4, 128> = Tasks::new(Chip);

struct Calibration {
    ticket: Ticket,
    step_ms: u32,
    done: u32,
    next_step: u64,
}

/// Nothing in this handler depends on whether a call has become a task.
struct Sensor(Option<Calibration>);

impl Handler for Sensor {
    type Tools = Tool;

    fn call(&mut self, tool: Tool, reply: Reply<kind::Call, impl Write>) -> Result<(), Error> {
        let Tool::Calibrate { step_ms } = tool;
        if self.0.is_some() {
            return reply.send(Failure("a calibration is running"));
        }
        self.0 = reply.defer().map(|ticket| Calibration {
            ticket,
            step_ms,
            done: 0,
            next_step: chip::now_ms() + u64::from(step_ms),
        });
        Ok(())
    }

    fn event(&mut self, event: Event<impl Write>) -> Result<(), Error> {
        if let Event::Cancelled(ticket) = event {
            self.0.take_if(|calibration| calibration.ticket == ticket);
        }
        Ok(())
    }

    fn ready(&mut self) -> Option<Ticket> {
        let calibration = self.0.as_ref()?;
        (calibration.next_step <= chip::now_ms()).then_some(calibration.ticket)
    }

    fn resume(&mut self, _: Ticket, mut reply: Reply<kind::Call, impl Write>) -> Result<(), Error> {
        if let Some(calibration) = &mut self.0 {
            calibration.done += 1;
            calibration.next_step += u64::from(calibration.step_ms);
            if calibration.done < STEPS {
                return reply.notify(Progress::new(calibration.done).total(STEPS));
            }
        }
        self.0 = None;
        reply.send("Calibrated.")
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: nothing else takes the peripherals.
    let peripherals = unsafe { nrf51_pac::Peripherals::steal() };
    let uart = Uart::new(peripherals.UART0, &peripherals.CLOCK, &peripherals.GPIO);
    chip::start(peripherals.TIMER1, peripherals.RNG);

    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut calls: TaskCalls<1, 128> = TaskCalls::new(&HUB, &TASKS);
    let mut mcp = Connection::new(uart, Engine::checked(buffers).tasks(&mut calls));
    let mut sensor = Sensor(None);
    loop {
        if let Ok(false) = mcp.run_once(&SERVER, &mut sensor) {
            Uart::sleep();
        }
    }
}
