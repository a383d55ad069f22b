// With a root signature, the debug part stores the order of each block's uses.
RWByteAddressBuffer output;

[RootSignature("UAV(u0)")]
[numthreads(1, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  uint sum = 0;
  for (uint i = 0; i < id; i++) {
    switch (output.Load(i * 4)) {
    case 1: sum += 2; break;
    case 2: case 3: sum *= 3; continue;
    case 7: output.Store(8, sum); return;
    default: sum ^= i;
    }
    output.Store(i, sum);
  }
}
