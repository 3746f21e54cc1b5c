//! What the runtime knows of types: shapes for the allocator, and descriptors for all the rest.

use ir::{Basic, ChanDir, FuncId, Name, Passing, Role, TypeId, TypeKind, Types};
use runtime::abi::{self, Kind};

use super::Linker;
use super::section::{Location, Section, field};
use crate::symbol::Symbol;

/// All that a shape holds. Types that agree in it share one.
#[derive(PartialEq, Eq, Hash)]
pub struct ShapeKey {
    size: u64,
    stride: u64,
    pointer_map: Vec<u64>,
}

impl Linker<'_> {
    pub(super) fn shape(&mut self, ty: TypeId, count: u32) -> Location {
        let types = &self.program.types;
        let (size, mut innermost) = (types.size(ty).saturating_mul(count.into()), ty);
        while let &TypeKind::Array { elem, len: 1.. } = types.kind(innermost) {
            innermost = elem;
        }
        let mut pointer_map = Vec::new();
        mark_pointers(types, innermost, 0, &mut pointer_map);
        let stride = if pointer_map.is_empty() { size } else { types.size(innermost) };
        let key = ShapeKey { size, stride, pointer_map };
        if let Some(&at) = self.shapes.get(&key) {
            return at;
        }
        let at = self.sections.reserve(Section::PlainData, size_of::<abi::Shape>() as u64, 16);
        self.sections.put_word(field!(at, Shape, size), size);
        self.sections.put_word(field!(at, Shape, stride), stride);
        self.put_records::<u64, _>(
            field!(at, Shape, pointer_map),
            key.pointer_map.iter(),
            |this, at, &bits| {
                this.sections.put_word(at, bits);
            },
        );
        self.shapes.insert(key, at);
        at
    }

    pub(super) fn fill_descriptor(&mut self, ty: TypeId, at: Location) {
        let types = &self.program.types;
        let (layout, kind) = (types.layout(ty), types.kind(ty));
        self.descriptors.push(at);
        self.sections.put_word(field!(at, Type, size), layout.size);
        self.point(field!(at, Type, shape), Symbol::Shape { ty, count: 1 });
        self.sections.put(field!(at, Type, kind), &[reflect_kind(kind) as u8]);
        self.sections.put(field!(at, Type, align), &[layout.align as u8]);
        self.sections.put(field!(at, Type, flags), &[flags(types, ty)]);
        let text = types.display(ty);
        self.sections.put(field!(at, Type, tag), &[ir::Types::tag_of_text(&text)]);
        self.put_text(field!(at, Type, string), text.as_bytes());
        let (package, name) = match (types.name(ty), kind) {
            (Some(name), _) => (&*name.package_path, &*name.name),
            (None, TypeKind::Basic(Basic::UnsafePointer)) => ("unsafe", "Pointer"),
            (None, TypeKind::Basic(basic)) => ("", basic.name()),
            (None, _) => ("", ""),
        };
        self.put_text(field!(at, Type, name), name.as_bytes());
        self.put_text(field!(at, Type, package), package.as_bytes());
        if let Some(pointer) = types.find(&TypeKind::Pointer(ty)) {
            self.point(field!(at, Type, pointer_to), Symbol::Descriptor(pointer));
        }
        self.fill_structure(ty, at);

        let declared =
            types.interface_methods(ty).iter().map(|method| (&method.name, method.ty, None));
        let methods: Vec<_> = declared
            .chain(types.methods(ty).iter().map(|method| (&method.name, method.ty, method.code)))
            .collect();
        self.put_records::<abi::Method, _>(
            field!(at, Type, methods),
            methods.into_iter(),
            |this, at, (name, ty, code)| {
                this.put_name(field!(at, Method, name), field!(at, Method, package), name);
                this.point(field!(at, Method, ty), Symbol::Descriptor(ty));
                this.point_at_method(field!(at, Method, code), code);
            },
        );
    }

    /// The fields that depend on the kind.
    fn fill_structure(&mut self, ty: TypeId, at: Location) {
        let types = &self.program.types;
        let (element, length) = match *types.kind(ty) {
            TypeKind::Pointer(elem) | TypeKind::Slice(elem) => (Some(elem), 0),
            TypeKind::Array { elem, len } => (Some(elem), len),
            TypeKind::Chan { dir: ChanDir::Receive, elem } => (Some(elem), 1),
            TypeKind::Chan { dir: ChanDir::Send, elem } => (Some(elem), 2),
            TypeKind::Chan { dir: ChanDir::Both, elem } => (Some(elem), 3),
            TypeKind::Map { key, value } => {
                self.point(field!(at, Type, key), Symbol::Descriptor(key));
                (Some(value), 0)
            }
            TypeKind::Func { ref params, ref results, .. } => {
                let all = [&params[..], results].concat().into_iter().map(Symbol::Descriptor);
                self.put_records::<usize, _>(field!(at, Type, signature), all, Self::point);
                self.put_convention(field!(at, Type, convention), params, results);
                (None, params.len() as u64)
            }
            TypeKind::Struct(ref fields) => {
                let placed = fields.iter().zip(&types.layout(ty).fields);
                self.put_records::<abi::Field, _>(
                    field!(at, Type, fields),
                    placed,
                    |this, at, (field, &(offset, _))| {
                        this.put_name(
                            field!(at, Field, name),
                            field!(at, Field, package),
                            &field.name,
                        );
                        this.put_text(field!(at, Field, tag), &field.tag);
                        this.point(field!(at, Field, ty), Symbol::Descriptor(field.ty));
                        this.sections.put_word(field!(at, Field, offset), offset);
                        this.sections.put(field!(at, Field, embedded), &[field.embedded.into()]);
                    },
                );
                (None, 0)
            }
            TypeKind::Basic(_) | TypeKind::Interface(_) | TypeKind::Tuple(_) => (None, 0),
        };
        if let Some(element) = element {
            self.point(field!(at, Type, element), Symbol::Descriptor(element));
        }
        self.sections.put_word(field!(at, Type, length), length);
    }

    fn put_convention(&mut self, list: Location, params: &[TypeId], results: &[TypeId]) {
        let types = &self.program.types;
        let with_closure = [&[Basic::UnsafePointer.id()], params].concat();
        let pieces = types.pieces(&with_closure, results).into_iter().skip(1);
        self.put_records::<abi::Piece, _>(list, pieces, |this, at, piece| {
            let (role, value) = match piece.role {
                Role::Argument => (abi::Role::Argument, piece.value - 1),
                Role::ArgumentAddress => (abi::Role::ArgumentAddress, piece.value - 1),
                Role::ResultAddress => (abi::Role::ResultAddress, piece.value),
                Role::AreaAddress => (abi::Role::OverflowAddress, 0),
                Role::Result => (abi::Role::Result, piece.value),
            };
            let (area, index) = match (piece.passing, piece.role) {
                (Passing::Integer(index), _) => (abi::Area::Integer, index),
                (Passing::Float(index), _) => (abi::Area::Float, index),
                (Passing::Memory(word), Role::Result) => (abi::Area::Overflow, word),
                (Passing::Memory(word), _) => (abi::Area::Stack, word),
            };
            let offset = u8::try_from(piece.offset).expect("a value has only a few scalars");
            this.sections.put_u32(field!(at, Piece, value), value as u32);
            this.sections.put_u32(field!(at, Piece, index), index);
            this.sections.put(field!(at, Piece, role), &[role as u8]);
            this.sections.put(field!(at, Piece, area), &[area as u8]);
            this.sections.put(field!(at, Piece, offset), &[offset]);
            this.sections.put(field!(at, Piece, size), &[types.value_size(piece.ty) as u8]);
        });
    }

    fn put_name(&mut self, text_at: Location, package_at: Location, name: &Name) {
        self.put_text(text_at, name.text.as_bytes());
        self.put_text(package_at, name.path().as_bytes());
    }

    /// A method that was not compiled is one that nothing can call, and its word stays zero.
    pub(super) fn point_at_method(&mut self, at: Location, code: Option<FuncId>) {
        if let Some(symbol) =
            code.map(Symbol::Func).filter(|symbol| self.placed.contains_key(symbol))
        {
            self.point(at, symbol);
        }
    }
}

