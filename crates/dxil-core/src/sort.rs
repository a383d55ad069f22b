//! A stable sort whose code is shared by all its callers.
//!
//! The standard library's sorts take about ten kilobytes of code for each type and closure.

use std::cmp::Ordering;

/// Up to this length, an insertion sort is the fastest.
const SHORT: usize = 20;

/// Sorts as [`slice::sort_by`] does, with far less code for each call.
///
/// ```
/// let mut words = ["vertex", "hull", "pixel", "mesh"];
/// dxil_core::sort_by(&mut words, |a, b| a.len().cmp(&b.len()));
/// assert_eq!(words, ["hull", "mesh", "pixel", "vertex"]);
/// ```
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() <= SHORT {
        for next in 1..items.len() {
            let mut at = next;
            while at > 0 && compare(&items[at - 1], &items[at]).is_gt() {
                items.swap(at - 1, at);
                at -= 1;
            }
        }
        return;
    }
    // Sort the positions, and then move the items along each cycle of that permutation.
    let mut sources = sorted_positions(items.len(), &|a, b| compare(&items[a], &items[b]));
    for start in 0..items.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            items.swap(at, source);
            at = source;
        }
    }
}

/// Sorts as [`slice::sort_by_key`] does, with far less code for each call.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

#[inline(never)]
fn sorted_positions(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..len).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for len in 0..200usize {
            // Few keys, so that the order of equal items shows.
            let mut ours: Vec<_> = (0..len).map(|at| (at * at * 31 % (len + 7) % 13, at)).collect();
            let mut expected = ours.clone();
            expected.sort_by_key(|item| item.0);
            super::sort_by_key(&mut ours, |item| item.0);
            assert_eq!(ours, expected);
        }
    }
}
