//! A board that dials out to a WebSocket and serves MCP on it, as tool servers for xiaozhi do.
//!
//! ```text
//! cargo run --release --bin websocket --features websocket -- -nic user
//! ```
//!
//! It dials `ws://127.0.0.1:8765/mcp/?token=secret` on QEMU's host, and again whenever the
//! connection ends. Across a real network, put TLS between the socket and the WebSocket.

#![no_std]
#![no_main]

#[path = "../../ethernet.rs"]
mod ethernet;
#[path = "../../time.rs"]
mod time;
mod websocket;

use embassy_executor::Spawner;
use embassy_net::tcp::TcpSocket;
use embassy_net::{Config, Ipv4Address, Ipv4Cidr, Stack, StackResources, StaticConfigV4};
use embassy_time::{Duration, Instant, Timer, with_timeout};
use fastrand::Rng;
use picomcp::asynch::{Connection, Event, MessageLink};
use picomcp::{
    Buffers, Change, Engine, Error, Hub, Messages, Resource, Server, Subscriptions, Tools,
};
use static_cell::StaticCell;
use websocket::WebSocket;

const CLOCK_HZ: u32 = 25_000_000;
/// QEMU's host, as its guest sees it.
const ADDRESS: (Ipv4Address, u16) = (Ipv4Address::new(10, 0, 2, 2), 8765);
const HOST: &str = "127.0.0.1:8765";
const PATH: &str = "/mcp/?token=secret";
/// The longest message that the peer takes. Real ones take 2 KB or more.
const MAX_MESSAGE: u16 = 512;
const PATIENCE: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const UPTIME_URI: &str = "clock://uptime";

#[derive(Tools)]
enum Tool<'a> {
    /// Returns the text unchanged.
    #[tool(read_only)]
    Echo { text: &'a str },
    /// Adds two integers.
    #[tool(read_only)]
    Add { a: i32, b: i32 },
}

static SERVER: Server = Server::new("embassy-websocket", "0.1.0")
    .tools(Tool::LIST)
    .resources(&[Resource::new(UPTIME_URI, "uptime").description("Seconds since the start.")])
    .page_bytes(MAX_MESSAGE);
static HUB: Hub = Hub::new();

/// Serves one connection. Its engine is its own, so nothing of it reaches the next.
async fn serve(link: impl MessageLink) -> Result<(), Error> {
    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 256],
        scratch: &mut [],
    };
    let mut subscriptions = Subscriptions::<1, 1>::new(&HUB);
    let engine = Engine::new(buffers).subscriptions(&mut subscriptions);
    let mut mcp = Connection::new(Messages::new(link), engine).cancel_safe_reads();
    while mcp.wait().await? {
        match mcp.next(&SERVER).await? {
            Some(Event::Call(reply)) => match reply.request().parse::<Tool>() {
                Some(Tool::Echo { text }) => reply.send(text).await?,
                Some(Tool::Add { a, b }) => reply.send(i64::from(a) + i64::from(b)).await?,
                None => {}
            },
            Some(Event::Read(reply)) => reply.send(Instant::now().as_secs()).await?,
            _ => {}
        }
    }
    Ok(())
}

#[embassy_executor::task]
async fn dial(stack: Stack<'static>, mut rng: Rng) {
    let (mut received, mut sent) = ([0; 1024], [0; 1024]);
    let mut pause = FIRST_PAUSE;
    loop {
        let mut socket = TcpSocket::new(stack, &mut received, &mut sent);
        // Together these notice a peer that has vanished without a word.
        socket.set_keep_alive(Some(PATIENCE / 3));
        socket.set_timeout(Some(PATIENCE));
        if socket.connect(ADDRESS).await.is_ok()
            && let Ok(Ok(link)) = with_timeout(
                PATIENCE,
                WebSocket::open(&mut socket, HOST, PATH, rng.fork()),
            )
            .await
        {
            // An error ends only this connection.
            _ = serve(link).await;
            pause = FIRST_PAUSE;
        }
        socket.close();
        Timer::after(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

#[embassy_executor::task]
async fn tick() {
    loop {
        Timer::after_secs(1).await;
        HUB.announce(Change::Resource(UPTIME_URI));
    }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    static RESOURCES: StaticCell<StackResources<1>> = StaticCell::new();

    time::start(cortex_m::Peripherals::take().unwrap().SYST);
    // What QEMU's user network expects of its guest.
    let config = Config::ipv4_static(StaticConfigV4 {
        address: Ipv4Cidr::new(Ipv4Address::new(10, 0, 2, 15), 24),
        gateway: None,
        dns_servers: Default::default(),
    });
    // This board has no random number generator. On one that has, take TCP's seed and the
    // WebSocket's masks from it: RFC 6455 wants those unpredictable.
    let mut rng = Rng::with_seed(1);
    let resources = RESOURCES.init(StackResources::new());
    let (stack, mut network) = embassy_net::new(ethernet::start(), config, resources, rng.u64(..));
    spawner.spawn(dial(stack, rng).unwrap());
    spawner.spawn(tick().unwrap());
    network.run().await
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cortex_m::peripheral::SCB::sys_reset()
}
