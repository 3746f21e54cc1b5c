//! The table of the runtime's routines, from which the compiler's [`Routine`](crate::Routine) and
//! the image's symbols are both made.
//!
//! A row is `Variant: symbol = function(parameters) -> result, Contract;`. The image does not
//! compile unless its function has those [classes](crate::class), and a call from Go or from
//! lowering is checked against them too. With no [`Contract`](crate::Contract), a routine may do
//! anything. One that the built-in packages call is described where they declare it.

/// Hands every row to the macro `$consumer`.
#[macro_export]
macro_rules! routines {
    ($consumer:ident) => {
        $consumer! {
            // Memory and slices

            /// Allocates a zeroed object.
            New: rt_new = heap::new(shape: Ptr) -> Ptr;
            Box: rt_box = heap::boxed(shape: Ptr, from: Ptr) -> Ptr;
            /// Finds fresh memory for the allocator, and preserves every register.
            ColdNew: rt_cold_new = heap::pool::cold_new(), Cold;
            /// Allocates the zeroed elements of a slice.
            MakeSlice: rt_make_slice = slices::rt_make_slice(element: Ptr, len: Int, cap: Int) -> Ptr;
            MakeBytes: rt_make_bytes = slices::rt_make_bytes(len: Int) -> Pair;
            GrowSlice: rt_grow_slice = slices::grow(element: Ptr, data: Ptr, len: Int, cap: Int, added: Int) -> Pair;
            /// Moves a full slice to a larger array, and preserves every register.
            ColdGrow: rt_cold_grow = slices::rt_cold_grow(), Cold;
            /// Whether two runs of bytes are equal.
            Memequal: rt_memequal = memory::rt_memequal(a: Ptr, b: Ptr, len: Int) -> Int;
            IndexByte: rt_index_byte = memory::rt_index_byte(data: Ptr, len: Int, byte: Narrow) -> Int;
            CountByte: rt_count_byte = memory::rt_count_byte(data: Ptr, len: Int, byte: Narrow) -> Int;
            /// Copies bytes, which may overlap.
            Memmove: rt_memmove = memory::memmove(to: Ptr, from: Ptr, bytes: Int) -> Ptr;
            /// Zeroes bytes.
            Memclr: rt_memclr = memory::memclr(to: Ptr, bytes: Int);
            IndexString: rt_index_string = search::rt_index_string(text: List, wanted: List) -> Int;

            // Strings

            /// Orders two strings: -1, 0 or 1.
            StringCompare: rt_string_compare = strings::rt_string_compare(a: List, b: List) -> Int;
            /// Joins two strings.
            Concat2: rt_concat2 = strings::rt_concat2(a: List, b: List, buffer: Ptr) -> List;
            /// Joins three strings.
            Concat3: rt_concat3 = strings::rt_concat3(a: List, b: List, c: List, buffer: Ptr) -> List;
            /// Joins an array of strings.
            Concat: rt_concat = strings::rt_concat(parts: List, buffer: Ptr) -> List;
            /// Copies bytes into a new string.
            BytesToString: rt_bytes_to_string = strings::rt_bytes_to_string(bytes: List, buffer: Ptr) -> List;
            /// Copies a string into new bytes.
            StringToBytes: rt_string_to_bytes = strings::rt_string_to_bytes(text: List, buffer: Ptr) -> Pair;
            /// Encodes one rune as a string.
            RuneToString: rt_rune_to_string = strings::rt_rune_to_string(rune: Int, buffer: Ptr) -> List;
            /// Encodes runes as a new string.
            RunesToString: rt_runes_to_string = strings::rt_runes_to_string(runes: List, buffer: Ptr) -> List;
            /// Decodes a string into new runes.
            StringToRunes: rt_string_to_runes = strings::rt_string_to_runes(text: List, buffer: Ptr) -> Pair;
            PointToSelf: rt_point_to_self = strings::rt_point_to_self(word: Ptr);
            CountRunes: rt_count_runes = strings::rt_count_runes(text: List) -> Int, Reads;
            DecodeRune: rt_decode_rune = strings::rt_decode_rune(text: List, index: Int) -> Pair;
            /// Decodes a rune of several bytes, and preserves every register.
            ColdDecodeRune: rt_cold_decode_rune = strings::rt_cold_decode_rune(), Cold;
            ParseFloat: rt_parse_float = conversions::rt_parse_float(text: List, bits: Int) -> F64;
            ErrnoText: rt_errno_text = conversions::rt_errno_text(number: Int) -> List;
            FmtString: rt_fmt_string = fmt::rt_fmt_string(workspace: Ptr, style: Int, format: List, operands: List, capacity: Int) -> List;
            FmtBytes: rt_fmt_bytes = fmt::rt_fmt_bytes(workspace: Ptr, style: Int, format: List, operands: List, capacity: Int);

            // Interfaces, equality and reflection

            /// Finds the table of a type's methods for an interface.
            FindItab: rt_find_itab = itab::find(interface: Ptr, dynamic: Ptr) -> Ptr;
            AssertItab: rt_assert_itab = itab::rt_assert_itab(interface: Ptr, dynamic: Ptr) -> Ptr;
            /// Panics because a type assertion failed.
            PanicAssert: rt_panic_assert = itab::rt_panic_assert(from: Ptr, dynamic: Ptr, wanted: Ptr) -> Never;
            /// Compares two interface values.
            AnyEqual: rt_any_equal = equal::rt_any_equal(a: Any, b: Any) -> Int;
            /// Compares two variables, as their type's descriptor says.
            Equal: rt_equal = equal::rt_equal(ty: Ptr, a: Ptr, b: Ptr) -> Int;
            Hash: rt_hash = hash::rt_hash(ty: Ptr, data: Ptr, seed: Int) -> Int;
            HashBytes: rt_hash_bytes = hash::rt_hash_bytes(data: Ptr, len: Int, seed: Int) -> Int;
            AllTypes: rt_all_types = reflect::rt_all_types() -> List;
            BoundMethodCode: rt_bound_method_code = reflect::rt_bound_method_code() -> Ptr;
            MadeFuncCode: rt_made_func_code = reflect::rt_made_func_code() -> Ptr;
            Call: rt_call = call::with_registers(code: Int, registers: Ptr);

            // Maps

            /// Starts a range over a map.
            MapIterate: rt_map_iterate = map::iterate::start(cursor: Ptr, map: Ptr);
            /// Steps to the next entry of a map.
            MapNext: rt_map_next = map::iterate::next(cursor: Ptr) -> Int;
            /// Makes a map.
            MapMake: rt_map_make = map::rt_map_make(ty: Ptr, hint: Int) -> Ptr;
            /// Looks a key of any type up in a map.
            MapFind: rt_map_find = map::rt_map_find(ty: Ptr, map: Ptr, key: Ptr) -> Ptr;
            /// Finds or adds a key of any type in a map.
            MapAssign: rt_map_assign = map::rt_map_assign(ty: Ptr, map: Ptr, key: Ptr) -> Ptr;
            /// Removes a key of any type from a map.
            MapDelete: rt_map_delete = map::rt_map_delete(ty: Ptr, map: Ptr, key: Ptr);
            /// Empties a map.
            MapClear: rt_map_clear = map::rt_map_clear(map: Ptr);
            MapClone: rt_map_clone = map::rt_map_clone(map: Ptr) -> Ptr;
            /// Looks a 32-bit key up in a map.
            MapFind32: rt_map_find_32 = map::find_32(map: Ptr, key: Narrow) -> Ptr;
            /// Looks a 64-bit key up in a map.
            MapFind64: rt_map_find_64 = map::find_64(map: Ptr, key: Int) -> Ptr;
            /// Looks a string up in a map.
            MapFindString: rt_map_find_string = map::find_string(map: Ptr, key: List) -> Ptr;
            /// Finds or adds a 32-bit key in a map.
            MapAssign32: rt_map_assign_32 = map::assign_32(map: Ptr, key: Narrow) -> Ptr;
            /// Finds or adds a 64-bit key in a map.
            MapAssign64: rt_map_assign_64 = map::assign_64(map: Ptr, key: Int) -> Ptr;
            /// Finds or adds a string in a map.
            MapAssignString: rt_map_assign_string = map::assign_string(map: Ptr, key: List) -> Ptr;
            /// Removes a 32-bit key from a map.
            MapDelete32: rt_map_delete_32 = map::delete_32(map: Ptr, key: Narrow);
            /// Removes a 64-bit key from a map.
            MapDelete64: rt_map_delete_64 = map::delete_64(map: Ptr, key: Int);
            /// Removes a string from a map.
            MapDeleteString: rt_map_delete_string = map::delete_string(map: Ptr, key: List);

            // Channels

            ChanMake: rt_chan_make = channel::make(element: Ptr, cap: Int) -> Ptr;
            ChanSend: rt_chan_send = channel::send(channel: Ptr, value: Ptr);
            ChanReceive: rt_chan_receive = channel::receive(channel: Ptr, value: Ptr) -> Int;
            ChanClose: rt_chan_close = channel::close(channel: Ptr);
            Select: rt_select = channel::select::select(cases: List, blocks: Int) -> Pair;

            // Goroutines

            Go: rt_go = scheduler::go(closure: Ptr);
            Spawn: rt_spawn = scheduler::spawn(closure: Ptr) -> Ptr;
            Current: rt_current = scheduler::current() -> Ptr;
            Ready: rt_ready = scheduler::ready(goroutine: Ptr);
            SwitchTo: rt_switch_to = scheduler::switch_to(goroutine: Ptr, reason: List);
            Yield: rt_yield = scheduler::yield_now();
            MoreStack: rt_more_stack = scheduler::stack::more_stack();
            SetMaxStack: rt_set_max_stack = scheduler::stack::set_max_size(bytes: Int) -> Int;
            GoroutineCount: rt_goroutine_count = scheduler::goroutine::count() -> Int;
            GoroutinesStarted: rt_goroutines_started = scheduler::goroutine::started() -> Int;
            SetPanicOnFault: rt_set_panic_on_fault = scheduler::goroutine::set_panic_on_fault(panics: Narrow) -> Int;
            HoldWord: rt_hold_word = scheduler::goroutine::hold_word(word: Int) -> Ptr;
            WaitOnWord: rt_wait_on_word = scheduler::address::wait(word: Ptr, value: Narrow, reason: List, is_durable: Narrow) -> Int;
            WakeOnWord: rt_wake_on_word = scheduler::address::wake(word: Ptr, all: Narrow);
            Spin: rt_spin = scheduler::address::spin() -> Int;
            RunBubble: rt_run_bubble = scheduler::bubble::run(main: Ptr);
            WaitInBubble: rt_wait_in_bubble = scheduler::bubble::wait() -> Int;
            BubbleId: rt_bubble_id = scheduler::bubble::current_id() -> Int;

            // Processors and threads

            SetProcessors: rt_set_processors = scheduler::idle::set_limit(count: Int) -> Int;
            ProcessorId: rt_processor_id = scheduler::processor::current_id() -> Int;
            SwapOwn: rt_swap_own = scheduler::processor::swap_own(records: Ptr, count: Int, stride: Int, value: Any) -> Any;
            Pin: rt_pin = scheduler::processor::pin() -> Int;
            Unpin: rt_unpin = scheduler::processor::unpin();
            BindThread: rt_bind_thread = scheduler::thread::bind_current();
            UnbindThread: rt_unbind_thread = scheduler::thread::unbind_current();
            ThreadCount: rt_thread_count = scheduler::thread::count() -> Int;
            SetMaxThreads: rt_set_max_threads = scheduler::thread::set_max_threads(count: Int) -> Int;
            CoreCount: rt_core_count = os::cores::count() -> Int;
            UsableCores: rt_usable_cores = os::cores::usable() -> Int;

            // Timers and files

            Now: rt_now = scheduler::timer::now() -> Int;
            Sleep: rt_sleep = scheduler::timer::sleep(nanoseconds: Int);
            TimerPrepare: rt_timer_prepare = scheduler::timer::prepare(timer: Ptr);
            TimerSet: rt_timer_set = scheduler::timer::set(timer: Ptr, when: Int, period: Int) -> Int;
            PollOpen: rt_poll_open = scheduler::poller::open(descriptor: Int) -> Pair;
            PollClose: rt_poll_close = scheduler::poller::close(file: Ptr);
            PollUnblock: rt_poll_unblock = scheduler::poller::unblock(file: Ptr);
            PollDeadline: rt_poll_deadline = scheduler::poller::set_deadline(file: Ptr, side: Int, delay: Int);
            PollBegin: rt_poll_begin = scheduler::poller::begin(file: Ptr, side: Int) -> Int;
            PollWait: rt_poll_wait = scheduler::poller::wait(file: Ptr, side: Int) -> Int;
            PollOwns: rt_poll_owns = scheduler::poller::owns(descriptor: Int) -> Int;

            // The collector

            GcSetPercent: rt_gc_set_percent = heap::collect::set_percent(percent: Int) -> Int;
            GcSetLimit: rt_gc_set_limit = heap::collect::set_limit(limit: Int) -> Int;
            Gc: rt_gc = heap::collect::collect(releases: Narrow);
            SetFinalizer: rt_set_finalizer = heap::finalizer::rt_set_finalizer(object_type: Ptr, object: Int, function_type: Ptr, closure: Int) -> Int;
            AddCleanup: rt_add_cleanup = heap::finalizer::rt_add_cleanup(object: Int, closure: Int) -> Int;
            StopCleanup: rt_stop_cleanup = heap::finalizer::rt_stop_cleanup(object: Int, serial: Int);
            WeakHandle: rt_weak_handle = heap::finalizer::rt_weak_handle(object: Int) -> Int;
            GcStats: rt_gc_stats = heap::stats::read(stats: Ptr);
            Renew: rt_renew = heap::aging::renew(pair: Ptr, fresh: Int);

            // Defer, panic and tracebacks

            PanicCheck: rt_panic_check = panic::checks::fail(check: Narrow, x: Int, y: Int) -> Never;
            PanicNilReceiver: rt_panic_nil_receiver = panic::checks::rt_panic_nil_receiver(type_name: List, method: List) -> Never;
            Fatal: rt_fatal = panic::crash::rt_fatal(message: List) -> Never;
            /// Starts a list of deferred calls. It returns a second time if one of them recovers.
            DeferEnter: rt_defer_enter = panic::defer::enter(frame: Ptr) -> Int;
            /// Adds a call to the list of deferred calls.
            DeferPush: rt_defer_push = panic::defer::push(frame: Ptr, closure: Ptr);
            /// Makes the deferred calls.
            DeferRun: rt_defer_run = panic::defer::run(frame: Ptr);
            PanicPlain: rt_panic_plain = panic::errors::rt_panic_plain(message: List) -> Never;
            /// Panics with a value.
            Panic: rt_panic = panic::raise(value: Any) -> Never;
            AllowNilPanics: rt_allow_nil_panics = panic::errors::allow_nil_panics();
            NoteGodebug: rt_note_godebug = panic::errors::note_godebug(settings: List);
            Goexit: rt_goexit = panic::rt_goexit() -> Never;
            /// Stops a panic, and gives its value.
            Recover: rt_recover = panic::rt_recover() -> Any;
            Callers: rt_callers = traceback::rt_callers(skip: Int, tokens: Ptr, capacity: Int) -> Int;
            AllCallers: rt_all_callers = traceback::all_callers(stacks: Ptr, count: Int, depth: Int) -> Int;
            SetTraceback: rt_set_traceback = panic::crash::set_detail(setting: List);
            SetCrashOutput: rt_set_crash_output = print::set_crash_output(file: Int) -> Int;
            CallsAt: rt_calls_at = traceback::calls_at(pc: Int, tokens: Ptr, capacity: Int) -> Int;
            ProfileTime: rt_profile_time = profile::sample_time(nanoseconds: Int);
            ProfileTakeTime: rt_profile_take_time = profile::take_time(into: Ptr, room: Int) -> Int;
            ProfileHeap: rt_profile_heap = profile::sample_heap(rate: Ptr);
            ProfileReadHeap: rt_profile_read_heap = profile::read_heap(into: Ptr, room: Int) -> Int;
            Symbolize: rt_symbolize = traceback::rt_symbolize(token: Int, symbol: Ptr);
            Stack: rt_stack = traceback::rt_stack(all: Narrow) -> List;

            // The process

            WallClock: rt_wall_clock = os::clock::wall() -> Int;
            MonotonicClock: rt_monotonic_clock = os::clock::monotonic() -> Int;
            Random: rt_random = os::random::next() -> Int;
            Entropy: rt_entropy = os::entropy::fill(data: Ptr, len: Int) -> Int;
            AuxiliaryVector: rt_auxiliary_vector = os::start::auxiliary_vector() -> List;
            ArgumentCount: rt_argument_count = os::start::rt_argument_count() -> Int;
            Argument: rt_argument = os::start::rt_argument(index: Int) -> List;
            EnvironmentCount: rt_environment_count = os::start::rt_environment_count() -> Int;
            Environment: rt_environment = os::start::rt_environment(index: Int) -> List;
            Syscall: rt_syscall = sys::raw_call(number: Int, arguments: Ptr) -> Int;
            BlockingSyscall: rt_blocking_syscall = scheduler::kernel::call(number: Int, arguments: Ptr) -> Int;
            SyscallOnAllThreads: rt_syscall_on_all_threads = os::process::call_on_all_threads(number: Int, arguments: Ptr) -> Int;
            Fork: rt_fork = os::process::fork(number: Int, arguments: Ptr) -> Int;
            SignalWant: rt_signal_want = os::signal::want(signal: Int);
            SignalStopWanting: rt_signal_stop_wanting = os::signal::stop_wanting(signal: Int);
            SignalIgnore: rt_signal_ignore = os::signal::ignore(signal: Int);
            SignalIsIgnored: rt_signal_is_ignored = os::signal::is_ignored(signal: Int) -> Int;
            SignalReceive: rt_signal_receive = os::signal::receive() -> Int;
            SignalsDelivered: rt_signals_delivered = os::signal::all_delivered() -> Int;
            SetSignalMask: rt_set_signal_mask = os::signal::set_mask(signals: Int) -> Int;
            RemoveHandlers: rt_remove_handlers = os::signal::remove_handlers();
            BrokenStream: rt_broken_stream = os::signal::broken_standard_stream();
            Exit: rt_exit = sys::exit(status: Int) -> Never;

            // C

            CallC: rt_call_c = scheduler::foreign::call(function: Ptr, frame: Ptr) -> Int;
            CountCCalls: rt_count_c_calls = scheduler::foreign::count_calls() -> Int;
            /// Notes that C may call the functions of this table.
            ExpectCallbacks: rt_expect_callbacks = scheduler::foreign::expect_callbacks(exports: Ptr);
            /// Lets the threads that C has made call Go.
            AdmitThreads: rt_admit_threads = scheduler::foreign::admit_threads();
            ChangeEnvironment: rt_change_environment = os::libc::change_environment(change: Ptr);

            // `print` and `println`

            PrintBool: rt_print_bool = print::boolean(value: Narrow);
            PrintInt: rt_print_int = print::int(value: Int);
            PrintUint: rt_print_uint = print::uint(value: Int);
            PrintPointer: rt_print_pointer = print::rt_print_pointer(value: Int);
            PrintString: rt_print_string = print::rt_print_string(text: List);
            PrintFloat32: rt_print_float32 = print::float32(value: F32);
            PrintFloat64: rt_print_float64 = print::float64(value: F64);
            PrintComplex64: rt_print_complex64 = print::complex64(real: F32, imaginary: F32);
            PrintComplex128: rt_print_complex128 = print::complex128(real: F64, imaginary: F64);
            PrintSlice: rt_print_slice = print::rt_print_slice(data: Int, len: Int, cap: Int);
            PrintInterface: rt_print_interface = print::rt_print_interface(ty: Int, data: Int);
            PrintSpace: rt_print_space = print::rt_print_space();
            PrintNewline: rt_print_newline = print::rt_print_newline();

            // Arithmetic

            ComplexDivide: rt_complex_divide = complex::rt_complex_divide(a: F64, b: F64, c: F64, d: F64, quotient: Ptr);
            MathFrexp: rt_math_frexp = math::frexp(x: F64) -> Pair, Pure;
            MathLgamma: rt_math_lgamma = math::lgamma(x: F64) -> Pair, Pure;
            BitsDivideWide: rt_bits_divide_wide = math::rt_bits_divide_wide(high: Int, low: Int, divisor: Int) -> Pair;
            MathMod: rt_math_mod = math::modulo(x: F64, y: F64) -> F64, Pure;
            MathRemainder: rt_math_remainder = math::remainder(x: F64, y: F64) -> F64, Pure;
            MathLdexp: rt_math_ldexp = math::ldexp(x: F64, exponent: Int) -> F64, Pure;
            MathHypot: rt_math_hypot = math::hypot(p: F64, q: F64) -> F64, Pure;
            MathCbrt: rt_math_cbrt = math::cbrt(x: F64) -> F64, Pure;
            MathPow: rt_math_pow = math::pow(x: F64, y: F64) -> F64, Pure;
            MathPow10: rt_math_pow10 = math::pow10(n: Int) -> F64, Pure;
            MathExp: rt_math_exp = math::exp(x: F64) -> F64, Pure;
            MathExp2: rt_math_exp2 = math::exp2(x: F64) -> F64, Pure;
            MathExpm1: rt_math_expm1 = math::expm1(x: F64) -> F64, Pure;
            MathLog: rt_math_log = math::log(x: F64) -> F64, Pure;
            MathLog2: rt_math_log2 = math::log2(x: F64) -> F64, Pure;
            MathLog10: rt_math_log10 = math::log10(x: F64) -> F64, Pure;
            MathLog1p: rt_math_log1p = math::log1p(x: F64) -> F64, Pure;
            MathSin: rt_math_sin = math::sin(x: F64) -> F64, Pure;
            MathCos: rt_math_cos = math::cos(x: F64) -> F64, Pure;
            MathTan: rt_math_tan = math::tan(x: F64) -> F64, Pure;
            MathAsin: rt_math_asin = math::asin(x: F64) -> F64, Pure;
            MathAcos: rt_math_acos = math::acos(x: F64) -> F64, Pure;
            MathAtan: rt_math_atan = math::atan(x: F64) -> F64, Pure;
            MathAtan2: rt_math_atan2 = math::atan2(y: F64, x: F64) -> F64, Pure;
            MathSinh: rt_math_sinh = math::sinh(x: F64) -> F64, Pure;
            MathCosh: rt_math_cosh = math::cosh(x: F64) -> F64, Pure;
            MathTanh: rt_math_tanh = math::tanh(x: F64) -> F64, Pure;
            MathAsinh: rt_math_asinh = math::asinh(x: F64) -> F64, Pure;
            MathAcosh: rt_math_acosh = math::acosh(x: F64) -> F64, Pure;
            MathAtanh: rt_math_atanh = math::atanh(x: F64) -> F64, Pure;
            MathErf: rt_math_erf = math::erf(x: F64) -> F64, Pure;
            MathErfc: rt_math_erfc = math::erfc(x: F64) -> F64, Pure;
            MathErfinv: rt_math_erfinv = math::erfinv(x: F64) -> F64, Pure;
            MathGamma: rt_math_gamma = math::gamma(x: F64) -> F64, Pure;
            MathJ0: rt_math_j0 = math::j0(x: F64) -> F64, Pure;
            MathJ1: rt_math_j1 = math::j1(x: F64) -> F64, Pure;
            MathJn: rt_math_jn = math::jn(n: Int, x: F64) -> F64, Pure;
            MathY0: rt_math_y0 = math::y0(x: F64) -> F64, Pure;
            MathY1: rt_math_y1 = math::y1(x: F64) -> F64, Pure;
            MathYn: rt_math_yn = math::yn(n: Int, x: F64) -> F64, Pure;
            Ceil: rt_ceil = rounding::ceil(x: F64) -> F64, Pure;
            Floor: rt_floor = rounding::floor(x: F64) -> F64, Pure;
            Fma: rt_fma = rounding::fma(x: F64, y: F64, z: F64) -> F64, Pure;
            RoundEven: rt_round_even = rounding::round_even(x: F64) -> F64, Pure;
            Trunc: rt_trunc = rounding::trunc(x: F64) -> F64, Pure;
        }
    };
}
