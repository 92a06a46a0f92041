// Searches the code that no known function covers, trying it as one function after another.
#include "base/pool.h"
#include "image/code.h"
#include "program/discover/discovery.h"
#include "program/discover/values.h"

typedef VEC(ByteRange) ByteRanges;

typedef struct {
    uint64_t address, end; // of its bytes
    bool meets_data;       // at its end
    Addresses found;
} Gap;

typedef struct {
    Discovery *d;
    VEC(Gap) gaps;
    Addresses taken; // sorted
} GapSearch;

// The address of the code at this byte: in the mode that a pointer gives, or that it looks like.
static uint64_t code_at(const GapSearch *search, uint64_t byte) {
    const Image *image = search->d->image;
    if (!image->mode_bit || SORTED_FIND(search->taken, byte | image->mode_bit))
        return byte | image->mode_bit;
    return image_code_address(image, byte);
}

// Linkers fill gaps with one byte over and over. Among instructions of any length that is a zero,
// and only as far as an even address.
static bool is_fill(const Discovery *d, uint64_t byte) {
    enum { LLD_TRAP = 0xd4, ERASED = 0xff };
    unsigned unit = d->arch->code_alignment;
    uint64_t word;
    if (!image_read(d->image, byte, unit, &word))
        return false;
    if (unit == 1)
        return byte % 2 && !word;
    uint64_t ones = bits_mask(unit) / 0xff;
    return (!word || word == LLD_TRAP * ones || word == ERASED * ones) &&
           (!d->image->mode_bit || image_code_address(d->image, byte) != byte);
}

static bool is_padding(const Discovery *d, uint64_t address, Instruction *instruction) {
    return d->arch->decode(d->image, address, instruction) && instruction->padding;
}

static uint64_t skip_filler(const GapSearch *search, const ByteRanges *data, uint64_t byte,
                            uint64_t end) {
    const Discovery *d = search->d;
    unsigned unit = d->arch->code_alignment;
    Instruction instruction;
    for (byte += -byte % unit; byte < end; byte += -byte % unit) {
        uint32_t rank = SORTED_RANK(*data, byte);
        const ByteRange *literal = rank ? &data->at[rank - 1] : NULL;
        if (literal && byte - literal->address < literal->size)
            byte = literal->address + literal->size;
        else if (is_fill(d, byte))
            byte += unit;
        else if ((byte % 4 == 0 && is_padding(d, byte, &instruction)) ||
                 is_padding(d, code_at(search, byte), &instruction))
            byte += instruction.length;
        else
            break;
    }
    return byte;
}

// Data that reads as instructions runs on into whatever follows it, or into a literal.
static bool runs_on(const Routine *trial) {
    VEC_EACH (block, trial->function.blocks) {
        if (block->exit != EXIT_NEXT && block->exit != EXIT_BRANCH)
            continue;
        const CodeBlock *next =
            &trial->function.blocks.at[block->successors.at[block->successors.count - 1]];
        if (!next->size && next->address >= block->address + block->size &&
            next->address <= trial->end)
            return true;
    }
    return false;
}

// Hand-written code may be hard to follow, so less is asked of it if something points to it.
static bool is_function(const GapSearch *search, const Routine *trial) {
    const Discovery *d = search->d;
    const Function *function = &trial->function;
    if (trial->has_bad_bytes || trial->unbalanced || starts_strays(d, trial) ||
        (function->blocks.at[0].exit == EXIT_TRAP && function->size <= d->arch->code_alignment))
        return false;
    if (SORTED_FIND(search->taken, function->address))
        return !function->failure || trial->seeks_labels;
    // A function saves its return address before it calls.
    bool is_dead_call = d->arch->link_register != ARCH_NO_REGISTER &&
                        function->writes == register_bit(d->arch->link_register);
    return !function->failure && !is_dead_call && !(d->arch->code_alignment > 1 && runs_on(trial));
}

