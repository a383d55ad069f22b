#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };
#include "included.glsl"

void main() {
    store(7u);
}
