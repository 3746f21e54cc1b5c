//! Types as text, in each of the three ways that Go writes them.

use std::fmt::Write;

use super::{Field, Interface, MemberName, Named, Signature, TypeId, TypeKind, Types};
use crate::constant::quote;
use crate::load::PackageId;
use crate::syntax::ast::ChanDirection;

/// A type that shares its parts can be exponentially long. Its text is cut at about this length.
const LONGEST_MESSAGE: usize = 1000;
const LONGEST_NAME: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As it was spelled, for a message about code in this package: `struct{x []byte}`.
    Source(PackageId),
    /// As `%T` and panics show it: `struct { x []uint8; t time.Time }`.
    Reflect,
    /// As in symbols and type arguments, where different types have different text: with import
    /// paths, and with a number on a type that is defined in a function.
    Symbol,
}

impl<'a> Types<'a> {
    pub fn show(&self, ty: TypeId, style: Style) -> String {
        let ty = if let Style::Source(_) = style { ty } else { self.canonical(ty) };
        let mut printer = Printer { types: self, style, out: String::new() };
        printer.write_type(ty);
        printer.out
    }

    /// `[int,string]` as in the name of an instance, or nothing for no arguments.
    pub fn show_arguments(&self, args: &[TypeId]) -> String {
        let shown: Vec<String> = args.iter().map(|&arg| self.show(arg, Style::Symbol)).collect();
        if args.is_empty() { String::new() } else { format!("[{}]", shown.join(",")) }
    }
}

struct Printer<'t, 'a> {
    types: &'t Types<'a>,
    style: Style,
    out: String,
}

