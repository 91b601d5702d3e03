use super::{Cursor, Writer};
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
