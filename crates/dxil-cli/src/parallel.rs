//! A parallel map over files, with a progress line on the terminal.

use std::io::{IsTerminal, Write};
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use crate::io::HeldSignals;

/// The delay before progress is shown, and the interval between updates.
const DELAY: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

/// The main thread's stack on Linux, so that a file that works alone works among others.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work` on each item, on all cores, and keeps the order. `verb` starts the progress line.
pub(crate) fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    verb: &str,
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let drain = || {
        let mut results = Vec::new();
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(position) else { return results };
            results.push((position, work(item)));
            done.fetch_add(1, Ordering::Relaxed);
        }
    };
    let mut progress = Progress::new(verb, items.len());
    let mut results = Vec::with_capacity(items.len());
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        // The workers inherit this, so a signal can only reach this thread, and only between writes.
        let signals = HeldSignals::new();
        // Nothing is sent: the channel closes when the last worker ends.
        let (running, ended) = mpsc::channel::<()>();
        let mut workers = Vec::new();
        for running in vec![running; cores.min(items.len())] {
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                let _running = running;
                drain()
            });
            workers.extend(worker.ok());
        }
        while ended.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
            progress.show(done.load(Ordering::Relaxed));
            signals.deliver_between_writes();
        }
        for worker in workers {
            results.extend(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
    });
    // Items are left only if no thread could be started.
    results.extend(drain());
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
        if self.due.is_some_and(|due| due <= Instant::now()) {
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
