#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const float divisor = 2.0;
layout(set = 0, binding = 1) buffer Numbers { float numbers[]; };

void main() {
    numbers[gl_GlobalInvocationID.x] /= divisor;
}
