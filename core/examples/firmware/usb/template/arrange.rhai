let board = variable::get("board");

file::rename(`${board}/src`, "src");
file::rename(`${board}/.cargo`, ".cargo");
file::rename("tools/src/lib.rs", "src/lib.rs");
if board == "pico" {
    file::rename("pico/build.rs", "build.rs");
    file::rename("pico/memory.x", "memory.x");
}

// The examples' lock file stays, so that a new project starts on the versions that were tested.
for name in ["Cargo.toml", "tools", "pico", "esp32c6", "rtic", "uarts", "target"] {
    file::delete(name);
}
file::rename("template/Cargo.toml.in", "Cargo.toml");
file::rename("template/README.md.in", "README.md");
file::delete("template");
file::write(".gitignore", "/target\n");
