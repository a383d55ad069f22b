// Thread N confirms only the Nth of three triangles. The last thread confirms none, and so sees them all.
// set scene: instance id 5 hit-group 2 transform 1 0 0 0  0 1 0 0  0 0 1 1
// set scene: triangles 0 0 1  4 0 1  0 4 1   0 0 3  0 8 3  8 0 3   0 0 5  16 0 5  0 16 5 non-opaque
// set tolerance: 1e-6

enable wgpu_ray_query;

@group(0) @binding(0) var scene: acceleration_structure;
// out distances: 2 4 6 0
@group(0) @binding(1) var<storage, read_write> distances: array<f32>;
// out seen: 1 2 0.25 0.5 0   5 2 1 -1
// out seen: 1 4 0.25 0.125 1   5 2 1 -1
// out seen: 1 6 0.0625 0.125 0   5 2 1 -1
@group(0) @binding(2) var<storage, read_write> seen: array<array<f32, 9>>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(RAY_FLAG_NONE, 0xff, 0.0, 9.0, vec3(1.0, 2.0, 0.0), vec3(0.0, 0.0, 1.0)));
    while rayQueryProceed(&query) {
        let it = rayQueryGetCandidateIntersection(&query);
        if it.primitive_index == id {
            rayQueryConfirmIntersection(&query);
        }
        if id == 3 {
            seen[it.primitive_index] = array(
                f32(it.kind), it.t, it.barycentrics.x, it.barycentrics.y, f32(it.front_face),
                f32(it.instance_custom_data), f32(it.sbt_record_offset), it.object_to_world[3].z, it.world_to_object[3].z,
            );
        }
    }
    distances[id] = rayQueryGetCommittedIntersection(&query).t;
}
