//! Makes a program count its own work, in operations as written. No optimization can change the counts.

use ir::{
    Basic, BinOp, Builder, Builtin, FuncId, Function, GlobalId, IntTy, Op, Place, Program, Ty,
    Value,
};

use crate::cost::{self, Flow};
use crate::discover::testing_method;
use crate::{Benchmark, Style};

/// Three for each loop, as in `meter.go`.
const MAX_COUNTERS: usize = 3 << 16;
const WORD: Ty = Ty::Int(IntTy::U64);

/// The parts of `meter.go`.
struct Meter {
    work: GlobalId,
    allocations: GlobalId,
    loops: GlobalId,
    enter: FuncId,
    begin: FuncId,
    tick: FuncId,
    timer: FuncId,
    pause: FuncId,
}

/// A call of the meter, the instruction that it goes before, and its argument.
type Hook = (FuncId, Value, Option<i128>);

/// `program` has [`super::METER`] in it.
pub fn instrument(program: &mut Program, benchmarks: &[Benchmark]) -> Option<()> {
    let meter = Meter::find(program)?;
    let is_counted = |func: &Function| {
        let name = func.name.rsplit('.').next().unwrap_or("");
        func.has_body()
            && !name.starts_with("phiscope")
            && !["testing.", "runtime."].iter().any(|it| func.name.starts_with(it))
    };
    let counted: Vec<FuncId> =
        program.funcs.iter().filter(|it| is_counted(it.1)).map(|it| it.0).collect();
    let mut hooks: Vec<(FuncId, Hook)> = Vec::new();
    let mut counters = 0;
    for &id in &counted {
        hooks.extend(meter.pauses(program, &program.funcs[id]).into_iter().map(|hook| (id, hook)));
        meter.count(&mut program.funcs[id], &mut counters);
    }
    for timed in benchmarks.iter().flat_map(|it| &it.loops).filter(|it| it.style != Style::Parallel)
    {
        let func = &program.funcs[timed.func];
        let cfg = ir::Cfg::new(func);
        let entering =
            cfg.incoming(timed.header).iter().filter(|it| !timed.blocks.contains(&it.from));
        let number = i128::from(super::number(program, timed));
        hooks.extend(
            entering.map(|it| (timed.func, (meter.begin, func.terminator(it.from), Some(number)))),
        );
        hooks.push((
            timed.func,
            (meter.tick, func.first_inst(timed.header)?, Some(counters as i128)),
        ));
    }
    for benchmark in benchmarks.iter().filter(|it| !it.loops.is_empty()) {
        let first = program.funcs[benchmark.func].first_inst(Function::ENTRY)?;
        hooks.insert(0, (benchmark.func, (meter.enter, first, None)));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    for (id, (hook, before, number)) in hooks.into_iter().filter(|&it| seen.insert(it)) {
        let b = program.funcs[id].params(Function::ENTRY).last().copied();
        let mut builder = Builder::new(&mut program.funcs[id]);
        builder.place = Place::Before(before);
        let arg = number.map(|it| builder.int(Ty::INT, it)).or(b)?;
        builder.effect(Op::Call(hook), &[arg]);
    }
    Some(())
}

impl Meter {
    fn find(program: &Program) -> Option<Meter> {
        let is = |symbol: &str, name: &str| {
            symbol.rsplit_once(".phiscope").is_some_and(|it| it.1 == name)
        };
        let global = |name| program.globals.iter().find(|it| is(&it.1.name, name)).map(|it| it.0);
        let func = |name| program.funcs.iter().find(|it| is(&it.1.name, name)).map(|it| it.0);
        Some(Meter {
            work: global("Work")?,
            allocations: global("Allocations")?,
            loops: global("Loops")?,
            enter: func("Enter")?,
            begin: func("Begin")?,
            tick: func("Tick")?,
            timer: func("Timer")?,
            pause: func("Pause")?,
        })
    }

    /// Work does not count with the timer off, or where `sync.Once` shows it to be a warm-up.
    fn pauses(&self, program: &Program, func: &Function) -> Vec<Hook> {
        let mut hooks = Vec::new();
        for inst in ir::Cfg::new(func).insts(func) {
            let Some(next) = func.next_inst(inst) else { continue };
            match testing_method(program, func, inst) {
                Some("StopTimer") => hooks.push((self.timer, inst, Some(0))),
                Some("StartTimer") => hooks.push((self.timer, next, Some(1))),
                _ if func.op(inst) == Op::CallClosure && func.name.starts_with("sync.(*Once).") => {
                    hooks.extend([(self.pause, inst, Some(1)), (self.pause, next, Some(-1))]);
                }
                _ => {}
            }
        }
        hooks
    }

    fn count(&self, func: &mut Function, counters: &mut usize) {
        let Flow { cfg, loops } = Flow::new(func);
        let survey = |&block: &ir::Block| {
            let insts: Vec<Value> = func.insts(block).collect();
            let cost: f32 = insts.iter().map(|&it| cost::of_operation(func, it)).sum();
            let allocations = insts.iter().filter(|&&it| allocates(func, it)).count();
            let bulk: Vec<_> = insts.iter().filter_map(|&it| Some((it, bulk(func, it)?))).collect();
            (insts[0], cost as i128, allocations as i128, bulk)
        };
        let blocks: Vec<_> = cfg.order().iter().map(survey).collect();
        let ends = |id: ir::LoopId| {
            let header = loops[id].header;
            let back = cfg.incoming(header).iter().filter(|it| loops.contains(id, it.from));
            (func.terminator(header), back.map(|it| func.terminator(it.from)).collect::<Vec<_>>())
        };
        let cycles: Vec<_> = loops.ids().map(ends).collect();

        let builder = &mut Builder::new(func);
        for (first, cost, allocations, bulk) in blocks {
            builder.place = Place::Before(first);
            for (global, amount) in [(self.work, cost), (self.allocations, allocations)] {
                if amount > 0 {
                    let amount = builder.int(WORD, amount);
                    add(builder, (global, 0), amount);
                }
            }
            // Eight elements are taken to be copied or cleared at the cost of one operation.
            for (inst, elements) in bulk {
                builder.place = Place::Before(inst);
                let (elements, eight) =
                    (builder.emit(Op::Convert, WORD, &[elements]), builder.int(WORD, 8));
                let amount = builder.binary(BinOp::Div, elements, eight);
                add(builder, (self.work, 0), amount);
            }
        }
        for (header, latches) in cycles.into_iter().take((MAX_COUNTERS - *counters) / 3) {
            builder.place = Place::Before(header);
            let (one, start) = (builder.int(WORD, 1), read(builder, self.work));
            add(builder, (self.loops, *counters), one);
            for latch in latches {
                builder.place = Place::Before(latch);
                add(builder, (self.loops, *counters + 1), one);
                let now = read(builder, self.work);
                let within = builder.binary(BinOp::Sub, now, start);
                add(builder, (self.loops, *counters + 2), within);
            }
            *counters += 3;
        }
    }
}

fn allocates(func: &Function, inst: Value) -> bool {
    cost::allocates(func, inst)
        || matches!(func.op(inst), Op::Builtin(Builtin::Append | Builtin::MapInsert, _))
}

/// How many elements an operation copies or clears.
fn bulk(func: &Function, inst: Value) -> Option<Value> {
    let is_bulk = matches!(
        func.op(inst),
        Op::NewArray(_) | Op::Builtin(Builtin::CopyElems | Builtin::ClearElems, _)
    );
    func.args(inst).next_back().filter(|_| is_bulk)
}

fn read(builder: &mut Builder<'_>, global: GlobalId) -> Value {
    let address = builder.emit(Op::Global(global), Ty::Ptr, &[]);
    builder.emit(Op::Load, WORD, &[address])
}

fn add(builder: &mut Builder<'_>, (global, index): (GlobalId, usize), amount: Value) {
    let mut address = builder.emit(Op::Global(global), Ty::Ptr, &[]);
    if index > 0 {
        let index = builder.int(Ty::INT, index as i128);
        address = builder.emit(Op::ElemAddr(Basic::Uint64.id()), Ty::Ptr, &[address, index]);
    }
    let old = builder.emit(Op::Load, WORD, &[address]);
    let new = builder.binary(BinOp::Add, old, amount);
    builder.effect(Op::Store, &[address, new]);
}
