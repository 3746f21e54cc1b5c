//! Programs of several packages and modules, and where the standard library comes from.

use std::process::Command;

use crate::common::{folder_of, has, output_of, phiscope, text};

const MAIN: &str = "package main\nimport (\"fmt\"; \"example.com/Lib\")\n\
                    func main() { fmt.Println(lib.Origin) }\n";
const REQUIRES: &str = "module example.com/app\ngo 1.22\nrequire example.com/Lib v1.2.0\n";
const LIBRARY_MANIFEST: &str = "module example.com/Lib\n";

fn library(origin: &str) -> String {
    format!("package lib\nconst Origin = {origin:?}\n")
}

fn error_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
    text(&output.stderr)
}

#[test]
fn check_covers_tests() {
    let check = |files: &[(&str, &str)]| {
        let folder = folder_of(&[&[("go.mod", "module m\ngo 1.24")], files].concat());
        text(&phiscope().current_dir(&folder).args(["check", "./..."]).output().unwrap().stderr)
    };
    let exported = ("a/a_test.go", "package a\nvar Exported = 1");
    assert_eq!(check(&[exported]), "");
    assert!(check(&[("a_test.go", "package a\nvar _ int = \"\"")]).contains("a_test.go:2:13"));
    let using = |package| format!("package {package}\nimport \"m/a\"\nvar _ = a.Exported");
    assert_eq!(check(&[exported, ("a/x_test.go", &using("a_test"))]), "");
    assert!(check(&[exported, ("b/b.go", &using("b"))]).contains("undefined: a.Exported"));
}

#[test]
fn a_module_comes_from_the_cache_unless_replaced_or_vendored() {
    let replaces = format!("{REQUIRES}replace example.com/Lib => ../local\n");
    let folder = folder_of(&[
        ("cache/example.com/!lib@v1.2.0/go.mod", LIBRARY_MANIFEST),
        ("cache/example.com/!lib@v1.2.0/lib.go", &library("cache")),
        ("local/go.mod", LIBRARY_MANIFEST),
        ("local/lib.go", &library("replace")),
        ("cache_user/go.mod", REQUIRES),
        ("cache_user/main.go", MAIN),
        ("replace_user/go.mod", &replaces),
        ("replace_user/main.go", MAIN),
        ("vendor_user/go.mod", REQUIRES),
        ("vendor_user/main.go", MAIN),
        (
            "vendor_user/vendor/modules.txt",
            "# example.com/Lib v1.2.0\n## explicit\nexample.com/Lib\n",
        ),
        ("vendor_user/vendor/example.com/Lib/lib.go", &library("vendor")),
    ]);
    let run = |user: &str, cache: &str| {
        let mut command = phiscope();
        command.env_clear().env("GOMODCACHE", folder.path().join(cache));
        command.current_dir(folder.path().join(format!("{user}_user"))).arg("run");
        command
    };
    for origin in ["cache", "replace", "vendor"] {
        assert_eq!(output_of(&mut run(origin, "cache")), format!("{origin}\n"));
    }
    let error = error_of(&mut run("cache", "empty"));
    assert!(error.starts_with("main.go:2:16: ") && error.contains("go mod download"), "{error}");
}

#[test]
fn the_language_version_and_constraints_decide_what_runs() {
    let main = "package main\nfunc main() {\n var last func() int\n\
                for i := 0; i < 3; i++ { last = func() int { return i } }\n\
                println(last(), system)\n}\n";
    for (version, expected) in [("1.21", "3 linux\n"), ("1.22", "2 linux\n")] {
        let folder = folder_of(&[
            ("go.mod", &format!("module m\ngo {version}\n")),
            ("main.go", main),
            ("system_linux.go", "package main\nconst system = \"linux\"\n"),
            ("system_windows.go", "package main\nconst system = \"windows\"\n"),
            ("tagged.go", "//go:build extra\n\npackage main\nfunc init() { print(\"extra \") }\n"),
            ("other.go", "//go:build !unix\n\npackage main\nconst system = \"other\"\n"),
        ]);
        let output = phiscope().current_dir(&folder).arg("run").output().unwrap();
        assert_eq!(text(&output.stderr), expected);
        let output =
            phiscope().current_dir(&folder).args(["run", "-tags=a,extra"]).output().unwrap();
        assert_eq!(text(&output.stderr), format!("extra {expected}"));
    }
}

