//! Replaces each Go-level operation by the loads, stores, calls and branches that do it.
//!
//! The walk goes backward. So an expansion sees its operands as the passes left them, and when it
//! splits its block, it moves only instructions that no other split will move again.

use std::borrow::Cow;

use ir::{
    Block, Builtin, Cfg, Cmp, Dominators, Editor, Function, Loops, Op, Program, Remark, Routine,
    Scope, SecondaryMap, Ty, Value,
};

use super::emitter::Emitter;
use super::{calls, defers, interfaces, maps, memory, strings};

/// How many times each value is used.
pub type UseCounts = SecondaryMap<Value, u32>;

/// How often an instruction is expected to run, which says whether inline code is worth its size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Frequency {
    Rarely,
    EachCall,
    InLoop,
}

pub fn run(edit: &mut Editor<'_>, program: &Program, cfg: &Cfg) {
    open_with_their_uses(edit, program, cfg);
    let mut loops = None;
    let choose = |func: &Function, block, _| Some(frequency(func, cfg, block, &mut loops));
    expand_chosen(edit, program, cfg, choose);
}

/// Expands all but the operations that `is_kept`, for a machine that has those itself. Nothing is
/// made inline for speed. Other values and all blocks keep their ids.
pub fn expand_except<'a>(
    program: &Program,
    func: &'a Function,
    is_kept: &dyn Fn(Op) -> bool,
) -> Cow<'a, Function> {
    let is_wanted =
        |func: &Function, inst| explanation(func, inst).is_some() && !is_kept(func.op(inst));
    if !func.blocks().flat_map(|block| func.insts(block)).any(|inst| is_wanted(func, inst)) {
        return Cow::Borrowed(func);
    }
    let (mut copy, cfg) = (func.clone(), Cfg::new(func));
    let mut edit = Editor::new(program, &mut copy, None, u64::MAX);
    expand_chosen(&mut edit, program, &cfg, |func, _, inst| {
        is_wanted(func, inst).then_some(Frequency::Rarely)
    });
    edit.finish();
    Cow::Owned(copy)
}

/// `choose` says how often an instruction runs, or that it is to stay.
fn expand_chosen(
    edit: &mut Editor<'_>,
    program: &Program,
    cfg: &Cfg,
    mut choose: impl FnMut(&Function, Block, Value) -> Option<Frequency>,
) {
    let mut uses = count_uses(edit, cfg);
    for &block in cfg.order().iter().rev() {
        let mut next = Some(edit.terminator(block));
        while let Some(inst) = next {
            next = edit.previous_inst(inst);
            let Some(how) = explanation(edit, inst) else { continue };
            if uses[inst] == 0 && !edit.effects(inst).has_side_effect() {
                edit.remove(inst, &"nothing uses it any more");
                continue;
            }
            let Some(frequency) = choose(edit, block, inst) else { continue };
            edit.rewrite(inst, &|_: Scope<'_>| Remark::new(how), |builder| {
                let mut out = Emitter::new(builder, program);
                match expand(&mut out, inst, frequency, &mut uses) {
                    Some(result) if out.ty(inst) != Ty::Void => out.replace(inst, result),
                    _ if out.is_removed(inst) => {}
                    _ => out.remove(inst),
                }
            });
        }
    }
}

/// The expansions that depend on everything that uses a value, and so come first.
fn open_with_their_uses(edit: &mut Editor<'_>, program: &Program, cfg: &Cfg) {
    let insts = cfg.order().iter().flat_map(|&block| edit.insts(block));
    let is_wanted = |&inst: &Value| {
        matches!(edit.op(inst), Op::DeferFrame | Op::Builtin(Builtin::BytesFromString, _))
    };
    let found: Vec<Value> = insts.filter(is_wanted).collect();
    if found.is_empty() {
        return;
    }
    let uses = ir::Uses::new(edit, cfg);
    for inst in found {
        match edit.op(inst) {
            Op::DeferFrame => defers::open(edit, program, cfg, &uses, inst),
            _ => strings::borrow_bytes(edit, program, &uses, inst),
        }
    }
}

fn count_uses(func: &Function, cfg: &Cfg) -> UseCounts {
    let mut uses = UseCounts::with_capacity(func.value_ids());
    for &block in cfg.order() {
        func.insts(block).flat_map(|inst| func.args(inst)).for_each(|arg| uses[arg] += 1);
        func.edges(block).flat_map(|edge| func.edge_args(edge)).for_each(|arg| uses[arg] += 1);
    }
    uses
}

