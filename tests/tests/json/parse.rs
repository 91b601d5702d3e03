//! The scanner, the views and the encoder.

use fastrand::Rng;
use picomcp::json::{self, Encoder, ErrorKind, Stalled, Value};
use serde_json::Value as Tree;

use crate::oracle::{agree, agree_at};
use crate::random;

#[test]
#[ignore = "needs PICOMCP_TEST_DATA"]
fn json_test_suite() {
    let (mut accepted, mut refused) = (0, 0);
    for entry in picomcp_tests::test_data("json-test-suite")
        .read_dir()
        .unwrap()
    {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        let text = std::fs::read(entry.path()).unwrap();
        // Either answer is right for the `i_` files, but they must get one.
        let parsed = json::parse(&mut text.clone()).is_ok();
        if name.starts_with("y_") {
            assert!(parsed && agree(&text), "{name}");
            accepted += 1;
        } else if name.starts_with("n_") {
            assert!(!parsed, "{name}");
            refused += 1;
        }
    }
    println!("{accepted} accepted, {refused} refused");
    assert!(accepted >= 95 && refused >= 185, "files are missing");
}

#[test]
fn empty_and_endlessly_open_texts_are_refused() {
    for text in [
        String::new(),
        "[".repeat(100_000),
        r#"[{"":"#.repeat(50_000),
    ] {
        assert!(json::parse(&mut text.into_bytes()).is_err());
    }
}

#[test]
fn random_documents_agree_with_serde_json() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3_000 {
        assert!(agree_at(
            random::document(&mut rng, 4).as_bytes(),
            rng.usize(..16)
        ));
    }
}

#[test]
fn mutated_documents_agree_with_serde_json() {
    let mut rng = Rng::with_seed(2);
    let mut outcomes = [0; 2];
    for _ in 0..3_000 {
        let document = random::document(&mut rng, 2).into_bytes();
        for _ in 0..12 {
            let mut text = document.clone();
            for _ in 0..rng.u8(1..3) {
                random::mutate(&mut rng, &mut text);
            }
            outcomes[usize::from(agree(&text))] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 3_000), "{outcomes:?}");
}

/// Puts each piece at every distance from both ends of a string, past the widest vector.
fn check_everywhere(pieces: &[&[u8]], valid: bool) {
    let plain = [b'x'; 70];
    for piece in pieces {
        for before in 0..70 {
            for after in 0..35 {
                let text = [b"[\"", &plain[..before], piece, &plain[..after], b"\",1]"].concat();
                assert_eq!(agree_at(&text, (before / 4 + after) % 16), valid);
            }
        }
    }
}

#[test]
fn escapes_decode_at_every_position() {
    let pieces = [
        "",
        r#"\""#,
        r"\\",
        r"\u0000",
        r"\u0001",
        r"\u0002",
        r#"\u0002\"\u0001\u0001"#,
        r"\ud83d\uDE00",
        r"\n€\u00e9😀",
        "\u{7f}é",
    ];
    check_everywhere(&pieces.map(str::as_bytes), true);
}

#[test]
fn bad_strings_are_refused_at_every_position() {
    let pieces: [&[u8]; _] = [
        b"\x00",
        b"\x01",
        b"\x02",
        b"\x1f",
        b"\\n\x01",
        br"\q",
        br"\u12",
        br"\ud83d",
        br"\ude00",
        br"\ud83d\u0041",
        b"\x80",
        b"\xc0\xaf",
        b"\xed\xa0\x80",
        b"\xf4\x90\x80\x80",
        b"\xe2\x82",
        b"\xc3\\u00a9",
        b"\\u00c3\xa9",
    ];
    check_everywhere(&pieces, false);
}

#[test]
fn long_strings_that_hold_u0001_keep_their_length() {
    for length in (0..300).chain([16_382, 16_383, 16_384, 1 << 21]) {
        let text = format!(r#"{{"\u0001":"{}\u0001","next":2}}"#, "x".repeat(length));
        assert!(agree(text.as_bytes()));
    }
}

#[test]
fn nesting_stops_at_64() {
    let mut rng = Rng::with_seed(3);
    // From all arrays to all objects.
    for share in 0..=8 {
        for innermost in ["[]", "{}", "[1]", r#"{"a":"]"}"#] {
            let mut text = innermost.to_string();
            for depth in 2..=66 {
                text = match rng.u8(..8) < share {
                    true => format!(r#"{{"k":{text},"z":0}}"#),
                    false => format!("[{text},0]"),
                };
                if depth > 64 {
                    let error = json::parse(&mut text.clone().into_bytes()).unwrap_err();
                    assert_eq!(error.kind(), ErrorKind::TooDeep);
                } else if depth > 62 {
                    assert!(agree(text.as_bytes()));
                }
            }
        }
    }
}

fn encode(value: Value<'_>, size: usize) -> Result<Vec<u8>, Stalled> {
    let (mut encoder, mut buffer, mut text) = (Encoder::new(&value), vec![0; size], Vec::new());
    while let Some(chunk) = encoder.next_chunk(&mut buffer)? {
        text.extend_from_slice(chunk);
    }
    Ok(text)
}

#[test]
fn every_buffer_size_encodes_the_same_json() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        let mut text = random::document(&mut rng, 2).into_bytes();
        let expected: Tree = serde_json::from_slice(&text).unwrap();
        let value = json::parse(&mut text).unwrap();
        let whole = encode(value, 1 << 16).unwrap();
        assert_eq!(serde_json::from_slice::<Tree>(&whole).unwrap(), expected);
        for size in 0..=whole.len() + 1 {
            match encode(value, size) {
                Ok(text) => assert_eq!(text, whole, "{size}"),
                Err(_) => assert!(size < 6, "stalled in {size} bytes"),
            }
        }
    }
}
