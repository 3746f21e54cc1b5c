//! Spec, "Assignability", "Implementing an interface" and "Satisfying a type constraint".

use super::Checker;
use super::names::differs_in_case;
use crate::types::{Lookup, Method, Term, TypeId, TypeKind};

impl<'a> Checker<'a> {
    /// For typed values. An untyped one is converted first.
    pub(super) fn is_assignable(&mut self, from: TypeId, to: TypeId) -> bool {
        let types = self.types;
        if types.identical(from, to) || types.is_invalid(from) || types.is_invalid(to) {
            return true;
        }
        let (from_has_name, to_has_name) = (types.has_name(from), types.has_name(to));
        let one_is_literal = !(from_has_name && to_has_name);
        if one_is_literal && types.identical(types.underlying(from), types.underlying(to)) {
            return true;
        }
        if types.is_interface(to) && !from.is_untyped() && self.missing_method(from, to).is_none() {
            return true;
        }
        match (types.is_param(from), types.is_param(to)) {
            (false, true) if !from_has_name => {
                types.all_terms(to, |to| self.is_assignable(from, to))
            }
            (true, false) if !to_has_name => {
                types.all_terms(from, |from| self.is_assignable(from, to))
            }
            _ => one_is_literal && types.narrows_channel(from, to),
        }
    }

    /// What a message can add about a failed assignment, beginning with a colon, or nothing.
    #[cold]
    pub(super) fn why_unassignable(&mut self, from: TypeId, to: TypeId) -> String {
        let types = self.types;
        if types.is_interface(to)
            && let Err(why) = self.has_methods(from, to)
        {
            return message!(self, ": {} does not implement {} {why}", from, to);
        }
        if types.pointee(to).is_some_and(|target| types.is_interface(target)) {
            let why = message!(self, "type {} is pointer to interface, not interface", to);
            return message!(self, ": {} does not implement {} ({why})", from, to);
        }
        let could_assert = types.is_interface(from) && self.missing_method(to, from).is_none();
        if could_assert { ": need type assertion".into() } else { String::new() }
    }

    /// The first method of `interface` that the method set of `ty` lacks.
    pub(super) fn missing_method(&mut self, ty: TypeId, interface: TypeId) -> Option<Method> {
        let types = self.types;
        let methods = types.type_set(interface).methods;
        if methods.is_empty() || self.implemented.contains(&(ty, interface)) {
            return None;
        }
        let missing = methods.iter().copied().find(|wanted| {
            let found = types.find_method(ty, wanted.name).map(|found| self.method_type(&found));
            !found.is_some_and(|found| types.identical(found, wanted.signature))
        });
        if missing.is_none() && self.resolving.is_empty() {
            self.implemented.insert((ty, interface));
        }
        missing.filter(|_| !(self.has_failed && self.has_invalid_embedding(ty)))
    }

    /// The error is the reason in parentheses, such as "(missing method M)".
    pub(super) fn has_methods(&mut self, ty: TypeId, interface: TypeId) -> Result<(), String> {
        self.missing_method(ty, interface)
            .map_or(Ok(()), |wanted| Err(self.why_lacking(ty, wanted)))
    }

    #[cold]
    pub(super) fn why_lacking(&mut self, ty: TypeId, wanted: Method) -> String {
        let (types, name) = (self.types, wanted.name.name);
        let beside_wanted = |checker: &mut Self, found| {
            let have = checker.method_type(&found);
            let [have, want] = [have, wanted.signature].map(|it| message!(checker, "{}", it));
            let [have, want] = [&have, &want].map(|text| text.trim_start_matches("func"));
            let own = found.method_name().map_or(name, |own| own.name);
            format!("\n\t\thave {own}{have}\n\t\twant {name}{want}")
        };
        match types.lookup(ty, wanted.name) {
            Lookup::Ambiguous => message!(self, "(ambiguous selector {}.{name})", ty),
            Lookup::Found(found) if found.method_name().is_none() => {
                message!(self, "({}.{name} is a field, not a method)", ty)
            }
            Lookup::Found(found) if found.needs_address() => {
                format!("(method {name} has pointer receiver)")
            }
            Lookup::Found(found) => {
                format!("(wrong type for method {name}){}", beside_wanted(self, found))
            }
            Lookup::Missing if types.pointee(ty).is_some_and(|it| types.is_interface(it)) => {
                message!(self, "(type {} is pointer to interface, not interface)", ty)
            }
            Lookup::Missing => {
                let mut names = types.member_names(ty, false).into_iter();
                let alike = names.find(|other| differs_in_case(other.name, name));
                match alike.and_then(|alike| Some((alike.name, types.find_method(ty, alike)?))) {
                    Some((alike, _)) if alike == name => format!("(unexported method {name})"),
                    Some((_, found)) => {
                        format!("(missing method {name}){}", beside_wanted(self, found))
                    }
                    None => format!("(missing method {name})"),
                }
            }
        }
    }

    /// Spec, "Type assertions": whether a value of `interface` could turn out to be a `ty`.
    pub(super) fn could_hold(&mut self, interface: TypeId, ty: TypeId) -> Result<(), String> {
        let is_open =
            self.types.is_interface(ty) || self.types.is_param(ty) || self.types.is_invalid(ty);
        if is_open { Ok(()) } else { self.has_methods(ty, interface) }
    }

    /// The error is what follows "T does not satisfy C".
    pub(super) fn satisfies(&mut self, ty: TypeId, constraint: TypeId) -> Result<(), String> {
        let types = self.types;
        let (own, wanted) = (types.type_set(ty), types.type_set(constraint));
        let is_set = types.is_param(ty) || types.is_interface(ty);
        let is_broken =
            types.is_invalid(ty) || types.is_param(ty) && self.has_invalid_embedding(ty);
        if is_broken || is_set && own.is_empty() {
            return Ok(());
        }
        if wanted.is_empty() {
            return Err(" (empty type set)".into());
        }
        self.has_methods(ty, constraint).map_err(|why| format!(" {why}"))?;
        if let Some(terms) = wanted.terms {
            let alone = [Term { tilde: false, ty }];
            let own_terms = if is_set { own.terms } else { Some(&alone[..]) };
            if !own_terms.is_some_and(|own| own.iter().all(|&term| types.terms_cover(terms, term)))
            {
                let union = types.intern(TypeKind::Union(terms));
                let underlying = types.underlying(ty);
                return Err(match terms.iter().any(|term| types.identical(term.ty, underlying)) {
                    _ if is_set => String::new(),
                    true => {
                        message!(self, " (possibly missing ~ for {} in {})", underlying, constraint)
                    }
                    false => message!(self, " ({} missing in {})", ty, union),
                });
            }
        }
        if wanted.comparable && !types.is_comparable(ty) {
            return Err(String::new());
        }
        if wanted.comparable && !self.allows(20) && !types.is_strictly_comparable(ty) {
            return Err(" (that requires go1.20 or later)".into());
        }
        Ok(())
    }
}
