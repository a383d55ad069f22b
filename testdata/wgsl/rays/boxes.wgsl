// A hit in a box counts if it lies within the ray, which goes from 1 to 9. A box cannot be confirmed as a triangle is.
// set scene: instance id 4 boxes 8 8 2  9 9 3   0 0 2  2 2 6

enable wgpu_ray_query;

@group(0) @binding(0) var scene: acceleration_structure;
// in wanted: 2.5 0.5 9.5 0x7fc00000 9
@group(0) @binding(1) var<storage> wanted: array<f32>;
// out out: 3 0 2 2.5 1 4   3 0 0 0 0 0   3 0 0 0 0 0   3 0 0 0 0 0   3 0 2 9 1 4
@group(0) @binding(2) var<storage, read_write> out: array<array<f32, 6>>;

@compute @workgroup_size(5)
fn main(@builtin(local_invocation_index) id: u32) {
    var query: ray_query;
    var candidate: RayIntersection;
    rayQueryInitialize(&query, scene, RayDesc(RAY_FLAG_NONE, 0xff, 1.0, 9.0, vec3(1.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0)));
    while rayQueryProceed(&query) {
        candidate = rayQueryGetCandidateIntersection(&query);
        rayQueryConfirmIntersection(&query);
        rayQueryGenerateIntersection(&query, wanted[id]);
    }
    let hit = rayQueryGetCommittedIntersection(&query);
    out[id] = array(
        f32(candidate.kind), candidate.t, f32(hit.kind), hit.t, f32(hit.primitive_index), f32(hit.instance_custom_data),
    );
}
