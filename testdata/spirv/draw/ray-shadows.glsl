// A ray query in a fragment shader.
// set scene: instance triangles 0.1 0.1 1  0.9 0.2 1  0.3 0.8 1
// set target0: R32Uint

#version 460
#extension GL_EXT_ray_query : require

// stage vert
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}

// stage frag
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) in vec2 uv;
layout(location = 0) out uint target;
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsTerminateOnFirstHitEXT, 0xff, vec3(uv, 0.0), 0.0, vec3(0.0, 0.0, 1.0), 9.0);
    rayQueryProceedEXT(query);
    target = 1 + rayQueryGetIntersectionTypeEXT(query, true);
}
