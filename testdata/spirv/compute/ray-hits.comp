// Everything that a ray query tells of its ray and its hit.
// set no-executor:
// set tolerance: 1e-6
// set scene: instance id 7 hit-group 3 triangles 0 0 5  4 0 5  0 4 5
// set scene: instance id 9 hit-group 5 mask 2 transform 2 1 0 10  0 4 0 0  0 0 2 1
// set scene: triangles 0 0 9  0 4 9  4 0 9  triangles 8 8 1  9 8 1  8 9 1  0 0 1  0 4 1  4 0 1

#version 460
#extension GL_EXT_ray_query : require

layout(binding = 3) uniform accelerationStructureEXT scene;
// in Rays: 1 2 0 1 13 4 0 2 -1 -1 0 1
layout(binding = 0) readonly buffer Rays { vec4 rays[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 3) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 16 * i;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, rays[i].xyz, 0.25, vec3(0.0, 0.0, rays[i].w), 100.0);
    while (rayQueryProceedEXT(query)) {}
    uint kind = rayQueryGetIntersectionTypeEXT(query, true);
    r[o++] = vec4(rayQueryGetWorldRayOriginEXT(query), rayQueryGetRayTMinEXT(query));
    r[o++] = vec4(rayQueryGetWorldRayDirectionEXT(query), rayQueryGetRayFlagsEXT(query) + 100 * kind);
    if (kind == gl_RayQueryCommittedIntersectionNoneEXT) return;
    r[o++] = vec4(rayQueryGetIntersectionObjectRayOriginEXT(query, true), rayQueryGetIntersectionTEXT(query, true));
    r[o++] = vec4(rayQueryGetIntersectionObjectRayDirectionEXT(query, true), rayQueryGetIntersectionFrontFaceEXT(query, true));
    r[o++] = vec4(rayQueryGetIntersectionBarycentricsEXT(query, true), rayQueryGetIntersectionGeometryIndexEXT(query, true), rayQueryGetIntersectionPrimitiveIndexEXT(query, true));
    r[o++] = vec4(rayQueryGetIntersectionInstanceIdEXT(query, true), rayQueryGetIntersectionInstanceCustomIndexEXT(query, true), rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(query, true), 0.0);
    mat3x4 forth = transpose(rayQueryGetIntersectionObjectToWorldEXT(query, true)), back = transpose(rayQueryGetIntersectionWorldToObjectEXT(query, true));
    for (int k = 0; k < 3; k++) { r[o++] = forth[k]; r[o++] = back[k]; }
}
