// How random the file is, as a whole and along its length.
#include "inspect/inspect.h"

enum { MOST_BLOCKS = 128, LEAST_BLOCK = 1024 };

AnalyzerStatus inspect_entropy(Inspection *in) {
    size_t block = MAX(LEAST_BLOCK, (in->size + MOST_BLOCKS - 1) / MOST_BLOCKS);
    json_t *blocks = json_array();
    for (size_t offset = 0; offset < in->size; offset += block)
        json_array_append_new(blocks, json_real(entropy_of(inspect_bytes(in, offset, block))));
    json_object_set_new(in->report, "entropy",
                        json_pack("{sf sI so}", "file", entropy_of(inspect_bytes(in, 0, in->size)),
                                  "block_size", (json_int_t)block, "blocks", blocks));
    return ANALYZER_COMPLETED;
}
