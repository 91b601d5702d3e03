//! `--output FILE`.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use crate::terminal;

/// The file that takes the report. Its errors name it.
pub struct Output {
    file: File,
    name: String,
    /// A pipe or a terminal cannot take back what it was given.
    is_rewritable: bool,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self, String> {
        let name = terminal::escape(path.as_os_str().as_encoded_bytes());
        let file = File::create(path).map_err(|error| cannot_write(&name, error))?;
        let is_rewritable = file.metadata().is_ok_and(|it| it.is_file());
        Ok(Self {
            file,
            name,
            is_rewritable,
        })
    }

    /// Keeps the file current, in case this process is killed. A lasting fault shows in `write`.
    pub fn update(&self, report: &str) {
        if self.is_rewritable {
            _ = self.write(report);
        }
    }

    pub fn write(&self, report: &str) -> Result<(), String> {
        let (mut file, text) = (&self.file, format!("{report}\n"));
        let written = if self.is_rewritable {
            // Cutting it afterwards leaves no moment at which the file is empty.
            file.rewind()
                .and_then(|()| file.write_all(text.as_bytes()))
                .and_then(|()| file.set_len(text.len() as u64))
        } else {
            file.write_all(text.as_bytes())
        };
        written.map_err(|error| cannot_write(&self.name, error))
    }
}

fn cannot_write(name: &str, error: io::Error) -> String {
    format!("cannot write {name}: {error}")
}
