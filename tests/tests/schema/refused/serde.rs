use picomcp::Describe;

#[derive(Describe)]
struct Flatten {
    #[serde(flatten)]
    inner: bool,
}

#[derive(Describe)]
struct With {
    #[serde(with = "hex")]
    inner: bool,
}

#[derive(Describe)]
struct Alias {
    #[serde(alias = "other")]
    inner: bool,
}

#[derive(Describe)]
#[serde(untagged)]
enum Untagged {
    A,
}

#[derive(Describe)]
#[serde(tag = "kind")]
enum Tagged {
    A,
}

#[derive(Describe)]
enum Data {
    A(bool),
}

#[derive(Describe)]
struct Tuple(bool, bool);

#[derive(Describe)]
struct Unit;

#[derive(Describe)]
struct Twice {
    a: bool,
    #[serde(rename = "a")]
    b: bool,
}

fn main() {}
