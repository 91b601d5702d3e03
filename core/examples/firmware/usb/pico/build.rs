//! Gives the linker the RP2040's memory map.

fn main() -> std::io::Result<()> {
    let out = std::env::var("OUT_DIR").unwrap();
    println!("cargo::rustc-link-search={out}");
    // Without --nmagic, the linker would put the ELF header in the flash's first page.
    println!("cargo::rustc-link-arg-bins=--nmagic");
    println!("cargo::rustc-link-arg-bins=-Tlink.x");
    println!("cargo::rerun-if-changed=build.rs");
    std::fs::write(format!("{out}/memory.x"), include_str!("memory.x"))
}
