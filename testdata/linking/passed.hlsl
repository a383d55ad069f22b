// args: -T lib_6_x

ByteAddressBuffer sources[4];

export void put(RWByteAddressBuffer target, uint slot, uint value) { target.Store(4 * slot, value); }

export ByteAddressBuffer pick(uint id) {
    ByteAddressBuffer source = sources[0];
    for (uint i = 1; i <= id; i++)
        if (sources[0].Load(4 * i) != 1)
            source = sources[i];
    return source;
}
