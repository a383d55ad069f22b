// Pixel centres count from the top left corner.
// set size: 2 2

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, 1.0 - f32(index >> 1u) * 4.0, 0.5, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return position; // out target0: 0.5 0.5 0.5 1  1.5 0.5 0.5 1  0.5 1.5 0.5 1  1.5 1.5 0.5 1
}
