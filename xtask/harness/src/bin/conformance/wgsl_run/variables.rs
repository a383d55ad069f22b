//! Random programs under a debugger: optimised code may lose a variable's value, but never shows a wrong one.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use cases::debug::{check_same_code, known_scalars};
use cases::{Build, Case, Results, wgpu_layout};
use dxil_run::Stop;

use harness::suite::{Suite, expect};

use super::{control_flow, generator};

pub(crate) fn run(suite: &Suite) -> Result<()> {
    for (name, generate) in [
        ("program", generator::program as fn(&mut _) -> _),
        ("control-flow", control_flow::program),
    ] {
        suite.random_cases(name, 15, 500, |rng| {
            let text = one_statement_to_a_line(&generate(rng));
            compare(&text).with_context(|| format!("\n{text}"))
        });
    }
    Ok(())
}

/// So that the debug level shows each value that a variable has.
fn one_statement_to_a_line(text: &str) -> String {
    let spread = |line: &str| line.replace("; ", ";\n").replace("{ ", "{\n");
    let lines =
        text.lines().map(|line| if line.contains("//") { line.into() } else { spread(line) });
    Vec::from_iter(lines).join("\n")
}

fn compare(text: &str) -> Result<()> {
    let case = Case::parse(text)?;
    let layout = wgpu_layout(case.module());
    let compile = |build| case.entries[0].with_build(build).compile(Some(&layout), None);
    check_same_code(&compile(Build::Optimized)?, &compile(Build::WithDebugInfo)?)?;
    let (results, exact) = trace(&case, compile(Build::DebugLevel)?)?;
    let (same_results, optimized) = trace(&case, compile(Build::WithDebugInfo)?)?;
    expect(results, same_results)?;

    // Optimised code runs in another order, so a value need only be one that the variable has at some time.
    let mut seen = HashSet::new();
    for stop in &exact {
        seen.extend(known_scalars(stop).into_iter().map(|it| (stop.thread, it)));
    }
    for stop in &optimized {
        for scalar in known_scalars(stop) {
            ensure!(seen.contains(&(stop.thread, scalar.clone())), "{scalar:?} is wrong at {stop}");
        }
    }
    // But both end at the same place.
    let last =
        |stops: Vec<Stop>| HashMap::<_, _>::from_iter(stops.into_iter().map(|it| (it.thread, it)));
    let exact = last(exact);
    for (thread, stop) in last(optimized) {
        let wanted = &exact[&thread];
        let known = known_scalars(wanted);
        for scalar in
            known_scalars(&stop).iter().filter(|_| stop.location.line == wanted.location.line)
        {
            ensure!(
                known.contains(scalar),
                "{scalar:?} is stale at {stop}\nand should be as at {wanted}"
            );
        }
    }
    Ok(())
}

/// Runs a shader with a breakpoint on every line.
fn trace(case: &Case<'_>, shader: Vec<u8>) -> Result<(Results, Vec<Stop>)> {
    let mut stops = Vec::new();
    let results = cases::run(case, &[shader], |job| {
        let output;
        (output, stops) = cases::trace(job)?;
        Ok(output)
    })?;
    Ok((results, stops))
}
