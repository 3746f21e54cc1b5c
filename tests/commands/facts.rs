//! The facts in remarks are Go expressions that mean what the prover meant.
//!
//! `FACTS=std` in the environment tests those of the whole standard library.

use std::process::Command;

use crate::common::{folder_of, has, output_of, phiscope, root, text};

const SOURCE: &str = "package p

type parser struct {
	sp    int
	stack []int
}

func count(h []int, data []byte) {
	for _, c := range data {
		h[c]++
	}
}

func (p *parser) pop() int {
	p.sp--
	return p.stack[p.sp]
}

func grow(dst []byte, more func([]byte) []byte) byte {
	n := len(dst)
	dst = more(dst)
	return dst[n-1]
}

func next(s []int, f func(string) int) int { return s[f(`a\"b`)] }

func stale(s []int, i int) int {
	j := i
	i++
	return s[j] + i
}

func at(s []int, i int) int { return s[i] }

func outer(xs []int, k int) int { return at(xs, k) }
";

fn everything_from(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout) + &text(&output.stderr)
}

#[test]
fn a_fact_is_about_the_values_that_are_checked() {
    let folder = folder_of(&[("p.go", SOURCE)]);
    let remarks =
        everything_from(phiscope().args(["build", "-m=2"]).arg(folder.path().join("p.go")));
    for wanted in [
        "nothing shows that `c < len(h)`",
        "nothing shows that `p.sp-1 < len(p.stack)`",
        "`len(dst)-1 < len(dst_1)`, where `dst_1` is `dst` at another time, from line 21",
        r#"`n_1 < len(s)`, where `n_1` is what `f("a\"b")` gives"#,
        "nothing shows that `j < len(s)`",
        "kept the bounds check in `at`: nothing shows that `k < len(xs)`",
    ] {
        assert!(remarks.contains(wanted), "no {wanted} in\n{remarks}");
    }
}

#[test]
fn facts_about_the_standard_library_parse_and_say_something() {
    if !has("go") {
        return;
    }
    let some = "strconv regexp/syntax compress/flate text/tabwriter encoding/base64";
    let packages = std::env::var("FACTS").unwrap_or(some.to_string());
    let remarks =
        everything_from(phiscope().args(["build", "-remarks=json"]).args(packages.split(' ')));
    let folder = folder_of(&[("remarks.json", &remarks)]);
    let mut lint = Command::new("go");
    lint.arg("run").arg(root().join("tests/facts/lint.go")).arg(folder.path().join("remarks.json"));
    let report = output_of(&mut lint);
    assert!(report.trim().parse::<u32>().is_ok_and(|facts| facts > 1000), "{report}");
}

#[test]
fn a_bare_m_leaves_out_what_a_programmer_cannot_act_on() {
    let passes = "-passes=inline,fold,bce,cfg,dce";
    let printed =
        |level| everything_from(phiscope().args(["build", passes, level, "tests/hot/hot.go"]));
    let (brief, full) = (printed("-m"), printed("-m=2"));
    for (remark, is_brief) in
        [("kept the bounds check", true), ("did not inline", true), ("joined two blocks", false)]
    {
        assert!(full.contains(remark) && brief.contains(remark) == is_brief, "{remark}: {brief}");
    }
}
