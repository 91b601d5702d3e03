//! What only the server sees of a schema.

#![expect(dead_code, reason = "these types are described, never built")]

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
