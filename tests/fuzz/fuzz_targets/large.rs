#![no_main]

use picomcp_fuzz::{large, sow};

libfuzzer_sys::fuzz_target!(init: sow(large::seeds()), |input: &[u8]| large::check(input));
