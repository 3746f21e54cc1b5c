//! The strings that a build writes into variables: those of `-X`, and what the library is told
//! about the build and its module.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use super::graph::{Graph, Node};
use super::manifest::{Release, Replacement};
use super::{GoVersion, Request, toolchain};
use crate::syntax;

/// No default is kept for a release before this one.
const OLDEST_DEFAULTS: GoVersion = GoVersion(20);

/// The values, by names such as `main.version`. `subjects` are the packages that the executable
/// is for: the main one, or one and its external tests.
pub fn variables(graph: &Graph<'_>, subjects: &[&Node]) -> BTreeMap<String, String> {
    let request = graph.request;
    let mut variables = BTreeMap::from_iter(request.variables.iter().cloned());
    let mut set = |name: &str, value: String| _ = variables.insert(name.to_owned(), value);
    if let Ok(toolchain) = toolchain::toolchain() {
        set("runtime.buildVersion", toolchain.name.clone());
        if let Some(root) = toolchain.source.parent().filter(|_| !request.trims_paths) {
            set("runtime.builtWith", root.to_string_lossy().into_owned());
        }
    }
    if request.test_main {
        set("testing.testBinary", "1".into());
    }
    if let Some(first) = subjects.first() {
        let godebug = default_godebug(graph, subjects);
        set("runtime/debug.buildInfo", build_info(graph, first, &godebug));
        set("internal/godebug.defaults", godebug);
    }
    variables
}

/// The settings that differ from the toolchain's own: see <https://go.dev/doc/godebug#default>.
fn default_godebug(graph: &Graph<'_>, subjects: &[&Node]) -> String {
    let governing = graph.modules.governing();
    let files = subjects.iter().flat_map(|node| &node.files).map(|file| &file.ast);
    let directives = files.flat_map(|file| {
        let header =
            syntax::comments(&file.source, ir::Span::new(file.source.base, file.package.span.lo));
        header
            .into_iter()
            .filter_map(|comment| file.source.slice(comment).strip_prefix("//go:debug "))
    });
    let lines = governing.iter().flat_map(|it| &it.godebug).map(String::as_str).chain(directives);
    let mut chosen = BTreeMap::from_iter(lines.filter_map(|line| line.trim().split_once('=')));
    let release = chosen.remove("default").and_then(GoVersion::parse);
    let release = release.or(governing.map(|it| it.language())).unwrap_or(toolchain::version());
    let table = match toolchain::source_root() {
        Ok(root) if release < toolchain::version() => {
            fs::read_to_string(root.join("internal/godebugs/table.go")).unwrap_or_default()
        }
        _ => String::new(),
    };
    for (name, changed, old) in table.lines().filter_map(changed_setting) {
        if release.max(OLDEST_DEFAULTS) < changed {
            chosen.entry(name).or_insert(old);
        }
    }
    Vec::from_iter(chosen.iter().map(|(name, value)| format!("{name}={value}"))).join(",")
}

/// Reads a row such as `{Name: "panicnil", Package: "runtime", Changed: 21, Old: "1"},`.
fn changed_setting(row: &str) -> Option<(&str, GoVersion, &str)> {
    let row = row.trim().strip_prefix('{')?;
    let field =
        |name: &str| Some(row.split_once(name)?.1.split([',', '}']).next()?.trim_matches('"'));
    Some((field("Name: ")?, GoVersion(field("Changed: ")?.parse().ok()?), field("Old: ")?))
}

/// In the form that `debug.ParseBuildInfo` reads.
fn build_info(graph: &Graph<'_>, main: &Node, godebug: &str) -> String {
    let Request { tags, trims_paths, test_main, .. } = graph.request;
    let mut info = format!("path\t{}{}\n", main.place.path, if *test_main { ".test" } else { "" });
    let own = main.place.release.as_ref().filter(|_| main.place.listed.is_empty());
    let others = graph.nodes.values().filter(|node| node.place.listed.is_empty());
    let others =
        others.filter_map(|node| node.place.release.as_ref()).filter(|&it| Some(it) != own);
    let modules = own.map(|it| ("mod", it)).into_iter();
    for (kind, release) in
        modules.chain(BTreeSet::from_iter(others).into_iter().map(|it| ("dep", it)))
    {
        let Release { module, version } = release;
        let _ = match graph.modules.replacement(release) {
            _ if version.is_empty() => writeln!(info, "{kind}\t{module}\t(devel)\t"),
            None => writeln!(info, "{kind}\t{module}\t{version}\t{}", checksum(graph, release)),
            Some(Replacement::Directory { written, .. }) => {
                writeln!(info, "{kind}\t{module}\t{version}\n=>\t{written}\t(devel)\t\n")
            }
            Some(Replacement::Module(by)) => {
                let sum = checksum(graph, by);
                writeln!(
                    info,
                    "{kind}\t{module}\t{version}\n=>\t{}\t{}\t{sum}\n",
                    by.module, by.version
                )
            }
        };
    }
    let settings = [
        ("-buildmode", "exe"),
        ("-compiler", "gc"),
        ("-tags", &tags.join(",")),
        ("-trimpath", if *trims_paths { "true" } else { "" }),
        ("DefaultGODEBUG", godebug),
        ("CGO_ENABLED", if super::c_tools().is_ok() { "1" } else { "0" }),
        ("GOARCH", "amd64"),
        ("GOOS", "linux"),
    ];
    for (key, value) in settings.into_iter().filter(|(_, value)| !value.is_empty()) {
        let _ = writeln!(info, "build\t{key}={value}");
    }
    info
}

fn checksum<'a>(graph: &'a Graph<'_>, Release { module, version }: &Release) -> &'a str {
    let start = format!("{module} {version} ");
    graph.modules.checksums().lines().find_map(|line| line.strip_prefix(&start)).unwrap_or("")
}
