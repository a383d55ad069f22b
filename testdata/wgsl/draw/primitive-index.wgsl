// The fragment shader reads both its position and the index of its triangle.
// set size: 2 1
// set target0: Rg32Uint
// set unlike-hlsl: it does not link

enable primitive_index;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) at: vec4f, @builtin(primitive_index) face: u32) -> @location(0) vec2u {
    return vec2u(face, u32(at.x * 10.0)); // out target0: u32 0 5  0 15
}
