// Applies a convention's rules to C types.
#include "arch/convention.h"

enum { MOST_FLOAT_MEMBERS = 4, DOUBLE = 8 };

static bool is_extended(const Convention *convention, const Type *type) {
    return type->kind == TYPE_FLOAT && type->size > DOUBLE && type->twin != TWIN_VECTOR &&
           convention->long_double_results.count;
}

// The kinds of scalar that overlap some bytes of a type.
typedef struct {
    bool has_others, has_extended, is_misaligned;
    uint32_t float_sizes; // a bit for each size
} Contents;

static void add_contents(const Convention *convention, Contents *contents, const Type *type,
                         int64_t start, int64_t end) {
    if (start >= (int64_t)type->size || end <= 0)
        return;
    if (type->kind == TYPE_ARRAY) {
        add_contents(convention, contents, type->target, 0, (int64_t)type->target->size);
    } else if (type->kind == TYPE_STRUCT) {
        for (const TypeField *field = type->fields; field < type->fields + type->count; field++) {
            int64_t offset = (int64_t)field->offset;
            contents->is_misaligned |= field->offset % field->type->align != 0;
            add_contents(convention, contents, field->type, start - offset, end - offset);
        }
    } else if (type->kind == TYPE_FLOAT) {
        contents->float_sizes |= type->size;
        contents->has_extended |= is_extended(convention, type);
    } else {
        contents->has_others = true;
    }
}

static Contents contents_of(const Convention *convention, const Type *type, uint64_t start,
                            uint64_t size) {
    Contents contents = {0};
    add_contents(convention, &contents, type, (int64_t)start, (int64_t)(start + size));
    return contents;
}

// The size of each float if the value goes wholly in float registers, one float in each; else 0.
static unsigned float_member(const Passer *passer, const Type *type) {
    const Convention *convention = passer->convention;
    if (!convention->float_arguments.count || is_extended(convention, type) ||
        (passer->variadic && convention->unnamed == UNNAMED_AS_INTEGERS))
        return 0;
    if (type->kind == TYPE_FLOAT)
        return type->size;
    if (type->kind != TYPE_STRUCT || convention->structs != STRUCTS_OF_FLOATS)
        return 0;
    Contents contents = contents_of(convention, type, 0, type->size);
    unsigned size = contents.float_sizes;
    bool uniform = size && !(size & (size - 1)) && !contents.has_others;
    return uniform && type->size <= (uint64_t)MOST_FLOAT_MEMBERS * size ? size : 0;
}

static void add(PassedValue *value, uint64_t offset, uint64_t size, unsigned reg, bool is_float) {
    value->at[value->count++] = (PassedPiece){offset, size, reg, is_float, 0};
}

// Takes the lowest free run of float registers. False if there is none.
static bool take_floats(const Convention *convention, const RegisterList *list, uint32_t *used,
                        PassedValue *value, uint64_t size, unsigned member) {
    unsigned piece = MIN(member, convention->float_size), pieces = member / piece;
    // The upper half of a vector register is not in the list.
    unsigned step = convention->float_size < DOUBLE ? pieces : 1, needed = size / member * step;
    for (unsigned first = 0; first + needed <= list->count; first += step) {
        uint32_t run = ((1U << needed) - 1) << first;
        if (*used & run)
            continue;
        *used |= run;
        for (unsigned i = 0; i < size / piece; i++)
            add(value, (uint64_t)i * piece, piece, list->at[first + i / pieces * step] + i % pieces,
                true);
        return true;
    }
    return false;
}

// Takes a register for each word. False if there are too few.
static bool take_words(Passer *passer, const RegisterList *ints, const RegisterList *floats,
                       PassedValue *value, const Type *type) {
    const Convention *convention = passer->convention;
    Passer after = *passer;
    for (uint64_t offset = 0; offset < type->size; offset += passer->word) {
        uint64_t size = MIN(type->size - offset, passer->word);
        bool is_float = convention->structs == STRUCTS_BY_WORD &&
                        !contents_of(convention, type, offset, size).has_others;
        unsigned next = is_float ? (unsigned)__builtin_popcount(after.floats) : after.ints;
        if (next >= (is_float ? floats : ints)->count) {
            value->count = 0;
            return false;
        }
        add(value, offset, size, (is_float ? floats : ints)->at[next], is_float);
        after.floats |= (uint32_t)is_float << next;
        after.ints += !is_float;
    }
    *passer = after;
    return true;
}

static bool fits(const Passer *passer, const Type *type, unsigned largest) {
    const Convention *convention = passer->convention;
    Contents contents = contents_of(convention, type, 0, type->size);
    if (type->kind != TYPE_STRUCT)
        return !contents.has_extended && (type->size <= largest || !convention->shares_positions);
    return type->size <= largest && !(convention->powers_of_two && type->size & (type->size - 1)) &&
           !(convention->structs == STRUCTS_BY_WORD &&
             (contents.has_extended || contents.is_misaligned));
}

