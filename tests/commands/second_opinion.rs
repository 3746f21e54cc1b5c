//! A sample of what `hunt prove` asks Z3. `docs/testing.md` says how to ask it all.

use hunt::program::{Program, pack};
use hunt::prove::{Opinion, Topic, Verdict};
use ir::IntTy;

use crate::common::{folder_of, has};

fn assert_confirms(opinion: &Opinion, topic: Topic, at_least: usize) {
    let tally = &opinion.tally;
    let report = format!("{}\n{tally}", tally.doubts.join("\n"));
    let confirmed = tally.count(topic, Verdict::Confirmed);
    assert_eq!(tally.refuted(), 0, "{report}");
    assert!(confirmed >= at_least && 100 * confirmed >= 95 * tally.total(topic), "{report}");
}

#[test]
fn z3_confirms_the_checks_and_lanes_of_generated_programs() {
    if !has("z3") {
        return;
    }
    let source = pack(&(0..25).map(Program::generate).collect::<Vec<_>>());
    let folder = folder_of(&[("main.go", &source)]);
    let targets = vec![folder.path().join("main.go").display().to_string()];
    let built = frontend::build(&frontend::Request { targets, ..Default::default() }).unwrap();
    let mut opinion = Opinion::new(None).unwrap();
    opinion.judge_program(&built.program).unwrap();
    assert_confirms(&opinion, Topic::Checks, 200);
    assert_confirms(&opinion, Topic::Lanes, 20);
}

#[test]
fn z3_confirms_an_instance_of_each_rule_at_full_width() {
    if !has("z3") {
        return;
    }
    let mut opinion = Opinion::new(None).unwrap();
    opinion.judge_rules(&[IntTy::I64, IntTy::U64], 1).unwrap();
    assert_confirms(&opinion, Topic::Rules, passes::claims::rules().count());
}
