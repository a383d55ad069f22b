// args: -T vs_6_0 -E main -Qstrip_reflect
// Over 16 rows, four to a register and all of one name, so DXC's unstable sort decides their order.
struct Four { float a, b, c, d; };
struct Sixteen { Four a, b, c, d; };
struct Forty { Sixteen a, b; Four c, d; };
void main(out Forty values : VALUE, out float4 clip : SV_Position) {
  values = (Forty)1;
  clip = 0;
}
