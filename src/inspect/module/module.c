#include "inspect/module/module.h"

#include <fuzzy.h>

static char *ssdeep(Reader bytes) {
    char hash[FUZZY_MAX_RESULT];
    return fuzzy_hash_buf(bytes.at, (uint32_t)reader_left(&bytes), hash) == 0 ? g_strdup(hash)
                                                                              : NULL;
}

__attribute__((visibility("default"))) const Module assay_triage_module = {
    module_digest,     module_check_signed, ssdeep,
    fuzzy_compare,     module_yara_compile, module_yara_scan,
    module_yara_free,  module_index_open,   module_index_add,
    module_index_find, module_index_entry,  module_index_close,
};
