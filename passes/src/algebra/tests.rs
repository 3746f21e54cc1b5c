//! Checks every rule of every set against the evaluator: on all 8-bit inputs, and on the edge
//! values of wider types. A new rule is picked up by being in its set.

use ir::eval::{self, Scalar};
use ir::{Int, IntTy, Ty};

use super::pattern::{Bindings, FIRST_CONSTANT, NUMBER, Pattern, SLOTS};
use super::rule::Rule;
use super::term::Head;
use super::{Expr, Formula, Match};
use crate::analysis::range::Range;
use crate::claims::SETS;

/// The numbers of a type at which arithmetic tends to go wrong.
fn edge_values(ty: IntTy) -> Vec<i128> {
    let width = i128::from(ty.bits());
    let centres =
        [0, width, 1 << (width / 2), 1 << (width - 2), ty.lowest(), ty.signed().highest()];
    let near = centres.into_iter().flat_map(|centre| [centre - 1, centre, centre + 1]);
    let others = [2, 3, 7, 10, width - 3, -2, -7, ty.highest() / 3];
    distinct(ty, near.chain(others))
}

/// Every 8-bit number, or the edge values of a wider type with its powers of two and some primes.
fn many_values(ty: IntTy) -> Vec<i128> {
    if ty.bits() == 8 {
        return (ty.lowest()..=ty.highest()).collect();
    }
    let powers = (0..ty.bits())
        .flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1, -1 << power]);
    let others = (0..30).chain([100, 641, 1000, 65_521, 1_000_000_007, 1_000_000_000_000_000_000]);
    distinct(ty, edge_values(ty).into_iter().chain(powers).chain(others))
}

