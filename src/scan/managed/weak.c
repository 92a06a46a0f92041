#include "scan/managed/weak.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static const struct {
    const char *word, *title;
} algorithms[] = {{"md2", "MD2"},    {"md4", "MD4"}, {"md5", "MD5"},
                  {"sha1", "SHA-1"}, {"des", "DES"}, {"tdes", "Triple DES"},
                  {"rc2", "RC2"},    {"rc4", "RC4"}, {"ecb", "the ECB mode"}};

// Words are parted by anything but letters and digits, and by a capital after a small letter.
static bool parts_words(char before, char after) {
    return !g_ascii_isalnum(before) || !g_ascii_isalnum(after) ||
           (g_ascii_isupper(after) && !g_ascii_isupper(before));
}

uint8_t weak_algorithm(const char *name) {
    for (const char *at = name; *at; at++) {
        if (at != name && !parts_words(at[-1], *at))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
            size_t length = strlen(algorithms[i].word);
            if (g_ascii_strncasecmp(at, algorithms[i].word, length) == 0 &&
                parts_words(at[length - 1], at[length]))
                return (uint8_t)(i + 1);
        }
    }
    return 0;
}

const char *weak_title(uint8_t number) {
    return algorithms[number - 1].title;
}