/// Finds the loops when they are first asked for. `cfg` predates every expansion, and so do they.
fn frequency(
    func: &Function,
    cfg: &Cfg,
    block: Block,
    loops: &mut Option<std::sync::Arc<Loops>>,
) -> Frequency {
    if func.is_cold(block) {
        Frequency::Rarely
    } else if loops.get_or_insert_with(|| Loops::new(cfg, &Dominators::new(func, cfg))).depth(block)
        > 0
    {
        Frequency::InLoop
    } else if func.attributes.initializer {
        Frequency::Rarely
    } else {
        Frequency::EachCall
    }
}

/// What an instruction becomes, in words. `None` if it is at the machine's level already.
#[rustfmt::skip]
fn explanation(func: &Function, inst: Value) -> Option<&'static str> {
    Some(match func.op(inst) {
        Op::FieldAddr { .. } => "a field lies at a fixed offset in its struct",
        Op::ElemAddr(_) => "an element lies at its index times the size of one",
        Op::SliceAddr(_) => "a reslice moves the data pointer, unless that would leave the array",
        Op::Slot { zeroed: true, .. } => "a variable on the stack starts as zero",
        Op::New(_) | Op::NewArray(_) => "the allocator hands out zeroed memory of this shape",
        Op::Copy(_) | Op::Builtin(Builtin::CopyElems, _) => "a small copy is loads and stores, and any other is a call",
        Op::Clear(_) | Op::Builtin(Builtin::ClearElems, _) => "a small clear is stores, and any other is a call",
        Op::Builtin(Builtin::Append, _) => "append calls the runtime only when the capacity runs out",
        Op::Builtin(Builtin::Equal, _) => "plain memory is compared as bytes, and the rest by its type",
        Op::Compare(_) if func.ty(func.arg(inst, 0)) == Ty::Str => "strings are compared by their lengths and bytes",
        Op::Builtin(Builtin::DecodeRune, _) => "a byte below 128 is a rune by itself, and the runtime decodes the rest",
        Op::Builtin(Builtin::IfaceEqual, _) => "interface values can be equal only if their dynamic types are",
        Op::Builtin(Builtin::MapLen, _) => "a map holds its length, and a nil map has none",
        Op::Box(_) => "an interface points at a copy, which for a constant is made at compile time",
        Op::Unbox => "an interface's data word points at its value",
        Op::HasType { .. } => "an interface's first word tells its dynamic type",
        Op::Builtin(Builtin::TypeTag, _) => "a type's descriptor holds its tag",
        Op::ChangeInterface { .. } => "the data word stays, and the type word is found for the new interface",
        Op::Closure { .. } => "a function value points at its code's address, followed by its captures",
        Op::Capture { .. } => "captures follow the code's address in the closure",
        Op::CallClosure | Op::HasCode(_) => "the closure's first word is the code to call",
        Op::CallMethod { .. } => "the interface's table holds the code of each method",
        Op::DeferFrame => "the runtime comes back here if a deferred call recovers from a panic",
        Op::Builtin(..) | Op::Defer { .. } | Op::RunDefers | Op::Recover | Op::Panic => "the runtime does this",
        Op::Param | Op::Const(_) | Op::String(_) | Op::Global(_) | Op::Descriptor(_) | Op::TypeWord { .. }
        | Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Fma | Op::Vector(_) | Op::Select | Op::Convert | Op::Bitcast
        | Op::Pack | Op::Extract(_) | Op::Offset | Op::Slot { zeroed: false, .. } | Op::Load | Op::LoadStrided | Op::Store
        | Op::Check(_) | Op::Assert(_) | Op::Call(_) | Op::KeepAlive | Op::Opaque | Op::Machine(_)
        | Op::Atomic(_)
        | Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Unreachable => return None,
    })
}

