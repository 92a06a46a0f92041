// A library with no manifest: what it exports is its interface.
int codec_round(int size);

// function: production codec_size -> pad
static int pad(int size) {
    int table[4] = {0, 3, 2, 1}, last = 4;
    // finding: production codec_size -> pad
    return table[last] | size;
}

// function: production is part of a library's interface
int codec_size(int size) {
    return pad(codec_round(size));
}