/// Sets the bit of each word that holds a pointer to the heap, in a `ty` at `offset`.
fn mark_pointers(types: &Types, ty: TypeId, offset: u64, map: &mut Vec<u64>) {
    if !types.layout(ty).has_pointers {
        return;
    }
    match types.kind(ty) {
        &TypeKind::Array { elem, len } => {
            (0..len).for_each(|index| {
                mark_pointers(types, elem, offset + index * types.size(elem), map)
            });
        }
        TypeKind::Struct(_) | TypeKind::Tuple(_) => {
            types
                .layout(ty)
                .fields
                .iter()
                .for_each(|&(at, field)| mark_pointers(types, field, offset + at, map));
        }
        kind => {
            let word = offset as usize / 8 + usize::from(matches!(kind, TypeKind::Interface(_)));
            map.resize(map.len().max(word / 64 + 1), 0);
            map[word / 64] |= 1 << (word % 64);
        }
    }
}

fn flags(types: &Types, ty: TypeId) -> u8 {
    let flags = [
        (types.is_pointer_shaped(ty), abi::Type::DIRECT),
        (types.is_comparable(ty), abi::Type::COMPARABLE),
        (types.is_plain_memory(ty), abi::Type::PLAIN_MEMORY),
        (matches!(types.kind(ty), TypeKind::Func { variadic: true, .. }), abi::Type::VARIADIC),
    ];
    flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).sum()
}

fn reflect_kind(kind: &TypeKind) -> Kind {
    match kind {
        TypeKind::Basic(basic) => match basic {
            Basic::Bool => Kind::Bool,
            Basic::Int => Kind::Int,
            Basic::Int8 => Kind::Int8,
            Basic::Int16 => Kind::Int16,
            Basic::Int32 => Kind::Int32,
            Basic::Int64 => Kind::Int64,
            Basic::Uint => Kind::Uint,
            Basic::Uint8 => Kind::Uint8,
            Basic::Uint16 => Kind::Uint16,
            Basic::Uint32 => Kind::Uint32,
            Basic::Uint64 => Kind::Uint64,
            Basic::Uintptr => Kind::Uintptr,
            Basic::Float32 => Kind::Float32,
            Basic::Float64 => Kind::Float64,
            Basic::Complex64 => Kind::Complex64,
            Basic::Complex128 => Kind::Complex128,
            Basic::String => Kind::String,
            Basic::UnsafePointer => Kind::UnsafePointer,
        },
        TypeKind::Pointer(_) => Kind::Pointer,
        TypeKind::Slice(_) => Kind::Slice,
        TypeKind::Array { .. } => Kind::Array,
        TypeKind::Map { .. } => Kind::Map,
        TypeKind::Chan { .. } => Kind::Chan,
        TypeKind::Func { .. } => Kind::Func,
        TypeKind::Interface(_) => Kind::Interface,
        TypeKind::Struct(_) | TypeKind::Tuple(_) => Kind::Struct,
    }
}
