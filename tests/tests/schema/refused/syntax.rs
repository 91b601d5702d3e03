//! Not a module: `compile_errors` checks this file as a crate, and expects each error noted.

use picomcp::{Describe, Tools};

#[derive(Describe)]
struct Flatten {
    #[serde(flatten)] // error: `#[serde(flatten)]`: list the fields here, or keep the struct as a
    inner: bool,
}

#[derive(Describe)]
struct With {
    #[serde(with = "hex")] // error: `#[serde(with)]`: use the type that is on the wire and convert it in
    inner: bool,
}

#[derive(Describe)]
struct Alias {
    #[serde(alias = "other")] // error: `#[serde(alias)]`: keep one name, and set it with `rename`
    inner: bool,
}

#[derive(Describe)]
#[serde(untagged)]
enum Untagged {
    A, // error: without a tag this variant is `null`
}

#[derive(Tools)]
#[serde(tag = "kind")] // error: `#[serde(tag)]`: it is honoured only on an enum that derives `Describe`
enum Tagged {
    A,
}

#[derive(Describe)]
struct Unit; // error: `Unit` has no portable schema: write `{}` after the name, for an

#[derive(Describe)]
struct Twice {
    a: bool,
    #[serde(rename = "a")]
    b: bool, // error: the name `a` is used twice: rename one
}

#[derive(Describe)]
struct Misspelt {
    #[schema(max = 3)] // error: expected `range`, `length`, `items`, `default`, `title`
    a: u8,
}

#[derive(Describe)]
struct NotARange {
    #[schema(length = 3)] // error: expected `=` and a range, such as `0..=100`, `1..` or `..=8`
    a: u8,
}

#[derive(Tools)]
struct NotAnEnum {} // error: derive `Tools` on an enum, with a variant for each tool

#[derive(Tools)]
enum Pair {
    Add(i32, i32), // error: write `Name { field: Type }` for a tool's arguments, or `Name(Type)`
}

#[derive(Tools)]
enum TwoSchemas {
    #[tool(input_schema = "{}")] // error: named fields make their own schema: to give one, write the variant as
    Add { a: i32 },
}

#[derive(Tools)]
enum Hint {
    #[tool(readonly)] // error: expected `name`, `title`, `description`, `read_only`, `destructive`
    Get,
}

#[derive(Tools)]
enum NoSchema<'a> {
    Query(picomcp::json::Value<'a>), // error: add `#[tool(input_schema = ..)]`
}

#[derive(Tools)]
enum Generic<T> { // error: name the type or constant itself
    Set(T),
}

#[derive(Describe)]
#[schema(length = 1..)] // error: `#[schema(..)]` belongs on a field
struct Misplaced {}

#[derive(Describe)]
struct TwoDefaults {
    #[serde(default)]
    #[schema(default = 1)] // error: remove one of the two
    a: u8,
}
