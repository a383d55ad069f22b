#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Results { uint results[]; };

uint search(uint n, inout uint steps) {
    for (uint i = 2; i < 9; i++) {
        steps++;
        if (n % i == 0) return i;
        for (uint j = 0; ; j++) {
            if (j == i) break;
            if (i * j == n + 1) return 100 + j;
        }
    }
    return 0;
}

void main() {
    uint n = gl_LocalInvocationIndex, sum = 0, steps = 0, k = 0;
    do {
        switch ((n + k) % 6) {
        case 0: sum += 1;
        default: sum += 10;
        case 2: sum += 100; break;
        case 3: continue;
        case 4: if (k > 2) { results[n] = sum + 7; return; }
        }
        sum += search(n + k, steps);
    } while (++k < 5 && sum < 400);
    results[n] = sum * 100 + steps;
}
