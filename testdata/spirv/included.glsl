void store(uint value) {
    numbers[0] = value;
}
