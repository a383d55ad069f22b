//! The system's allocator, behind a small cache of freed blocks for each thread.
//!
//! Each shader asks for about the same 200 blocks as the one before, and glibc merges and splits them again
//! every time. This saves a run over many shaders 8% of its time, where mimalloc saves 1 to 3%.

#![expect(unsafe_code, reason = "there is no other way to be an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// Blocks up to the largest size are cached, each rounded up to a power of two: its class.
const SMALLEST: usize = 16;
const LARGEST: usize = 32 << 10;
const CLASSES: usize = (LARGEST / SMALLEST).ilog2() as usize + 1;

/// What `malloc` gives anyway.
const ALIGN: usize = 8;

/// How many blocks of each size a thread keeps. That is 4 MiB at most, which is lost when it ends.
const KEPT: usize = 64;

struct Stack {
    blocks: [Cell<*mut u8>; KEPT],
    len: Cell<usize>,
}

thread_local! {
    static FREED: [Stack; CLASSES] = const { [const { Stack::new() }; CLASSES] };
}

impl Stack {
    const fn new() -> Self {
        Self { blocks: [const { Cell::new(ptr::null_mut()) }; KEPT], len: Cell::new(0) }
    }

    /// Runs `work` on this thread's freed blocks of a layout's class, if it has one.
    #[inline]
    fn with<R>(layout: Layout, work: impl FnOnce(&Self) -> Option<R>) -> Option<R> {
        let class = class_of(layout)?;
        FREED.try_with(|stacks| work(stacks.get(class)?)).ok()?
    }

    #[inline]
    fn pop(&self) -> Option<*mut u8> {
        let block = self.blocks.get(self.len.get().wrapping_sub(1))?.get();
        self.len.update(|len| len - 1);
        Some(block)
    }

    #[inline]
    fn push(&self, block: *mut u8) -> Option<()> {
        self.blocks.get(self.len.get())?.set(block);
        self.len.update(|len| len + 1);
        Some(())
    }
}

#[inline]
fn class_of(layout: Layout) -> Option<usize> {
    let last_byte = layout.size().wrapping_sub(1) | (SMALLEST - 1);
    (last_byte < LARGEST && layout.align() <= ALIGN)
        .then(|| (last_byte.ilog2() + 1 - SMALLEST.ilog2()) as usize)
}

/// The layout that the system is asked for.
#[cold]
fn rounded(layout: Layout) -> Layout {
    let of_class = |class| Layout::from_size_align(SMALLEST << class, ALIGN).ok();
    class_of(layout).and_then(of_class).unwrap_or(layout)
}

pub(crate) struct Cached;

// SAFETY: Every block is the system's, with the rounded layout, which is at least as large
// and as aligned. A block is in one stack at most, and only between its `dealloc` and its next `alloc`.
unsafe impl GlobalAlloc for Cached {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The layout is not empty.
        Stack::with(layout, Stack::pop).unwrap_or_else(|| unsafe { System.alloc(rounded(layout)) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let kept = Stack::with(layout, |stack| stack.push(block));
        // SAFETY: The system gave the block with this layout.
        kept.unwrap_or_else(|| unsafe { System.dealloc(block, rounded(layout)) });
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's promises are passed on, and the block has room for `layout`.
        unsafe {
            if class_of(layout).is_none() {
                return System.alloc_zeroed(layout);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: The caller promises that the size fits the alignment. Two live blocks do not overlap.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            match (class_of(layout), class_of(wanted)) {
                (None, None) => System.realloc(block, layout, size),
                (old, new) if old == new => block,
                _ => {
                    let moved = self.alloc(wanted);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, layout.size().min(size));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rounded_layout_holds_the_wanted_one_and_is_that_of_its_class() {
        for (size, align) in (1..2 * LARGEST).flat_map(|size| [1, 8, 64].map(|it| (size, it))) {
            let wanted = Layout::from_size_align(size, align).unwrap();
            let given = rounded(wanted);
            assert!(given.size() >= size && given.align() >= align, "{wanted:?}");
            assert_eq!((class_of(given), rounded(given)), (class_of(wanted), given));
        }
    }

    /// The tests run on this allocator too.
    #[test]
    fn blocks_keep_their_contents_and_are_zeroed_when_asked() {
        let sizes = (0..18).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]);
        for (old, new) in sizes.clone().flat_map(|old| sizes.clone().map(move |new| (old, new))) {
            let mut blocks = Vec::from_iter((1..4).map(|fill| vec![fill; old]));
            for block in &mut blocks {
                block.reserve_exact(new - new.min(old));
                block.resize(new, 9);
                block.shrink_to_fit();
            }
            for (block, fill) in blocks.iter().zip(1u8..) {
                assert!(*block == [vec![fill; old.min(new)], vec![9; new - new.min(old)]].concat());
            }
            drop(blocks);
            assert!(vec![0u8; new].iter().all(|&byte| byte == 0), "{old} bytes, then {new}");
        }
    }

    #[test]
    fn more_blocks_than_are_kept_can_be_freed_on_another_thread() {
        let boxes = || Vec::from_iter((0..3 * KEPT).map(Box::new));
        let own = boxes();
        let others = std::thread::spawn(move || (drop(own), boxes()).1).join().unwrap();
        assert!(others.iter().map(|it| **it).eq(0..3 * KEPT));
    }
}
