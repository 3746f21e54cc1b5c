//! Reads the amd64 assembly that Go's compiler prints under [`Listing::FLAGS`].

use rustc_hash::FxHashMap;

use super::instruction::Instruction;

/// A file, by its place among the program's sources or after them, and a line of it.
pub type Line = (usize, u32);

#[derive(Debug, Default)]
pub struct Listing {
    pub(super) routines: Vec<Routine>,
    by_symbol: FxHashMap<String, usize>,
}

#[derive(Debug, Default)]
pub(super) struct Routine {
    pub symbol: String,
    /// Where it is declared.
    pub line: Option<Line>,
    pub code: Vec<Instruction>,
    inlined: Vec<InlinedCall>,
}

#[derive(Debug)]
struct InlinedCall {
    parent: Option<usize>,
    callee: String,
    line: Option<Line>,
}

/// What is printed of a routine before its code.
#[derive(Default)]
struct Preface {
    /// The offsets at which the code passes into another inlined call.
    changes: Vec<(u32, Option<usize>)>,
    inlined: Vec<InlinedCall>,
}

impl Listing {
    /// `-S` gives each instruction's own line. The table gives the calls that it was inlined through.
    pub const FLAGS: &str = "-S -d=pctab=pctoinline -dwarf=false";

    /// `paths` are those of the program's sources as Go names them. `origin` gives the line as
    /// written for one that Go compiled, or `None` for a line that was added.
    pub fn parse(text: &str, paths: &[String], origin: impl Fn(Line) -> Option<Line>) -> Listing {
        let mut files: FxHashMap<&str, usize> =
            paths.iter().enumerate().map(|(index, path)| (path.as_str(), index)).collect();
        let mut place = |text| {
            let (file, number) = str::rsplit_once(text, ':')?;
            let next = paths.len() + files.len();
            origin((*files.entry(file).or_insert(next), number.parse().ok()?))
        };
        let mut listing = Listing::default();
        let mut prefaces = FxHashMap::<&str, Preface>::default();
        let (mut subject, mut changes) = ("", Vec::new());
        for line in text.lines() {
            if let Some((offset, at, mnemonic, operands)) = split_instruction(line) {
                let Some(routine) = listing.routines.last_mut() else { continue };
                match mnemonic {
                    "TEXT" => routine.line = place(at),
                    "PCDATA" | "FUNCDATA" | "PCALIGN" | "PCALIGNMAX" => {}
                    _ => {
                        let after = changes.partition_point(|&(start, _)| start <= offset);
                        routine.code.push(Instruction {
                            offset,
                            line: place(at),
                            inlined: changes[..after].last().and_then(|&(_, call)| call),
                            mnemonic: mnemonic.into(),
                            operands: operands.into(),
                        });
                    }
                }
            } else if line.starts_with(' ') {
                if let Some(change) = split_change(line) {
                    prefaces.entry(subject).or_default().changes.push(change);
                }
            } else if let Some(rest) = line.strip_prefix("funcpctab ") {
                subject = rest.rsplit_once(" [").map_or(rest, |it| it.0);
                prefaces.remove(subject);
            } else if let Some((parent, callee, at)) = split_inlined_call(line) {
                let call = InlinedCall { parent, callee: callee.into(), line: place(at) };
                prefaces.entry(subject).or_default().inlined.push(call);
            } else if let Some((symbol, _)) = line.split_once(" STEXT ") {
                let preface = prefaces.remove(symbol).unwrap_or_default();
                changes = preface.changes;
                listing.by_symbol.insert(symbol.into(), listing.routines.len());
                let (symbol, inlined) = (symbol.into(), preface.inlined);
                listing.routines.push(Routine { symbol, inlined, ..Routine::default() });
            }
        }
        listing
    }

    pub(super) fn routine(&self, symbol: &str) -> Option<&Routine> {
        self.by_symbol.get(symbol).map(|&index| &self.routines[index])
    }

    /// `from`, and the routines that it calls or makes closures of, nearest first.
    pub(super) fn reachable<'a>(&'a self, from: &'a Routine) -> Vec<&'a Routine> {
        let mut found = vec![from];
        let mut seen = rustc_hash::FxHashSet::from_iter([from.symbol.as_str()]);
        let mut next = 0;
        while let Some(&routine) = found.get(next) {
            let named = routine.code.iter().filter_map(|inst| self.routine(inst.symbol()?));
            found.extend(named.filter(|it| seen.insert(&it.symbol)));
            next += 1;
        }
        found
    }
}

impl Routine {
    pub fn only_spins(&self) -> bool {
        let goes_on = |it: &Instruction| it.mnemonic == "RET" || it.calls_runtime(&["gopanic"]);
        !self.code.iter().any(goes_on)
    }

