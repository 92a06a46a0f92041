// The hashes that other tools compare files by. One that a file can't have is null.
#include "base/words.h"
#include "image/macho.h"
#include "inspect/inspect.h"
#include "inspect/tlsh.h"

static Reader over_text(const char *text) {
    return reader_over(text, strlen(text));
}

static bool set_ssdeep(Inspection *in, const char *key, Reader bytes) {
    g_autofree char *hash = in->inspector->module->ssdeep(bytes);
    set_text(inspect_object(in, "hashes"), key, hash);
    return hash;
}

// For g_free. It frees the names.
static char *sorted_list(GPtrArray *names) {
    g_ptr_array_sort(names, words_compare);
    g_ptr_array_add(names, NULL);
    g_auto(GStrv) list = (char **)g_ptr_array_free(names, false);
    return g_strjoinv(",", list);
}

// telfhash leaves out what depends on the compiler or the processor.
static void take_function(void *names, const char *name, const GElf_Sym *symbol) {
    static const char *const left_out[] = {"main", "abort", "cachectl",    "cacheflush",
                                           "puts", "atol",  "malloc_trim", NULL};
    if (symbol->st_info == GELF_ST_INFO(STB_GLOBAL, STT_FUNC) &&
        GELF_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT && !strchr("_.", *name) &&
        !g_str_has_suffix(name, "64") && !g_str_has_prefix(name, "str") &&
        !g_str_has_prefix(name, "mem") && !g_strv_contains(left_out, name))
        g_ptr_array_add(names, g_ascii_strdown(name, -1));
}

static void set_telfhash(Inspection *in) {
    GPtrArray *names = g_ptr_array_new();
    layout_elf_symbols(&in->layout, SHT_DYNSYM, SHT_SYMTAB, take_function, names);
    g_autofree char *list = sorted_list(names);
    char hash[TLSH_SIZE];
    g_autofree char *lower = tlsh_hash(over_text(list), hash) ? g_ascii_strdown(hash, -1) : NULL;
    set_text(inspect_object(in, "hashes"), "telfhash", lower);
}

static void set_symhash(Inspection *in) {
    GPtrArray *names = g_ptr_array_new();
    VEC_EACH (name, in->layout.macho->undefined)
        g_ptr_array_add(names, g_strdup(*name));
    g_autofree char *list = sorted_list(names);
    set_text(inspect_object(in, "hashes"), "symhash", inspect_digest(in, "md5", over_text(list)));
}

AnalyzerStatus inspect_fuzzy_hashes(Inspection *in) {
    Reader file = inspect_bytes(in, 0, in->size);
    char hash[TLSH_SIZE];
    if (!set_ssdeep(in, "ssdeep", file) ||
        (in->import_list && !set_ssdeep(in, "impfuzzy", over_text(in->import_list))))
        return inspect_because(in, ANALYZER_FAILED, "ssdeep refused the file");
    set_text(inspect_object(in, "hashes"), "tlsh", tlsh_hash(file, hash) ? hash : NULL);
    if (in->layout.elf)
        set_telfhash(in);
    if (in->layout.macho)
        set_symhash(in);
    return in->statuses[ANALYZER_symbols] > ANALYZER_SKIPPED
               ? inspect_with(in, ANALYZER_symbols, true)
               : ANALYZER_COMPLETED;
}
