#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Counter { uint count; };
layout(push_constant) uniform Push { Counter counter; };

void main() {
    counter.count++;
}
