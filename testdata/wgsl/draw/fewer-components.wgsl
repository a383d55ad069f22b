// The fragment shader reads only the first components of an output, which leaves room in its row for the next.
// set tolerance: 1e-6
// set unlike-hlsl: it does not link

struct Outputs { @builtin(position) position: vec4f, @location(0) a: vec4f, @location(1) b: vec2f }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Outputs {
    let corner = vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0;
    return Outputs(vec4(corner, 0.0, 1.0), vec4(1, 2, 3, 4), vec2(5, 6));
}

@fragment
fn fragment(@location(0) a: vec2f, @location(1) b: vec2f) -> @location(0) vec4f {
    return vec4(a, b); // out target0: 1 2 5 6
}
