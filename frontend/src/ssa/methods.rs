//! Which methods an interface value can lead to.
//!
//! A method gets code once its type can be *dynamic*, the type of an interface's value, and some
//! interface method of its name and signature is called: rapid type analysis (Bacon and Sweeney,
//! 1996). Formatting and reflection make more types dynamic, and reflection can call any exported
//! method.

use rustc_hash::{FxHashMap, FxHashSet};

use super::wrappers::Wrapper;
use super::{Job, Unit};
use crate::syntax::ast::Name;
use crate::types::{MAX_TYPE_NESTING, MemberName, Method, TypeId, TypeKind};

/// The runtime calls these when it formats a value.
const FORMATTERS: [&str; 5] = ["Error", "String", "GoString", "Format", "RuntimeError"];

/// How much of package `reflect` the program reaches.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Reflection {
    #[default]
    None,
    Types,
    Methods,
}

#[derive(Default)]
pub struct Methods {
    reflection: Reflection,
    dynamic: FxHashSet<TypeId>,
    /// The dynamic types whose methods are listed, oldest first.
    listed: Vec<TypeId>,
    entries: Vec<Entry>,
    called: FxHashSet<Method>,
    /// The entries that wait for a call of each method.
    uncalled: FxHashMap<Method, Vec<usize>>,
}

struct Entry {
    receiver: TypeId,
    method: Method,
    code: Option<ir::FuncId>,
}

impl Unit<'_> {
    /// Notes that an interface may hold a value of this canonical type.
    pub fn make_dynamic(&mut self, ty: TypeId) {
        if self.types.nesting(ty) <= MAX_TYPE_NESTING && self.methods.dynamic.insert(ty) {
            self.jobs.push_back(Job::MethodSet(ty));
        }
    }

    /// Notes a call through an interface. The signature is canonical.
    pub fn note_dynamic_call(&mut self, method: Method) {
        if self.methods.called.insert(method) {
            for entry in self.methods.uncalled.remove(&method).unwrap_or_default() {
                self.give_code(entry);
            }
        }
    }

    /// Notes that a function or method of package `reflect` is reached.
    pub fn note_reflection(&mut self, function: Name) {
        let finds_methods = ["Method", "MethodByName", "Methods"].contains(&function.as_str());
        let level = if finds_methods { Reflection::Methods } else { Reflection::Types };
        if level > self.methods.reflection {
            self.methods.reflection = level;
            (0..self.methods.listed.len()).for_each(|at| self.expose(self.methods.listed[at]));
            (0..self.methods.entries.len()).for_each(|entry| self.reflect_on(entry));
        }
    }

    pub fn build_method_set(&mut self, receiver: TypeId) {
        self.lower(receiver);
        self.methods.listed.push(receiver);
        self.expose(receiver);
        if self.types.is_interface(receiver) {
            return;
        }
        for selection in self.types.method_set(receiver) {
            let name = selection.method_name().expect("a method set holds methods");
            let signature = self.types.canonical(self.checker.method_type(&selection));
            let (method, entry) = (Method { name, signature }, self.methods.entries.len());
            self.methods.entries.push(Entry { receiver, method, code: None });
            if self.methods.called.contains(&method) || FORMATTERS.contains(&name.name.as_str()) {
                self.give_code(entry);
            } else {
                self.methods.uncalled.entry(method).or_default().push(entry);
            }
            self.reflect_on(entry);
        }
    }

    pub fn finish_method_sets(&mut self) {
        let entries = std::mem::take(&mut self.methods.entries);
        for set in entries.chunk_by(|a, b| a.receiver == b.receiver) {
            let methods = set.iter().map(|entry| ir::Method {
                name: self.member_name(entry.method.name),
                ty: self.lower(entry.method.signature),
                code: entry.code,
            });
            let mut methods: Vec<ir::Method> = methods.collect();
            methods.sort_by(|a, b| a.name.cmp(&b.name));
            let receiver = self.lower(set[0].receiver);
            self.program.types.set_methods(receiver, methods);
        }
    }

    /// Makes dynamic what formatting or reflection can get at from a value of this type.
    fn expose(&mut self, ty: TypeId) {
        let (types, reflects) = (self.types, self.methods.reflection > Reflection::None);
        match types.canonical_shape(ty) {
            TypeKind::Struct(fields) if !reflects => {
                let visible = fields.iter().filter(|it| it.embedded || is_exported(it.name));
                visible.for_each(|field| self.make_dynamic(field.ty));
            }
            TypeKind::Chan { .. } | TypeKind::Func(_) if !reflects => {}
            TypeKind::Interface(_) if self.methods.reflection < Reflection::Methods => {}
            shape => shape.for_each_part(|part| self.make_dynamic(part)),
        }
        let may_have_methods = matches!(types.kind(ty), TypeKind::Named(_) | TypeKind::Struct(_));
        if reflects && may_have_methods && types.pointee(ty).is_none() && !types.is_interface(ty) {
            self.make_dynamic(types.pointer(ty));
        }
    }

    fn reflect_on(&mut self, entry: usize) {
        let method = self.methods.entries[entry].method;
        if self.methods.reflection == Reflection::Methods && is_exported(method.name) {
            self.make_dynamic(method.signature);
            self.give_code(entry);
        }
    }

    fn give_code(&mut self, entry: usize) {
        let Entry { receiver, method, code } = self.methods.entries[entry];
        if code.is_none() {
            self.methods.entries[entry].code = Some(self.wrapper(Wrapper::Table(receiver, method)));
        }
    }
}

fn is_exported(name: MemberName) -> bool {
    name.package.is_none()
}
