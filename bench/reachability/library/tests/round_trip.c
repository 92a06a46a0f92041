int codec_size(int size);

// function: test-only it is test code
int main(void) {
    return codec_size(2) != 4;
}
