// The depth textures with layers and faces.

@group(0) @binding(0) var layers: texture_depth_2d_array;
@group(0) @binding(1) var cube: texture_depth_cube;
@group(0) @binding(2) var cubes: texture_depth_cube_array;
@group(0) @binding(3) var less: sampler_comparison;

@fragment
fn fragment(@location(0) at: vec4f) -> @location(0) vec4f {
    let flat = textureSampleCompare(layers, less, at.xy, 1, at.w, vec2(-8, 7));
    let round = textureSampleCompare(cube, less, at.xyz, at.w);
    return textureGatherCompare(cubes, less, at.xyz, 2u, at.w) * flat * round;
}
