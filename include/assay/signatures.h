// Signatures let Assay name library code in stripped files; see AssayOpenOptions.
#pragma once

#include "assay/file.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssaySignatures AssaySignatures;

AssaySignatures *assay_signatures_new(void);
// Adds the named functions of an archive, an object or an unstripped file. All must be for one
// processor.
AssayStatus assay_signatures_add(AssaySignatures *signatures, AssayFile *file, AssayError *error);
// The signature file. Release it with free().
char *assay_signatures_text(const AssaySignatures *signatures);
// NULL is ignored.
void assay_signatures_free(AssaySignatures *signatures);

#ifdef __cplusplus
}
#endif
