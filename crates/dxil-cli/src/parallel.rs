//! A parallel map over files, with a progress line on the terminal.

use std::io::{IsTerminal, Write};
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{iter, panic, thread};

/// The delay before progress is shown, and the interval between updates.
const DELAY: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

/// Runs `work` on each item, on all cores, and keeps the order. `verb` starts the progress line.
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
    let (mut progress, mut results) = (Progress::new(verb, items.len()), Vec::new());
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        // This thread works too, so failing to spawn the others is not an error.
        let spawn = |_| {
            thread::Builder::new().spawn_scoped(scope, || Vec::from_iter(iter::from_fn(take))).ok()
        };
        let others: Vec<_> = (1..cores.min(items.len())).filter_map(spawn).collect();
        while let Some((position, result)) = take() {
            progress.show(position + 1);
            results.push((position, result));
        }
        for other in others {
            results.extend(other.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
    });
    progress.clear();
    results.sort_unstable_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A line that is redrawn on standard error, if that is a terminal.
struct Progress<'a> {
    verb: &'a str,
    total: usize,
    due: Option<Instant>,
    width: usize,
}

impl<'a> Progress<'a> {
    fn new(verb: &'a str, total: usize) -> Self {
        let due = std::io::stderr().is_terminal().then(|| Instant::now() + DELAY);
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
