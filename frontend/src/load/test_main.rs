//! Writes the `main` package that runs a package's tests, benchmarks and examples.

use std::fmt::Write;

use super::graph::Node;
use super::{Request, builtin};
use crate::diagnostic::Diagnostic;
use crate::syntax;
use crate::syntax::ast::{Block, DeclKind, ExprKind, File, FuncDecl};

/// `packages` are the package under test and its external tests.
pub fn generate(packages: &[&Node], request: &Request) -> Result<String, Diagnostic> {
    let (mut imports, mut tables) = (String::new(), Tables::default());
    for (index, node) in packages.iter().filter(|node| !node.files.is_empty()).enumerate() {
        let (alias, rows_before) = (format!("tested{index}"), tables.rows);
        for file in node.files.iter().filter(|file| file.ast.is_test()) {
            tables.add(&file.ast, &alias)?;
        }
        let alias = if tables.rows > rows_before { &alias } else { "_" };
        let _ = writeln!(imports, "import {alias} {}", quote(&node.place.path));
    }
    let Tables { tests, benchmarks, fuzz_targets, examples, mut fields, .. } = tables;
    let place = &packages[0].place;
    let runner = if builtin::serves("testing", false) { "testing" } else { "phitest" };
    if runner == "phitest" {
        imports += "import \"internal/phitest\"\n";
        let module = place.release.as_ref().map_or("", |release| &release.module);
        let _ = writeln!(fields, "\t\tModulePath: {},", quote(module));
        if let Some(cover) = &request.cover {
            let (mode, scope) = (quote(cover.mode.name()), quote(&cover.scope));
            let _ = writeln!(fields, "\t\tCoverMode: {mode},\n\t\tCoverScope: {scope},");
        }
        // Only seeds need that package, and it is a large one.
        if !fuzz_targets.is_empty() {
            imports += "import \"internal/fuzz\"\n";
            fields += "\t\tReadSeeds: fuzz.ReadCorpus,\n\t\tCheckSeed: fuzz.CheckCorpus,\n";
        }
    }
    Ok(format!(
        "package main\n\nimport \"testing\"\n{imports}\nfunc main() {{\n\
         \t{runner}.RunSuite({runner}.Suite{{\n\t\tImportPath: {},\n{fields}\
         \t\tTests: []testing.InternalTest{{\n{tests}\t\t}},\n\
         \t\tBenchmarks: []testing.InternalBenchmark{{\n{benchmarks}\t\t}},\n\
         \t\tFuzzTargets: []testing.InternalFuzzTarget{{\n{fuzz_targets}\t\t}},\n\
         \t\tExamples: []testing.InternalExample{{\n{examples}\t\t}},\n\t}})\n}}\n",
        quote(&place.path)
    ))
}

#[derive(Default)]
struct Tables {
    tests: String,
    benchmarks: String,
    fuzz_targets: String,
    examples: String,
    /// The other fields of the suite.
    fields: String,
    rows: usize,
}

impl Tables {
    fn add(&mut self, file: &File, alias: &str) -> Result<(), Diagnostic> {
        for decl in &file.decls {
            let DeclKind::Func(func @ FuncDecl { receiver: None, .. }) = &decl.kind else {
                continue;
            };
            let name = func.name.name.as_str();
            let has_prefix = |prefix| {
                name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
            };
            let entry = format!("\"{name}\", {alias}.{name}");
            let _ = if name == "TestMain" && require_parameter(func, "T").is_err() {
                require_parameter(func, "M")?;
                if !self.fields.is_empty() {
                    return Err(Diagnostic::error(
                        func.name.span,
                        "multiple definitions of TestMain",
                    ));
                }
                writeln!(self.fields, "\t\tTestMain: {alias}.{name},")
            } else if has_prefix("Test") {
                require_parameter(func, "T")?;
                writeln!(self.tests, "\t\t\t{{{entry}}},")
            } else if has_prefix("Benchmark") {
                require_parameter(func, "B")?;
                writeln!(self.benchmarks, "\t\t\t{{{entry}}},")
            } else if has_prefix("Fuzz") {
                require_parameter(func, "F")?;
                writeln!(self.fuzz_targets, "\t\t\t{{{entry}}},")
            } else if has_prefix("Example")
                && func.signature.params.is_empty()
                && func.signature.results.is_empty()
                && let Some(body) = &func.body
                && let Some((output, is_unordered)) = expected_output(file, body.get())
            {
                writeln!(self.examples, "\t\t\t{{{entry}, {}, {is_unordered}}},", quote(&output))
            } else {
                continue;
            };
            self.rows += 1;
        }
        Ok(())
    }
}

/// Checks that a function takes just a `*testing.T`, or whichever type is named.
fn require_parameter(func: &FuncDecl, ty: &str) -> Result<(), Diagnostic> {
    if let [only] = &func.signature.params[..]
        && only.names.len() <= 1
        && func.signature.results.is_empty()
        && func.type_params.is_empty()
        && let ExprKind::Star(target) = &only.ty.kind
        && match &target.kind {
            ExprKind::Selector { member, .. } => member.name == ty,
            _ => target.as_ident().is_some_and(|ident| ident.name == ty),
        }
    {
        return Ok(());
    }
    let (name, variable) = (func.name.name, ty.to_lowercase());
    let message =
        format!("wrong signature for {name}, must be: func {name}({variable} *testing.{ty})");
    Err(Diagnostic::error(func.name.span, message))
}

/// What follows `Output:` in an example's last comment, and whether its lines may be in any order.
fn expected_output(file: &File, body: &Block) -> Option<(String, bool)> {
    let comment = last_comment(file, body);
    let after = |heading: &str| {
        let (start, rest) = comment.trim_start().split_at_checked(heading.len())?;
        start.eq_ignore_ascii_case(heading).then_some(rest)
    };
    let unordered = after("unordered output:");
    let output = unordered.or_else(|| after("output:"))?.trim_start_matches(' ');
    Some((output.strip_prefix('\n').unwrap_or(output).to_owned(), unordered.is_some()))
}

/// The text of the last run of comments that no code or blank line divides.
fn last_comment(file: &File, body: &Block) -> String {
    let source = &file.source;
    let (mut lines, mut previous_end, mut follows_code) = (Vec::<&str>::new(), body.span.lo, false);
    for comment in syntax::comments(source, body.span) {
        let gap = source.slice(ir::Span::new(previous_end, comment.lo));
        let newlines = gap.matches('\n').count();
        // A comment at the end of a line of code stands alone.
        if !gap.trim().is_empty() || newlines > usize::from(!follows_code) {
            lines.clear();
            follows_code = !gap.rsplit('\n').next().unwrap_or(gap).trim().is_empty();
        }
        previous_end = comment.hi;
        match source.slice(comment).split_at(2) {
            ("//", text) if is_directive(text) => {}
            ("//", text) => lines.push(text.strip_prefix(' ').unwrap_or(text).trim_end()),
            (_, text) => lines.extend(text.trim_end_matches("*/").split('\n').map(str::trim_end)),
        }
    }
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    lines.join("\n").trim_end().to_owned() + "\n"
}

/// Such as `//go:noinline` and `//nolint:all`.
fn is_directive(comment: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_of_tool = |(tool, rest): (&str, &str)| {
        !tool.is_empty() && tool.chars().all(is_plain) && rest.starts_with(is_plain)
    };
    comment.starts_with("line ") || comment.split_once(':').is_some_and(is_of_tool)
}

/// As a Go string literal.
pub fn quote(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
