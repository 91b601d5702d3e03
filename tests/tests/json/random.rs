//! Seeded documents, in every spelling that JSON allows.

use fastrand::Rng;

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn space(rng: &mut Rng) -> &'static str {
    pick(rng, &["", "", "", "", " ", "\t", "\r\n", " \n  "])
}

pub fn text(rng: &mut Rng) -> String {
    let longest = pick(rng, &[3, 12, 70]);
    let character = |rng: &mut Rng| match rng.u8(..16) {
        0 => rng.char(..' '),
        1 => pick(rng, &['\u{1}', '\u{2}', '"', '\\', '/', '\u{7f}']),
        2 => pick(rng, &['{', '}', '[', ']', ',', ':', ' ']),
        3 => rng.char('\u{80}'..='\u{ffff}'),
        4 => rng.char(..),
        _ => rng.alphanumeric(),
    };
    (0..rng.usize(..longest)).map(|_| character(rng)).collect()
}

fn string(rng: &mut Rng) -> String {
    let mut json = String::from('"');
    for character in text(rng).chars() {
        if rng.u8(..12) == 0 {
            for unit in character.encode_utf16(&mut [0; 2]) {
                json += &if rng.bool() {
                    format!("\\u{unit:04x}")
                } else {
                    format!("\\u{unit:04X}")
                };
            }
        } else if character == '/' && rng.bool() {
            json += "\\/";
        } else {
            let quoted = serde_json::to_string(&character).unwrap();
            json += &quoted[1..quoted.len() - 1];
        }
    }
    json + "\""
}

fn number(rng: &mut Rng) -> String {
    let mut json = format!("{}{}", pick(rng, &["", "-"]), rng.u64(..) >> rng.u32(..64));
    if rng.u8(..3) == 0 {
        json += &format!(".{:03}", rng.u64(..) >> rng.u32(..64));
    }
    if rng.u8(..3) == 0 {
        json += &format!(
            "{}{}",
            pick(rng, &["e", "E", "e+", "E-", "e-0"]),
            rng.u8(..40)
        );
    }
    json
}

pub fn document(rng: &mut Rng, depth: u32) -> String {
    let json = match rng.u8(..if depth == 0 { 4 } else { 9 }) {
        0 => pick(rng, &["null", "true", "false"]).into(),
        1 => number(rng),
        2 | 3 => string(rng),
        4 | 5 => {
            let items: Vec<_> = (0..rng.u8(..5)).map(|_| document(rng, depth - 1)).collect();
            format!("[{}{}]", items.join(","), space(rng))
        }
        _ => {
            let member = |rng: &mut Rng| {
                let key = [space(rng), &string(rng), space(rng)].concat();
                format!("{key}:{}", document(rng, depth - 1))
            };
            let members: Vec<_> = (0..rng.u8(..5)).map(|_| member(rng)).collect();
            format!("{{{}{}}}", members.join(","), space(rng))
        }
    };
    [space(rng), &json, space(rng)].concat()
}

/// Changes, adds or removes a byte, or cuts the text short.
pub fn mutate(rng: &mut Rng, json: &mut Vec<u8>) {
    let byte = if rng.bool() {
        rng.u8(..)
    } else {
        pick(rng, b"\"\\{}[],: 0-+.eEudD\x00\x01\x02")
    };
    let at = rng.usize(..=json.len());
    match rng.u8(..7) {
        0 | 1 if at < json.len() => json[at] = byte,
        2 | 3 if at < json.len() => drop(json.remove(at)),
        4 => json.truncate(at),
        _ => json.insert(at, byte),
    }
}
