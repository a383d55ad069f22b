// An exchange that fails, and then one that is tried until it succeeds.

// in cell: 5
@group(0) @binding(0) var<storage, read_write> cell: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<workgroup> local: atomic<i32>;

@compute @workgroup_size(1)
fn main() {
    let missed = atomicCompareExchangeWeak(&cell, 4u, 9u);
    out[0] = missed.old_value * 10u + u32(missed.exchanged); // out out: 50
    while !atomicCompareExchangeWeak(&cell, 5u, 9u).exchanged {} // out cell: 9
    while !atomicCompareExchangeWeak(&local, 0, -2).exchanged {}
    out[1] = u32(atomicCompareExchangeWeak(&local, 0, 1).old_value); // out out: -2
}
