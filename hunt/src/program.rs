//! One generated program, and the file that packs many.
//!
//! A program is a few types and functions, and an entry that calls the functions many times with
//! edge values and overlapping slices. After each call, or its panic, it prints a digest of all
//! that the call could have changed.

use std::fmt::Write;

use fastrand::Rng;

use crate::expand::{Access, Expander, MOST_NESTING, Signature, Site, Variable};
use crate::number::{FLOATS, GENERIC, INTEGERS};

const PRELUDE: &str = include_str!("../grammar/prelude.go");
const ORDER: &str = include_str!("../grammar/order.go");
const TOP: Site = Site { t: "int", depth: 2, blocks: 0, nesting: 0, in_loop: false };

/// Each kind of parameter: its rule, its type with `T` for a number, and whether it is assignable.
/// Assigning to a function value could make a recursion that never ends.
const PARAMETERS: &[(&str, &str, Access)] = &[
    ("operand", "T", Access::Mutable),
    ("slice", "[]T", Access::Mutable),
    ("pointer", "*T", Access::Mutable),
    ("pair", "@Pair", Access::Mutable),
    ("node", "*@Node", Access::Mutable),
    ("shape", "@Shape", Access::Mutable),
    ("function", "@Func", Access::Fixed),
    ("text", "string", Access::Mutable),
    ("condition", "bool", Access::Mutable),
];

/// The declarations of one program. Its names begin with its seed, so programs can share a file.
#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    pub text: String,
}

impl Program {
    pub fn generate(seed: u64) -> Program {
        let mut rng = Rng::with_seed(seed);
        let mut draw = |from: &[&'static str]| from[rng.usize(..from.len())];
        let (a, integer, float) = (draw(INTEGERS), draw(INTEGERS), draw(FLOATS));
        let b = draw(&[integer, integer, float, "uint8"]);
        let mut expander = Expander {
            rng,
            prefix: format!("p{seed}"),
            types: vec![a, b, a, "int"],
            scope: Vec::new(),
            functions: Vec::new(),
            deepest: 0,
            budget: 0,
            names: 0,
            // One such slice lifts the limit on every length in its file, so most files have none.
            is_sizeless: seed / 1000 % 5 == 4,
        };
        let mut parts = vec![expander.declarations()];
        for _ in 0..expander.rng.u32(2..=4) {
            parts.push(expander.function());
        }
        parts.push(expander.extra());
        parts.push(expander.entry());
        Program { seed, text: without_unused(&indent(&parts.join("\n")), &expander.prefix) }
    }
}

/// A Go file that runs the programs in turn. Each one's output starts with `program SEED`.
pub fn pack(programs: &[Program]) -> String {
    let mut file = String::from("package main\n\nimport (\n\t\"math\"\n\t\"math/bits\"\n)\n\n");
    file.extend(programs.iter().map(|program| program.text.as_str()));
    file += "\nfunc main() {\n";
    for Program { seed, .. } in programs {
        writeln!(file, "\trun({seed}, p{seed}Entry)").expect("a string has room");
    }
    file += "}\n";
    file += PRELUDE.split_once(")\n").expect("the prelude's imports").1;
    file + ORDER.split_once('\n').expect("the package clause").1
}

impl Expander {
    fn declarations(&mut self) -> String {
        let (a, b, prefix) = (self.types[0], self.types[1], self.prefix.clone());
        let globals = [("a", a), ("b", b), ("n", "int")].map(|(name, ty)| (name, ty.to_string()));
        for (name, ty) in
            [("p", format!("*{a}")), ("s", format!("[]{a}"))].into_iter().chain(globals)
        {
            let name = format!("{prefix}{name}");
            self.scope.push(Variable { name, ty, access: Access::Mutable });
        }
        // Nothing here may loop or call, since anything may call it.
        let site = Site { t: a, nesting: MOST_NESTING, ..TOP };
        self.rule("declarations", site).expect("the grammar's declarations")
    }

