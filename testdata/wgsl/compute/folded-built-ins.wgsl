// Built-in functions of values that naga cannot see to be constant, and that the passes fold.
// set unlike-hlsl: DXC folds the rounding functions to other values

@group(0) @binding(0) var<storage, read_write> out: array<i32>;
fn i(x: i32) -> i32 { return x; }
fn u(x: u32) -> u32 { return x; }
fn f(x: f32) -> f32 { return x; }

@compute @workgroup_size(1)
fn main() {
    out[0] = firstLeadingBit(i(-1)) * 100 + firstLeadingBit(i(-300)); // out out: -92
    out[1] = countLeadingZeros(i(0)) * 100 + countTrailingZeros(i(-8)); // out out: 3203
    out[2] = extractBits(i(0x7f0), u(4u), u(7u)) + insertBits(i(0), i(-1), u(30u), u(9u)); // out out: -1073741825
    out[3] = i(-2147483648) / i(-1) + i(7) / i(0) + i(-7) % i(2); // out out: -2147483642
    out[4] = (i(-64) >> u(35u)) + (i(1) << u(32u)); // out out: -7
    out[5] = i32(f(3e9)); // out out: 2147483520
    out[6] = i32(round(f(2.5)) * 100.0 + fract(f(-0.25)) * 8.0 + sign(f(-2.0))); // out out: 205
    out[7] = i32(ldexp(frexp(f(48.0)).fract, i(3))) + frexp(f(48.0)).exp * 10; // out out: 66
    out[8] = i32(pack4x8snorm(vec4(f(-1.0), 1.0, 0.0, 2.0))); // out out: 0x7f007f81
    out[9] = i32(unpack2x16float(u(0xc5000000u)).y + f(-7.0) % f(4.0)); // out out: -8
    out[10] = dot4I8Packed(u(0xff02u), u(0x0305u)) + abs(i(-2147483648)); // out out: -2147483641
}
