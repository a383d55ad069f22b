// args: -T vs_6_0 -E main
// 21 rows that tie: too many for a Linux build of DXC to keep in order, and few enough for a Windows build.
struct Four { float a, b, c, d; };
struct Twenty { Four a, b, c, d, e; };
void main(out Twenty values : VALUE, out float4 clip : SV_Position) { values = (Twenty)1; clip = 0; }
