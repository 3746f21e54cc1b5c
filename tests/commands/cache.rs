//! The build cache saves work, and never changes an executable.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::common::{folder_of, has, output_of, phiscope};

const MAIN: &str = r#"package main

import "m/lib"

type shape struct{}

func (shape) Area() int { return 3 }

func main() {
	println(lib.Bulk(1), lib.Total(shape{}), lib.Alias(), lib.Where())
}
"#;

const LIBRARY: &str = r#"package lib

import "runtime"

const scale = 2

var Count int
var pointer = new(int)

type pair struct{ a, b int32 }

var cell pair

func leaf(n int) int { return n * scale }

//go:noinline
func Total(s interface{ Area() int }) (sum int) {
	for range 10 {
		sum += leaf(s.Area()) + int(cell.b) + len("text")
		cell.b++
	}
	return sum
}

func Point(p *int) { pointer = p }

//go:noinline
func Alias() int {
	Count = 1
	*pointer = 2
	return Count
}

//go:noinline
func Where() int {
	_, _, line, _ := runtime.Caller(0)
	return line
}
"#;

struct Module(tempfile::TempDir);

impl Module {
    /// With a library that is large enough to be cached.
    fn new() -> Module {
        let step =
            |n| format!("func f{n}(x int) int {{ return f{}(x*{n}%7+x/3) ^ x>>2 + {n} }}\n", n + 1);
        let steps: String = (0..400).map(step).collect();
        let bulk =
            format!("package lib\n{steps}func f400(x int) int {{ return x }}\nvar Bulk = f0\n");
        Module(folder_of(&[
            ("go.mod", "module m\ngo 1.26\n"),
            ("main.go", MAIN),
            ("lib/lib.go", LIBRARY),
            ("lib/bulk.go", &bulk),
        ]))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{name} lacks {old}");
        fs::write(self.path(name), text.replacen(old, new, 1)).unwrap();
    }

    fn builder(&self, cache: &str, output: &str) -> Command {
        let mut command = phiscope();
        command.current_dir(&self.0).env("PHISCOPE_CACHE", cache).args(["build", "-o", output]);
        command
    }

    /// Builds with the cache and without, and returns the executable that both must give.
    fn build(&self, settings: impl Fn(&mut Command) -> &mut Command) -> Vec<u8> {
        let [cached, plain] = ["cache", "off"].map(|cache| {
            output_of(settings(&mut self.builder(cache, "program")));
            fs::read(self.path("program")).unwrap()
        });
        assert!(cached == plain, "the cache changed the executable");
        cached
    }

    fn cache_file(&self) -> PathBuf {
        fs::read_dir(self.path("cache")).unwrap().next().unwrap().unwrap().path()
    }
}

#[test]
fn every_kind_of_edit_reaches_the_executable() {
    let module = Module::new();
    let mut last = module.build(|it| it);
    for (name, old, new) in [
        // What is inlined, and what is called through an interface.
        ("lib/lib.go", "scale = 2", "scale = 5"),
        ("main.go", "return 3", "return 4"),
        // A layout, a string, and lines.
        ("lib/lib.go", "a, b int32", "a, c, b int32"),
        ("lib/lib.go", "\"text\"", "\"longer\""),
        ("lib/lib.go", "const scale", "\n\nconst scale"),
        ("lib/lib.go", "\t_, _, line", "\n\t_, _, line"),
        // Facts about the whole program: an address is taken, and a method has one more target.
        ("main.go", "println(", "lib.Point(&lib.Count); println("),
        ("main.go", "println(", "println(lib.Total(dot(1))); println("),
    ] {
        module.edit(name, old, new);
        if new.contains("dot(1)") {
            module.edit(
                "main.go",
                "func main",
                "type dot int\nfunc (dot) Area() int { return 0 }\nfunc main",
            );
        }
        let next = module.build(|it| it);
        assert!(next != last, "{new} changed nothing");
        last = next;
    }
    for passes in ["-passes=none", "-passes=default,-inline"] {
        assert!(module.build(|it| it.arg(passes)) != last);
    }
    assert!(module.build(|it| it.env("GOAMD64", "v1")) != last);
}

#[test]
fn an_edit_that_renumbers_the_library_compiles_none_of_it_again() {
    let module = Module::new();
    module.build(|it| it);
    let written = fs::read(module.cache_file()).unwrap();
    let shifts_ids =
        "type first []string\nfunc unused() { println(first{\"new\"}[0]) }\ntype shape";
    module.edit("main.go", "type shape", shifts_ids);
    module.build(|it| it);
    assert!(fs::read(module.cache_file()).unwrap() == written);

    module.edit("lib/lib.go", "scale = 2", "scale = 5");
    module.build(|it| it);
    assert!(fs::read(module.cache_file()).unwrap() != written);
}

#[test]
fn a_damaged_or_unwritable_cache_is_a_miss() {
    let module = Module::new();
    let executable = module.build(|it| it);
    let whole = fs::read(module.cache_file()).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&flipped[..], &whole[..whole.len() / 2], &[]] {
        fs::write(module.cache_file(), damaged).unwrap();
        assert!(module.build(|it| it) == executable);
    }
    output_of(&mut module.builder("main.go/cache", "program"));
    assert!(fs::read(module.path("program")).unwrap() == executable);
}

#[test]
fn builds_may_share_the_cache_at_once() {
    let module = Module::new();
    let outputs = ["a", "b", "c", "d"];
    for mut build in outputs.map(|output| module.builder("cache", output).spawn().unwrap()) {
        assert!(build.wait().unwrap().success());
    }
    let executable = module.build(|it| it);
    assert!(outputs.iter().all(|output| fs::read(module.path(output)).unwrap() == executable));
}

#[test]
fn different_programs_on_the_standard_library_can_follow_one_another() {
    if !has("go") {
        return;
    }
    let module = Module::new();
    for program in crate::common::files("tests/programs/std", "go").iter().take(4) {
        fs::copy(program, module.path("main.go")).unwrap();
        module.build(|it| it);
    }
}
