// A discarded pixel writes nothing, even from within a function's loop.
// set size: 4 1
// set target0: R32Float

@group(0) @binding(0) var<storage, read_write> marks: array<u32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, 1.0 - f32(index >> 1u) * 4.0, 0.5, 1.0);
}

fn sieve(column: u32) {
    for (var i = 1u; i < 4u; i += 2u) {
        if i == column { discard; }
    }
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) f32 {
    sieve(u32(position.x));
    marks[u32(position.x)] = 1u; // out marks: 1 _ 1 _
    return position.x; // out target0: 0.5 0 2.5 0
}
