//! Writes a result to stdout, or to a file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use base64ct::{Base64, Base64Unpadded, Encoding as _};
use serde_json::Value;

use super::failure::Failure;
use super::progress;
use super::session::Reply;
use super::text::{printable, str_of};

#[derive(clap::Args)]
pub struct Output {
    /// Print the whole result, as JSON
    #[arg(long)]
    json: bool,
    /// Save the result's image, audio or blob here, or else its text
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub enum Part {
    Text(String),
    /// A MIME type and the data.
    Binary(String, Vec<u8>),
}

impl Part {
    /// A block of a tool's content, or one of a resource's contents.
    pub fn new(block: &Value) -> Result<Self, Failure> {
        let block = block.get("resource").unwrap_or(block);
        let Some(data) = block["data"].as_str().or(block["blob"].as_str()) else {
            let text = block["text"].as_str().or(block["uri"].as_str());
            return Ok(Self::Text(
                text.map_or_else(|| block.to_string(), String::from),
            ));
        };
        let data = String::from_iter(data.split_ascii_whitespace());
        let bytes = Base64::decode_vec(&data).or_else(|_| Base64Unpadded::decode_vec(&data));
        let bytes = bytes.map_err(|_| Failure::Broken("the result's data is not base64".into()))?;
        Ok(Self::Binary(str_of(&block["mimeType"]).into(), bytes))
    }
}

/// The parts as text, each on lines of its own.
pub fn lines(parts: &[Part]) -> String {
    let mut lines = String::new();
    for part in parts {
        match part {
            Part::Text(text) => lines += text,
            Part::Binary(kind, bytes) => {
                let kind = if kind.is_empty() { "binary" } else { kind };
                lines += &format!(
                    "[{kind}, {} bytes: save it with --output FILE]",
                    bytes.len()
                );
            }
        }
        if !lines.ends_with('\n') {
            lines.push('\n');
        }
    }
    lines
}

impl Output {
    /// Fails now if the file cannot be written, rather than after the tool has run.
    pub fn check(&self) -> Result<(), Failure> {
        let Some(path) = &self.output else {
            return Ok(());
        };
        let checked = match fs::metadata(path) {
            // Closing a named pipe would end its reader.
            Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
            Ok(_) => File::options().append(true).open(path).map(drop),
            Err(_) => File::create_new(path)
                .map(drop)
                .and_then(|()| fs::remove_file(path)),
        };
        checked.map_err(|error| unwritable(path, &error))
    }

    /// Prints the JSON of a tool's failure, if JSON is asked for.
    pub fn write_failure(&self, reply: &Reply) -> Result<(), Failure> {
        match self.json {
            true => print(format!("{}\n", reply.text).as_bytes()),
            false => Ok(()),
        }
    }

    /// With `is_file`, a lone text gets no newline added, unless it goes to a terminal.
    pub fn write(&self, reply: &Reply, mut parts: Vec<Part>, is_file: bool) -> Result<(), Failure> {
        let mut unused = self.output.as_deref();
        if let Some(path) = unused {
            let (mut texts, mut count) = (Vec::new(), 0);
            for part in parts {
                if let Part::Binary(_, bytes) = part {
                    count += 1;
                    save(&numbered(path, count), &bytes)?;
                    unused = None;
                } else {
                    texts.push(part);
                }
            }
            parts = texts;
        }
        let is_exact = unused.is_some() || !io::stdout().is_terminal();
        let text;
        let bytes = match &parts[..] {
            _ if self.json => {
                text = format!("{}\n", reply.text);
                text.as_bytes()
            }
            [Part::Binary(_, bytes)] if is_exact => bytes,
            [Part::Text(text)] if is_exact && is_file => text.as_bytes(),
            _ => {
                text = lines(&parts);
                text.as_bytes()
            }
        };
        match unused {
            Some(path) => save(path, bytes),
            None => print(bytes),
        }
    }
}

/// `shot.png`, and then `shot.2.png`.
fn numbered(path: &Path, count: usize) -> PathBuf {
    match path.extension() {
        _ if count == 1 => path.into(),
        Some(extension) => path.with_extension(format!("{count}.{}", extension.display())),
        None => path.with_extension(count.to_string()),
    }
}

fn save(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    fs::write(path, bytes).map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::Usage(format!("cannot write {}: {error}", path.display()))
}

/// A pipe or a file gets the bytes as they are, and a terminal gets them escaped.
pub fn print(bytes: &[u8]) -> Result<(), Failure> {
    progress::clear();
    let mut stdout = io::stdout().lock();
    let written = match stdout.is_terminal() {
        true => stdout.write_all(printable(&String::from_utf8_lossy(bytes)).as_bytes()),
        false => stdout.write_all(bytes),
    };
    match written.and_then(|()| stdout.flush()) {
        // A reader that has gone away, as `head` does, is no failure.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(unwritable(Path::new("stdout"), &error))
        }
        _ => Ok(()),
    }
}
