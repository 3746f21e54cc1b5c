//! Tells work that was merged into other work from work that nothing needed.
//!
//! A pass that turns `'A' <= c && c <= 'Z'` into one test leaves the two comparisons unused, and a
//! later pass removes them because "nothing uses" them. To a reader they are alive all the same.
//! So an operation counts as merged where a rewrite stopped using it, and computed something from
//! the same inputs that lasts to the end.

use std::collections::BTreeMap;

use ir::{Change, EntityRef, Event, Function, FunctionTrace, Op, Remark, SourceMap, Value, Values};
use rustc_hash::FxHashMap;

use crate::history::{LOWER, is_work, shortened};

/// How many operations may lie between what a rewrite dropped and the inputs that it used.
const DEEPEST_MERGE: u32 = 6;

#[derive(Clone, Copy)]
pub struct Merge {
    /// What does the work now.
    pub heir: Value,
    pub pass: &'static str,
    /// The number of the rewrite, among all events.
    pub event: usize,
}

pub type Merges = BTreeMap<Value, Merge>;

/// Finds the merged operations, and corrects what the passes that removed them said.
pub fn find(sources: &SourceMap, trace: &mut FunctionTrace) -> Merges {
    let passes = trace.stages.iter().take_while(|stage| stage.pass != LOWER).count();
    let func = &*std::sync::Arc::clone(trace.before(passes));
    let mut flow = Flow::new(&trace.initial, func);
    let events =
        trace.stages[..passes].iter().flat_map(|it| it.events.iter().map(|e| (it.pass, e)));
    let rewrites: Vec<_> = events.map(|(pass, event)| (pass, flow.follow(event))).collect();

    // From the end, since an heir may itself be merged later. The earliest merge then stays.
    let mut merges = Merges::new();
    for (event, (pass, (made, dropped))) in rewrites.into_iter().enumerate().rev() {
        let lasts = |&value: &Value| {
            let value = flow.resolve(value);
            !func.is_removed(value) && is_work(func.op(value)) || merges.contains_key(&value)
        };
        let Some(heir) = made.into_iter().rfind(lasts) else { continue };
        let dropped = dropped.into_iter().filter(|value| !flow.replaced.contains_key(value));
        merges.extend(dropped.map(|value| (value, Merge { heir, pass, event })));
    }

    let events = trace.stages.iter_mut().flat_map(|stage| &mut stage.events);
    for (number, event) in events.enumerate() {
        let is_removal = |event: &Event| event.changes.contains(&Change::Remove(event.subject));
        let merge = merges.get(&event.subject).filter(|it| it.event < number && is_removal(event));
        if let Some(&Merge { heir, pass, .. }) = merge {
            let text = shortened(sources.text(func.position(event.subject).span));
            let what = if func.is_spelled(event.subject) {
                format!("`{text}`")
            } else {
                "an operation".into()
            };
            event.remark = Remark::new(format!(
                "{what} was merged into what `{pass}` made, so its old form goes"
            ))
            .rule("merged")
            .note("its work is now done here", heir)
            .caused_by([heir]);
        }
    }
    merges
}

/// The operands of each value, as the log goes by.
struct Flow<'a> {
    /// As the last pass left it.
    func: &'a Function,
    args: Vec<Values>,
    replaced: FxHashMap<Value, Value>,
}

impl<'a> Flow<'a> {
    fn new(initial: &Function, func: &'a Function) -> Flow<'a> {
        let args = (0..initial.value_ids()).map(|index| initial.args(Value::new(index)).collect());
        Flow { func, args: args.collect(), replaced: FxHashMap::default() }
    }

    fn resolve(&self, mut value: Value) -> Value {
        while let Some(&next) = self.replaced.get(&value) {
            value = next;
        }
        value
    }

    /// The operations that a rewrite made, and those that it stopped using in favour of them.
    fn follow(&mut self, event: &Event) -> (Vec<Value>, Vec<Value>) {
        let (mut made, mut inputs, mut let_go) = (Vec::new(), Vec::new(), Vec::new());
        let first_new = self.args.len();
        for change in &event.changes {
            match *change {
                Change::Create { value, op, ref args, .. } => {
                    self.args.push(args.clone());
                    made.extend(is_work(op).then_some(value));
                    inputs.extend(args.iter().map(|&arg| self.resolve(arg)));
                }
                Change::Remove(old) => let_go.push(old),
                Change::Replace { old, new } => {
                    let_go.extend(self.args[old.index()].iter().map(|&arg| self.resolve(arg)));
                    self.replaced.insert(old, new);
                }
                Change::SetArg { user, index, arg } => {
                    let old = std::mem::replace(&mut self.args[user.index()][index as usize], arg);
                    let_go.push(self.resolve(old));
                }
                _ => {}
            }
        }
        inputs.retain(|&input| input.index() < first_new && !self.func.op(input).is_constant());
        inputs.sort_unstable();
        let mut dropped = Vec::new();
        for value in let_go.into_iter().filter(|_| !inputs.is_empty()) {
            self.leads_to(value, &inputs, DEEPEST_MERGE, &mut dropped);
        }
        (made, dropped)
    }

    /// Whether `value` is computed from one of `inputs`. Collects the doomed operations on the way.
    fn leads_to(
        &self,
        value: Value,
        inputs: &[Value],
        depth: u32,
        dropped: &mut Vec<Value>,
    ) -> bool {
        if inputs.binary_search(&value).is_ok() {
            return true;
        }
        // A check that goes was proved needless, whatever else the rewrite made.
        let op = self.func.op(value);
        if depth == 0 || !self.func.is_removed(value) || !is_work(op) || matches!(op, Op::Check(_))
        {
            return false;
        }
        let leads = |&arg: &Value| self.leads_to(self.resolve(arg), inputs, depth - 1, dropped);
        let is_merged = self.args[value.index()].iter().map(leads).fold(false, |any, it| any | it);
        dropped.extend(is_merged.then_some(value));
        is_merged
    }
}