/// Emits the code for `inst`, and gives its result unless it has none or was already replaced.
fn expand(
    out: &mut Emitter<'_, '_>,
    inst: Value,
    frequency: Frequency,
    uses: &mut UseCounts,
) -> Option<Value> {
    let (args, ty): (ir::Values, Ty) = (out.args(inst).collect(), out.ty(inst));
    let types = out.types;
    let field_offset = |of, field: u32| types.layout(of).fields[field as usize].0;
    match out.op(inst) {
        Op::FieldAddr { ty, field } => return Some(out.offset(args[0], field_offset(ty, field))),
        Op::ElemAddr(elem) => return Some(memory::element(out, elem, args[0], args[1])),
        Op::SliceAddr(elem) => return Some(memory::reslice(out, elem, args[0], args[1], args[2])),
        Op::Slot { ty, count, .. } => {
            let slot = out.emit(Op::Slot { ty, count, zeroed: false }, Ty::Ptr, &[]);
            memory::clear(out, slot, types.size(ty) * u64::from(count));
            return Some(slot);
        }
        Op::New(ty) => {
            return Some(memory::allocate(out, inst, ty, 1, frequency > Frequency::Rarely));
        }
        Op::NewArray(elem) => return Some(memory::allocate_array(out, inst, elem, frequency)),
        Op::Copy(ty) => memory::copy(out, args[0], args[1], types.size(ty)),
        Op::Clear(ty) => memory::clear(out, args[0], types.size(ty)),
        Op::Compare(cmp @ (Cmp::Eq | Cmp::Ne)) => strings::equality(out, inst, cmp, uses),
        Op::Compare(cmp) => return Some(strings::order(out, inst, cmp, uses)),
        Op::Box(boxed) => return Some(interfaces::boxed(out, inst, boxed, frequency)),
        Op::Unbox => return Some(out.load(ty, args[0], 0)),
        Op::HasType { concrete, interface } => {
            return Some(interfaces::has_type(out, args[0], concrete, interface));
        }
        Op::ChangeInterface { from, to } => {
            return Some(interfaces::change(out, args[0], from, to));
        }
        Op::Closure { func, layout, on_stack } => {
            return Some(calls::closure(out, inst, func, layout, on_stack, frequency));
        }
        Op::Capture { layout, index } => {
            return Some(out.load(ty, args[0], field_offset(layout, index + 1)));
        }
        Op::HasCode(func) => return Some(calls::has_code(out, args[0], func)),
        Op::CallClosure => return Some(calls::through_closure(out, ty, args)),
        Op::CallMethod { method, .. } => {
            return Some(calls::through_interface(out, ty, method, args));
        }
        Op::DeferFrame => return Some(defers::frame(out, inst, &args)),
        Op::Defer { .. } => return Some(out.call(Routine::DeferPush, ty, &args)),
        Op::RunDefers => return Some(out.call(Routine::DeferRun, ty, &args)),
        Op::Recover => {
            let words = out.call_for_pair(Routine::Recover, Ty::Ptr, &[]);
            return Some(out.emit(Op::Pack, ty, &words));
        }
        Op::Panic => {
            let words: [Value; 2] = out.parts(args[0]);
            out.call(Routine::Panic, Ty::Void, &words);
            out.remove(inst);
            out.effect(Op::Unreachable, &[]);
        }
        Op::Builtin(builtin, of) => return expand_builtin(out, inst, builtin, of, uses),
        op => unreachable!("`{}` needs no expansion", op.name()),
    }
    None
}

fn expand_builtin(
    out: &mut Emitter<'_, '_>,
    inst: Value,
    builtin: Builtin,
    of: ir::TypeId,
    uses: &mut UseCounts,
) -> Option<Value> {
    let args: ir::Values = out.args(inst).collect();
    Some(match builtin {
        Builtin::Append => memory::append(out, inst, of),
        Builtin::CopyElems => {
            memory::copy_elements(out, of, args[0], args[1], args[2]);
            return None;
        }
        Builtin::ClearElems => {
            memory::clear_elements(out, of, args[0], args[1]);
            return None;
        }
        Builtin::Equal => memory::equal(out, of, args[0], args[1]),
        Builtin::IfaceEqual => {
            interfaces::equality(out, inst, of, uses[inst]);
            return None;
        }
        Builtin::TypeTag => interfaces::tag(out, args[0], of),
        Builtin::FailAssertion => interfaces::fail_assertion(out, of, args[0], args[1]),
        Builtin::Concat => strings::concat(out, of, &args),
        Builtin::StringFromBytes => strings::from_slice(out, of, Routine::BytesToString, args[0]),
        Builtin::StringFromRunes => strings::from_slice(out, of, Routine::RunesToString, args[0]),
        Builtin::StringFromRune => strings::returned_by(out, of, Routine::RuneToString, &args),
        Builtin::BytesFromString => strings::to_bytes(out, of, args[0]),
        Builtin::RunesFromString => strings::to_runes(out, of, args[0]),
        Builtin::DecodeRune => strings::decode_rune(out, inst),
        Builtin::MakeMap => maps::make(out, of, args[0]),
        Builtin::MapLen => maps::len(out, args[0]),
        Builtin::MapFind => maps::access(out, inst, of, maps::FIND, uses),
        Builtin::MapInsert => maps::access(out, inst, of, maps::INSERT, uses),
        Builtin::MapDelete => maps::access(out, inst, of, maps::DELETE, uses),
        Builtin::MapClear => out.call(Routine::MapClear, Ty::Void, &args),
        Builtin::MapRange => maps::range(out, args[0]),
        Builtin::MapNext => maps::next(out, inst),
    })
}
