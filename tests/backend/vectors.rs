//! Each vector operation's machine code against the interpreter, at every length.

use std::fmt::Write;

use ir::interpret::Interpreter;
use ir::{BinOp, Cmp, FloatTy, IntTy, Op, Ty, Types, UnOp, VectorOp, vector};

const BYTES: usize = 128;

fn name(ty: Ty) -> String {
    Types::default().display_ty(ty)
}

/// Instructions that make `v9` from the vectors `v2` and `v3`, and the shift count `v4`.
fn cases(ty: Ty) -> Vec<String> {
    let (lane, vector, mask) = (ty.lane(), name(ty), name(ty.mask()));
    let applies = |op: Op| {
        let one = ir::eval::Scalar { ty: lane, bits: 1 };
        let operands = if matches!(op, Op::Unary(_)) { 1 } else { 2 };
        vector::supports(op, lane, lane)
            && ir::eval::apply(op, lane, &vec![one; operands]).is_some()
    };
    let mut all = vec![format!("v5: {} = load v0\nv9: {vector} = splat v5", name(lane))];
    for &op in UnOp::ALL.iter().filter(|&&op| applies(Op::Unary(op)) && op != UnOp::Sqrt) {
        all.push(format!("v9: {vector} = {} v2", op.name()));
    }
    for &op in BinOp::ALL.iter().filter(|&&op| applies(Op::Binary(op))) {
        let (second, constant) = if op.is_shift() { ("v4", "u64") } else { ("v3", &*vector) };
        all.push(format!("v9: {vector} = {} v2, {second}", op.name()));
        all.push(format!("v5: {constant} = const 5\nv9: {vector} = {} v2, v5", op.name()));
    }
    for cmp in Cmp::ALL {
        all.push(format!("v9: {mask} = {} v2, v3", cmp.name()));
        all.push(format!("v9: {mask} = {} v3, v2", cmp.name()));
        all.push(format!("v5: {mask} = {} v2, v3\nv9: {vector} = select v5, v3, v2", cmp.name()));
    }
    // The call spills both vectors, and the allocation's slow path must preserve them.
    all.push(format!(
        "call nothing()\nv5: ptr = new[[250]int]\nstore v5, v2\nv9: {vector} = add v2, v3"
    ));
    let size = Types::default().value_size(lane) as i64;
    for stride in [-1, 0, 2, 3, 5].map(|lanes| lanes * size) {
        if stride * i64::from(ty.lanes()) <= 2 * BYTES as i64 {
            let (first, start) =
                (if stride < 0 { "v1" } else { "v0" }, format!("v5: i64 = const {stride}"));
            all.push(format!("{start}\nv9: {vector} = load_strided {first}, v5"));
            all.push(format!(
                "{start}\nv6: i64 = opaque v5\nv9: {vector} = load_strided {first}, v6"
            ));
        }
    }
    let is_new =
        |to: Ty| (lane.is_float() || to.is_float()) && vector::supports(Op::Convert, lane, to);
    for to in [Ty::F32, Ty::F64, Ty::RUNE, Ty::BYTE].into_iter().filter(|&to| is_new(to)) {
        all.extend(to.vector(ty.lanes()).map(|to| format!("v9: {} = convert v3", name(to))));
    }
    if lane.is_float() {
        all.push(format!("v5: {vector} = abs v2\nv9: {vector} = sqrt v5"));
        return all;
    }
    all.push(format!("v9: {vector} = iota"));
    all.push(format!("v5: u64 = const 200\nv9: {vector} = shr v2, v5"));
    for op in VectorOp::ALL.iter().filter(|op| op.combiner().is_some()) {
        all.push(format!("v9: {} = {} v2", name(lane), op.name()));
    }
    for to in IntTy::ALL.iter().filter_map(|&to| Ty::Int(to).vector(ty.lanes())).map(name) {
        all.push(format!("v9: {to} = convert v3"));
        all.push(format!("v5: {to} = convert v2\nv6: {to} = convert v3\nv9: {to} = mul v5, v6"));
    }
    all
}

