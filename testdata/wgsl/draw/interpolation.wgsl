// Flat, linear and perspective values of a triangle whose corners differ in w.
// set tolerance: 1e-4

struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(0) perspective: f32,
    @location(1) @interpolate(linear) linear: f32,
    @location(2) @interpolate(flat) flat: u32,
    @location(3) @interpolate(perspective, centroid) centroid: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = array(vec2(-1.0, 1.0), vec2(3.0, 1.0), vec2(-1.0, -3.0))[index];
    let w = f32(1u << index);
    let value = f32(index) * 11.0;
    return Varyings(vec4(corner * w, 0.0, w), value, value, index + 7u, value);
}
// The corners weigh 1/2, 1/4 and 1/4 on the screen, and so 8/11, 2/11 and 1/11 in perspective.
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4(in.perspective, in.linear, f32(in.flat), in.centroid); // out target0: 4 8.25 7 4
}
