//! Writes values as Go expressions, for the facts in one remark.
//!
//! The source text of a value will not do. It may have a side effect, as `p.next()` and `p.sp--`
//! have, and one text may stand for two values, as `dst` does on both sides of `dst = dst[n:]`.
//! So an expression is rebuilt from the instructions, down to variables and places in memory. Each
//! spelling goes to one value only. Any other value gets a new name, which the remark defines.

use ir::{
    BinOp, Builtin, Claim, Cmp, IntTy, Op, Scope, Ty, TypeKind, UnOp, Value, part, without_folders,
};

use super::range::Range;
use crate::algebra::sign;

/// How many operations deep an expression is rebuilt.
const DEPTH: u32 = 4;

/// An expression, and how tightly it binds.
#[derive(Clone)]
pub struct Spelling {
    pub text: String,
    level: Level,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Sum,
    Product,
    Prefix,
    Primary,
}

impl Spelling {
    pub fn new(text: String, level: Level) -> Spelling {
        Spelling { text, level }
    }

    pub fn primary(text: String) -> Spelling {
        Spelling::new(text, Level::Primary)
    }

    /// A number, by way of `math.MaxInt` if it is near that.
    pub fn number(number: i128) -> Spelling {
        match number - IntTy::I64.highest() {
            0 => Spelling::primary("math.MaxInt".to_string()),
            offset @ -1000..=1000 => Spelling::new(format!("math.MaxInt{offset:+}"), Level::Sum),
            _ if number < 0 => Spelling::new(number.to_string(), Level::Sum),
            _ => Spelling::primary(number.to_string()),
        }
    }

    /// In parentheses, unless it binds at least this tightly.
    pub fn at(self, level: Level) -> String {
        if self.level >= level { self.text } else { format!("({})", self.text) }
    }

    pub fn converted(self, ty: IntTy) -> Spelling {
        let unsigned = if ty.is_signed() { "" } else { "u" };
        let bits = if ty.bits() == 64 { String::new() } else { ty.bits().to_string() };
        Spelling::primary(format!("{unsigned}int{bits}({})", self.text))
    }

    /// `None` for an operation that Go has no operator or built-in function for.
    pub fn binary(op: BinOp, a: Spelling, b: Spelling) -> Option<Spelling> {
        if matches!(op, BinOp::Min | BinOp::Max) {
            return Some(Spelling::primary(format!("{}({}, {})", op.name(), a.text, b.text)));
        }
        let is_sum = matches!(op, BinOp::Add | BinOp::Sub | BinOp::Or | BinOp::Xor);
        let level = if is_sum { Level::Sum } else { Level::Product };
        // Two signs in a row could read as another operator: `a--b`, `a&^b`.
        let right = if is_sum && b.level == Level::Product { b.text } else { b.at(Level::Primary) };
        Some(Spelling::new(format!("{}{}{right}", a.at(level), sign(op)?), level))
    }
}

pub struct Glossary<'a> {
    pub scope: Scope<'a>,
    /// The spellings that are taken, each by one value.
    names: Vec<(Value, Spelling)>,
    /// What the new names stand for, until a sentence has said so.
    untold: Vec<String>,
}

