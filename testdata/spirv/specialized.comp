#version 450
layout(local_size_x_id = 7) in;
layout(constant_id = 1) const int count = 2;
layout(constant_id = 2) const bool negate = false;
const int twice = count * 2 - 1;
layout(binding = 0) buffer Results { int results[]; };

void main() {
    int values[twice];
    for (int i = 0; i < twice; i++) values[i] = i * i;
    results[gl_LocalInvocationIndex] = (negate ? -1 : 1) * (values[twice - 1] + int(gl_WorkGroupSize.x) * 1000);
}
