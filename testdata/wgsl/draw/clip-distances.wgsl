// Two of five planes cut off the outer columns.
// set size: 4 1
// set target0: R32Float
// set unlike-hlsl: DXC refuses its array of distances

enable clip_distances;
struct Outputs { @builtin(position) position: vec4f, @builtin(clip_distances) distances: array<f32, 5> }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Outputs {
    let corner = vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0;
    return Outputs(vec4(corner, 0.0, 1.0), array(1.0, corner.x + 0.5, 1.0, 1.0, 0.5 - corner.x));
}

@fragment
fn fragment() -> @location(0) f32 {
    return 1.0; // out target0: 0 1 1 0
}