// A raw image has data in its gaps, and much data reads as instructions.
static bool is_doubtful(const GapSearch *search, const Routine *trial) {
    enum { TEXT_BYTES = 8 };
    const Discovery *d = search->d;
    size_t available, printable = 0;
    const uint8_t *bytes = image_bytes(d->image, map_byte(d, trial->function.address), &available);
    while (printable < MIN(available, TEXT_BYTES) && g_ascii_isprint(bytes[printable]))
        printable++;
    bool ends = trial->has_returns;
    VEC_EACH (transfer, trial->transfers) {
        if (transfer->target && !map_is_code(d, transfer->target))
            return true;
        ends |= transfer->callee && transfer->kind != EDGE_FALL && transfer->kind != EDGE_BRANCH;
    }
    VEC_EACH (block, trial->function.blocks)
        if (block->size ? routine_is_away(trial, block->address) : block->address == trial->end)
            return true;
    return printable == TEXT_BYTES || !ends;
}

// Nearly any bytes are x86 instructions, but many are of kinds that compilers never use. Code that
// does use what can't be lifted is aligned, or has a pointer to it.
static bool is_gibberish(const GapSearch *search, const Routine *trial, Arena *arena) {
    const Discovery *d = search->d;
    if (d->arch->code_alignment > 1 || map_is_aligned(d, trial->function.address) ||
        SORTED_FIND(search->taken, trial->function.address))
        return false;
    Values v;
    arena_reset(arena);
    values_start(&v, d->arch, d->image, arena);
    Instruction instruction;
    VEC_EACH (block, trial->function.blocks)
        for (uint64_t at = block->address;
             at < block->address + block->size && d->arch->decode(d->image, at, &instruction);
             at += instruction.length)
            if (!d->arch->lift(&v.lifter, at))
                return true;
    return false;
}

// Once x86 code has turned to data, a few bytes that end in a return are no sign of a function.
static bool ends_data(const GapSearch *search, const Routine *trial) {
    enum { LEAST_SIZE = 12 };
    const Discovery *d = search->d;
    VEC_EACH (transfer, trial->transfers)
        if (transfer->kind == EDGE_CALL && map_is_code(d, transfer->target))
            return true;
    return SORTED_FIND(search->taken, trial->function.address) ||
           (map_is_aligned(d, trial->function.address) && trial->function.size >= LEAST_SIZE);
}

// After data, only a pointer says where code starts again.
static uint64_t next_taken(const GapSearch *search, uint64_t byte, uint64_t end) {
    uint32_t next = SORTED_RANK(search->taken, byte | search->d->image->mode_bit);
    while (next < search->taken.count && search->taken.at[next] < end &&
           map_is_data(search->d, search->taken.at[next]))
        next++;
    return next < search->taken.count ? MIN(search->taken.at[next], end) : end;
}

// Where pointers are sure, one says better than a guess where a function starts.
static bool falls_into_taken(const GapSearch *search, const Routine *trial) {
    const CodeBlock *first = trial->function.blocks.at;
    return search->d->arch->code_alignment > 1 && !search->d->image->fixed &&
           !SORTED_FIND(search->taken, first->address) &&
           SORTED_RANK(search->taken, first->address) !=
               SORTED_RANK(search->taken, first->address + MAX(first->size, 1) - 1);
}

// A trial that began in data may have run on into a function.
static uint64_t start_within(const GapSearch *search, const Routine *trial, Arena *values) {
    const Discovery *d = search->d;
    uint64_t first = trial->function.address;
    for (uint64_t at = map_byte(d, first) + d->arch->code_alignment; at < map_byte(d, trial->reach);
         at += d->arch->code_alignment) {
        uint64_t address = code_at(search, at);
        if ((first & ~address & d->image->mode_bit) ||
            (!d->image->fixed && SORTED_FIND(search->taken, address) &&
             address < first + trial->function.blocks.at->size) ||
            literals_saves_link(d, address, values))
            return at;
    }
    return trial->reach;
}

