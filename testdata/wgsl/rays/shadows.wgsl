// A fragment shader finds which pixels lie under a triangle.
// set scene: instance triangles 0 0 1  3.5 0 1  0 3.5 1
// set size: 4 2
// set target0: R32Uint

enable wgpu_ray_query;

@group(0) @binding(0) var scene: acceleration_structure;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) u32 {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(RAY_FLAG_TERMINATE_ON_FIRST_HIT, 0xff, 0.0, 9.0, vec3(at.xy, 0.0), vec3(0.0, 0.0, 1.0)));
    rayQueryProceed(&query);
    return rayQueryGetCommittedIntersection(&query).kind; // out target0: u32 1 1 1 0  1 1 0 0
}
