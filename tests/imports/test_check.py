"""Runs the check on small crates, most of which it must refuse."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).with_name("check.py")


def check(files: dict[str, str]) -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            file = Path(folder, name)
            file.parent.mkdir(exist_ok=True)
            file.write_text(text)
        done = subprocess.run([sys.executable, "-B", CHECK, folder], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def json_with(text: str) -> dict[str, str]:
    return {
        "lib.rs": "mod json; mod server; pub use server::*;",
        "json.rs": text,
        "server/mod.rs": "mod engine; pub use engine::{Engine as Renamed, *};",
        "server/engine.rs": "pub struct Engine; views! { Made {} } macro_rules! run { () => {} }",
    }


def circle_of(size: int) -> dict[str, str]:
    files = {f"server/f{n}.rs": f"pub struct S{n}(&'static crate::S{(n + 1) % size});" for n in range(size)}
    files["server/mod.rs"] = "".join(f"mod f{n}; pub use f{n}::S{n};" for n in range(size))
    return files | {"lib.rs": "mod server; pub use server::*;"}


class Check(unittest.TestCase):
    def test_a_circle_may_have_six_files(self) -> None:
        self.assertEqual(check(circle_of(6)), (0, "8 files; sizes of circles: [6]\n"))
        status, output = check(circle_of(7))
        self.assertEqual(status, 1)
        self.assertIn("a circle of 7 files", output)

    def test_every_spelling_leads_to_the_defining_file(self) -> None:
        for text in [
            "use crate::Engine;",
            "use crate::{server::{self, Renamed as Again}};",
            "use crate::server::{self as s}; fn f(_: s::Engine) {}",
            "use crate::*; fn f() { Engine::new(); }",
            "fn f() { use super::Made; }",
            "fn f<'a>(_: &'a u8) { ('\"', crate::Engine::new(), '\"'); }",
            "macro_rules! m { () => { $crate::Engine } }",
            "fn f() { run!(); }",
            "#[cfg(test)] mod tests {} mod inner { use super::super::Engine; }",
        ]:
            with self.subTest(text):
                status, output = check(json_with(text))
                self.assertEqual(status, 1)
                self.assertIn("order of modules: json.rs -> server/engine.rs", output)

    def test_comments_strings_and_tests_are_no_imports(self) -> None:
        text = """/// [`crate::Engine`]
            const A: &str = r#"" crate::Engine"#;
            #[cfg(test)] mod tests { use crate::Engine; }"""
        self.assertEqual(check(json_with(text)), (0, "4 files; sizes of circles: []\n"))
