// android-gif-drawable 1.2.17, DDGifSlurp: resizing to nothing frees the frame, and the old pointer
// is kept. https://www.cve.org/CVERecord?id=CVE-2019-11932
//
// expect: double-free
// input: \x04\x00\x00
#include "pair.h"

static void *resize(void *old, size_t size) {
    if (size)
        return realloc(old, size);
    free(old);
    return NULL;
}

int main(void) {
    void *frame = NULL;
    for (int size; (size = getchar()) != EOF;) {
        FIX(if (!size) continue;) void *resized = resize(frame, (size_t)size);
        if (resized)
            frame = resized;
    }
    free(frame);
    return 0;
}
