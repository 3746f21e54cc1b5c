//! Turns the import graph into a [`Workspace`]: refuses cycles, and puts the packages in the
//! order of their initialization.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Graph, Node};
use super::{Origin, Package, PackageFile, PackageId, Workspace, builtin, embed};
use crate::diagnostic::{Diagnostic, Failure};
use crate::syntax::ast::{Import, Name};

type Nodes = BTreeMap<String, Node>;

/// `main` is the path of the package that is to run, if any.
pub fn assemble(graph: Graph<'_>, main: Option<&str>) -> Result<Workspace, Failure> {
    let Graph { sources, mut nodes, .. } = graph;
    let mut walk =
        Walk { nodes: &nodes, done: BTreeSet::new(), chain: Vec::new(), errors: Vec::new() };
    let is_root =
        |node: &&Node| node.is_target && (!node.files.is_empty() || !node.errors.is_empty());
    nodes.values().filter(is_root).chain([&nodes["unsafe"]]).for_each(|node| walk.visit(node));
    nodes.get(builtin::LINK_TARGETS).into_iter().for_each(|node| walk.visit(node));
    nodes.values().filter(is_root).for_each(|node| walk.visit_tests(node));
    if !walk.errors.is_empty() {
        return Err(Failure { diagnostics: walk.errors, sources });
    }
    let order = initialization_order(&nodes, &walk.done);
    let ids: BTreeMap<_, _> = order.iter().map(String::as_str).zip((0..).map(PackageId)).collect();
    let packages =
        order.iter().map(|path| package(nodes.remove(path).expect("it was visited"), &ids));
    match packages.collect() {
        Ok(packages) => {
            let mut workspace = Workspace {
                sources,
                packages,
                main: main.map(|path| ids[path]),
                ..Workspace::default()
            };
            if let Some(main) = workspace.main {
                workspace.packages[main.index()].path = "main".into();
            }
            Ok(workspace)
        }
        Err(error) => Err(Failure { diagnostics: vec![error], sources }),
    }
}

/// A depth-first search that gathers the errors of the packages that are really used.
struct Walk<'a> {
    nodes: &'a Nodes,
    done: BTreeSet<&'a str>,
    chain: Vec<&'a str>,
    errors: Vec<Diagnostic>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, node: &'a Node) {
        let own_path = node.place.path.as_str();
        if self.done.contains(own_path) {
            return;
        }
        self.errors.extend(node.errors.iter().cloned().chain(mixed_names(node)));
        self.chain.push(own_path);
        node.imports(false).for_each(|(import, path)| self.follow(node, import, path));
        self.chain.pop();
        self.done.insert(own_path);
    }

    /// The tests of two packages may each import the other, as no executable holds both.
    fn visit_tests(&mut self, node: &'a Node) {
        let (own_path, mut seen) = (node.place.path.as_str(), BTreeSet::new());
        for (import, path) in node.imports(true) {
            self.follow(node, import, path);
            if let Some(chain) = self.chain_of_imports(path, own_path, &mut seen) {
                let message =
                    format!("import cycle not allowed in test: {own_path} imports {chain}");
                self.errors.push(Diagnostic::error(import.path_span, message));
            }
        }
    }

    fn follow(&mut self, node: &Node, import: &Import, path: &str) {
        let Some(imported) = self.nodes.get(path) else { return };
        let is_test = node.place.path.ends_with("_test") || node.place.origin == Origin::BuiltIn;
        let message = if let Some(start) = self.chain.iter().position(|&link| link == path) {
            let chain = self.chain[start..].join(" imports ");
            format!("import cycle not allowed: {chain} imports {path}")
        } else if imported.is_program() && !is_test {
            format!("import {path:?} is a program, not an importable package")
        } else {
            return self.visit(imported);
        };
        self.errors.push(Diagnostic::error(import.path_span, message));
    }

    fn chain_of_imports(
        &self,
        from: &'a str,
        to: &str,
        seen: &mut BTreeSet<&'a str>,
    ) -> Option<String> {
        if from == to {
            return Some(to.to_owned());
        }
        let mut imports = self.nodes.get(from).filter(|_| seen.insert(from))?.imports(false);
        let rest = imports.find_map(|(_, next)| self.chain_of_imports(next, to, seen))?;
        Some(format!("{from} imports {rest}"))
    }
}

fn mixed_names(node: &Node) -> Option<Diagnostic> {
    let first = node.files.first()?.ast.package;
    let other =
        node.files.iter().map(|file| file.ast.package).find(|other| other.name != first.name)?;
    let message = format!("package {}; expected package {}", other.name, first.name);
    Some(Diagnostic::error(other.span, message).note(first.span, "the first file's package clause"))
}

/// Spec, "Program initialization": the first by import path among those whose imports are done.
fn initialization_order(nodes: &Nodes, live: &BTreeSet<&str>) -> Vec<String> {
    let mut waiting_for = BTreeMap::new();
    let mut importers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for &path in live {
        let imports = nodes[path].imports(false).chain(nodes[path].imports(true));
        let imports: BTreeSet<_> = imports.map(|(_, imported)| imported).collect();
        imports.iter().for_each(|imported| importers.entry(imported).or_default().push(path));
        waiting_for.insert(path, imports.len());
    }
    let mut ready: BTreeSet<_> =
        live.iter().copied().filter(|path| waiting_for[path] == 0).collect();
    let mut order = Vec::new();
    // What is left when none is ready waits in a circle of tests, and will never run.
    while let Some(path) = ready.pop_first().or_else(|| waiting_for.keys().next().copied()) {
        order.push(path.to_owned());
        waiting_for.remove(path);
        for importer in importers.remove(path).unwrap_or_default() {
            if let Some(count) = waiting_for.get_mut(importer) {
                *count -= 1;
                ready.extend((*count == 0).then_some(importer));
            }
        }
    }
    order
}

fn package(node: Node, ids: &BTreeMap<&str, PackageId>) -> Result<Package, Diagnostic> {
    let Node { place, is_target, assembly, has_foreign_code, c, .. } = node;
    let name = node.files.first().map_or(Name::new(&place.path), |file| file.ast.package.name);
    let mut files = Vec::new();
    for file in node.files {
        let imports = file.imports.iter().map(|path| ids[path.as_str()]).collect();
        let embeds = embed::gather(&file.ast, &place.dir)?;
        files.push(PackageFile { ast: file.ast, imports, version: file.version, embeds });
    }
    let imports: BTreeSet<_> = files.iter().flat_map(|file| file.imports.clone()).collect();
    let imports = imports.into_iter().collect();
    Ok(Package {
        path: place.path,
        name,
        files,
        imports,
        is_target,
        origin: place.origin,
        assembly,
        has_foreign_code,
        c,
    })
}
