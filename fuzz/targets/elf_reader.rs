//! Any bytes are refused with a reason, or give a summary and a page.

#![no_main]

use std::sync::LazyLock;

use inspect::{File, Page, Report, Root, Start};

/// With no files to find, no run is spent on this machine's libraries.
static EMPTY: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let summary = match File::read(bytes.to_vec()) {
        Ok(file) => {
            let root = Root::container(EMPTY.path()).unwrap();
            let start = Start::judge(&file, EMPTY.path(), None, &root);
            Page::new("a", &file, Some(&start), &|_| None);
            Report::new("a", &file, &start).summary()
        }
        Err(damage) => damage.to_string(),
    };
    assert!(summary.chars().all(|letter| letter == '\n' || !letter.is_control()), "{summary:?}");
});
