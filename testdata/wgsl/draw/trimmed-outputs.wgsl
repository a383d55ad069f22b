// The fragment shader reads some of the vertex shader's outputs, in another order.

struct Outputs {
    @location(7) d: vec2f,
    @location(0) a: vec3f,
    @builtin(position) position: vec4f,
    @location(4) @interpolate(flat) c: i32,
    @location(2) b: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Outputs {
    let corner = vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0;
    return Outputs(vec2(5.0, 6.0), vec3(1.0), vec4(corner, 0.0, 1.0), -4, 2.0);
}

@fragment
fn fragment(@location(4) @interpolate(flat) c: i32, @location(7) d: vec2f) -> @location(0) vec4f {
    return vec4(d, f32(c), 0.0); // out target0: 5 6 -4 0
}
