use serde_json::{Value, json};

use crate::script::{Script, text};
use crate::{PICOMCP, Ran, new_path, picomcp, run};

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "text": {"type": "string"},
            "count": {"type": "integer"},
            "ratio": {"type": "number"},
            "on": {"type": "boolean"},
            "list": {"type": "array", "items": {"type": "integer"}},
            "point": {"$ref": "#/$defs/Point"},
            "maybe": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
            "note": {"type": ["string", "null"]},
            "either": {"type": ["string", "integer"]},
            "mode": {"enum": ["fast", "1", 2]},
            "data": {"type": "string", "contentEncoding": "base64"},
            "any": {},
            "circle": {"$ref": "#/properties/circle"},
        },
        "$defs": {"Point": {"type": "object", "properties": {"next": {"$ref": "#/$defs/Point"}}}},
    })
}

/// What the server is sent for these words, or null if it is sent no call.
fn call(words: &[&str]) -> (Ran, Value) {
    let script = Script::with_tool(schema()).answer(text("ok"));
    let ran = script.run(&[&["call", "t"], words].concat());
    let sent = script.received().get(2).cloned().unwrap_or_default();
    (ran, sent["params"]["arguments"].clone())
}

#[track_caller]
fn sends(word: &str, value: Value) {
    let (ran, sent) = call(&[word]);
    assert_eq!(ran.text(), "ok\n");
    assert_eq!(
        sent,
        json!({word.split([':', '=']).next().unwrap(): value}),
        "{word}"
    );
}

#[track_caller]
fn refuses(words: &[&str], cause: &str) {
    let (ran, sent) = call(words);
    ran.fails(2, cause);
    assert_eq!(sent, Value::Null);
}

fn file(bytes: &[u8]) -> String {
    let path = new_path("bin");
    std::fs::write(&path, bytes).unwrap();
    path.to_str().unwrap().into()
}

#[test]
fn the_schema_types_each_value() {
    sends("text=007", json!("007"));
    sends("text=true", json!("true"));
    sends(r#"text="a=b" \"#, json!(r#""a=b" \"#));
    sends("text=", json!(""));
    sends("text=@@home", json!("@home"));
    sends("count=007", json!(7));
    sends("count=-3", json!(-3));
    sends("count=0x1F", json!(31));
    sends("count=1e3", json!(1000));
    sends("count=18446744073709551615", json!(u64::MAX));
    sends("ratio=.5", json!(0.5));
    sends("ratio=0.38871234567890123", json!(0.388_712_345_678_901_2));
    sends("on=true", json!(true));
    sends("on=Off", json!(false));
    sends("list=[1, 2]", json!([1, 2]));
    sends(r#"point={"next":{}}"#, json!({"next": {}}));
    sends("maybe=null", json!(null));
    sends("maybe=5", json!(5));
    sends("note=null", json!("null"));
    sends("note:=null", json!(null));
    sends("either=7", json!(7));
    sends("either=007", json!("007"));
    sends("mode=1", json!("1"));
    sends("mode=2", json!(2));
    sends("any=[true]", json!([true]));
    sends("any=word", json!("word"));
    sends("circle=1", json!(1));
    sends(r#"count:="wrong""#, json!("wrong"));
}

#[test]
fn a_file_is_text_json_or_base64() {
    sends(
        &format!("data=@{}", file(b"\xff\0\xfe!")),
        json!("/wD+IQ=="),
    );
    sends(&format!("data=@{}", file(b"\xef\xbb\xbf")), json!("77u/"));
    sends(
        &format!("text=@{}", file(b"\xef\xbb\xbfa\r\nb\n")),
        json!("a\r\nb\n"),
    );
    sends(
        &format!("list=@{}", file(b"\xef\xbb\xbf[\r\n1\r\n]\r\n")),
        json!([1]),
    );
    sends(&format!("count=@{}", file(b"12\r\n")), json!(12));
    sends(&format!("mode=@{}", file(b"fast\r\n")), json!("fast"));

    let mut command = picomcp(&["call", "echo", "text=@-"], &[PICOMCP]);
    command.stdin(std::fs::File::open(file(b"piped")).unwrap());
    assert_eq!(command.output().unwrap().stdout, b"piped\n");
}

#[test]
fn a_wrong_argument_is_named_and_nothing_is_called() {
    refuses(
        &["cuont=1"],
        "there is no argument `cuont`. Did you mean `count`?",
    );
    refuses(&["count=1.5"], "`count`: expected integer, got `1.5`");
    refuses(&["count=99999999999999999999"], "`count`: expected integer");
    refuses(&["ratio=nan"], "`ratio`: expected number");
    refuses(&["on=1"], "`on`: expected boolean");
    refuses(&["list=[1,"], "`list`: expected [integer] as JSON: EOF");
    refuses(&["mode=fsat"], "Did you mean `fast`?");
    refuses(&["text=a", "text=b"], "`text` is given twice");
    refuses(&["text:=a"], "`text`: not JSON");
    refuses(&["text"], "expected NAME=VALUE");
    refuses(&["text=@no/such/file"], "cannot read no/such/file");
    refuses(
        &[&format!("text=@{}", file(b"\xff\xfea\0"))],
        "is not UTF-8 text",
    );
    refuses(
        &["data=@/dev/zero", "--max-frame=4096"],
        "has more than 4096 bytes",
    );
}

#[test]
fn a_wrong_tool_or_a_missing_argument_gets_the_right_one() {
    run(&["call", "Ad"], &[PICOMCP]).fails(2, "there is no tool `Ad`. Did you mean `add`?");
    run(&["call", "zzz"], &[PICOMCP]).fails(2, "Choose from `echo`, `add`,");
    let usage = "`b` is missing\nUsage: add a=<integer> b=<integer>\n";
    run(&["call", "add", "a=1"], &[PICOMCP]).fails(2, usage);
}

#[test]
fn a_schema_may_allow_other_names() {
    let open = json!({"properties": {}, "additionalProperties": {"type": "string"}});
    let script = Script::with_tool(open).answer(text("ok"));
    script.run(&["call", "t", "x=1"]).text();
    // A board that streams an argument needs the name first.
    assert!(script.lines()[2].contains(r#""params":{"name":"t","#));
    assert_eq!(
        script.received()[2]["params"]["arguments"],
        json!({"x": "1"})
    );
}