/// Two vectors' bytes. Every third lane is the same in both.
fn operands(lane: Ty, random: &mut fastrand::Rng) -> String {
    let size = Types::default().value_size(lane) as usize;
    let mut lanes: Vec<u64> = (0..2 * BYTES / size)
        .map(|_| match lane {
            Ty::Float(float) => ir::eval::Scalar::from_float(float, random.f64() * 9.0 - 4.0).bits,
            _ => random.u64(..),
        })
        .collect();
    (0..BYTES / size).step_by(3).for_each(|index| lanes[BYTES / size + index] = lanes[index]);
    let bytes = lanes.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size));
    bytes.map(|byte| format!("\\x{byte:02x}")).collect()
}

const DIGEST: &str = "
func nothing() {
    return
}
func digest(v0: ptr) -> u64 {
    v1: u64 = const 0
    jump b1(v1, v1)
b1(v2: u64, v3: u64):
    v4: ptr = offset v0, v2
    v5: u8 = load v4
    v6: u64 = convert v5
    v7: u64 = const 1099511628211
    v8: u64 = xor v3, v6
    v9: u64 = mul v8, v7
    v10: u64 = const 1
    v11: u64 = add v2, v10
    v12: u64 = const 160
    v13: bool = lt v11, v12
    branch v13, b1(v11, v9), b2
b2:
    return v9
}
";

fn check_level(cpu_level: u8) {
    let (mut source, mut main, mut all) = (DIGEST.to_string(), String::new(), Vec::new());
    let floats = FloatTy::ALL.iter().map(|&float| Ty::Float(float));
    let mut random = fastrand::Rng::with_seed(1);
    for lane in IntTy::ALL.iter().map(|&int| Ty::Int(int)).chain(floats) {
        let data = format!("data_{}", name(lane));
        // The lanes start one byte in, so that no vector is aligned.
        _ = writeln!(source, "const {data}: [257]uint8 = \"-{}\"", operands(lane, &mut random));
        for ty in [2, 4, 8, 16, 32].into_iter().filter_map(|lanes| lane.vector(lanes)) {
            for case in cases(ty) {
                let (id, vector) = (all.len(), name(ty));
                _ = writeln!(
                    source,
                    "func f{id}() -> u64 {{
                        v15: ptr = global {data}
                        v16: i64 = const 1
                        v0: ptr = offset v15, v16
                        v10: i64 = const {BYTES}
                        v1: ptr = offset v0, v10
                        v11: {vector} = load v0
                        v12: u64 = const 3
                        v4: u64 = opaque v12
                        jump b1(v11)
                    b1(v2: {vector}):
                        v3: {vector} = load v1
                        {case}
                        v13: ptr = slot[uint8, 160, zeroed]
                        store v13, v9
                        v14: u64 = call digest(v13)
                        return v14
                    }}"
                );
                _ = writeln!(
                    main,
                    "v{id}: u64 = call f{id}()\ncall print_uint(v{id})\ncall newline()"
                );
                all.push(format!("{vector}: {case}"));
            }
        }
    }
    let (status, output) =
        super::run(&format!("{source}func main() {{\n{main}return\n}}"), cpu_level);
    assert_eq!(status, Some(0), "{}", &output[output.len().saturating_sub(500)..]);

    let program = ir::text::parse("vectors.ssa", &source).unwrap();
    let bodies = |id| Some(&program.funcs[id]);
    let functions = program.funcs.iter().filter(|(_, func)| func.name.starts_with('f'));
    assert_eq!(output.lines().count(), all.len());
    let mut wrong = Vec::new();
    for (((id, _), case), line) in functions.zip(all).zip(output.lines()) {
        let mut interpreter = Interpreter::new(&program, &bodies, 100_000);
        interpreter.at_run_time = true;
        if interpreter.call(id, Vec::new()).unwrap()[0].to_string() != line {
            wrong.push(case);
        }
    }
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(30)].join("\n\n")
    );
}

#[test]
fn in_128_bit_registers() {
    check_level(1);
    check_level(2);
}

#[test]
fn in_256_bit_registers() {
    if super::has_avx2() {
        check_level(3);
    }
}
