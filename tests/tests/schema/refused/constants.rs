//! Not a module: `compile_errors` checks this file as a crate, and expects each error noted.

use picomcp::{Describe, Tools};

#[derive(Describe)]
struct WithoutAlloc {
    text: String, // error: String` has no schema
    list: Vec<bool>, // error: `Vec<bool>` has no schema
}

#[derive(Describe)]
struct Untold {
    #[schema(default = 1)]
    a: u8, // error: `a`: it has a default but is required
}

#[derive(Describe, serde::Deserialize)]
enum Switch {
    On,
}

#[derive(Tools)]
enum Limits {
    PastTheType {
        #[schema(range = 0..=256)] // error: goes past what the type holds
        a: u8,
    },
    PastTheCapacity {
        #[schema(length = ..=5)] // error: goes past what the type holds
        a: heapless::String<4>,
    },
    Backwards {
        #[schema(range = 2..=1)] // error: this range is empty
        a: u8,
    },
    Fraction {
        #[schema(range = 0.5..)] // error: expected a whole number
        a: u8,
    },
    OpenEnded {
        #[schema(range = 0.0..1.0)] // error: write `..=`
        a: f32,
    },
    NotANumber {
        #[schema(range = 0..=1)] // error: `range` is for numbers
        a: bool,
    },
    DefaultOutOfRange {
        #[serde(default)]
        #[schema(range = 1..)]
        a: u8, // error: `a`: its default does not fit
    },
    DefaultNotAChoice {
        #[schema(default = "Off")]
        b: Switch, // error: `b`: its default does not fit
    },
    DefaultNotBase64 {
        #[schema(default = "AR==")]
        c: picomcp::json::Base64<2>, // error: `c`: its default does not fit
    },
    DefaultTooLong {
        #[schema(default = "AQID")]
        d: picomcp::json::Base64<2>, // error: `d`: its default does not fit
    },
    FloatHeader {
        #[schema(header = "A")]
        a: f32, // error: `a`: only a string, an integer or a boolean can be a header
    },
}

#[derive(Tools)]
enum Inner {
    Reset,
}

#[derive(Tools)]
enum Duplicate { // error: two tools are named `reset`
    Reset,
    #[tool(flatten)]
    Inner(Inner),
}

#[derive(Tools)]
enum SameInSnakeCase { // error: two tools are named `read_adc`: give one another name
    ReadAdc,
    ReadADC,
}

#[derive(Describe, serde::Deserialize)]
struct Place {
    #[schema(header = "Region")]
    region: bool,
}

#[derive(Describe)]
enum Either {
    Off,
    Level(u8),
}

#[derive(Tools)]
enum Unfit<'a> {
    #[tool(name = "gpio.read")]
    Dotted, // error: some hosts reject the tool name `gpio.read`
    #[tool(name = "")]
    Nameless, // error: some hosts reject the tool name ``
    #[tool(name = "a123456789b123456789c123456789d123456789e123456789f123456789g1234")]
    Long, // error: some hosts reject the tool name `a123
    #[tool(output = u8)]
    Scalar, // error: the output of tool `scalar`: must be an object
    #[tool(input_schema = r#"{"type": "object",}"#)] // error: must be one valid JSON object
    Raw,
    #[tool(output = Either)]
    Union, // error: some hosts reject a union at the root
    Slice { bytes: &'a [u8] }, // error: `bytes` of tool `slice`: a slice cannot be read
    Gaps { values: [Option<u8>; 2] }, // error: an `Option` can only be a named field
    Many { places: [Place; 2] }, // error: a header cannot be inside an array
    Twice { // error: `zone` of tool `twice`: its header name is used twice
        #[schema(header = "REGION")]
        zone: bool,
        place: Place,
    },
}
