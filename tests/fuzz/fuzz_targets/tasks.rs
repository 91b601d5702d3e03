#![no_main]

use picomcp_fuzz::{sow, tasks};

libfuzzer_sys::fuzz_target!(init: sow(tasks::seeds()), |input: &[u8]| tasks::check(input));
