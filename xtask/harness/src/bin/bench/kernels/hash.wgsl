// Integer arithmetic, a private array with computed indices, and a buffer.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var table: array<u32, 16>;
    var state = id.x;
    for (var round = 0u; round < 1000; round++) {
        state = state * 747796405 + 2891336453;
        let word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737;
        table[word >> 28] ^= word;
        out[id.x] += table[round % 16];
    }
}
