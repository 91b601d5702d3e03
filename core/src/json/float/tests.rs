//! The integer-only reader and printer, against core's.

use std::string::String;
use std::{format, vec};

use super::{Printed, parse};

fn check_text(text: &str) {
    let narrow = text.parse().ok().filter(|v: &f32| v.is_finite());
    let wide = text.parse().ok().filter(|v: &f64| v.is_finite());
    let ours = parse::to_f32(text.as_bytes());
    assert_eq!(ours.map(f32::to_bits), narrow.map(f32::to_bits), "{text}");
    let ours = parse::to_f64(text.as_bytes());
    assert_eq!(ours.map(f64::to_bits), wide.map(f64::to_bits), "{text}");
}

fn significant(text: &str) -> String {
    let digits = text.chars().take_while(|&c| c != 'e');
    let digits: String = digits.filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').into()
}

macro_rules! check_printed {
    ($from:ident, $value:expr) => {{
        let value = $value;
        let printed = Printed::$from(value);
        assert_eq!(printed.is_some(), value.is_finite());
        if let Some(printed) = printed {
            let text = printed.as_str();
            assert_eq!(text.parse(), Ok(value));
            assert_eq!(significant(text), significant(&format!("{value:e}")));
            check_text(text);
        }
    }};
}

/// Checks the exact midpoint of two neighbouring floats, and a hair to either side of it.
fn check_midpoint(low: f64, high: f64) {
    if !high.is_finite() || !low.is_finite() {
        return;
    }
    let [low, high] = [low, high].map(|v| format!("{v:01400.1080}").replace('.', ""));
    let mut digits = vec![0; low.len()];
    let mut carry = 0;
    for ((digit, a), b) in digits.iter_mut().zip(low.bytes()).zip(high.bytes()).rev() {
        let sum = 5 * (a - b'0' + b - b'0') + carry;
        (*digit, carry) = (b'0' + sum % 10, sum / 10);
    }
    let all = str::from_utf8(&digits).unwrap().trim_start_matches('0');
    let exact = all.trim_end_matches('0');
    let exponent = (all.len() - exact.len()) as i32 - 1081;
    let (head, last) = exact.split_at(exact.len() - 1);
    let less = last.as_bytes()[0] - b'1';
    check_text(&format!("{exact}e{exponent}"));
    check_text(&format!("{exact}.000000000000000000000000e{exponent}"));
    check_text(&format!("{exact}.000000000000000000000001e{exponent}"));
    check_text(&format!("{head}{less}.999999999999999999999999e{exponent}"));
}

fn check_f32(bits: u32) {
    let value = f32::from_bits(bits);
    check_printed!(from_f32, value);
    check_midpoint(value.abs().into(), value.abs().next_up().into());
}

fn check_f64(bits: u64) {
    let value = f64::from_bits(bits);
    check_printed!(from_f64, value);
    check_midpoint(value.abs(), value.abs().next_up());
}

fn check_random(rounds: u32) {
    let mut rng = fastrand::Rng::with_seed(rounds.into());
    for round in 0..rounds {
        check_printed!(from_f32, f32::from_bits(rng.u32(..)));
        check_printed!(from_f64, f64::from_bits(rng.u64(..)));
        let digits = rng.u64(..) >> rng.u32(..64);
        let reach = [14, 60, 350][rng.usize(..3)];
        let text = format!("{digits}e{}", rng.i32(-reach..reach));
        check_text(&text);
        check_printed!(from_f64, text.parse::<f64>().unwrap());
        check_text(&format!("-{}.{digits:07}", rng.u16(..) >> rng.u32(..16)));
        if round % 16 == 0 {
            // The shifts reach the subnormals.
            check_f32(rng.u32(..) >> (rng.u32(..2) * rng.u32(..32)));
            check_f64(rng.u64(..) >> (rng.u32(..2) * rng.u32(..64)));
        }
    }
}

#[test]
fn random_values_agree_with_core() {
    check_random(4_000);
}

#[test]
#[ignore = "slow without optimisation"]
fn millions_of_values_agree_with_core() {
    check_random(1_000_000);
}

#[test]
fn powers_of_two_and_their_neighbours_agree_with_core() {
    for field in 0..=255u32 {
        check_f32(field << 23);
        check_f32((field << 23).wrapping_sub(1));
    }
    for field in 0..=2047u64 {
        check_printed!(from_f64, f64::from_bits(field << 52));
        check_printed!(from_f64, f64::from_bits((field << 52).wrapping_sub(1)));
    }
    for bits in [0, 1, 2, (1 << 52) - 1, 1 << 52, f64::MAX.to_bits() - 1] {
        check_f64(bits);
    }
}

#[test]
fn powers_of_ten_and_the_limits_agree_with_core() {
    for exponent in -330..=312 {
        check_text(&format!("0.99999999999999999999999E{exponent:+}"));
        check_printed!(from_f32, format!("1e{exponent}").parse::<f32>().unwrap());
        check_printed!(from_f64, format!("1e{exponent}").parse::<f64>().unwrap());
    }
    for text in [
        "-0",
        "0e99999999999999999999999",
        "1e99999999999999999999999",
        "-1e-99999999999999999999999",
        "340282356779733661637539395458142568447",
        "340282356779733661637539395458142568448",
        "1.797693134862315807e308",
        "1.797693134862315808e308",
    ] {
        check_text(text);
    }
}

#[test]
fn a_million_digits_count() {
    let zeros = "0".repeat(1_000_000);
    let read = |text: String| parse::to_f32(text.as_bytes());
    assert_eq!(read(format!("0.{zeros}15e1000001")), Some(1.5));
    assert_eq!(read(format!("15{zeros}e-1000001")), Some(1.5));
    assert_eq!(read(format!("16777217.{zeros}")), Some(16_777_216.0));
    assert_eq!(read(format!("16777217.{zeros}1")), Some(16_777_218.0));
    assert_eq!(read(format!("1{zeros}")), None);
}

#[test]
fn layout() {
    for text in [
        "0.0",
        "-0.0",
        "1.0",
        "1200.0",
        "21.5",
        "0.00001",
        "1e-6",
        "1000000000000000.0",
        "1e16",
        "1.5e100",
        "-0.000012345678901234568",
        "-2.2250738585072014e-308",
    ] {
        let printed = Printed::from_f64(text.parse().unwrap()).unwrap();
        assert_eq!(printed.as_str(), text);
    }
}
