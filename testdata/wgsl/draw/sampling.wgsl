// Samples whose level comes from derivatives.
// set size: 2 2

// set picture: R32Float 2 2 1 2
// in picture: 1 2 3 4 9
@group(0) @binding(0) var picture: texture_2d<f32>;
// set depth: D32Float 2 1
// in depth: 0.25 0.75
@group(0) @binding(1) var depth: texture_depth_2d;
// set nearest: wrap
@group(0) @binding(2) var nearest: sampler;
// set less: Less
@group(0) @binding(3) var less: sampler_comparison;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, 1.0 - f32(index >> 1u) * 4.0, 0.5, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let uv = position.xy * 0.5;
    let plain = textureSample(picture, nearest, uv).x;
    let moved = textureSample(picture, nearest, uv, vec2(1, 0)).x;
    let biased = textureSampleBias(picture, nearest, uv, 1.0).x;
    return vec4(plain, moved, biased, textureSampleCompare(depth, less, uv, 0.5));
    // out target0: 1 2 9 0 2 1 9 1 3 4 9 0 4 3 9 1
}
