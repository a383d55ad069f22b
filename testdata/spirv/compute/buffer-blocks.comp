// SPIR-V 1.0, where a storage buffer is a `BufferBlock` in the uniform class.
// set glslang: --target-env vulkan1.0

#version 460

struct Item { float list[3]; vec2 uv; };
// in u: 1..999*32
layout(binding = 4) uniform U { Item items[2]; } u;
// in Counter: u32 5
layout(binding = 5) buffer Counter { uint counter; };
// in A: 1..999*12
layout(binding = 0) readonly buffer A { Item a[]; };
layout(binding = 1) buffer R { Item r[]; };

layout(local_size_x = 2) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 2 * i;
    r[o++] = u.items[i]; r[o++] = a[1 - i];
    atomicAdd(counter, i + a.length());
}
