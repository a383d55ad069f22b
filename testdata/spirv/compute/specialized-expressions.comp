// Operations on specialization constants, and the arrays that they size.

#version 460

// in constant0: i32 5
// in constant1: u32 3
layout(constant_id = 0) const int n = 2;
layout(constant_id = 1) const uint m = 1;
const int size = n * 2 + 1;
const ivec3 mixed = ivec3(n / 2, -n % 3, n << m);
const ivec2 picked = mixed.zx;
const bool is_large = (n > 4) != (m == 2) || m >= 9;
const uint chosen = is_large ? ~m ^ 5u : m | uint(n);
shared int group[size];
layout(binding = 0) buffer R { int r[]; };

layout(local_size_x = 4) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 4 * i;
    int list[size];
    for (int k = 0; k < size; k++) list[k] = k * picked.x;
    group[size - 1 - i] = list[size - 1 - i];
    barrier();
    r[o++] = group[size - 4 + i]; r[o++] = picked.y; r[o++] = int(chosen); r[o++] = list.length() + mixed.y;
}