    /// The lines that an instruction comes from, innermost first. Each has the function that was
    /// inlined there, or that the instruction itself calls.
    pub fn stack<'a>(
        &'a self,
        inst: &'a Instruction,
    ) -> impl Iterator<Item = (Option<Line>, Option<&'a str>)> + Clone {
        let call = |index: Option<usize>| self.inlined.get(index?);
        let calls = std::iter::successors(call(inst.inlined), move |inner| call(inner.parent));
        std::iter::once((inst.line, inst.callee()))
            .chain(calls.map(|call| (call.line, Some(call.callee.as_str()))))
    }
}

/// `\t0x0020 00032 (/a/b.go:41)\tCALL\tp.f(SB)`
fn split_instruction(line: &str) -> Option<(u32, &str, &str, &str)> {
    let (_, rest) = line.strip_prefix("\t0x")?.split_once(' ')?;
    let (offset, rest) = rest.split_once(" (")?;
    let (place, rest) = rest.split_once(")\t")?;
    let (mnemonic, operands) = rest.split_once('\t').unwrap_or((rest, ""));
    Some((offset.parse().ok()?, place, mnemonic, operands))
}

/// `    2b     -1 00043 (/a/b.go:29)\tRET`. The second column is blank where nothing changes.
fn split_change(line: &str) -> Option<(u32, Option<usize>)> {
    let mut columns = line.split_once(" (")?.0.split_whitespace().skip(1);
    let (call, offset) = (columns.next()?, columns.next()?);
    Some((offset.parse().ok()?, call.parse().ok()))
}

/// `1 | 0 | p.f (/a/b.go:29:41) pc=12`
fn split_inlined_call(line: &str) -> Option<(Option<usize>, &str, &str)> {
    let (_, rest) = line.split_once(" | ").filter(|it| it.0.parse::<usize>().is_ok())?;
    let (parent, rest) = rest.split_once(" | ")?;
    let rest = rest.rsplit_once(") pc=")?.0;
    let (callee, place) = rest.split_at(rest.find(" (/").or_else(|| rest.rfind(" ("))?);
    Some((parent.parse().ok(), callee, place[2..].rsplit_once(':')?.0))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    const TEXT: &str = "\
funcpctab p.BenchmarkA [valfunc=pctoinline]
     0     -1 00000 (/no (such)/a_test.go:39)\tTEXT\tp.BenchmarkA(SB), ABIInternal, $24-8
     2        00002 (/no (such)/a_test.go:40)\tJMP\t20
     8      0 00008 (/no (such)/a_test.go:41)\tCALL\tp.civil(SB)
    10     -1 00016 (/no (such)/a_test.go:41)\tMOVQ\tAX, p.sink(SB)
-- inlining tree for p.BenchmarkA:
0 | -1 | p.(*T).date (/no (such)/a_test.go:41:9) pc=4
--
p.BenchmarkA STEXT size=82 args=0x8
\t0x0000 00000 (/no (such)/a_test.go:39)\tTEXT\tp.BenchmarkA(SB), ABIInternal, $24-8
\t0x0000 00000 (/no (such)/a_test.go:40)\tXORL\tCX, CX
\t0x0002 00002 (/no (such)/a_test.go:40)\tJMP\t20
\t0x0004 00004 (/no (such)/a_test.go:41)\tMOVQ\tCX, p.i+8(SP)
\t0x0008 00008 (<unknown line number>)\tNOP
\t0x0008 00008 (/no (such)/a_test.go:7)\tCALL\tp.civil(SB)
\t0x0010 00016 (/no (such)/a_test.go:41)\tMOVQ\tAX, p.sink(SB)
\t0x0014 00020 (/no (such)/a_test.go:40)\tCMPQ\t528(AX), CX
\t0x0018 00024 (/no (such)/a_test.go:40)\tJGT\t4
\t0x001a 00026 (/no (such)/a_test.go:43)\tRET
\t0x0000 49 3b 66 10 76 3b 55 48  I;f.v;UH
";

    pub fn sample() -> Listing {
        Listing::parse(TEXT, &["/no (such)/a_test.go".into()], Some)
    }

    #[test]
    fn an_instruction_knows_the_calls_that_it_was_inlined_through() {
        let listing = sample();
        let routine = listing.routine("p.BenchmarkA").unwrap();
        let stack = |at: usize| routine.stack(&routine.code[at]).collect::<Vec<_>>();
        assert_eq!(
            stack(4),
            [(Some((0, 7)), Some("p.civil")), (Some((0, 41)), Some("p.(*T).date"))]
        );
        assert_eq!(stack(5), [(Some((0, 41)), None)]);
    }
}
