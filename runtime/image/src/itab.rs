//! Itabs made at run time, for assertions to interface types; and failed assertions.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use core::ptr::{from_ref, null, null_mut};
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};

use abi::{Itab, Method, Type};

use crate::lock::Lock;
use crate::malloc;
use crate::os::start::module;
use crate::panic::errors::{self, ErrorType};
use crate::types::{methods, text};

/// A dynamic type and an interface type.
type Key = (*const Type, *const Type);

/// A null itab means that a method is missing.
type Answer = (Key, *const Itab);

static KNOWN: Lock<BTreeMap<Key, &Answer>> = Lock::new(BTreeMap::new());

const CACHE_BITS: u32 = 10;
/// Recent answers, each in the one place that its key hashes to.
static CACHE: [AtomicPtr<Answer>; 1 << CACHE_BITS] = [const { AtomicPtr::new(null_mut()) }; _];

pub unsafe extern "C" fn find(interface: &Type, dynamic: *const Type) -> *const Itab {
    let key = (dynamic, from_ref(interface));
    let hash = ((key.0 as usize) << 16 ^ key.1 as usize).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let entry = &CACHE[hash >> (usize::BITS - CACHE_BITS)];
    match entry.load(Acquire).as_ref() {
        Some(&(cached, itab)) if cached == key => itab,
        _ => fill(entry, key),
    }
}

#[cold]
unsafe fn fill(entry: &AtomicPtr<Answer>, key: Key) -> *const Itab {
    let mut known = KNOWN.lock();
    let answer = known.get(&key).copied().unwrap_or_else(|| {
        let (dynamic, interface) = key;
        let compiled = module().itabs.as_slice().iter().filter(|each| (*each.itab).ty == dynamic);
        let earlier = known.range((dynamic, null())..).take_while(|(key, _)| key.0 == dynamic);
        let itab = compiled
            .map(|each| (each.interface, each.itab))
            .chain(earlier.map(|(key, answer)| (key.1, answer.1)))
            .find(|&(other, _)| same_methods(&*interface, &*other))
            .map_or_else(|| build(&*interface, dynamic), |(_, itab)| itab);
        Box::leak(Box::new((key, itab)))
    });
    known.insert(key, answer);
    entry.store(from_ref(answer).cast_mut(), Release);
    answer.1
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
