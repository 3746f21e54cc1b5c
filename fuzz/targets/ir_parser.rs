//! Any text is refused with a position, or gives a program that prints and parses back to itself.

#![no_main]

use ir::text::{Printer, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match parse("a.ssa", text) {
        Ok(program) => {
            let printed = Printer::new(&program).program();
            let again =
                parse("b.ssa", &printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
            assert_eq!(Printer::new(&again).program(), printed);
        }
        Err(error) => assert!(error.starts_with("a.ssa:"), "{error}"),
    }
});
