// A quad from two control points, whose threads read each other's outputs after a barrier.
// set topology: Patches 2
// set vertices: 2
// set tolerance: 1e-4

#version 460

// stage vert
layout(location = 0) out vec2 corner;
void main() { corner = gl_VertexIndex == 0 ? vec2(-0.91, -0.83) : vec2(0.87, 0.93); }

// stage tesc
layout(vertices = 4) out;
layout(location = 0) in vec2 corners[];
layout(location = 0) out vec2 points[];
layout(location = 2) patch out vec2 sums[2];
void main() {
    points[gl_InvocationID] = vec2(corners[gl_InvocationID & 1].x, corners[gl_InvocationID >> 1].y);
    barrier();
    if (gl_InvocationID < 2) {
        sums[gl_InvocationID] = points[gl_InvocationID] + 3.0 * points[3];
        gl_TessLevelInner[gl_InvocationID] = 2.5 + 2.0 * gl_InvocationID;
    }
    gl_TessLevelOuter[gl_InvocationID] = 1.5 + gl_InvocationID;
}

// stage tese
layout(quads, fractional_odd_spacing, ccw) in;
layout(location = 0) in vec2 points[];
layout(location = 2) patch in vec2 sums[2];
layout(location = 0) out vec3 color;
void main() {
    vec2 at = gl_TessCoord.xy;
    color = vec3(at * at, sums[0].x + sums[1].y * 10.0 + sums[1].x * 100.0 + gl_TessLevelInner[1] + gl_PatchVerticesIn);
    gl_Position = vec4(mix(mix(points[0], points[1], at.x), mix(points[2], points[3], at.x), at.y), 0.0, 1.0);
}

// stage frag
layout(location = 0) in vec3 color;
layout(location = 0) out vec4 target;
void main() { target = vec4(color, gl_FrontFacing); }
