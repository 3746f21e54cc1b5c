//! What Go's own compiler decides about the same checks and calls, in the user's packages.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::canonicalize;
use std::path::{Path, PathBuf};

use explorer::{Opinion, Topic};
use frontend::load::Origin;
use frontend::{Request, Target};
use ir::{FuncId, Function, Op, Program, without_folders};

use super::benchmarks::Benchmarks;
use crate::commands::why::{Toolchain, stories_under_go};

/// A file, a line and a column, at which Go keeps a check or inlines a call.
type Mark = (PathBuf, u32, u32, Topic);

/// The file, line and text of each instruction.
type GoCode = Vec<(String, u32, String)>;

/// Where Go is not installed, or cannot build a package, there are no opinions.
pub fn consult(
    request: &Request,
    program: &Program,
    selected: &[FuncId],
    benchmarks: &mut Benchmarks,
) -> BTreeMap<FuncId, (Vec<Opinion>, GoCode)> {
    let mut targets = frontend::list_targets(request).unwrap_or_default();
    targets.retain(|target| target.origin == Origin::User);
    let mut opinions = BTreeMap::new();
    let Some(go) = targets.first().and_then(|_| Toolchain::find()) else { return opinions };
    let path =
        |id: FuncId| canonicalize(&program.sources.file(program.funcs[id].span.lo)?.name).ok();
    let paths: Vec<(FuncId, PathBuf)> =
        selected.iter().filter_map(|&id| Some((id, path(id)?))).collect();
    for target in &targets {
        let folder = canonicalize(&target.dir).ok();
        let own: Vec<_> =
            paths.iter().filter(|(_, path)| path.parent() == folder.as_deref()).collect();
        let ask = |_| go.messages(target, &BTreeMap::new(), "-S -m -d=ssa/check_bce/debug=1");
        let Some(Ok(messages)) = own.first().map(ask) else { continue };
        let (marks, listing) = (marks(&messages, target), routines(&messages));
        for (id, path) in own {
            let is_marked = |point, topic| {
                program
                    .sources
                    .locate(point)
                    .is_some_and(|at| marks.contains(&(path.clone(), at.line, at.column, topic)))
            };
            let code = code_of(&listing, program.short_name(*id), path).unwrap_or_default();
            opinions.insert(*id, (opinions_of(program, &program.funcs[*id], is_marked), code));
        }
        if !benchmarks.is_empty() && target.has_tests(request) {
            benchmarks.under_go.extend(stories_under_go(&go, target).unwrap_or_default());
        }
    }
    opinions
}

fn marks(messages: &str, target: &Target) -> BTreeSet<Mark> {
    let mark = |line: &str| {
        let (place, message) = line.rsplit_once(": ")?;
        let topic = match message.split(' ').next()? {
            "Found" => Topic::Check,
            "inlining" => Topic::Call,
            _ => return None,
        };
        let mut parts = place.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some((canonicalize(target.dir.join(parts.next()?)).ok()?, line, column, topic))
    };
    messages.lines().filter_map(mark).collect()
}

/// The text that `-S` prints under each function, with the function's name in its package.
fn routines(messages: &str) -> Vec<(&str, &str)> {
    let pieces: Vec<&str> = messages.split(" STEXT ").collect();
    let pairs = pieces.iter().zip(&pieces[1..]);
    pairs
        .filter_map(|(before, code)| {
            Some((without_folders(before.rsplit('\n').next()?).split_once('.')?.1, *code))
        })
        .collect()
}

/// A package and its external tests may each have a function of one name, so the file decides.
fn code_of(routines: &[(&str, &str)], name: &str, path: &Path) -> Option<GoCode> {
    // `\t0x0020 00032 (/a/b.go:41)\tCALL\tp.f(SB)`
    let instruction = |line: &str| {
        let (offsets, rest) = line.strip_prefix("\t0x")?.split_once(" (")?;
        let (place, text) = rest.split_once(")\t")?;
        let (file, number) = place.rsplit_once(':')?;
        let offset: u32 = offsets.split_once(' ')?.1.parse().ok()?;
        let text = format!("{offset:<4} {}", text.replace('\t', " "));
        Some((file.rsplit(['/', '\\']).next()?.to_owned(), number.parse().ok()?, text))
    };
    let named = routines.iter().filter(|&&(own, _)| own == name);
    let mut code: GoCode = named
        .map(|(_, text)| GoCode::from_iter(text.lines().filter_map(instruction)))
        .find(|code| code.first().is_some_and(|(file, ..)| path.ends_with(file)))?;
    let is_note =
        |text: &str| [" TEXT ", " PCDATA ", " FUNCDATA "].iter().any(|it| text.contains(it));
    code.retain(|(.., text)| !is_note(text));
    Some(code)
}

fn opinions_of(
    program: &Program,
    func: &Function,
    is_marked: impl Fn(u32, Topic) -> bool,
) -> Vec<Opinion> {
    // Go may compile a generic function or a closure only where it is used, and report it there.
    let is_declared =
        program.sources.text(func.span).starts_with("func ") && !func.name.contains('[');
    let opinion = |inst| {
        let point = func.position(inst).point;
        let (topic, texts) = match func.op(inst) {
            Op::Check(check) if check.is_bounds() => {
                (Topic::Check, ["needs no check here", "keeps this check"])
            }
            Op::Call(callee) if program.funcs[callee].has_body() => {
                (Topic::Call, ["does not inline this call", "inlines this call"])
            }
            _ => return None,
        };
        Some(Opinion { point, topic, text: texts[usize::from(is_marked(point, topic))] })
    };
    func.blocks()
        .flat_map(|block| func.insts(block))
        .filter(|_| is_declared)
        .filter_map(opinion)
        .collect()
}