impl<'a> Glossary<'a> {
    pub fn new(scope: Scope<'a>) -> Glossary<'a> {
        Glossary { scope, names: Vec::new(), untold: Vec::new() }
    }

    /// Calls the index of a check by the variable between its brackets. A value has the name of the
    /// first variable that held it, and that one may have changed since.
    pub fn name_index(&mut self, check: Value) {
        let (func, position) = (self.scope.func, self.scope.func.position(check));
        let text = self.scope.program.sources.text(position.span);
        let index = self.unconverted(func.arg(check, 0));
        let name = text.strip_suffix(']').and_then(|text| text.rsplit_once('['));
        if let Some((_, name)) = name.filter(|it| is_identifier(it.1))
            && func.op(check) == Op::Check(ir::Check::Bounds)
            && func.variable(index).is_some()
            && func.constant(index).is_none()
            && position.inlined.is_none()
        {
            self.names.push((index, Spelling::primary(name.to_string())));
        }
    }

    /// `a cmp b`, unless the two are one number.
    pub fn comparison(&mut self, cmp: Cmp, a: Value, b: Value) -> Option<String> {
        let [a, b] = [a, b].map(|value| self.number(value).text);
        let sign = match cmp {
            Cmp::Eq => "==",
            Cmp::Ne => "!=",
            Cmp::Lt => "<",
            Cmp::Le => "<=",
        };
        (a != b).then(|| format!("{a} {sign} {b}"))
    }

    /// A fact, with the definitions of the names that are new in it.
    pub fn claim(&mut self, fact: Option<String>) -> Claim {
        let untold = std::mem::take(&mut self.untold).join(" and ");
        Claim {
            fact,
            glossary: if untold.is_empty() { untold } else { format!(", where {untold}") },
        }
    }

    /// An integer where only its value counts, and not its type.
    pub fn number(&mut self, value: Value) -> Spelling {
        self.spell(self.unconverted(value), DEPTH)
    }

    pub fn value(&mut self, value: Value) -> Spelling {
        self.spell(value, DEPTH)
    }

    /// The length or capacity of a string or slice.
    pub fn part(&mut self, whole: Value, part: u32) -> Spelling {
        let name = if part == part::LEN { "len" } else { "cap" };
        Spelling::primary(format!("{name}({})", self.value(whole).text))
    }

    /// Looks through the conversions that change no number.
    fn unconverted(&self, value: Value) -> Value {
        let func = self.scope.func;
        let keeps_number = func.op(value) == Op::Convert
            && func.variable(value).is_none()
            && (func.ty(func.arg(value, 0)).as_int().zip(func.ty(value).as_int()))
                .is_some_and(|(from, to)| Range::full(from).fits(to));
        if keeps_number && self.has_source() { self.unconverted(func.arg(value, 0)) } else { value }
    }

    /// A function that was read as SSA has its ids for names.
    fn has_source(&self) -> bool {
        self.scope.func.is_spelled(Value::FIRST)
    }

    fn spell(&mut self, value: Value, depth: u32) -> Spelling {
        let func = self.scope.func;
        if let Some((_, name)) = self.names.iter().find(|it| it.0 == value) {
            return name.clone();
        }
        match func.op(value) {
            _ if let Some(int) = func.int_constant(value) => Spelling::number(int.value()),
            // After `hi := len(s)` the variable may change, so its name would mislead.
            Op::Extract(part @ (part::LEN | part::CAP))
                if matches!(func.ty(func.arg(value, 0)), Ty::Slice | Ty::Str) =>
            {
                self.part(func.arg(value, 0), part)
            }
            _ if !self.has_source() => Spelling::primary(value.to_string()),
            _ if let Some(name) = self.variable(value) => self.take(value, Spelling::primary(name)),
            _ => {
                let (names, untold) = (self.names.len(), self.untold.len());
                depth.checked_sub(1).and_then(|depth| self.rebuild(value, depth)).unwrap_or_else(
                    || {
                        // The names made for its parts will not be used.
                        self.names.truncate(names);
                        self.untold.truncate(untold);
                        self.invent(value)
                    },
                )
            }
        }
    }

    fn variable(&self, value: Value) -> Option<String> {
        let name = self.scope.program.sources.text(self.scope.func.variable(value)?);
        is_identifier(name).then(|| name.to_string())
    }

    fn rebuild(&mut self, value: Value, depth: u32) -> Option<Spelling> {
        let func = self.scope.func;
        let mut operand = |index| self.spell(func.arg(value, index), depth);
        match func.op(value) {
            Op::Convert if func.ty(func.arg(value, 0)).as_int().is_some() => {
                Some(operand(0).converted(func.ty(value).as_int()?))
            }
            Op::Unary(op @ (UnOp::Neg | UnOp::Not)) => {
                let sign = if op == UnOp::Neg { '-' } else { '^' };
                Some(Spelling::new(
                    format!("{sign}{}", operand(0).at(Level::Primary)),
                    Level::Prefix,
                ))
            }
            Op::Binary(op) => Spelling::binary(op, operand(0), operand(1)),
            Op::Builtin(Builtin::MapLen, _) => {
                let length = Spelling::primary(format!("len({})", operand(0).text));
                Some(self.take(value, length))
            }
            Op::Extract(index) if let Ty::Tuple(ty) = func.ty(func.arg(value, 0)) => {
                let whole = operand(0).at(Level::Primary);
                Some(Spelling::primary(format!("{whole}.{}", self.field(ty, index)?)))
            }
            Op::Load => {
                let place = self.place(func.arg(value, 0), depth).or_else(|| {
                    let text = self.scope.quote(value)?;
                    is_identifier(text.trim_start_matches('*'))
                        .then(|| Spelling::new(text.clone(), prefix_level(&text)))
                })?;
                // The place may hold something else at another time.
                Some(self.take(value, place))
            }
            _ => None,
        }
    }

    /// The variable, field or element at an address.
    fn place(&mut self, address: Value, depth: u32) -> Option<Spelling> {
        let Scope { program, func } = self.scope;
        // Selectors and indices go through a pointer by themselves.
        let holder = |it: &mut Self, holder: Value| match func.op(holder) {
            Op::Extract(part::DATA)
                if matches!(func.ty(func.arg(holder, 0)), Ty::Slice | Ty::Str) =>
            {
                Some(it.spell(func.arg(holder, 0), depth))
            }
            Op::FieldAddr { .. } | Op::ElemAddr(_) | Op::Global(_)
                if it.variable(holder).is_none() =>
            {
                it.place(holder, depth)
            }
            _ => Some(it.spell(holder, depth)),
        };
        let text = match func.op(address) {
            Op::Global(id) => {
                let (package, name) =
                    without_folders(&program.globals[id].name).rsplit_once('.')?;
                let is_own = without_folders(&func.name).split('.').next() == Some(package);
                let is_plain = is_identifier(name) && is_identifier(package);
                let is_variable = is_plain && !program.globals[id].constant;
                is_variable
                    .then(|| if is_own { name.into() } else { format!("{package}.{name}") })?
            }
            Op::FieldAddr { ty, field } => {
                let whole = holder(self, func.arg(address, 0))?.at(Level::Primary);
                format!("{whole}.{}", self.field(ty, field)?)
            }
            Op::ElemAddr(_) => {
                let whole = holder(self, func.arg(address, 0))?.at(Level::Primary);
                format!(
                    "{whole}[{}]",
                    self.spell(self.unconverted(func.arg(address, 1)), depth).text
                )
            }
            _ => return None,
        };
        Some(Spelling::primary(text))
    }

    fn field(&self, ty: ir::TypeId, index: u32) -> Option<&'a str> {
        let TypeKind::Struct(fields) = self.scope.program.types.kind(ty) else { return None };
        Some(&*fields[index as usize].name.text).filter(|name| is_identifier(name))
    }

