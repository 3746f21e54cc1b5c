//! What a function lets happen to the pointers that it is given: its part of a `Summary`.

use ir::{Cfg, Dominators, EntityRef, Function, Loops, Op};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::classes::{Class, Classes, Lifetime};
use super::flow::Flow;
use crate::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Leak {
    Nothing,
    /// The pointer stays within the call, but those stored in its object may go anywhere.
    Content,
    /// The pointer may be returned.
    Result,
    All,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaks {
    pub params: Vec<Leak>,
    /// Whether a result may point to something that others can reach.
    pub returns_escaped: bool,
}

impl Leaks {
    pub fn of(func: &Function, cfg: &Cfg, cx: &Context<'_>) -> Leaks {
        if !func.signature.params.iter().any(|&ty| ty == ir::Ty::Ptr || ty.is_composite()) {
            return Leaks { params: Vec::new(), returns_escaped: true };
        }
        if !cfg.insts(func).into_iter().any(|inst| func.op(inst) == Op::Call(cx.id)) {
            return Leaks::given(func, cfg, cx, None);
        }
        // Assume that its calls of itself leak nothing, and weaken that until it bears itself out.
        // Then it is true, by induction on the depth of the calls.
        let params = vec![Leak::Nothing; func.signature.params.len()];
        let mut assumed = Leaks { params, returns_escaped: false };
        loop {
            let weaker = assumed.or(&Leaks::given(func, cfg, cx, Some(&assumed)));
            if weaker == assumed {
                return assumed;
            }
            assumed = weaker;
        }
    }

    fn or(&self, other: &Leaks) -> Leaks {
        let either = |(&a, &b): (&Leak, &Leak)| match (a, b) {
            (Leak::Nothing, leak) | (leak, Leak::Nothing) => leak,
            _ if a == b => a,
            _ => Leak::All,
        };
        let params = self.params.iter().zip(&other.params).map(either).collect();
        Leaks { params, returns_escaped: self.returns_escaped || other.returns_escaped }
    }

    fn given(func: &Function, cfg: &Cfg, cx: &Context<'_>, assumed: Option<&Leaks>) -> Leaks {
        let loops = Loops::new(cfg, &Dominators::new(func, cfg));
        let Flow { mut classes, results, .. } = Flow::new(func, cfg, &loops, cx, assumed);
        let params: Vec<Class> =
            func.params(Function::ENTRY).iter().map(|it| classes.find(it.index())).collect();
        let results = classes.find(results);

        // A class that is reached in two ways mixes what the caller takes to be apart.
        let mut reached = FxHashMap::<Class, u32>::default();
        for start in params.iter().copied().filter(|&param| param != results).chain([results]) {
            let mut next = Some(start);
            while let Some(class) = next {
                let count = reached.entry(class).or_default();
                *count += 1;
                next = classes.known_content(class).filter(|_| *count == 1);
            }
        }
        let is_loose = |classes: &mut Classes<'_>, class| {
            reached[&class] > 1 || matches!(classes.lifetime(class), Lifetime::Escaped(_))
        };
        let returns_escaped = is_loose(&mut classes, results);
        let leak = |&param: &Class| {
            let mut next = Some(param);
            while let Some(class) = next.filter(|&class| !is_loose(&mut classes, class)) {
                next = classes.known_content(class);
            }
            match next {
                Some(loose) if loose == param => Leak::All,
                _ if param == results => Leak::Result,
                Some(_) => Leak::Content,
                None => Leak::Nothing,
            }
        };
        Leaks { params: params.iter().map(leak).collect(), returns_escaped }
    }
}
