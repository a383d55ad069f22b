//! Work on many files, on every core, with a count on the terminal when it takes long.

use std::io::{IsTerminal, Write};
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{iter, panic, thread};

/// How long one thread works alone. A second costs more than it saves on a short run, as it starts cold.
const ALONE: Duration = Duration::from_millis(50);

/// How long a run takes before its progress shows, and how often that then changes.
const QUIET: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

/// The result of `work` for each item, in the order of the items. `verb` says what has been done to one.
pub(crate) fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    verb: &str,
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || {
        let position = next.fetch_add(1, Ordering::Relaxed);
        Some((position, work(items.get(position)?)))
    };
    let (mut progress, start) = (Progress::new(verb, items.len()), Instant::now());
    let mut results = Vec::from_iter(iter::from_fn(|| (start.elapsed() < ALONE).then(take)?));
    let left = items.len() - results.len();
    // Counting the cores reads several files.
    let cores = if left > 1 { thread::available_parallelism().map_or(1, NonZero::get) } else { 1 };
    thread::scope(|scope| {
        // This thread works too, and does it all if no other can be started.
        let spawn = |_| {
            thread::Builder::new().spawn_scoped(scope, || Vec::from_iter(iter::from_fn(take))).ok()
        };
        let others: Vec<_> = (1..cores.min(left)).filter_map(spawn).collect();
        results.extend(iter::from_fn(take).inspect(|&(position, _)| progress.show(position + 1)));
        for other in others {
            results.extend(other.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
    });
    progress.clear();
    results.sort_unstable_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// One line of standard error that is written over, if that is a terminal.
struct Progress<'a> {
    verb: &'a str,
    total: usize,
    due: Option<Instant>,
    width: usize,
}

impl<'a> Progress<'a> {
    fn new(verb: &'a str, total: usize) -> Self {
        let due = std::io::stderr().is_terminal().then(|| Instant::now() + QUIET);
        Self { verb, total, due, width: 0 }
    }

    fn show(&mut self, done: usize) {
        if let Some(due) = self.due.as_mut().filter(|due| **due <= Instant::now()) {
            *due = Instant::now() + REFRESH;
            let line = format!("{} {done} of {}", self.verb, self.total);
            self.width = line.len();
            let _ = write!(std::io::stderr(), "\r{line}");
        }
    }

    fn clear(&self) {
        if self.width > 0 {
            let _ = write!(std::io::stderr(), "\r{:1$}\r", "", self.width);
        }
    }
}
