//! What ten times the input costs each job, in time and in memory.

use std::env;
use std::hint::black_box;

use anyhow::{Context, Result, anyhow};
use dxil::rootsig::{Parsed, Version};
use dxil_naga::v31;
use harness::Options;

use crate::commands::{Call, MODULE_CALLS, ROOT_SIGNATURE_CALLS, RTS0_CALLS};
use crate::cost::{Cost, Saved};
use fixtures::shapes::{MODULES, ROOT_SIGNATURES, Shape};
use samples::jobs::{self, Input, Job, MODULE_JOBS, ROOT_SIGNATURE_JOBS};

/// A job that grows more than this fails the run.
const MAX_GROWTH: f64 = 12.0;
/// About how far the time of one round strays on a busy machine, as a share of it.
const NOISE: f64 = 0.1;
/// A job gets up to this many rounds, until its mean is below the limit by its standard error.
const MAX_ROUNDS: usize = 20;
/// How many times the peak of a small run is touched before the first run, and before each large one.
const WARM_MEMORY: f64 = 20.0;

/// The shapes of one file, and what is done with them.
pub(crate) struct Family {
    pub(crate) name: &'static str,
    file: &'static str,
    /// The shapes of that file which this family has no use for.
    without: &'static [&'static str],
    pub(crate) calls: &'static [Call],
    /// A call stands in for the job of its name.
    pub(crate) jobs: &'static [Job],
    input: fn(String, bool) -> jobs::Result<Input>,
    /// What the sizes are divided by.
    divisor: usize,
}

#[rustfmt::skip]
pub(crate) const FAMILIES: &[Family] = &[
    Family { name: "module", file: MODULES, without: &[], calls: MODULE_CALLS, jobs: MODULE_JOBS, input: Input::of_module, divisor: 1 },
    Family { name: "rootsig", file: ROOT_SIGNATURES, without: &[], calls: ROOT_SIGNATURE_CALLS, jobs: ROOT_SIGNATURE_JOBS, input: of_text, divisor: 1 },
    Family { name: "rts0", file: ROOT_SIGNATURES, without: &["invalid-overlaps", "macros"], calls: RTS0_CALLS, jobs: &[], input: of_root_signature, divisor: 1 },
    Family { name: "wgsl", file: WGSL, without: &[], calls: &[], jobs: WGSL_JOBS, input: of_text, divisor: 25 },
];

const WGSL: &str = include_str!("../../../../../testdata/scale/wgsl.txt");

/// naga's parser is left out, as its time grows with the square of the text's length. The sizes are within the
/// limits that this sets.
const WGSL_JOBS: &[Job] = &[("compile", |it, meter| {
    let (module, info) = v31::parse_wgsl(&it.text)?;
    meter(&mut || Ok(v31::compile(&module, &info, &v31::Options::new()).map(drop)?))
})];

fn of_text(text: String, is_valid: bool) -> jobs::Result<Input> {
    Ok(Input { text, bytes: Vec::new(), is_valid })
}

fn of_root_signature(text: String, is_valid: bool) -> jobs::Result<Input> {
    let bytes = Parsed::from_hlsl(&text, "RS", Version::V1_1)?.signature().to_container()?;
    Ok(Input { text, bytes, is_valid })
}

pub(crate) struct Row {
    pub(crate) name: String,
    shape: Shape,
    family: &'static Family,
}

impl Family {
    fn job_names(&self) -> impl Iterator<Item = &'static str> {
        let calls = self.calls.iter().map(|it| it.0);
        let jobs = self.jobs.iter().map(|it| it.0);
        calls.chain(jobs.filter(|&job| self.calls.iter().all(|call| call.0 != job)))
    }

    pub(crate) fn shapes(&'static self) -> impl Iterator<Item = Row> {
        let row = move |shape: Shape| Row {
            name: format!("{}-{}", self.name, shape.name),
            shape,
            family: self,
        };
        Shape::all_in(self.file).into_iter().filter(|it| !self.without.contains(&it.name)).map(row)
    }
}

/// Prints a line for each shape and job, and says whether all grew in line with their input.
pub(crate) fn run<'a>(rows: impl Iterator<Item = &'a Row>, options: &Options) -> Result<bool> {
    let size = match env::var("DXIL_SCALE_SIZE") {
        Ok(size) => size.parse().context("DXIL_SCALE_SIZE is a number")?,
        Err(_) if options.full => 1_000_000,
        Err(_) => 100_000,
    };
    let mut is_linear = true;
    println!("| Shape | Job | Size | Input | ms | Growth | Peak, MB | Growth |");
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    for Row { name, shape, family } in rows {
        let input = |size| (family.input)(shape.text(size), shape.is_valid());
        let input = |size| {
            Saved::new(&input(size).map_err(|error| anyhow!("{name}: {error}"))?, &size.to_string())
        };
        let size = size / family.divisor;
        let (small, large) = (input(size / 10)?, input(size)?);
        let bytes = large.bytes as f64 / small.bytes as f64;
        for job in family.job_names().filter(|it| it.contains(&options.case_filter)) {
            let cost = |input: &Saved| input.cost(family.name, job);
            let (large, [time, memory]) = compare(|| cost(&small), || cost(&large))
                .with_context(|| format!("{name}/{job}"))?;
            let (ms, mb) = (large.seconds * 1e3, large.bytes / 1e6);
            let verdict = if time.max(memory) > MAX_GROWTH { " FAILED" } else { "" };
            is_linear &= verdict.is_empty();
            println!(
                "| {name} | {job} | {size} | {bytes:.1} | {ms:.1} | {time:.1} | {mb:.1} | {memory:.1} |{verdict}"
            );
        }
    }
    Ok(is_linear)
}

/// The mean cost at the larger size, and how its time and its memory grew.
///
/// A machine's speed drifts, and a short run can fall into a fast spell where a long one cannot. So ten small
/// runs stand round each large one, and the means are compared.
fn compare(
    small: impl Fn() -> Result<Cost>,
    large: impl Fn() -> Result<Cost>,
) -> Result<(Cost, [f64; 2])> {
    let (mut smalls, mut larges) = (Vec::new(), Vec::new());
    let room = small()?.bytes * WARM_MEMORY;
    warm_up(room);
    loop {
        for run in 0..10 {
            if run == 5 {
                warm_up(room);
                larges.push(large()?);
            }
            smalls.push(small()?);
        }
        let (small, large) = (Cost::mean(&smalls), Cost::mean(&larges));
        let growth = [large.seconds / small.seconds, large.bytes / small.bytes];
        let is_clear = growth[0] <= MAX_GROWTH * (1.0 - NOISE / (larges.len() as f64).sqrt());
        if is_clear || larges.len() == MAX_ROUNDS {
            return Ok((large, growth));
        }
    }
}

/// Touches memory and gives it back to the kernel.
///
/// A virtual machine returns pages that have been free for a while to its host, and those then cost three times
/// as much. Most small runs get the pages of the run before them, and this gives the others the like.
fn warm_up(bytes: f64) {
    /// Enough that `malloc` maps it, and so unmaps it again.
    const LEAST: usize = 64 << 20;
    drop(black_box(vec![1u8; LEAST.max(bytes as usize)]));
}
