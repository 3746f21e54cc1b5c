//! `; run: f(1, [4, 7]) == 7` and `; run: f(1, []) panics`.

use std::collections::BTreeSet;

use ir::interpret::{Interpreter, Stop, Words};
use ir::text::parse_constant;
use ir::{FloatTy, FuncId, IntTy, Program, Ty};

const FUEL: u64 = 300_000;

/// What a caller can see: the results or the panic, and the memory that it passed or shares.
#[derive(Debug, PartialEq)]
struct Observed {
    results: Result<Vec<u64>, Stop>,
    memory: Vec<Vec<u8>>,
}

/// For each shared object, the offsets of the bytes that were written. Another goroutine could see
/// a write that leaves the same bytes.
type Written = BTreeSet<(usize, u64)>;

pub fn check(run: &str, before: &Program, variants: &[(String, Program)]) -> Result<(), String> {
    let (name, rest) = run.split_once('(').ok_or("expected a call")?;
    let (args, expected) = rest.split_once(')').ok_or("expected `)`")?;
    let (id, func) = before.funcs.iter().find(|it| it.1.name == name).ok_or("no such function")?;
    let (observed, written) = observe(before, id, args)?;
    let holds =
        match (expected.trim().split_once(' ').unwrap_or((expected.trim(), "")), &observed.results)
        {
            (("==", values), Ok(results)) => {
                let tys = func.signature.results.iter().flat_map(|&ty| before.types.scalars(ty));
                let wanted =
                    items(values).into_iter().zip(tys).map(|(text, (_, ty))| scalar(text, ty));
                wanted.collect::<Result<Vec<_>, _>>()? == *results
            }
            (("panics", kind), Err(Stop::Check(check, _))) => check.name().contains(kind),
            (("panics", ""), Err(Stop::Panic))
            | (("", _), Ok(_))
            | (("loops", _), Err(Stop::OutOfFuel)) => true,
            _ => false,
        };
    if !holds {
        return Err(format!("got {:?}", observed.results));
    }
    for (label, after) in variants {
        let (again, rewritten) = observe(after, id, args)?;
        if again != observed {
            return Err(format!("{observed:?} became, after {label}, {again:?}"));
        }
        if let Some((object, offset)) = rewritten.difference(&written).next() {
            return Err(format!("after {label}, it also writes byte {offset} of object {object}"));
        }
    }
    Ok(())
}

fn observe(program: &Program, id: FuncId, args: &str) -> Result<(Observed, Written), String> {
    let bodies = |id| Some(&program.funcs[id]);
    let mut interpreter = Interpreter::new(program, &bodies, FUEL);
    interpreter.at_run_time = true;
    let mut shared = Vec::new();
    for (id, global) in program.globals.iter() {
        shared.push((
            interpreter.address_of(ir::Op::Global(id)).unwrap(),
            program.types.size(global.ty),
        ));
    }
    let (texts, params) = (items(args), &program.funcs[id].signature.params);
    if texts.len() != params.len() {
        return Err("the wrong number of arguments".into());
    }
    let mut passed: Vec<Words> = Vec::new();
    for (text, &ty) in texts.into_iter().zip(params) {
        passed.push(if let Some(earlier) = text.strip_prefix('$') {
            passed[earlier.parse::<usize>().unwrap()].clone()
        } else if let Some((bytes, len)) = elements(program, text)? {
            let address = interpreter.memory.allocate_copy(&bytes).unwrap();
            shared.push((address, bytes.len() as u64));
            [address, len, len][..program.types.scalars(ty).len()].into()
        } else {
            [scalar(text, ty)?][..].into()
        });
    }
    interpreter.memory.written = Some(BTreeSet::new());
    let results = interpreter.call(id, passed).map(|words| words.to_vec());
    if results == Err(Stop::OutOfFuel) {
        shared.clear();
    }
    let all = interpreter.memory.written.take().unwrap();
    let written = shared.iter().enumerate().flat_map(|(object, &(at, len))| {
        all.range(at..at + len).map(move |address| (object, address - at))
    });
    let written = written.collect();
    let memory =
        shared.into_iter().map(|(at, len)| interpreter.memory.bytes(at, len).unwrap().to_vec());
    Ok((Observed { results, memory: memory.collect() }, written))
}

/// The bytes and the length of `"text"`, `[1, 2]` or `u8[1, 2]`.
fn elements(program: &Program, text: &str) -> Result<Option<(Vec<u8>, u64)>, String> {
    if let Some(string) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        return Ok(Some((string.into(), string.len() as u64)));
    }
    let Some((name, list)) = text.strip_suffix(']').and_then(|rest| rest.split_once('[')) else {
        return Ok(None);
    };
    let ty = IntTy::from_name(name)
        .map(Ty::Int)
        .or(FloatTy::from_name(name).map(Ty::Float))
        .unwrap_or(Ty::INT);
    let mut bytes = Vec::new();
    for item in items(list) {
        bytes.extend(&scalar(item, ty)?.to_le_bytes()[..program.types.value_size(ty) as usize]);
    }
    Ok(Some((bytes, items(list).len() as u64)))
}

fn scalar(text: &str, ty: Ty) -> Result<u64, String> {
    parse_constant(text, ty).map(|it| it.bits).ok_or(format!("`{text}` is no {ty:?}"))
}

/// Splits at the commas outside brackets.
fn items(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    };
    list.split(separates).map(str::trim).filter(|item| !item.is_empty()).collect()
}

#[test]
fn a_run_fails_on_a_write_that_changes_nothing_and_on_a_stale_slot() {
    let program = |body: &str| {
        let callee = "func g() -> ptr {\n v0: ptr = slot[int, 1]\n return v0\n}";
        let text = format!("{callee}\nfunc f(v0: ptr) {{\n v1: i64 = load v0\n{body} return\n}}");
        ir::text::parse("file.ssa", &text).unwrap()
    };
    let failure = |body| check("f([7])", &program(""), &[("it".into(), program(body))]).err();
    assert_eq!(failure(""), None);
    assert!(failure(" store v0, v1\n").unwrap().contains("also writes"));
    assert!(failure(" v2: ptr = call g()\n store v2, v1\n").unwrap().contains("Undefined"));
}
