//! Type expressions, other than interfaces and instances.

use ir::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::operand::Operand;
use super::{Checker, Mode};
use crate::syntax::ast::{self, Expr, ExprKind, Ident, Name};
use crate::types::{
    Basic, Class, Field, MAX_TYPE_SIZE, MemberName, ObjectKind, Signature, TypeId, TypeKind,
};

/// The size of a channel's elements stays below this, as under Go's compiler.
const MAX_CHANNEL_ELEMENT: u64 = 1 << 16;

impl<'a> Checker<'a> {
    /// The type that `expr` denotes. It is [`TypeId::INVALID`] after an error.
    pub(super) fn type_expr(&mut self, expr: &'a Expr) -> TypeId {
        let operand = self.generic_type(expr).and_then(|operand| self.not_generic(operand));
        operand.map_or(TypeId::INVALID, |operand| operand.ty)
    }

    /// A type that may still lack its type arguments.
    pub(super) fn generic_type(&mut self, expr: &'a Expr) -> Option<Operand<'a>> {
        if let ExprKind::Name(name) = expr.kind
            && let Some(id) = self.find_name(name)
            && !matches!(self.object(id).kind, ObjectKind::Type(_) | ObjectKind::Package(_))
        {
            self.node(expr.id).visited = true;
            self.update_local(id, |local| local.used = true);
            bail!(self, expr, "{name} is not a type");
        }
        let operand = match &expr.kind {
            ExprKind::Star(target) => {
                let target = self.variable_type(target);
                self.node(expr.id).visited = true;
                let pointer = Operand::new(expr, Mode::Type, self.types.pointer(target));
                self.record(&pointer);
                Some(pointer).filter(|_| target != TypeId::INVALID)?
            }
            _ => self.operand(expr)?,
        };
        match operand.mode {
            Mode::Type => Some(operand),
            Mode::NoValue => bail!(self, expr, "{} used as type", operand),
            _ => bail!(self, expr, "{} is not a type", expr),
        }
    }

    /// A type that values can have, which a constraint is not.
    pub(super) fn variable_type(&mut self, expr: &'a Expr) -> TypeId {
        let ty = self.type_expr(expr);
        self.forbid_constraint(expr.span, ty);
        ty
    }

    pub(super) fn forbid_constraint(&mut self, span: Span, ty: TypeId) {
        if !self.types.is_interface(ty) && self.types.is_complete(ty) {
            return;
        }
        self.postpone(move |checker| {
            let set = Some(checker.types.type_set(ty)).filter(|set| !set.is_basic())?;
            let why = if set.comparable {
                "is (or embeds) comparable"
            } else {
                "contains type constraints"
            };
            bail!(
                checker,
                span,
                "cannot use type {} outside a type constraint: interface {why}",
                ty
            )
        });
    }

    /// The type of a literal that can be nothing but a type.
    pub(super) fn type_literal(&mut self, expr: &'a Expr) -> Option<TypeId> {
        let span = expr.span;
        let kind = match &expr.kind {
            ExprKind::ArrayType { len: None, element } => {
                self.variable_type(element);
                bail!(self, expr, "invalid use of [...] array (outside a composite literal)")
            }
            ExprKind::ArrayType { len: Some(len), element } => {
                let (len, element) = (self.array_length(len), self.variable_type(element));
                TypeKind::Array { len: len?, element }
            }
            ExprKind::SliceType(element) | ExprKind::Ellipsis(element) => {
                TypeKind::Slice(self.variable_type(element))
            }
            ExprKind::StructType(fields) => self.struct_type(fields),
            ExprKind::InterfaceType(elements) => self.interface_type(elements),
            ExprKind::FuncType(signature) => return Some(self.function_type(signature)),
            ExprKind::MapType { key: written, value } => {
                let (key, value) = (self.variable_type(written), self.variable_type(value));
                self.postpone(move |checker| checker.check_map_key(written.span, key));
                TypeKind::Map { key, value }
            }
            ExprKind::ChanType { direction, element } => {
                let element = self.variable_type(element);
                self.postpone(move |checker| {
                    checker.types.layout(element).filter(|it| it.size >= MAX_CHANNEL_ELEMENT)?;
                    checker.report_late(span, "channel element type too large (>64kB)");
                    None
                });
                TypeKind::Chan { direction: *direction, element }
            }
            _ => bail!(self, expr, "{} is not a type", expr),
        };
        let ty = self.types.intern(kind);
        if let TypeKind::Array { .. } | TypeKind::Struct(_) = kind {
            self.limit_size(span, ty);
        }
        Some(ty)
    }

    /// Blames only the innermost type that is too large.
    pub(super) fn limit_size(&mut self, span: Span, ty: TypeId) {
        self.postpone(move |checker| {
            let is_huge = |ty| checker.types.layout(ty).is_some_and(|it| it.size >= MAX_TYPE_SIZE);
            let mut is_innermost = is_huge(ty);
            checker
                .types
                .kind(ty)
                .for_each_part(|part| is_innermost = is_innermost && !is_huge(part));
            if is_innermost {
                checker.report_late(span, message!(checker, "type {} is too large", ty));
            }
            Some(())
        });
    }

    fn check_map_key(&mut self, span: Span, key: TypeId) -> Option<()> {
        if !self.types.is_comparable(key) {
            let why =
                if self.types.is_param(key) { " (missing comparable constraint)" } else { "" };
            bail!(self, span, "invalid map key type {}{why}", key);
        }
        Some(())
    }

    fn array_length(&mut self, expr: &'a Expr) -> Option<u64> {
        if let ExprKind::Name(name) = expr.kind {
            match self.find_name(name).map(|id| (id, &self.objects[id.index()].kind)) {
                Some((_, ObjectKind::Const(_) | ObjectKind::Iota)) => {}
                Some((id, _)) => {
                    self.node(expr.id).visited = true;
                    self.update_local(id, |local| local.used = true);
                    bail!(self, expr, "invalid array length {name}")
                }
                None => {
                    self.node(expr.id).visited = true;
                    bail!(self, expr, "undefined array length {name} or missing type constraint")
                }
            }
        }
        let in_alias = std::mem::take(&mut self.cx.in_alias);
        let operand = self.value(expr);
        self.cx.in_alias = in_alias;
        let operand = operand?;
        let Some(value) = &operand.value else {
            bail!(self, expr, "array length {} must be constant", operand)
        };
        let is_integer = self.types.is(operand.ty, Class::INTEGER);
        match Basic::Int.represent(value).ok().and_then(|len| u64::try_from(len.to_i128()?).ok()) {
            Some(len) if is_integer || operand.ty.is_untyped() => Some(len),
            _ if is_integer => bail!(self, expr, "invalid array length {}", operand),
            _ => bail!(self, expr, "array length {} must be integer", operand),
        }
    }

    fn struct_type(&mut self, written: &'a [ast::Field]) -> TypeKind<'a> {
        let mut fields = Vec::with_capacity(written.len());
        let mut seen: FxHashMap<Name, Span> = FxHashMap::default();
        for field in written {
            let ty = self.variable_type(&field.ty);
            let (embedded, tag) =
                (field.names.is_empty(), field.tag.as_deref().unwrap_or_default());
            let implied = embedded.then(|| embedded_name(&field.ty)).flatten();
            for &name in field.names.iter().chain(&implied) {
                if !self.cx.site.is_trusted
                    && !name.name.is_blank()
                    && let Some(other) = seen.insert(name.name, name.span)
                {
                    self.report_redeclared(name, other, "");
                    continue;
                }
                let name = MemberName::new(name.name, self.cx.site.package);
                fields.push(Field { name, ty, embedded, tag });
            }
            if embedded {
                self.postpone(move |checker| checker.check_embedded(field.ty.span, ty));
            }
        }
        TypeKind::Struct(self.types.list(&fields))
    }

    /// Spec, "Struct types": what `T` may be in an embedded `T` or `*T`.
    fn check_embedded(&mut self, span: Span, ty: TypeId) -> Option<()> {
        let (base, is_pointer) = match self.types.kind(ty) {
            TypeKind::Pointer(target) => (target, true),
            _ => (ty, false),
        };
        let what = match self.types.shape(base) {
            TypeKind::Basic(Basic::UnsafePointer) => "unsafe.Pointer",
            TypeKind::Pointer(_) => "a pointer",
            TypeKind::Param(_) => "a (pointer to a) type parameter",
            TypeKind::Interface(_) if is_pointer => "a pointer to an interface",
            _ => return Some(()),
        };
        bail!(self, span, "embedded field type cannot be {what}")
    }

    /// The type of a signature that has no body, whose names must still differ.
    pub(super) fn function_type(&mut self, signature: &'a ast::Signature) -> TypeId {
        if !self.cx.site.is_trusted {
            let mut seen: FxHashMap<Name, Span> = FxHashMap::default();
            let fields = signature.params.iter().chain(&signature.results);
            for &name in fields.flat_map(|field| &field.names).filter(|it| !it.name.is_blank()) {
                if let Some(other) = seen.insert(name.name, name.span) {
                    self.report_redeclared(name, other, " in this block");
                }
            }
        }
        self.signature_type(signature)
    }

    pub(super) fn signature_type(&mut self, signature: &'a ast::Signature) -> TypeId {
        let mut names: SmallVec<[Option<Name>; 8]> = SmallVec::new();
        let [params, results] = [&signature.params, &signature.results].map(|fields| {
            let mut types: SmallVec<[TypeId; 8]> = SmallVec::new();
            for field in fields {
                let ty = self.variable_type(&field.ty);
                types.extend(std::iter::repeat_n(ty, field.names.len().max(1)));
                names.extend(field.names.iter().map(|name| Some(name.name)));
                names.extend(field.names.is_empty().then_some(None));
            }
            self.types.list(&types)
        });
        let last = signature.params.last();
        let variadic = last.is_some_and(|last| matches!(last.ty.kind, ExprKind::Ellipsis(_)));
        let names = if names.iter().any(Option::is_some) { self.types.list(&names) } else { &[] };
        self.types.intern(TypeKind::Func(Signature { params, results, variadic, names }))
    }
}

fn embedded_name(ty: &Expr) -> Option<Ident> {
    match &ty.kind {
        ExprKind::Star(inner) | ExprKind::Index { base: inner, .. } => embedded_name(inner),
        ExprKind::Selector { member, .. } => Some(*member),
        _ => ty.as_ident(),
    }
}
