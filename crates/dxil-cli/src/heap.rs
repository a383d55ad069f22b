//! Spares glibc's heap most of its page faults, which take a twelfth of a run over many shaders.

#![expect(unsafe_code, reason = "the standard library gives the kernel no advice")]

use std::hint::black_box;
use std::sync::Once;

/// How much of the heap is asked to have huge pages.
const ROOM: usize = 16 << 20;
const HUGE_PAGE: usize = 2 << 20;

/// How much comes before those: enough for one small shader, which is not worth a huge page.
const LEAD: usize = 200 << 10;

/// Does nothing for one file: it has no later ones to pay for the huge pages, which are slow to get on an idle
/// virtual machine.
pub(crate) fn prepare_for(files: usize) {
    static ONCE: Once = Once::new();
    if files > 1 {
        ONCE.call_once(prepare);
    }
}

fn prepare() {
    let untouched = |bytes| black_box(Vec::<u8>::with_capacity(bytes));
    // glibc maps this block apart. Once it is freed, blocks as large come from the heap, which is not trimmed
    // until twice as much of it is free.
    drop(untouched(ROOM));

    let mut room = untouched(ROOM);
    let gap = room.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    let pages = &mut room.spare_capacity_mut()[gap..][..ROOM - HUGE_PAGE];
    // SAFETY: The pages are ours, and this advice changes no contents. If it is refused, they stay small.
    unsafe { libc::madvise(pages.as_mut_ptr().cast(), pages.len(), libc::MADV_HUGEPAGE) };
    drop(room);

    // Skips the heap up to `LEAD` before the first huge page.
    std::mem::forget(untouched(gap.saturating_sub(LEAD)));
}
