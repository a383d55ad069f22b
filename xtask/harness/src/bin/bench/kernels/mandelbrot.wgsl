// Float arithmetic in a loop that threads leave at different times.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let c = vec2f(f32(id.x % 256) / 100 - 2, f32(id.x * 37 / 256 % 256) / 256);
    var z = vec2f();
    var count = 0u;
    for (; count < 4000 && dot(z, z) < 4; count++) {
        z = vec2f(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    }
    out[id.x] = count;
}
