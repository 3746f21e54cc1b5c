//! Packages that import `"C"`. The `cgo` crate learns what their C names mean, and their files are
//! then parsed again with that knowledge.

use std::path::Path;
use std::sync::LazyLock;

use cgo::{Flags, GoFile, Mention, Tools};
use ir::{SourceFile, Span};

use super::constraint::Architecture;
use super::graph::Node;
use super::{Origin, Request, read, setting, toolchain};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{File, Import};
use crate::syntax::{self, CNames};

static TOOLS: LazyLock<Result<Tools, String>> = LazyLock::new(|| {
    let source = toolchain::source_root().map_err(|advice| format!("it needs Go: {advice}"))?;
    let tools = Tools::new(source.parent().unwrap_or(source), setting);
    tools.check_enabled().map(|()| tools)
});

/// The tools for C, or why cgo is off.
pub fn tools() -> Result<&'static Tools, &'static str> {
    TOOLS.as_ref().map_err(String::as_str)
}

/// The tags for a package's files. The standard library never uses C, so that a program with none
/// of its own is static.
pub fn tags(origin: Origin, request: &Request) -> Vec<String> {
    let has_cgo = origin == Origin::User && !request.in_memory && tools().is_ok();
    request.tags.iter().cloned().chain(has_cgo.then(|| "cgo".into())).collect()
}

fn import_of_c(file: &File) -> Option<&Import> {
    file.imports.iter().find(|import| import.path == "C")
}

/// Returns the text of one more file for the package, if it uses C.
pub fn translate(node: &mut Node, request: &Request) -> Result<Option<String>, Diagnostic> {
    let imports = || node.files.iter().filter_map(|it| Some((&it.ast, import_of_c(&it.ast)?)));
    let Some(first) = imports().next().map(|(_, import)| import.path_span) else { return Ok(None) };
    let is_users = node.place.origin == Origin::User;
    let tools = match tools() {
        _ if request.in_memory => Err("the file is on no disk"),
        Ok(_) if !is_users => Err("the package is a standard one"),
        tools => tools,
    };
    let tools = match tools {
        Ok(tools) => tools,
        // As under Go, such files are then left out.
        Err(reason) => {
            node.files.retain(|file| import_of_c(&file.ast).is_none());
            let has_main = |file: &File| file.source.text.contains("func main(");
            let is_broken = match node.files.iter().find(|file| !file.ast.is_test()) {
                Some(_) => node.is_program() && !node.files.iter().any(|it| has_main(&it.ast)),
                None => !node.place.is_optional,
            };
            let message = format!("package {} needs cgo, but {reason}", node.place.path);
            return if is_broken { Err(Diagnostic::error(first, message)) } else { Ok(None) };
        }
    };
    if let Some((_, import)) = imports().find(|(file, _)| file.is_test()) {
        return Err(Diagnostic::error(import.path_span, "use of cgo in test not supported"));
    }
    if !node.errors.is_empty() {
        node.files.iter_mut().for_each(|file| file.ast.imports.retain(|it| it.path != "C"));
        return Ok(None);
    }

    let fail = |message: String| Diagnostic::error(first, message);
    let dir = std::path::absolute(&node.place.dir).map_err(|error| fail(error.to_string()))?;
    let tags = tags(Origin::User, request);
    let mut flags = Flags::default();
    for (file, import) in imports() {
        read_directives(&file.source, import, &dir, &tags, &mut flags)?;
    }
    let sources = Vec::from_iter(imports().map(|(file, _)| file.source.clone()));
    let mentions = Vec::from_iter(sources.iter().map(|source| mentions_in(source)));
    let files = Vec::from_iter(sources.iter().zip(&mentions).map(|(source, mentions)| GoFile {
        name: source.name.rsplit('/').next().unwrap_or(""),
        text: &source.text,
        mentions: mentions.iter().map(|&(_, mention)| mention).collect(),
    }));
    let package = ir::foreign::Package {
        path: node.place.path.clone(),
        sources: if node.place.listed.is_empty() { c_sources(&dir, &tags) } else { Vec::new() },
        dir,
        ..Default::default()
    };
    let mut translation = cgo::translate(package, &files, &flags, tools, request.c_cache)
        .map_err(|complaint| fail(format!("cgo: {complaint}")))?;

    let parsed = node.files.iter_mut().filter(|file| import_of_c(&file.ast).is_some());
    for (index, file) in parsed.enumerate() {
        let asked = Vec::from_iter(&files[index].mentions);
        let meaning =
            |mention| &translation.meanings[index][asked.partition_point(|&&it| it < mention)];
        let names: CNames =
            mentions[index].iter().map(|&(at, it)| (at, meaning(it).clone())).collect();
        file.ast = syntax::parse_with_c(&sources[index], &names).map_err(|mut it| it.remove(0))?;
        file.ast.imports.retain(|import| import.path != "C");
    }
    translation.package.link_flags.extend_from_slice(&request.c_link_flags);
    if request.trims_paths {
        let (package, trimmed) = (&mut translation.package, node.place.trimmed_dir());
        let flag = format!("-ffile-prefix-map={}={trimmed}", package.dir.display());
        package.c_flags.push(flag.clone());
        package.cxx_flags.push(flag);
    }
    // The C compiler takes the assembly of such a package.
    node.assembly.clear();
    node.c = Some(translation.package.into());
    Ok(Some(translation.glue))
}

