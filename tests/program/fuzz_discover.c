// Any file that loads must be discovered and listed, and give graphs that later stages can trust.
#include "program/listing.h"

static void check_function(const Function *function) {
    g_assert(function->blocks.count && function->blocks.at[0].address == function->address);
    VEC_EACH (block, function->blocks) {
        VEC_EACH (successor, block->successors)
            g_assert(*successor < function->blocks.count);
        g_assert(block->exit != EXIT_NEXT || block->successors.count == 1);
        g_assert(block->exit != EXIT_BRANCH || block->successors.at[0] != block->successors.at[1]);
        if (block->exit != EXIT_TABLE)
            continue;
        g_assert(block->successors.count);
        VEC_EACH (entry, block->table->entries)
            g_assert(*entry < block->successors.count);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Image *image = image_parse("input", bytes, size, NULL);
    if (!image)
        return 0;
    Program *program = program_discover(image, 1);
    Listing *listing = listing_new(program, 1);
    Arena arena = {0};
    VEC_EACH (function, program->functions) {
        check_function(function);
        listing_instructions(listing, function, &arena);
    }
    listing_strings(listing, 1);
    listing_calls(listing);
    arena_free(&arena);
    listing_free(listing);
    program_free(program);
    image_close(image);
    return 0;
}
