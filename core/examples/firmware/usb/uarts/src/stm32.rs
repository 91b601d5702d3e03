//! A UART of embassy-stm32.

use embassy_stm32::{mode::Async, usart::Uart};
use picomcp::{Duplex, Engine, Server, asynch::Connection, asynch::Handler};

pub async fn serve(
    uart: Uart<'_, Async>,
    engine: Engine<'_>,
    server: &Server<'_>,
    app: &mut impl Handler,
) {
    let mut ring = [0; 256];
    let (tx, rx) = uart.split();
    let mut mcp = Connection::new(Duplex(rx.into_ring_buffered(&mut ring), tx), engine);
    loop {
        _ = mcp.run(server, app).await;
    }
}
