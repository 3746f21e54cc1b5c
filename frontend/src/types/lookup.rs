//! Spec, "Selectors" and "Method sets": finding a field or method through embedded fields.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{DeclaredMethod, Field, MemberName, Method, Named, TypeId, TypeKind, Types};

/// A struct with more fields than this gets an index.
const SHORT_STRUCT: usize = 32;

/// What `x.name` means.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    /// The embedded fields to go through, by index. Each step first follows a pointer, if it
    /// starts from one. A selected field is not among them.
    pub path: &'a [u32],
    /// The type at the end of the path, less any pointer, to which `member` belongs. Its type
    /// arguments are those of a method's instance.
    pub holder: TypeId,
    pub member: Member,
    /// Some pointer is followed on the way from `x` to the holder.
    pub indirect: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Member {
    Field {
        index: u32,
        ty: TypeId,
    },
    /// A method with a body.
    Declared(DeclaredMethod),
    /// A method of an interface, or of a type parameter's constraint.
    Abstract(Method),
}

impl Selection<'_> {
    /// Absent for a field.
    pub fn method_name(&self) -> Option<MemberName> {
        match self.member {
            Member::Field { .. } => None,
            Member::Declared(method) => Some(method.name),
            Member::Abstract(method) => Some(method.name),
        }
    }

    /// Whether this is a method that can be called only by taking the address of `x`.
    pub fn needs_address(&self) -> bool {
        matches!(self.member, Member::Declared(method) if method.pointer_receiver && !self.indirect)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Lookup<'a> {
    Found(Selection<'a>),
    Ambiguous,
    Missing,
}

/// A type that is embedded, at some depth, in the one that is searched.
struct Embedded {
    ty: TypeId,
    path: SmallVec<[u32; 4]>,
    indirect: bool,
    /// It is reached in several ways at this depth.
    repeated: bool,
}

impl<'a> Types<'a> {
    pub fn lookup(&self, ty: TypeId, name: MemberName) -> Lookup<'a> {
        let Some(root) = self.search_root(ty).filter(|_| !name.name.is_blank()) else {
            return Lookup::Missing;
        };
        let found = match self.own_member(root.ty, name) {
            Some(member) => Lookup::Found(Selection {
                path: &[],
                holder: root.ty,
                member,
                indirect: root.indirect,
            }),
            None => self.remember_promoted(ty, root, name),
        };
        match found {
            // A defined pointer type has the fields of its target, and no methods.
            Lookup::Found(selection)
                if selection.method_name().is_some()
                    && self.has_name(ty)
                    && self.pointee(ty).is_some() =>
            {
                Lookup::Missing
            }
            found => found,
        }
    }

    fn remember_promoted(&self, ty: TypeId, root: Embedded, name: MemberName) -> Lookup<'a> {
        if let Some(&known) = self.deep_lookups.borrow().get(&(ty, name)) {
            return known;
        }
        let before = self.early_looks.get();
        let found = self.promoted(root, name);
        if before == self.early_looks.get() {
            self.deep_lookups.borrow_mut().insert((ty, name), found);
        }
        found
    }

    /// Searches the embedded fields, the shallowest first.
    fn promoted(&self, root: Embedded, name: MemberName) -> Lookup<'a> {
        let mut seen = FxHashSet::default();
        let mut level = self.next_level(&[root], &mut seen);
        while !level.is_empty() {
            let mut found = level.iter().filter_map(|at| Some((at, self.own_member(at.ty, name)?)));
            if let Some((at, member)) = found.next() {
                if at.repeated || found.next().is_some() {
                    return Lookup::Ambiguous;
                }
                let path = self.list(&at.path);
                return Lookup::Found(Selection {
                    path,
                    holder: at.ty,
                    member,
                    indirect: at.indirect,
                });
            }
            level = self.next_level(&level, &mut seen);
        }
        Lookup::Missing
    }

    /// One key for all instances of a generic type, whose members have the same names.
    pub fn origin(&self, ty: TypeId) -> TypeId {
        match self.kind(ty) {
            TypeKind::Named(Named { declared, args: [_, ..] }) => {
                self.instance(declared, self.declared(declared).params)
            }
            _ => self.canonical(ty),
        }
    }

    /// The method of that name in the method set of `ty`.
    pub fn find_method(&self, ty: TypeId, name: MemberName) -> Option<Selection<'a>> {
        let Lookup::Found(selection) = self.lookup(ty, name) else { return None };
        (selection.method_name().is_some() && !selection.needs_address()).then_some(selection)
    }

    /// Sorted by name.
    pub fn method_set(&self, ty: TypeId) -> Vec<Selection<'a>> {
        let mut names = self.member_names(ty, false);
        names.sort();
        names.dedup();
        names.into_iter().filter_map(|name| self.find_method(ty, name)).collect()
    }

    /// The names of the methods, and perhaps the fields, at any depth, even the hidden ones.
    pub fn member_names(&self, ty: TypeId, with_fields: bool) -> Vec<MemberName> {
        let mut names = Vec::new();
        let mut level: SmallVec<[Embedded; 1]> = self.search_root(ty).into_iter().collect();
        let mut seen = FxHashSet::default();
        while !level.is_empty() {
            for at in &level {
                names.extend(self.declared_methods(at.ty).iter().map(|method| method.name));
                names.extend(self.type_set(at.ty).methods.iter().map(|method| method.name));
                if let TypeKind::Struct(fields) = self.shape(at.ty)
                    && with_fields
                {
                    names.extend(fields.iter().map(|field| field.name));
                }
            }
            level = self.next_level(&level, &mut seen);
        }
        names
    }

    /// A pointer to an interface or to a type parameter has no members.
    fn search_root(&self, ty: TypeId) -> Option<Embedded> {
        let target = self.pointee(ty);
        if target.is_some_and(|target| self.is_interface(target) || self.is_param(target)) {
            return None;
        }
        let (ty, indirect) = (target.unwrap_or(ty), target.is_some());
        Some(Embedded { ty, path: SmallVec::new(), indirect, repeated: false })
    }

    /// The types embedded in those of `level`, less those that were `seen` nearer the top.
    fn next_level(
        &self,
        level: &[Embedded],
        seen: &mut FxHashSet<TypeId>,
    ) -> SmallVec<[Embedded; 1]> {
        let mut next: SmallVec<[Embedded; 1]> = SmallVec::new();
        let mut positions = FxHashMap::default();
        for outer in level {
            let TypeKind::Struct(fields) = self.shape(outer.ty) else { continue };
            for (index, field) in fields.iter().enumerate().filter(|(_, field)| field.embedded) {
                let target = self.pointee(field.ty);
                let ty = target.unwrap_or(field.ty);
                let key = self.origin(ty);
                if let Some(&position) = positions.get(&key) {
                    let earlier: &mut Embedded = &mut next[position];
                    earlier.repeated = true;
                } else if seen.insert(key) {
                    positions.insert(key, next.len());
                    let path = outer.path.iter().copied().chain([index as u32]).collect();
                    let indirect = outer.indirect || target.is_some();
                    next.push(Embedded { ty, path, indirect, repeated: outer.repeated });
                }
            }
        }
        next
    }

    fn declared_methods(&self, ty: TypeId) -> &'a [DeclaredMethod] {
        match self.kind(ty) {
            TypeKind::Named(named) => self.declared(named.declared).methods,
            _ => &[],
        }
    }

    /// A member of `ty` itself, as opposed to a promoted one.
    fn own_member(&self, ty: TypeId, name: MemberName) -> Option<Member> {
        if let Some(index) = self.field_index(ty, name)
            && let TypeKind::Struct(fields) = self.shape(ty)
        {
            return Some(Member::Field { index: index as u32, ty: fields[index].ty });
        }
        let methods = self.declared_methods(ty);
        if let Ok(index) = methods.binary_search_by_key(&name, |method| method.name) {
            return Some(Member::Declared(methods[index]));
        }
        let set = self.type_set(ty);
        set.method_index(name).map(|index| Member::Abstract(set.methods[index]))
    }

    /// The position of a struct's own field.
    pub fn field_index(&self, ty: TypeId, name: MemberName) -> Option<usize> {
        let TypeKind::Struct(fields) = self.shape(ty) else { return None };
        if fields.len() <= SHORT_STRUCT {
            return fields.iter().position(|field| field.name == name);
        }
        let index = || fields.iter().map(|field: &Field<'_>| field.name).zip(0..).collect();
        self.field_indices.borrow_mut().entry(ty).or_insert_with(index).get(&name).copied()
    }
}