fn distinct(ty: IntTy, numbers: impl Iterator<Item = i128>) -> Vec<i128> {
    let mut numbers: Vec<i128> = numbers.map(|number| Int::new(ty, number).value()).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// The ranges that an input may be known to be in.
fn ranges(ty: IntTy) -> Vec<Range> {
    let (width, half) = (i128::from(ty.bits()), 1 << (ty.bits() / 2));
    let some =
        [(0, ty.signed().highest()), (0, width), (0, width + 1), (width, half), (-half, half)];
    let some =
        some.into_iter().map(|(low, high)| Range::new(low, high)).filter(|range| range.fits(ty));
    std::iter::once(Range::full(ty)).chain(some).collect()
}

/// Calls `visit` with every way to choose one item from each list.
fn each_choice<T: Copy>(lists: &[Vec<T>], chosen: &mut Vec<T>, visit: &mut impl FnMut(&[T])) {
    let Some(list) = lists.get(chosen.len()) else { return visit(chosen) };
    for &item in list {
        chosen.push(item);
        each_choice(lists, chosen, visit);
        chosen.pop();
    }
}

fn evaluate_pattern(pattern: &Pattern, ty: IntTy, values: &[i128]) -> Option<Scalar> {
    match pattern {
        Pattern::Variable(slot) => Some(Int::new(ty, values[*slot]).into()),
        Pattern::Number(number) => Some(Int::new(ty, *number).into()),
        Pattern::Apply(head, args) => {
            let args = args.iter().map(|arg| evaluate_pattern(arg, ty, values));
            eval::apply(
                head.op()?,
                Ty::Int(ty),
                &args.collect::<Option<smallvec::SmallVec<[_; 3]>>>()?,
            )
        }
    }
}

fn evaluate_formula(formula: &Formula, values: &[i128]) -> Option<Scalar> {
    match formula {
        Expr::Leaf(slot, ty) => Some(Int::new(ty.as_int()?, values[*slot]).into()),
        Expr::Apply(op, ty, args) => {
            let args = args.iter().map(|arg| evaluate_formula(arg, values));
            let args: smallvec::SmallVec<[_; 3]> = args.collect::<Option<_>>()?;
            let is_shift = matches!(op, ir::Op::Binary(op) if op.is_shift());
            assert!(
                args.len() != 2 || is_shift || args[0].ty == args[1].ty,
                "ill-typed: {formula:?}"
            );
            eval::apply(*op, *ty, &args)
        }
    }
}

/// Tries a rule at one type, with one variable over many values. With at most two variables, both are.
fn check(rule: &Rule, ty: IntTy, slots: &[usize], widest: usize) -> usize {
    let pattern = Pattern::parse(rule.pattern);
    let is_wide = |slot| slot == widest || slots.len() <= 2 && ty.bits() == 8;
    let candidates = |slot| if is_wide(slot) { many_values(ty) } else { edge_values(ty) };
    let candidates: Vec<Vec<i128>> = (0..NUMBER).map(candidates).collect();
    let knowledge = (0..NUMBER).map(|slot| match slot {
        _ if !slots.contains(&slot) => vec![Range::exactly(0)],
        FIRST_CONSTANT.. => candidates[slot].iter().copied().map(Range::exactly).collect(),
        _ => ranges(ty),
    });
    let types: Bindings<IntTy> = std::array::from_fn(|slot| slots.contains(&slot).then_some(ty));
    let (mut cases, mut checked) = (0, Vec::<(Vec<Range>, Formula)>::new());
    each_choice(&knowledge.collect::<Vec<_>>(), &mut Vec::new(), &mut |known| {
        // A range that the rule does not ask about is as good as the full one, which comes first.
        let asked = std::cell::Cell::new([false; SLOTS]);
        let range = |slot: usize| {
            asked.set(std::array::from_fn(|it| it == slot || asked.get()[it]));
            known[slot]
        };
        let Some(formula) = (rule.build)(&Match { types, range: &range }) else { return };
        let is_idle = |slot: usize| {
            slots.contains(&slot) && !asked.get()[slot] && known[slot] != Range::full(ty)
        };
        if (0..FIRST_CONSTANT).any(is_idle) {
            return;
        }
        checked.push((known.to_vec(), formula));
    });
    for (known, formula) in checked {
        let inputs = (0..NUMBER).map(|slot| {
            let range = known[slot];
            // Just below and at a multiple of the constant is where a division goes wrong.
            let divisor = known[FIRST_CONSTANT].low.abs().max(1);
            let multiples = [range.low, range.high].map(|end| end / divisor * divisor);
            let near = multiples
                .into_iter()
                .flat_map(|it| [it - 1, it, it + 1])
                .chain([range.low, range.high]);
            distinct(
                ty,
                candidates[slot].iter().copied().chain(near).filter(|&it| range.contains(it)),
            )
        });
        each_choice(&inputs.collect::<Vec<_>>(), &mut Vec::new(), &mut |values| {
            // No rule is offered a division by zero.
            let Some(expected) = evaluate_pattern(&pattern, ty, values) else { return };
            let got = evaluate_formula(&formula, values);
            assert_eq!(got, Some(expected), "{} on {ty:?} with {values:?} in {known:?}", rule.name);
            cases += 1;
        });
    }
    cases
}

#[test]
fn every_rule_keeps_the_meaning() {
    use rayon::prelude::*;
    let rules: Vec<&Rule> = crate::claims::rules().collect();
    rules.par_iter().for_each(|rule| {
        let slots = rule.slots();
        let mut cases = 0;
        for &ty in IntTy::ALL {
            let widest = match (ty.bits(), slots.len()) {
                (8, ..=2) => &slots[..1],
                (8, 3) | (_, ..=2) => &slots,
                _ => &[NUMBER],
            };
            cases += widest.iter().map(|&slot| check(rule, ty, &slots, slot)).sum::<usize>();
        }
        assert!(cases > 0, "{} never applies", rule.name);
    });
}

#[test]
fn every_set_in_the_source_is_checked() {
    fn declared_under(path: &std::path::Path) -> usize {
        let Ok(folder) = std::fs::read_dir(path) else {
            return std::fs::read_to_string(path)
                .unwrap()
                .matches(concat!("RuleSet", "::new("))
                .count();
        };
        folder.map(|entry| declared_under(&entry.unwrap().path())).sum()
    }
    let declared = declared_under(concat!(env!("CARGO_MANIFEST_DIR"), "/src").as_ref());
    assert_eq!(declared, SETS.len(), "add the new set to `SETS`");
}

#[test]
fn every_pattern_is_within_reach_and_has_its_own_name() {
    fn depth(pattern: &Pattern) -> u32 {
        let Pattern::Apply(_, args) = pattern else { return 0 };
        1 + args.iter().map(depth).max().unwrap_or(0)
    }
    for set in SETS {
        for (index, rule) in set.rules.iter().enumerate() {
            let (pattern, mut numbers) = (Pattern::parse(rule.pattern), 0);
            pattern.walk(&mut |part| numbers += u32::from(matches!(part, Pattern::Number(_))));
            assert!(depth(&pattern) <= super::region::DEPTH && numbers <= 1, "{}", rule.name);
            assert!(
                set.rules[..index].iter().all(|other| other.name != rule.name),
                "{}",
                rule.name
            );
        }
    }
    assert!(ir::BinOp::ALL.iter().all(|&op| Head::Binary(op).number() < 64));
}

/// For each pair of ranges with ends at edge values, every result is in the computed range.
#[test]
fn every_transfer_function_covers_its_results() {
    use rayon::prelude::*;
    IntTy::ALL.par_iter().for_each(|&ty| {
        let numbers = if ty.bits() == 8 { many_values(ty) } else { edge_values(ty) };
        let ends: Vec<usize> =
            edge_values(ty).iter().filter_map(|it| numbers.binary_search(it).ok()).collect();
        let spans = ends.iter().flat_map(|&low| {
            ends.iter().filter(move |&&it| it >= low).map(move |&high| (low, high))
        });
        let spans: Vec<(usize, usize)> = spans.collect();
        let range = |(low, high): (usize, usize)| Range::new(numbers[low], numbers[high]);
        let hull = |all: Option<Range>, one: Option<Range>| {
            all.zip(one).map(|(a, b)| a.union(b)).or(all).or(one)
        };
        let covers = |computed: Range, actual: Option<Range>| {
            computed.fits(ty) && actual.is_none_or(|actual| computed.union(actual) == computed)
        };
        let exactly = |result: Option<Int>| result.map(|int| Range::exactly(int.value()));
        for &op in ir::UnOp::ALL {
            for &a in &spans {
                let results = numbers[a.0..=a.1]
                    .iter()
                    .map(|&x| exactly(eval::int_unary(op, Int::new(ty, x))));
                assert!(
                    covers(Range::unary(op, ty, range(a)), results.fold(None, hull)),
                    "{op:?} {:?}",
                    range(a)
                );
            }
        }
        for &op in ir::BinOp::ALL {
            let result = |x, y| exactly(eval::int_binary(op, Int::new(ty, x), Int::new(ty, y)));
            for &a in &spans {
                let column =
                    |&y: &i128| numbers[a.0..=a.1].iter().map(|&x| result(x, y)).fold(None, hull);
                let columns: Vec<Option<Range>> = numbers.iter().map(column).collect();
                for &b in &spans {
                    let actual = columns[b.0..=b.1].iter().copied().fold(None, hull);
                    let computed = Range::binary(op, ty, range(a), range(b));
                    assert!(
                        covers(computed, actual),
                        "{op:?} on {ty:?} {:?} {:?}",
                        range(a),
                        range(b)
                    );
                }
            }
        }
    });
}
