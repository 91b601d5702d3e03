fn main() {
    // Lets the linker find memory.x.
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=memory.x");
    if cfg!(feature = "defmt") {
        println!("cargo::rustc-link-arg=-Tdefmt.x");
    }
}
