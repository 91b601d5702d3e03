use picomcp::{Describe, Tools};

#[derive(Describe)]
struct Misspelt {
    #[schema(max = 3)]
    a: u8,
}

#[derive(Describe)]
struct NotARange {
    #[schema(length = 3)]
    a: u8,
}

#[derive(Tools)]
struct NotAnEnum {}

#[derive(Tools)]
enum Pair {
    Add(i32, i32),
}

#[derive(Tools)]
enum TwoSchemas {
    #[tool(input_schema = "{}")]
    Add { a: i32 },
}

#[derive(Tools)]
enum Hint {
    #[tool(readonly)]
    Get,
}

fn main() {}
