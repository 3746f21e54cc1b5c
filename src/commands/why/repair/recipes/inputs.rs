//! Steps that keep a compiler from knowing the input of a call.

use frontend::load::GoVersion;
use frontend::syntax::ast::{DeclKind, Expr, ExprKind};
use ir::{Op, Span, Ty, Value};
use why::Cause;

use super::{Draft, Site};
use crate::commands::why::repair::edit::Edit;

const HAS_GENERICS: GoVersion = GoVersion(18);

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
            let name = self.name(&format!("{}Input", stem(self.text(callee.span))), arg.span);
            let ty = self
                .parameter_type(site, index, constant)
                .map_or(String::new(), |ty| format!(" {ty}"));
            let why = format!("// {name} is a variable, so that the compiler cannot fold it.");
            self.declare(site, &format!("{why}\nvar {name}{ty} = {}", self.text(arg.span)))?;
            self.replace(arg.span, name);
        }
        Some(())
    }

    pub(super) fn hide_inputs(&mut self, site: Site<'a>) -> Option<()> {
        let inputs: Vec<&Expr> = match &site.expression()?.kind {
            ExprKind::Call { callee, args, .. } => match &callee.kind {
                ExprKind::Selector { base, .. } if args.is_empty() => vec![base],
                _ => args.iter().collect(),
            },
            ExprKind::Binary { left, right, .. } => vec![left, right],
            _ => return None,
        };
        let (constant, varying): (Vec<&Expr>, Vec<&Expr>) =
            inputs.iter().partition(|it| is_literal(it));
        if varying.is_empty() && !constant.is_empty() {
            return self.hide_constants(site);
        }
        // The package's first test file gets the one declaration.
        let is_sibling = |file: &&frontend::syntax::ast::File| {
            file.package.name == site.file.package.name && file.source.name.ends_with("_test.go")
        };
        let home = self
            .files
            .iter()
            .map(|(file, _)| file)
            .find(is_sibling)
            .filter(|_| site.version >= HAS_GENERICS)?;
        let name = self.name("opaque", home.package.span);
        let text = format!(
            "\n\n// {name} returns v, and keeps the compiler from knowing it.\n//\n//go:noinline\n\
             func {name}[T any](v T) T {{ return v }}"
        );
        self.require(Edit::insert(
            home.source.base + home.source.text.trim_end().len() as u32,
            text,
        ));
        varying.iter().for_each(|input| self.wrap(input.span, &name));
        Some(())
    }

    pub(super) fn call_indirectly(&mut self, site: Site<'a>) -> Option<()> {
        let (callee, _) = site.call()?;
        let text = self.text(callee.span);
        let name = self.name(&format!("{}Func", stem(text)), callee.span);
        let why =
            format!("// {name} is a variable, so that the compiler cannot look into its calls.");
        self.declare(site, &format!("{why}\nvar {name} = {text}"))?;
        self.replace(callee.span, name);
        Some(())
    }

    /// The type as the callee declares it, or else as the constant has it. A string needs none.
    fn parameter_type(&self, site: Site<'a>, index: usize, constant: Value) -> Option<String> {
        let declared = || {
            let Op::Call(callee) = site.func.op(site.value) else { return None };
            let span = self.program.funcs[callee].span;
            let package =
                self.files.iter().filter(|(file, _)| file.package.name == site.file.package.name);
            let decl = package
                .flat_map(|(file, _)| &file.decls)
                .find(|decl| decl.span.contains(span) && span != Span::NONE)?;
            let DeclKind::Func(func) = &decl.kind else { return None };
            let mut types = func
                .signature
                .params
                .iter()
                .flat_map(|it| std::iter::repeat_n(&it.ty, it.names.len().max(1)));
            types
                .nth(index)
                .filter(|_| func.type_params.is_empty())
                .map(|ty| self.text(ty.span).to_owned())
        };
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

    /// The value of an argument, if it is written as a constant.
    fn constant(self, arg: &Expr) -> Option<Value> {
        let func = self.func;
        let bare =
            |value: Value| if func.op(value) == Op::Opaque { func.arg(value, 0) } else { value };
        func.args(self.value).map(bare).find(|&value| {
            matches!(func.op(value), Op::Const(_) | Op::String(_))
                && func.ty(value) != Ty::Ptr
                && arg.span.contains(func.position(value).span)
        })
    }
}

fn is_literal(expr: &Expr) -> bool {
    match &expr.without_parens().kind {
        ExprKind::Unary { operand, .. } => is_literal(operand),
        ExprKind::Name(name) => *name == "nil",
        kind => matches!(kind, ExprKind::Literal(_)),
    }
}

/// `trim` for `strings.Trim`.
fn stem(callee: &str) -> String {
    let name = callee.split('[').next().and_then(|it| it.rsplit('.').next()).unwrap_or(callee);
    let mut letters = name.chars().filter(|letter| letter.is_alphanumeric());
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
