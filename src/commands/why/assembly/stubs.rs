//! Spares Go's compiler the functions whose code says nothing of the benchmarks.
//!
//! A statement is put before each such body, which stays, so that no line moves and every import
//! is still used. After `panic(0)`, Go checks a body and forgets it. After `for {}`, it still works
//! out what escapes there, which decides what callers allocate, but it optimizes nothing.
//!
//! Both choices are made from the syntax, and can be wrong. Then Go inlines a stub into a
//! benchmark, where [`Stubs::lines`] gives it away.

use std::collections::{HashMap, HashSet};

use frontend::syntax::ast::{Decl, DeclKind, File, FuncDecl};
use frontend::syntax::token_spans;
use ir::Span;

use crate::commands::why::Replaced;

/// A body of more tokens than this is far beyond the 80 nodes that Go inlines.
const LARGE: usize = 240;

#[derive(Default)]
pub struct Stubs {
    /// The text of every file, changed or not.
    pub files: Replaced,
    /// The file and line of each statement that was put in.
    pub lines: Vec<(String, u32)>,
}

impl Stubs {
    /// Keeps whole what the benchmarks that are `wanted` may inline. Only the files that `may_change`
    /// get stubs.
    pub fn new(
        files: &[File],
        wanted: &dyn Fn(&str) -> bool,
        may_change: &dyn Fn(&File) -> bool,
    ) -> Stubs {
        let reached = reached(files, wanted);
        let mut stubs = Stubs::default();
        for file in files {
            let source = &file.source;
            let may_time = file.is_test() || file.imports.iter().any(|it| it.path == "testing");
            let (mut text, mut done) = (String::new(), source.base);
            for decl in file.decls.iter().filter(|_| may_change(file)) {
                let DeclKind::Func(FuncDecl { name, body: Some(body), .. }) = &decl.kind else {
                    continue;
                };
                let stub = match reached.contains(name.name.as_str()) {
                    false => "panic(0);",
                    true if !may_time && is_large(file, body.span) => "for {};",
                    true => continue,
                };
                let after_brace = body.span.lo + 1;
                text.extend([source.slice(Span::new(done, after_brace)), stub]);
                done = after_brace;
                stubs.lines.push((source.name.clone(), source.line_of(done - 1)));
            }
            text += &source.text[(done - source.base) as usize..];
            stubs.files.insert(source.name.clone(), text);
        }
        stubs
    }
}

/// The names that the benchmarks mention, directly or not. A method is known by its name alone.
fn reached<'a>(files: &'a [File], wanted: &dyn Fn(&str) -> bool) -> HashSet<&'a str> {
    let mut unvisited = HashMap::<&str, Vec<(&File, &Decl)>>::new();
    for file in files {
        for decl in &file.decls {
            let names = match &decl.kind {
                DeclKind::Func(func) => std::slice::from_ref(&func.name),
                DeclKind::Var(var) => &var.names[..],
                DeclKind::Const(_) | DeclKind::Type(_) => &[],
            };
            for name in names.iter().filter(|it| !it.name.is_blank()) {
                unvisited.entry(file.source.slice(name.span)).or_default().push((file, decl));
            }
        }
    }
    let is_root = |name: &&str| name.starts_with("Benchmark") && wanted(name);
    let mut pending: Vec<&str> = unvisited.keys().copied().filter(is_root).collect();
    let mut reached = HashSet::new();
    while let Some(name) = pending.pop() {
        for (file, decl) in unvisited.remove(name).unwrap_or_default() {
            reached.insert(name);
            pending.extend(words(file, decl.span).filter(|it| unvisited.contains_key(it)));
        }
    }
    reached
}

/// A function literal costs its maker little, however long it is.
fn is_large(file: &File, body: Span) -> bool {
    words(file, body).nth(LARGE).is_some() && words(file, body).all(|word| word != "func")
}

fn words(file: &File, span: Span) -> impl Iterator<Item = &str> {
    let tokens = token_spans(&file.source, span.lo).take_while(move |token| token.lo < span.hi);
    tokens.map(|token| file.source.slice(token))
}

#[cfg(test)]
mod tests {
    use frontend::syntax::{Bodies, parse};

    use super::*;

    #[test]
    fn only_what_no_benchmark_can_inline_gets_a_stub() {
        let long = "x++;".repeat(LARGE);
        let library = format!(
            "package p\nfunc small() {{ large(); maker() }}\nfunc large() {{ {long} }}\n\
             func maker() {{ _ = func() {{ {long} }} }}\nfunc (T) listed() {{}}\n\
             func (T) other() {{ small() }} // listed\nvar table = []any{{T.listed}}\n"
        );
        let tests = format!(
            "package p\nfunc BenchmarkA() {{ small(); _ = table; {long} }}\n\
             func BenchmarkB() {{ T{{}}.other() }}\n"
        );
        let mut sources = ir::SourceMap::default();
        let files = [("a.go", library), ("a_test.go", tests)].map(|(name, text)| {
            parse(&sources.add(name.into(), text).unwrap(), Bodies::Defer).unwrap()
        });
        let stubs = Stubs::new(&files, &|name| name == "BenchmarkA", &|_| true);
        let lines = [("a.go", 3), ("a.go", 6), ("a_test.go", 3)];
        assert_eq!(stubs.lines, lines.map(|(name, line)| (name.to_owned(), line)));
        assert!(stubs.files["a.go"].contains("func large() {for {}; x++;"));
        assert!(stubs.files["a.go"].contains("other() {panic(0); small() }"));
    }
}
