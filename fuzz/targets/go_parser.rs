//! Any text parses, or gives errors that have a position and can be shown.

#![no_main]

use frontend::syntax::{Bodies, parse};
use ir::SourceMap;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = SourceMap::default();
    let file = sources.add("a.go".into(), text.into()).expect("room for one file");
    let (whole, deferred) = (parse(&file, Bodies::Parse), parse(&file, Bodies::Defer));
    assert!(whole.is_err() || deferred.is_ok(), "skipping the bodies made an error");
    for errors in [whole.err(), deferred.err()].into_iter().flatten() {
        assert!(!errors.is_empty());
        errors.iter().for_each(|error| assert!(error.render(&sources).starts_with("a.go:")));
    }
    frontend::dump_tokens(&file);
    frontend::dump_ast(&file);
});
