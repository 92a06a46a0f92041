#pragma GCC visibility push(hidden)

// function: production codec_size -> codec_round
int codec_round(int size) {
    return size & ~1;
}

// function: unknown code outside the scan
int codec_unused(void) {
    return 0;
}
