//! Reads what `go build -gcflags='-S -m=2'` prints: amd64 assembly, and inlining decisions.

use std::collections::BTreeSet;
use std::path::PathBuf;

use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

/// A line of a file in [`Listing::files`].
pub type Line = (usize, u32);

#[derive(Debug, Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    pub functions: Vec<Routine>,
    /// For a function as its own package names it: its cost, and the budget that this is over.
    pub too_costly: FxHashMap<String, (u32, u32)>,
}

#[derive(Debug)]
pub struct Routine {
    pub symbol: String,
    pub code: Vec<Instruction>,
}

#[derive(Debug)]
pub struct Instruction {
    offset: u32,
    pub line: Option<Line>,
    mnemonic: String,
    operands: String,
}

impl Listing {
    pub fn parse(text: &str) -> Listing {
        let mut listing = Listing::default();
        let mut files = FxHashMap::<&str, usize>::default();
        for line in text.lines() {
            if let Some((symbol, _)) = line.split_once(" STEXT ") {
                listing.functions.push(Routine { symbol: symbol.into(), code: Vec::new() });
            } else if let Some((offset, place, mnemonic, operands)) = split_instruction(line) {
                let line = split_place(place).map(|(file, number)| {
                    let index = *files.entry(file).or_insert_with(|| {
                        listing.files.push(std::fs::canonicalize(file).unwrap_or(file.into()));
                        listing.files.len() - 1
                    });
                    (index, number)
                });
                let (mnemonic, operands) = (mnemonic.into(), operands.into());
                if let Some(routine) = listing.functions.last_mut() {
                    routine.code.push(Instruction { offset, line, mnemonic, operands });
                }
            } else {
                listing.too_costly.extend(split_refusal(line));
            }
        }
        listing
    }
}

/// `\t0x0020 00032 (/a/b.go:41)\tCALL\tp.f(SB)`
fn split_instruction(line: &str) -> Option<(u32, &str, &str, &str)> {
    let (_, rest) = line.strip_prefix("\t0x")?.split_once(' ')?;
    let (offset, rest) = rest.split_once(" (")?;
    let (place, rest) = rest.split_once(")\t")?;
    let (mnemonic, operands) = rest.split_once('\t').unwrap_or((rest, ""));
    let is_code = !matches!(mnemonic, "TEXT" | "PCDATA" | "FUNCDATA" | "PCALIGN" | "PCALIGNMAX");
    is_code.then_some((offset.parse().ok()?, place, mnemonic, operands))
}

fn split_place(place: &str) -> Option<(&str, u32)> {
    let (file, number) = place.rsplit_once(':')?;
    Some((file, number.parse().ok()?))
}

/// `b.go:8:6: cannot inline f: function too complex: cost 131 exceeds budget 80`
fn split_refusal(line: &str) -> Option<(String, (u32, u32))> {
    let (name, rest) =
        line.split_once(": cannot inline ")?.1.split_once(": function too complex: cost ")?;
    let (cost, budget) = rest.split_once(" exceeds budget ")?;
    Some((name.into(), (cost.parse().ok()?, budget.parse().ok()?)))
}

impl Routine {
    /// The instructions of the cycle that passes through one of these lines, less its guards.
    pub fn cycle_at(&self, is_test: impl Fn(Line) -> bool) -> Option<Vec<&Instruction>> {
        let edges = (0..self.code.len())
            .flat_map(|at| self.successors(at).into_iter().map(move |to| (at as u32, to as u32)));
        let cycles = petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges));
        let is_timed = |cycle: &BTreeSet<usize>| {
            let mut code = cycle.iter().map(|&at| &self.code[at]);
            // The check for stack overflow is a cycle too, and may share the line.
            cycle.len() > 1
                && code.clone().any(|inst| inst.line.is_some_and(&is_test))
                && !code
                    .any(|inst| inst.callee().is_some_and(|it| it.starts_with("runtime.morestack")))
        };
        let cycle = cycles
            .iter()
            .map(|nodes| nodes.iter().map(|it| it.index()).collect())
            .find(is_timed)?;
        let work = cycle.iter().filter(|&&at| !self.is_guard(at, &cycle));
        Some(work.map(|&at| &self.code[at]).collect())
    }

    /// A test that only decides whether to leave, as a bounds check does, or the code that stands
    /// by for a processor without some instruction.
    fn is_guard(&self, at: usize, cycle: &BTreeSet<usize>) -> bool {
        let inst = &self.code[at];
        let has_fallback = || cycle.iter().any(|&other| self.code[other].is_fallback());
        let may_leave =
            |branch: usize| self.successors(branch).iter().any(|to| !cycle.contains(to));
        match &inst.mnemonic {
            _ if inst.is_fallback() || inst.operands.starts_with("runtime.x86Has") => true,
            name if name.starts_with("TEST") && has_fallback() => true,
            name => name.starts_with("CMP") && may_leave(at + 1),
        }
    }

    fn successors(&self, at: usize) -> Vec<usize> {
        let inst = &self.code[at];
        let mut next = Vec::new();
        if inst.falls_through() && at + 1 < self.code.len() {
            next.push(at + 1);
        }
        if inst.mnemonic.starts_with('J') {
            match inst.operands.parse::<u32>() {
                Ok(target) => next.push(
                    self.code.partition_point(|it| it.offset < target).min(self.code.len() - 1),
                ),
                // A jump table may lead to any place that nothing falls into.
                Err(_) => next
                    .extend((1..self.code.len()).filter(|&to| !self.code[to - 1].falls_through())),
            }
        }
        next
    }
}

