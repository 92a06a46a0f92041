// Data among the code. Compilers put it where no instruction runs on, which includes just after a
// call that they know not to return.
#include "program/discover/trace.h"

enum { NEAR = 4096 + 8, WORD = 4, WIDE = 8 };

static uint64_t size_of(const Arch *arch, RegisterSet registers) {
    uint64_t size = 0;
    for (unsigned reg = 0; registers; reg++, registers >>= 1)
        size += registers & 1 && reg != arch->flags ? arch->register_sizes[reg] : 0;
    return MAX(size, WORD);
}

// Code takes the address of a literal to read a wide number, or because it is a string.
static uint64_t size_at(const Image *image, uint64_t address) {
    const char *text = image_string(image, address);
    size_t length = 0;
    while (text && (g_ascii_isprint(text[length]) || g_ascii_isspace(text[length])))
        length++;
    return length && !text[length] ? (length + WORD) / WORD * WORD : WIDE;
}

void literals_note(Trace *t, uint64_t address, const Instruction *instruction) {
    const Discovery *d = t->d;
    for (unsigned i = 0; i < instruction->reference_count; i++) {
        Reference reference = instruction->references[i];
        bool is_near = d->arch->code_alignment > 1 && map_is_code(d, reference.address);
        if (is_near && reference.kind == REFERENCE_READ) {
            VEC_PUSH(t->arena, t->data,
                     (ByteRange){reference.address, size_of(d->arch, instruction->writes)});
            continue;
        }
        if (is_near && reference.address - address + NEAR < 2 * NEAR &&
            map_is_data(d, reference.address))
            VEC_PUSH(t->arena, t->maybe_data, reference.address);
        VEC_PUSH(t->arena, t->references, reference.address);
    }
}

static bool is_data(const Trace *t, uint64_t address) {
    uint64_t byte = map_byte(t->d, address), filler = 1;
    image_read(t->d->image, byte, address & t->d->image->mode_bit ? WORD / 2 : WORD, &filler);
    return SORTED_FIND(t->data, byte) || SORTED_FIND(t->d->image->literals, byte) ||
           (!filler && t->d->arch->code_alignment > 1);
}

static bool leads_to_data(const Trace *t, uint64_t address) {
    enum { MAX_PADDING = 16 };
    Instruction instruction;
    for (uint64_t at = address; !is_data(t, at); at += instruction.length)
        if (at - address >= MAX_PADDING || !t->d->arch->decode(t->d->image, at, &instruction) ||
            !instruction.padding)
            return false;
    return true;
}

bool literals_add_stops(Trace *t) {
    VEC_EACH (site, t->sites)
        if (site->table && map_is_code(t->d, site->table))
            VEC_PUSH(t->arena, t->data,
                     (ByteRange){site->table, (uint64_t)site->targets.count * site->entry_size});
    VEC_EACH (table, t->shared)
        if (map_is_code(t->d, table->address))
            VEC_PUSH(t->arena, t->data, *table);
    for (uint32_t i = 0; !t->routine->keeps_tables && i < t->maybe_data.count; i++)
        VEC_PUSH(t->arena, t->data,
                 (ByteRange){t->maybe_data.at[i], size_at(t->d->image, t->maybe_data.at[i])});
    SORTED_SORT(t->data);
    uint32_t known = t->stops.count;
    for (uint32_t i = 0; (t->data.count || t->d->image->literals.count) && i < t->steps.count;
         i++) {
        const Step *call = &t->steps.at[i];
        if (call->flow == FLOW_CALL && (call->exit == EXIT_NEXT || t->routine->has_bad_bytes) &&
            leads_to_data(t, call->address + call->length))
            VEC_PUSH(t->arena, t->stops, call->address);
    }
    SORTED_UNIQUE(t->stops);
    return t->stops.count > known;
}

bool literals_saves_link(const Discovery *d, uint64_t address, Arena *values) {
    Instruction instruction;
    if (d->arch->link_register == ARCH_NO_REGISTER ||
        !d->arch->decode(d->image, address, &instruction) || instruction.flow != FLOW_NEXT ||
        instruction.writes != register_bit(d->arch->stack_pointer))
        return false;
    Values v;
    arena_reset(values);
    values_start(&v, d->arch, d->image, values);
    values_run(&v, address);
    return v.lifter.read & register_bit(d->arch->link_register);
}

bool literals_starts_function(Trace *t, uint64_t address) {
    return t->d->arch->link_register != ARCH_NO_REGISTER && !t->routine->bounded &&
           literals_saves_link(t->d, trace_skip_padding(t, address, t->routine->end), t->values);
}
