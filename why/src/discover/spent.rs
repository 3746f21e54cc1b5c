//! Inputs that the code shows to be used up in the first iteration, and never restored.

use ir::{Builtin, FuncId, LoopId, Op, Program, Ty, Uses, Value};

use super::TimedLoop;
use super::known::Known;
use super::timed::Layout;
use crate::{Fault, FaultKind, Remedy};

/// Methods that say whether an iterator has more.
const ADVANCES: [&str; 5] = ["Next", "Scan", "More", "HasNext", "Valid"];
/// What makes a reader of a fixed text, and whether that can seek.
const READERS: [(&str, bool); 4] = [
    ("bytes.NewReader", true),
    ("strings.NewReader", true),
    ("bytes.NewBuffer", false),
    ("bytes.NewBufferString", false),
];
/// What sorts in place, and whether it knows the data only by its first argument.
const SORTS: [(&str, bool); 10] = [
    ("sort.Ints", true),
    ("sort.Strings", true),
    ("sort.Float64s", true),
    ("slices.Sort", true),
    ("slices.SortFunc", true),
    ("slices.SortStableFunc", true),
    ("sort.Sort", false),
    ("sort.Stable", false),
    ("sort.Slice", false),
    ("sort.SliceStable", false),
];

pub fn find(layout: &Layout<'_>, id: LoopId, timed: &TimedLoop) -> Option<Fault> {
    let loops = &layout.loops;
    let is_inner = |&inner: &LoopId| {
        let header = loops[inner].header;
        inner != id
            && loops.contains(id, header)
            && loops.depth(header) == loops.depth(timed.header) + 1
    };
    let spent = Spent { layout, id, timed };
    let drained = loops.ids().filter(is_inner).find_map(|inner| spent.drained(inner));
    drained.or_else(|| spent.sorted()).or_else(|| spent.read())
}

struct Spent<'a> {
    layout: &'a Layout<'a>,
    id: LoopId,
    timed: &'a TimedLoop,
}

