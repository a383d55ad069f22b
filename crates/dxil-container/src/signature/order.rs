//! The order of a signature's rows.
//!
//! Rows that share a register and a name compare equal. `DxilProgramSignatureWriter` in DXC's
//! `lib/DxilContainer/DxilContainerAssembler.cpp` sorts them with `std::sort`, which is unstable, and its validator
//! compares the part byte for byte. So each build of DXC accepts only its own order; Direct3D accepts any. We write
//! the order of a Linux build.

/// A run of this length or less keeps its ties in order.
pub(super) const SHORT_RUN: usize = 16;

/// Musser's introsort, with libstdc++'s choices: a median-of-three quicksort that stops at short runs. A stable
/// sort then gives the same order as the final insertion sort would.
pub(super) fn sort_like_dxc<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    // The depth limit keeps the time in n log n. No signature that fits the registers gets near it.
    let mut runs = Vec::new();
    if items.len() > SHORT_RUN {
        runs.push((0..items.len(), 2 * items.len().ilog2()));
    }
    while let Some((run, depth)) = runs.pop() {
        if run.len() > SHORT_RUN && depth > 0 {
            let cut = run.start + partition(&mut items[run.clone()], &key);
            runs.extend([(run.start..cut, depth - 1), (cut..run.end, depth - 1)]);
        }
    }
    dxil_core::sort_by_key(items, key);
}

/// Hoare's partition, around a pivot that is moved to the front. Returns where the two scans met.
fn partition<T, K: Ord>(run: &mut [T], key: &impl Fn(&T) -> K) -> usize {
    let (first, middle, last) = (1, run.len() / 2, run.len() - 1);
    let less = |a: usize, b: usize| key(&run[a]) < key(&run[b]);
    let (lower, upper) = if less(first, middle) { (first, middle) } else { (middle, first) };
    let median = match (less(upper, last), less(lower, last)) {
        (true, _) => upper,
        (false, true) => last,
        (false, false) => lower,
    };
    run.swap(0, median);

    let pivot = key(&run[0]);
    let (mut left, mut right) = (1, last);
    loop {
        while key(&run[left]) < pivot {
            left += 1;
        }
        while pivot < key(&run[right]) {
            right -= 1;
        }
        if left >= right {
            return left;
        }
        run.swap(left, right);
        (left, right) = (left + 1, right - 1);
    }
}
