//! Whole numbers, however they are spelt.

use fastrand::Rng;
use picomcp::json;

fn check(text: &str, expected: Option<i128>) {
    let mut alone = text.as_bytes().to_vec();
    let number = json::parse(&mut alone).unwrap().as_number().unwrap();
    assert_eq!(
        number.to_i64(),
        expected.and_then(|v| v.try_into().ok()),
        "{text}"
    );
    assert_eq!(
        number.to_u64(),
        expected.and_then(|v| v.try_into().ok()),
        "{text}"
    );

    let mut listed = format!("[{text} ,{text}]").into_bytes();
    let list = json::parse(&mut listed).unwrap();
    macro_rules! narrows {
        ($($type:ty),*) => {$(
            let narrow = expected.and_then(|v| <$type>::try_from(v).ok());
            assert_eq!(list.deserialize().ok(), narrow.map(|v| [v, v]), "{text}");
        )*};
    }
    narrows!(i8, i16, i32, i64, u8, u16, u32, u64);
}

fn check_spellings(value: i128) {
    let (sign, digits) = (if value < 0 { "-" } else { "" }, value.abs().to_string());
    let mut spellings = vec![digits.clone()];
    spellings.extend([".0", "e0", "E-0", ".000e+00"].map(|end| format!("{digits}{end}")));
    spellings.push(format!("0.000{digits}e{}", digits.len() + 3));
    for point in 1..digits.len() {
        let (whole, fraction) = digits.split_at(point);
        spellings.push(format!("{whole}.{fraction}E+{}", fraction.len()));
    }
    if value != 0 {
        let short = digits.trim_end_matches('0');
        spellings.push(format!("{short}e{}", digits.len() - short.len()));
        spellings.push(format!("{digits}{}e-30", "0".repeat(30)));
        check(&format!("{sign}{short}e-1"), None);
    }
    for spelling in spellings {
        check(&format!("{sign}{spelling}"), Some(value));
    }
    check(&format!("{sign}{digits}.000000000000000000000001"), None);
}

#[test]
fn limits_of_every_width() {
    let twos = [0, 7, 8, 15, 16, 31, 32, 53, 63, 64, 65].map(|bits| 1i128 << bits);
    for limit in twos
        .into_iter()
        .chain((1..22).map(|power| 10i128.pow(power)))
    {
        for value in limit - 1..=limit + 1 {
            check_spellings(value);
            check_spellings(-value);
        }
    }
}

#[test]
fn random_values() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..300 {
        check_spellings(rng.i128(..) >> rng.u32(60..128));
    }
}

#[test]
fn extreme_exponents() {
    let (zeros, huge) = ("0".repeat(5_000), "9".repeat(40));
    check("-0", Some(0));
    check(&format!("-0.0e{huge}"), Some(0));
    check(&format!("1e{huge}"), None);
    check(&format!("1e-{huge}"), None);
    check("1e18446744073709551616", None);
    check(&format!("7e{zeros}1"), Some(70));
    check(&format!("7{zeros}e-5000"), Some(7));
    check(&format!("0.{zeros}7e5001"), Some(7));
}
