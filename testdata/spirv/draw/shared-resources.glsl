// Both stages use one uniform buffer, the push constants and a specialization constant.
// set tolerance: 1e-5
// in push: 0.9 0.7 _ _  1 2 3 4
// in camera: 1 0.1 0 0  -0.2 1 0 0  0 0 1 0  0.1 0 0.5 1  5 6 7 8
// in Corners: -1 -1  1 -0.9  -0.5 1
// in constant0: 0.75

#version 460

layout(constant_id = 0) const float scale = 1.0;
layout(push_constant) uniform Push { vec2 size; vec4 tint; } push;
layout(binding = 0) uniform Camera { mat4 view; vec4 fog; } camera;
// stage vert
layout(binding = 1) readonly buffer Corners { vec2 corners[]; };
invariant gl_Position;
void main() { gl_Position = camera.view * vec4(corners[gl_VertexIndex] * push.size * scale, 0.0, 1.0); }

// stage frag
layout(location = 0) out vec4 target;
void main() { target = push.tint * camera.fog + scale; }
