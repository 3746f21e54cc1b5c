//! The candidate repairs of a finding. Each is a few steps, and none is trusted until compiled.

mod inputs;
mod loops;
mod remedies;
mod results;

use std::collections::BTreeMap;

use anyhow::Result;
use frontend::load::{self, GoVersion, Library};
use frontend::syntax::ast::{DeclKind, Expr, File};
use frontend::syntax::{Bodies, parse};
use ir::{FuncId, Function, Program, Span, Value};
use why::{Cause, FaultKind};

use crate::commands::why::analysis::{Analysis, Case};
use crate::commands::why::edit::{self, Edit, Repair};
use crate::commands::why::syntax::{Path, count_word};
use crate::output::InputError;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// Count with `b.Loop`.
    UseLoop,
    /// Move constant arguments into package-level variables.
    HideConstants,
    /// Hand each result to `runtime.KeepAlive`.
    KeepResults,
    /// Store a result in a package-level variable.
    Escape,
}

use Step::{Escape, HideConstants, KeepResults, UseLoop};

const FOR_ALLOCATIONS: &[&[Step]] = &[&[Escape], &[Escape, HideConstants]];
const FOR_COMPUTATIONS: &[&[Step]] = &[
    &[UseLoop, HideConstants],
    &[HideConstants, KeepResults],
    &[UseLoop, HideConstants, KeepResults],
    &[UseLoop],
    &[KeepResults],
];

pub struct Cook<'a> {
    program: &'a Program,
    /// The user's test files, with the version of Go that each may use.
    files: Vec<(File, GoVersion)>,
    /// The text of the package, in which a new name must not occur.
    texts: Vec<&'a str>,
    /// Each new name, by its stem and the place that it serves.
    names: BTreeMap<(String, Span), String>,
}

/// A call or operation whose work is lost.
#[derive(Clone, Copy)]
struct Site<'a> {
    func: &'a Function,
    value: Value,
    file: &'a File,
    version: GoVersion,
    cause: Cause,
}

impl<'a> Cook<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Result<Cook<'a>> {
        let program = &analysis.program;
        let workspace =
            load::load(&analysis.request, Library::default()).map_err(InputError::from)?;
        let own = workspace
            .packages
            .iter()
            .filter(|package| package.is_target)
            .flat_map(|package| &package.files);
        let (mut files, mut texts) = (Vec::new(), Vec::new());
        for loaded in own {
            let name = &loaded.ast.source.name;
            let Some(source) = program.sources.files().iter().find(|file| file.name == *name)
            else {
                continue;
            };
            texts.push(source.text.as_str());
            files.extend(parse(source, Bodies::Parse).ok().map(|file| (file, loaded.version)));
        }
        Ok(Cook { program, files, texts, names: BTreeMap::new() })
    }

    pub fn candidates(&mut self, analysis: &Analysis<'_>, case: &Case) -> Vec<Repair> {
        let (program, finding) = (self.program, &case.finding);
        let mut draft = Draft {
            program,
            files: &self.files,
            texts: &self.texts,
            names: &mut self.names,
            edits: Vec::new(),
        };
        let (losing, mut others): (Vec<_>, Vec<_>) =
            analysis.open_faults(case).into_iter().partition(|it| it.kind == FaultKind::Lost);
        others.dedup_by_key(|fault| fault.remedy.clone());
        let remedy = |draft: &mut Draft<'_>, may_use_loop: bool| {
            others
                .iter()
                .try_for_each(|fault| draft.remedy(&finding.benchmark, fault, may_use_loop))
        };
        let mut candidates: Vec<Repair> = Vec::new();
        if losing.is_empty() {
            candidates.extend(
                [true, false].into_iter().filter_map(|it| draft.attempt(|draft| remedy(draft, it))),
            );
            candidates.dedup();
            return candidates;
        }
        let mut lost: Vec<(FuncId, Value, Cause)> = Vec::new();
        for loss in finding.main_losses().iter().filter(|_| analysis.blames_phiscope(case)) {
            lost.extend(
                loss.dropped_inside.iter().map(|&(func, call)| (func, call, Cause::Unused)),
            );
            lost.extend(
                loss.dropped_inside.is_empty().then_some((loss.func, loss.value, loss.cause)),
            );
        }
        for loss in case.go.iter().flat_map(|go| &go.losses) {
            if lost.iter().all(|it| (it.0, it.1) != (loss.func, loss.value)) {
                lost.push((loss.func, loss.value, loss.cause));
            }
        }
        let sites: Vec<Site<'_>> = lost
            .into_iter()
            .filter_map(|(func, value, cause)| draft.site(func, value, cause))
            .collect();

        let allocates = finding.losses.iter().any(|loss| loss.allocates);
        let recipes =
            if allocates { [FOR_ALLOCATIONS, FOR_COMPUTATIONS] } else { [FOR_COMPUTATIONS, &[]] };
        for steps in recipes.concat() {
            let repair = draft.attempt(|draft| {
                remedy(draft, false)?;
                steps.iter().try_for_each(|&step| draft.take(step, case, &sites))
            });
            candidates.extend(repair.filter(|repair| !candidates.contains(repair)));
        }
        candidates
    }
}

