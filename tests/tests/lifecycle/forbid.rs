//! `forbid_deprecated!` under every combination of the features.

use std::path::Path;
use std::process::{Command, Output};

const FEATURES: [&str; 3] = [
    "deprecated-roots",
    "deprecated-sampling",
    "deprecated-logging",
];

fn check(folder: &Path, name: &str, source: &str, args: &[String]) -> Output {
    let file = folder.join(name).with_extension("rs");
    std::fs::write(&file, source).unwrap();
    Command::new("rustc")
        .args([
            "--edition=2024",
            "--crate-type=lib",
            "--emit=metadata",
            "-Dwarnings",
        ])
        .args(args)
        .arg(file)
        .current_dir(folder)
        .output()
        .unwrap()
}

#[test]
fn it_names_exactly_the_features_that_are_on() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("forbid");
    std::fs::create_dir_all(&folder).unwrap();
    // The module depends on nothing, so compiling it alone spares eight builds of the crate.
    let module = concat!(env!("CARGO_MANIFEST_DIR"), "/../core/src/lifecycle/mod.rs");
    for combination in 0..1_u32 << FEATURES.len() {
        let is_on = |index: usize| combination & 1 << index != 0;
        let flags: Vec<_> = (0..FEATURES.len())
            .filter(|&index| is_on(index))
            .map(|index| format!("--cfg=feature={:?}", FEATURES[index]))
            .collect();
        let source = format!(
            "#[path = {module:?}] pub mod lifecycle;
             const _: () = assert!(lifecycle::COMPILED_IN.len() == {});",
            flags.len()
        );
        let library = check(&folder, "picomcp", &source, &flags);
        assert!(library.status.success(), "{library:?}");

        let link = ["--extern=picomcp=libpicomcp.rmeta".into()];
        let application = check(
            &folder,
            "application",
            "picomcp::forbid_deprecated!();",
            &link,
        );
        let errors = String::from_utf8(application.stderr).unwrap();
        assert_eq!(application.status.success(), combination == 0, "{errors}");
        for (index, feature) in FEATURES.iter().enumerate() {
            let message = format!("`{feature}` is on; `cargo tree -e features -i picomcp`");
            assert_eq!(errors.contains(&message), is_on(index), "{errors}");
        }
    }
}
