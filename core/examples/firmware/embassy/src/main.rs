//! An async server beside another task: a tool that awaits, a deferred one, and a subscription.

#![no_std]
#![no_main]

mod time;
mod uart;

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use embassy_executor::Spawner;
use embassy_futures::select::{Either, select};
use embassy_time::{Duration, Instant, Ticker, Timer};
use picomcp::asynch::{CheckedConnection, Connection, Event, Reply};
use picomcp::{
    Buffers, Calls, Change, Engine, Error, Hub, Resource, Server, Subscriptions, Ticket, Tools,
    kind,
};
use uart::Uart;

const CLOCK_HZ: u32 = 25_000_000;
const MAX_WAITS: usize = 4;
const UPTIME_URI: &str = "clock://uptime";

#[derive(Tools)]
enum Tool<'a> {
    /// Returns the text unchanged.
    #[tool(read_only)]
    Echo { text: &'a str },
    /// Adds two integers.
    #[tool(read_only)]
    Add { a: i32, b: i32 },
    /// Counts the heartbeats of another task, which beats ten times a second.
    #[tool(read_only)]
    CountBeats {
        /// For how many milliseconds.
        #[schema(range = 0..=1000)]
        ms: u32,
    },
    /// Waits, while other requests are served.
    #[tool(read_only)]
    Wait {
        /// For how many milliseconds.
        #[schema(range = 0..=60_000)]
        ms: u32,
    },
}

static SERVER: Server = Server::new("embassy", "0.1.0")
    .tools(Tool::LIST)
    .resources(&[Resource::new(UPTIME_URI, "uptime")
        .description("Seconds since boot.")
        .mime_type("text/plain")]);

static HUB: Hub = Hub::new();
static BEATS: AtomicU32 = AtomicU32::new(0);

/// When each deferred `wait` ends.
type Waits = heapless::Vec<(Instant, Ticket), MAX_WAITS>;

#[embassy_executor::task]
async fn heartbeat() {
    let mut ticker = Ticker::every(Duration::from_millis(100));
    loop {
        for _ in 0..10 {
            ticker.next().await;
            BEATS.fetch_add(1, Relaxed);
        }
        HUB.announce(Change::Resource(UPTIME_URI));
    }
}

async fn turn(mcp: &mut CheckedConnection<'_, Uart>, waits: &mut Waits) -> Result<(), Error> {
    // `wait` loses nothing when it is dropped. The sends stay outside the `select`.
    match select(first_to_end(waits), mcp.wait()).await {
        Either::First(ticket) => {
            waits.retain(|wait| wait.1 != ticket);
            if let Some(reply) = mcp.resume(&SERVER, ticket) {
                reply.send("done").await?;
            }
        }
        Either::Second(outcome) => {
            outcome?;
            match mcp.next(&SERVER).await? {
                Some(Event::Call(reply)) => call(reply, waits).await?,
                Some(Event::Read(reply)) => reply.send(Instant::now().as_secs()).await?,
                Some(Event::Cancelled(ticket)) => waits.retain(|wait| wait.1 != ticket),
                _ => {}
            }
        }
    }
    Ok(())
}

async fn first_to_end(waits: &Waits) -> Ticket {
    let Some(&(end, ticket)) = waits.iter().min() else {
        return core::future::pending().await;
    };
    Timer::at(end).await;
    ticket
}

async fn call(reply: Reply<'_, kind::Call, Uart>, waits: &mut Waits) -> Result<(), Error> {
    match reply.request().parse::<Tool>() {
        Some(Tool::Echo { text }) => reply.send(text).await,
        Some(Tool::Add { a, b }) => reply.send(i64::from(a) + i64::from(b)).await,
        Some(Tool::CountBeats { ms }) => {
            // Other tasks run during this await, but other requests queue behind it.
            let before = BEATS.load(Relaxed);
            Timer::after_millis(ms.into()).await;
            reply.send(BEATS.load(Relaxed).wrapping_sub(before)).await
        }
        Some(Tool::Wait { ms }) => {
            if let Some(ticket) = reply.defer() {
                // There is room, as `waits` is as long as the engine's table of calls.
                _ = waits.push((Instant::now() + Duration::from_millis(ms.into()), ticket));
            }
            Ok(())
        }
        None => Ok(()),
    }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    time::start(cortex_m::Peripherals::take().unwrap().SYST);
    spawner.spawn(heartbeat().unwrap());

    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut calls = Calls::<MAX_WAITS>::new(&HUB);
    let mut subscriptions = Subscriptions::<2, 2>::new(&HUB);
    let engine = Engine::checked(buffers)
        .calls(&mut calls)
        .subscriptions(&mut subscriptions);
    let mut mcp = Connection::new(Uart::start(), engine);
    let mut waits = Waits::new();
    loop {
        // A turn fails only after a long run of line errors, as from an unplugged wire.
        _ = turn(&mut mcp, &mut waits).await;
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cortex_m::peripheral::SCB::sys_reset()
}
