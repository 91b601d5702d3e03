//! What only the server sees of a schema.

#![allow(dead_code, reason = "these types are described, never built")]

use crate::json::{Encode, Writer, encoder};
use crate::wire::Revision;
use crate::{Describe, Tool, Tools};
use core::fmt;
use std::string::ToString;

#[derive(Describe)]
enum Colour {
    Red,
}

macro_rules! field {
    ($(#[$attribute:meta])* $type:ty) => {{
        #[derive(Describe)]
        struct Form {
            $(#[$attribute])*
            field: $type,
        }
        Form::SCHEMA
    }};
}

#[test]
fn a_form_is_a_flat_object_of_primitives_and_choices() {
    let email = field!(#[schema(format = "email")] &'static str);
    for form in [
        email,
        field!(Option<f32>),
        field!(
            #[serde(default)]
            u8
        ),
        field!(Colour),
    ] {
        assert!(form.is_form() && !form.needs_2025_11_25_form(), "{form}");
    }
    let multiple = field!(heapless::Vec<Colour, 2>);
    assert!(multiple.is_form() && multiple.needs_2025_11_25_form());

    #[derive(Describe)]
    struct Nested {}
    let address = field!(#[schema(format = "ipv4")] &'static str);
    for other in [
        address,
        bool::SCHEMA,
        field!(Nested),
        field!([u8; 2]),
        field!(&'static [Colour]),
    ] {
        assert!(!other.is_form(), "{other}");
    }
}

#[cfg(feature = "http")]
#[test]
fn headers_are_found_in_derived_and_raw_schemas() {
    #[derive(Describe)]
    struct Query {
        plain: bool,
        #[schema(header = "Dry-Run")]
        dry: Option<bool>,
        place: Option<Place>,
    }
    #[derive(Describe)]
    struct Place {
        #[schema(header = "Region")]
        région: u8,
    }
    let text = Query::SCHEMA
        .to_string()
        .replace('é', "\\u00e9")
        .replace(',', " ,\n");
    for schema in [Query::SCHEMA, &super::Schema::raw(&text).unwrap()] {
        for (arguments, expected) in [
            (
                r#"{"place":{"région":7},"dry":true}"#,
                "Dry-Run=true Region=7 ",
            ),
            (
                r#"{"dry":null,"région":7,"place":3}"#,
                "Dry-Run=null Region=null ",
            ),
        ] {
            let mut buffer = arguments.as_bytes().to_vec();
            let mut found = std::string::String::new();
            schema.visit_headers(
                crate::json::parse(&mut buffer).unwrap(),
                &mut |name, _, value| {
                    found += &std::format!("{name}={value:?} ");
                },
            );
            assert_eq!(found, expected);
        }
    }
}

struct Listed(Tool<'static>);

impl Encode for Listed {
    fn encode(&self, w: &mut Writer<'_>) {
        self.0.write(w, Revision::V2025_06_18);
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        encoder::display(self, f)
    }
}

#[test]
fn a_tool_is_listed_with_its_attributes() {
    /// From the struct.
    #[derive(Describe, serde::Deserialize)]
    struct Empty {}

    #[derive(Tools)]
    enum Set {
        /// From the variant.
        #[tool(title = "T", read_only, open_world = false, output = Empty, icons = &[])]
        #[serde(deny_unknown_fields)]
        One,
        Two(Empty),
    }
    let expected = [
        concat!(
            r#"{"name":"one","title":"T","description":"From the variant.","#,
            r#""inputSchema":{"type":"object","properties":{},"additionalProperties":false},"#,
            r#""outputSchema":{"type":"object","properties":{}},"#,
            r#""annotations":{"readOnlyHint":true,"openWorldHint":false}}"#,
        ),
        r#"{"name":"two","description":"From the struct.","inputSchema":{"type":"object","properties":{}}}"#,
    ];
    assert_eq!(
        [0, 1].map(|index| Listed(Set::LIST[index]).to_string()),
        expected
    );
}

/// The value that `text` becomes under the schema of `T`.
fn coerced<T: Describe>(text: &str) -> std::string::String {
    let mut bytes = text.as_bytes().to_vec();
    crate::json::parse(&mut bytes).unwrap();
    bytes.truncate(bytes.trim_ascii_end().len());
    T::SCHEMA.coerce(&mut bytes);
    crate::json::Value::scanned(str::from_utf8(&bytes).unwrap().trim_ascii()).to_string()
}

#[test]
fn only_an_exact_spelling_of_the_wanted_scalar_loses_its_quotes() {
    for (sent, read) in [
        (r#""19""#, "19"),
        (r#""-1.5e2""#, "-1.5e2"),
        (r#""\u00319""#, "19"),
    ] {
        assert_eq!(
            (&*coerced::<i32>(sent), &*coerced::<f32>(sent)),
            (read, read)
        );
    }
    assert_eq!(coerced::<bool>(r#""false""#), "false");
    for word in [
        "", "five", "1,5", " 1", "1 ", "+1", "01", "1.", "-", "null", "NaN", "True", "truer",
    ] {
        let sent = std::format!("\"{word}\"");
        assert_eq!([coerced::<f64>(&sent), coerced::<bool>(&sent)], [&*sent; 2]);
    }
    assert_eq!(coerced::<bool>(r#""1""#), r#""1""#);
    assert_eq!(coerced::<u8>(r#""true""#), r#""true""#);
    assert_eq!(coerced::<&str>(r#""19""#), r#""19""#);
}

#[test]
fn coercion_follows_the_schema_to_any_depth() {
    #[derive(Describe)]
    struct Empty {}
    #[derive(Describe)]
    #[serde(tag = "is")]
    enum Tagged {
        Count { n: u8 },
        Name { n: &'static str },
    }
    #[derive(Describe)]
    #[serde(untagged)]
    enum Untagged {
        Number(u8),
        Colour(Colour),
        Empty(Empty),
    }
    #[derive(Describe)]
    struct All {
        pairs: [(u8, &'static str); 2],
        empty: Empty,
        tagged: [Tagged; 2],
        untagged: [Untagged; 3],
    }
    let sent = r#"{"other": ["1", []], "p\u0061irs": [["1", "2"], [3, "\"4"]], "empty": [ ],
        "tagged": [{"n": "1", "is": "Count"}, {"n": "1", "is": "Name"}], "untagged": ["1", "Red", []]}"#;
    let read = concat!(
        r#"{"other":["1",[]],"pairs":[[1,"2"],[3,"\"4"]],"empty":{},"#,
        r#""tagged":[{"n":1,"is":"Count"},{"n":"1","is":"Name"}],"untagged":[1,"Red",{}]}"#,
    );
    assert_eq!(coerced::<All>(sent), read);
    for kept in ["[[]]", "[1]", r#""[]""#] {
        assert_eq!(coerced::<Empty>(kept), kept);
    }
}
