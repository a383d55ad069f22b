override exponent: u32;

@group(0) @binding(0) var<storage, read_write> powers: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var power = 1u;
    for (var step = 0u; step < exponent; step++) {
        power *= id.x;
    }
    powers[id.x] = power;
}
