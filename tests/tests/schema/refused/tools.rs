use picomcp::{Describe, Tools};

#[derive(Tools)]
enum Inner {
    Reset,
}

#[derive(Tools)]
enum Duplicate {
    Reset,
    #[tool(flatten)]
    Inner(Inner),
}

#[derive(Describe)]
struct Place {
    #[schema(header = "Region")]
    region: bool,
}

#[derive(Tools)]
enum Unfit<'a> {
    #[tool(name = "gpio.read")]
    Dotted,
    #[tool(output = u8)]
    Scalar,
    #[tool(input_schema = r#"{"type": "object",}"#)]
    Raw,
    Slice {
        bytes: &'a [u8],
    },
    Gaps {
        values: [Option<u8>; 2],
    },
    HeaderInArray {
        places: [Place; 2],
    },
    HeaderTwice {
        #[schema(header = "REGION")]
        zone: bool,
        place: Place,
    },
}

fn main() {}
