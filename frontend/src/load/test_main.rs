//! Writes the `main` package that runs a package's tests, benchmarks and examples.

use std::fmt::Write;

use super::graph::Node;
use crate::syntax::ast::{DeclKind, File, FuncDecl};

const PARSE_FLAGS: &str = "\t\tParseFlags: func() { if !flag.Parsed() { flag.Parse() } },\n";

/// `packages` are the package under test and its external tests.
pub fn generate<'a>(
    packages: impl Iterator<Item = &'a Node>,
    path: &str,
    uses_flag: bool,
) -> String {
    let mut imports = String::from(if uses_flag { "import \"flag\"\n" } else { "" });
    let parse_flags = if uses_flag { PARSE_FLAGS } else { "" };
    let mut tables = Tables::default();
    for (index, node) in packages.filter(|node| !node.files.is_empty()).enumerate() {
        let (alias, rows_before) = (format!("tested{index}"), tables.rows);
        let files = node.files.iter().map(|file| &file.ast);
        files
            .filter(|file| file.source.name.ends_with("_test.go"))
            .for_each(|file| tables.add(file, &alias));
        let alias = if tables.rows > rows_before { &alias } else { "_" };
        let _ = writeln!(imports, "import {alias} {}", quote(&node.place.path));
    }
    let Tables { tests, benchmarks, fuzz_targets, examples, test_main, .. } = tables;
    format!(
        "package main\n\nimport \"testing\"\n{imports}\nfunc main() {{\n\
         \ttesting.RunSuite(testing.Suite{{\n\t\tImportPath: {},\n{parse_flags}{test_main}\
         \t\tTests: []testing.InternalTest{{\n{tests}\t\t}},\n\
         \t\tBenchmarks: []testing.InternalBenchmark{{\n{benchmarks}\t\t}},\n\
         \t\tFuzzTargets: []testing.InternalFuzzTarget{{\n{fuzz_targets}\t\t}},\n\
         \t\tExamples: []testing.InternalExample{{\n{examples}\t\t}},\n\t}})\n}}\n",
        quote(path)
    )
}

#[derive(Default)]
struct Tables {
    tests: String,
    benchmarks: String,
    fuzz_targets: String,
    examples: String,
    test_main: String,
    rows: usize,
}

impl Tables {
    fn add(&mut self, file: &File, alias: &str) {
        for decl in &file.decls {
            let DeclKind::Func(func @ FuncDecl { receiver: None, .. }) = &decl.kind else {
                continue;
            };
            let name = func.name.name.as_str();
            let has_prefix = |prefix| {
                name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
            };
            let entry = format!("\"{name}\", {alias}.{name}");
            let _ = if name == "TestMain" && file.source.slice(func.signature.span).ends_with("M)")
            {
                writeln!(self.test_main, "\t\tTestMain: {alias}.{name},")
            } else if has_prefix("Test") {
                writeln!(self.tests, "\t\t\t{{{entry}}},")
            } else if has_prefix("Benchmark") {
                writeln!(self.benchmarks, "\t\t\t{{{entry}}},")
            } else if has_prefix("Fuzz") {
                writeln!(self.fuzz_targets, "\t\t\t{{{entry}}},")
            } else if has_prefix("Example")
                && let Some((output, is_unordered)) = expected_output(file, func)
            {
                writeln!(self.examples, "\t\t\t{{{entry}, {}, {is_unordered}}},", quote(&output))
            } else {
                continue;
            };
            self.rows += 1;
        }
    }
}

/// The text of an example's final `// Output:` comment, and whether its lines may be in any order.
fn expected_output(file: &File, example: &FuncDecl) -> Option<(String, bool)> {
    let body = example.body.as_ref()?.get();
    let start = body.stmts.last().map_or(body.span.lo + 1, |last| last.span.hi);
    let tail = file.source.slice(ir::Span::new(start, body.span.hi - 1)).trim();
    let ends_in_line_comment = tail.lines().last()?.trim().starts_with("//");
    let comment = match tail.strip_suffix("*/").and_then(|rest| rest.rsplit_once("/*")) {
        Some((_, block)) if !ends_in_line_comment => block.to_owned(),
        _ => {
            let lines = tail.lines().rev().map_while(|line| line.trim().strip_prefix("//"));
            let mut lines: Vec<_> =
                lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
            lines.reverse();
            lines.join("\n")
        }
    };
    let heading_at = |heading: &str| {
        let at = comment.to_ascii_lowercase().find(heading)?;
        let before = &comment[..at];
        (before.trim().is_empty() || before.ends_with('\n')).then_some(at + heading.len())
    };
    let unordered = heading_at("unordered output:");
    let output = comment[unordered.or_else(|| heading_at("output:"))?..].trim();
    Some((
        if output.is_empty() { String::new() } else { format!("{output}\n") },
        unordered.is_some(),
    ))
}

/// As a Go string literal.
fn quote(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
