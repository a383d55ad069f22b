// Doubles a value: × 2.
uint gain(uint x) { return x * 2; }
