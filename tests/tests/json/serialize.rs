//! Serde types to JSON.

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;
use picomcp::json::{self, Base64, EncodeError};
use serde::{Serialize, Serializer, ser::Error};
use serde_json::Value as Tree;

use crate::random;

fn write<T: Serialize + ?Sized>(value: &T) -> Result<String, EncodeError> {
    let mut buffer = vec![0; 1 << 16];
    let len = json::to_slice(value, &mut buffer)?;
    Ok(str::from_utf8(&buffer[..len]).unwrap().into())
}

/// Also checks that the exact room suffices, and that any less is reported.
#[track_caller]
fn same(value: impl Serialize) {
    let expected = serde_json::to_string(&value).unwrap();
    let mut buffer = vec![0; expected.len()];
    for size in 0..buffer.len() {
        let outcome = json::to_slice(&value, &mut buffer[..size]);
        assert_eq!(outcome, Err(EncodeError::BufferTooSmall));
    }
    assert_eq!(json::to_slice(&value, &mut buffer), Ok(expected.len()));
    assert_eq!(String::from_utf8(buffer).unwrap(), expected);
}

#[derive(Serialize)]
enum Shape {
    #[serde(rename = "u\"nit")]
    Unit,
    #[serde(rename = "new\\type")]
    Newtype(Option<u8>),
    #[serde(rename = "tu\nple")]
    Tuple(u8, char),
    #[serde(rename = "str\"uct")]
    Struct {
        #[serde(rename = "fi\"eld")]
        field: (),
    },
}

struct Bytes(&'static [u8]);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {
        s.serialize_bytes(self.0)
    }
}

#[test]
fn every_shape_writes_as_in_serde_json() {
    same([Shape::Unit, Shape::Newtype(None), Shape::Newtype(Some(1))]);
    same([Shape::Tuple(1, '"'), Shape::Struct { field: () }]);
    same((i8::MIN, i16::MIN, i32::MIN, i64::MIN, -1i128, 0, true));
    same((u8::MAX, u16::MAX, u32::MAX, u64::MAX, 1u128));
    same((
        0.1f32,
        0.1f64,
        -0.0,
        100.0,
        1.5e-20,
        '😀',
        [0u8; 0],
        [None, Some(1)],
    ));
    same(Bytes(b"\"\xff\0"));
    same(format_args!("a\"{}\n", std::hint::black_box(5)));
    same(BTreeMap::from([
        (-1, BTreeMap::from([(true, 1)])),
        (2, BTreeMap::new()),
    ]));
    same(BTreeMap::from([('"', None), ('b', Some(1))]));
}

#[test]
fn random_documents_read_back() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..1_000 {
        let tree: Tree = random::document(&mut rng, 3).parse().unwrap();
        assert_eq!(write(&tree).unwrap().parse::<Tree>().unwrap(), tree);
    }
}

#[test]
fn fields_that_are_none_are_left_out_at_any_depth() {
    #[derive(Default, Serialize)]
    struct Node {
        first: Option<u8>,
        inner: Option<Vec<Node>>,
        last: Option<Option<u8>>,
    }
    let inner = vec![
        Node::default(),
        Node {
            first: Some(1),
            last: Some(None),
            ..Node::default()
        },
        Node {
            first: Some(2),
            last: Some(Some(3)),
            ..Node::default()
        },
    ];
    let node = Node {
        inner: Some(inner),
        ..Node::default()
    };
    assert_eq!(
        write(&(node, None::<u8>)).unwrap(),
        r#"[{"inner":[{},{"first":1},{"first":2,"last":3}]},null]"#
    );
}

#[test]
fn what_json_cannot_hold_is_an_error() {
    for value in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_eq!(write(&[Some(value)]), Err(EncodeError::NotFinite));
        assert_eq!(write(&[(value as f32,)]), Err(EncodeError::NotFinite));
    }
    assert_eq!(write(&u128::MAX), Err(EncodeError::Unsupported));
    assert_eq!(
        write(&BTreeMap::from([([1], 2)])),
        Err(EncodeError::Unsupported)
    );
    assert_eq!(
        write(&BTreeMap::from([(None::<u8>, 2)])),
        Err(EncodeError::Unsupported)
    );
    assert!(EncodeError::NotFinite.to_string().contains("NaN"));
}

#[test]
fn a_value_that_fails_is_an_error() {
    struct Failing;
    impl Serialize for Failing {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(S::Error::custom("no"))
        }
    }
    impl fmt::Display for Failing {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            Err(fmt::Error)
        }
    }
    assert_eq!(write(&[Failing]), Err(EncodeError::Custom));
    assert_eq!(write(&format_args!("{Failing}")), Err(EncodeError::Custom));
}

#[test]
fn base64_of_every_length_reads_back() {
    assert_eq!(
        write(&Base64::<4>::from_slice(b"\xfb\xffab")).unwrap(),
        r#""+/9hYg==""#
    );
    let mut rng = Rng::with_seed(7);
    for len in 0..=100 {
        let data: Vec<u8> = (0..len).map(|_| rng.u8(..)).collect();
        let bytes = Base64::<100>::from_slice(&data).unwrap();
        let mut text = write(&bytes).unwrap().into_bytes();
        assert_eq!(json::parse(&mut text).unwrap().deserialize(), Ok(bytes));
    }
}
