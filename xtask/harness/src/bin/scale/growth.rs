//! Compares a job's cost at two sizes, and prints the table.

use std::collections::BTreeMap;

use anyhow::Result;
use harness::{Options, callgrind, heap};

const SMALL_SIZE: usize = 2000;
/// A power of two, so that vectors and hash tables are equally full at both sizes.
const FACTOR: usize = 8;
/// Linear growth is `FACTOR`, and quadratic growth its square. The rest allows for `n log n`, and
/// for names and numbers that are a digit longer.
const MAX_GROWTH: f64 = 1.5 * FACTOR as f64;
/// A smaller peak is rounded up to this, since it says more about initial capacities than growth.
const MIN_PEAK_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub(crate) instructions: u64,
    /// The most heap memory in use at once.
    pub(crate) peak_bytes: u64,
}

impl Cost {
    pub(crate) fn of<T>(job: impl FnOnce() -> T) -> Result<(T, Self)> {
        let ((output, peak), instructions) = callgrind::count(|| heap::peak(job))?;
        Ok((output, Self { instructions, peak_bytes: peak as u64 }))
    }
}

/// The greatest growth of one quantity, and the shape that had it.
#[derive(Default)]
struct Worst {
    growth: f64,
    shape: String,
}

pub(crate) struct Table {
    pub(crate) sizes: [usize; 2],
    job_filter: String,
    /// For each job, in instructions and in memory.
    worst: BTreeMap<String, [Worst; 2]>,
    notes: Vec<String>,
    failures: Vec<String>,
}

impl Table {
    pub(crate) fn new(options: &Options) -> Self {
        let small = if options.full { SMALL_SIZE * FACTOR } else { SMALL_SIZE };
        println!("| Shape | Job | Instructions, M | Growth | Peak, MB | Growth |");
        println!("| --- | --- | --- | --- | --- | --- |");
        Self {
            sizes: [small, small * FACTOR],
            job_filter: options.case_filter.clone(),
            worst: BTreeMap::new(),
            notes: Vec::new(),
            failures: Vec::new(),
        }
    }

    pub(crate) fn selects(&self, job: &str) -> bool {
        job.contains(&self.job_filter)
    }

    pub(crate) fn add(&mut self, shape: &str, job: &str, [small, large]: [Cost; 2]) {
        let peak = |cost: Cost| cost.peak_bytes.max(MIN_PEAK_BYTES) as f64;
        let work = large.instructions as f64 / small.instructions as f64;
        let memory = peak(large) / peak(small);
        let (millions, megabytes) = (large.instructions as f64 / 1e6, peak(large) / 1e6);
        println!("| {shape} | {job} | {millions:.1} | {work:.1} | {megabytes:.1} | {memory:.1} |");
        if work.max(memory) > MAX_GROWTH {
            self.fail(format!(
                "{shape}/{job}: instructions grow {work:.1} times, memory {memory:.1}"
            ));
        }
        for (worst, growth) in
            self.worst.entry(job.into()).or_default().iter_mut().zip([work, memory])
        {
            if growth > worst.growth {
                *worst = Worst { growth, shape: shape.into() };
            }
        }
    }

    /// Adds a paragraph to the summary.
    pub(crate) fn note(&mut self, text: String) {
        self.notes.push(text);
    }

    pub(crate) fn fail(&mut self, message: String) {
        self.failures.push(message);
    }

    /// Prints the summary and the failures, and returns whether there are none.
    pub(crate) fn finish(self) -> bool {
        println!("\n| Job | Instructions | Worst shape | Peak memory | Worst shape |");
        println!("| --- | --- | --- | --- | --- |");
        for (job, worst) in &self.worst {
            let [work, memory] =
                worst.each_ref().map(|it| format!("{:.1} | {}", it.growth, it.shape));
            println!("| {job} | {work} | {memory} |");
        }
        for note in &self.notes {
            println!("\n{note}");
        }
        for failure in &self.failures {
            eprintln!("FAILED {failure}");
        }
        self.failures.is_empty()
    }
}
