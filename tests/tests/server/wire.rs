//! A link in memory.

use crate::official::Referee;
use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write};
use serde_json::Value;
use std::collections::VecDeque;

#[derive(Default)]
pub struct Wire {
    /// What the coming reads give. An empty chunk is the end of the input.
    input: VecDeque<Result<Vec<u8>, ErrorKind>>,
    /// How much each of the coming writes takes. Later ones take all.
    pub writes: VecDeque<Result<usize, ErrorKind>>,
    pub write_count: usize,
    output: Vec<u8>,
    flushed: usize,
    pub referee: Referee,
}

impl Wire {
    pub fn push(&mut self, bytes: impl AsRef<[u8]>) {
        self.referee.hear_client(bytes.as_ref());
        self.input.push_back(Ok(bytes.as_ref().to_vec()));
    }

    pub fn push_error(&mut self, kind: ErrorKind) {
        self.input.push_back(Err(kind));
    }

    /// Takes the flushed lines. One that is not JSON comes as a string.
    pub fn frames(&mut self) -> Vec<Value> {
        let flushed = &self.output[..self.flushed];
        let end = flushed.iter().rposition(|&byte| byte == b'\n');
        let bytes: Vec<u8> = self.output.drain(..end.map_or(0, |at| at + 1)).collect();
        self.flushed -= bytes.len();
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        lines
            .filter(|line| line != b"\n")
            .map(|line| match serde_json::from_slice(line) {
                Ok(frame) => {
                    assert!(line.ends_with(b"}\n") && !line.contains(&b'\r'));
                    self.referee.hear_server(&frame);
                    frame
                }
                Err(_) => String::from_utf8_lossy(line).into(),
            })
            .collect()
    }
}

impl ErrorType for Wire {
    type Error = ErrorKind;
}

impl ReadReady for Wire {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(!self.input.is_empty())
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        assert!(!buffer.is_empty(), "this read would look like the end");
        let mut chunk = self.input.pop_front().expect("this read would block")?;
        let count = chunk.len().min(buffer.len());
        buffer[..count].copy_from_slice(&chunk[..count]);
        if count < chunk.len() {
            self.input.push_front(Ok(chunk.split_off(count)));
        }
        Ok(count)
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.write_count += 1;
        let limit = self.writes.pop_front().unwrap_or(Ok(usize::MAX))?;
        let taken = &bytes[..bytes.len().min(limit)];
        self.output.extend(taken);
        Ok(taken.len())
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        self.flushed = self.output.len();
        Ok(())
    }
}