impl Spent<'_> {
    /// An inner loop that starts, in each iteration, from the state in which it ended.
    fn drained(&self, inner: LoopId) -> Option<Fault> {
        let Layout { frame, loops, .. } = self.layout;
        let func = frame.func;
        let header = loops[inner].header;
        let test = func.terminator(header);
        if func.op(test) != Op::Branch
            || !self.timed.work.contains(&test)
            || loops.exits(func, inner).len() != 1
        {
            return None;
        }
        let condition = func.arg(test, 0);
        let fault = |name: &str| {
            let message = format!(
                "the first iteration uses up `{name}` and nothing restores it, so the inner loop never runs again"
            );
            Fault::new(FaultKind::State, func.position(condition).span, message)
        };
        if let Some(name) = self.callee(condition).filter(|_| func.op(condition).is_call()) {
            let is_advance = name.rsplit('.').next().is_some_and(|it| ADVANCES.contains(&it));
            let is_outside =
                |&inst: &Value| func.block_of(inst).is_some_and(|it| !loops.contains(inner, it));
            let may_restore = self
                .layout
                .insts(self.id)
                .into_iter()
                .filter(is_outside)
                .any(|it| self.may_write(it));
            let is_spent =
                is_advance && !may_restore && func.args(condition).all(|it| self.is_steady(it));
            return is_spent.then(|| fault(&self.name(func.arg(condition, 0))));
        }
        let is_resumed = |&param: &Value| {
            let outer = self.layout.entering(inner, param);
            outer.is_some_and(|outer| self.layout.carried(self.id, outer) == Some(param))
        };
        let resumed: Vec<Value> = func.params(header).iter().copied().filter(is_resumed).collect();
        let mut tested = Vec::new();
        let mut pending = vec![condition];
        while let Some(value) = pending.pop() {
            match func.op(value) {
                _ if resumed.contains(&value) => tested.push(value),
                _ if loops.is_invariant(func, self.id, value) => {}
                Op::Const(_) | Op::String(_) => {}
                Op::Compare(_) | Op::Extract(_) | Op::Unary(_) => pending.extend(func.args(value)),
                _ => return None,
            }
        }
        // What the inner loop hands from one call to the next belongs to the same state.
        let is_state = |&&param: &&Value| {
            let takes_it =
                |&inst: &Value| func.op(inst).is_call() && func.args(inst).any(|it| it == param);
            tested.contains(&param) || self.timed.work.iter().any(takes_it)
        };
        let names = resumed.iter().filter(is_state).map(|&it| self.name(it)).collect();
        let remedy = Remedy::Shadow(self.timed.condition(frame.program), names);
        Some(fault(&self.name(*tested.first()?)).remedy(remedy))
    }

    /// A sort of the same random data, with nothing beside it that could shuffle them.
    fn sorted(&self) -> Option<Fault> {
        let frame = self.layout.frame;
        let func = frame.func;
        let insts = self.layout.insts(self.id);
        let [call] = insts.into_iter().filter(|&it| self.may_write(it)).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let name = self.callee(call)?.split('[').next()?;
        let &(_, is_plain) = SORTS.iter().find(|it| it.0 == name)?;
        let message = format!(
            "{} sorts in place and nothing shuffles the data again, so every iteration but the first sorts what is sorted",
            frame.excerpt(call)
        );
        let remedy = is_plain.then(|| Remedy::SortCopy(self.timed.condition(frame.program)));
        let fault = Fault::new(FaultKind::State, func.position(call).span, message);
        // Data that is in order from the start makes every iteration alike.
        let is_shuffled = is_random(frame.program, frame.id, 2);
        (is_shuffled && self.is_steady(func.arg(call, 0))).then(|| fault.remedy(remedy))
    }

    /// A reader of a fixed text, of which the function does nothing but read in the loop.
    fn read(&self) -> Option<Fault> {
        let frame = self.layout.frame;
        let func = frame.func;
        let uses = Uses::new(func, &frame.cfg);
        frame.insts.iter().find_map(|&reader| {
            let &(_, can_seek) = READERS.iter().find(|it| Some(it.0) == self.callee(reader))?;
            let is_fixed = *frame.known(reader) == Known::Nothing && !self.is_inside(reader);
            let (call, is_direct) = self.only_read(&uses, reader).filter(|_| is_fixed)?;
            let variable = func.variable(reader).map(|it| frame.program.sources.text(it));
            let message = format!(
                "{} reads {} and nothing rewinds it, so later iterations find it empty",
                frame.excerpt(call),
                variable.map_or("a reader that is made once".into(), |it| format!("`{it}`"))
            );
            let rewind =
                |name: &str| Remedy::Rewind(self.timed.condition(frame.program), name.into());
            let remedy = variable.filter(|_| can_seek && is_direct).map(rewind);
            Some(Fault::new(FaultKind::State, func.position(call).span, message).remedy(remedy))
        })
    }

    /// The call that reads, if every use of `reader` leads to such. Says if no decoder is between.
    fn only_read(&self, uses: &Uses, reader: Value) -> Option<(Value, bool)> {
        let frame = self.layout.frame;
        let (func, types) = (frame.func, &frame.program.types);
        let follow = |user: Value| {
            let name = self.callee(user).and_then(|it| it.rsplit('.').next()).unwrap_or("");
            let is_reading =
                ["Read", "Decode", "Scan", "WriteTo"].iter().any(|it| name.starts_with(it))
                    && name != "ReadAt"
                    && name != "ReadFrom";
            match func.op(user) {
                Op::Pack => match func.op(func.arg(user, 0)) {
                    Op::TypeWord { interface, .. } => {
                        let methods = types.interface_methods(interface);
                        let only_reads = matches!(methods, [only] if &*only.name.text == "Read");
                        self.only_read(uses, user).filter(|_| only_reads)
                    }
                    _ => None,
                },
                Op::Opaque => self.only_read(uses, user),
                op if op.is_call() && self.timed.work.contains(&user) => {
                    let takes_reader =
                        func.ty(reader) == Ty::Iface && !name.starts_with("New") && name != "Reset";
                    (is_reading || takes_reader).then_some((user, true))
                }
                Op::Call(_)
                    if name.starts_with("New")
                        && func.ty(user) == Ty::Ptr
                        && !self.is_inside(user) =>
                {
                    self.only_read(uses, user).map(|(call, _)| (call, false))
                }
                _ => None,
            }
        };
        let found: Option<Vec<_>> =
            uses.of(reader).iter().map(|it| follow(it.user(func))).collect();
        found?.first().copied()
    }

    fn may_write(&self, inst: Value) -> bool {
        let frame = self.layout.frame;
        match frame.func.op(inst) {
            Op::Store | Op::Copy(_) | Op::Clear(_) => true,
            Op::Builtin(builtin, _) => {
                matches!(builtin, Builtin::CopyElems | Builtin::ClearElems | Builtin::Append)
            }
            op => op.is_call() && frame.own_method(inst).is_none(),
        }
    }

    fn callee(&self, call: Value) -> Option<&str> {
        let frame = self.layout.frame;
        match frame.func.op(call) {
            Op::CallMethod { interface, method } => {
                Some(&frame.program.types.interface_methods(interface)[method as usize].name.text)
            }
            _ => frame.callee(call).map(|id| frame.program.funcs[id].name.as_str()),
        }
    }

    fn is_inside(&self, value: Value) -> bool {
        !self.layout.loops.is_invariant(self.layout.frame.func, self.id, value)
    }

    fn is_steady(&self, value: Value) -> bool {
        self.layout.is_steady(self.id, value)
    }

    fn name(&self, value: Value) -> String {
        let frame = self.layout.frame;
        let func = frame.func;
        let value = if func.op(value) == Op::Opaque { func.arg(value, 0) } else { value };
        frame.program.sources.text(func.variable(value).unwrap_or(func.position(value).span)).into()
    }
}

/// Whether a function draws random numbers, itself or through so many calls.
fn is_random(program: &Program, id: FuncId, depth: u32) -> bool {
    let func = &program.funcs[id];
    func.blocks().flat_map(|block| func.insts(block)).any(|inst| match func.op(inst) {
        Op::Call(callee) if super::is_in_test_file(program, &program.funcs[callee]) => {
            depth > 0 && is_random(program, callee, depth - 1)
        }
        Op::Call(callee) => program.funcs[callee].name.starts_with("math/rand"),
        _ => false,
    })
}
