//! MCP over HTTP on embassy-net, with a task for each connection.
//!
//! ```text
//! cargo run --release --bin http --features http -- \
//!     -nic user,restrict=on,hostfwd=tcp:127.0.0.1:8080-:80
//! ```
//!
//! It is then at `http://127.0.0.1:8080/mcp`. On a real network, give the endpoint the board's
//! name and a token.

#![no_std]
#![no_main]

#[path = "../../ethernet.rs"]
mod ethernet;
#[path = "../../time.rs"]
mod time;

use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use embassy_executor::Spawner;
use embassy_net::tcp::TcpSocket;
use embassy_net::{Config, Ipv4Address, Ipv4Cidr, Stack, StackResources, StaticConfigV4};
use embassy_time::{Duration, Instant, with_timeout};
use picomcp::asynch::{Connection, Event};
use picomcp::http::{Endpoint, Sessions};
use picomcp::{
    Buffers, Change, Engine, Error, Hub, Platform, Resource, Server, Subscriptions, Tools,
};
use static_cell::StaticCell;

const CLOCK_HZ: u32 = 25_000_000;
/// An open subscription takes one for itself, as does the stream of a legacy client.
const CONNECTIONS: usize = 5;
const QUIET: Duration = Duration::from_secs(10);
const RELAY_URI: &str = "relay://state";

#[derive(Tools)]
enum Tool<'a> {
    /// Returns the text unchanged.
    #[tool(read_only)]
    Echo { text: &'a str },
    /// Switches the relay.
    #[tool(idempotent)]
    SetRelay {
        #[schema(header = "On")]
        on: bool,
    },
}

static SERVER: Server = Server::new("embassy-net", "0.1.0")
    .tools(Tool::LIST)
    .resources(&[Resource::new(RELAY_URI, "relay").description("Whether the relay is on.")]);
static ENDPOINT: Endpoint = Endpoint::new("/mcp");
static HUB: Hub<4, CONNECTIONS> = Hub::new();
static RELAY: AtomicBool = AtomicBool::new(false);
static SESSIONS: Sessions<Board, 2, CONNECTIONS, 32, 64> = Sessions::new(Board);

struct Board;

impl Platform for Board {
    fn now_ms(&self) -> u64 {
        Instant::now().as_millis()
    }

    /// This board has no random number generator, so anyone can guess its ids. Use your chip's.
    fn random(&self) -> [u8; 16] {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        u128::from(COUNT.fetch_add(1, Relaxed)).to_le_bytes()
    }
}

#[embassy_executor::task(pool_size = CONNECTIONS)]
async fn listen(stack: Stack<'static>) {
    let (mut received, mut sent) = ([0; 1024], [0; 1024]);
    loop {
        let mut socket = TcpSocket::new(stack, &mut received, &mut sent);
        // Ends a write that the client does not read.
        socket.set_timeout(Some(QUIET * 3));
        if socket.accept(80).await.is_ok() {
            // An error ends only this connection.
            _ = serve(&mut socket).await;
            socket.close();
            _ = with_timeout(QUIET, socket.flush()).await;
        }
    }
}

async fn serve(socket: &mut TcpSocket<'_>) -> Result<(), Error> {
    let buffers = Buffers {
        frame: &mut [0; 1024],
        output: &mut [0; 64],
        scratch: &mut [],
    };
    let mut subscriptions = Subscriptions::<1, 1>::new(&HUB);
    let engine = Engine::http_with_sessions(buffers, &ENDPOINT, &SESSIONS, &HUB);
    let mut mcp = Connection::new(socket, engine.subscriptions(&mut subscriptions));
    loop {
        // `wait` lasts until a request is whole, so this also limits a client that trickles.
        let goes_on = match with_timeout(QUIET, mcp.wait()).await {
            Ok(outcome) => outcome?,
            Err(_) => mcp.engine().keep_alive(),
        };
        if !goes_on {
            return Ok(());
        }
        match mcp.next(&SERVER).await? {
            Some(Event::Call(reply)) => match reply.request().parse::<Tool>() {
                Some(Tool::Echo { text }) => reply.send(text).await?,
                Some(Tool::SetRelay { on }) => {
                    RELAY.store(on, Relaxed);
                    HUB.announce(Change::Resource(RELAY_URI));
                    reply.send("ok").await?;
                }
                None => {}
            },
            Some(Event::Read(reply)) => reply.send(RELAY.load(Relaxed)).await?,
            _ => {}
        }
    }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    static RESOURCES: StaticCell<StackResources<CONNECTIONS>> = StaticCell::new();

    time::start(cortex_m::Peripherals::take().unwrap().SYST);
    // What QEMU's user network expects of its guest.
    let config = Config::ipv4_static(StaticConfigV4 {
        address: Ipv4Cidr::new(Ipv4Address::new(10, 0, 2, 15), 24),
        gateway: None,
        dns_servers: Default::default(),
    });
    // This board has no random number generator. On one that has, seed TCP from it.
    let seed = 1;
    let resources = RESOURCES.init(StackResources::new());
    let (stack, mut network) = embassy_net::new(ethernet::start(), config, resources, seed);
    for _ in 0..CONNECTIONS {
        spawner.spawn(listen(stack).unwrap());
    }
    network.run().await
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cortex_m::peripheral::SCB::sys_reset()
}
