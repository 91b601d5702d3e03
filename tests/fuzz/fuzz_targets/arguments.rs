#![no_main]

use picomcp_fuzz::{arguments, sow};

libfuzzer_sys::fuzz_target!(init: sow(arguments::seeds()), |input: &[u8]| arguments::check(input));
