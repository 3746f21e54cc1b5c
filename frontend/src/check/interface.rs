//! Interface types, and the unions within them.

use ir::Span;
use rustc_hash::FxHashMap;

use super::Checker;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, InterfaceElement, UnaryOp};
use crate::types::{Interface, MemberName, Method, Term, TypeId, TypeKind};

/// A union has at most this many terms, as under Go's compiler.
const MAX_TERMS: usize = 100;

impl<'a> Checker<'a> {
    pub(super) fn interface_type(&mut self, elements: &'a [InterfaceElement]) -> TypeKind<'a> {
        let (mut methods, mut embedded) = (Vec::new(), Vec::new());
        for element in elements {
            match element {
                InterfaceElement::Method { name, .. } if name.name.is_blank() => {
                    report!(self, name, "methods must have a unique non-blank name");
                }
                InterfaceElement::Method { name, signature } => {
                    let signature = self.function_type(signature);
                    let method = Method {
                        name: MemberName::new(name.name, self.cx.site.package),
                        signature,
                    };
                    methods.push((name.span, method));
                }
                InterfaceElement::Embedded(expr) => {
                    embedded.push((expr.span, self.constraint_element(expr)));
                }
            }
        }
        let is_usable = |&(_, ty): &(Span, TypeId)| !self.types.is_param(ty);
        let interface = Interface {
            methods: self.types.list(&Vec::from_iter(methods.iter().map(|it| it.1))),
            embedded: self
                .types
                .list(&Vec::from_iter(embedded.iter().copied().filter(is_usable).map(|it| it.1))),
            ..Interface::default()
        };
        self.postpone(move |checker| checker.check_elements(&methods, &embedded));
        TypeKind::Interface(interface)
    }

    /// Spec, "Embedded interfaces": methods with the same name must have identical signatures.
    fn check_elements(
        &mut self,
        own: &[(Span, Method)],
        embedded: &[(Span, TypeId)],
    ) -> Option<()> {
        let mut seen: FxHashMap<MemberName, (Span, TypeId)> = FxHashMap::default();
        let mut all = own.to_vec();
        for &(span, ty) in embedded {
            if self.types.is_param(ty) {
                report!(self, span, "term cannot be a type parameter");
            } else if self.types.is_interface(ty) {
                all.extend(self.types.type_set(ty).methods.iter().map(|&method| (span, method)));
            } else if !self.types.is_invalid(ty) {
                self.require_version(
                    span,
                    18,
                    &message!(self, "embedding non-interface type {}", ty),
                );
            }
        }
        for (index, (span, Method { name, signature })) in all.into_iter().enumerate() {
            let (first_span, first) = *seen.entry(name).or_insert((span, signature));
            let may_repeat = index >= own.len() && self.allows(14);
            if first_span != span && !(may_repeat && self.types.identical(first, signature)) {
                let note = format!("other declaration of method {}", name.name);
                self.report_with_note(
                    span,
                    format!("duplicate method {}", name.name),
                    first_span,
                    note,
                );
            }
        }
        Some(())
    }

    /// A type, or a union such as `~int | string`.
    pub(super) fn constraint_element(&mut self, expr: &'a Expr) -> TypeId {
        let (mut written, mut rest) = (Vec::new(), expr);
        while let ExprKind::Binary { op: BinaryOp::Or, left, right, .. } = &rest.kind {
            written.push(&**right);
            rest = left;
        }
        written.push(rest);
        written.reverse();
        let terms: Vec<Term> = written.iter().map(|term| self.term(term)).collect();
        if let [Term { tilde: false, ty }] = terms[..] {
            return ty;
        }
        if let Some(extra) = written.get(MAX_TERMS) {
            report!(self, extra, "cannot handle more than {MAX_TERMS} union terms");
            return TypeId::INVALID;
        }
        if let Some(index) = terms.iter().position(|term| self.types.is_param(term.ty)) {
            report!(self, written[index], "term cannot be a type parameter");
            return TypeId::INVALID;
        }
        let terms = self.types.list(&terms);
        for (index, term) in written.into_iter().enumerate() {
            self.postpone(move |checker| {
                checker.check_term(term.span, terms[index], &terms[..index])
            });
        }
        self.types.intern(TypeKind::Union(terms))
    }

    fn term(&mut self, expr: &'a Expr) -> Term {
        match &expr.kind {
            ExprKind::Unary { op: UnaryOp::Tilde, operand } => {
                Term { tilde: true, ty: self.type_expr(operand) }
            }
            _ => Term { tilde: false, ty: self.type_expr(expr) },
        }
    }

    /// Spec, "General interfaces": the restrictions on the terms of a union.
    fn check_term(&mut self, span: Span, term: Term, earlier: &[Term]) -> Option<()> {
        let (types, ty) = (self.types, term.ty);
        let underlying = Some(types.underlying(ty)).filter(|&it| it != TypeId::INVALID)?;
        if types.is_interface(ty) {
            let set = types.type_set(ty);
            if term.tilde {
                bail!(self, span, "invalid use of ~ ({} is an interface)", ty);
            } else if !set.methods.is_empty() {
                bail!(self, span, "cannot use {0} in union ({0} contains methods)", ty);
            } else if ty == types.predeclared.comparable {
                bail!(self, span, "cannot use comparable in union");
            } else if set.comparable {
                bail!(self, span, "cannot use {0} in union ({0} embeds comparable)", ty);
            }
            return Some(());
        }
        if term.tilde && !types.identical(underlying, ty) {
            bail!(self, span, "invalid use of ~ (underlying type of {} is {})", ty, underlying);
        }
        let overlaps =
            |other: &&Term| types.term_covers(term, **other) || types.term_covers(**other, term);
        let other = earlier.iter().find(overlaps)?;
        let [this, other] =
            [term, *other].map(|term| types.intern(TypeKind::Union(types.list(&[term]))));
        bail!(self, span, "overlapping terms {} and {}", this, other)
    }
}