    /// Gives a value a spelling, or a new name if another value has that one.
    fn take(&mut self, value: Value, spelling: Spelling) -> Spelling {
        if self.is_taken(&spelling.text) {
            let stem = spelling.text.rsplit('.').next().filter(|stem| is_identifier(stem));
            let meaning =
                format!("`{}` at another time{}", spelling.text, self.line(value, ", from"));
            return self.define(value, stem.unwrap_or("n"), &meaning);
        }
        self.names.push((value, spelling.clone()));
        spelling
    }

    fn invent(&mut self, value: Value) -> Spelling {
        let func = self.scope.func;
        let source = match func.op(value) {
            Op::Extract(_) if func.op(func.arg(value, 0)).is_call() => func.arg(value, 0),
            _ => value,
        };
        let meaning = match self.scope.quote(source).filter(|_| func.op(source) != Op::Param) {
            Some(text) if func.op(source).is_call() => format!("what `{text}` gives"),
            Some(text) => format!("computed in `{text}`"),
            None => format!("a value with no name{}", self.line(value, " on")),
        };
        let stem = match func.ty(value) {
            Ty::Int(_) => "n",
            Ty::Slice | Ty::Str => "s",
            _ => "p",
        };
        self.define(value, stem, &meaning)
    }

    /// The name is one that the function's source does not have.
    fn define(&mut self, value: Value, stem: &str, meaning: &str) -> Spelling {
        let source = self.scope.program.sources.text(self.scope.func.span);
        let mut names = (1..).map(|number| format!("{stem}_{number}"));
        let name = names.find(|name| !self.is_taken(name) && !source.contains(name.as_str()));
        let name = Spelling::primary(name.expect("there is no end to them"));
        self.untold.push(format!("`{}` is {meaning}", name.text));
        self.names.push((value, name.clone()));
        name
    }

    fn is_taken(&self, text: &str) -> bool {
        self.names.iter().any(|(_, name)| name.text == text)
    }

    fn line(&self, value: Value, opening: &str) -> String {
        let position = self.scope.func.position(value);
        let Some(at) = self.scope.program.sources.locate(position.point) else {
            return String::new();
        };
        let callee = position.inlined.map(|site| self.scope.program.short_name(site.callee));
        let within = callee.map_or(String::new(), |callee| format!(" in `{callee}`"));
        format!("{opening} line {}{within}", at.line)
    }
}

fn prefix_level(text: &str) -> Level {
    if text.starts_with('*') { Level::Prefix } else { Level::Primary }
}

fn is_identifier(text: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    text != "_"
        && text.chars().all(is_letter)
        && text.starts_with(|first: char| !first.is_numeric())
}