/// Reads the `#cgo` lines of the comment just above `import "C"`, or above the `"C"` in a group.
fn read_directives(
    source: &SourceFile,
    import: &Import,
    dir: &Path,
    tags: &[String],
    flags: &mut Flags,
) -> Result<(), Diagnostic> {
    let tokens = syntax::token_spans(source, source.base);
    let before = Vec::from_iter(tokens.take_while(|token| token.lo <= import.path_span.lo));
    let mut preamble = Vec::new();
    // The comment may be above the path, the bracket or the keyword.
    for pair in before.windows(2).rev() {
        let mut end = pair[1].lo;
        for comment in syntax::comments(source, Span::new(pair[0].hi, end)).into_iter().rev() {
            if source.slice(Span::new(comment.hi, end)).matches('\n').count() > 1 {
                break;
            }
            end = comment.lo;
            preamble.push(comment);
        }
        if !preamble.is_empty() || !matches!(source.slice(pair[0]), "import" | "(") {
            break;
        }
    }
    let holds = |condition: &str| Architecture::Amd64.holds(condition, tags);
    for &comment in preamble.iter().rev() {
        let (text, mut at) = (source.slice(comment), comment.lo + 2);
        let text = text.strip_prefix("//").unwrap_or_else(|| text[2..].trim_end_matches("*/"));
        for line in text.split_inclusive('\n') {
            let span = Span::new(at, at + line.trim_end().len() as u32);
            flags.read_line(line, dir, &holds).map_err(|it| Diagnostic::error(span, it))?;
            at += line.len() as u32;
        }
    }
    Ok(())
}

/// Each `C.name`, with the offset of its `C`. As for Go's tool, no declaration can hide that name.
fn mentions_in(source: &SourceFile) -> Vec<(u32, Mention<'_>)> {
    let spans = Vec::from_iter(syntax::token_spans(source, source.base));
    let token = |index: usize| spans.get(index).map_or("", |&span| source.slice(span));
    let is_word = |text: &str| text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let is_mention = |&at: &usize| {
        token(at) == "C" && token(at + 1) == "." && token(at - 1) != "." && is_word(token(at + 2))
    };
    let mention = |at: usize| {
        // `(C.f)(x)` calls it too, but `g(C.f)(x)` does not.
        let is_operand = |end: usize| {
            let is_same_line = source.line_of(spans[end].lo) == source.line_of(spans[end + 1].lo);
            let is_keyword =
                "return go defer if for switch case range".split(' ').any(|it| it == token(end));
            is_same_line && (is_word(token(end)) && !is_keyword || matches!(token(end), ")" | "]"))
        };
        let is_enclosed = token(at - 1) == "(" && token(at + 3) == ")" && !is_operand(at - 2);
        let next = at + 3 + usize::from(is_enclosed);
        // A bracket on the next line begins another statement.
        let is_called = token(next) == "("
            && source.line_of(spans[next].lo) == source.line_of(spans[next - 1].lo);
        (spans[at].lo, Mention { name: token(at + 2), is_called })
    };
    (2..spans.len()).filter(is_mention).map(mention).collect()
}

/// The files for the C compiler, selected as Go's are.
fn c_sources(dir: &Path, tags: &[String]) -> Vec<String> {
    let is_included = |name: &String| {
        let bytes = || std::fs::read(dir.join(name)).unwrap_or_default();
        let judge = || Architecture::Amd64.judge(&String::from_utf8_lossy(&bytes()), tags);
        cgo::is_source(name)
            && Architecture::Amd64.admits_name(name)
            && judge().is_none_or(|verdict| verdict.is_included)
    };
    read::list(dir).unwrap_or_default().into_iter().filter(is_included).collect()
}
