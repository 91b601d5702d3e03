#![no_main]

use picomcp_fuzz::{scanner, sow};

libfuzzer_sys::fuzz_target!(init: sow(scanner::seeds()), |input: &[u8]| scanner::check(input));
