use std::fs;

use super::constraint::Architecture;
use super::{GoVersion, Library, Origin, Request, Workspace, builtin, load, source_root};

const MODULE: (&str, &str) = ("go.mod", "module example.com/m\n\ngo 1.22\n");

/// Writes the files to a new folder whose name is awkward, and loads `target` within it.
fn load_files(
    files: &[(&str, impl AsRef<[u8]>)],
    target: &str,
    request: Request,
) -> Result<Workspace, String> {
    let root = tempfile::Builder::new().prefix("мой код ").tempdir().unwrap();
    for (name, contents) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    let targets = vec![format!("{}/{target}", root.path().display())];
    load(&Request { targets, ..request }, Library::default()).map_err(|failure| failure.to_string())
}

fn loaded(files: &[(&str, &str)], target: &str) -> Workspace {
    load_files(files, target, Request::default()).unwrap()
}

#[track_caller]
fn assert_refused(files: &[(&str, impl AsRef<[u8]>)], expected: &str) {
    let message = load_files(files, ".", Request::default()).expect_err(expected);
    assert!(message.contains(expected), "{message}");
}

fn user_paths(workspace: &Workspace) -> Vec<&str> {
    let users = workspace.packages.iter().filter(|package| package.origin == Origin::User);
    users.map(|package| package.path.as_str()).collect()
}

fn has_toolchain() -> bool {
    if let Err(advice) = source_root() {
        assert!(std::env::var_os("CI").is_none(), "{advice}");
        eprintln!("skipped: {advice}");
    }
    source_root().is_ok()
}

#[test]
fn packages_come_in_the_order_of_initialization() {
    let files = [
        MODULE,
        ("main.go", "package main\nimport (_ \"example.com/m/b\"; _ \"example.com/m/a\")"),
        ("a/a.go", "package a\nimport _ \"example.com/m/c\""),
        ("b/b.go", "package b"),
        ("c/c.go", "package c"),
        ("unused/d.go", "package d"),
        ("testdata/e.go", "not Go"),
        ("nested/go.mod", "module nested"),
        ("nested/f.go", "not Go"),
    ];
    let expected = ["example.com/m/b", "example.com/m/c", "example.com/m/a", "main"];
    assert_eq!(user_paths(&loaded(&files, ".")), expected);
    assert_eq!(user_paths(&loaded(&files, "...")).len(), 5);
}

#[test]
fn replaced_and_vendored_modules_keep_their_own_language_version() {
    let main = ("app/main.go", "package main\nimport _ \"example.com/lib/sub\"");
    let manifest = "module app\ngo 1.24\nrequire (\n\texample.com/lib v1.0.0 // indirect\n)\n";
    let replacing = format!("{manifest}replace example.com/lib => ../lib\n");
    let replaced = [
        main,
        ("app/go.mod", &replacing),
        ("lib/go.mod", "module example.com/lib\ngo 1.19"),
        ("lib/sub/a.go", "package sub"),
    ];
    let vendored = [
        main,
        ("app/go.mod", manifest),
        (
            "app/vendor/modules.txt",
            "# example.com/lib v1.0.0\n## explicit; go 1.19\nexample.com/lib/sub\n",
        ),
        ("app/vendor/example.com/lib/sub/a.go", "package sub"),
    ];
    for files in [replaced, vendored] {
        let workspace = loaded(&files, "app");
        let version = |path| workspace.package(workspace.find(path).unwrap()).files[0].version;
        assert_eq!(
            (version("main"), version("example.com/lib/sub")),
            (GoVersion(24), GoVersion(19))
        );
    }
}

#[test]
fn a_missing_module_names_the_command_that_gets_it() {
    let main = ("main.go", "package main\nimport _ \"example.com/absent\"");
    assert_refused(&[MODULE, main], "go get example.com/absent");
    let requiring = ("go.mod", "module m\ngo 1.22\nrequire example.com/absent v1.0.0");
    assert_refused(&[requiring, main], "go mod download example.com/absent");
}

#[test]
fn bad_imports_are_refused() {
    let importing = |path: &str| format!("package p\nimport _ \"{path}\"");
    for (path, expected) in [
        ("example.com/m", "import cycle not allowed"),
        ("example.com/m/a/internal/b", "use of internal package"),
        ("example.com/m/program", "is a program"),
        ("./a", "relative import paths"),
        ("example.com/../x", "invalid import path"),
        ("C", "cgo"),
    ] {
        let text = importing(path);
        let files = [
            MODULE,
            ("p.go", &text),
            ("a/internal/b/b.go", "package b"),
            ("program/main.go", "package main"),
        ];
        assert_refused(&files, expected);
    }
    assert_refused(&[("a.go", "package a"), ("b.go", "package b")], "expected package a");
}

#[test]
fn constraints_select_files() {
    let admits = |name| Architecture::Amd64.admits_name(name);
    assert!(
        ["windows.go", "a_linux.go", "a_linux_amd64_test.go", "a_unknown.go"]
            .into_iter()
            .all(admits)
    );
    assert!(
        !["a_windows.go", "a_linux_arm64.go", "a_darwin_amd64.go", "_a.go"].into_iter().any(admits)
    );
    let judge = |line| Architecture::Amd64.judge(&format!("// c\n{line}\n\npackage p"), &[]);
    for (line, expected) in [
        ("//go:build linux && (arm64 || !cgo)", true),
        ("//go:build !purego && amd64", true),
        ("//go:build go1.99", false),
        ("// +build darwin linux,!cgo", true),
        ("// +build ignore", false),
    ] {
        assert_eq!(judge(line).unwrap().is_included, expected, "{line}");
    }
    assert_eq!(judge("//go:build go1.22 && linux").unwrap().minimum, Some(GoVersion(22)));
    assert!(judge("//go:build linux &&").is_none());
}

