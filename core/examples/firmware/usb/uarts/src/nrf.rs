//! A UART of embassy-nrf.

use embassy_nrf::buffered_uarte::BufferedUarte;
use picomcp::{EarlyErrors, Engine, Server, asynch::Connection, asynch::Handler};

/// `rx_len` is the most that the UART holds: its receive buffer and its FIFO.
pub async fn serve(
    uart: BufferedUarte<'_>,
    rx_len: usize,
    engine: Engine<'_>,
    server: &Server<'_>,
    app: &mut impl Handler,
) {
    let mut mcp = Connection::new(EarlyErrors::new(uart, rx_len), engine);
    loop {
        _ = mcp.run(server, app).await;
    }
}
