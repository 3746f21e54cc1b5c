//! `-m` and `-remarks=json`: each decision and each refusal, in the order of the source.

use std::collections::HashSet;

use ir::{Event, Function, Kind, Op, Outcome, PassRole, Program, Trace};
use serde_json::json;

use super::Format;

pub fn remarks(program: &Program, trace: &Trace, format: Format, is_brief: bool) -> String {
    let mut lines = Vec::new();
    for function in &trace.functions {
        let func = function.latest();
        for (pass, event) in function.news().into_iter().filter(|&(pass, _)| pass != passes::LOWER)
        {
            if is_brief && !is_actionable(program, func, pass, event) {
                continue;
            }
            let line = match format {
                Format::Text => describe(program, func, event),
                Format::Json => as_json(program, func, pass, event),
            };
            lines.push((point(func, event), line));
        }
    }
    lines.sort_by_key(|&(point, _)| point);
    let mut seen = HashSet::new();
    lines
        .iter()
        .filter(|(_, line)| seen.insert(line))
        .map(|(_, line)| format!("{line}\n"))
        .collect()
}

/// Whether a programmer could change the outcome, and would gain by it. What happens inside an
/// inlined function is told at that function.
fn is_actionable(program: &Program, func: &Function, pass: &str, event: &Event) -> bool {
    let is_done = event.outcome == Outcome::Done;
    func.positions().get(event.pos).inlined.is_none()
        && match passes::find(pass).map(|pass| pass.role) {
            Ok(PassRole::Inlines) => {
                is_done
                    || matches!(func.op(event.subject), Op::Call(id) if program.funcs[id].attributes.target)
            }
            Ok(PassRole::SavesAllocations) => true,
            Ok(PassRole::Vectorizes) => is_done,
            _ => matches!(event.remark.kind, Kind::CheckKept { check, .. } if check.is_bounds()),
        }
}

/// `file:line:col: message`.
pub fn describe(program: &Program, func: &Function, event: &Event) -> String {
    let place =
        program.sources.locate(point(func, event)).map_or(func.name.clone(), |it| it.to_string());
    // These name the callee themselves.
    let is_of_check =
        matches!(event.remark.kind, Kind::CheckProved { .. } | Kind::CheckKept { .. });
    match func.positions().get(event.pos).inlined.filter(|_| !is_of_check) {
        Some(site) => {
            format!("{place}: in {}: {}", program.funcs[site.callee].name, event.remark.text)
        }
        None => format!("{place}: {}", event.remark.text),
    }
}

/// Where an event is in the function's own text.
fn point(func: &Function, event: &Event) -> u32 {
    match func.positions().outermost(event.pos).point {
        0 => func.span.lo,
        point => point,
    }
}

fn as_json(program: &Program, func: &Function, pass: &str, event: &Event) -> String {
    let place = program.sources.locate(point(func, event));
    let inlined = func.positions().stack(event.pos).filter_map(|frame| {
        let place = program.sources.locate(frame.point)?;
        let function = &program.funcs[frame.callee?].name;
        Some(json!({"function": function, "file": place.file, "line": place.line, "column": place.column}))
    });
    let remark = json!({
        "file": place.map(|it| it.file),
        "line": place.map(|it| it.line),
        "column": place.map(|it| it.column),
        "function": func.name,
        "pass": pass,
        "outcome": if event.outcome == Outcome::Done { "done" } else { "refused" },
        "rule": event.remark.rule,
        "message": event.remark.text,
        "notes": event.remark.notes.iter().map(|note| &note.text).collect::<Vec<_>>(),
        "facts": event.remark.facts().collect::<Vec<_>>(),
        "inlined": inlined.collect::<Vec<_>>(),
    });
    remark.to_string()
}
