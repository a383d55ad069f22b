// Three triangles lie along the ray: the back of one at 2, the front of one at 4, and one that is not opaque at 6.
// set scene: instance mask 1 triangles 0 0 2  4 0 2  0 4 2
// set scene: instance mask 2 triangles 0 0 4  0 4 4  4 0 4
// set scene: instance mask 4 triangles 0 0 6  0 4 6  4 0 6 non-opaque
// set tolerance: 1e-6

enable wgpu_ray_query;

@group(0) @binding(0) var scene: acceleration_structure;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;

// Confirms no candidate, and so hits only what is opaque.
fn distance_in(world: acceleration_structure, flags: u32, mask: u32, near: f32, far: f32) -> f32 {
    var query: ray_query;
    rayQueryInitialize(&query, world, RayDesc(flags, mask, near, far, vec3(1.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0)));
    while rayQueryProceed(&query) {}
    return rayQueryGetCommittedIntersection(&query).t;
}

@compute @workgroup_size(1)
fn main() {
    out[0] = distance_in(scene, RAY_FLAG_NONE, 7, 0.0, 9.0); // out out: 2
    out[1] = distance_in(scene, RAY_FLAG_NONE, 6, 0.0, 9.0); // out out: 4
    out[2] = distance_in(scene, RAY_FLAG_NONE, 4, 0.0, 9.0); // out out: 0
    out[3] = distance_in(scene, RAY_FLAG_FORCE_OPAQUE, 4, 0.0, 9.0); // out out: 6
    out[4] = distance_in(scene, RAY_FLAG_CULL_BACK_FACING, 7, 0.0, 9.0); // out out: 4
    out[5] = distance_in(scene, RAY_FLAG_CULL_FRONT_FACING, 6, 0.0, 9.0); // out out: 0
    out[6] = distance_in(scene, RAY_FLAG_NONE, 7, 3.0, 9.0); // out out: 4
    out[7] = distance_in(scene, RAY_FLAG_NONE, 7, 0.0, 1.0); // out out: 0
    out[8] = distance_in(scene, RAY_FLAG_SKIP_TRIANGLES, 7, 0.0, 9.0); // out out: 0
    out[9] = distance_in(scene, RAY_FLAG_CULL_OPAQUE, 7, 0.0, 9.0); // out out: 0
}
