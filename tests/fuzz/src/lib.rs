//! What the fuzz targets check. Each module has a `check` that panics on a fault, and `seeds`.

pub mod arguments;
pub mod large;
pub mod scanner;
pub mod server;
pub mod tasks;

use std::path::Path;
use std::{env, fs};

/// Writes first inputs into the corpus that `run` names, before libFuzzer reads it.
pub fn sow(seeds: Vec<Vec<u8>>) {
    let Some(corpus) = env::var_os("PICOMCP_FUZZ_CORPUS") else {
        return;
    };
    for (index, seed) in seeds.iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).unwrap();
    }
}

/// serde_json reads an object with a key that begins so as something else.
fn misleads_serde_json(input: &[u8]) -> bool {
    String::from_utf8_lossy(input).contains("serde_json::")
}
