// Attributes of several formats, a matrix among them, by vertex and by instance.
// set tolerance: 1e-5
// set vertices: 3 2
// set location0: Rg32Float
// in location0: -0.9 -0.8  0.1 -0.7  -0.6 0.3
// set location1: Rgba8Unorm
// in location1: u8 0..256*12
// set location3: Rg32Float instance
// in location3: 1 0  -1 0.1
// set location4: Rg32Float instance
// in location4: 0 1  0.2 -1
// set location6: R32Sint instance
// in location6: i32 -5 9

#version 460

// stage vert
layout(location = 6) in int key;
layout(location = 0) in vec4 position;
layout(location = 3) in mat2 turn;
layout(location = 1) in vec3 tint;
layout(location = 0) out vec4 color;
void main() {
    color = vec4(tint, key);
    gl_Position = vec4(turn * position.xy, position.zw);
}

// stage frag
layout(location = 0) in vec4 color;
layout(location = 0) out vec4 target;
void main() { target = color; }
