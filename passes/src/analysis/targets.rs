//! Where a dynamic call may go, judging by all the types and function values in the program.
//!
//! The lists are hints: `reflect` makes more of both at run time.

use ir::{Address, FuncId, Function, InterfaceMethod, Name, Op, Program, Ty, TypeId, Types, Value};
use rustc_hash::FxHashMap;

/// With more targets than this, a dynamic call is a call of anything.
pub const MAX_TARGETS: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub code: FuncId,
    /// The test, on the interface or function value, of whether the call goes here.
    pub guard: Op,
}

#[derive(Debug, Default)]
pub struct Targets {
    /// The concrete types that have each method.
    methods: FxHashMap<(Name, TypeId), Vec<(TypeId, FuncId)>>,
    /// The functions that become values, by the scalars of their parameters and results.
    closures: FxHashMap<(Vec<Ty>, Vec<Ty>), Vec<FuncId>>,
}

impl Targets {
    pub fn new(program: &Program) -> Targets {
        let (types, mut targets) = (&program.types, Targets::default());
        for ty in types.ids() {
            for method in types.methods(ty) {
                let all = targets.methods.entry((method.name.clone(), method.ty)).or_default();
                all.extend(method.code.map(|code| (ty, code)));
            }
        }
        for code in function_values(program) {
            let signature = &program.funcs[code].signature;
            let key = (scalars(types, &signature.params), scalars(types, &signature.results));
            targets.closures.entry(key).or_default().push(code);
        }
        targets
    }

    /// Forgets the functions that are not in the running program.
    pub fn retain(&mut self, is_present: impl Fn(FuncId) -> bool) {
        self.methods.values_mut().for_each(|all| all.retain(|&(_, code)| is_present(code)));
        self.closures.values_mut().for_each(|all| all.retain(|&code| is_present(code)));
    }

    /// The targets of a call through an interface or a function value, if they are few, or if a
    /// profile has seen a few of them take most calls.
    pub fn few(&self, program: &Program, func: &Function, call: Value) -> Option<Vec<Target>> {
        const MAX_CANDIDATES: usize = 64;
        let is_dynamic = matches!(func.op(call), Op::CallMethod { .. } | Op::CallClosure);
        let seen = is_dynamic.then(|| program.hot_calls.get(&func.position(call).point))?;
        let most = if seen.is_some() { usize::MAX } else { MAX_CANDIDATES };
        let all = self.all(program, func, call, most)?;
        let likely = seen
            .into_iter()
            .flatten()
            .flat_map(|&code| all.iter().filter(move |it| it.code == code));
        let likely: Vec<Target> = likely.take(MAX_TARGETS).copied().collect();
        if likely.is_empty() { (all.len() <= MAX_TARGETS).then_some(all) } else { Some(likely) }
    }

    /// Gives up if there are more candidates than `most`.
    fn all(
        &self,
        program: &Program,
        func: &Function,
        call: Value,
        most: usize,
    ) -> Option<Vec<Target>> {
        let types = &program.types;
        Some(match func.op(call) {
            Op::CallMethod { interface, method } => {
                let InterfaceMethod { name, ty } =
                    &types.interface_methods(interface)[method as usize];
                let all = self.methods.get(&(name.clone(), *ty)).map_or(&[][..], Vec::as_slice);
                let all = (all.len() <= most).then_some(all)?.iter();
                all.filter(|&&(ty, _)| types.implements(ty, interface))
                    .map(|&(concrete, code)| Target {
                        code,
                        guard: Op::HasType { concrete, interface },
                    })
                    .collect()
            }
            Op::CallClosure => {
                let args: Vec<Ty> = func.args(call).map(|arg| func.ty(arg)).collect();
                let takes_args = |code: &&FuncId| {
                    types.same_shapes(&program.funcs[**code].signature.params, &args)
                };
                let key = (scalars(types, &args), scalars(types, &[func.ty(call)]));
                let all = self.closures.get(&key).map_or(&[][..], Vec::as_slice);
                let all = (all.len() <= most).then_some(all)?.iter();
                all.filter(takes_args)
                    .map(|&code| Target { code, guard: Op::HasCode(code) })
                    .collect()
            }
            _ => return None,
        })
    }
}

/// Whether a dynamic call, were it to go to `callee`, could be written as a direct one.
pub fn fits(program: &Program, func: &Function, call: Value, callee: FuncId) -> bool {
    let mut args: Vec<Ty> = func.args(call).map(|arg| func.ty(arg)).collect();
    args[0] = Ty::Ptr;
    let (types, callee) = (&program.types, &program.funcs[callee]);
    types.same_shapes(&callee.signature.params, &args) && gives(types, callee, func.ty(call))
}

/// Function values are found by their scalars, which may be grouped differently.
pub fn gives(types: &Types, callee: &Function, ty: Ty) -> bool {
    match callee.signature.results[..] {
        [] => ty == Ty::Void,
        [only] => types.same_shape(ty, only),
        ref several => {
            matches!(ty, Ty::Tuple(_)) && types.parts(ty).iter().map(|part| &part.1).eq(several)
        }
    }
}

/// A call's tuple of results and a signature's list of them have the same parts.
fn scalars(types: &Types, results: &[Ty]) -> Vec<Ty> {
    let given = results.iter().filter(|&&ty| ty != Ty::Void);
    given.flat_map(|&ty| types.scalars(ty)).map(|(_, ty)| ty).collect()
}

fn function_values(program: &Program) -> Vec<FuncId> {
    let mut all = Vec::new();
    for func in program.funcs.values() {
        for inst in func.blocks().flat_map(|block| func.insts(block)) {
            if let Op::Closure { func: code, .. } = func.op(inst) {
                all.push(code);
            }
        }
    }
    for &(_, address) in program.globals.values().flat_map(|global| &global.data.addresses) {
        if let Address::Closure(code) = address {
            all.push(code);
        }
    }
    all.sort_unstable();
    all.dedup();
    all
}
