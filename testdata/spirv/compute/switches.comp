// Cases that fall through, share a body, continue a loop and return.

#version 460

// in A: i32 -2..9*64
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int r[]; };
int pick(int key) {
    switch (key) {
        case -2: return 50;
        default: key *= 2;
        case 3: key += 100; break;
        case 4: case 5: if (key == 4) break; return 60;
    }
    return key;
}

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    int sum = 0;
    for (uint k = 0; k < 4; k++) {
        switch (a[4 * i + k]) {
            case 0: sum += 1;
            case 1: sum *= 3;
            case 2: sum -= 7; break;
            case 6: continue;
            case 7: switch (sum & 1) { case 0: continue; default: sum++; } break;
        }
        sum = sum * 5 + pick(a[4 * i + k]);
    }
    r[i] = sum;
}
