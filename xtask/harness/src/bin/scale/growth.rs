//! What ten times the input costs each job, in time and in memory.

use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, anyhow};
use cpu_time::ThreadTime;
use dxil_naga::v31;
use harness::{Options, heap};

use crate::jobs::{self, Input, Job, MODULE_JOBS, ROOT_SIGNATURE_JOBS};
use crate::shapes::{MODULES, ROOT_SIGNATURES, Shape};

/// A job that grows more than this fails the run. A quadratic one gives 100, and a linear one can come near 20
/// when it outgrows a cache, or a vector has just doubled.
const MAX_GROWTH: f64 = 30.0;
/// Below these, a figure is mostly noise or rounding, and is rounded up.
const LEAST_SECONDS: f64 = 1e-4;
const LEAST_BYTES: f64 = 1e4;
/// A job runs twice, or until it has run this long, and its best time counts.
const MIN_TIME: Duration = Duration::from_millis(100);
const MAX_RUNS: usize = 5;
const STACK_BYTES: usize = 1 << 20;

/// The shapes of one file, and what is done with them.
pub(crate) struct Family {
    name: &'static str,
    file: &'static str,
    jobs: &'static [Job],
    input: fn(String, bool) -> jobs::Result<Input>,
    /// What the sizes are divided by.
    divisor: usize,
}

#[rustfmt::skip]
pub(crate) const FAMILIES: &[Family] = &[
    Family { name: "module", file: MODULES, jobs: MODULE_JOBS, input: Input::of_module, divisor: 1 },
    Family { name: "rootsig", file: ROOT_SIGNATURES, jobs: ROOT_SIGNATURE_JOBS, input: of_text, divisor: 1 },
    Family { name: "wgsl", file: WGSL, jobs: WGSL_JOBS, input: of_text, divisor: 10 },
];

const WGSL: &str = include_str!("../../../../../testdata/scale/wgsl.txt");

/// naga's parser is left out, and the sizes are small, as its time grows with the square of a function's length.
const WGSL_JOBS: &[Job] = &[("compile", |it, meter| {
    let (module, info) = v31::parse_wgsl(&it.text)?;
    meter(&mut || Ok(v31::compile(&module, &info, &v31::Options::new()).map(drop)?))
})];

fn of_text(text: String, is_valid: bool) -> jobs::Result<Input> {
    Ok(Input { text, bytes: Vec::new(), is_valid })
}

pub(crate) struct Row {
    pub(crate) name: String,
    shape: Shape,
    family: &'static Family,
}

impl Family {
    pub(crate) fn shapes(&'static self) -> impl Iterator<Item = Row> {
        let row = move |shape: Shape| Row {
            name: format!("{}-{}", self.name, shape.name),
            shape,
            family: self,
        };
        Shape::all_in(self.file).into_iter().map(row)
    }
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    bytes: f64,
}

/// Prints a line for each shape and job, and says whether all grew in line with their input.
pub(crate) fn run<'a>(rows: impl Iterator<Item = &'a Row>, options: &Options) -> Result<bool> {
    let size = match env::var("DXIL_SCALE_SIZE") {
        Ok(size) => size.parse().context("DXIL_SCALE_SIZE is a number")?,
        Err(_) if options.full => 1_000_000,
        Err(_) => 100_000,
    };
    let mut is_linear = true;
    println!("| Shape | Job | Size | ms | Growth | Peak, MB | Growth |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for Row { name, shape, family } in rows {
        let input = |size| (family.input)(shape.text(size), shape.is_valid());
        let input = |size| input(size).map_err(|error| anyhow!("{name}: {error}"));
        let size = size / family.divisor;
        let (small, large) = (input(size / 10)?, input(size)?);
        for &(job, work) in family.jobs.iter().filter(|it| it.0.contains(&options.case_filter)) {
            let cost = |input| measure(work, input).with_context(|| format!("{name}/{job}"));
            let (small, large) = (cost(&small)?, cost(&large)?);
            let (time, memory) = (large.seconds / small.seconds, large.bytes / small.bytes);
            let (ms, mb) = (large.seconds * 1e3, large.bytes / 1e6);
            let verdict = if time.max(memory) > MAX_GROWTH { " FAILED" } else { "" };
            is_linear &= verdict.is_empty();
            println!(
                "| {name} | {job} | {size} | {ms:.1} | {time:.1} | {mb:.1} | {memory:.1} |{verdict}"
            );
        }
    }
    Ok(is_linear)
}

fn measure(job: fn(&Input, jobs::Meter<'_>) -> jobs::Result, input: &Input) -> Result<Cost> {
    let repeat = || {
        let (began, mut best) = (ThreadTime::now(), Cost { seconds: f64::INFINITY, bytes: 0.0 });
        for run in 0..MAX_RUNS {
            job(input, &mut |work| {
                let start = ThreadTime::now();
                let (outcome, peak) = heap::peak(|| measured(work));
                best.seconds = best.seconds.min(start.elapsed().as_secs_f64().max(LEAST_SECONDS));
                best.bytes = LEAST_BYTES.max(peak as f64);
                outcome
            })
            .map_err(|error| anyhow!(error))?;
            if run > 0 && began.elapsed() > MIN_TIME {
                break;
            }
        }
        Ok(best)
    };
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, repeat)?;
        worker.join().map_err(|_| anyhow!("it panicked"))?
    })
}

/// A function of its own, so that callgrind can count what runs inside it.
#[inline(never)]
fn measured(work: &mut dyn FnMut() -> jobs::Result) -> jobs::Result {
    std::hint::black_box(work())
}
