//! `-checks`: the index and slice expressions that are still checked in the final code.

use std::collections::{BTreeMap, HashMap};

use ir::{Cfg, FuncId, Kind, Op, PassRole, Program, Trace};
use passes::Pass;

/// Looks through the `emitted` functions for checks that were written in the `selected` ones,
/// which are sorted, wherever inlining has taken them.
pub fn checks(program: &Program, trace: &Trace, emitted: &[FuncId], selected: &[FuncId]) -> String {
    let reasons = reasons(trace);
    let mut kept = BTreeMap::new();
    for &id in emitted.iter().filter(|&&id| program.funcs[id].has_body()) {
        let func = &program.funcs[id];
        for inst in Cfg::new(func).insts(func) {
            let position = func.position(inst);
            let home = position.inlined.map_or(id, |site| site.callee);
            if matches!(func.op(inst), Op::Check(check) if check.is_bounds())
                && selected.binary_search(&home).is_ok()
            {
                let reason =
                    reasons.get(&(id, position.point)).or(reasons.get(&(home, position.point)));
                kept.entry(position.point).or_insert((home, reason));
            }
        }
    }
    let line = |(point, (home, reason)): (u32, (FuncId, Option<&&str>))| {
        let (place, name) = (program.sources.locate(point)?, &program.funcs[home].name);
        let prover = Pass::with_role(PassRole::ProvesChecks)?.name;
        let reason = reason.map_or(format!("`{prover}` did not run on it"), |it| it.to_string());
        Some(format!("{place}: bounds check kept in {name}: {reason}\n"))
    };
    kept.into_iter().filter_map(line).collect()
}

/// Why each expression's check was last kept, in each function.
fn reasons(trace: &Trace) -> HashMap<(FuncId, u32), &str> {
    let mut reasons = HashMap::new();
    for function in &trace.functions {
        let events = function.stages.iter().flat_map(|it| &it.events);
        for event in events.filter(|event| matches!(event.remark.kind, Kind::CheckKept { .. })) {
            let point = function.latest().positions().get(event.pos).point;
            reasons.insert((function.id, point), event.remark.why());
        }
    }
    reasons
}
