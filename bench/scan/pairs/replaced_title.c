// A setter drops the old value.
//
// expect: memory-leak
// input: a\nb\n
// reach: across functions
#include "pair.h"

struct page {
    char *title;
};

static void set_title(struct page *page, const char *title) {
    FIX(free(page->title);) page->title = strdup(title);
}

static void read_page(void) {
    struct page page = {0};
    char line[64];
    while (fgets(line, sizeof line, stdin))
        set_title(&page, line);
    free(page.title);
}

int main(void) {
    read_page();
    return 0;
}
