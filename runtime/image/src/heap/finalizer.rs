//! Finalizers, cleanups and weak pointers: what happens when an object becomes unreachable.

use alloc::collections::{BTreeMap, VecDeque};

use abi::{Closure, Kind, Type};

use super::mark::Marker;
use crate::call::{self, RustClosure};
use crate::global::Global;
use crate::lock::Lock;
use crate::panic::crash;
use crate::{heap, itab, scheduler};

const RESULT_REGISTERS: usize = 8;

/// A call to make: a closure and its argument words.
type Call = [usize; 3];

struct Tables {
    /// By the address of the object.
    finalizers: BTreeMap<usize, Call>,
    /// By the address of the object and a serial number.
    cleanups: BTreeMap<(usize, usize), usize>,
    cleanups_added: usize,
    /// From an address to a word that holds it, where the collector does not look.
    weak_handles: BTreeMap<usize, usize>,
    due: VecDeque<Call>,
    runner_started: bool,
}

static TABLES: Lock<Tables> = Lock::new(Tables {
    finalizers: BTreeMap::new(),
    cleanups: BTreeMap::new(),
    cleanups_added: 0,
    weak_handles: BTreeMap::new(),
    due: VecDeque::new(),
    runner_started: false,
});

/// Returns whether the arguments are valid. A nil function removes the finalizer.
pub unsafe extern "C" fn rt_set_finalizer(
    object_type: Option<&'static Type>,
    object: usize,
    function_type: Option<&Type>,
    closure: usize,
) -> usize {
    let Some(object_type) = object_type.filter(|ty| ty.kind == Kind::Pointer) else { return 0 };
    let Some(function_type) = function_type else {
        TABLES.lock().finalizers.remove(&object);
        return 1;
    };
    if function_type.kind != Kind::Func || function_type.length != 1 {
        return 0;
    }
    let [parameter, results @ ..] = function_type.signature.as_slice() else { return 0 };
    let (parameter, results) = (&**parameter, results.iter().map(|&result| &*result));
    // The call passes no addresses for results, so they must all fit in registers.
    let words = |result: &Type| match result.kind {
        Kind::Array | Kind::Struct => RESULT_REGISTERS + 1,
        _ => result.size.div_ceil(8).max(2),
    };
    if results.map(words).sum::<usize>() > RESULT_REGISTERS {
        crash::fatal(
            "runtime.SetFinalizer: phiscope does not support a finalizer with such results",
        );
    }
    let call = match parameter.kind {
        Kind::Pointer if parameter.element == object_type.element => [closure, object, 0],
        Kind::Interface if parameter.methods.len == 0 => {
            [closure, core::ptr::from_ref(object_type) as usize, object]
        }
        Kind::Interface => match itab::find(parameter, object_type) as usize {
            0 => return 0,
            itab => [closure, itab, object],
        },
        _ => return 0,
    };
    TABLES.lock().finalizers.insert(object, call);
    1
}

pub extern "C" fn rt_add_cleanup(object: usize, closure: usize) -> usize {
    let tables = &mut *TABLES.lock();
    tables.cleanups_added += 1;
    tables.cleanups.insert((object, tables.cleanups_added), closure);
    tables.cleanups_added
}

pub extern "C" fn rt_stop_cleanup(object: usize, serial: usize) {
    TABLES.lock().cleanups.remove(&(object, serial));
}

/// Returns a word that holds `object` until it dies, and then zero. It is the same word each time.
pub unsafe extern "C" fn rt_weak_handle(object: usize) -> usize {
    if let Some(&handle) = TABLES.lock().weak_handles.get(&object) {
        return handle;
    }
    let handle = heap::new_bytes(8, 0).cast::<usize>();
    *handle = object;
    // Another goroutine may have made one meanwhile.
    *TABLES.lock().weak_handles.entry(object).or_insert(handle as usize)
}

/// Marks what the tables keep alive, drains the marker, and queues the calls that are now due.
pub fn finish_marking(marker: &mut Marker) {
    let tables = &mut *TABLES.lock();
    // A finalizer may use all that its object points to, so those objects wait their turn.
    for (&object, &[closure, ..]) in &tables.finalizers {
        marker.mark_children(object);
        marker.mark(closure);
    }
    let kept = tables.cleanups.values().chain(tables.weak_handles.values());
    kept.chain(tables.due.iter().flatten()).for_each(|&word| marker.mark(word));
    marker.drain();

    for (_, handle) in tables.weak_handles.extract_if(.., |&object, _| marker.is_dead(object)) {
        // SAFETY: the handle was marked above.
        unsafe { *(handle as *mut usize) = 0 };
    }
    let finalized = tables.finalizers.extract_if(.., |&object, _| marker.is_dead(object));
    tables.due.extend(finalized.map(|(_, call)| call));
    tables.due.iter().flatten().for_each(|&word| marker.mark(word));
    marker.drain();
    let cleaned = tables.cleanups.extract_if(.., |&(object, _), _| marker.is_dead(object));
    tables.due.extend(cleaned.map(|(_, closure)| [closure, 0, 0]));

    if !tables.due.is_empty() && !core::mem::replace(&mut tables.runner_started, true) {
        static RUNNER: Global<RustClosure> = Global(RustClosure(run_due_calls));
        scheduler::start(RUNNER.as_closure());
    }
}

unsafe extern "C" fn run_due_calls(_: *const Closure) {
    let next = || {
        let mut tables = TABLES.lock();
        tables.runner_started = !tables.due.is_empty();
        tables.due.pop_front()
    };
    while let Some(call) = next() {
        call::go(*(call[0] as *const usize), call);
    }
}
