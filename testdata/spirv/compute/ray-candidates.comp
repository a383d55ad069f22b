// Confirming triangles, generating hits in boxes and ending early, on a query that is passed to a function.
// set no-executor:
// set tolerance: 1e-6
// set scene: instance mask 1 triangles 0 0 2  4 0 2  0 4 2  0 0 4  0 8 4  8 0 4 non-opaque
// set scene: instance mask 2 boxes 0 0 5  3 3 8

#version 460
#extension GL_EXT_ray_query : require

layout(binding = 3) uniform accelerationStructureEXT scene;
layout(binding = 0) buffer R { vec4 r[]; };
void visit(rayQueryEXT query, uint wanted) {
    if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT) {
        if (wanted >= 2) rayQueryGenerateIntersectionEXT(query, rayQueryGetIntersectionCandidateAABBOpaqueEXT(query) ? 6.0 : 7.0);
    } else if (rayQueryGetIntersectionPrimitiveIndexEXT(query, false) == wanted) {
        rayQueryConfirmIntersectionEXT(query);
        rayQueryTerminateEXT(query);
    }
}

layout(local_size_x = 4) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 2 * i;
    rayQueryEXT query;
    for (uint mask = 3; mask > 0; mask -= mask == 3 ? 2 : 1) {
        rayQueryInitializeEXT(query, scene, i == 3 ? gl_RayFlagsNoOpaqueEXT : 0, mask, vec3(1.0, 2.0, 0.0), 0.0, vec3(0.0, 0.0, 1.0), 9.0);
        while (rayQueryProceedEXT(query)) visit(query, i);
        uint kind = rayQueryGetIntersectionTypeEXT(query, true);
        r[o++] = vec4(kind, kind == 0 ? -1.0 : rayQueryGetIntersectionTEXT(query, true), mask, 0.0);
    }
}
