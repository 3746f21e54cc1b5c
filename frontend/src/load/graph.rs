//! Walks the import graph in waves. The files of each wave are read and parsed in parallel, but
//! enter the source map in a fixed order, so positions do not depend on threads.

use std::collections::BTreeMap;
use std::sync::Arc;

use ir::{SourceFile, SourceMap, Span};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::builtin::{self, Overlay};
use super::module::{Modules, within};
use super::read::{Text, read_package};
use super::target::{Place, is_standard};
use super::{GoVersion, Library, Origin, Request, c};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{File, Import};
use crate::syntax::{self, Bodies};

pub struct Graph<'a> {
    pub sources: SourceMap,
    pub nodes: BTreeMap<String, Node>,
    pub request: &'a Request,
    pub modules: Modules,
    library: Library,
    pending: BTreeMap<String, Node>,
}

/// A package, or what is known of it so far.
pub struct Node {
    pub place: Place,
    pub is_target: bool,
    pub files: Vec<ParsedFile>,
    pub assembly: Vec<Arc<SourceFile>>,
    pub has_foreign_code: bool,
    pub c: Option<Arc<ir::foreign::Package>>,
    pub errors: Vec<Diagnostic>,
    /// The first import that named it.
    wanted_at: Span,
}

pub struct ParsedFile {
    pub ast: File,
    pub version: GoVersion,
    /// The key in [`Graph::nodes`] of each import.
    pub imports: Vec<String>,
}

impl Node {
    fn new(place: Place, is_target: bool, wanted_at: Span) -> Node {
        Node {
            place,
            is_target,
            files: Vec::new(),
            assembly: Vec::new(),
            has_foreign_code: false,
            c: None,
            errors: Vec::new(),
            wanted_at,
        }
    }

    fn fail(&mut self, message: String) {
        self.errors.push(Diagnostic::error(self.wanted_at, message));
    }

    fn links_to_built_in(&self) -> bool {
        let links = self.files.iter().flat_map(|file| &file.ast.linknames);
        let mut paths = links.filter_map(|link| Some(link.target.as_ref()?.split_once('.')?.0));
        // Assembly calls the runtime without importing it.
        let calls_runtime = || self.assembly.iter().any(|file| file.text.contains("runtime·"));
        (self.place.origin == Origin::User || self.place.path.starts_with("cmd/"))
            && (paths.any(builtin::has) || calls_runtime())
    }

    pub fn is_program(&self) -> bool {
        self.files.first().is_some_and(|file| file.ast.package.name == "main")
    }

    /// The imports of the `_test.go` files, or of the others.
    pub fn imports(&self, of_tests: bool) -> impl Iterator<Item = (&Import, &str)> {
        let files = self.files.iter().filter(move |file| file.ast.is_test() == of_tests);
        files.flat_map(|file| file.ast.imports.iter().zip(file.imports.iter().map(String::as_str)))
    }
}

