// AArch64's registers, and the decoding and lifting of one instruction.
#include "arch/arm64/lift.h"

#define TEN(each, tens)                                                                            \
    each(tens##0), each(tens##1), each(tens##2), each(tens##3), each(tens##4), each(tens##5),      \
        each(tens##6), each(tens##7), each(tens##8), each(tens##9)
#define THIRTY(each) TEN(each, ), TEN(each, 1), TEN(each, 2)
#define GENERAL(number) "x" #number
#define HALVES(number) "v" #number, "v" #number "h"

// clang-format off
const char *const arm64_names[ARM64_REGISTER_COUNT] = {
    THIRTY(GENERAL), "x30", "sp", THIRTY(HALVES), HALVES(30), HALVES(31),
    "flags", "exclusive", "exclusiveh",
};

const uint8_t arm64_dwarf_registers[ARM64_DWARF_COUNT] = {
    THIRTY(), ARM64_LR, ARM64_SP, [32 ... 63] = ARCH_NO_REGISTER,
    THIRTY(ARM64_V), ARM64_V(30), ARM64_V(31),
};
// clang-format on

const uint8_t arm64_sizes[ARM64_REGISTER_COUNT] = {
    [ARM64_X0... ARM64_FLAGS - 1] = 8,
    [ARM64_FLAGS] = 1,
    [ARM64_EXCLUSIVE... ARM64_EXCLUSIVE + 1] = 8,
};

// What is known to be code, though it has no lifting.
static const Encoding unlifted[] = {
    A64("0... 111. ........ ........ ........", NULL), // vectors
    A64("1100 1110 ........ ........ ........", NULL), // newer cryptography
    A64("...0 010. ........ ........ ........", NULL), // scalable vectors
    A64("1101 010. ........ ........ ........", NULL), // the system's
    A64("0110 100. .0...... ........ ........", NULL), // more of memory tags, and the next two
    A64("1.01 0001 10...... ........ ...ddddd", NULL),
    A64("10.1 1010 110..... 00...... ...ddddd", NULL),
    {0},
};

static Decoder decoder = {
    .set = SET_A64,
    .tables = (const Encoding *const[]){arm64_integers, arm64_control, arm64_memory, aarch_floats,
                                        aarch_structures, aarch_crypto, aarch_moves,
                                        aarch_arithmetic, unlifted, NULL}};

static bool read_at(const Image *image, uint64_t address, Aarch *c) {
    size_t available = 0;
    const uint8_t *bytes = image_bytes(image, address, &available);
    if (available < 4 || address % 4)
        return false;
    *c = (Aarch){.image = image, .address = address, .length = 4};
    memcpy(&c->word, bytes, 4);
    c->word = GUINT32_FROM_LE(c->word);
    c->form = decoder_find(&decoder, c->word);
    return c->form;
}

static RegisterSet writes_of(const Aarch *c) {
    RegisterSet writes = has(c, 'e') ? register_bit(field(c, 'e')) : 0;
    if (has(c, 'd'))
        writes |= REGISTER_RANGE(field(c, 'd'), 1 + option(c, TWO_IN_ROW));
    bool flags = sets_flags(c);
    if (flags || !option(c, TO_SP))
        writes &= REGISTER_RANGE(ARM64_X0, ARM64_SP);
    writes |= flags ? register_bit(ARM64_FLAGS) : 0;
    writes |= field(c, 'w') ? register_bit(field(c, 'n')) : 0;
    writes |= has(c, 'v') ? aarch_vector_writes(c) : 0;
    writes |= has(c, 'f') ? REGISTER_RANGE(ARM64_V(field(c, 'f')), 2) : 0;
    writes |= option(c, RESERVES) ? REGISTER_RANGE(ARM64_EXCLUSIVE, 2) : 0;
    writes |= option(c, TO_X0) ? register_bit(ARM64_X0) : 0;
    return writes | (row_flow(c) == FLOW_CALL ? register_bit(ARM64_LR) : 0);
}

// Whether the instruction completes the address whose page the adrp gave; if so, names it.
static bool name_within(const Aarch *c, const Aarch *adrp, Instruction *out) {
    if (!option(c, ADDS_LOW) || field(c, 'n') != field(adrp, 'd') || field(c, 'o') || field(c, 'h'))
        return false;
    uint64_t page = arm64_relative(adrp);
    if (option(c, TO_SP))
        add_reference(out, page + field(c, 'i'), REFERENCE_ADDRESS);
    else
        add_reference(out, page + field(c, 'i') * arm64_access_size(c),
                      option(c, IS_LOAD) ? REFERENCE_READ : REFERENCE_WRITE);
    return true;
}

static Instruction outline_of(const Aarch *c) {
    Flow flow = row_flow(c);
    return (Instruction){
        .length = 4,
        .flow = flow,
        .indirect = (flow == FLOW_JUMP || flow == FLOW_CALL) && !has(c, 't'),
        .padding = option(c, PADS),
        .target = has(c, 't') ? c->address + signed_field(c, 't') * 4 : 0,
        .writes = writes_of(c),
    };
}

typedef struct {
    const Aarch *adrp;
    Instruction *out;
} Page;

static bool complete_page(void *context, uint64_t address, Instruction *outline) {
    const Page *page = context;
    Aarch c;
    if (!read_at(page->adrp->image, address, &c) || name_within(&c, page->adrp, page->out))
        return false;
    *outline = outline_of(&c);
    return true;
}

// A linker's stub is `adrp; ldr; br` through x16 and x17, perhaps with an add before the br.
static void name_slot(const Aarch *jump, Instruction *out) {
    Aarch load, page;
    unsigned reg = field(jump, 'n');
    if ((reg != 16 && reg != 17) || !read_at(jump->image, jump->address - 4, &load) ||
        (field(&load, 'd') != reg && option(&load, TO_SP) &&
         !read_at(jump->image, load.address - 4, &load)))
        return;
    if (option(&load, IS_LOAD) && field(&load, 'd') == reg &&
        read_at(jump->image, load.address - 4, &page) && option(&page, IS_PAGE))
        name_within(&load, &page, out);
}

bool arm64_decode(const Image *image, uint64_t address, Instruction *instruction) {
    Aarch c;
    if (!read_at(image, address, &c))
        return false;
    *instruction = outline_of(&c);
    if (option(&c, IS_PAGE))
        aarch_follow(address + 4, field(&c, 'd'), arm64_standard.clobbered, complete_page,
                     &(Page){&c, instruction});
    else if (has(&c, 'L'))
        add_reference(instruction, arm64_relative(&c), REFERENCE_ADDRESS);
    else if (has(&c, 'l') && !has(&c, 'n')) // among lanes, the letter marks a scalar
        aarch_name_literal(&c, arm64_relative(&c), arm64_access_size(&c), instruction);
    else if (instruction->indirect && instruction->flow == FLOW_JUMP)
        name_slot(&c, instruction);
    return true;
}

void arm64_format(const Image *image, uint64_t address, GString *out) {
    size_t available = 0;
    const uint8_t *bytes = image_bytes(image, address, &available);
    if (available < 4)
        g_string_append(out, "(bad)");
    else
        aarch_format(SET_A64, bytes, 4, 4, address, out);
}

void arm64_enter(G_GNUC_UNUSED Lifter *lifter) {}

unsigned arm64_lift(Lifter *lifter, uint64_t address) {
    Aarch c;
    lifter->read = lifter->written = 0;
    lifter->operand = 0;
    if (read_at(lifter->f->image, address, &c) && c.form->encoding->lift) {
        c.lifter = lifter;
        c.f = lifter->f;
        lifter->flow = row_flow(&c);
        c.form->encoding->lift(&c);
        if (!c.failed)
            return 4;
    }
    lifter->unsupported = aarch_mnemonic(arm64_format, lifter->f->image, address);
    return 0;
}
