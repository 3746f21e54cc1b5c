//! Writes programs, functions and single instructions.

use rustc_hash::FxHashMap;

use super::mentions::Mentions;
use super::print_type::{labels, member};
use super::{MAGIC, SLICE_PARTS, VERSION, lexer};
use crate::eval::Scalar;
use crate::{
    Address, Block, Cfg, EdgeId, FuncId, Function, Global, Immediate, Linkage, Op, Program, Ty,
    TypeId, Value,
};

pub struct Printer<'a> {
    pub(super) program: &'a Program,
    pub(super) labels: FxHashMap<TypeId, String>,
}

pub(super) fn commas(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program) -> Printer<'a> {
        Printer { program, labels: labels(&program.types) }
    }

    /// The whole program, as a file that `parse` reads.
    pub fn program(&self) -> String {
        self.file(None, |_| true)
    }

    /// Such a file of some functions, which are sorted, and of just the declarations that they need.
    pub fn excerpt(&self, shown: &[FuncId]) -> String {
        self.file(Some(&Mentions::of(self.program, shown)), |id| shown.binary_search(&id).is_ok())
    }

    fn file(&self, only: Option<&Mentions>, shown: impl Fn(FuncId) -> bool) -> String {
        let program = self.program;
        let types =
            || program.types.ids().filter(|&ty| only.is_none_or(|it| it.types.contains(ty)));
        let mut lines = vec![format!("{MAGIC} {VERSION}")];
        lines.extend(
            program
                .entry
                .filter(|&entry| shown(entry))
                .map(|entry| format!("entry {}", self.func_name(entry))),
        );
        lines.extend(types().filter_map(|ty| self.type_declaration(ty)));
        let mut methods: Vec<_> = types().flat_map(|ty| self.methods(ty)).collect();
        methods.sort();
        lines.extend(methods);
        let known = |(name, ty): &(String, _)| {
            format!("runtime_type {} = {}", lexer::name(name), self.go_type(*ty))
        };
        lines.extend(program.runtime_types.iter().filter(|_| only.is_none()).map(known));
        let globals =
            program.globals.iter().filter(|&(id, _)| only.is_none_or(|it| it.globals.contains(id)));
        lines.extend(globals.map(|(_, global)| self.global(global)));
        for (id, func) in
            program.funcs.iter().filter(|&(id, _)| only.is_none_or(|it| it.funcs.contains(id)))
        {
            lines.push(if func.has_body() && shown(id) {
                format!("\n{}", self.function(func))
            } else {
                self.header(func, None)
            });
        }
        lines.join("\n") + "\n"
    }

    /// A function with a body, with its reachable blocks first. Comments give source lines.
    pub fn function(&self, func: &Function) -> String {
        let cfg = Cfg::new(func);
        let unreachable = func.blocks().filter(|&block| !cfg.is_reachable(block));
        let mut text = self.header(func, Some(func.params(Function::ENTRY))) + " {\n";
        for block in cfg.order().iter().copied().chain(unreachable) {
            text += &self.block_header(func, block);
            text += if cfg.is_reachable(block) { "\n" } else { "  ; unreachable\n" };
            for inst in func.insts(block) {
                text += &match (self.inst(func, inst), self.comment(func, inst)) {
                    (inst, None) => format!("    {inst}\n"),
                    (inst, Some(comment)) => format!("    {inst:52} ; {comment}\n"),
                };
            }
        }
        text + "}"
    }

    pub fn block_header(&self, func: &Function, block: Block) -> String {
        let cold = if func.is_cold(block) { " cold" } else { "" };
        match func.params(block) {
            params if params.is_empty() || block == Function::ENTRY => format!("{block}:{cold}"),
            params => format!("{block}({}):{cold}", self.params(func, params)),
        }
    }

    /// `v3: i64 = sub v1, v2`, or `v4 = check.bounds v3, v1` for one with no result.
    pub fn inst(&self, func: &Function, inst: Value) -> String {
        match func.ty(inst) {
            Ty::Void => format!("{inst} = {}", self.operation(func, inst)),
            ty => format!("{inst}: {} = {}", self.ty(ty), self.operation(func, inst)),
        }
    }

    /// What follows the `=` of an instruction.
    pub fn operation(&self, func: &Function, inst: Value) -> String {
        let op = func.op(inst);
        let mut args: Vec<String> = func.args(inst).map(|arg| arg.to_string()).collect();
        if let Some(block) = func.block_of(inst).filter(|_| op.is_terminator()) {
            args.extend(func.edges(block).map(|edge| self.edge(func, edge)));
        }
        let (name, args) = (op.name(), args.join(", "));
        let immediates = self.immediates(op, func.ty(inst)).join(", ");
        let text = match op {
            Op::Extract(part @ 0..3)
                if matches!(func.ty(func.arg(inst, 0)), Ty::Str | Ty::Slice) =>
            {
                format!("{} {args}", SLICE_PARTS[part as usize])
            }
            Op::Call(_) => format!("{name} {immediates}({args})"),
            Op::Const(_) | Op::String(_) | Op::Global(_) => format!("{name} {immediates}"),
            _ if immediates.is_empty() => format!("{name} {args}"),
            _ => format!("{name}[{immediates}] {args}"),
        };
        text.trim_end().to_string()
    }

    /// The immediates of an operation whose result has the type `ty`.
    pub fn immediates(&self, mut op: Op, ty: Ty) -> Vec<String> {
        let text = |immediate| match immediate {
            Immediate::Bits(bits) => Some(constant(Scalar { ty: ty.lane(), bits: *bits })),
            Immediate::Number(number) => Some(number.to_string()),
            Immediate::Flag(name, set) => set.then(|| name.to_string()),
            Immediate::Type(ty) => Some(self.go_type(*ty)),
            Immediate::Func(id) => Some(self.func_name(*id)),
            Immediate::Global(id) => Some(lexer::name(&self.program.globals[*id].name)),
            Immediate::String(id) => Some(lexer::quote(self.program.string(*id))),
            Immediate::Check(check) => Some(check.name().to_string()),
        };
        op.immediates().into_iter().filter_map(text).collect()
    }

    pub fn ty(&self, ty: Ty) -> String {
        self.program.types.display_ty(ty)
    }

    fn edge(&self, func: &Function, edge: EdgeId) -> String {
        match commas(func.edge_args(edge)) {
            none if none.is_empty() => func.target(edge).to_string(),
            args => format!("{}({args})", func.target(edge)),
        }
    }

    fn params(&self, func: &Function, params: &[Value]) -> String {
        commas(params.iter().map(|&param| format!("{param}: {}", self.ty(func.ty(param)))))
    }

    /// The variable that holds a value, and its line with those of the calls that it came through.
    fn comment(&self, func: &Function, inst: Value) -> Option<String> {
        let sources = &self.program.sources;
        let places =
            func.positions().stack(func.pos(inst)).filter_map(|at| sources.locate(at.point));
        let places: Vec<String> = places
            .filter(|place| !place.file.ends_with(".ssa"))
            .map(|place| format!("{}:{}", place.file.rsplit('/').next().unwrap_or(""), place.line))
            .collect();
        let variable =
            func.variable(inst).map_or(String::new(), |name| format!(" {}", sources.text(name)));
        (!places.is_empty()).then(|| places.join(" < ") + &variable)
    }

    fn header(&self, func: &Function, params: Option<&[Value]>) -> String {
        let tys = |tys: &[Ty]| commas(tys.iter().map(|&ty| self.ty(ty)));
        let params =
            params.map_or_else(|| tys(&func.signature.params), |all| self.params(func, all));
        let mut text = format!("func {}({params})", lexer::name(&func.name));
        if !func.signature.results.is_empty() {
            text += &format!(" -> {}", tys(&func.signature.results));
        }
        let mut attributes = func.attributes;
        for (name, _) in attributes.flags().into_iter().filter(|(_, set)| **set) {
            text += &format!(" {name}");
        }
        if let Linkage::Missing(Some(feature)) = &func.linkage {
            text += &format!(" needs {}", lexer::name(feature));
        }
        if let Linkage::Runtime(symbol) = &func.linkage {
            text += &format!(" runtime {}", lexer::name(symbol));
        }
        text
    }

    fn func_name(&self, id: FuncId) -> String {
        lexer::name(&self.program.funcs[id].name)
    }

    fn type_declaration(&self, ty: TypeId) -> Option<String> {
        let types = &self.program.types;
        let name = types.name(ty)?;
        let package = match name.package_path.rsplit('/').next() {
            Some(last) if last == &*name.package_name => String::new(),
            _ => format!(" package {}", lexer::name(&name.package_name)),
        };
        Some(format!("type {}{package} = {}", self.labels[&ty], self.go_type(types.underlying(ty))))
    }

    fn methods(&self, receiver: TypeId) -> impl Iterator<Item = String> {
        self.program.types.methods(receiver).iter().map(move |method| {
            let code = method.code.map_or(String::new(), |id| format!(" = {}", self.func_name(id)));
            let (receiver, ty) = (self.go_type(receiver), self.go_type(method.ty));
            format!("method {receiver}: {} {ty}{code}", member(&method.name))
        })
    }

    fn global(&self, global: &Global) -> String {
        let keyword = if global.constant { "const" } else { "var" };
        let mut text =
            format!("{keyword} {}: {}", lexer::name(&global.name), self.go_type(global.ty));
        if !global.data.bytes.is_empty() {
            text += &format!(" = {}", lexer::quote(&global.data.bytes));
        }
        for &(offset, address) in &global.data.addresses {
            text += &format!(", {offset}: {}", self.address(address));
        }
        text
    }

    fn address(&self, address: Address) -> String {
        match address {
            Address::Global { global, offset } => {
                format!("global {} + {offset}", lexer::name(&self.program.globals[global].name))
            }
            Address::Bytes(id) => format!("string {}", lexer::quote(self.program.string(id))),
            Address::Code(id) => format!("code {}", self.func_name(id)),
            Address::Closure(id) => format!("closure {}", self.func_name(id)),
            Address::TypeWord { concrete, interface } => {
                format!("type_word {}, {}", self.go_type(concrete), self.go_type(interface))
            }
        }
    }
}

fn constant(scalar: Scalar) -> String {
    match (scalar.ty, scalar.int(), scalar.float()) {
        (Ty::Bool, ..) => (scalar.bits != 0).to_string(),
        (Ty::Ptr, ..) if scalar.bits == 0 => "nil".into(),
        (_, Some(int), _) => int.to_string(),
        (Ty::F32, _, Some(float)) if !float.is_nan() => format!("{:?}", float as f32),
        (_, _, Some(float)) if !float.is_nan() => format!("{float:?}"),
        _ => format!("{:#x}", scalar.bits),
    }
}
