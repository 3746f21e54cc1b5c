//! What the interpreter has seen of a function: the keys in its caches, and the counts of its paths.

use backend::Symbol;
use ir::{Block, FuncId, Op, Value};
use rustc_hash::FxHashMap;

use crate::bytecode::Cache;
use crate::host::Host;
use crate::host::sites::Seen;

/// Where a dynamic call has gone.
#[derive(Clone, Copy)]
pub struct Target {
    pub callee: FuncId,
    /// The test, on the call's first operand, of whether it goes there.
    pub test: Op,
    pub key: u32,
}

#[derive(Default)]
pub struct Feedback {
    /// Only the calls that have never been megamorphic.
    pub calls: FxHashMap<Value, Vec<Target>>,
    /// The counts stop at about a thousand.
    pub paths: FxHashMap<Block, u16>,
}

impl Feedback {
    pub fn read(host: &Host, id: FuncId) -> Feedback {
        let mut feedback = Feedback::default();
        let Some(loaded) = host.image.loaded(id).filter(|it| !it.code.caches.is_empty()) else {
            return feedback;
        };
        let (func, now) =
            (&host.program().funcs[id], host.read(loaded.start, loaded.code.bytes.len()));
        for &(offset, ref cache) in &loaded.code.caches {
            match *cache {
                Cache::Path(block) => {
                    _ = feedback
                        .paths
                        .insert(block, u16::from_le_bytes(now.get(loaded.start + offset + 2)))
                }
                Cache::Site(call, _) if func.op(call).is_call() => {
                    let seen = Seen::read(&now, loaded.cache(offset));
                    // The program runs on meanwhile, so only the key is trusted, and only if it is one.
                    let target = |&(key, _): &(u32, u32)| {
                        let types = &host.program().types;
                        let (callee, test) = match (func.op(call), host.symbol_at(key.into())?) {
                            (
                                Op::CallMethod { interface, method },
                                Symbol::Itab { concrete, .. },
                            ) => {
                                let wanted = &types.interface_methods(interface)[method as usize];
                                (
                                    types.implementation(concrete, wanted)?.code?,
                                    Op::HasType { concrete, interface },
                                )
                            }
                            (Op::CallClosure, Symbol::Func(callee)) => {
                                (callee, Op::HasCode(callee))
                            }
                            _ => return None,
                        };
                        passes::analysis::targets::fits(host.program(), func, call, callee)
                            .then_some(Target { callee, test, key })
                    };
                    let targets: Option<Vec<Target>> = seen.entries.iter().map(target).collect();
                    feedback.calls.extend(
                        targets
                            .filter(|all| !all.is_empty() && seen.backoffs == 0)
                            .map(|all| (call, all)),
                    );
                }
                Cache::Site(..) | Cache::Loop(_) => {}
            }
        }
        feedback
    }
}
