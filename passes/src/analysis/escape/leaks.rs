//! What a function lets happen to the pointers that it is given: its part of a `Summary`.

use ir::{Cfg, Dominators, EntityRef, Function, Loops, Op};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::classes::{Class, Classes, Lifetime};
use super::flow::Flow;
use crate::Context;

/// Whatever lies deeper than this is taken to go the way of what lies here.
const DEEPEST: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leak {
    pub is_returned: bool,
    /// The pointers that are so many loads away from the parameter, or more, may go anywhere.
    pub depth: Option<u8>,
}

impl Leak {
    pub const NOTHING: Leak = Leak { is_returned: false, depth: None };
    pub const CONTENT: Leak = Leak { is_returned: false, depth: Some(1) };
    pub const ALL: Leak = Leak { is_returned: false, depth: Some(0) };
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaks {
    pub params: Vec<Leak>,
}

impl Leaks {
    pub fn of(func: &Function, cfg: &Cfg, cx: &Context<'_>) -> Leaks {
        if !func.signature.params.iter().any(|&ty| ty == ir::Ty::Ptr || ty.is_composite()) {
            return Leaks { params: Vec::new() };
        }
        if !cfg.insts(func).into_iter().any(|inst| func.op(inst) == Op::Call(cx.id)) {
            return Leaks::given(func, cfg, cx, None);
        }
        // Assume that its calls of itself leak nothing, and weaken that until it bears itself out.
        // Then it is true, by induction on the depth of the calls.
        let mut assumed = Leaks { params: vec![Leak::NOTHING; func.signature.params.len()] };
        loop {
            let weaker = assumed.or(&Leaks::given(func, cfg, cx, Some(&assumed)));
            if weaker == assumed {
                return assumed;
            }
            assumed = weaker;
        }
    }

    fn or(&self, other: &Leaks) -> Leaks {
        let either = |(a, b): (&Leak, &Leak)| Leak {
            is_returned: a.is_returned || b.is_returned,
            depth: a.depth.into_iter().chain(b.depth).min(),
        };
        Leaks { params: self.params.iter().zip(&other.params).map(either).collect() }
    }

    fn given(func: &Function, cfg: &Cfg, cx: &Context<'_>, assumed: Option<&Leaks>) -> Leaks {
        let loops = Loops::new(cfg, &Dominators::new(func, cfg));
        let mut flow = Flow::new(func, cfg, &loops, cx, assumed);
        cfg.insts(func).into_iter().for_each(|inst| flow.leave_on_heap(inst));
        let Flow { mut classes, results, .. } = flow;
        classes.propagate();
        let params: Vec<Class> = func.params(Function::ENTRY).iter().map(|it| it.index()).collect();

        // The caller sees the classes that are some loads away from a parameter or a result, and
        // takes them all to be apart. So it must be told of each that is reached in two ways.
        let mut ways = FxHashMap::<Class, u32>::default();
        for &start in params.iter().chain([&results]) {
            let mut next = classes.known_content(start);
            while let Some(class) = next {
                let count = ways.entry(class).or_default();
                *count += 1;
                next = classes.known_content(class).filter(|_| *count == 1);
            }
        }
        // And of each that is copied into another.
        let stored = flowing_into(&classes, ways.keys().copied());
        let returned = flowing_into(&classes, [results]);
        let leak = |&param: &Class| {
            let mut class = Some(param);
            let depth = (0..=DEEPEST).find(|&depth| {
                let Some(here) = class else { return false };
                class = classes.known_content(here);
                depth == DEEPEST
                    || matches!(classes.lifetime(here), Lifetime::Escaped(_))
                    || ways.get(&here).is_some_and(|&count| count > 1)
                    || stored.get(&here).is_some_and(|&into| into != Some(here))
                    || depth > 0 && returned.contains_key(&here)
            });
            Leak { is_returned: returned.contains_key(&param), depth }
        };
        Leaks { params: params.iter().map(leak).collect() }
    }
}

/// The classes from which flows lead to some of `ends`, each with that end if there is only one.
fn flowing_into(
    classes: &Classes<'_>,
    ends: impl IntoIterator<Item = Class>,
) -> FxHashMap<Class, Option<Class>> {
    let mut found: FxHashMap<_, _> = ends.into_iter().map(|end| (end, Some(end))).collect();
    let mut pending: Vec<Class> = found.keys().copied().collect();
    while let Some(class) = pending.pop() {
        let end = found[&class];
        for source in classes.sources(class) {
            let known = found.get(&source).copied();
            let joined = known.map_or(end, |other| end.filter(|_| other == end));
            if found.insert(source, joined) != Some(joined) {
                pending.push(source);
            }
        }
    }
    found
}
