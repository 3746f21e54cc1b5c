//! Shares a profile out among the lines of one package.

use std::collections::BTreeMap;
use std::path::Path;

use frontend::Target;

use super::notes::Line;
use crate::profile::{Frame, Profile};

/// Each number is a share of the whole profile.
#[derive(Default)]
pub struct Heat {
    /// In each line's own code, with what it inlines from other packages.
    pub own: BTreeMap<Line, f64>,
    /// In the routine of the runtime that allocates for each line, with the name of one such.
    pub allocating: BTreeMap<Line, (f64, String)>,
    /// For each line, and the declaration of a function of the package that it calls.
    pub calls: BTreeMap<(Line, Line), Call>,
}

#[derive(Default)]
pub struct Call {
    pub callee: String,
    /// On the callee's first line, which has its prologue, and in all of its own code.
    pub entering: f64,
    pub inside: f64,
}

impl Heat {
    pub fn new(profile: &Profile, target: &Target) -> Heat {
        let folder = target.dir.canonicalize().unwrap_or(target.dir.clone());
        let place = |frame: &Frame, line: u32| {
            let name = Path::new(&frame.file).file_name()?;
            frame
                .is_in(&folder.join(name), &target.path)
                .then(|| (name.to_string_lossy().into_owned(), line))
        };
        let innermost = |location: &[Frame]| location.iter().find_map(|it| place(it, it.line));
        let (mut heat, total) = (Heat::default(), profile.total());
        for sample in profile.samples.iter().filter(|it| it.weight > 0.0) {
            let (share, stack) = (sample.weight / total, &sample.stack);
            let Some((depth, line)) =
                stack.iter().enumerate().find_map(|(at, it)| Some((at, innermost(it)?)))
            else {
                continue;
            };
            let callees = || {
                stack[..depth]
                    .iter()
                    .rev()
                    .filter_map(|it| it.last())
                    .map(|it| it.function.as_str())
            };
            let is_runtime = callees().next().is_none_or(|it| it.starts_with("runtime."));
            if is_runtime
                && (profile.is_of_memory || callees().any(|it| it.starts_with("runtime.mallocgc")))
            {
                let entry = heat.allocating.entry(line).or_default();
                *entry = (entry.0 + share, callees().next().unwrap_or("").into());
            } else if depth == 0 {
                *heat.own.entry(line).or_default() += share;
                let callee = stack[0].last().and_then(|it| Some((it, place(it, it.start)?)));
                let caller =
                    stack.get(1).and_then(|it| it.first()).and_then(|it| place(it, it.line));
                if let Some((caller, (frame, declared))) = caller.zip(callee) {
                    let call = heat.calls.entry((caller, declared)).or_default();
                    call.callee = ir::without_folders(&frame.function).into();
                    call.inside += share;
                    call.entering += if frame.line == frame.start { share } else { 0.0 };
                }
            }
        }
        heat
    }
}
