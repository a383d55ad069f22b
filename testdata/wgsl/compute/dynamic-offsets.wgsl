// Each access to a buffer adds that buffer's dynamic offset.

// in first: 1 2 3
@group(0) @binding(1) var<storage> first: array<u32>;
// in counter: 10
@group(0) @binding(3) var<storage, read_write> counter: atomic<u32>;
@group(0) @binding(5) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
    out[0] = first[first[1]]; // out out: 3
    out[1] = atomicAdd(&counter, first[1]); // out out: 10
    // out counter: 12
}
