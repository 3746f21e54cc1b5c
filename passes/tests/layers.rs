//! No family of passes imports another, and what they share imports none.

use std::fs;
use std::path::{Path, PathBuf};

const FAMILIES: [&str; 6] = ["branches", "calls", "loops", "lower", "memory", "values"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn families_import_only_what_lies_below_them() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for folder in FAMILIES.into_iter().chain(["algebra", "analysis", "transform"]) {
        for path in sources(&root.join(folder)).iter().filter(|it| !it.ends_with("tests.rs")) {
            let text = fs::read_to_string(path).unwrap();
            for other in FAMILIES.into_iter().filter(|&other| other != folder) {
                let is_imported = text.contains(&format!("crate::{other}"));
                assert!(!is_imported, "{} imports `{other}`", path.display());
            }
        }
    }
}
