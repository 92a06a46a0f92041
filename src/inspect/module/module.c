#include "inspect/module/module.h"

__attribute__((visibility("default"))) const Module assay_triage_module = {
    module_digest,      module_check_signed, module_yara_compile, module_yara_scan,
    module_yara_free,   module_index_open,   module_index_add,    module_index_find,
    module_index_entry, module_index_close,
};
