//! Packages that have `.s` files.

use std::fs;

use crate::common::{folder_of, output_of, phiscope, root, text};

/// `main.out` is what Go prints.
#[test]
fn go_and_assembly_call_one_another() {
    let folder = root().join("tests/assembly");
    for passes in ["-passes=none", "-passes=default"] {
        let output = output_of(phiscope().args(["run", passes, "."]).current_dir(&folder));
        assert_eq!(output, fs::read_to_string(folder.join("main.out")).unwrap());
    }
}

const MAIN: &str = "package main\n\nfunc f() int\n\nfunc main() { println(f()) }\n";

#[test]
fn a_fault_in_assembly_is_reported_at_its_place() {
    let nested = format!("MOVQ ${}1, AX", "(".repeat(100_000));
    let doubled: String = (0..40).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    let doubled = doubled + "#define M40\nM0";
    for (body, wanted) in [
        ("FROB AX", "f.s:2:1: unknown instruction FROB"),
        ("ADD AX, BX", "f.s:2:1: unknown instruction ADD"),
        ("ADDQ X0, AX", "f.s:2:1: ADDQ does not take these operands"),
        ("MOVB AH, R8", "f.s:2:1: MOVB does not take these operands"),
        ("MOVQ $size, AX", "f.s:2:7: undefined: size"),
        ("MOVQ 8(FP), AX", "f.s:2:6: an argument needs its name"),
        ("MOVQ $(1/0), AX", "f.s:2:9: division by zero"),
        ("JMP nowhere", "f.s:2:1: undefined label nowhere"),
        ("CALL ·nothing(SB)", "f.s:2:1: undefined: nothing"),
        ("PUSHQ AX", "f.s:3:1: unbalanced PUSH/POP"),
        ("#define A A\nA", "f.s:3:1: A expands or includes itself"),
        ("#include \"f.s\"", "f.s:2:10: "),
        ("#include \"none.h\"", "f.s:2:10: cannot find none.h"),
        ("#ifdef A", "f.s:2:1: this #ifdef or #ifndef has no #endif"),
        ("DATA x<>(SB)/8, $1", "f.s:2:1: x<> has DATA but no GLOBL"),
        ("MOVQ (TLS), AX", "needs the layout of Go's goroutines"),
        (&nested, "nests too deeply"),
        (&doubled, "macros expand to over"),
    ] {
        let source = format!("TEXT ·f(SB), $0-8\n{body}\nRET\n");
        let folder = folder_of(&[("go.mod", "module m"), ("main.go", MAIN), ("f.s", &source)]);
        let output = phiscope().args(["build", "."]).current_dir(&folder).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{wanted}");
        assert!(text(&output.stderr).contains(wanted), "no `{wanted}` in {}", text(&output.stderr));
    }
}

#[test]
fn an_edit_of_assembly_or_of_its_header_is_seen_through_the_cache() {
    // Enough imported code to be worth caching.
    let bulk: String = (0..1500).map(|n| format!("n = n*{n} + n>>3\n")).collect();
    let library =
        format!("package lib\nfunc f() int\nfunc F(n int) int {{ {bulk}return n*0 + f() }}");
    let main = "package main\nimport (\"fmt\"; \"m/lib\")\nfunc main() { fmt.Print(lib.F(1)) }";
    let folder = folder_of(&[("go.mod", "module m"), ("main.go", main), ("lib/lib.go", &library)]);
    for (number, added, wanted) in [(1, 0, "1"), (2, 0, "2"), (2, 5, "7")] {
        let source =
            format!("#include \"n.h\"\r\nTEXT ·f(SB), $0-8\r\nMOVQ $(N+{added}), r+0(FP)\r\nRET");
        fs::write(folder.path().join("lib/f.s"), source).unwrap();
        fs::write(folder.path().join("lib/n.h"), format!("#define N {number}")).unwrap();
        assert_eq!(output_of(phiscope().args(["run", "."]).current_dir(&folder)), wanted);
    }
}
