//! The constants for buffers hold the longest values, and are not far above them.

use picomcp::json::Base64;
use picomcp::{Buffers, Describe, Tools};

#[derive(Describe, serde::Deserialize)]
#[allow(dead_code)]
struct Step {
    level: i16,
    on: bool,
    label: heapless::String<2>,
}

#[derive(Tools)]
#[allow(dead_code, clippy::large_enum_variant)]
enum Bounded {
    Stop,
    #[tool(output = Step)]
    Play {
        steps: heapless::Vec<Step, 8>,
        key: Base64<4>,
    },
}

#[test]
fn the_longest_call_and_result_fit() {
    const FRAME: usize = Buffers::frame_for(Bounded::LIST).unwrap();
    const SCRATCH: usize = Buffers::scratch_for(Bounded::LIST).unwrap();
    let step = r#"{"level": "-32768.0", "on": "false", "label": "\u0000\u0000"}"#;
    let call = format!(
        r#"play{{"steps": [{}], "key": "AAAAAA=="}}"#,
        [step; 8].join(", ")
    );
    assert!(
        (call.len()..call.len() + 32).contains(&(FRAME - 640)),
        "{FRAME}"
    );
    assert!((step.len()..step.len() + 4).contains(&SCRATCH), "{SCRATCH}");
}

#[test]
fn a_type_without_a_bound_gives_no_size() {
    #[derive(Describe)]
    #[allow(dead_code)]
    struct Lines {
        lines: Vec<bool>,
    }
    #[derive(Tools)]
    #[allow(dead_code)]
    enum Open<'a> {
        #[tool(output = Lines)]
        Echo { text: &'a str },
    }
    assert_eq!(Buffers::frame_for(Open::LIST), None);
    assert_eq!(Buffers::scratch_for(Open::LIST), None);
}
