#[derive(picomcp::Describe)]
struct Letter {
    letter: char,
}

fn main() {}
