#![no_main]

use picomcp_fuzz::{server, sow};

libfuzzer_sys::fuzz_target!(init: sow(server::seeds()), |input: &[u8]| server::check(input));
