// args: -T lib_6_x
// Resources as arguments and results, which only an offline library has. It needs passed.hlsl.

RWByteAddressBuffer output;

void put(RWByteAddressBuffer target, uint slot, uint value);
ByteAddressBuffer pick(uint id);

[shader("compute")]
[numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    put(output, id, pick(id).Load(4) + 10 * id);
}
