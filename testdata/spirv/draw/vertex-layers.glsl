// A vertex shader selects the layer.
// set layers: 3
// set vertices: 3 2
// set size: 8 8

#version 460
#extension GL_ARB_shader_viewport_layer_array : require

// stage vert
void main() {
    gl_Layer = 2 - gl_InstanceIndex;
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 1.1 - 0.4 * gl_InstanceIndex, 0.0, 1.0);
}

// stage frag
layout(location = 0) out vec4 target;
void main() { target = vec4(gl_Layer, gl_PrimitiveID, 0.0, 1.0); }
