//! Reads a function. Values and blocks keep the ids that the text gives them.

use super::SLICE_PARTS;
use super::parse::{ParseError, Parsed, Parser};
use crate::eval::Scalar;
use crate::function::{BlockData, ValueData};
use crate::{
    Block, Check, Edge, EntityRef, FloatTy, Function, Immediate, Int, Linkage, Op, Place, Pos,
    Position, Signature, Span, Ty, Value, Values,
};

/// One parameter or instruction, as it was written.
struct Line {
    /// An instruction with no result may leave its id out.
    id: Option<Value>,
    block: Block,
    op: Op,
    ty: Ty,
    args: Values,
    span: Span,
    /// Its id as written, which stands in for the name of a variable.
    name: Span,
}

impl Parser<'_> {
    /// The rest of a function whose name has just been read.
    pub fn function(&mut self) -> Parsed<Function> {
        let mut func = Function::new(self.previous_name()?, Signature::default());
        let start = self.previous().span;
        self.expect("(")?;
        let mut lines = Vec::new();
        if self.ahead(1).text == ":" {
            lines = self.list(")", |parser| parser.param(Function::ENTRY))?;
            func.signature.params = lines.iter().map(|param| param.ty).collect();
        } else {
            func.signature.params = self.list(")", Self::ty)?;
        }
        while self.eat(if func.signature.results.is_empty() { "->" } else { "," }) {
            func.signature.results.push(self.ty()?);
        }
        while let Some((_, flag)) =
            func.attributes.flags().into_iter().find(|(name, _)| self.eat(name))
        {
            *flag = true;
        }
        if self.eat("{") {
            self.body(&mut func, lines)?;
        } else {
            func.linkage = if self.eat("runtime") {
                Linkage::Runtime(self.name()?)
            } else {
                Linkage::Missing(self.eat("needs").then(|| self.name()).transpose()?)
            };
        }
        func.span = start.to(self.previous().span);
        Ok(func)
    }

    fn body(&mut self, func: &mut Function, mut lines: Vec<Line>) -> Parsed<()> {
        self.add_block(func, Function::ENTRY)?;
        func.blocks[Function::ENTRY].removed = false;
        let mut block = Function::ENTRY;
        while self.skip_blank_lines() && self.peek().text != "}" {
            if self.is_id('b') {
                block = self.block_header(func, &mut lines)?;
            } else {
                lines.push(self.inst(func, block)?);
            }
            self.end_of_line()?;
        }
        self.expect("}")?;
        self.add_values(func, lines)
    }

    fn block_header(&mut self, func: &mut Function, lines: &mut Vec<Line>) -> Parsed<Block> {
        let block = self.id('b')?;
        self.add_block(func, block)?;
        if !std::mem::take(&mut func.blocks[block].removed) && block != Function::ENTRY {
            return self.fail_behind(format!("{block} is defined twice"));
        }
        if self.eat("(") {
            lines.extend(self.list(")", |parser| parser.param(block))?);
        }
        self.expect(":")?;
        func.blocks[block].cold = self.eat("cold");
        Ok(block)
    }

    fn param(&mut self, block: Block) -> Parsed<Line> {
        let (id, span) = (Some(self.id('v')?), self.previous().span);
        self.expect(":")?;
        Ok(Line { id, block, op: Op::Param, ty: self.ty()?, args: Values::new(), span, name: span })
    }

    fn inst(&mut self, func: &mut Function, block: Block) -> Parsed<Line> {
        let start = self.peek().span;
        let (mut id, mut ty) = (None, Ty::Void);
        if self.is_id('v') {
            id = Some(self.id('v')?);
            ty = if self.eat(":") { self.ty()? } else { Ty::Void };
            self.expect("=")?;
        }
        let op = self.op(ty)?;
        let mut args = Values::new();
        if matches!(op, Op::Call(_)) {
            self.expect("(")?;
            args.extend(self.list(")", |parser| parser.id::<Value>('v'))?);
        }
        while !self.at_end_of_line() {
            if self.is_id('b') && op.is_terminator() {
                let target = self.id('b')?;
                self.add_block(func, target)?;
                let args =
                    if self.eat("(") { self.list(")", |it| it.id('v'))? } else { Vec::new() };
                func.blocks[block].edges.push(Edge::new(target, &args));
            } else {
                args.push(self.id('v')?);
            }
            if !self.at_end_of_line() {
                self.expect(",")?;
            }
        }
        let name =
            if ty == Ty::Void || matches!(op, Op::Extract(1..)) { Span::NONE } else { start };
        Ok(Line { id, block, op, ty, args, span: start.to(self.previous().span), name })
    }

    fn op(&mut self, ty: Ty) -> Parsed<Op> {
        let name = self.next().text;
        if let Some(part) = SLICE_PARTS.iter().position(|&part| part == name) {
            return Ok(Op::Extract(part as u32));
        }
        let Some(&(mut op)) = self.ops.get(name) else {
            return self.fail_behind(format!("unknown operation `{name}`"));
        };
        let bracketed = self.eat("[");
        for (index, immediate) in op.immediates().into_iter().enumerate() {
            let separated = index == 0 || self.eat(",");
            if !separated && !matches!(immediate, Immediate::Flag(..)) {
                return self.fail("expected `,`");
            }
            self.immediate(immediate, ty)?;
        }
        if bracketed {
            self.expect("]")?;
        }
        Ok(op)
    }

    fn immediate(&mut self, immediate: Immediate<'_>, ty: Ty) -> Parsed<()> {
        match immediate {
            Immediate::Bits(bits) => match constant(self.next().text, ty.lane()) {
                Some(scalar) => *bits = scalar.bits,
                None => return self.fail_behind("expected a constant of the value's type"),
            },
            Immediate::Number(number) => *number = self.number()?,
            Immediate::Flag(name, set) => *set = self.eat(name),
            Immediate::Type(id) => *id = self.go_type()?,
            Immediate::Func(id) => *id = self.func()?,
            Immediate::Global(id) => *id = self.global()?,
            Immediate::String(id) => {
                let bytes = self.string()?;
                *id = self.program.intern_string(&bytes);
            }
            Immediate::Check(check) => match Check::from_name(self.next().text) {
                Some(named) => *check = named,
                None => return self.fail_behind("expected a check"),
            },
        }
        Ok(())
    }

    /// Ids that the text skips stand for values that were removed.
    fn add_values(&mut self, func: &mut Function, lines: Vec<Line>) -> Parsed<()> {
        let passed =
            func.blocks.values().flat_map(|block| &block.edges).flat_map(|edge| &edge.args);
        let written = lines.iter().flat_map(|line| line.id.iter().chain(&line.args));
        let count = written.chain(passed).max().map_or(0, |last| last.index() + 1);
        self.spend_ids(count)?;
        let removed = ValueData::new(Op::Unreachable, Ty::Void, Values::new(), Pos::NONE);
        (0..count).for_each(|_| _ = func.add_value(removed.clone()));
        for Line { id, block, op, ty, args, span, name } in lines {
            let id = id.unwrap_or_else(|| func.add_value(removed.clone()));
            if !func.is_removed(id) {
                return Err(ParseError::new(span, format!("{id} is defined twice")));
            }
            if op == Op::Param && func.params(block).last().is_some_and(|&last| last > id) {
                return Err(ParseError::new(span, "a block's parameters must have rising ids"));
            }
            let pos = func.positions.add(Position { span, point: span.lo, inlined: None });
            func.values[id] =
                ValueData { name, is_spelled: true, ..ValueData::new(op, ty, args, pos) };
            func.link(id, Place::End(block));
        }
        Ok(())
    }

    /// Makes room for a block, which counts as removed until its header is read.
    fn add_block(&mut self, func: &mut Function, block: Block) -> Parsed<()> {
        let missing = (block.index() + 1).saturating_sub(func.blocks.len());
        self.spend_ids(missing)?;
        for _ in 0..missing {
            func.blocks.push(BlockData { removed: true, ..BlockData::default() });
        }
        Ok(())
    }

    fn spend_ids(&mut self, count: usize) -> Parsed<()> {
        let left = self.spare_ids.checked_sub(count);
        self.spare_ids = left.map_or_else(
            || self.fail_behind("the ids here are too large for a file of this size"),
            Ok,
        )?;
        Ok(())
    }

    fn is_id(&self, prefix: char) -> bool {
        id_number(self.peek().text, prefix).is_some()
    }

    fn id<T: EntityRef>(&mut self, prefix: char) -> Parsed<T> {
        match id_number(self.next().text, prefix) {
            Some(number) => Ok(T::new(number as usize)),
            None => self.fail_behind(format!("expected an id, such as {prefix}1")),
        }
    }
}

fn id_number(text: &str, prefix: char) -> Option<u32> {
    text.strip_prefix(prefix)?.parse().ok().filter(|&number| number < u32::MAX)
}

/// A number, `true`, `false` or `nil`. Hexadecimal gives the bits of any type, so of a NaN too.
pub fn constant(text: &str, ty: Ty) -> Option<Scalar> {
    let hexadecimal =
        text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    match (ty, hexadecimal) {
        (Ty::Bool, _) => text.parse::<bool>().ok().map(Scalar::from),
        (Ty::Int(ty), Some(bits)) => Some(Int::from_bits(ty, bits).into()),
        (Ty::Int(ty), None) => {
            text.parse().ok().filter(|&n| ty.holds(n)).map(|n| Int::new(ty, n).into())
        }
        (Ty::Float(_) | Ty::Ptr, Some(bits)) => Some(Scalar { ty, bits }),
        (Ty::F32, None) => Some(Scalar::from_float(FloatTy::F32, text.parse::<f32>().ok()?.into())),
        (Ty::F64, None) => Some(Scalar::from_float(FloatTy::F64, text.parse().ok()?)),
        (Ty::Ptr, None) => (text == "nil").then_some(Scalar { ty, bits: 0 }),
        _ => None,
    }
}
