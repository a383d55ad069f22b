// Each group traces a scene of its own, and the last scene too.
// set scenes[0]: instance triangles 0 0 2  4 0 2  0 4 2
// set scenes[1]: instance triangles 0 0 3  4 0 3  0 4 3
// set scenes[2]: instance triangles 0 0 5  4 0 5  0 4 5
// set groups: 3
// set tolerance: 1e-6

enable wgpu_ray_query;
enable wgpu_binding_array;

// in order: 2 0 1
@group(0) @binding(0) var<storage> order: array<u32>;
@group(0) @binding(1) var scenes: binding_array<acceleration_structure, 3>;
// out out: 5 5  2 5  3 5
@group(0) @binding(2) var<storage, read_write> out: array<vec2f>;

fn distance_in(index: u32) -> f32 {
    var query: ray_query;
    rayQueryInitialize(&query, scenes[index], RayDesc(RAY_FLAG_NONE, 0xff, 0.0, 9.0, vec3(1.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0)));
    rayQueryProceed(&query);
    return rayQueryGetCommittedIntersection(&query).t;
}

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    out[group.x] = vec2(distance_in(order[group.x]), distance_in(2));
}