    fn function(&mut self) -> String {
        let (globals, generic) = (self.scope.len(), self.rng.u32(0..6) == 0);
        let main = if generic { GENERIC } else { self.types[self.rng.usize(0..2)] };
        let concrete = self.types.clone();
        self.types.extend([main; 3]);

        let mut kinds = vec![(0, main), (0, "int"), (1, main)];
        kinds.extend((self.rng.u32(0..4) > 0).then_some((1, main)));
        for _ in 0..self.rng.u32(0..=3) {
            let kind = self.rng.usize(..PARAMETERS.len() + 3) % PARAMETERS.len();
            kinds.push((kind, self.number()));
        }
        let declared: Vec<String> =
            kinds.iter().map(|&(kind, t)| self.parameter(kind, t)).collect();
        let name = self.fresh(&format!("{}f", self.prefix));
        let directive = if self.rng.u32(0..3) == 0 { "//go:noinline\n" } else { "" };
        let header = format!(
            "{directive}func {name}{}({}) (result {}) {{",
            if generic { "[G integer]" } else { "" },
            declared.join(", "),
            self.types[0]
        );

        (self.deepest, self.budget) = (1, self.rng.u32(2..=12));
        let count = self.rng.u32(1..=self.budget.min(5));
        let deferred = self.rule("prologue", Site { t: main, ..TOP }).unwrap_or_default();
        let body = self.statements(count, TOP);
        let observed = self.observations(globals);
        let result = self.rule("expression", Site { t: self.types[0], ..TOP }).expect("a result");

        let parameters = kinds.iter().map(|&(kind, t)| (PARAMETERS[kind].0, t)).collect();
        self.functions.push(Signature { name, parameters, nesting: self.deepest });
        self.scope.truncate(globals);
        self.types = concrete;
        format!("{header}\n{deferred}\n{body}\n{observed}return {result}\n}}")
    }

    fn parameter(&mut self, kind: usize, t: &str) -> String {
        let (_, pattern, access) = PARAMETERS[kind];
        let (name, ty) = (self.fresh("v"), pattern.replace('T', t));
        let text = format!("{name} {}", ty.replace('@', &self.prefix));
        self.scope.push(Variable { name, ty, access });
        text
    }

    /// Adds most of the function's variables to the digest. The rest leave work for `dce`.
    fn observations(&mut self, from: usize) -> String {
        let mut text = String::new();
        for Variable { name, ty, .. } in &self.scope[from..] {
            let line = match ty.as_str() {
                _ if self.rng.u32(0..6) == 0 => continue,
                ty if self.types.contains(&ty) => "note(_)",
                ty if ty.starts_with("[]") => "noteAll(_)",
                ty if ty.starts_with("[8]") => "for k := range 8 { note(_[k]) }",
                "@Pair" => "note(_.a); note(_.b)",
                "@Node" => "note(_.a); note(_.pair.b); note(_.d[1] ^ _.d[3])",
                "*@Node" => "if _ != nil { note(_.a); note(_.pair.b); note(_.d[2]) }",
                "string" => "noteText(_)",
                "bool" => "note(truth[int](_))",
                _ => continue,
            };
            text += &(line.replace('_', name) + "\n");
        }
        text
    }

    fn extra(&mut self) -> String {
        let site = Site { t: self.types[0], depth: 3, nesting: MOST_NESTING, ..TOP };
        self.rule("extra", site).expect("the grammar's extras")
    }

    fn entry(&mut self) -> String {
        let mut calls = String::new();
        for callee in self.functions.clone() {
            let call = self.call_of(&callee, "input_", TOP).expect("inputs for every parameter");
            let prefix = &self.prefix;
            calls +=
                &format!("rounds({prefix}Reset, {prefix}Observe, func() {{ note({call}) }})\n");
        }
        format!("func {0}Entry() {{\n{calls}{0}Last()\n}}", self.prefix)
    }
}

/// Leaves out the functions that nothing else names. Go would spend time on compiling them.
fn without_unused(text: &str, prefix: &str) -> String {
    let is_used = |block: &str| {
        let Some(name) = block.strip_prefix("func ").filter(|it| it.starts_with(prefix)) else {
            return true;
        };
        let name = &name[..name.find(['(', '[']).unwrap_or(0)];
        name.ends_with("Entry") || text.matches(name).count() > block.matches(name).count()
    };
    let starts = text.match_indices('\n').map(|(at, _)| at + 1);
    let starts = starts.filter(|&at| !text[at..].starts_with(['\t', '}']));
    let starts: Vec<usize> = std::iter::once(0).chain(starts).collect();
    let mut blocks: Vec<&str> = Vec::new();
    for block in starts.windows(2).map(|pair| &text[pair[0]..pair[1]]) {
        if is_used(block) {
            blocks.push(block);
        } else {
            blocks.pop_if(|directive| directive.starts_with("//go:"));
        }
    }
    blocks.concat()
}

fn indent(text: &str) -> String {
    let (mut out, mut depth) = (String::new(), 0);
    for line in text.lines().filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}'));
        out += &format!("{}{line}\n", "\t".repeat(depth));
        depth += usize::from(line.ends_with('{'));
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_alone_decides_the_program() {
        for seed in 0..20 {
            assert_eq!(Program::generate(seed).text, Program::generate(seed).text);
        }
    }
}
