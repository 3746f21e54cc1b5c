//! Steps that keep a compiler from knowing the input of a call.

use frontend::syntax::ast::{DeclKind, Expr, ExprKind, FuncDecl, Ident};
use ir::{Op, Span, Ty, Value};
use why::Cause;

use super::{Draft, Site};

impl<'a> Draft<'a> {
    /// A constant beside a varying argument is as a real caller would write it, and stays.
    pub(super) fn hide_constants(&mut self, site: Site<'a>) -> Option<()> {
        let Some((callee, args)) = site.call() else { return Some(()) };
        let constants: Vec<Option<Value>> = args.iter().map(|arg| site.constant(arg)).collect();
        if site.cause != Cause::Constant && constants.contains(&None) {
            return Some(());
        }
        for (index, (arg, constant)) in args.iter().zip(constants).enumerate() {
            let Some(constant) = constant else { continue };
            // For a local variable, it is the constant that it starts with.
            let written = site.func.position(constant).span;
            let span = if arg.span.contains(written) { arg.span } else { written };
            let ending = match self.parameter(site, index).and_then(|it| it.0) {
                Some(parameter) if args.len() > 1 => capitalized(parameter.name.as_str()),
                _ => "Input".into(),
            };
            let name = self.name(&stem(self.text(callee.span)), &ending, span);
            let ty = self
                .parameter_type(site, index, constant)
                .map_or(String::new(), |ty| format!(" {ty}"));
            let why = format!("// {name} is a variable, so that the compiler cannot fold it.");
            self.declare(site, &format!("{why}\nvar {name}{ty} = {}", self.text(span)))?;
            self.require(super::Edit { span, text: name });
        }
        Some(())
    }

    /// The declaration of what a site calls, if it is in the same package and is not generic.
    pub(super) fn callee(&self, site: Site<'a>) -> Option<&'a FuncDecl> {
        let Op::Call(callee) = site.func.op(site.value) else { return None };
        let span = self.program.funcs[callee].span;
        let package =
            self.files.iter().filter(|(file, _)| file.package.name == site.file.package.name);
        let mut decls = package.flat_map(|(file, _)| &file.decls);
        match &decls.find(|decl| decl.span.contains(span) && span != Span::NONE)?.kind {
            DeclKind::Func(func) if func.type_params.is_empty() => Some(func),
            _ => None,
        }
    }

    /// The name and type of a parameter.
    fn parameter(&self, site: Site<'a>, index: usize) -> Option<(Option<&'a Ident>, &'a Expr)> {
        let func = self.callee(site)?;
        let fields = func.signature.params.iter();
        let mut each = fields
            .flat_map(|it| (0..it.names.len().max(1)).map(move |at| (it.names.get(at), &it.ty)));
        each.nth(index)
    }

    /// The type as the callee declares it, or else as the constant has it. A string needs none.
    fn parameter_type(&self, site: Site<'a>, index: usize, constant: Value) -> Option<String> {
        let declared = || Some(self.text(self.parameter(site, index)?.1.span).to_owned());
        let represented = || match site.func.ty(constant) {
            Ty::Int(int) if Ty::Int(int) != Ty::INT => {
                Some(format!("{}int{}", if int.is_signed() { "" } else { "u" }, int.bits()))
            }
            Ty::F32 => Some("float32".into()),
            Ty::F64 => Some("float64".into()),
            _ => None,
        };
        declared()
            .or_else(represented)
            .filter(|ty| !["string", "int", "bool"].contains(&ty.as_str()))
    }
}

impl<'a> Site<'a> {
    fn call(self) -> Option<(&'a Expr, &'a [Expr])> {
        let ExprKind::Call { callee, args, .. } = &self.expression()?.kind else { return None };
        Some((callee, args))
    }

    /// The value of an argument, if it is a constant or a variable that holds one.
    fn constant(self, arg: &Expr) -> Option<Value> {
        let func = self.func;
        let bare =
            |value: Value| if func.op(value) == Op::Opaque { func.arg(value, 0) } else { value };
        func.args(self.value).map(bare).find(|&value| {
            matches!(func.op(value), Op::Const(_) | Op::String(_))
                && func.ty(value) != Ty::Ptr
                && (arg.span.contains(func.position(value).span)
                    || func.variable(value).is_some_and(|it| {
                        self.file.source.slice(it) == self.file.source.slice(arg.span)
                    }))
        })
    }
}

fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `trim` for `strings.Trim`.
pub(super) fn stem(callee: &str) -> String {
    let name = callee.split('[').next().and_then(|it| it.rsplit('.').next()).unwrap_or(callee);
    let mut letters = name.chars().filter(|letter| letter.is_alphanumeric());
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
