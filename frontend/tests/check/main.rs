//! Type-checks the Go files in this folder. Each `// ERROR "a" "b"` comment lists, for each error
//! on its line, a part of the message. No other line may have an error.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use phiscope_frontend::{Request, check};

/// The messages on each line.
fn errors(file: &Path) -> BTreeMap<usize, Vec<String>> {
    let request = Request { targets: vec![file.to_str().unwrap().into()], ..Request::default() };
    let run = move || {
        let mut lines: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if let Err(failure) = check(&request) {
            for error in failure.diagnostics {
                let line = failure.sources.locate(error.span.lo).map_or(0, |at| at.line);
                lines.entry(line as usize).or_default().push(error.message);
            }
        }
        lines
    };
    std::thread::Builder::new().stack_size(1 << 30).spawn(run).unwrap().join().unwrap()
}

fn faults(file: &Path) -> Vec<String> {
    let mut found = errors(file);
    let mut faults = Vec::new();
    for (text, line) in fs::read_to_string(file).unwrap().lines().zip(1..) {
        let comment = text.split_once("// ERROR ").map_or("", |(_, comment)| comment);
        let wanted: Vec<_> = comment.split('"').skip(1).step_by(2).collect();
        let got = found.remove(&line).unwrap_or_default();
        if got.len() != wanted.len()
            || got.iter().zip(&wanted).any(|(got, part)| !got.contains(part))
        {
            faults.push(format!("{}:{line}: got {got:?}, want {wanted:?}", file.display()));
        }
    }
    faults.extend(found.into_values().flatten());
    faults
}

#[test]
fn errors_match_their_comments() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/check");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|it| it == "go")).collect();
    assert!(!files.is_empty());
    let faults: Vec<_> = files.iter().flat_map(|file| faults(file)).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// The errors in a package of `count` lines made by `line`, and then `rest`.
fn generated(count: usize, line: impl Fn(usize, usize) -> String, rest: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let lines: String = (0..count).map(|index| line(index, index + 1) + "\n").collect();
    let file = folder.path().join("p.go");
    fs::write(&file, format!("package p\n{lines}{rest}\n")).unwrap();
    errors(&file).into_values().flatten().collect()
}

#[test]
fn a_long_chain_of_declarations_is_checked_and_a_longer_one_refused() {
    let chain = |count| {
        generated(count, |i, j| format!("const c{i} = c{j} + 1"), &format!("const c{count} = 0"))
    };
    assert_eq!(chain(10_000), [""; 0]);
    assert!(chain(30_000)[0].contains("nested too deeply"));
}

#[test]
fn types_that_share_their_parts_are_not_expanded() {
    let level = |i, j| format!("type T{j}[P any] = struct{{ a, b *T{i}[P] }}");
    let rest = "type T0[P any] = []P\nfunc f[P any](T80[P]) {}\nfunc g(x T80[int]) { f(x) }";
    assert_eq!(generated(80, level, rest), [""; 0]);
}

#[test]
fn a_string_constant_cannot_double_for_ever() {
    let errors = generated(60, |i, j| format!("const s{j} = s{i} + s{i}"), "const s0 = `ab`");
    assert_eq!(errors, ["constant addition overflow"]);
}

#[test]
fn type_arguments_cannot_nest_without_bound() {
    let rest = "var v0 = 0\nfunc wrap[T any](x T) []T { return nil }";
    let errors = generated(1100, |i, j| format!("var v{j} = wrap(v{i})"), rest);
    assert_eq!(errors, ["type arguments are nested more than 1000 levels deep"]);
}

#[test]
fn an_unknown_name_gets_a_guess_only_when_one_is_near() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("p.go");
    let body = "_ = conut; _ = other; strings.Fields(``); _ = strings; _ = sync.Mutx{}";
    fs::write(&file, format!("package p\nimport `sync`\nfunc f(count int) {{ {body} }}")).unwrap();
    let request = Request { targets: vec![file.to_str().unwrap().into()], ..Request::default() };
    let errors = check(&request).unwrap_err().diagnostics;
    let help: Vec<_> = errors.iter().map(|error| error.help.as_deref().unwrap_or("")).collect();
    let import = "add `import \"strings\"` to this file";
    assert_eq!(
        help,
        ["did you mean `count`?", "", import, "did you mean `string`?", "did you mean `Mutex`?"]
    );
}
