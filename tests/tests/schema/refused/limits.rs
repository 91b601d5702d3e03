use picomcp::Tools;

#[derive(Tools)]
enum Limits {
    PastTheType {
        #[schema(range = 0..=256)]
        a: u8,
    },
    PastTheCapacity {
        #[schema(length = ..=5)]
        a: heapless::String<4>,
    },
    NotANumber {
        #[schema(range = 0..=1)]
        a: bool,
    },
    DefaultOutOfRange {
        #[serde(default)]
        #[schema(range = 1..)]
        a: u8,
    },
    FloatHeader {
        #[schema(header = "A")]
        a: f32,
    },
}

fn main() {}