/// A repair in the making. A step that cannot be taken returns `None`.
struct Draft<'a> {
    program: &'a Program,
    files: &'a [(File, GoVersion)],
    texts: &'a [&'a str],
    names: &'a mut BTreeMap<(String, Span), String>,
    edits: Vec<Edit>,
}

impl<'a> Draft<'a> {
    fn attempt(&mut self, steps: impl FnOnce(&mut Self) -> Option<()>) -> Option<Repair> {
        let taken = steps(self);
        taken.and(Some(std::mem::take(&mut self.edits))).filter(|edits| !edits.is_empty())
    }

    fn take(&mut self, step: Step, case: &Case, sites: &[Site<'a>]) -> Option<()> {
        match step {
            UseLoop => self.use_loop(&case.finding.benchmark),
            HideConstants => sites.iter().try_for_each(|&site| self.hide_constants(site)),
            KeepResults | Escape => {
                // Calls that share a statement share its result. The outermost comes last.
                let mut done = Vec::new();
                for &site in sites.iter().rev() {
                    let (stmt, _) =
                        site.path()?.statements().next().filter(|&(_, is_listed)| is_listed)?;
                    if !done.contains(&stmt.span) {
                        done.push(stmt.span);
                        self.keep_results(site, stmt, step == Escape)?;
                    }
                }
                Some(())
            }
        }
    }

    /// Only test files are ever changed.
    fn file_at(&self, offset: u32) -> Option<&'a (File, GoVersion)> {
        let name = &self.program.sources.file(offset)?.name;
        self.files.iter().find(|(file, _)| file.source.name == *name && name.ends_with("_test.go"))
    }

    fn site(&self, func: FuncId, value: Value, cause: Cause) -> Option<Site<'a>> {
        let func = &self.program.funcs[func];
        let (file, version) = self.file_at(func.position(value).span.lo)?;
        Some(Site { func, value, file, version: *version, cause })
    }

    fn text(&self, span: Span) -> &'a str {
        self.program.sources.text(span)
    }

    fn replace(&mut self, span: Span, text: String) {
        self.edits.push(Edit { span, text });
    }

    /// An edit that is made once, however many steps need it.
    fn require(&mut self, edit: Edit) {
        if !self.edits.contains(&edit) {
            self.edits.push(edit);
        }
    }

    fn import(&mut self, file: &File, path: &str) -> String {
        let (name, edit) = edit::import(file, path);
        edit.into_iter().for_each(|edit| self.require(edit));
        name
    }

    /// Declares something at package level, after the function that a site is in.
    fn declare(&mut self, site: Site<'a>, declaration: &str) -> Option<()> {
        self.require(Edit::insert(site.path()?.decl.span.hi, format!("\n\n{declaration}")));
        Some(())
    }

    /// A package-level name that nothing has yet: the first that is free of `stem` and the same
    /// after the name of the function at `place`. The same stem and place get the same name.
    fn name(&mut self, stem: &str, ending: &str, place: Span) -> String {
        let key = (format!("{stem}{ending}"), place);
        if !self.names.contains_key(&key) {
            let is_taken = |name: &str| {
                self.names.values().any(|it| it == name)
                    || self.texts.iter().any(|text| count_word(text, name) > 0)
            };
            let decl = self
                .file_at(place.lo)
                .and_then(|(file, _)| Path::to(file, place))
                .map(|it| &it.decl.kind);
            let name = match decl {
                Some(DeclKind::Func(func)) if is_taken(&key.0) => {
                    let owner = func.name.name.as_str().trim_start_matches("Benchmark");
                    fresh(&format!("{}{ending}", inputs::stem(owner)), is_taken)
                }
                _ => fresh(&key.0, is_taken),
            };
            self.names.insert(key.clone(), name);
        }
        self.names[&key].clone()
    }
}

fn fresh(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number: u32| format!("{stem}{number}"));
    std::iter::once(stem.to_owned())
        .chain(numbered)
        .find(|name| !is_taken(name))
        .expect("numbers do not run out")
}

impl<'a> Site<'a> {
    fn path(self) -> Option<Path<'a>> {
        Path::to(self.file, self.func.position(self.value).span)
    }

    fn expression(self) -> Option<&'a Expr> {
        self.path()?.expression()
    }
}
