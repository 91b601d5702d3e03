//! Schemas built at run time, and raw ones.

use crate::{emitted, verdict};
use picomcp::schema::{Annotation, Property, Schema};
use serde_json::json;

const FLAG: Schema = Schema::boolean();

#[test]
fn a_schema_can_borrow_what_is_known_only_at_run_time() {
    let names = [String::from("a\"\n"), String::from("b")];
    let names = names.each_ref().map(String::as_str);
    let (choice, pin) = (Schema::choice(&names), Schema::integer(-9..=-2));
    let annotations = [Annotation::default_integer(-3), Annotation::title(names[0])];
    let properties = [
        Property::optional("pin", &pin).annotations(&annotations),
        Property::required(names[0], &choice).description(names[0]),
    ];
    let schema = Schema::object(&properties);
    assert_eq!(schema.check(), Ok(()));
    let expected = json!({
        "type": "object",
        "properties": {
            "pin": {"type": "integer", "minimum": -9, "maximum": -2, "default": -3, "title": "a\"\n"},
            "a\"\n": {"type": "string", "enum": names, "description": "a\"\n"},
        },
        "required": ["a\"\n"],
    });
    assert_eq!(emitted(&schema), expected);
    assert_eq!(verdict(&schema, r#"{"a\"\n":"b","pin":-2}"#), Ok(()));
    assert_eq!(
        verdict(&schema, r#"{"pin":2}"#).unwrap_err(),
        "`pin`: expected an integer from -9 to -2, got 2"
    );
}

#[test]
fn an_object_can_have_more_properties_than_a_word_has_bits() {
    let names: Vec<_> = (0..200).map(|index| format!("p{index}")).collect();
    let properties: Vec<_> = names
        .iter()
        .map(|name| Property::required(name, &FLAG))
        .collect();
    let schema = Schema::object(&properties);
    let judge = |members: &[String]| verdict(&schema, &format!("{{{}}}", members.join(",")));
    let mut members: Vec<_> = names
        .iter()
        .map(|name| format!("\"{name}\":true"))
        .collect();
    assert_eq!(judge(&members), Ok(()));
    members.reverse();
    assert_eq!(judge(&members), Ok(()));
    members.remove(0);
    assert_eq!(
        judge(&members).unwrap_err(),
        "`p199`: missing; expected true or false"
    );
    members.push("\"p135\":true".into());
    assert_eq!(judge(&members).unwrap_err(), "`p135`: given twice");
}

#[test]
fn depth_is_checked_against_the_encoder() {
    let mut schema = &FLAG;
    for depth in 1..=300 {
        schema = Box::leak(Box::new(Schema::object(
            vec![Property::required("a", schema)].leak(),
        )));
        assert_eq!(schema.check().is_ok(), depth <= 10, "{depth}");
        let leaf = emitted(schema)
            .pointer(&"/properties/a".repeat(depth))
            .cloned();
        assert_eq!(leaf, (depth <= 12).then(|| json!({"type": "boolean"})));
    }
}

#[test]
fn check_applies_the_rules_for_headers() {
    let advice = |name, schema: Schema| {
        let annotations = [Annotation::header(name)];
        let properties = [Property::required("p", &schema).annotations(&annotations)];
        Schema::object(&properties)
            .check()
            .err()
            .map(|defect| defect.to_string())
    };
    assert_eq!(advice("aZ0!#$%&'*+-.^_`|~", FLAG), None);
    assert_eq!(
        advice("N", Schema::integer(1 - (1 << 53)..=(1 << 53) - 1)),
        None
    );
    for name in ["", "a b", "a:", "a\r\n", "é", "a\"", "(a)", "a,"] {
        assert!(
            advice(name, FLAG)
                .unwrap()
                .starts_with("`p`: a header name"),
            "{name:?}"
        );
    }
    assert!(
        advice("N", Schema::integer(0..=1 << 53))
            .unwrap()
            .contains("2^53")
    );
    for schema in [
        Schema::f32(0.0..=1.0),
        Schema::array(&FLAG),
        Schema::object(&[]),
    ] {
        assert!(
            advice("N", schema)
                .unwrap()
                .starts_with("`p`: only a string")
        );
    }
}

#[test]
fn check_admits_a_base64_default_exactly_when_the_validator_would() {
    let bytes = Schema::base64(4);
    let mut admitted = 0;
    for digit in ('+'..='z').chain(['é']) {
        for pattern in [
            "", "?", "AQ?", "AQI?", "A?==", "AQ?=", "?===", "?Q=A", "AQIDA?==", "AQIDAQ?=",
            "AQ==A?==",
        ] {
            let text = pattern.replace('?', &digit.to_string());
            let default = [Annotation::default_text(&text)];
            let properties = [Property::optional("p", &bytes).annotations(&default)];
            let fits = Schema::object(&properties).check().is_ok();
            assert_eq!(
                fits,
                verdict(&bytes, &json!(text).to_string()).is_ok(),
                "{text}"
            );
            admitted += usize::from(fits);
        }
    }
    assert!(admitted > 150, "{admitted}");
}

#[test]
fn check_names_the_property_that_no_call_could_satisfy() {
    let none = Schema::choice(&[]);
    let empty = [Property::required("a", &none)];
    let twice = [
        Property::required("b", &FLAG),
        Property::optional("b", &FLAG),
    ];
    assert_eq!(
        Schema::object(&empty).check().unwrap_err().to_string(),
        "`a`: no value fits: widen its range, length or choices"
    );
    assert_eq!(
        Schema::object(&twice).check().unwrap_err().to_string(),
        "`b`: the name is used twice: rename one"
    );
}

#[test]
fn raw_json_is_passed_on_in_one_line() {
    let long = "é".repeat(100);
    let saved = format!(
        "\u{feff}{{\r\n\t\"type\" : \"object\",\n\"x\":[\"{long}\\n\\\"}}\", 1.0e+2]\r\n}}\r\n"
    );
    let raw = Schema::raw(&saved).unwrap();
    assert_eq!(
        raw.to_string(),
        format!("{{   \"type\" : \"object\", \"x\":[\"{long}\\n\\\"}}\", 1.0e+2]  }}")
    );
    assert_eq!((raw.check(), verdict(&raw, "7")), (Ok(()), Ok(())));

    let empty = Schema::raw("{}").unwrap();
    let properties = [
        Property::required("a", &empty).description("unused"),
        Property::optional("b", &raw),
    ];
    assert_eq!(
        emitted(&Schema::object(&properties))["properties"],
        json!({"a": {}, "b": emitted(&raw)})
    );
    for untyped in [
        "{}",
        r#"{"type":"string"}"#,
        r#"{"items":{"type":"object"}}"#,
    ] {
        assert!(
            Schema::raw(untyped)
                .unwrap()
                .check()
                .unwrap_err()
                .to_string()
                .starts_with("the schema: must be an object")
        );
    }
}

#[test]
fn raw_accepts_the_objects_that_serde_json_accepts() {
    let seed = r#"{"a":[-0.5e+1,10,true,false,null,{}],"\u00e9\ud83d\ude00\/":{"b":[]}, "c":"d"}"#;
    let alphabet = b"{}[]\",:\\u0189de-+.E \n\x0c\x00";
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut text = seed.as_bytes().to_vec();
        for _ in 0..random.usize(1..3) {
            let at = random.usize(..text.len());
            let byte = random.choice(alphabet).copied().filter(|_| random.bool());
            text.splice(at..at + random.usize(..2), byte);
        }
        let text = String::from_utf8(text).unwrap();
        let valid = match serde_json::from_str::<serde_json::Map<_, _>>(&text) {
            Err(error) if error.to_string().starts_with("number out of range") => continue,
            outcome => outcome.is_ok(),
        };
        assert_eq!(Schema::raw(&text).is_some(), valid, "{text:?}");
        accepted += usize::from(valid);
    }
    assert!((2_000..18_000).contains(&accepted), "{accepted}");
}

#[test]
fn raw_refuses_other_values_and_deep_nesting() {
    for text in ["", "[]", "true", "\"{}\"", "{}{}"] {
        assert!(Schema::raw(text).is_none(), "{text}");
    }
    for (arrays, valid) in [(63, true), (64, false), (100_000, false)] {
        let text = format!("{{\"a\":{}{}}}", "[".repeat(arrays), "]".repeat(arrays));
        assert_eq!(Schema::raw(&text).is_some(), valid, "{arrays}");
    }
}

#[test]
fn objects_of_any_size_are_checked_in_any_order() {
    let mut random = fastrand::Rng::with_seed(2);
    for count in [3, 31, 32, 65, 2048, 2049] {
        // Boards have no hash table, and walk the members once for each property.
        if cfg!(picomcp_tuning = "size") && count > 65 {
            break;
        }
        let mut names: Vec<_> = (0..count).map(|index| format!("p{index}")).collect();
        let declared = names.clone();
        let properties: Vec<_> = declared
            .iter()
            .map(|name| Property::required(name, &FLAG))
            .collect();
        let schema = Schema::object(&properties).deny_unknown();
        // Past the hash table's size, a full shuffle would take quadratic time.
        random.shuffle(&mut names[..if count > 2048 { 200 } else { count }]);
        let check = |names: &[String]| {
            let members: Vec<_> = names
                .iter()
                .map(|name| format!(r#""{name}":true"#))
                .collect();
            verdict(&schema, &format!("{{{}}}", members.join(",")))
        };
        assert_eq!(check(&names), Ok(()));
        let first = names[0].clone();
        assert!(
            check(&names[1..])
                .unwrap_err()
                .starts_with(&format!("`{first}`: missing"))
        );
        names.push(first.clone());
        assert_eq!(check(&names), Err(format!("`{first}`: given twice")));
        names[count] = "other".into();
        assert!(
            check(&names)
                .unwrap_err()
                .starts_with("`other`: unknown name")
        );
    }
}
