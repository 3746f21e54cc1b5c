//! Seeded random functions, full of loops and arithmetic that wraps. Whatever the prover claims of
//! their comparisons, and whatever the scalar passes make of them, must leave the results the same.

use std::fmt::Write;

use ir::interpret::{Interpreter, Stop, Words};
use ir::{Cfg, Dominators, Editor, Function, Int, IntTy, Loops, Op, Program, Value};

use super::Prover;
use crate::analysis::induction::{Induction, opposite};
use crate::{Options, optimize};

const VARIABLES: usize = 4;

/// Writes a function of `VARIABLES` integers. One more variable gathers the outcome of comparisons.
struct Generator {
    random: fastrand::Rng,
    ty: IntTy,
    text: String,
    values: usize,
    blocks: usize,
    variables: Vec<String>,
    /// Values that dominate the cursor.
    available: Vec<String>,
}

impl Generator {
    fn function(seed: u64) -> (IntTy, String) {
        let mut random = fastrand::Rng::with_seed(seed);
        let ty = random
            .choice([IntTy::I8, IntTy::I8, IntTy::U8, IntTy::I64, IntTy::U64, IntTy::I32])
            .unwrap();
        let (text, variables, available) = Default::default();
        let mut it = Generator { random, ty, text, values: 0, blocks: 1, variables, available };
        it.variables = (0..VARIABLES).map(|_| it.fresh()).collect();
        let params: Vec<String> =
            it.variables.iter().map(|name| format!("{name}: {}", ty.name())).collect();
        it.line(format!("func f({}) -> u64 {{\nb0:", params.join(", ")));
        let zero = it.emit("u64", "const 0".into());
        it.variables.push(zero);
        it.statements(3);
        it.line(format!("return {}\n}}", it.variables[VARIABLES]));
        (ty, it.text)
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn fresh(&mut self) -> String {
        self.values += 1;
        format!("v{}", self.values - 1)
    }

    fn emit(&mut self, ty: &str, operation: String) -> String {
        let name = self.fresh();
        self.line(format!("{name}: {ty} = {operation}"));
        name
    }

    fn constant(&mut self, number: i128) -> String {
        self.emit(self.ty.name(), format!("const {}", Int::new(self.ty, number)))
    }

    fn operand(&mut self) -> String {
        match self.random.u8(..10) {
            0..=2 => {
                let number = number(&mut self.random, self.ty);
                self.constant(number)
            }
            3..=4 if !self.available.is_empty() => {
                self.available[self.random.usize(..self.available.len())].clone()
            }
            _ => self.variables[self.random.usize(..VARIABLES)].clone(),
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.u8(..3) == 0 {
            return self.operand();
        }
        let (ty, a) = (self.ty.name(), self.expression(depth - 1));
        let value = match self.random.u8(..12) {
            0..=3 => {
                let ops = ["add", "sub", "add", "sub", "mul", "div", "rem", "shl", "shr", "and"];
                let (op, number) = (self.random.choice(ops).unwrap(), self.random.i128(1..9));
                let number = if self.random.u8(..5) == 0 && !op.starts_with("sh") {
                    -number
                } else {
                    number
                };
                let b = self.constant(number);
                self.emit(ty, format!("{op} {a}, {b}"))
            }
            4 => {
                let other = self.random.choice(IntTy::ALL).unwrap().name();
                let there = self.emit(other, format!("convert {a}"));
                let one = self.emit(other, "const 1".into());
                let op = self.random.choice(["shr", "add", "or"]).unwrap();
                let changed = self.emit(other, format!("{op} {there}, {one}"));
                self.emit(ty, format!("convert {changed}"))
            }
            5 => {
                let op = self.random.choice(["neg", "not"]).unwrap();
                self.emit(ty, format!("{op} {a}"))
            }
            _ => {
                let ops = [
                    "add", "add", "sub", "sub", "min", "max", "and", "or", "xor", "mul", "rem",
                    "div", "shr",
                ];
                let (op, b) = (self.random.choice(ops).unwrap(), self.expression(depth - 1));
                match op {
                    "rem" | "div" => self.line(format!("check.divisor {b}")),
                    "shr" if self.ty.is_signed() => self.line(format!("check.shift {b}")),
                    _ => {}
                }
                self.emit(ty, format!("{op} {a}, {b}"))
            }
        };
        self.available.push(value.clone());
        value
    }

    fn comparison(&mut self) -> String {
        let (mut a, mut b) = (self.expression(1), self.expression(1));
        if self.random.u8(..6) == 0 {
            [a, b] = [a, b].map(|it| self.emit(self.ty.unsigned().name(), format!("convert {it}")));
        }
        let cmp = self.random.choice(["lt", "lt", "le", "le", "eq", "ne"]).unwrap();
        self.emit("bool", format!("{cmp} {a}, {b}"))
    }

    /// A comparison, or the value of `a && b` or `a || b`.
    fn condition(&mut self) -> String {
        let first = self.comparison();
        if self.random.u8(..5) > 0 {
            return first;
        }
        let ([second, join], truth, known) =
            (self.new_blocks(), self.random.bool(), self.available.len());
        let decided = self.emit("bool", format!("const {truth}"));
        let short = format!("{join}({decided})");
        let [then, otherwise] = if truth { [&short, &second] } else { [&second, &short] };
        self.line(format!("branch {first}, {then}, {otherwise}\n{second}:"));
        let (other, result) = (self.comparison(), self.fresh());
        self.line(format!("jump {join}({other})\n{join}({result}: bool):"));
        self.available.truncate(known);
        result
    }

    fn new_blocks<const N: usize>(&mut self) -> [String; N] {
        std::array::from_fn(|_| {
            self.blocks += 1;
            format!("b{}", self.blocks - 1)
        })
    }

    fn edge(&self, block: &str) -> String {
        format!("{block}({})", self.variables.join(", "))
    }

    fn open_join(&mut self, block: &str) {
        self.variables = (0..=VARIABLES).map(|_| self.fresh()).collect();
        let ty = |index| if index == VARIABLES { "u64" } else { self.ty.name() };
        let params: Vec<String> =
            self.variables.iter().enumerate().map(|(at, it)| format!("{it}: {}", ty(at))).collect();
        self.line(format!("{block}({}):", params.join(", ")));
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.random.u8(2..6) {
            match self.random.u8(..10) {
                0..=1 if depth > 0 => self.choice(depth - 1),
                2..=3 if depth > 0 => self.repetition(depth - 1),
                4 => {
                    let (index, value) = (self.random.usize(..VARIABLES), self.expression(2));
                    self.variables[index] = value;
                }
                5 if self.random.u8(..4) == 0 => {
                    let wide = if self.ty.is_signed() { "i64" } else { "u64" };
                    let index = self.expression(2);
                    let limit = self.operand();
                    let limit = self.emit("u8", format!("convert {limit}"));
                    let [index, limit] = [(wide, index), ("i64", limit)]
                        .map(|(ty, it)| self.emit(ty, format!("convert {it}")));
                    self.line(format!("check.bounds {index}, {limit}"));
                }
                _ => self.probe(),
            }
        }
    }

    fn probe(&mut self) {
        let outcome = self.comparison();
        let (bit, prime) =
            (self.emit("u64", format!("convert {outcome}")), self.emit("u64", "const 31".into()));
        let scaled = self.emit("u64", format!("mul {}, {prime}", self.variables[VARIABLES]));
        self.variables[VARIABLES] = self.emit("u64", format!("add {scaled}, {bit}"));
    }

    fn choice(&mut self, depth: u32) {
        let (condition, [then, otherwise, join]) = (self.condition(), self.new_blocks());
        let (before, known) = (self.variables.clone(), self.available.len());
        self.line(format!("branch {condition}, {then}, {otherwise}"));
        for arm in [then, otherwise] {
            self.variables.clone_from(&before);
            self.line(format!("{arm}:"));
            self.statements(depth);
            self.line(format!("jump {}", self.edge(&join)));
            self.available.truncate(known);
        }
        self.open_join(&join);
    }

    /// A loop that steps some variables, and tests the first of them at the top or at the bottom.
    fn repetition(&mut self, depth: u32) {
        let ([header, body, exit], counter) = (self.new_blocks(), self.random.usize(..VARIABLES));
        if self.random.bool() {
            let start = self.random.i128(0..3);
            self.variables[counter] = self.constant(start);
        }
        let (limit, step) =
            (self.expression(1), self.random.choice([1, 1, 1, -1, -1, 2, 3, 4, -2, 100]).unwrap());
        self.line(format!("jump {}", self.edge(&header)));
        self.open_join(&header);
        let known = self.available.len();
        let test = |it: &mut Generator, next: String| {
            let cmp = it.random.choice(["lt", "lt", "le", "ne"]).unwrap();
            let (a, b) = (&it.variables[counter], &limit);
            let (a, b) = if step > 0 { (a, b) } else { (b, a) };
            let goes_on = it.emit("bool", format!("{cmp} {a}, {b}"));
            it.line(format!("branch {goes_on}, {next}, {}", it.edge(&exit)));
        };
        let at_top = self.random.u8(..3) > 0;
        if at_top {
            test(self, body.clone());
            self.line(format!("{body}:"));
        }
        self.statements(depth);
        for (index, step) in
            [(counter, step), (self.random.usize(..VARIABLES), self.random.i128(-1..3))]
        {
            let step = self.constant(step);
            self.variables[index] =
                self.emit(self.ty.name(), format!("add {}, {step}", self.variables[index]));
        }
        let back = self.edge(&header);
        if at_top {
            self.line(format!("jump {back}"))
        } else {
            test(self, back)
        }
        self.available.truncate(known);
        self.open_join(&exit);
    }
}

/// Mostly a number near zero or near an end of the type.
fn number(random: &mut fastrand::Rng, ty: IntTy) -> i128 {
    let centre =
        random.choice([0, 0, 0, 4, 8, ty.highest(), ty.lowest(), ty.highest() / 2]).unwrap();
    Int::new(ty, centre + random.i128(-2..4)).value()
}

/// Replaces each comparison that the prover decides by its outcome, and counts them.
fn decide_comparisons(program: &Program, func: &mut Function) -> usize {
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(func, &cfg);
    let loops = Loops::new(&cfg, &dominators);
    let induction = Induction {
        func,
        types: &program.types,
        cfg: &cfg,
        dominators: &dominators,
        loops: &loops,
    };
    let mut prover = Prover::new(program, induction);
    let decide = |inst| {
        let Op::Compare(cmp) = func.op(inst) else { return None };
        let [a, b] = func.operands(inst);
        let claims = [(true, (cmp, a, b)), (false, opposite(cmp, a, b))];
        claims
            .into_iter()
            .find_map(|(truth, (cmp, a, b))| prover.holds(cmp, a, b, inst).map(|_| (inst, truth)))
    };
    let decided: Vec<(Value, bool)> = cfg.insts(func).into_iter().filter_map(decide).collect();
    let mut edit = Editor::new(program, func, None, u64::MAX);
    for &(inst, truth) in &decided {
        edit.rewrite(inst, &"it was proved", |builder| {
            let outcome = builder.bool(truth);
            builder.replace(inst, outcome);
        });
    }
    decided.len()
}

fn run(program: &Program, func: &Function, args: &[Words], fuel: u64) -> Result<Words, Stop> {
    let id = program.funcs.keys().next().unwrap();
    Interpreter::new(program, &|_| Some(func), fuel).call(id, args.to_vec())
}

/// `SEEDS=100000` in the environment hunts for longer.
#[test]
fn random_functions_keep_their_results() {
    let seeds = std::env::var("SEEDS").map_or(300, |count| count.parse().unwrap());
    let (mut decided, mut finished) = (0, 0);
    for seed in 0..seeds {
        let (ty, text) = Generator::function(seed);
        let program =
            ir::text::parse("random.ssa", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let (id, original) = program.funcs.iter().next().unwrap();
        let through = |passes: &str| {
            let options =
                Options { verify: true, watch: &|_| seed % 16 == 0, ..Options::default() };
            optimize(
                &program,
                &crate::Plan::new(&program, &[id]),
                &passes.parse().unwrap(),
                options,
            )
            .function(id)
            .unwrap()
            .clone()
        };
        let mut variants = ["none", "fold", "bce,strength", "fold,bce,strength,fold,dce"]
            .map(|it| (it, through(it)));
        decided += variants[..2]
            .iter_mut()
            .map(|(_, func)| decide_comparisons(&program, func))
            .sum::<usize>();
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..24 {
            let args = (0..VARIABLES)
                .map(|_| Words::from_slice(&[Int::new(ty, number(&mut random, ty)).bits()]));
            let args: Vec<Words> = args.collect();
            let expected = run(&program, original, &args, 5_000);
            if expected == Err(Stop::OutOfFuel) {
                continue;
            }
            finished += 1;
            for (passes, func) in &variants {
                assert_eq!(
                    run(&program, func, &args, 50_000),
                    expected,
                    "seed {seed}, {passes}, {args:?}\n{text}"
                );
            }
        }
    }
    assert!(
        decided as u64 > 3 * seeds && finished > 6 * seeds,
        "{decided} decided, {finished} finished"
    );
}
