// A fragment shader that runs for each sample.

@group(0) @binding(0) var depth: texture_depth_multisampled_2d;

@fragment
fn fragment(
@builtin(position) position: vec4f, @builtin(sample_index) index: u32,
@location(0) @interpolate(linear, sample) shade: f32,
) -> @builtin(frag_depth) f32 {
    return textureLoad(depth, vec2u(position.xy), index) * shade;
}
