use super::{Cursor, Drain, Writer};
use core::cell::Cell;
use std::{format, string::String, vec::Vec};

fn written(buffer_size: usize, encode: impl Fn(&mut Writer<'_>)) -> String {
    let (mut cursor, mut all) = (Cursor::default(), Vec::new());
    let mut buffer = std::vec![0; buffer_size];
    loop {
        let mut writer = Writer::new(&mut buffer, &mut cursor);
        encode(&mut writer);
        let (length, is_finished) = writer.finish();
        all.extend_from_slice(&buffer[..length]);
        if is_finished {
            return String::from_utf8(all).unwrap();
        }
    }
}

#[test]
fn a_group_runs_only_for_the_buffers_that_hold_it() {
    let (padding, runs) = ("-".repeat(95), Cell::new(0));
    let all = written(10, |w| {
        w.raw(&padding);
        w.group(9, |w| {
            runs.update(|count| count + 1);
            w.each(&[1, 22, 333], |w, &number| w.unsigned(number));
            w.raw("!");
        });
        w.raw(&padding);
    });
    assert_eq!(all, format!("{padding}1,22,333!{padding}"));
    assert_eq!(runs.get(), 2);
}

/// Takes so many buffers, refuses one, and would then take more.
struct Faltering {
    all: Vec<u8>,
    buffers_left: usize,
}

impl Drain for Faltering {
    fn take(&mut self, bytes: &[u8]) -> bool {
        self.buffers_left = self.buffers_left.wrapping_sub(1);
        let takes = self.buffers_left != usize::MAX;
        if takes {
            self.all.extend_from_slice(bytes);
        }
        takes
    }
}

#[test]
fn a_drain_gets_all_in_one_run_or_all_before_its_refusal() {
    let mut json = *br#"{"a\nb": [1, "longer than a \u0001 buffer"], "": null}"#;
    let value = crate::json::parse(&mut json).unwrap();
    let encode = |w: &mut Writer<'_>| {
        w.each(&["plain", "\u{1}\n\"é", ""], |w, text| {
            w.raw(r#"{"longer than a buffer":["#);
            w.each(&[0, u64::MAX], |w, &number| w.unsigned(number));
            w.quoted(r#"],"text":""#, text);
            w.base64(b"longer than a buffer");
            w.value(value);
            w.byte_with_room(b'}', 5);
        });
    };
    let whole = written(1000, encode);
    for size in 6..20 {
        assert_eq!(written(size, encode), whole);
        for buffers_left in (0..20).chain([1000]) {
            let mut buffer = std::vec![0; size];
            let mut drain = Faltering {
                all: Vec::new(),
                buffers_left,
            };
            let mut writer = Writer::once(&mut buffer, 0, Some(&mut drain));
            encode(&mut writer);
            let (length, is_finished) = writer.finish();
            drain.all.extend_from_slice(&buffer[..length]);
            assert!(whole.as_bytes().starts_with(&drain.all));
            assert_eq!(is_finished, buffers_left == 1000);
            assert_eq!(is_finished, drain.all.len() == whole.len());
        }
    }
}
