//! `#[derive(Tools)]`.

use crate::parsed;
use picomcp::json::{Base64, Value};
use picomcp::schema::Schema;
use picomcp::{Describe, Tool, Tools};
use serde::Deserialize;

#[derive(Describe, Deserialize, Debug, PartialEq)]
enum Pull {
    Up,
    Down,
}

/// Drives a pin.
#[derive(Describe, Deserialize, Debug, PartialEq)]
struct Write<'a> {
    label: &'a str,
}

#[derive(Tools, Debug, PartialEq)]
#[serde(rename_all_fields = "camelCase")]
enum Gpio<'a> {
    #[tool(name = "gpio-write", title = "Write", destructive = false, idempotent)]
    Write(Write<'a>),
    ReadADC {
        #[schema(default = 3_000_000_000)]
        sample_rate: u32,
        #[schema(default = "Down")]
        pull: Pull,
        #[schema(default = 0.5)]
        gain: f32,
        #[serde(default)]
        key: Base64<2>,
        #[serde(skip)]
        calls: usize,
        #[schema(default = true)]
        fast: Option<bool>,
    },
}

#[derive(Tools, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Power {
    #[tool(output = Write<'static>)]
    DeepSleep,
    #[serde(rename = "reset")]
    Reboot {},
}

const ANYTHING: Schema = Schema::object(&[]);

#[derive(Tools, Debug)]
enum Board<'a, 'b> {
    Echo {
        text: &'a str,
        name: heapless::Vec<&'b str, 2>,
    },
    #[tool(flatten)]
    Gpio(Gpio<'a>),
    #[tool(flatten)]
    Power(Power),
    #[tool(input_schema = r#"{"type": "object", "minProperties": 1}"#, output_schema = &ANYTHING)]
    I2CQuery(Value<'b>),
    #[tool(input_schema = ANYTHING)]
    Sha256Sum(Write<'a>),
}

fn call(name: &str, arguments: &str) -> Option<Board<'static, 'static>> {
    Board::parse(name, parsed(arguments))
}

#[test]
fn sets_are_listed_in_order_under_their_names() {
    let names: Vec<_> = Board::LIST.iter().map(Tool::name).collect();
    assert_eq!(
        names,
        [
            "echo",
            "gpio-write",
            "read_adc",
            "deep-sleep",
            "reset",
            "i2c_query",
            "sha256_sum"
        ]
    );
}

#[test]
fn each_form_of_variant_is_parsed() {
    let Some(Board::Echo { text, name }) = call("echo", r#"{"name":["b"],"other":1,"text":"a\n"}"#)
    else {
        panic!()
    };
    assert_eq!((text, name.as_slice()), ("a\n", ["b"].as_slice()));
    assert!(matches!(
        call("gpio-write", r#"{"label":"x"}"#),
        Some(Board::Gpio(Gpio::Write(Write { label: "x" })))
    ));
    assert!(matches!(
        call("deep-sleep", "{}"),
        Some(Board::Power(Power::DeepSleep))
    ));
    assert!(matches!(
        call("reset", "{}"),
        Some(Board::Power(Power::Reboot {}))
    ));
    assert!(matches!(
        call("sha256_sum", r#"{"label":"y"}"#),
        Some(Board::Sha256Sum(Write { label: "y" }))
    ));
    let Some(Board::I2CQuery(arguments)) = call("i2c_query", r#"{"any": [1]}"#) else {
        panic!()
    };
    assert_eq!(arguments.to_string(), r#"{"any":[1]}"#);
}

#[test]
fn absent_and_null_fields_take_their_defaults() {
    let read = |sample_rate, pull| {
        Some(Gpio::ReadADC {
            sample_rate,
            pull,
            gain: 0.5,
            key: Base64::default(),
            calls: 0,
            fast: None,
        })
    };
    for arguments in [
        "{}",
        r#"{"sampleRate":null,"pull":null,"key":null,"fast":null,"calls":9}"#,
    ] {
        assert_eq!(
            Gpio::parse("read_adc", parsed(arguments)),
            read(3_000_000_000, Pull::Down)
        );
    }
    assert_eq!(
        Gpio::parse("read_adc", parsed(r#"{"pull":"Up","sampleRate":1}"#)),
        read(1, Pull::Up)
    );
}

#[test]
fn a_text_default_fills_every_type_that_is_a_string_on_the_wire() {
    #[derive(Describe, Deserialize)]
    struct Label(heapless::String<4>);
    #[derive(Describe, Deserialize)]
    struct Bias(Pull);
    type Maybe = Option<Pull>;

    #[derive(Tools)]
    enum Set<'a> {
        Go {
            #[schema(default = "a\"")]
            text: &'a str,
            #[schema(default = "é")]
            owned: String,
            #[schema(default = "led")]
            label: Label,
            #[schema(default = "Up")]
            bias: Bias,
            #[schema(default = "Down")]
            maybe: Maybe,
            #[schema(default = "AQI=")]
            key: Base64<2>,
        },
    }
    let Set::Go {
        text,
        owned,
        label,
        bias,
        maybe,
        key,
    } = Set::parse("go", parsed("{}")).unwrap();
    assert_eq!((text, &*owned, &*label.0), ("a\"", "é", "led"));
    assert_eq!((bias.0, maybe), (Pull::Up, Some(Pull::Down)));
    assert_eq!(*key, [1, 2]);
}

#[test]
fn unknown_tools_and_unreadable_arguments_are_none() {
    for (name, arguments) in [
        ("gpio", "{}"),
        ("Echo", "{}"),
        ("echo", r#"{"name":[]}"#),
        ("echo", "[]"),
        ("sha256_sum", "{}"),
    ] {
        assert!(call(name, arguments).is_none(), "{name} {arguments}");
    }
}
