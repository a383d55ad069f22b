// A geometry shader turns tessellated points into lines, and passes their clip distances on.
// set topology: Patches 1
// set vertices: 1
// set tolerance: 1e-4

#version 460

// stage vert
void main() {}

// stage tesc
layout(vertices = 1) out;
void main() { gl_TessLevelOuter = float[](2.0, 2.0, 2.0, 2.0); gl_TessLevelInner = float[](2.0, 2.0); }

// stage tese
layout(quads, fractional_even_spacing, point_mode) in;
void main() { gl_Position = vec4(gl_TessCoord.xy * 1.5 - 0.8, 0.0, 1.0); gl_PointSize = 1.0; gl_ClipDistance[0] = gl_TessCoord.y - 0.25; }

// stage geom
layout(points) in;
layout(line_strip, max_vertices = 2) out;
layout(location = 0) out float along;
void main() {
    for (int k = 0; k < 2; k++) {
        along = k;
        gl_Position = gl_in[0].gl_Position + vec4(0.25 * k, 0.0, 0.0, 0.0);
        gl_ClipDistance[0] = gl_in[0].gl_ClipDistance[0];
        EmitVertex();
    }
}

// stage frag
layout(location = 0) in float along;
layout(location = 0) out vec4 target;
void main() { target = vec4(along, 0.0, 0.0, 1.0); }
