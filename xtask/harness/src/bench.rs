//! Times our jobs beside DXC's, on one thread, or counts our instructions, and prints the table.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;

use crate::dxc::{Dxc, IsolatedDxc};
use crate::inputs::{Input, Inputs};
use crate::{Options, callgrind, heap};

/// Each side makes this many passes over the inputs in a row, since the first runs with cold caches.
const PASSES_IN_TURN: usize = 5;
/// The least number of turns, and the least total time.
const MIN_TURNS: usize = 3;
const MIN_TIME: Duration = Duration::from_millis(500);

/// Each column's heading and width. The first two hold words, and the rest figures.
const COLUMNS: [(&str, usize); 10] = [
    ("Job", 24),
    ("Shaders", 7),
    ("Files", 5),
    ("Ours, ms", 9),
    ("Ours, rate", 14),
    ("Peak, KB", 8),
    ("Peer, ms", 9),
    ("Ratio", 7),
    ("Geomean", 7),
    ("Worst", 7),
];
/// The columns with `--count`.
const COUNT_COLUMNS: [(&str, usize); 4] =
    [("Job", 24), ("Shaders", 7), ("Files", 5), ("Instructions", 14)];
const WORD_COLUMNS: usize = 2;

/// Prints the rows of one or more jobs.
pub type Rows = fn(&Bench) -> Result<()>;

/// What a job of the benchmark works with.
pub struct Bench {
    pub dxc: Dxc,
    pub inputs: Inputs,
    /// The containers that both sides validate.
    pub containers: Vec<Input>,
    /// Whether our instructions are counted, in which case no peer runs.
    pub counts: bool,
    sample_filter: String,
}

/// One input of a job, prepared outside the timing.
pub struct Sample<T> {
    /// With `-large` in it, the sample counts among the large shaders.
    pub name: String,
    /// The size for the throughput column: bytes, unless the job names another unit.
    pub size: usize,
    pub data: T,
}

/// Our side of a job, or DXC's.
type Side<'a, T> = &'a dyn Fn(&T) -> Result<()>;

impl Bench {
    /// A sample for each container: the bytes that `select` picks from it.
    pub fn samples<'a>(
        &'a self,
        select: impl Fn(&'a [u8]) -> Result<&'a [u8]>,
    ) -> Result<Vec<Sample<&'a [u8]>>> {
        let sample = |input: &'a Input| {
            let data = select(&input.bytes).with_context(|| input.name.clone())?;
            Ok(Sample { name: input.name.clone(), size: data.len(), data })
        };
        self.containers.iter().map(sample).collect()
    }

    /// Prints the rows, small and large, of a job that both we and DXC do.
    pub fn compare<T, A, B>(
        &self,
        job: &str,
        samples: &[Sample<T>],
        ours: impl Fn(&T) -> Result<A>,
        dxc: impl Fn(&T) -> Result<B>,
    ) -> Result<()> {
        self.rows(job, "B", samples, &[&discard(ours), &discard(dxc)])
    }

    /// Prints the rows of a job that DXC has no match for. `unit` is what a sample's size counts,
    /// such as `B` or `inst`.
    pub fn alone<T, A>(
        &self,
        job: &str,
        unit: &str,
        samples: &[Sample<T>],
        ours: impl Fn(&T) -> Result<A>,
    ) -> Result<()> {
        self.rows(job, unit, samples, &[&discard(ours)])
    }

    /// Prints one row of a job whose peer works in another process, and so is timed by the wall clock alone.
    pub fn beside_process<T, A, B>(
        &self,
        job: &str,
        samples: &[Sample<T>],
        ours: impl Fn(&T) -> Result<A>,
        peer: impl Fn(&T) -> Result<B>,
    ) -> Result<()> {
        let sides: [Side<'_, T>; 2] = [&discard(ours), &discard(peer)];
        let samples = Vec::from_iter(samples.iter().filter(|it| self.selects(&it.name)));
        if samples.is_empty() {
            return Ok(());
        }
        if self.counts {
            return self.count_row(job, "all", &samples, sides[0]);
        }
        let mut times = [(); 2].map(|()| vec![f64::INFINITY; samples.len()]);
        let mut peak = 0;
        for _ in 0..MIN_TURNS {
            for (side, times) in sides.iter().zip(&mut times) {
                for (sample, best) in samples.iter().zip(times) {
                    let start = Instant::now();
                    let (outcome, bytes) = heap::peak(|| side(&sample.data));
                    *best = best.min(start.elapsed().as_secs_f64());
                    outcome.with_context(|| sample.name.clone())?;
                    peak = peak.max(bytes);
                }
            }
        }
        let [ours, theirs] =
            times.each_ref().map(|it| format!("{:.3}", it.iter().sum::<f64>() * 1e3));
        let mut row =
            vec![job.into(), "all".into(), samples.len().to_string(), ours, String::new()];
        row.extend([peak.div_ceil(1000).to_string(), theirs]);
        row.extend(ratios(&times[0], &times[1]).map(|ratio| format!("{ratio:.2}x")));
        self.print_row(&row);
        Ok(())
    }

    /// Whether the filter selects a sample, for a job that has slow work to do before it.
    pub fn selects(&self, name: &str) -> bool {
        name.contains(&self.sample_filter)
    }

    fn rows<T>(
        &self,
        job: &str,
        unit: &str,
        samples: &[Sample<T>],
        sides: &[Side<'_, T>],
    ) -> Result<()> {
        let selected = samples.iter().filter(|sample| self.selects(&sample.name));
        let (large, small): (Vec<_>, _) = selected.partition(|s| s.name.contains("-large"));
        ensure!(small.len() + large.len() > 0, "`{job}` has no inputs");
        for (group, samples) in [("small", small), ("large", large)] {
            if samples.is_empty() {
                continue;
            }
            if self.counts {
                self.count_row(job, group, &samples, sides[0])?;
            } else {
                let mut row = vec![job.to_owned(), group.to_owned()];
                row.extend(figures(&samples, unit, sides)?);
                self.print_row(&row);
            }
        }
        Ok(())
    }

    fn count_row<T>(
        &self,
        job: &str,
        group: &str,
        samples: &[&Sample<T>],
        ours: Side<'_, T>,
    ) -> Result<()> {
        let run = |sample: &&Sample<T>| ours(&sample.data).with_context(|| sample.name.clone());
        // The first run pays for tables that are built once.
        run(&samples[0])?;
        let (outcome, instructions) = callgrind::count(|| samples.iter().try_for_each(run))?;
        outcome?;
        self.print_row(&[job, group, &samples.len().to_string(), &instructions.to_string()]);
        Ok(())
    }

    fn columns(&self) -> &'static [(&'static str, usize)] {
        if self.counts { &COUNT_COLUMNS } else { &COLUMNS }
    }

    fn print_row(&self, cells: &[impl AsRef<str>]) {
        for (column, &(_, width)) in self.columns().iter().enumerate() {
            let cell = cells.get(column).map_or("", AsRef::as_ref);
            if column < WORD_COLUMNS {
                print!("| {cell:<width$} ");
            } else {
                print!("| {cell:>width$} ");
            }
        }
        println!("|");
    }
}

