//! JavaScript writes half a surrogate pair when it cuts a string short, and JSON parsers refuse it.

/// Turns each such escape in JSON `text` into that of U+FFFD.
pub fn replace_lone(text: &mut [u8]) {
    const ESCAPE: &[u8] = br"\ufffd";
    let unit = |text: &[u8], at: usize| {
        let digits = text.get(at..at + ESCAPE.len())?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(skipped) = text.iter().skip(at).position(|&byte| byte == b'\\') {
        at += skipped;
        match (unit(text, at), unit(text, at + ESCAPE.len())) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += ESCAPE.len(),
            (Some(0xd800..0xe000), _) => text[at..at + ESCAPE.len()].copy_from_slice(ESCAPE),
            _ => {}
        }
        at += 2;
    }
}