impl<'a> Graph<'a> {
    pub fn new(modules: Modules, library: Library, request: &'a Request) -> Graph<'a> {
        let unsafe_package = Node::new(Place::built_in("unsafe"), false, Span::NONE);
        Graph {
            sources: SourceMap::default(),
            request,
            nodes: BTreeMap::from([("unsafe".to_owned(), unsafe_package)]),
            modules,
            library,
            pending: BTreeMap::new(),
        }
    }

    pub fn find_all(&self, paths: &[String]) -> Vec<&Node> {
        paths.iter().filter_map(|path| self.nodes.get(path)).collect()
    }

    pub fn add_target(&mut self, mut place: Place) {
        if place.origin == Origin::Toolchain && self.is_built_in(&place.path, true) {
            place = Place::built_in(&place.path);
        }
        if place.path != "unsafe" {
            self.pending.insert(place.path.clone(), Node::new(place, true, Span::NONE));
        }
    }

    /// Adds a target that consists of one generated file.
    pub fn add_generated(&mut self, path: &str, name: &str, text: String) {
        let mut node = Node::new(Place::built_in(path), true, Span::NONE);
        self.add_generated_file(&mut node, name, text);
        self.add_nodes(vec![node]);
    }

    fn add_generated_file(&mut self, node: &mut Node, name: &str, text: String) {
        if let Some((source, version)) = self.add_source(Text::new(name.to_owned(), text), node) {
            match syntax::parse(&source, Bodies::Parse) {
                Ok(ast) => node.files.push(ParsedFile { ast, version, imports: Vec::new() }),
                Err(errors) => node.errors.extend(errors),
            }
        }
    }

    /// Loads all that is wanted, and all that this imports in turn.
    pub fn complete(&mut self) {
        while !self.pending.is_empty() {
            self.load_wave();
        }
    }

    fn load_wave(&mut self) {
        let mut wave: Vec<_> = std::mem::take(&mut self.pending).into_values().collect();
        let texts: Vec<_> = wave.par_iter_mut().map(|node| self.read(node)).collect();
        let mut sources = Vec::new();
        for (node, (texts, assembly)) in wave.iter_mut().zip(texts) {
            for text in assembly {
                let source = self.add_source(text, node);
                node.assembly.extend(source.map(|(source, _)| source));
            }
            sources.push(Vec::from_iter(
                texts.into_iter().filter_map(|text| self.add_source(text, node)),
            ));
        }
        wave.par_iter_mut().zip(sources).for_each(|(node, sources)| parse_package(node, &sources));
        let glue: Vec<_> = wave.par_iter_mut().map(|it| c::translate(it, self.request)).collect();
        for (node, glue) in wave.iter_mut().zip(glue) {
            match glue {
                Ok(None) => {}
                Ok(Some(text)) => self.add_generated_file(node, cgo::GLUE_FILE, text),
                Err(error) => {
                    node.files.clear();
                    node.errors.push(error);
                }
            }
        }
        if self.library == Library::Fitted && wave.iter().any(Node::links_to_built_in) {
            self.want(builtin::LINK_TARGETS, Span::NONE).expect("it is built in");
        }
        let external_tests: Vec<_> = wave.iter_mut().filter_map(split_external_tests).collect();
        wave.extend(external_tests);
        self.add_nodes(wave);
    }

    /// The Go files, and the assembly.
    fn read(&self, node: &mut Node) -> (Vec<Text>, Vec<Text>) {
        let place = &node.place;
        let has_overlay = place.origin == Origin::Toolchain && self.library != Library::Untouched;
        let overlay = if has_overlay { Overlay::of(&place.path) } else { Overlay::default() };
        let with_tests = node.is_target && (self.request.tests || self.request.test_main);
        match read_package(place, &overlay, with_tests, self.request) {
            Err(message) => node.fail(message),
            Ok(texts) if texts.files.is_empty() && !place.is_optional => {
                let what =
                    if texts.has_excluded_files { "build constraints exclude all" } else { "no" };
                node.fail(format!("{what} Go files in {}", place.dir.display()));
            }
            Ok(mut texts) => {
                if let Some(cover) = &self.request.cover {
                    cover.add_counters(place, &mut texts.files);
                }
                node.has_foreign_code = texts.has_foreign_code;
                return (texts.files, texts.assembly);
            }
        }
        (Vec::new(), Vec::new())
    }

    fn add_source(&mut self, text: Text, node: &mut Node) -> Option<(Arc<SourceFile>, GoVersion)> {
        let Some(source) = self.sources.add_at_path(text.name, text.path, text.text) else {
            node.fail("the program has more than 4 GB of source".into());
            return None;
        };
        let Some((offset, message)) = text.fault else { return Some((source, text.version)) };
        let at = source.base + offset as u32;
        node.errors.push(Diagnostic::error(Span::new(at, at), message));
        None
    }

    /// Enters parsed packages, and asks for what they import.
    fn add_nodes(&mut self, mut wave: Vec<Node>) {
        let arriving: FxHashSet<_> = wave.iter().map(|node| node.place.path.clone()).collect();
        for Node { place, files, errors, .. } in &mut wave {
            for ParsedFile { ast, imports, .. } in files {
                for import in &ast.imports {
                    let is_vendored = (place.origin == Origin::Toolchain
                        || place.home.starts_with("cmd/") && place.release.is_none())
                        && import.path.split('/').next().is_some_and(|it| it.contains('.'));
                    let path = match is_vendored {
                        true if place.home.starts_with("cmd/") => {
                            format!("cmd/vendor/{}", import.path)
                        }
                        true => format!("vendor/{}", import.path),
                        false => import.path.clone(),
                    };
                    let allowed = check_import(place, &import.path);
                    let wanted = allowed.and_then(|()| match arriving.contains(&path) {
                        true => Ok(()),
                        false => self.want(&path, import.path_span),
                    });
                    // As under Go, a path that is not even well formed ends the reading of the file.
                    let is_malformed =
                        wanted.as_ref().is_err_and(|why| why.starts_with("invalid import path"));
                    errors.extend(wanted.err().map(|why| Diagnostic::error(import.path_span, why)));
                    imports.push(path);
                    if is_malformed {
                        break;
                    }
                }
            }
        }
        self.nodes.extend(wave.into_iter().map(|node| (node.place.path.clone(), node)));
    }

    fn want(&mut self, path: &str, wanted_at: Span) -> Result<(), String> {
        if self.nodes.contains_key(path) || self.pending.contains_key(path) {
            return Ok(());
        }
        let place = if self.is_built_in(path, false) {
            Place::built_in(path)
        } else if is_standard(path, &self.modules) {
            Place::in_toolchain(path)?
        } else {
            Place::in_module(path, &self.modules)?
        };
        self.pending.insert(path.to_owned(), Node::new(place, false, wanted_at));
        Ok(())
    }

    fn is_built_in(&self, path: &str, is_target: bool) -> bool {
        self.library == Library::Fitted && builtin::serves(path, is_target)
    }
}

fn parse_package(node: &mut Node, sources: &[(Arc<SourceFile>, GoVersion)]) {
    let bodies = if node.is_target { Bodies::Parse } else { Bodies::Defer };
    let parse = |(source, _): &(Arc<SourceFile>, GoVersion)| {
        let errors = syntax::read_line_directives(source);
        if errors.is_empty() { syntax::parse(source, bodies) } else { Err(errors) }
    };
    let parsed: Vec<_> = sources.par_iter().map(parse).collect();
    for (result, &(_, version)) in parsed.into_iter().zip(sources) {
        match result {
            // Go ignores such a file, which some packages keep their comments in.
            Ok(ast) if ast.package.name == "documentation" && node.place.listed.is_empty() => {}
            Ok(ast) => node.files.push(ParsedFile { ast, version, imports: Vec::new() }),
            Err(errors) => node.errors.extend(errors),
        }
    }
    builtin::apply_overlay(node.files.iter_mut().map(|file| &mut file.ast));
}

/// Moves the files of `package p_test` to a package of their own.
fn split_external_tests(node: &mut Node) -> Option<Node> {
    let is_external = |file: &mut ParsedFile| {
        file.ast.is_test() && file.ast.package.name.as_str().ends_with("_test")
    };
    // A package may itself have such a name.
    if node
        .files
        .iter()
        .any(|it| !it.ast.is_test() && it.ast.package.name.as_str().ends_with("_test"))
    {
        return None;
    }
    let files: Vec<_> = node.files.extract_if(.., is_external).collect();
    if files.is_empty() {
        return None;
    }
    let place = Place { path: format!("{}_test", node.place.path), ..node.place.clone() };
    Some(Node { files, ..Node::new(place, true, Span::NONE) })
}

fn check_import(importer: &Place, path: &str) -> Result<(), String> {
    let is_illegal = |c: char| {
        c.is_control() || c.is_whitespace() || "!\"#$%&'()*,:;<=>?[\\]^`{|}\u{fffd}".contains(c)
    };
    if path.starts_with("./") || path.starts_with("../") {
        return Err(format!(
            "{path:?} is relative, but relative import paths are not supported in module mode"
        ));
    }
    if path.contains(is_illegal)
        || path.split('/').any(|element| matches!(element, "" | "." | ".."))
    {
        return Err(format!("invalid import path: {path:?}"));
    }
    if importer.origin != Origin::User || path == super::cover::REGISTRY {
        return Ok(());
    }
    let Some(at) = format!("/{path}/").rfind("/internal/") else { return Ok(()) };
    let parent = &path[..at.saturating_sub(1)];
    // Those at the top are the standard library's, whose paths begin with no host.
    let is_inside = match parent {
        "" => {
            importer.release.is_none()
                && !importer.home.starts_with('_')
                && !importer.dir.as_os_str().is_empty()
        }
        _ => within(&importer.home, parent).is_some(),
    };
    if !is_inside {
        return Err(format!("use of internal package {path} not allowed"));
    }
    Ok(())
}
