#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Numbers { float numbers[]; };

float root(float x) {
    return sqrt(x);
}

void main() {
    numbers[0] = root(numbers[1]);
}
