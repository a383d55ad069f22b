// args: -T lib_6_3 -Qstrip_reflect
// The module lists `first` before `second`, but `early` before `late`.
float early(float x);
float late(float x);
export float first(float x);
export float second(float x);
export float both(float x) { return first(x) + second(x); }
[noinline] export float second(float x) { return early(x); }
[noinline] export float first(float x) { return late(x); }
