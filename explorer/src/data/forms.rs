//! How each kind of instruction is spelled: as Go would have it, and as the IR's text form does.

use ir::text::Printer;
use ir::{BinOp, Check, Cmp, Condition, Op, Program, Ty, TypeKind, UnOp, without_folders};
use serde::Serialize;

use crate::history::shortened;

/// All that decides an instruction's spelling.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    pub op: Op,
    pub ty: Ty,
    /// The type of the first operand.
    pub operand: Option<Ty>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Part {
    Text(String),
    /// Operand `n`, or for a negative `n` all the operands from `-n - 1` on.
    Operand(i32),
}

const ALL: i32 = -1;
const ALL_BUT_FIRST: i32 = -2;
const SLICE_PARTS: [&str; 3] = ["data", "len", "cap"];

impl From<&str> for Part {
    fn from(text: &str) -> Part {
        Part::Text(text.to_owned())
    }
}

impl From<String> for Part {
    fn from(text: String) -> Part {
        Part::Text(text)
    }
}

impl From<i32> for Part {
    fn from(operand: i32) -> Part {
        Part::Operand(operand)
    }
}

macro_rules! pattern {
    ($($part:expr),*) => { vec![$(Part::from($part)),*] };
}

impl Shape {
    /// The `Kind` of `types.js`.
    pub fn kind(self) -> &'static str {
        match self.op {
            op if op.is_constant() => "constant",
            op if op.is_call() => "call",
            Op::Extract(_) | Op::FieldAddr { .. } | Op::ElemAddr(_) => "plumbing",
            Op::Param => "param",
            Op::Jump => "jump",
            Op::Branch | Op::Switch => "branch",
            Op::Return => "return",
            Op::Panic | Op::Unreachable => "panic",
            Op::Check(_) => "check",
            _ => "other",
        }
    }

    pub fn exact(self, printer: &Printer<'_>) -> Vec<Part> {
        let (name, immediates) = (self.op.name(), printer.immediates(self.op, self.ty).join(", "));
        let head = match (self.op, self.slice_part()) {
            (_, Some(part)) => part.to_owned(),
            (Op::Call(_), _) => return pattern![format!("{name} {immediates}("), ALL, ")"],
            (Op::Const(_) | Op::String(_) | Op::Global(_), _) => format!("{name} {immediates}"),
            _ if immediates.is_empty() => name.to_owned(),
            _ => format!("{name}[{immediates}]"),
        };
        if self.operand.is_some() { pattern![head + " ", ALL] } else { pattern![head] }
    }

    pub fn readable(self, program: &Program, printer: &Printer<'_>) -> Vec<Part> {
        let (types, name) = (&program.types, self.op.name());
        let immediates = || printer.immediates(self.op, self.ty).join(", ");
        match self.op {
            Op::Const(_) => pattern![immediates()],
            Op::String(_) => pattern![shortened(&immediates())],
            Op::Global(id) => pattern![
                "&",
                without_folders(&program.globals[id].name).trim_start_matches("main.")
            ],
            Op::Unary(UnOp::Neg) => pattern!["-", 0],
            Op::Unary(UnOp::Not) => pattern![if self.ty == Ty::Bool { "!" } else { "^" }, 0],
            Op::Binary(op) if let Some(symbol) = operator(op) => pattern![0, symbol, 1],
            Op::Compare(cmp) => pattern![0, comparison(cmp), 1],
            Op::Offset => pattern![0, " + ", 1],
            Op::Select => pattern![0, " ? ", 1, " : ", 2],
            Op::Convert => pattern![go_name(&printer.ty(self.ty)) + "(", 0, ")"],
            Op::Pack => pattern!["{", ALL, "}"],
            Op::Extract(part) => match (self.slice_part(), self.operand) {
                (Some("data"), _) => pattern![0, ".data"],
                (Some(part), _) => pattern![format!("{part}("), 0, ")"],
                (None, Some(Ty::Iface)) => pattern![0, [".type", ".data"][part.min(1) as usize]],
                (None, Some(Ty::Tuple(ty))) => pattern![0, field(program, ty, part)],
                (None, _) => pattern![0, format!(".{part}")],
            },
            Op::FieldAddr { ty, field: index } => pattern!["&", 0, field(program, ty, index)],
            Op::ElemAddr(_) => pattern!["&", 0, "[", 1, "]"],
            Op::Load => pattern!["*", 0],
            Op::Store => pattern!["*", 0, " = ", 1],
            Op::New(ty) => pattern![format!("new({})", shortened(&types.display(ty)))],
            Op::Slot { ty, .. } => pattern![format!("stack({})", shortened(&types.display(ty)))],
            Op::Check(Check::Nil) => pattern!["check ", 0, " != nil"],
            Op::Check(check) => match check.condition() {
                Condition::NotZero => pattern!["check ", 0, " != 0"],
                Condition::NotNegative => pattern!["check ", 0, " >= 0"],
                Condition::Within(Cmp::Lt) => pattern!["check 0 <= ", 0, " < ", 1],
                Condition::Within(_) => pattern!["check 0 <= ", 0, " <= ", 1],
            },
            Op::Call(id) => {
                pattern![program.short_name(id).to_owned() + "(", ALL, ")"]
            }
            Op::CallClosure => pattern![0, "(", ALL_BUT_FIRST, ")"],
            Op::CallMethod { interface, method } => {
                let method = &types.interface_methods(interface)[method as usize].name.text;
                pattern![0, format!(".{method}("), ALL_BUT_FIRST, ")"]
            }
            Op::Jump => pattern!["goto"],
            Op::Branch => pattern!["if ", 0, " goto"],
            Op::Switch => pattern!["switch ", 0, " goto"],
            Op::Return | Op::Unreachable => self.exact(printer),
            _ if self.operand.is_none() => {
                pattern![format!("{name}({})", shortened(&immediates()))]
            }
            _ => pattern![format!("{name}("), ALL, ")"],
        }
    }

    fn slice_part(self) -> Option<&'static str> {
        match (self.op, self.operand) {
            (Op::Extract(part), Some(Ty::Str | Ty::Slice)) => {
                SLICE_PARTS.get(part as usize).copied()
            }
            _ => None,
        }
    }
}

fn field(program: &Program, ty: ir::TypeId, index: u32) -> String {
    match program.types.kind(ty) {
        TypeKind::Struct(fields) => format!(".{}", fields[index as usize].name.text),
        _ => format!(".{index}"),
    }
}

/// `i32` as `int32`.
fn go_name(ty: &str) -> String {
    let long = |(short, long): (char, &str)| Some(format!("{long}{}", ty.strip_prefix(short)?));
    [('i', "int"), ('u', "uint"), ('f', "float")]
        .into_iter()
        .find_map(long)
        .unwrap_or_else(|| ty.to_owned())
}

fn operator(op: BinOp) -> Option<&'static str> {
    Some(match op {
        BinOp::Add => " + ",
        BinOp::Sub => " - ",
        BinOp::Mul => " * ",
        BinOp::Div => " / ",
        BinOp::Rem => " % ",
        BinOp::And => " & ",
        BinOp::Or => " | ",
        BinOp::Xor => " ^ ",
        BinOp::Shl => " << ",
        BinOp::Shr => " >> ",
        _ => return None,
    })
}

fn comparison(cmp: Cmp) -> &'static str {
    match cmp {
        Cmp::Eq => " == ",
        Cmp::Ne => " != ",
        Cmp::Lt => " < ",
        Cmp::Le => " <= ",
    }
}
