// Addresses as people type and list them: hexadecimal, with or without 0x.
#include "assay/disk.h"
#include "cli/cli.h"

bool cli_read_address(const char *text, uint64_t *address) {
    const char *digits = text + (g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0);
    return g_ascii_string_to_unsigned(digits, 16, 0, UINT64_MAX, address, NULL);
}

// Ends the first word of `*rest`, and moves past it.
static char *take_word(char **rest) {
    static const char separators[] = " \t,;:\"";
    char *word = *rest + strspn(*rest, separators);
    *rest = word + strcspn(word, separators);
    if (**rest)
        *(*rest)++ = 0;
    return word;
}

// A remark may start with a number, as the size in a listing does, but then has a name too.
static bool has_more_addresses(char *rest) {
    const char *word = take_word(&rest);
    if (!*word || g_ascii_strncasecmp(word, "0x", 2) == 0)
        return *word;
    for (uint64_t address; *word; word = take_word(&rest))
        if (!strpbrk(word, "0123456789") || !cli_read_address(word, &address))
            return false;
    return true;
}

AssayStatus cli_read_addresses(const char *path, GPtrArray *functions) {
    g_autofree char *text = NULL;
    AssayError error;
    if (assay_read_text(path, &text, &error))
        return cli_fail("%s", error.message);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    unsigned before = functions->len;
    for (unsigned i = 0; lines[i]; i++) {
        char *rest = lines[i];
        rest[strcspn(rest, "#")] = 0;
        const char *word = take_word(&rest);
        if (!*word || (i == 0 && g_ascii_strcasecmp(word, "address") == 0))
            continue;
        uint64_t address;
        if (!cli_read_address(word, &address))
            return cli_fail("%s:%u: '%s' is not a hexadecimal address", path, i + 1, word);
        if (has_more_addresses(rest))
            return cli_fail("%s:%u: has several addresses; put one on each line", path, i + 1);
        g_ptr_array_add(functions, g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address));
    }
    if (functions->len == before)
        return cli_fail("%s: has no addresses; list them in hexadecimal, one a line", path);
    return ASSAY_OK;
}
