// A size in bytes is used as a count of wide characters.
//
// expect: stack-overflow
#include "pair.h"

int main(void) {
    wchar_t title[12];
    wmemset(title, L'-', 12);
    for (size_t i = 0; i < EITHER(sizeof title, sizeof title / sizeof *title); i++)
        title[i] = L' ';
    title[11] = 0;
    return wcslen(title) != 11;
}
