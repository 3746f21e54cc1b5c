//! A typed view of Go memory. It is the printer's `reflect.Value`, and holds its raw reads.

use abi::{Any, Closure, Itab, Kind, Slice, Str, Type};

/// Whether the path to a value lets its methods be called.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Open,
    /// An embedded field of an unexported type. Its exported fields are open again.
    Embedded,
    Sealed,
}

/// `address` points to a live value of type `ty`. Each method is for the kinds that it names.
#[derive(Clone, Copy)]
pub struct Value {
    pub ty: &'static Type,
    address: *const u8,
    access: Access,
}

/// The Go type `reflect.Value`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Reflected {
    ty: *const Type,
    data: *const u8,
    flags: usize,
}

impl Reflected {
    const SEALED: usize = 1 << 5;
    const EMBEDDED: usize = 1 << 6;
    const INDIRECT: usize = 1 << 7;
}

/// The bytes of a string that a descriptor or a value holds.
pub fn bytes(text: Str) -> &'static [u8] {
    // SAFETY: Go strings are immutable, and the collector sees the pointer while it is in use.
    unsafe { text.as_slice() }
}

/// A descriptor that another descriptor refers to.
pub fn descriptor(ty: *const Type) -> &'static Type {
    // SAFETY: descriptors are never freed.
    unsafe { &*ty }
}

impl Value {
    /// The content of an interface, which must stay where it is while the result is in use.
    pub fn of(any: &Any) -> Option<Value> {
        Value::in_interface(any.ty, (&raw const any.data).cast(), Access::Open)
    }

    fn in_interface(ty: *const Type, data_word: *const *const u8, access: Access) -> Option<Value> {
        // SAFETY: the two words of an interface.
        unsafe {
            let ty = ty.as_ref()?;
            Some(Value {
                ty,
                address: if ty.has(Type::DIRECT) { data_word.cast() } else { *data_word },
                access,
            })
        }
    }

    fn read<T: Copy>(self) -> T {
        // SAFETY: each caller has chosen `T` by the kind.
        unsafe { self.address.cast::<T>().read() }
    }

    /// A part of this value, or a value that it refers to.
    pub fn part(self, ty: *const Type, address: *const u8) -> Value {
        let access = if self.is_open() { Access::Open } else { Access::Sealed };
        Value { ty: descriptor(ty), address, access }
    }

    pub fn kind(self) -> Kind {
        self.ty.kind
    }

    pub fn type_name(self) -> &'static [u8] {
        bytes(self.ty.string)
    }

    pub fn is_open(self) -> bool {
        self.access == Access::Open
    }

    /// What the data word of an interface would hold.
    pub fn receiver(self) -> usize {
        if self.ty.has(Type::DIRECT) { self.read() } else { self.address as usize }
    }

    pub fn boolean(self) -> bool {
        self.read::<u8>() != 0
    }

    /// The value of any integer, extended to 64 bits, and whether it is signed.
    pub fn integer(self) -> Option<(u64, bool)> {
        Some(match self.kind() {
            Kind::Int8 => (self.read::<i8>() as u64, true),
            Kind::Int16 => (self.read::<i16>() as u64, true),
            Kind::Int32 => (self.read::<i32>() as u64, true),
            Kind::Int | Kind::Int64 => (self.read(), true),
            Kind::Uint8 => (self.read::<u8>().into(), false),
            Kind::Uint16 => (self.read::<u16>().into(), false),
            Kind::Uint32 => (self.read::<u32>().into(), false),
            Kind::Uint | Kind::Uint64 | Kind::Uintptr => (self.read(), false),
            _ => return None,
        })
    }

    /// The real and imaginary parts of a float or a complex number.
    pub fn parts(self) -> [f64; 2] {
        match self.kind() {
            Kind::Float32 => [self.read::<f32>().into(), 0.0],
            Kind::Float64 => [self.read(), 0.0],
            Kind::Complex64 => self.read::<[f32; 2]>().map(f64::from),
            _ => self.read(),
        }
    }

    pub fn string(self) -> &'static [u8] {
        bytes(self.read())
    }

    /// The address that `%p` prints, for the kinds that have one.
    pub fn pointer(self) -> Option<*const u8> {
        match self.kind() {
            Kind::Chan | Kind::Map | Kind::Pointer | Kind::Slice | Kind::UnsafePointer => {
                Some(self.read())
            }
            Kind::Func => {
                Some(self.read::<Option<&Closure>>().map_or(0, |closure| closure.code) as *const u8)
            }
            _ => None,
        }
    }

    pub fn is_nil(self) -> bool {
        self.pointer().is_some_and(<*const u8>::is_null)
    }

    /// What a pointer points to.
    pub fn target(self) -> Option<Value> {
        (!self.is_nil()).then(|| Value {
            ty: descriptor(self.ty.element),
            address: self.read(),
            ..self
        })
    }

    /// What an interface holds.
    pub fn dynamic(self) -> Option<Value> {
        let ty = match self.ty.methods.len {
            0 => self.read(),
            _ => self.read::<Option<&Itab>>()?.ty,
        };
        Value::in_interface(
            ty,
            self.address.wrapping_add(8).cast(),
            self.part(self.ty, self.address).access,
        )
    }

    /// If this is a `reflect.Value`, the value that it stands for, or `Some(None)` if it is invalid.
    pub fn reflected(self) -> Option<Option<Value>> {
        if self.kind() != Kind::Struct
            || bytes(self.ty.package) != b"reflect"
            || bytes(self.ty.name) != b"Value"
        {
            return None;
        }
        let Reflected { ty, data, flags } = self.read();
        let access = match flags {
            _ if flags & Reflected::SEALED != 0 => Access::Sealed,
            _ if flags & Reflected::EMBEDDED != 0 => Access::Embedded,
            _ => Access::Open,
        };
        let address =
            if flags & Reflected::INDIRECT != 0 { data } else { self.address.wrapping_add(8) };
        Some((!ty.is_null()).then(|| Value { ty: descriptor(ty), address, access }))
    }

    /// The start and length of an array or a slice.
    pub fn extent(self) -> (*const u8, usize) {
        match self.kind() {
            Kind::Array => (self.address, self.ty.length),
            _ => (self.read::<Slice>().data, self.read::<Slice>().len),
        }
    }

    pub fn elements(self) -> impl Iterator<Item = Value> {
        let ((start, length), size) = (self.extent(), descriptor(self.ty.element).size);
        (0..length).map(move |index| self.part(self.ty.element, start.wrapping_add(index * size)))
    }

    /// The name and value of each field of a struct.
    pub fn fields(self) -> impl Iterator<Item = (&'static [u8], Value)> {
        // SAFETY: descriptors are never freed.
        unsafe { self.ty.fields.as_slice() }.iter().map(move |field| {
            let access = match self.access {
                Access::Sealed => Access::Sealed,
                _ if field.package.len == 0 => Access::Open,
                _ if field.embedded => Access::Embedded,
                _ => Access::Sealed,
            };
            (
                bytes(field.name),
                Value {
                    ty: descriptor(field.ty),
                    address: self.address.wrapping_add(field.offset),
                    access,
                },
            )
        })
    }
}
