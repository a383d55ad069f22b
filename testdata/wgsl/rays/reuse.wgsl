// One query walks through three triangles, each ray starting behind the last hit, while another stays open.
// set scene: instance triangles 0 0 2  4 0 2  0 4 2   0 0 4  4 0 4  0 4 4   0 0 7  4 0 7  0 4 7
// set tolerance: 1e-6
// set unlike-hlsl: a query that has finished stays so when it is initialized again

enable wgpu_ray_query;

@group(0) @binding(0) var scene: acceleration_structure;
// out out: 2 4 7 0 3
@group(0) @binding(2) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(1)
fn main() {
    var back: ray_query;
    rayQueryInitialize(&back, scene, RayDesc(RAY_FLAG_NONE, 0xff, 0.0, 9.0, vec3(1.0, 1.0, 10.0), vec3(0.0, 0.0, -1.0)));
    var query: ray_query;
    var near = 0.0;
    for (var i = 0u; i < arrayLength(&out) - 1; i++) {
        rayQueryInitialize(&query, scene, RayDesc(RAY_FLAG_NONE, 0xff, near, 9.0, vec3(1.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0)));
        while rayQueryProceed(&query) {}
        out[i] = rayQueryGetCommittedIntersection(&query).t;
        near = out[i] + 0.5;
    }
    while rayQueryProceed(&back) {}
    out[4] = rayQueryGetCommittedIntersection(&back).t;
}