impl Instruction {
    fn falls_through(&self) -> bool {
        let never_returns = |callee: &str| {
            ["panic", "goPanic", "gopanic", "throw"].iter().any(|name| {
                callee.strip_prefix("runtime.").is_some_and(|rest| rest.starts_with(name))
            })
        };
        !matches!(&*self.mnemonic, "JMP" | "RET" | "UNDEF")
            && !self.callee().is_some_and(never_returns)
    }

    fn is_fallback(&self) -> bool {
        let names = [
            "math/bits.OnesCount",
            "math.Floor",
            "math.Ceil",
            "math.Trunc",
            "math.RoundToEven",
            "math.FMA",
        ];
        self.callee().is_some_and(|callee| names.iter().any(|name| callee.starts_with(name)))
    }

    /// The symbol that it calls, or the register.
    pub fn callee(&self) -> Option<&str> {
        (self.mnemonic == "CALL").then(|| self.operands.trim_end_matches("(SB)"))
    }

    /// Whether it computes, loads or stores. Jumps, padding, nil checks and the shuffling of values
    /// among registers and the stack frame do not count.
    pub fn is_work(&self) -> bool {
        let (source, target) = self.operands.rsplit_once(", ").unwrap_or((&self.operands, ""));
        let is_near = |operand: &str| !operand.contains('(') || operand.ends_with("(SP)");
        let is_copy = self.mnemonic.starts_with("MOV") && !self.mnemonic.contains(['Z', 'X']);
        match &*self.mnemonic {
            "NOP" | "XCHGL" if source == target || source.is_empty() => false,
            "XORL" | "XORPS" => source != target,
            "TESTB" => is_near(target),
            "LEAQ" => !source.ends_with("(SB)") && !source.ends_with("(SP)"),
            _ if is_copy => !is_near(target) || !is_near(source) && !source.starts_with('$'),
            mnemonic => !mnemonic.starts_with('J') && mnemonic != "CALL",
        }
    }

    pub fn touches_frame(&self) -> bool {
        self.operands.contains("(SP)")
    }

    /// Whether all that it does is to store something, or to add to a total.
    pub fn may_be_sink(&self) -> bool {
        let is_adding =
            ["ADD", "INC", "XOR", "OR", "LEA"].iter().any(|it| self.mnemonic.starts_with(it));
        is_adding
            || self.mnemonic.starts_with("MOV")
            || self.operands.contains("runtime.writeBarrier")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\
./a_test.go:8:6: cannot inline civil: function too complex: cost 131 exceeds budget 80
p.BenchmarkA STEXT size=82 args=0x8
\t0x0000 00000 (/no (such)/a_test.go:39)\tTEXT\tp.BenchmarkA(SB), ABIInternal, $24-8
\t0x0000 00000 (/no (such)/a_test.go:40)\tXORL\tCX, CX
\t0x0002 00002 (/no (such)/a_test.go:40)\tJMP\t20
\t0x0004 00004 (/no (such)/a_test.go:41)\tMOVQ\tCX, p.i+8(SP)
\t0x0008 00008 (<unknown line number>)\tNOP
\t0x0008 00008 (/no (such)/a_test.go:41)\tCALL\tp.civil(SB)
\t0x0010 00016 (/no (such)/a_test.go:41)\tMOVQ\tAX, p.sink(SB)
\t0x0014 00020 (/no (such)/a_test.go:40)\tCMPQ\t528(AX), CX
\t0x0018 00024 (/no (such)/a_test.go:40)\tJGT\t4
\t0x001a 00026 (/no (such)/a_test.go:43)\tRET
\t0x0000 49 3b 66 10 76 3b 55 48  I;f.v;UH
";

    #[test]
    fn a_loop_is_found_by_the_line_of_its_test() {
        let listing = Listing::parse(TEXT);
        let cycle = listing.functions[0].cycle_at(|line| line == (0, 40)).unwrap();
        assert_eq!(cycle.iter().filter_map(|it| it.callee()).collect::<Vec<_>>(), ["p.civil"]);
        let work: Vec<_> = cycle.iter().filter(|it| it.is_work()).map(|it| it.offset).collect();
        assert_eq!(work, [16]);
        assert!(listing.functions[0].cycle_at(|line| line == (0, 43)).is_none());
    }

    #[test]
    fn refusals_to_inline_are_read() {
        assert_eq!(Listing::parse(TEXT).too_costly["civil"], (131, 80));
    }
}
