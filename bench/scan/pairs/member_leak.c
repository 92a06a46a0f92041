// The destructor forgets a member.
//
// expect: memory-leak
// reach: across functions
#include "pair.h"

struct image {
    int width;
    unsigned char *pixels;
};

static struct image *image_new(int width) {
    struct image *image = malloc(sizeof *image);
    if (image)
        *image = (struct image){width, calloc(width, 3)};
    return image;
}

static void image_free(struct image *image) {
    FIX(free(image->pixels);) free(image);
}

static int preview(void) {
    struct image *image = image_new(64);
    if (!image)
        return 1;
    printf("%d\n", image->width);
    image_free(image);
    return 0;
}

int main(void) {
    return preview();
}
