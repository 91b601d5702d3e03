//! A structured result fits its output schema, or is an error.

use crate::emitted;
use picomcp::Describe;
use picomcp::json::{self, Base64, EncodeError};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Describe, Serialize, Default)]
#[serde(deny_unknown_fields)]
struct Reading {
    volts: Option<f32>,
    history: heapless::Vec<Sample, 2>,
    raw: Option<Base64<4>>,
}

#[derive(Describe, Serialize)]
struct Sample {
    value: Option<f64>,
}

fn with(volts: Option<f32>, value: Option<f64>) -> Reading {
    Reading {
        volts,
        history: [Sample { value }].into(),
        raw: None,
    }
}

fn written(reading: &Reading) -> Result<Value, EncodeError> {
    let mut buffer = [0; 128];
    let length = json::to_slice(reading, &mut buffer)?;
    let value = serde_json::from_slice(&buffer[..length]).unwrap();
    jsonschema::validate(&emitted(Reading::OUTPUT_SCHEMA), &value).unwrap();
    Ok(value)
}

#[test]
fn none_is_left_out_at_every_depth() {
    assert_eq!(written(&with(None, None)), Ok(json!({"history": [{}]})));
    assert_eq!(
        written(&with(Some(3.3), Some(-0.1))),
        Ok(json!({"volts": 3.3, "history": [{"value": -0.1}]}))
    );
}

#[test]
fn full_bytes_fit_their_length() {
    let reading = Reading {
        raw: Base64::from_slice(&[255; 4]),
        ..Reading::default()
    };
    assert_eq!(
        written(&reading),
        Ok(json!({"history": [], "raw": "/////w=="}))
    );
}

#[test]
fn nan_and_infinity_are_errors_at_every_depth() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for reading in [with(Some(bad), None), with(None, Some(bad.into()))] {
            assert_eq!(written(&reading), Err(EncodeError::NotFinite));
        }
    }
}
