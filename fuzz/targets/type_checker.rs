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

// Changing bytes mostly makes syntax errors, which never reach the checker. So three times in four
// a word or a line is replaced by another of the same file.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (mut pieces, by_line): (Vec<&[u8]>, bool) = match rng.u8(..4) {
        0 => return libfuzzer_sys::fuzzer_mutate(data, size, room),
        1 => (data[..size].split_inclusive(|&byte| byte == b'\n').collect(), true),
        _ => (data[..size].chunk_by(|a, b| is_word(a) && is_word(b)).collect(), false),
    };
    let open: Vec<usize> =
        (0..pieces.len()).filter(|&at| by_line || is_word(&pieces[at][0])).collect();
    let Some((&to, &from)) = rng.choice(&open).zip(rng.choice(&open)) else { return size };
    let is_novel = !by_line && rng.u8(..3) == 0;
    pieces[to] =
        if is_novel { PHRASES[rng.usize(..PHRASES.len())].as_bytes() } else { pieces[from] };
    let text = pieces.concat();
    let length = text.len().min(room);
    data[..length].copy_from_slice(&text[..length]);
    length
});

#[rustfmt::skip]
const PHRASES: &[&str] = &[
    "_", "nil", "iota", "any", "error", "comparable", "int8", "uintptr", "float32", "complex128", "string",
    "struct{}", "[0]int", "[]any", "func()", "chan int", "map[any]int", "interface{ ~int }", "1.0", "2i", "'a'",
    "\"s\"", "-1", "1<<63", "true", "len", "new", "make", "append", "copy", "min", "clear", "real", "panic",
    "recover()", "func() {}", "new(int)", "[...]int{1}", "struct{ _ int }{}", "init", "main",
];
