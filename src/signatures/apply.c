// Puts what was recognised into the image, as symbols, so that every later stage treats it as it
// would in a file that had them.
#include "base/sorted.h"
#include "image/code.h"
#include "program/listing.h"
#include "signatures/signatures.h"

typedef struct {
    const Program *program;
    Matches matches;
    bool *omitted; // by function
    Listing *listing;
    Arena arena;
} Applier;

static bool is_importable(const Applier *a, uint32_t index) {
    const Signature *signature = a->matches.functions[index].signature;
    const Function *function = &a->program->functions.at[index];
    return signature && signature->is_global && !function->helper && !function->is_runtime;
}

// Sets `omitted` to `value` for all that the functions in `work` lead to.
static void spread(Applier *a, Indices work, bool value) {
    const Program *program = a->program;
    for (uint32_t done = 0; done < work.count; done++) {
        Xrefs xrefs =
            listing_references_in(a->listing, &program->functions.at[work.at[done]], &a->arena);
        VEC_EACH (xref, xrefs) {
            const Function *used = program_function_at(program, xref->to);
            uint32_t index = used ? used - program->functions.at : 0;
            if (!used || a->omitted[index] == value || (!value && is_importable(a, index)))
                continue;
            a->omitted[index] = value;
            VEC_PUSH(&a->arena, work, index);
        }
    }
}

// A library's code lies together, so a few small functions amid it are its own too.
static void add_scraps(Applier *a) {
    enum { MAX_SCRAP_BYTES = 256 };
    const Function *functions = a->program->functions.at;
    uint32_t last = UINT32_MAX;
    uint64_t size = 0;
    for (uint32_t i = 0; i < a->program->functions.count; i++) {
        if (!a->matches.functions[i].is_library) {
            size += functions[i].size;
            bool is_own = functions[i].is_main || functions[i].is_constructor ||
                          functions[i].is_destructor ||
                          functions[i].address == a->program->image->entry;
            last = is_own ? UINT32_MAX : last;
            continue;
        }
        while (size <= MAX_SCRAP_BYTES && last < i)
            a->omitted[last++] = true;
        last = i;
        size = 0;
    }
}

// Library code goes, with what only it uses. What the rest needs and can't import stays.
static void choose_omitted(Applier *a) {
    Indices library = {0}, rest = {0};
    add_scraps(a);
    for (uint32_t i = 0; i < a->program->functions.count; i++)
        if ((a->omitted[i] |= a->matches.functions[i].is_library))
            VEC_PUSH(&a->arena, library, i);
    spread(a, library, true);
    for (uint32_t i = 0; i < a->program->functions.count; i++) {
        const Function *function = &a->program->functions.at[i];
        a->omitted[i] &= !function->is_main && !function->is_runtime &&
                         function->address != a->program->image->entry;
        if (!a->omitted[i])
            VEC_PUSH(&a->arena, rest, i);
    }
    spread(a, rest, false);
}

typedef struct {
    uint64_t address;
    bool is_omitted;
} Piece;

// A block's bytes run up to the next block's, and so take in its literals and padding.
static void omit_code(Applier *a, Image *image) {
    const Program *program = a->program;
    uint64_t bytes = ~(uint64_t)image->mode_bit;
    VEC(Piece) pieces = {0};
    VEC_EACH (stub, program->stubs)
        VEC_PUSH(&a->arena, pieces, (Piece){stub->address & bytes, false});
    for (int omitted = 0; omitted < 2; omitted++)
        VEC_EACH (function, program->functions)
            VEC_EACH (block, function->blocks)
                if (block->size && a->omitted[function - program->functions.at] == omitted)
                    VEC_PUSH(&a->arena, pieces, (Piece){block->address & bytes, omitted});
    SORTED_UNIQUE(pieces);
    VEC(ImageRange) ranges = {0};
    VEC_EACH (piece, pieces) {
        const ImageSection *section = image_section(image, piece->address);
        uint64_t end = section->address + section->size;
        end = piece + 1 < piece_end ? MIN(end, piece[1].address) : end;
        ImageRange *last = ranges.count ? &ranges.at[ranges.count - 1] : NULL;
        if (piece->is_omitted && last && last->address + last->size == piece->address)
            last->size = end - last->address;
        else if (piece->is_omitted)
            VEC_PUSH(&a->arena, ranges,
                     (ImageRange){.address = piece->address, .size = end - piece->address});
    }
    image_mark_imports(image, ranges.at, ranges.count);
}

static void add_symbols(Applier *a, Image *image, bool omits) {
    VEC(ImageSymbol) symbols = {0};
    VEC_EACH (function, a->program->functions) {
        uint32_t index = function - a->program->functions.at;
        const Signature *signature = a->matches.functions[index].signature;
        bool imported = a->omitted[index];
        bool has_name = signatures_is_named(function);
        if (signature && (imported ? is_importable(a, index) : !has_name))
            VEC_PUSH(&a->arena, symbols,
                     (ImageSymbol){.name = signature->names.at[0],
                                   .address = function->address,
                                   .size = imported ? 1 : signature->size,
                                   .kind = SYMBOL_FUNCTION,
                                   .imported = imported,
                                   .resolver = !imported && function_is_resolver(function)});
    }
    VEC_EACH (object, a->matches.objects) {
        object->imported = omits;
        if (omits || !image_symbol_at(image, object->address))
            VEC_PUSH(&a->arena, symbols, *object);
    }
    VEC_EACH (symbol, symbols)
        symbol->name = arena_printf(&image->arena, "%s", symbol->name);
    if (omits)
        omit_code(a, image);
    image_add_symbols(image, symbols.at, symbols.count);
}

Program *signatures_apply(const Signatures *signatures, Program *program, Image *image, bool omits,
                          unsigned jobs) {
    Applier a = {.program = program, .listing = listing_new(program, 1)};
    a.matches = signatures_match(signatures, program, &a.arena);
    a.omitted = ARENA_NEW(&a.arena, bool, program->functions.count);
    if (omits)
        choose_omitted(&a);
    add_symbols(&a, image, omits);
    Program *named = program_discover(image, jobs);
    VEC_EACH (function, named->functions) {
        const Function *before = program_function_at(program, function->address);
        Match match = before ? a.matches.functions[before - program->functions.at] : (Match){0};
        const LibraryEntry *entry = match.signature && match.signature->is_global
                                        ? library_find(named->types, match.signature->names.at[0])
                                        : NULL;
        function->is_library = match.is_library;
        function->library = entry && entry->type->kind == TYPE_FUNCTION ? entry : NULL;
    }
    listing_free(a.listing);
    program_free(program);
    arena_free(&a.arena);
    return named;
}
