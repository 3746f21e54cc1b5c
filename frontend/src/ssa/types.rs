//! From the checker's types to the IR's, which are concrete and know their layout.

use ir::Ty;
use smallvec::SmallVec;

use super::functions::MAX_INSTANCES;
use super::{Unit, give_up};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::ChanDirection;
use crate::types::{Basic, Declared, MemberName, Named, Style, TypeId, TypeKind};

#[derive(Default)]
pub struct TypeTable {
    lowered: Vec<Option<ir::TypeId>>,
    /// Named types that are declared but not yet defined. Waiting here breaks their cycles.
    undefined: Vec<(ir::TypeId, TypeId)>,
    generic_instances: usize,
}

impl Unit<'_> {
    /// `ty` has no type parameter in it.
    pub fn lower(&mut self, ty: TypeId) -> ir::TypeId {
        let lowered = self.lower_outline(ty);
        while let Some((named, ty)) = self.table.undefined.pop() {
            let underlying = self.lower_outline(self.types.underlying(ty));
            self.program.types.define(named, underlying);
        }
        lowered
    }

    /// The type of the SSA values that hold a `ty`, unless it lives in memory.
    pub fn value_ty(&mut self, ty: TypeId) -> Option<Ty> {
        let lowered = self.lower(ty);
        self.program.types.value_ty(lowered)
    }

    /// The type of the operand that stands for a `ty`: its value or its address.
    pub fn operand_ty(&mut self, ty: TypeId) -> Ty {
        self.value_ty(ty).unwrap_or(Ty::Ptr)
    }

    pub fn size(&mut self, ty: TypeId) -> u64 {
        let lowered = self.lower(ty);
        self.program.types.size(lowered)
    }

    pub fn array_of(&self, element: TypeId, len: u64) -> TypeId {
        self.types.intern(TypeKind::Array { len, element })
    }

    /// The signature of a function with these parameters and results, as `Op::Call` has it.
    pub fn signature(&mut self, params: &[TypeId], results: &[TypeId]) -> ir::Signature {
        let lowered: SmallVec<[ir::TypeId; 8]> =
            params.iter().chain(results).map(|&ty| self.lower(ty)).collect();
        let (params, results) = lowered.split_at(params.len());
        self.program.types.signature(params, results)
    }

    pub fn member_name(&self, member: MemberName) -> ir::Name {
        let package = member.package.map_or("", |id| &self.workspace.package(id).path);
        ir::Name::new(package, member.name.as_str())
    }

    fn lower_outline(&mut self, ty: TypeId) -> ir::TypeId {
        if let Some(&Some(known)) = self.table.lowered.get(ty.index()) {
            return known;
        }
        let canonical = self.types.canonical(self.types.default_type(ty));
        let lowered = match self.types.kind(ty) {
            _ if canonical != ty => self.lower_outline(canonical),
            TypeKind::Named(named) => self.declare_named(ty, named),
            kind => {
                let kind = self.lower_literal(kind);
                self.program.types.intern(kind)
            }
        };
        if self.table.lowered.len() <= ty.index() {
            self.table.lowered.resize(ty.index() + 1, None);
        }
        self.table.lowered[ty.index()] = Some(lowered);
        lowered
    }

    fn declare_named(&mut self, ty: TypeId, named: Named<'_>) -> ir::TypeId {
        let Declared { package, span, .. } = self.types.declared(named.declared);
        self.table.generic_instances += usize::from(!named.args.is_empty());
        if self.table.generic_instances > MAX_INSTANCES {
            give_up(Diagnostic::error(
                span,
                format!("more than {MAX_INSTANCES} instances of generic types"),
            ));
        }
        let package = package.map(|id| self.workspace.package(id));
        let package_name = package.map_or("", |package| package.name.as_str());
        let shown = self.types.show(ty, Style::Reflect);
        let name = shown.strip_prefix(package_name).unwrap_or(&shown).trim_start_matches('.');
        let declared = self.program.types.declare(ir::TypeName {
            package_path: package.map_or("", |package| &package.path).into(),
            package_name: package_name.into(),
            name: name.into(),
        });
        self.table.undefined.push((declared, ty));
        declared
    }

    fn lower_all(&mut self, types: &[TypeId]) -> Vec<ir::TypeId> {
        types.iter().map(|&ty| self.lower_outline(ty)).collect()
    }

    fn lower_literal(&mut self, kind: TypeKind<'_>) -> ir::TypeKind {
        use ir::TypeKind as Ir;
        match kind {
            TypeKind::Basic(basic) => Ir::Basic(lower_basic(basic)),
            TypeKind::Pointer(target) => Ir::Pointer(self.lower_outline(target)),
            TypeKind::Slice(element) => Ir::Slice(self.lower_outline(element)),
            TypeKind::Array { len, element } => {
                Ir::Array { elem: self.lower_outline(element), len }
            }
            TypeKind::Map { key, value } => {
                Ir::Map { key: self.lower_outline(key), value: self.lower_outline(value) }
            }
            TypeKind::Chan { direction, element } => {
                let dir = match direction {
                    ChanDirection::Both => ir::ChanDir::Both,
                    ChanDirection::Send => ir::ChanDir::Send,
                    ChanDirection::Receive => ir::ChanDir::Receive,
                };
                Ir::Chan { dir, elem: self.lower_outline(element) }
            }
            TypeKind::Struct(fields) => {
                let fields = fields.iter().map(|field| ir::Field {
                    name: self.member_name(field.name),
                    ty: self.lower_outline(field.ty),
                    tag: field.tag.into(),
                    embedded: field.embedded,
                });
                Ir::Struct(fields.collect())
            }
            TypeKind::Func(signature) => Ir::Func {
                params: self.lower_all(signature.params),
                results: self.lower_all(signature.results),
                variadic: signature.variadic,
            },
            TypeKind::Interface(interface) => {
                let methods = interface.methods.iter().map(|method| ir::InterfaceMethod {
                    name: self.member_name(method.name),
                    ty: self.lower_outline(method.signature),
                });
                let mut methods: Vec<ir::InterfaceMethod> = methods.collect();
                methods.sort_by(|a, b| a.name.cmp(&b.name));
                Ir::Interface(methods)
            }
            TypeKind::Tuple(types) => Ir::Tuple(self.lower_all(types)),
            TypeKind::Named(_) | TypeKind::Param(_) | TypeKind::Union(_) => {
                unreachable!("{kind:?} is not a concrete type literal")
            }
        }
    }
}

fn lower_basic(basic: Basic) -> ir::Basic {
    // What is left is erroneous, and the checker will stop the build.
    let same_name = ir::Basic::ALL.iter().find(|lowered| lowered.name() == basic.name());
    same_name.copied().unwrap_or(ir::Basic::UnsafePointer)
}
