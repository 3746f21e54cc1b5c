//! Each operation's machine code against `ir::eval`, on the edge values of each type.

use std::fmt::Write;

use ir::eval::{self, Scalar};
use ir::{BinOp, Cmp, FloatTy, Int, IntTy, Op, Ty, Types, UnOp};

fn edge_values(ty: Ty) -> Vec<Scalar> {
    match ty {
        Ty::Int(int) => {
            let (low, high, width) = (int.lowest(), int.highest(), i128::from(int.bits()));
            let all = [0, 1, 3, -1, -7, width - 1, width, 256, 1 << 32, high / 3, high, low];
            all.map(|number| Int::new(int, number).into()).into()
        }
        Ty::Float(float) => {
            let all =
                [0.0, -0.0, 1.0, -2.5, 300.7, 3e9, -3e9, 1e19, 1e300, f64::NEG_INFINITY, f64::NAN];
            all.map(|number| Scalar::from_float(float, number)).into()
        }
        _ => vec![false.into(), true.into()],
    }
}

/// An operation, the types of its operands, and the type of its result.
fn signatures() -> Vec<(Op, Vec<Ty>, Ty)> {
    let integers = IntTy::ALL.iter().map(|&int| Ty::Int(int));
    let numbers: Vec<Ty> =
        integers.chain(FloatTy::ALL.iter().map(|&float| Ty::Float(float))).collect();
    let mut all = vec![(Op::Unary(UnOp::Not), vec![Ty::Bool], Ty::Bool)];
    for &ty in &numbers {
        all.extend(UnOp::ALL.iter().map(|&op| (Op::Unary(op), vec![ty], ty)));
        all.extend(BinOp::ALL.iter().map(|&op| (Op::Binary(op), vec![ty, ty], ty)));
        all.extend([BinOp::Shl, BinOp::Shr].map(|op| (Op::Binary(op), vec![ty, Ty::UINT], ty)));
        all.extend(Cmp::ALL.iter().map(|&cmp| (Op::Compare(cmp), vec![ty, ty], Ty::Bool)));
        all.extend(numbers.iter().map(|&to| (Op::Convert, vec![ty], to)));
    }
    // Go rounds only doubles.
    let rounds = [UnOp::Floor, UnOp::Ceil, UnOp::Trunc, UnOp::RoundEven].map(Op::Unary);
    all.retain(|(op, _, ty)| *ty != Ty::F32 || !rounds.contains(op));
    all.retain(|(op, operands, ty)| {
        let ones: Vec<Scalar> = operands.iter().map(|&ty| Scalar { ty, bits: 1 }).collect();
        let mixed = ty.is_float() && operands.get(1) == Some(&Ty::UINT);
        !mixed && eval::apply(*op, *ty, &ones).is_some()
    });
    all
}

#[derive(Default)]
struct Batch {
    source: String,
    calls: String,
    functions: usize,
    expected: Vec<(String, Scalar)>,
}

impl Batch {
    /// Adds a function that applies `op` to each row of a table. With `fixed`, the last operand
    /// is that constant.
    fn add(&mut self, op: Op, operands: &[Ty], ty: Ty, fixed: Option<Scalar>) {
        let name = |ty| Types::default().display_ty(ty);
        let mut rows: Vec<Vec<Scalar>> =
            edge_values(operands[0]).into_iter().map(|a| vec![a]).collect();
        if let Some(&second) = operands.get(1) {
            let seconds = fixed.map_or_else(|| edge_values(second), |constant| vec![constant]);
            rows = rows.iter().flat_map(|row| seconds.iter().map(|&b| vec![row[0], b])).collect();
        }
        let (mut table, before) = (String::new(), self.expected.len());
        for row in rows {
            let Some(result) = eval::apply(op, ty, &row) else { continue };
            let bytes =
                [row[0], row[row.len() - 1]].into_iter().flat_map(|it| it.bits.to_le_bytes());
            table.extend(bytes.map(|byte| format!("\\x{byte:02x}")));
            self.expected
                .push((format!("{} {row:x?}, constant: {}", op.name(), fixed.is_some()), result));
        }
        let (id, size) = (self.functions, 16 * (self.expected.len() - before));
        let (a, b, result) = (name(operands[0]), name(operands[operands.len() - 1]), name(ty));
        let second =
            fixed.map_or("load v8".into(), |constant| format!("const {:#x}", constant.bits));
        let apply = format!("{} v9{}", op.name(), if operands.len() == 2 { ", v10" } else { "" });
        self.functions += 1;
        _ = writeln!(self.calls, "call f{id}()");
        _ = writeln!(
            self.source,
            "const table{id}: [{size}]uint8 = \"{table}\"
            func f{id}() {{
                v0: i64 = const 0
                v1: ptr = global table{id}
                jump b1(v0)
            b1(v2: i64):
                v3: i64 = const {size}
                v4: bool = lt v2, v3
                branch v4, b2, b3
            b2:
                v5: ptr = offset v1, v2
                v7: i64 = const 8
                v8: ptr = offset v5, v7
                v9: {a} = load v5
                v10: {b} = {second}
                v11: {result} = {apply}
                v12: ptr = slot[uint64, 1, zeroed]
                store v12, v11
                v13: u64 = load v12
                call print_uint(v13)
                call newline()
                v14: i64 = const 16
                v15: i64 = add v2, v14
                jump b1(v15)
            b3:
                return
            }}"
        );
    }

    fn check(self, cpu_level: u8) {
        let source = format!("{}func main() {{\n{}return\n}}", self.source, self.calls);
        let (status, output) = super::run(&source, cpu_level);
        assert_eq!(status, Some(0), "{}", &output[output.len().saturating_sub(500)..]);
        assert_eq!(output.lines().count(), self.expected.len());
        let mut wrong = Vec::new();
        for (line, (case, expected)) in output.lines().zip(self.expected) {
            let found = Scalar { bits: line.parse().unwrap(), ..expected };
            let is_nan = |scalar: Scalar| scalar.float().is_some_and(f64::is_nan);
            let bits = expected.int().map_or(expected.bits, Int::low_bits);
            if found.bits != bits && !(is_nan(found) && is_nan(expected)) {
                wrong.push(format!("{case}: {:#x}, not {expected:x?}", found.bits));
            }
        }
        assert!(
            wrong.is_empty(),
            "{} wrong:\n{}",
            wrong.len(),
            wrong[..wrong.len().min(30)].join("\n")
        );
    }
}

fn check_level(cpu_level: u8) {
    let mut batch = Batch::default();
    for (op, operands, ty) in signatures() {
        batch.add(op, &operands, ty, None);
        for constant in operands.get(1).map_or(Vec::new(), |&second| edge_values(second)) {
            batch.add(op, &operands, ty, Some(constant));
        }
    }
    batch.check(cpu_level);
}

#[test]
fn on_the_baseline_processor() {
    check_level(1);
}

#[test]
fn with_avx2() {
    if super::has_avx2() {
        check_level(3);
    }
}
