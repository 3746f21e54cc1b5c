//! Takes strings, slices, interfaces and small structs apart into scalars.
//!
//! Whatever gives a composite is redone part by part, and a `pack` of the parts takes its place.
//! An `extract` from a `pack` is then just the part. Definitions come before their uses in
//! reverse postorder, so one walk is enough, and it leaves most of the packs unused.

use ir::{Block, Cfg, Editor, Function, MachineOp, Op, Program, Ty, Value, Values};

use super::emitter::Emitter;

pub fn run(edit: &mut Editor<'_>, program: &Program, cfg: &Cfg) {
    for &block in &cfg.order()[1..] {
        let params = edit.params(block).iter().copied();
        let composites: Values = params.filter(|&param| edit.ty(param).is_composite()).collect();
        if let Some(&first) = composites.first() {
            edit.rewrite(first, &"each part of a composite is passed by itself", |builder| {
                split_params(&mut Emitter::new(builder, program), cfg, block, &composites);
            });
        }
    }
    for &block in cfg.order() {
        let mut next = edit.first_inst(block);
        while let Some(inst) = next {
            next = edit.next_inst(inst);
            if let Op::Extract(index) = edit.op(inst)
                && let whole = edit.arg(inst, 0)
                && edit.op(whole) == Op::Pack
            {
                let part = edit.arg(whole, index as usize);
                edit.replace(inst, part, &"this part is a value of its own now");
            } else if works_on_composite(edit, inst) {
                edit.rewrite(inst, &"a register holds one part of a composite", |builder| {
                    split_inst(&mut Emitter::new(builder, program), inst);
                });
            }
        }
    }
}

fn works_on_composite(func: &Function, inst: Value) -> bool {
    match func.op(inst) {
        Op::String(_) | Op::Load | Op::Select | Op::Opaque => func.ty(inst).is_composite(),
        Op::Store | Op::KeepAlive => func.args(inst).any(|arg| func.ty(arg).is_composite()),
        _ => false,
    }
}

fn split_params(out: &mut Emitter<'_, '_>, cfg: &Cfg, block: Block, composites: &[Value]) {
    for &edge in cfg.incoming(block) {
        let terminator = out.terminator(edge.from);
        out.go_to(terminator);
        let (wholes, mut args): (Values, Values) =
            out.edge_args(edge).partition(|&arg| out.ty(arg).is_composite());
        wholes.into_iter().for_each(|whole| args.extend(scalars(out, whole)));
        out.set_edge(edge, ir::Edge { target: block, args });
    }
    for &param in composites {
        out.go_to(param);
        let ty = out.ty(param);
        let packed = assemble(out, ty, 0, &mut |out, _, ty| out.add_param(block, ty));
        out.replace(param, packed);
    }
}

fn split_inst(out: &mut Emitter<'_, '_>, inst: Value) {
    let (args, ty): (Values, Ty) = (out.args(inst).collect(), out.ty(inst));
    let packed = match out.op(inst) {
        Op::String(text) => {
            let len = out.program.string(text).len() as u64;
            let data = if len == 0 { out.nil() } else { out.address(MachineOp::Bytes(text)) };
            let len = out.word(len);
            out.emit(Op::Pack, ty, &[data, len])
        }
        Op::Load => assemble(out, ty, 0, &mut |out, offset, ty| out.load(ty, args[0], offset)),
        Op::Store => {
            let layout = out.types.scalars(out.ty(args[1]));
            for ((offset, _), value) in layout.into_iter().zip(scalars(out, args[1])) {
                out.store(args[0], offset, value);
            }
            return out.remove(inst);
        }
        Op::KeepAlive => {
            for value in scalars(out, args[0]) {
                out.effect(Op::KeepAlive, &[value]);
            }
            return out.remove(inst);
        }
        // A select or an opaque, which apply to each scalar as to the whole.
        op => {
            let columns: Vec<Values> = args.iter().map(|&arg| scalars(out, arg)).collect();
            let mut index = 0;
            assemble(out, ty, 0, &mut |out, _, ty| {
                // The condition of a select is one scalar, which serves every part.
                let args: Values =
                    columns.iter().map(|column| column[index % column.len()]).collect();
                index += 1;
                out.emit(op, ty, &args)
            })
        }
    };
    out.replace(inst, packed);
}

/// Builds a value of type `ty` from the scalars that `scalar` makes, given their offsets.
fn assemble(
    out: &mut Emitter<'_, '_>,
    ty: Ty,
    offset: u64,
    scalar: &mut impl FnMut(&mut Emitter<'_, '_>, u64, Ty) -> Value,
) -> Value {
    if !ty.is_composite() {
        return scalar(out, offset, ty);
    }
    let parts = out.types.parts(ty).into_iter();
    let parts: Values = parts.map(|(at, ty)| assemble(out, ty, offset + at, scalar)).collect();
    out.emit(Op::Pack, ty, &parts)
}

/// The scalars of a value, in the order of their offsets.
fn scalars(out: &mut Emitter<'_, '_>, value: Value) -> Values {
    let ty = out.ty(value);
    if !ty.is_composite() {
        return Values::from_slice(&[value]);
    }
    let mut all = Values::new();
    for index in 0..out.types.parts(ty).len() as u32 {
        let part = out.part(value, index);
        all.extend(scalars(out, part));
    }
    all
}