#[test]
fn embedded_files_reach_the_program() {
    let main = "package main\nimport (\"embed\"; \"fmt\")\n\
                //go:embed data/a.txt\nvar text string\n//go:embed data/a.txt\nvar bytes []byte\n\
                //go:embed data\nvar tree embed.FS\n\
                func main() {\n list, _ := tree.ReadDir(\"data\")\n\
                b, _ := tree.ReadFile(\"data/sub/b.txt\")\n fmt.Println(text, bytes, len(list), list[1].Name(), b)\n}\n";
    let files =
        [("main.go", main), ("data/a.txt", "hi"), ("data/.hidden", ""), ("data/sub/b.txt", "B")];
    if has("go") {
        let folder = folder_of(&files);
        let output = output_of(phiscope().current_dir(&folder).arg("run"));
        assert_eq!(output, "hi [104 105] 2 sub [66]\n");
    }
}

#[test]
fn what_is_not_built_in_says_to_install_go() {
    let cases = [
        ("import \"strings\"\nvar _ = strings.Map", "package strings is not built into phiscope"),
        ("import \"os\"\nvar _ = os.Symlink", "os.Symlink"),
        ("import \"time\"\nvar _ = time.LoadLocation", "time.LoadLocation"),
    ];
    for (source, expected) in cases {
        let folder = folder_of(&[("p.go", &format!("package p\n{source}\n"))]);
        let error = error_of(phiscope().env_clear().current_dir(&folder).arg("build"));
        assert!(error.contains(expected) && error.contains("install Go 1.26"), "{error}");
        if has("go") {
            output_of(phiscope().current_dir(&folder).arg("build"));
        }
    }
}

#[test]
fn another_release_of_go_is_refused_only_when_it_is_needed() {
    let folder = folder_of(&[
        ("root/VERSION", "go1.24.1\n"),
        ("light.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Print(1) }\n"),
        ("heavy.go", "package main\nimport _ \"sort\"\nfunc main() {}\n"),
    ]);
    let run = |file| {
        let mut command = phiscope();
        command.env("GOROOT", folder.path().join("root")).current_dir(&folder).args(["run", file]);
        command
    };
    assert_eq!(output_of(&mut run("light.go")), "1");
    let error = error_of(&mut run("heavy.go"));
    assert!(error.contains("go1.24.1, which is not supported; install Go 1.26"), "{error}");
}

#[test]
fn go_is_found_behind_a_shim_and_a_switch_of_toolchain() {
    use std::os::unix::fs::PermissionsExt;
    let fetched = "cache/golang.org/toolchain@v0.0.1-go1.99.1.linux-amd64";
    let folder = folder_of(&[
        ("shims/go", "#!/bin/sh\necho \"$HERE/root\"\n"),
        ("root/VERSION", "go1.25.3\n"),
        ("root/src/which/w.go", "package which\nconst Is = \"installed\""),
        (&format!("{fetched}/VERSION"), "go1.99.1\n"),
        (&format!("{fetched}/src/which/w.go"), "package which\nconst Is = \"fetched\""),
        ("m/go.mod", "module m\ngo 1.24\ntoolchain go1.99.1\n"),
        ("m/m.go", "package m\nimport \"which\"\nvar _ int = which.Is"),
    ]);
    let here = folder.path();
    std::fs::set_permissions(here.join("shims/go"), PermissionsExt::from_mode(0o755)).unwrap();
    let error = |choice| {
        let mut command = phiscope();
        command
            .env_clear()
            .env("HERE", here)
            .env("PATH", here.join("shims"))
            .env("GOTOOLCHAIN", choice);
        error_of(
            command.env("GOMODCACHE", here.join("cache")).current_dir(here.join("m")).arg("check"),
        )
    };
    let (local, switched) = (error("local"), error("auto"));
    assert!(local.contains("installed") && !local.contains("this phiscope knows"), "{local}");
    assert!(switched.contains("fetched") && switched.contains("that of go1.99.1"), "{switched}");
}

#[test]
fn a_method_that_a_stand_in_lacks_is_refused() {
    let main = "package main\nimport \"time\"\n\
                func main() { any(time.Now()).(interface{ IsDST() bool }).IsDST() }\n";
    let folder = folder_of(&[("main.go", main)]);
    let error = error_of(phiscope().env_clear().current_dir(&folder).arg("run"));
    assert!(error.contains("IsDST") && error.contains("Go is not installed"), "{error}");
}