impl<'a> Printer<'_, 'a> {
    fn is_source(&self) -> bool {
        matches!(self.style, Style::Source(_))
    }

    fn write(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn write_after(&mut self, prefix: &str, ty: TypeId) {
        self.write(prefix);
        self.write_type(ty);
    }

    fn write_each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.write(if index > 0 { separator } else { "" });
            write(self, item);
        }
    }

    fn write_type(&mut self, ty: TypeId) {
        if self.out.len() > if self.is_source() { LONGEST_MESSAGE } else { LONGEST_NAME } {
            // The id keeps the names of different types different.
            let _ = write!(self.out, "…{}", ty.index());
            return;
        }
        let alias = self.types.entry(ty).alias;
        match alias.map_or(self.types.kind(ty), TypeKind::Named) {
            TypeKind::Basic(basic) => self.write(basic.name()),
            TypeKind::Pointer(target) => self.write_after("*", target),
            TypeKind::Slice(element) => self.write_after("[]", element),
            TypeKind::Array { len, element } => self.write_after(&format!("[{len}]"), element),
            TypeKind::Map { key, value } => {
                self.write_after("map[", key);
                self.write_after("]", value);
            }
            TypeKind::Chan { direction, element } => self.write_channel(direction, element),
            TypeKind::Struct(fields) => self.write_braced("struct", fields.is_empty(), |printer| {
                printer.write_each(fields, "; ", Printer::write_field);
            }),
            TypeKind::Func(signature) => {
                self.write("func");
                self.write_signature(signature);
            }
            TypeKind::Interface(interface) => self.write_interface(interface),
            TypeKind::Named(named) => self.write_named(named),
            TypeKind::Param(param) => self.write(self.types.param(param).name.as_str()),
            TypeKind::Tuple(types) => {
                self.write("(");
                self.write_each(types.iter().copied(), ", ", Printer::write_type);
                self.write(")");
            }
            TypeKind::Union(terms) => self.write_each(terms, " | ", |printer, term| {
                printer.write_after(if term.tilde { "~" } else { "" }, term.ty);
            }),
        }
    }

    fn write_channel(&mut self, direction: ChanDirection, element: TypeId) {
        let of_receivers = matches!(
            self.types.kind(element),
            TypeKind::Chan { direction: ChanDirection::Receive, .. }
        );
        let (open, close) = match direction {
            ChanDirection::Both if of_receivers => ("chan (", ")"),
            ChanDirection::Both => ("chan ", ""),
            ChanDirection::Send => ("chan<- ", ""),
            ChanDirection::Receive => ("<-chan ", ""),
        };
        self.write_after(open, element);
        self.write(close);
    }

    fn write_braced(&mut self, keyword: &str, is_empty: bool, inside: impl FnOnce(&mut Self)) {
        let (open, close) = match (self.is_source(), is_empty) {
            (true, _) => ("{", "}"),
            (false, true) => (" {", "}"),
            (false, false) => (" { ", " }"),
        };
        self.write(keyword);
        self.write(open);
        inside(self);
        self.write(close);
    }

    fn write_field(&mut self, field: &Field<'a>) {
        if !field.embedded || !self.is_source() && !self.is_named_after_type(field) {
            self.write_member(field.name, self.style == Style::Symbol);
            self.write(if field.embedded { " = " } else { " " });
        }
        self.write_type(field.ty);
        if !field.tag.is_empty() {
            let _ = write!(self.out, " {}", quote(field.tag));
        }
    }

    /// An embedded field has another name than its type if it was written with an alias.
    fn is_named_after_type(&self, field: &Field<'a>) -> bool {
        let target = match self.types.kind(field.ty) {
            TypeKind::Pointer(target) => target,
            _ => field.ty,
        };
        let TypeKind::Named(named) = self.types.kind(target) else { return false };
        let declared = self.types.declared(named.declared);
        declared.name == field.name.name
            && named.args.is_empty()
            && field.name.package.is_none_or(|package| declared.package == Some(package))
    }

    fn write_member(&mut self, member: MemberName, qualified: bool) {
        self.write_qualifier(member.package.filter(|_| qualified));
        self.write(member.name.as_str());
    }

    fn write_qualifier(&mut self, package: Option<PackageId>) {
        let Some(id) = package.filter(|&id| self.style != Style::Source(id)) else { return };
        let package = self.types.workspace.package(id);
        self.write(if self.style == Style::Symbol { &package.path } else { package.name.as_str() });
        self.write(".");
    }

    fn write_interface(&mut self, interface: Interface<'a>) {
        if let (true, [only]) = (interface.implicit, interface.embedded) {
            return self.write_type(*only);
        }
        let Interface { methods, embedded, comparable, .. } = interface;
        self.write_braced("interface", methods.is_empty() && embedded.is_empty(), |printer| {
            printer.write(if comparable { "comparable" } else { "" });
            printer.write_each(methods, "; ", |printer, method| {
                printer.write_member(method.name, !printer.is_source());
                if let Some(signature) = printer.types.signature(method.signature) {
                    printer.write_signature(signature);
                }
            });
            printer.write(if methods.is_empty() || embedded.is_empty() { "" } else { "; " });
            printer.write_each(embedded.iter().copied(), "; ", Printer::write_type);
        });
    }

    fn write_signature(&mut self, signature: Signature<'a>) {
        let result_names = signature.names.get(signature.params.len()..).unwrap_or_default();
        self.write_params(signature.params, signature.names, signature.variadic);
        match (signature.results, result_names) {
            ([], _) => {}
            ([only], [] | [None]) => self.write_after(" ", *only),
            (results, _) => {
                self.write(" ");
                self.write_params(results, result_names, false);
            }
        }
    }

    fn write_params(
        &mut self,
        types: &[TypeId],
        names: &[Option<crate::syntax::ast::Name>],
        variadic: bool,
    ) {
        self.write("(");
        self.write_each(types.iter().enumerate(), ", ", |printer, (index, &ty)| {
            if let Some(Some(name)) = names.get(index) {
                let _ = write!(printer.out, "{name} ");
            }
            match printer.types.kind(ty) {
                TypeKind::Slice(element) if variadic && index + 1 == types.len() => {
                    printer.write_after("...", element);
                }
                _ => printer.write_type(ty),
            }
        });
        self.write(")");
    }

    fn write_named(&mut self, named: Named<'a>) {
        let declared = self.types.declared(named.declared);
        self.write_qualifier(declared.package);
        self.write(declared.name.as_str());
        let (inherited, own) = named.args.split_at(declared.inherited);
        if self.is_source() && !own.is_empty() {
            self.write("[");
            self.write_each(own.iter().copied(), ", ", Printer::write_type);
            self.write("]");
        } else if !self.is_source() && !named.args.is_empty() {
            let outer = std::mem::replace(&mut self.style, Style::Symbol);
            self.write("[");
            self.write_each(inherited.iter().copied(), ",", Printer::write_type);
            self.write(if inherited.is_empty() || own.is_empty() { "" } else { ";" });
            self.write_each(own.iter().copied(), ",", Printer::write_type);
            self.write("]");
            self.style = outer;
        }
        if self.style == Style::Symbol && declared.local_number > 0 {
            let _ = write!(self.out, "·{}", declared.local_number);
        }
    }
}
