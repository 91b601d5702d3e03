//! `defmt-decode ELF < LOG` prints one line for each frame, and fails on a malformed one.

use defmt_decoder::{DecodeError, Table};
use std::{env, error::Error, fs, io, io::Read};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("usage: defmt-decode ELF < LOG")?;
    let elf = fs::read(path)?;
    let table = Table::parse(&elf)?.ok_or("the image has no defmt table")?;
    let mut log = Vec::new();
    io::stdin().read_to_end(&mut log)?;
    let mut decoder = table.new_stream_decoder();
    decoder.received(&log);
    loop {
        match decoder.decode() {
            Ok(frame) => println!("{}", frame.display(false)),
            Err(DecodeError::UnexpectedEof) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
    }
}
