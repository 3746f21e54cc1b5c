//! A fixed batch of generated programs. `docs/testing.md` says how to run more.

use hunt::compare::{compare, engines, pipelines};
use hunt::program::{Program, pack};
use hunt::toolchain::{Compiler, Toolchain};
use rayon::prelude::*;

use crate::common::{folder_of, has, output_of, phiscope};

const BATCHES: u64 = 6;
const BATCH: u64 = 25;

#[test]
fn generated_programs_print_the_same_under_every_pipeline_and_go() {
    let with_go = has("go");
    (0..BATCHES).into_par_iter().for_each(|batch| {
        let first = batch * BATCH;
        let tools = Toolchain::new(env!("CARGO_BIN_EXE_phiscope").into()).unwrap();
        let mut compilers = pipelines(&tools.passes().unwrap(), &tools.levels().unwrap(), batch);
        compilers.extend(engines(batch));
        compilers.extend(with_go.then_some(Compiler::Go));
        if let Some(failure) = compare(&tools, first..first + BATCH, &compilers).unwrap().first() {
            let seed = failure.programs[0].seed;
            panic!("`hunt print {seed}` under {}:\n{}", failure.compiler, failure.symptom);
        }
    });
}

#[test]
fn the_executable_depends_on_neither_threads_nor_tracing() {
    let source = pack(&(0..20).map(Program::generate).collect::<Vec<_>>());
    let folder = folder_of(&[("main.go", &source)]);
    let build = |threads: &str, flags: &[&str]| {
        let mut command = phiscope();
        command.current_dir(&folder).env("RAYON_NUM_THREADS", threads);
        output_of(command.args(["build", "main.go"]).args(flags));
        std::fs::read(folder.path().join("main")).unwrap()
    };
    let alone = build("1", &[]);
    assert!(alone == build("2", &[]), "two threads");
    assert!(alone == build("7", &[]), "seven threads");
    assert!(alone == build("3", &["-m"]), "with a trace");
    assert!(alone == build("3", &["-stop-after=1000000000"]), "with rewrites counted");
    assert!(alone != build("1", &["-passes=none"]));
}