static void take_stack(Passer *passer, PassedValue *value, const Type *type, bool packed) {
    const Convention *convention = passer->convention;
    uint32_t offset = value->count * passer->word, unit = packed ? type->align : passer->word;
    uint32_t align = convention->registers_optional || offset ? unit : MAX(type->align, unit);
    uint32_t start = (passer->stack_bytes + align - 1) / align * align;
    add(value, offset, type->size - offset, ARCH_NO_REGISTER, type->kind == TYPE_FLOAT);
    value->at[value->count - 1].stack = start;
    passer->stack_bytes = start + (type->size - offset + unit - 1) / unit * unit;
}

static bool take_ints(Passer *passer, PassedValue *value, const Type *type) {
    const Convention *convention = passer->convention;
    const RegisterList *ints = &convention->int_arguments;
    passer->ints += convention->aligns_pairs && type->align > passer->word && passer->ints % 2;
    bool small = fits(passer, type, convention->largest_argument);
    if (small && take_words(passer, ints, &convention->float_arguments, value, type))
        return true;
    while (convention->splits && !passer->stack_bytes && passer->ints < ints->count)
        add(value, (uint64_t)value->count * passer->word, passer->word, ints->at[passer->ints++],
            false);
    passer->ints = convention->closes_registers ? ints->count : passer->ints;
    return false;
}

// `regparm` counts up the list, and takes whatever has no floats. `fastcall` counts down it, and
// takes only scalars of one word.
static bool take_optional(Passer *passer, PassedValue *value, const Type *type) {
    const RegisterList *ints = &passer->convention->int_arguments;
    TypeCall call = passer->call;
    unsigned words = (type->size + passer->word - 1) / passer->word, first = passer->ints;
    if (passer->variadic || type->kind == TYPE_FLOAT)
        return false;
    passer->ints = MIN(first + words, call.registers);
    if (first + words > call.registers ||
        (call.is_fast && (words > 1 || type->kind == TYPE_STRUCT)))
        return false;
    for (unsigned i = 0; i < words; i++)
        add(value, (uint64_t)i * passer->word,
            MIN(type->size - (uint64_t)i * passer->word, passer->word),
            ints->at[call.is_fast ? ints->count - 1 - first : first + i], false);
    return true;
}

static PassedValue pass_address(Passer *passer, bool unnamed) {
    Type address = {.kind = TYPE_POINTER, .size = passer->word, .align = passer->word};
    PassedValue value = passer_argument(passer, &address, unnamed);
    value.by_reference = true;
    return value;
}

PassedValue passer_argument(Passer *passer, const Type *type, bool unnamed) {
    const Convention *convention = passer->convention;
    PassedValue value = {0};
    unsigned member = float_member(passer, type);
    if (!type->size)
        return value;
    if (!member && convention->by_reference && !fits(passer, type, convention->largest_argument))
        return pass_address(passer, unnamed);
    if (convention->registers_optional && take_optional(passer, &value, type))
        return value;
    if (convention->registers_optional || (unnamed && convention->unnamed == UNNAMED_ON_STACK)) {
        take_stack(passer, &value, type, false);
        return value;
    }
    bool as_floats = member && !(unnamed && convention->unnamed == UNNAMED_TWICE);
    bool placed = as_floats ? take_floats(convention, &convention->float_arguments, &passer->floats,
                                          &value, type->size, member)
                            : take_ints(passer, &value, type);
    if (!placed && as_floats && convention->closes_registers)
        passer->floats = UINT32_MAX;
    if (convention->shares_positions) {
        passer->ints += placed && as_floats;
        passer->floats = (1U << passer->ints) - 1;
    }
    if (!placed)
        take_stack(passer, &value, type,
                   convention->packs_stack && (member || type->kind != TYPE_STRUCT));
    return value;
}

PassedValue passer_result(Passer *passer, const Type *type) {
    const Convention *convention = passer->convention;
    PassedValue value = {0};
    Passer results = {.convention = convention, .word = passer->word, .variadic = passer->variadic};
    unsigned member = float_member(passer, type);
    const Type *only = type;
    while (convention->structs == STRUCTS_BY_WORD && only->kind == TYPE_STRUCT && only->count == 1)
        only = only->fields[0].type;
    bool widened = type->kind == TYPE_FLOAT && !convention->float_results.count;
    if (convention->long_double_results.count && !convention->shares_positions &&
        (widened || is_extended(convention, only))) {
        add(&value, 0, type->size, convention->long_double_results.at[0], true);
    } else if (member) {
        take_floats(convention, &convention->float_results, &results.floats, &value, type->size,
                    member);
    } else if (type->size && fits(passer, type, convention->largest_result)) {
        take_words(&results, &convention->int_results, &convention->float_results, &value, type);
    } else if (type->size && convention->result_address != ARCH_NO_REGISTER) {
        add(&value, 0, passer->word, convention->result_address, false);
        value.by_reference = true;
    } else if (type->size) {
        value = pass_address(passer, false);
    }
    return value;
}
