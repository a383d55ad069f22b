// Doubles between the stages, and an array of vertex attributes.
// set vertices: 3
// set location0: Rg32Float
// in location0: -0.9 -0.8  0.8 -0.7  -0.6 0.9
// set location1: Rg32Float
// in location1: 1 2  3 4  5 6
// set target0: Rgba32Uint

#version 460

// stage vert
layout(location = 0) in vec2 pairs[2];
layout(location = 0) flat out dvec3 wide;
layout(location = 2) flat out double single;
void main() {
    wide = dvec3(pairs[1], 1.0) / 3.0;
    single = 1e200lf;
    gl_Position = vec4(pairs[0], 0.0, 1.0);
}

// stage frag
layout(location = 0) flat in dvec3 wide;
layout(location = 2) flat in double single;
layout(location = 0) out uvec4 target;
void main() { target = uvec4(unpackDouble2x32(wide[int(gl_FragCoord.x) % 3]), unpackDouble2x32(single)); }