#[test]
fn files_that_are_not_go_text_say_why() {
    let cases: [(&[u8], _); 4] = [
        (b"\xff\xfep\0a\0", "1:1: this file is UTF-16"),
        (b"\x7fELF\x02\x01\0\0\xc0", "binary file"),
        (b"package p\n// caf\xe9\n", "2:7: invalid UTF-8"),
        (b"", "this file is empty"),
    ];
    cases.into_iter().for_each(|(bytes, expected)| assert_refused(&[("a.go", bytes)], expected));
    assert_eq!(user_paths(&loaded(&[("a.go", "\u{feff}package main\r\n")], "a.go")), ["main"]);
}

#[test]
fn embedded_files_are_listed_as_a_file_system_wants_them() {
    if has_toolchain() {
        let main = "package main\nimport \"embed\"\n//go:embed d z.txt\nvar files embed.FS";
        let files = [("main.go", main), ("d/a", "1"), ("d/.hidden", "2"), ("z.txt", "3")];
        let workspace = loaded(&files, ".");
        let embed = &workspace.package(workspace.main.unwrap()).files[0].embeds[0];
        assert_eq!(
            Vec::from_iter(embed.files.iter().map(|(name, _)| name)),
            ["d/", "z.txt", "d/a"]
        );
        assert_refused(&files[..2], "pattern z.txt: no matching files found");
    }
}

#[test]
fn a_stand_in_serves_only_a_machine_without_go() {
    let workspace = loaded(&[("a.go", "package main\nimport (_ \"fmt\"; _ \"time\")")], "a.go");
    let origin = |path| workspace.package(workspace.find(path).unwrap()).origin;
    let expected = if has_toolchain() { Origin::Toolchain } else { Origin::BuiltIn };
    assert_eq!(["os", "time", "errors", "io"].map(origin), [expected; 4]);
    assert_eq!(origin("fmt"), Origin::BuiltIn);
}

/// A program can ask for a method at run time, where no error would show that it is missing.
#[test]
fn the_types_of_a_stand_in_have_all_of_their_methods() {
    if !has_toolchain() {
        return;
    }
    let renamed = [("internal/phios/fs", "io/fs"), ("internal/phios/syscall", "syscall")];
    let paths = ["context", "errors", "io", "os", "time"].map(|path| (path, path));
    for (ours, theirs) in paths.into_iter().chain(renamed) {
        let mut sources = ir::SourceMap::default();
        let parse = |(name, text): (&str, &str)| {
            let source = sources.add(name.to_owned(), text.to_owned()).unwrap();
            crate::syntax::parse(&source, crate::syntax::Bodies::Defer).unwrap()
        };
        let files: Vec<_> = builtin::files(ours).map(parse).collect();
        let declared: Vec<_> =
            files.iter().flat_map(|it| &it.decls).filter_map(builtin::key).collect();
        let request = Request { targets: vec![theirs.into()], ..Request::default() };
        let workspace = load(&request, Library::Untouched).unwrap();
        let files = &workspace.package(workspace.find(theirs).unwrap()).files;
        for key in files.iter().flat_map(|file| &file.ast.decls).filter_map(builtin::key) {
            let is_needed =
                key.1.is_exported() && key.0.is_some_and(|ty| declared.contains(&(None, ty)));
            assert!(!is_needed || declared.contains(&key), "{ours} lacks {key:?}");
        }
    }
}

#[test]
fn the_tests_of_two_packages_may_import_each_other() {
    let files = [
        MODULE,
        ("a/a.go", "package a"),
        ("a/a_test.go", "package a\nimport _ \"example.com/m/b\""),
        ("b/b.go", "package b"),
        ("b/b_test.go", "package b\nimport _ \"example.com/m/a\""),
    ];
    let with_tests = Request { tests: true, ..Request::default() };
    assert_eq!(user_paths(&load_files(&files, "...", with_tests.clone()).unwrap()).len(), 2);
    let cyclic = [MODULE, files[1], files[2], ("b/b.go", files[4].1)];
    let message = load_files(&cyclic, "...", with_tests).unwrap_err();
    assert!(message.contains("import cycle not allowed in test"), "{message}");
}

#[test]
fn the_test_program_names_tests_of_both_packages() {
    let files = [
        MODULE,
        ("p.go", "package p"),
        (
            "in_test.go",
            "package p\nfunc TestIn(t *T) {}\nfunc Testify() {}\nfunc ExampleQuiet() {}",
        ),
        (
            "out_test.go",
            "package p_test\nfunc Example() {\n\tf()\n\t// Output:\n\t// a\n\t//  b\n}",
        ),
    ];
    assert_eq!(user_paths(&loaded(&files, ".")), ["example.com/m"]);
    let workspace =
        load_files(&files, ".", Request { test_main: true, ..Request::default() }).unwrap();
    let text = &workspace.package(workspace.main.unwrap()).files[0].ast.source.text;
    assert!(
        text.contains("tested0.TestIn")
            && text.contains(r#"tested1.Example, "a\x0a b\x0a", false"#)
    );
    assert!(!text.contains("Testify") && !text.contains("ExampleQuiet"), "{text}");
}
