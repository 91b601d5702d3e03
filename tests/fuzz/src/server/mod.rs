//! Any bytes in, only valid frames out, and each request answered once.
//!
//! An input's first byte sizes the reads, its second the output buffer. The rest is the stream.

mod application;
mod referee;
mod seeds;

pub use seeds::seeds;

use application::{Application, SERVER};
use embedded_io::{ErrorType, Read};
use picomcp::blocking::Connection;
use picomcp::{Buffers, Calls, Duplex, Engine, Hub, Parking, Subscriptions};
use std::convert::Infallible;

const FRAME: usize = 512;

pub fn check(input: &[u8]) {
    let [reads, output, stream @ ..] = input else {
        return;
    };
    if crate::misleads_serde_json(stream) {
        return;
    }
    let written = serve(
        stream,
        1 + usize::from(*reads).pow(2),
        6 + usize::from(*output),
    );
    referee::judge(stream, &written);
}

struct Chunks<'a>(&'a [u8], usize);

impl ErrorType for Chunks<'_> {
    type Error = Infallible;
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Infallible> {
        let size = self.1.min(buffer.len());
        self.0.read(&mut buffer[..size])
    }
}

/// All that the server writes. Its tables are small, so that they fill.
fn serve(stream: &[u8], read_size: usize, output_size: usize) -> Vec<u8> {
    let hub = Hub::<4, 1>::new();
    let mut calls = Calls::<3, 32>::new(&hub);
    let mut subscriptions = Subscriptions::<2, 3, 32>::new(&hub);
    let mut parking = Parking::new([0; 2 * FRAME]);
    let buffers = Buffers {
        frame: &mut [0; FRAME],
        output: &mut vec![0; output_size],
        scratch: &mut [0; 96],
    };
    let engine = Engine::new(buffers)
        .calls(&mut calls)
        .subscriptions(&mut subscriptions)
        .parking(&mut parking);
    let engine = if output_size.is_multiple_of(2) {
        engine.batched()
    } else {
        engine
    };
    let mut connection = Connection::new(Duplex(Chunks(stream, read_size), Vec::new()), engine);
    let mut application = Application::new(&hub);
    while connection.wait().unwrap() {
        application.step(&mut connection).unwrap();
    }
    connection.close(&SERVER).unwrap();
    connection.into_parts().0.1
}
