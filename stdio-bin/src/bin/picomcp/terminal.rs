//! Output for people.

use std::fmt::{Display, Write as _};
use std::io::{self, ErrorKind, Write as _};
use std::process::ExitCode;

/// Renders untrusted bytes as one line that cannot steer a terminal.
///
/// Control and invisible characters become `\n` or `\u{1b}`, and bytes that are not UTF-8 `\xff`.
#[allow(
    dead_code,
    reason = "only the optional subcommands show untrusted text"
)]
pub fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\'' | '\\' => text.push(character),
                _ => text.extend(character.escape_debug()),
            }
        }
        let _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text
}

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic if nobody is listening.
pub fn note(message: impl Display) {
    // One write, so that the line does not mix with those of a child process.
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Writes `text` to stdout and returns `status`, or 2 with a message if the text was lost.
/// A reader that has gone away, as `head` does, is no failure.
pub fn print(text: &str, status: ExitCode) -> ExitCode {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            note(format_args!("picomcp: cannot write to stdout: {error}"));
            ExitCode::from(2)
        }
        _ => status,
    }
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn escapes_what_could_steer_a_terminal() {
        assert_eq!(escape(b"\x1b[2J\r\n\0\x7f"), r"\u{1b}[2J\r\n\0\u{7f}");
        assert_eq!(escape("\u{9b}\u{202e}".as_bytes()), r"\u{9b}\u{202e}");
        assert_eq!(escape(b"a\xff\xc3b"), r"a\xff\xc3b");
    }

    #[test]
    fn keeps_ordinary_text() {
        let text = r#"{"path":"C:\boot"} it's 21 °C, 温度"#;
        assert_eq!(escape(text.as_bytes()), text);
    }
}
