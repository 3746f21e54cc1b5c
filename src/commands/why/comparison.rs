//! Gives each benchmark Go's verdict, from the package as written and from its twin.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use ir::SourceFile;
use why::Benchmark;
use why::go::{Comparison, Line, Listing, Reading};

use super::analysis::{Analysis, judge, package_of};
use super::assembly::{Assembler, Assembly, Extent};
use super::toolchain::path_for_go;
use super::twin::Twin;

/// `assembly` is that of the package as written.
pub fn run(
    analysis: &mut Analysis<'_>,
    assembler: &Assembler<'_>,
    assembly: Assembly,
) -> Result<()> {
    let Analysis { program, files, cases, request, question, .. } = analysis;
    let program = &*program;
    let name = |file: &Arc<SourceFile>| match files.at(file.base) {
        Some(_) => path_for_go(&file.name),
        None => file.name.clone(),
    };
    let paths: Vec<String> = program.sources.files().iter().map(name).collect();
    let benchmarks: Vec<Benchmark> = cases.iter().map(|it| it.finding.benchmark.clone()).collect();
    let read = |listing| benchmarks.iter().map(|it| Reading::new(program, listing, it)).collect();

    // A suite that several packages share has its loops in a package of its own.
    let funcs = benchmarks.iter().flat_map(|it| &it.loops).map(|it| &program.funcs[it.func]);
    let others: BTreeSet<&str> =
        funcs.filter(|func| !func.attributes.target).map(|func| package_of(&func.name)).collect();
    let place =
        |(path, line): &(String, u32)| Some((paths.iter().rposition(|it| it == path)?, *line));
    let stubs: BTreeSet<Line> = assembly.stubs.iter().filter_map(place).collect();
    let (listing, fuller) = (Listing::parse(&assembly.text, &paths, Some), &mut None);
    let mut readings: Vec<Reading<'_>> = read(&listing);
    let needs_all = !others.is_empty() || readings.iter().any(|it| it.is_spoiled_by(&stubs));
    if needs_all {
        let assembly = assembler.assemble(&request.replaced, Extent::Packages(&others))?;
        readings = read(fuller.insert(Listing::parse(&assembly.text, &paths, Some)));
    }

    let regions: Vec<_> = readings.iter().map(Reading::regions).collect();
    let has_twin: Vec<bool> =
        regions.iter().map(|it| Twin::new(program, files, it).is_some()).collect();
    let roots = benchmarks.iter().zip(&has_twin).filter(|it| *it.1);
    let roots: BTreeSet<&str> = roots.filter_map(|it| it.0.name.split('/').next()).collect();
    let twin = Twin::new(program, files, &regions.into_iter().flatten().collect::<Vec<_>>());
    let compile = |twin: Twin| {
        let mut replaced = request.replaced.clone();
        replaced.extend(twin.files.clone());
        let wanted = |name: &str| roots.contains(name);
        let extent =
            if needs_all { Extent::Packages(&others) } else { Extent::Benchmarks(&wanted) };
        let text = assembler.assemble(&replaced, extent)?.text;
        anyhow::Ok(Listing::parse(&text, &paths, |line| twin.origin(line)))
    };
    let twin = std::thread::scope(|scope| {
        let twin = twin.map(|it| scope.spawn(|| compile(it)));
        let is_open = |&at: &usize| !question.is_thorough && readings[at].needs_finding();
        let open: Vec<usize> = (0..cases.len()).filter(is_open).collect();
        let unjudged: Vec<Benchmark> = open.iter().map(|&at| benchmarks[at].clone()).collect();
        for (at, finding) in open.into_iter().zip(judge(program, &unjudged, &question.off)) {
            cases[at].finding = finding;
        }
        twin.map(|it| it.join().expect("running Go does not panic"))
    });

    for ((case, reading), has_twin) in cases.iter_mut().zip(&readings).zip(has_twin) {
        case.go = Some(match twin.as_ref().filter(|_| has_twin) {
            Some(Err(error)) => {
                let complaint = error.to_string().replace('\n', " ");
                Comparison::not_checked(&format!("with its results kept, {complaint}"))
            }
            Some(Ok(twin)) => reading.compare(&case.finding, Some(twin)),
            None => reading.compare(&case.finding, None),
        });
    }
    Ok(())
}
