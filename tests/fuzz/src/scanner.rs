//! The scanner accepts what serde_json does, and reads and writes back the same values.

#[path = "../../tests/json/oracle.rs"]
mod oracle;

use picomcp::json::{self, ErrorKind, MAX_DEPTH};

pub fn check(input: &[u8]) {
    if crate::misleads_serde_json(input) {
        return;
    }
    let outcome = json::parse(&mut input.to_vec())
        .map(drop)
        .map_err(|error| error.kind());
    if depth(input) > MAX_DEPTH {
        assert!(outcome.is_err(), "accepted beyond the limit");
    } else {
        assert_ne!(outcome, Err(ErrorKind::TooDeep));
        oracle::agree(input);
    }
}

/// How deeply the brackets outside strings nest.
fn depth(input: &[u8]) -> usize {
    let (mut open, mut deepest, mut in_string) = (0usize, 0, false);
    let mut bytes = input.iter();
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) => open += 1,
            (b']' | b'}', false) => open = open.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(open);
    }
    deepest
}

pub fn seeds() -> Vec<Vec<u8>> {
    let escapes = r#"a\"b\\c\/\b\f\n\r\t\u0001\u00e9\ud83d\ude00 é世😀"#;
    let seeds = [
        r#" {"a": [1, -2.5e-3, true, false, null], "b": {"": {}}, "a": []} "#.into(),
        "[0, -0, 18446744073709551616, 2.2250738585072011e-308, 1.7976931348623157e308]".into(),
        format!(r#"{{"{escapes}":"{}"}}"#, escapes.repeat(8)),
        format!(r#"["{0}","\n{0}"]"#, "long and plain ".repeat(30)),
        "[".repeat(MAX_DEPTH) + &"]".repeat(MAX_DEPTH),
    ];
    seeds.map(String::into_bytes).into()
}
