//! Turns the import graph into a [`Workspace`]: drops what nothing imports any more, refuses
//! cycles, and puts the packages in the order of their initialization.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Graph, Node};
use super::{Origin, Package, PackageFile, PackageId, Workspace, embed};
use crate::diagnostic::{Diagnostic, Failure};
use crate::syntax::ast::Name;

type Nodes = BTreeMap<String, Node>;

/// `main` is the path of the package that is to run, if any.
pub fn assemble(graph: Graph, main: Option<&str>) -> Result<Workspace, Failure> {
    let Graph { sources, mut nodes, .. } = graph;
    let mut walk =
        Walk { nodes: &nodes, done: BTreeSet::new(), chain: Vec::new(), errors: Vec::new() };
    let is_root =
        |node: &&Node| node.is_target && (!node.files.is_empty() || !node.errors.is_empty());
    nodes.values().filter(is_root).chain([&nodes["unsafe"]]).for_each(|node| walk.visit(node));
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
                runs_tests: false,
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
        for (import, path) in node.imports() {
            let Some(imported) = self.nodes.get(path) else { continue };
            let is_program =
                imported.files.first().is_some_and(|file| file.ast.package.name == "main");
            let is_test = own_path.ends_with("_test") || node.place.origin == Origin::BuiltIn;
            let message = if let Some(start) = self.chain.iter().position(|&link| link == path) {
                format!(
                    "import cycle not allowed: {} imports {path}",
                    self.chain[start..].join(" imports ")
                )
            } else if is_program && !is_test {
                format!("import {path:?} is a program, not an importable package")
            } else {
                self.visit(imported);
                continue;
            };
            self.errors.push(Diagnostic::error(import.path_span, message));
        }
        self.chain.pop();
        self.done.insert(own_path);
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
        let imports: BTreeSet<_> = nodes[path].imports().map(|(_, imported)| imported).collect();
        imports.iter().for_each(|imported| importers.entry(imported).or_default().push(path));
        waiting_for.insert(path, imports.len());
    }
    let mut ready: BTreeSet<_> =
        live.iter().copied().filter(|path| waiting_for[path] == 0).collect();
    let mut order = Vec::new();
    while let Some(path) = ready.pop_first() {
        order.push(path.to_owned());
        for importer in importers.remove(path).unwrap_or_default() {
            let count = waiting_for.get_mut(importer).expect("importers are live");
            *count -= 1;
            ready.extend((*count == 0).then_some(importer));
        }
    }
    order
}

fn package(node: Node, ids: &BTreeMap<&str, PackageId>) -> Result<Package, Diagnostic> {
    let Node { place, is_target, has_foreign_code, .. } = node;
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
        has_foreign_code,
    })
}
