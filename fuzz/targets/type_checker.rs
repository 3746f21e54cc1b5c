//! Any file is refused with errors that can be shown, or becomes valid SSA.

#![no_main]

use std::sync::LazyLock;

use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a temporary folder"));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let path = FOLDER.path().join("a.go");
    std::fs::write(&path, text).expect("room for one file");
    let targets = vec![path.display().to_string()];
    match frontend::build(&frontend::Request { targets, ..Default::default() }) {
        Ok(frontend::Built { program, .. }) => {
            for func in program.funcs.values().filter(|func| func.has_body()) {
                ir::verify(&program, func).unwrap_or_else(|fault| panic!("{}: {fault}", func.name));
            }
        }
        Err(failure) => assert!(!failure.to_string().is_empty()),
    }
});
