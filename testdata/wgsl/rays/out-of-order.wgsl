// A call that comes at the wrong time does nothing, and reads zeros.
// set scene: instance triangles 0 0 2  4 0 2  0 4 2 non-opaque

enable wgpu_ray_query;

@group(0) @binding(0) var scene: acceleration_structure;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
    let ray = RayDesc(RAY_FLAG_NONE, 0xff, 0.0, 9.0, vec3(1.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0));
    var query: ray_query;
    rayQueryTerminate(&query);
    out[0] = u32(rayQueryProceed(&query)); // out out: 0

    rayQueryInitialize(&query, scene, ray);
    rayQueryConfirmIntersection(&query);
    out[1] = rayQueryGetCandidateIntersection(&query).kind; // out out: 0

    out[2] = u32(rayQueryProceed(&query)); // out out: 1
    out[3] = rayQueryGetCandidateIntersection(&query).kind; // out out: 1
    rayQueryGenerateIntersection(&query, 1.0);
    rayQueryConfirmIntersection(&query);
    out[4] = rayQueryGetCommittedIntersection(&query).kind; // out out: 0

    rayQueryTerminate(&query);
    out[5] = u32(rayQueryProceed(&query)); // out out: 0
    out[6] = u32(rayQueryProceed(&query)); // out out: 0
    out[7] = rayQueryGetCandidateIntersection(&query).kind; // out out: 0
    out[8] = u32(round(rayQueryGetCommittedIntersection(&query).t)); // out out: 2

    // A variable that is declared in a loop starts afresh in each iteration.
    for (var i = 0; i < 2; i++) {
        var inner: ray_query;
        if i == 0 {
            rayQueryInitialize(&inner, scene, ray);
        }
        let kind = rayQueryGetCandidateIntersection(&inner).kind;
        out[9 + i] = kind + 2 * u32(rayQueryProceed(&inner)); // out out: 2 0
    }
}
