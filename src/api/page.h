// page.c puts the page together from data/page, and page_data.c gives what its script shows.
#pragma once

#include "api/decompilation.h"
#include "assay/page.h"

// Appends lines of JSON in ASCII: an index of the file, and then one for each function in it.
void page_append_data(GString *out, const AssayDecompilation *result,
                      const AssayPageOptions *options);
