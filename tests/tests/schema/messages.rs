//! What the validator says.

use crate::verdict;
use picomcp::Describe;
use picomcp::json::Base64;
use picomcp::schema::Violation;

#[derive(Describe)]
#[expect(dead_code)]
struct Pattern<'a> {
    steps: Option<heapless::Vec<Step, 3>>,
    label: Option<heapless::String<4>>,
    #[schema(length = 2..=3)]
    code: Option<&'a str>,
    #[schema(range = -0.5..=0.1)]
    gain: Option<f32>,
    scale: Option<f32>,
    mode: Option<Mode>,
    grid: Option<[[i8; 2]; 2]>,
    key: Option<Base64<2>>,
    serial: Option<u64>,
    offset: Option<i64>,
}

#[derive(Describe)]
#[serde(deny_unknown_fields)]
#[expect(dead_code)]
struct Step {
    #[schema(range = 0..=100)]
    duty: u8,
    hold: Option<bool>,
}

#[derive(Describe)]
#[serde(rename_all = "lowercase")]
#[expect(dead_code)]
enum Mode {
    Fast,
    Slow,
}

#[test]
fn each_fault_is_named_with_its_path() {
    #[rustfmt::skip]
    let cases = [
        (r#"{"steps":[{"duty":1},{"duty":1},{"duty":150}]}"#, "`steps[2].duty`: expected an integer from 0 to 100, got 150"),
        (r#"{ "x" : [ {} ] , "st\u0065ps" : [ { "duty" : -1 } ] }"#, "`steps[0].duty`: expected an integer from 0 to 100, got -1"),
        (r#"{"steps":[{"duty":1.5}]}"#, "`steps[0].duty`: expected an integer from 0 to 100, got 1.5"),
        (r#"{"steps":[{"duty":"5"}]}"#, "`steps[0].duty`: expected an integer from 0 to 100, got the string `5`"),
        (r#"{"steps":[{"duty":null}]}"#, "`steps[0].duty`: expected an integer from 0 to 100, got null"),
        (r#"{"steps":[{"hold":true}]}"#, "`steps[0].duty`: missing; expected an integer from 0 to 100"),
        (r#"{"steps":[{"duty":1,"hold":1}]}"#, "`steps[0].hold`: expected true or false, got 1"),
        (r#"{"steps":[{"duty":1,"duty":1}]}"#, "`steps[0].duty`: given twice"),
        (r#"{"mode":null,"gain":0,"mode":"fast"}"#, "`mode`: given twice"),
        (r#"{"steps":[{"dutty":1}]}"#, "`steps[0].dutty`: unknown name; expected an object with only `duty`, `hold`"),
        (r#"{"steps":[{"duty":1},{"duty":1},{"duty":1},7]}"#, "`steps`: expected an array of at most 3 items, got 4 items"),
        (r#"{"steps":{}}"#, "`steps`: expected an array of at most 3 items, got an object"),
        (r#"{"grid":[[1,2],[3]]}"#, "`grid[1]`: expected an array of 2 items, got 1 item"),
        (r#"{"grid":[[1,2],[3,128]]}"#, "`grid[1][1]`: expected an integer from -128 to 127, got 128"),
        (r#"{"label":"hello"}"#, "`label`: expected a string of at most 4 characters, got 5 characters"),
        (r#"{"label":"café"}"#, "`label`: expected a string of at most 4 characters, got 4 characters in 5 bytes of UTF-8, with room for only 4 bytes"),
        (r#"{"code":"😀"}"#, "`code`: expected a string of 2 to 3 characters, got 1 character"),
        (r#"{"gain":0.11}"#, "`gain`: expected a number from -0.5 up to 0.1, got 0.11"),
        (r#"{"scale":1e39}"#, "`scale`: expected a number, got 1e39, which overflows a 32-bit float"),
        (r#"{"mode":"Fast"}"#, "`mode`: expected one of `fast`, `slow`, got the string `Fast`"),
        (r#"{"mode":"\u001b\"\n"}"#, r#"`mode`: expected one of `fast`, `slow`, got the string `\u001b\"\n`"#),
        (r#"{"key":"AQID"}"#, "`key`: expected padded standard Base64 of at most 2 bytes, got 3 bytes"),
        (r#"{"key":"AQI"}"#, "`key`: expected padded standard Base64 of at most 2 bytes, got the string `AQI`"),
        (r#"{"serial":-1}"#, "`serial`: expected an integer from 0 to 18446744073709551615, got -1"),
        (r#"{"offset":9223372036854775808}"#, "`offset`: expected an integer from -9223372036854775808 to 9223372036854775807, got 9223372036854775808"),
        ("[]", "expected an object, got an array"),
    ];
    for (arguments, message) in cases {
        assert_eq!(
            verdict(Pattern::SCHEMA, arguments),
            Err(message.into()),
            "{arguments}"
        );
    }
    assert_eq!(
        verdict(Step::SCHEMA, "{}").unwrap_err(),
        "`duty`: missing; expected an integer from 0 to 100"
    );
    assert_eq!(
        verdict(<[bool; 1]>::SCHEMA, "[0]").unwrap_err(),
        "`[0]`: expected true or false, got 0"
    );
}

#[test]
fn the_ends_of_each_limit_are_accepted() {
    for arguments in [
        r#"{"steps":[{"duty":-0},{"duty":1e2},{"duty":5.0,"hold":null}],"unknown":[1]}"#,
        r#"{"label":"éé","code":"😀😀😀","gain":0.1,"key":"AQI=","scale":3.4e38}"#,
        r#"{"serial":18446744073709551615,"offset":-9223372036854775808,"gain":-0.5}"#,
    ] {
        assert_eq!(verdict(Pattern::SCHEMA, arguments), Ok(()), "{arguments}");
    }
}

#[test]
fn long_values_and_keys_are_cut_between_characters() {
    let (long, cut) = ("€".repeat(100_000), "€".repeat(13));
    let message = verdict(Mode::SCHEMA, &format!("\"{long}\"")).unwrap_err();
    assert!(
        message.ends_with(&format!("got the string `{cut}...`")),
        "{message}"
    );
    let message = verdict(Step::SCHEMA, &format!("{{\"{long}\":1}}")).unwrap_err();
    assert!(
        message.starts_with(&format!("`{cut}...`: unknown name")),
        "{message}"
    );
    let message = verdict(u8::SCHEMA, &"9".repeat(100_000)).unwrap_err();
    assert!(
        message.ends_with(&format!("got {}...", "9".repeat(40))),
        "{message}"
    );
}

#[test]
fn a_violation_is_small_and_covariant() {
    fn shorten<'short, 'long: 'short>(violation: Violation<'long>) -> Violation<'short> {
        violation
    }
    let violation = shorten(bool::SCHEMA.validate(crate::parsed("0")).unwrap_err());
    assert!(size_of_val(&violation) <= 6 * size_of::<usize>());
}
