//! Itabs made at run time, for assertions to interface types; and failed assertions.

use alloc::collections::BTreeMap;
use alloc::format;
use core::cell::{Cell, RefCell};
use core::ptr::{from_ref, null};

use abi::{Itab, Method, Type};

use crate::global::Global;
use crate::malloc;
use crate::os::start::module;
use crate::panic::errors::{self, ErrorType};
use crate::types::{methods, text};

/// A dynamic type and an interface type.
type Key = (*const Type, *const Type);

/// Every answer so far. A null itab means that a method is missing.
static KNOWN: Global<RefCell<BTreeMap<Key, *const Itab>>> = Global(RefCell::new(BTreeMap::new()));

const CACHE_BITS: u32 = 10;
/// Recent answers, each in the one place that its key hashes to.
static CACHE: Global<[Cell<(Key, *const Itab)>; 1 << CACHE_BITS]> =
    Global([const { Cell::new(((null(), null()), null())) }; _]);

pub unsafe extern "C" fn find(interface: &Type, dynamic: *const Type) -> *const Itab {
    let key = (dynamic, from_ref(interface));
    let hash = ((key.0 as usize) << 16 ^ key.1 as usize).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let entry = &CACHE[hash >> (usize::BITS - CACHE_BITS)];
    match entry.get() {
        (cached, itab) if cached == key => itab,
        _ => fill(entry, key),
    }
}

#[cold]
unsafe fn fill(entry: &Cell<(Key, *const Itab)>, key: Key) -> *const Itab {
    let mut known = KNOWN.borrow_mut();
    let itab = known.get(&key).copied().unwrap_or_else(|| {
        let (dynamic, interface) = key;
        let compiled = module().itabs.as_slice().iter().filter(|each| (*each.itab).ty == dynamic);
        let earlier = known.range((dynamic, null())..).take_while(|(key, _)| key.0 == dynamic);
        compiled
            .map(|each| (each.interface, each.itab))
            .chain(earlier.map(|(key, &itab)| (key.1, itab)))
            .find(|&(other, _)| same_methods(&*interface, &*other))
            .map_or_else(|| build(&*interface, dynamic), |(_, itab)| itab)
    });
    known.insert(key, itab);
    entry.set((key, itab));
    itab
}

fn same_methods(a: &Type, b: &Type) -> bool {
    a.methods.len == b.methods.len && missing_method(a, b).is_none()
}

unsafe fn build(interface: &Type, dynamic: *const Type) -> *const Itab {
    if dynamic.is_null() || missing_method(interface, &*dynamic).is_some() {
        return null();
    }
    let words = malloc::persistent(size_of::<Itab>() + 8 * interface.methods.len).cast::<usize>();
    words.cast::<[*const Type; 2]>().write([dynamic; 2]);
    for (index, wanted) in methods(interface).iter().enumerate() {
        *words.add(2 + index) = implementation(&*dynamic, wanted).map_or(0, |method| method.code);
    }
    words.cast()
}

fn implementation(dynamic: &Type, wanted: &Method) -> Option<&'static Method> {
    methods(dynamic).iter().find(|method| {
        method.ty == wanted.ty
            && text(method.name) == text(wanted.name)
            && text(method.package) == text(wanted.package)
    })
}

fn missing_method(interface: &Type, dynamic: &Type) -> Option<&'static Method> {
    methods(interface).iter().find(|wanted| implementation(dynamic, wanted).is_none())
}

pub unsafe extern "C" fn rt_assert_itab(interface: &Type, dynamic: *const Type) -> *const Itab {
    let itab = find(interface, dynamic);
    if itab.is_null() {
        rt_panic_assert(None, dynamic.as_ref(), interface);
    }
    itab
}

#[cold]
pub extern "C" fn rt_panic_assert(from: Option<&Type>, dynamic: Option<&Type>, wanted: &Type) -> ! {
    let is_interface = wanted.kind == abi::Kind::Interface;
    let from = from.filter(|_| !is_interface).map_or("interface", |ty| text(ty.string));
    let want = text(wanted.string);
    let problem = dynamic.map_or_else(
        || format!("{from} is nil, not {want}"),
        |dynamic| match (text(dynamic.string), missing_method(wanted, dynamic)) {
            (have, Some(method)) if is_interface => {
                format!("{have} is not {want}: missing method {}", text(method.name))
            }
            (have, _) if have != want => format!("{from} is {have}, not {want}"),
            (have, _) => {
                let same_package = text(dynamic.package) == text(wanted.package);
                let places = if same_package { "scopes" } else { "packages" };
                format!("{from} is {have}, not {want} (types from different {places})")
            }
        },
    );
    let error = errors::new(ErrorType::Assertion, format_args!("interface conversion: {problem}"));
    drop(problem);
    crate::panic::raise(error)
}