static void search_gap(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const GapSearch *search = context;
    const Discovery *d = search->d;
    Worker *own = &d->workers[worker];
    Gap *gap = &search->gaps.at[index];
    ByteRanges data = {0};
    bool is_raw = d->image->format == IMAGE_RAW, in_data = false;
    for (uint64_t at = gap->address; (at = skip_filler(search, &data, at, gap->end)) < gap->end;) {
        Routine trial = {.function.address = code_at(search, at)};
        routine_trace(d, &trial, scratch, scratch, scratch, &own->values);
        if (trial.has_bad_bytes && d->image->mode_bit && trial.function.address == at) {
            trial = (Routine){.function.address = at | d->image->mode_bit};
            routine_trace(d, &trial, scratch, scratch, scratch, &own->values);
        }
        bool overlaps = (gap->meets_data && map_byte(d, trial.reach) > gap->end) ||
                        falls_into_taken(search, &trial);
        bool is_found = !overlaps && is_function(search, &trial) &&
                        !(is_raw && is_doubtful(search, &trial)) &&
                        (!in_data || ends_data(search, &trial));
        bool is_data =
            trial.has_bad_bytes || (is_found && is_gibberish(search, &trial, &own->values));
        is_found &= !is_data;
        in_data = !is_found && (in_data || is_data) && d->arch->code_alignment == 1;
        if (is_found)
            VEC_PUSH(&own->notes, gap->found, trial.function.address);
        else if (is_raw)
            trial.reach = next_taken(search, at, gap->end);
        else if (d->arch->code_alignment > 1)
            trial.reach = start_within(search, &trial, &own->values);
        data.count = is_found ? 0 : data.count;
        for (uint32_t i = 0; is_found && i < trial.data.count; i++)
            VEC_PUSH(&own->notes, data, trial.data.at[i]);
        at = MAX(map_byte(d, trial.reach), at + 1);
        arena_reset(scratch);
        // Its code may go on, at labels that are not known yet.
        if (is_found && trial.function.failure)
            return;
    }
}

static ByteRanges covered_code(const Discovery *d, Addresses *literals, Arena *arena) {
    enum { MAX_DEAD_BYTES = 4 };
    ByteRanges covered = {0};
    VEC_EACH (extent, d->extents)
        VEC_PUSH(arena, covered,
                 (ByteRange){map_byte(d, extent->address), extent->end - extent->address});
    VEC_EACH (literal, d->image->literals)
        VEC_PUSH(arena, covered, (ByteRange){literal->address, literal->size});
    VEC_EACH (stub, d->stub_code)
        VEC_PUSH(arena, covered, *stub);
    VEC_EACH (start, d->starts) {
        const Routine *routine = start->routine;
        if (!routine->bounded)
            VEC_PUSH(
                arena, covered,
                (ByteRange){map_byte(d, start->address), MAX(routine->reach - start->address, 1)});
        bool stops = false;
        VEC_EACH (block, routine->function.blocks) {
            stops |=
                block->exit == EXIT_NO_RETURN && block->address + block->size == routine->reach;
            if (block->size && routine_is_away(routine, block->address))
                VEC_PUSH(arena, covered, (ByteRange){map_byte(d, block->address), block->size});
        }
        VEC_EACH (data, routine->data) {
            // Dead code may lie between a function and its literals.
            uint64_t dead = data->address - map_byte(d, routine->reach);
            dead = dead <= MAX_DEAD_BYTES ||
                           (stops && data->address > routine->reach && data->address < routine->end)
                       ? dead
                       : 0;
            VEC_PUSH(arena, covered, (ByteRange){data->address - dead, data->size + dead});
            VEC_PUSH(arena, *literals, data->address);
        }
    }
    SORTED_SORT(*literals);
    SORTED_SORT(covered);
    return covered;
}

bool gaps_fill(Discovery *d) {
    Arena arena = {0};
    GapSearch search = {.d = d};
    search.taken = starts_list_taken(d, &arena);
    SORTED_UNIQUE(search.taken);
    Addresses literals = {0};
    ByteRanges covered = covered_code(d, &literals, &arena);
    uint32_t next = 0;
    VEC_EACH (section, d->image->sections) {
        if (section->kind != SECTION_CODE || !section->bytes)
            continue;
        uint64_t at = section->address;
        uint64_t end = at + section->size;
        for (; next < covered.count && covered.at[next].address < end; next++) {
            const ByteRange *range = &covered.at[next];
            if (at < range->address)
                VEC_PUSH(&arena, search.gaps,
                         (Gap){.address = at,
                               .end = range->address,
                               .meets_data = SORTED_FIND(literals, range->address)});
            at = MAX(at, range->address + range->size);
        }
        if (at < end)
            VEC_PUSH(&arena, search.gaps, (Gap){.address = at, .end = end});
    }
    pool_for(d->jobs, search.gaps.count, search_gap, &search);
    VEC_EACH (gap, search.gaps)
        VEC_EACH (found, gap->found)
            map_propose(d, *found, EVIDENCE_LAYOUT);
    arena_free(&arena);
    return map_commit(d);
}
