//! The figures for the programs in `benches/programs`.

use anyhow::Result;

use crate::measure::{GO, PHISCOPE, Program, Run, geometric_mean, race, run};
use crate::page::table;
use crate::{chart, page};

const ROUNDS: usize = 5;

pub fn speed() -> Result<String> {
    let (mut rows, mut bars) = (Vec::new(), Vec::new());
    for program in Program::all(".")? {
        let [ours, theirs] = both(&program, ROUNDS)?;
        let [our_build, their_build] = program.build_times(ROUNDS)?;
        let ratios = [theirs.seconds / ours.seconds, their_build / our_build];
        rows.push(format!(
            "{} | {:.2}x | {:.0} | {:.0} | {:.1}x | {:.0} | {:.0} | {:.0} | {:.0}",
            program.name,
            ratios[0],
            ours.seconds * 1e3,
            theirs.seconds * 1e3,
            ratios[1],
            our_build * 1e3,
            their_build * 1e3,
            ours.megabytes,
            theirs.megabytes
        ));
        bars.push((program.name, ratios));
    }
    let means = [0, 1]
        .map(|index| geometric_mean(&bars.iter().map(|bar| bar.1[index]).collect::<Vec<_>>()));
    rows.push(format!(
        "**Geometric mean** | **{:.2}x** | | | **{:.1}x** | | | |",
        means[0], means[1]
    ));
    bars.sort_by(|a, b| b.1[0].total_cmp(&a.1[0]));
    page::write(
        "performance.svg",
        &chart::draw(["Speed of the program", "Speed of the build"], &bars),
    )?;
    Ok(table("Program | Runs | ms | Go's ms | Builds | ms | Go's ms | MB | Go's MB", &rows))
}

pub fn imports() -> Result<String> {
    let mut rows = Vec::new();
    for program in Program::all("imports")? {
        let [ours, warm] = program.build_times(ROUNDS)?;
        let empty = tempfile::tempdir()?;
        let cold = |compiler, variable| -> Result<f64> {
            Ok(run(program.builder(compiler, "prog")?.env(variable, empty.path()))?.seconds)
        };
        let (ours_cold, cold) = (cold(PHISCOPE, "PHISCOPE_CACHE")?, cold(GO, "GOCACHE")?);
        rows.push(format!(
            "{} | {:.2}x | {ours:.2} | {warm:.2} | {:.0}x | {ours_cold:.2} | {cold:.1}",
            program.name,
            warm / ours,
            cold / ours_cold
        ));
    }
    Ok(table("Program | Warm caches | s | Go's s | Cold caches | s | Go's s", &rows))
}

pub fn memory() -> Result<String> {
    let mut rows = Vec::new();
    for program in Program::all("memory")? {
        let [ours, theirs] = both(&program, 2)?;
        rows.push(format!(
            "{} | {:.0} | {:.0} | {:.2} | {:.2}",
            program.name, ours.megabytes, theirs.megabytes, ours.seconds, theirs.seconds
        ));
    }
    Ok(table("Program | Peak MB | Go's | Seconds | Go's", &rows))
}

/// How much slower the programs get when a pass is left out.
pub fn worth_of_passes() -> Result<String> {
    let programs = Program::all(".")?;
    let mut pipelines = vec!["default".to_owned(), "none".to_owned()];
    pipelines.extend(passes::PASSES.iter().map(|pass| format!("default,-{}", pass.name)));
    let mut slowdowns = vec![Vec::new(); pipelines.len()];
    for program in &programs {
        let build =
            |passes: &String| program.build(PHISCOPE, passes, &[format!("-passes={passes}")]);
        let runs = race(&mut pipelines.iter().map(build).collect::<Result<Vec<_>>>()?, 3)?;
        slowdowns
            .iter_mut()
            .zip(&runs)
            .for_each(|(all, run)| all.push(run.seconds / runs[0].seconds));
    }
    let mut worths: Vec<_> = pipelines.iter().zip(&slowdowns).skip(1).collect();
    worths.sort_by(|a, b| geometric_mean(b.1).total_cmp(&geometric_mean(a.1)));
    let row = |(passes, slowdowns): (&String, &Vec<f64>)| {
        let (most, program) = slowdowns.iter().zip(&programs).max_by(|a, b| a.0.total_cmp(b.0))?;
        Some(format!(
            "`{passes}` | {:.2}x | {most:.2}x, {}",
            geometric_mean(slowdowns),
            program.name
        ))
    };
    Ok(table(
        "`-passes=` | Time, against the default | At most",
        &worths.into_iter().filter_map(row).collect::<Vec<_>>(),
    ))
}

fn both(program: &Program, rounds: usize) -> Result<[Run; 2]> {
    let mut commands = [program.build(PHISCOPE, "ours", &[])?, program.build(GO, "theirs", &[])?];
    let mut runs = race(&mut commands, rounds)?;
    Ok([runs.remove(0), runs.remove(0)])
}