fn discard<T, A>(job: impl Fn(&T) -> Result<A>) -> impl Fn(&T) -> Result<()> {
    move |data| job(black_box(data)).map(|output| drop(black_box(output)))
}

fn figures<T>(samples: &[&Sample<T>], unit: &str, sides: &[Side<'_, T>]) -> Result<Vec<String>> {
    let times = best_times(samples, sides)?;
    let ours: f64 = times[0].iter().sum();
    let size: usize = samples.iter().map(|sample| sample.size).sum();
    let peaks = samples.iter().map(|sample| heap::peak(|| sides[0](&sample.data)).1);
    let mut figures = vec![
        samples.len().to_string(),
        format!("{:.3}", ours * 1e3),
        format!("{:.1} M{unit}/s", size as f64 / ours / 1e6),
        peaks.fold(0, usize::max).div_ceil(1000).to_string(),
    ];
    if let Some(theirs) = times.get(1) {
        let dxc: f64 = theirs.iter().sum();
        figures.push(format!("{:.3}", dxc * 1e3));
        figures.extend(ratios(&times[0], theirs).map(|ratio| format!("{ratio:.1}x")));
    }
    Ok(figures)
}

/// DXC's total over ours, and the geometric mean and the least of the samples' own ratios.
fn ratios(ours: &[f64], theirs: &[f64]) -> [f64; 3] {
    let each = || theirs.iter().zip(ours).map(|(dxc, ours)| dxc / ours);
    let geomean = (each().map(f64::ln).sum::<f64>() / ours.len() as f64).exp();
    [
        theirs.iter().sum::<f64>() / ours.iter().sum::<f64>(),
        geomean,
        each().fold(f64::INFINITY, f64::min),
    ]
}

/// For each side, each sample's best time in seconds. The sides take turns, so that a noisy spell hits both.
fn best_times<T>(samples: &[&Sample<T>], sides: &[Side<'_, T>]) -> Result<Vec<Vec<f64>>> {
    let mut times = vec![vec![f64::INFINITY; samples.len()]; sides.len()];
    let (began, mut turns) = (ThreadTime::now(), 0);
    while turns < MIN_TURNS || began.elapsed() < MIN_TIME {
        for (side, times) in sides.iter().zip(&mut times) {
            for _ in 0..PASSES_IN_TURN {
                time_pass(samples, *side, times)?;
            }
        }
        turns += 1;
    }
    Ok(times)
}

/// Runs one side on each sample, and keeps any time that is better than the one in `times`.
fn time_pass<T>(samples: &[&Sample<T>], side: Side<'_, T>, times: &mut [f64]) -> Result<()> {
    for (sample, best) in samples.iter().zip(times) {
        // Both clocks overestimate: CPU time includes its system call, and wall time other processes.
        let (cpu, wall) = (ThreadTime::now(), Instant::now());
        side(&sample.data).with_context(|| sample.name.clone())?;
        *best = best.min(wall.elapsed().min(cpu.elapsed()).as_secs_f64());
    }
    Ok(())
}

/// Prints the rows that the filter selects, as a Markdown table. A job that fails does not stop
/// the others; the result says whether none did.
pub fn run(benches: &[(&str, Rows)], options: &Options) -> Result<bool> {
    let selected = options.select(benches)?;
    if options.count {
        callgrind::enter()?;
    }
    let inputs = Inputs::find(&options.folders)?;
    let mut containers = inputs.valid_containers(&IsolatedDxc::new()?)?;
    // Our rules are those of DXC 1.9, which has some that 1.8 lacks.
    containers.retain(|input| {
        let is_valid = dxil::validate::validate(&input.bytes).is_valid();
        if !is_valid {
            eprintln!("left out, as only DXC accepts it: {}", input.name);
        }
        is_valid
    });
    let sample_filter = options.case_filter.clone();
    let bench =
        Bench { dxc: Dxc::load()?, inputs, containers, counts: options.count, sample_filter };
    bench.print_row(&Vec::from_iter(bench.columns().iter().map(|column| column.0)));
    bench.print_row(&["---"; COLUMNS.len()]);
    let failures: Vec<_> = selected
        .iter()
        .filter_map(|(name, rows)| rows(&bench).context(name.to_string()).err())
        .collect();
    for failure in &failures {
        eprintln!("FAILED {failure:#}");
    }
    Ok(failures.is_empty())
}
