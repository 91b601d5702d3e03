//! Parsed values to serde types.

use std::collections::BTreeMap;
use std::fmt::Debug;

use picomcp::json::{self, Base64, DecodeError, DecodeError::*};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

fn read<T: DeserializeOwned>(text: &str) -> Result<T, DecodeError> {
    json::parse(&mut text.as_bytes().to_vec())
        .unwrap()
        .deserialize()
}

#[track_caller]
fn same<T: DeserializeOwned + PartialEq + Debug>(text: &str) {
    assert_eq!(read::<T>(text), Ok(serde_json::from_str(text).unwrap()));
}

#[derive(Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
enum Command {
    Stop,
    Speed(u8),
    Move(i8, i8),
    Blink { times: u8 },
}

#[derive(Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Pin(u8);

#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
struct Strict {
    pin: Pin,
    on: Option<bool>,
}

#[test]
fn strings_are_borrowed_and_unknown_members_skipped() {
    #[derive(Debug, Deserialize, PartialEq)]
    struct Note<'a> {
        text: &'a str,
        tag: Option<&'a str>,
        level: Option<u8>,
    }
    let mut text =
        *br#" { "x" : [{"text":"]}\""}, -1e999], "t\u0065xt" : "a\"\u0001b" , "tag":null, "y":{} } "#;
    let expected = Note {
        text: "a\"\u{1}b",
        tag: None,
        level: None,
    };
    assert_eq!(json::parse(&mut text).unwrap().deserialize(), Ok(expected));
}

#[test]
fn every_shape_reads_as_in_serde_json() {
    same::<Vec<Strict>>(r#"[{"on":false,"pin":1},{"pin":2,"on":true},{"pin":3}]"#);
    same::<Vec<Command>>(
        r#"["Stop",{"Stop":null},{"Speed":3},{"Move":[-1,2]},{"Blink":{"times":2}}]"#,
    );
    same::<(char, (), [[u8; 2]; 2], [u8; 0], String)>(
        r#"["\ud83d\ude00",null,[[1,2],[3,4]],[],"\n"]"#,
    );
    same::<(f32, f64, f32, i128, u128)>("[0.1,-2.5e-300,7,-5,5]");
    same::<Vec<Option<Vec<bool>>>>("[null,[],[true,false],null]");
    same::<heapless::Vec<heapless::String<2>, 2>>(r#"["é",""]"#);
    same::<BTreeMap<String, Vec<u8>>>(r#"{"a":[1],"":[]}"#);
    same::<BTreeMap<i16, BTreeMap<Pin, u8>>>(r#"{"-3":{"4":5}}"#);
    same::<BTreeMap<Command, BTreeMap<bool, u8>>>(r#"{"Stop":{"true":1}}"#);
}

#[test]
fn errors_name_the_cause() {
    assert_eq!(size_of::<Result<(), DecodeError>>(), 1);
    assert_eq!(read::<Strict>("{}"), Err(MissingField));
    assert_eq!(read::<Strict>(r#"{"pin":1,"pin":1}"#), Err(DuplicateField));
    assert_eq!(read::<Strict>(r#"{"pin":1,"x":1}"#), Err(UnknownField));
    assert_eq!(read::<Strict>(r#"{"pin":256}"#), Err(InvalidValue));
    assert_eq!(read::<Strict>(r#"{"pin":"1"}"#), Err(WrongType));
    assert_eq!(read::<Strict>(r#"{"pin":1,"on":0}"#), Err(WrongType));
    assert_eq!(read::<Strict>("[1,true]"), Err(WrongType));
    assert_eq!(read::<Command>(r#""Go""#), Err(UnknownVariant));
    assert_eq!(read::<Command>(r#""Speed""#), Err(WrongType));
    assert_eq!(read::<Command>("{}"), Err(WrongLength));
    assert_eq!(
        read::<Command>(r#"{"Speed":1,"Stop":null}"#),
        Err(WrongLength)
    );
    assert_eq!(read::<[u8; 2]>("[1]"), Err(WrongLength));
    assert_eq!(read::<[u8; 2]>("[1,2,3]"), Err(WrongLength));
    assert_eq!(read::<heapless::Vec<u8, 1>>("[1,2]"), Err(WrongLength));
    assert_eq!(read::<heapless::String<1>>(r#""é""#), Err(WrongLength));
    assert_eq!(read::<char>(r#""ab""#), Err(InvalidValue));
    assert_eq!(read::<f32>("null"), Err(WrongType));
    assert_eq!(read::<f32>("1e39"), Err(InvalidValue));
    assert_eq!(read::<BTreeMap<u8, u8>>(r#"{"256":1}"#), Err(InvalidValue));
    assert_eq!(DecodeError::custom("why"), Custom);
    assert_eq!(MissingField.to_string(), "a field is missing");
}

#[test]
fn floats_with_a_million_digits_are_exact() {
    let text = format!("0.{}15e1000001", "0".repeat(1_000_000));
    assert_eq!((read::<f32>(&text), read::<f64>(&text)), (Ok(1.5), Ok(1.5)));
}

#[test]
fn a_type_that_recovers_from_errors_or_reads_nothing_keeps_its_place() {
    #[derive(Debug, PartialEq)]
    struct Lenient(Option<Vec<u8>>);
    impl<'de> Deserialize<'de> for Lenient {
        fn deserialize<D: Deserializer<'de>>(d: D) -> Result<Self, D::Error> {
            Ok(Self(Vec::deserialize(d).ok()))
        }
    }
    let list = read::<Vec<Lenient>>(r#"[[1,"x",[2]], {"a":1}, [3], 4]"#).unwrap();
    assert_eq!(list, [None, None, Some(vec![3]), None].map(Lenient));
    let map = read::<BTreeMap<char, Lenient>>(r#"{"a": "b", "c": [5]}"#).unwrap();
    assert_eq!(
        map,
        [('a', Lenient(None)), ('c', Lenient(Some(vec![5])))].into()
    );
}

#[test]
fn base64_is_strict_and_bounded() {
    assert_eq!(*read::<Base64<2>>(r#""\/+8=""#).unwrap(), [0xff, 0xef]);
    assert_eq!(*read::<Base64<0>>(r#""""#).unwrap(), [0u8; 0]);
    assert_eq!(read::<Base64<2>>(r#""AQID""#), Err(WrongLength));
    assert_eq!(Base64::<2>::from_slice(&[1, 2, 3]), None);
    for bad in [
        "AQI", "A", "A===", "====", "AQ=I", "_-8=", "AQ I", "éé", "AQ==AQ==",
    ] {
        assert_eq!(
            read::<Base64<8>>(&format!("\"{bad}\"")),
            Err(InvalidValue),
            "{bad}"
        );
    }
}
