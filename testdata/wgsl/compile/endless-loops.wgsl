// Loops with no way out, and code that nothing reaches.

@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;

@compute @workgroup_size(1)
fn busy() {
    loop { atomicAdd(&count, 1u); }
}

@compute @workgroup_size(1)
fn idle() {
    while true {
        loop {}
    }
    atomicStore(&count, 1u);
}
