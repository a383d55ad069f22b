// Three lines of five segments each, which a geometry shader widens.
// set topology: Patches 1
// set vertices: 1
// set tolerance: 1e-4

#version 460

// stage vert
layout(location = 0) out float bend;
void main() { bend = 0.4; }

// stage tesc
layout(vertices = 1) out;
layout(location = 0) in float bends[];
layout(location = 0) out float kept[];
void main() { kept[gl_InvocationID] = bends[0]; gl_TessLevelOuter[0] = 3.0; gl_TessLevelOuter[1] = 5.0; }

// stage tese
layout(isolines) in;
layout(location = 0) in float kept[];
layout(location = 0) out vec2 at;
void main() {
    at = gl_TessCoord.xy;
    gl_Position = vec4(at.x * 1.9 - 0.95, at.y * 1.7 - 0.9 + kept[0] * at.x * at.x, 0.0, 1.0);
}

// stage geom
layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;
layout(location = 0) in vec2 ends[];
layout(location = 0) out vec2 at;
void main() {
    for (int k = 0; k < 4; k++) { at = ends[k / 2]; gl_Position = gl_in[k / 2].gl_Position + vec4(0.0, 0.3 * (k % 2), 0.0, 0.0); EmitVertex(); }
}

// stage frag
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 target;
void main() { target = vec4(at, 0.0, 1.0); }
