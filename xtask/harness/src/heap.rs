//! An allocator that can say how much memory a job takes at its peak.
#![expect(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy, Default)]
struct Usage {
    now: isize,
    peak: isize,
}

thread_local! {
    /// `None` outside [`watch`], so that a timed job pays only one branch for each allocation.
    static USAGE: Cell<Option<Usage>> = const { Cell::new(None) };
}

/// The system's allocator, with the bookkeeping that [`peak`] needs.
pub struct Metered;

/// Runs a job, and gives the most bytes that it held at once on this thread.
pub fn peak<T>(job: impl FnOnce() -> T) -> (T, usize) {
    let (output, usage) = watch(job);
    (output, usage.peak.unsigned_abs())
}

/// Runs a job, and gives the bytes that it took on this thread and still holds.
pub fn held<T>(job: impl FnOnce() -> T) -> (T, usize) {
    let (output, usage) = watch(job);
    (output, usage.now.max(0).unsigned_abs())
}

fn watch<T>(job: impl FnOnce() -> T) -> (T, Usage) {
    USAGE.set(Some(Usage::default()));
    let output = job();
    (output, USAGE.take().unwrap_or_default())
}

fn record(freed: usize, taken: usize) {
    if let Some(usage) = USAGE.get() {
        let now = usage.now - freed.cast_signed() + taken.cast_signed();
        USAGE.set(Some(Usage { now, peak: usage.peak.max(now) }));
    }
}

// SAFETY: each method hands its arguments to `System` unchanged, and `record` does not allocate.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: as in `alloc`.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(layout.size(), size);
        // SAFETY: as in `alloc`.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(layout.size(), 0);
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    #[global_allocator]
    static ALLOCATOR: super::Metered = super::Metered;

    #[test]
    fn the_peak_is_the_most_held_at_once() {
        let ((), peak) = super::peak(|| {
            let mut kept = black_box(vec![0u8; 100]);
            kept.reserve_exact(200);
            drop(black_box(vec![1u8; 1000]));
            drop(black_box(vec![1u8; 500]));
        });
        assert_eq!(peak, 1300);
    }
}
