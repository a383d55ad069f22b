// args: -T cs_6_0
// args[od]: -T cs_6_6 -Od
// The members whose names start with `read` are read, and no others.
RWBuffer<float4> o : register(u0);
struct Light { float4 color; float4x4 shadow; };
cbuffer Reversed { float4 a0; float4 readA[4]; float4 a1; };
cbuffer Loop { float4 b0[2]; float4 readB[8]; float4 b1; float4 b2[3]; };
cbuffer Previous { float4 c0; float4 readC[4]; float4 c1; };
cbuffer Down { float4 d0; float4 readD[6]; float4 d1; };
cbuffer Second { float4 e0[4]; float4 readE[4]; };
cbuffer Structs { float4 f0; Light readF[3]; float4 f1; float4 f2[2]; };
cbuffer Masked { float4 g0[2]; float4 readG[4]; float4 g1[2]; };
cbuffer Both { float4 readH[4]; float4 readI[4]; float4 h0[2]; };
cbuffer Packed { float j0; float readJ[3]; float j1; };
cbuffer Beyond { float4 k0; float4 readK[4]; float4 readL[4]; };
tbuffer Texels { float4 m0; float4 readM[4]; float4 m1; };
cbuffer Signed { float4 n0; float4 readN[4]; float4 n1; };
cbuffer Minimum { min16float2 readHalves; min16int readShort; min16uint unsignedShort; };

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex, uint3 n : SV_GroupID) {
  float4 s = readA[3 - i] + readC[n.x - 1] + readE[n.y] + readG[n.z & 3] + readJ[n.x] + readM[3 - n.x];
  s += readK[0] + readL[n.z - 4] + readN[(int)s.x + 4] + readHalves.y + readShort;
  for (uint b = 0; b < n.x; b++) s += readB[b];
  for (int d = n.y - 1; d >= 0; d--) s += readD[d];
  for (uint f = 0; f < n.z; f++) s += mul(readF[f].shadow, s);
  [loop] for (uint h = 0; h < 8; h++) s += h < 4 ? readH[h] : readI[h - 4];
  o[i] = s;
}
