// Decodes one Arm or Thumb instruction: where it goes, what it writes, and what it names.
#include "arch/arm/lift.h"

// What is known to be code, though it has no lifting.
static const Encoding unlifted[] = {
    A32("1111 001. .... .... .... .... .... ....", NULL), // vectors
    A32("cccc 110. .... .... .... .... .... ....", NULL), // coprocessors
    A32("cccc 1110 .... .... .... .... .... ....", NULL),
    A32("1111 110. .... .... .... 1... .... ....", NULL),
    A32("1111 1110 .... .... .... 1... .... ....", NULL),
    A32("1111 0001 0000 .... 0000 00.. .... ....", NULL), // changes of mode
    {0},
};

static const Encoding *const tables[] = {
    arm_control,  arm_memory,  arm_media,        arm_integers, aarch_floats, aarch_structures,
    aarch_crypto, aarch_moves, aarch_arithmetic, unlifted,     NULL};
static Decoder arm = {.set = SET_A32, .tables = tables},
               thumb = {.set = SET_THUMB, .tables = tables};

// Thumb's instructions for coprocessors and vectors are Arm's, but for their first byte.
static Decoder *thumb_decoder(uint32_t *word) {
    uint32_t first = *word >> 24, rest = *word & 0xffffff;
    if ((first & 0xef) == 0xef)
        *word = (0xf2 | (first >> 4 & 1)) << 24 | rest;
    else if (first == 0xf9 && !(rest & 1 << 20))
        *word = 0xf4000000 | rest;
    else if ((first & 0xec) != 0xec)
        return &thumb;
    return &arm;
}

bool arm_read(const Image *image, uint64_t address, Aarch *c) {
    *c = (Aarch){.image = image, .address = address, .set = address & 1 ? SET_THUMB : SET_A32};
    size_t available = 0;
    const uint8_t *bytes = image_bytes(image, start_of(c), &available);
    if (available < 2)
        return false;
    uint32_t first = bytes[0] | bytes[1] << 8;
    c->length = c->set == SET_THUMB && first < 0xe800 ? 2 : 4;
    if (available < c->length)
        return false;
    uint32_t second = c->length == 4 ? bytes[2] | bytes[3] << 8 : 0;
    c->word = c->set == SET_THUMB ? first << 16 | second : second << 16 | first;
    Decoder *decoder = c->set == SET_THUMB ? thumb_decoder(&c->word) : &arm;
    c->form = decoder_find(decoder, c->word);
    return c->form;
}

// With an op, the branch changes between Arm and Thumb.
static uint64_t target_of(const Aarch *c) {
    int64_t distance = row_flow(c) == FLOW_BRANCH ? field(c, 't') : signed_field(c, 't');
    if (c->set == SET_A32)
        return (uint32_t)(pc_of(c) + distance * 4 + field(c, 'H') * 2 + row_op(c));
    distance *= row_op(c) ? 4 : 2;
    if (has(c, 'T'))
        distance ^= (~field(c, 'T') & 3) << 22;
    if (has(c, 'K'))
        distance = (distance & ~(3 << 18)) | field(c, 'K') << 18 | field(c, 'L') << 19;
    return (uint32_t)(row_op(c) ? (pc_of(c) & ~3ULL) + distance : pc_of(c) + distance + 1);
}

static bool follows(const Aarch *c, unsigned distance, unsigned size, uint32_t mask,
                    uint32_t bits) {
    uint64_t before = 0;
    return image_read(c->image, start_of(c) - distance, size, &before) && (before & mask) == bits;
}

// Older Thumb code can't pop into the pc: it pops one register, may free its arguments, and jumps.
static bool jumps_to_popped(const Aarch *c) {
    unsigned pop = 0xbc00 | 1 << field(c, 'm');
    return c->set == SET_THUMB && field(c, 'm') < 8 &&
           follows(c, follows(c, 2, 2, 0xff80, 0xb000) ? 4 : 2, 2, 0xffff, pop);
}

// Of an instruction that writes the pc.
static Flow computed_flow(const Aarch *c) {
    enum { MOV_LR_PC = 0x01a0e00f };
    if (c->set == SET_A32 && follows(c, 4, 4, UINT32_MAX, (c->word & 0xf0000000) | MOV_LR_PC))
        return FLOW_CALL;
    bool returns = option(c, LOADS_LIST) ? base_of(c) == ARM_SP || arm_list(c) >> ARM_SP & 1
                   : option(c, IS_LOAD)  ? base_of(c) == ARM_SP && arm_writes_back(c)
                   : option(c, IS_MOVE)
                       ? field(c, 'm') == ARM_LR || jumps_to_popped(c)
                       : field(c, 's') && base_of(c) == ARM_LR; // from an exception
    return returns ? FLOW_RETURN : FLOW_JUMP;
}

// A bit for each general register, and for the pc.
static unsigned general_writes(const Aarch *c) {
    unsigned writes = option(c, LOADS_LIST) ? arm_list(c) : option(c, TO_R0);
    if (has(c, 'd') || option(c, TO_SP))
        writes |= (option(c, IN_ROW) ? 3 : 1) << destination_of(c);
    writes |= has(c, 'e') << field(c, 'e');
    return writes | (option(c, HAS_EFFECT) && arm_writes_back(c) ? 1 << base_of(c) : 0);
}

void arm_outline(const Aarch *c, Instruction *out) {
    unsigned general = general_writes(c);
    *out = (Instruction){.length = c->length, .flow = row_flow(c)};
    // Zeros fill gaps too, though in Thumb they are a move that sets the flags.
    out->padding = option(c, PADS) || !c->word;
    if (has(c, 't')) {
        out->target = target_of(c);
    } else if (out->flow == FLOW_JUMP && option(c, IS_MOVE) && field(c, 'm') == PC) {
        out->target = pc_of(c) & ~3ULL;
    } else {
        if (out->flow == FLOW_JUMP || (general >> PC & 1 && option(c, MAY_JUMP | LOADS_LIST)))
            out->flow = computed_flow(c);
        out->indirect = out->flow == FLOW_JUMP || out->flow == FLOW_CALL;
    }
    out->writes = general & low_ones(PC);
    out->writes |= out->flow == FLOW_CALL ? register_bit(ARM_LR) : 0;
    out->writes |= sets_flags(c) ? register_bit(ARM_FLAGS) : 0;
    out->writes |= has(c, 'v') ? aarch_vector_writes(c) : 0;
    out->writes |= option(c, LOADS_FLOATS) ? arm_float_list(c) : 0;
    out->writes |= option(c, TO_STATUS) ? register_bit(ARM_FLOAT_FLAGS) : 0;
    out->writes |= option(c, LANE_FLAGS) ? register_bit(ARM_LANE_FLAGS) : 0;
    out->writes |= option(c, RESERVES) ? register_bit(ARM_EXCLUSIVE) : 0;
}

// A number on its way to becoming an address.
typedef struct {
    const Image *image;
    unsigned reg;
    uint32_t value;
    uint64_t field; // where its last part lies, or 0 while it has only its low half
    bool is_found;
    ReferenceKind kind;
} Number;

static bool complete_number(void *context, uint64_t address, Instruction *outline) {
    Number *number = context;
    Aarch c;
    if (!arm_read(number->image, address, &c))
        return false;
    arm_outline(&c, outline);
    if (outline->flow == FLOW_JUMP && field_or(&c, 'c', CONDITION_ALWAYS) != CONDITION_ALWAYS)
        outline->flow = FLOW_BRANCH;
    if (!number->field && option(&c, IS_WIDE_MOVE) && row_op(&c) && field(&c, 'd') == number->reg) {
        number->value |= arm_immediate(&c) << 16;
        number->field = start_of(&c);
        outline->writes = 0;
    }
    if (!option(&c, IS_SUM | IS_LOAD) || !has(&c, 'm'))
        return true;
    unsigned a = base_of(&c), b = field(&c, 'm');
    number->is_found = MIN(a, b) == number->reg && MAX(a, b) == PC;
    if (number->is_found) {
        number->value += pc_of(&c);
        number->kind = option(&c, IS_LOAD) ? REFERENCE_READ : REFERENCE_ADDRESS;
    }
    return !number->is_found;
}

// Follows a literal, or the low half that movw gives, to where it is added to the pc.
static Number follow_number(const Aarch *c, uint32_t value, uint64_t field_address) {
    Number number = {c->image, field(c, 'd'), value, field_address, false, REFERENCE_ADDRESS};
    if (number.reg != PC)
        aarch_follow(start_of(c) + c->length + (c->set == SET_THUMB), number.reg,
                     arm_soft_float.clobbered, complete_number, &number);
    return number;
}

bool arm_loads_offset(const Aarch *c, uint64_t literal) {
    return follow_number(c, 0, literal).is_found;
}

static void name_number(const Aarch *c, uint32_t value, uint64_t field_address, Instruction *out) {
    Number number = follow_number(c, value, field_address);
    if (number.is_found || (number.field && image_is_address(c->image, number.field, number.value)))
        add_reference(out, number.value, number.kind);
}

// A linker's stub adds to the pc in ip, in a few steps, and jumps through that.
static void name_slot(const Aarch *jump, Instruction *out) {
    uint32_t slot = arm_offset(jump);
    Aarch c;
    for (unsigned back = 4; back <= 12 && arm_read(jump->image, start_of(jump) - back, &c);
         back += 4) {
        if (!option(&c, IS_SUM) || row_op(&c) != OP_ADD || !has(&c, 'I') ||
            field(&c, 'd') != ARM_IP)
            return;
        slot += arm_immediate(&c);
        if (base_of(&c) == PC)
            add_reference(out, (uint32_t)(slot + pc_of(&c)), REFERENCE_READ);
        if (base_of(&c) != ARM_IP)
            return;
    }
}

static void name_addresses(const Aarch *c, Instruction *out) {
    uint64_t pool = pc_of(c) & ~3ULL, word = 0;
    if (option(c, IS_WIDE_MOVE) && !row_op(c)) {
        name_number(c, arm_immediate(c), 0, out);
    } else if (!option(c, IS_LOAD | IS_SUM) || has(c, 'm')) {
        return;
    } else if (base_of(c) == PC && option(c, IS_SUM)) {
        add_reference(out, row_op(c) == OP_ADD ? pool + arm_immediate(c) : pool - arm_immediate(c),
                      REFERENCE_ADDRESS);
    } else if (base_of(c) == PC) {
        pool += arm_offset(c);
        add_reference(out, pool, REFERENCE_READ);
        if (has(c, 'd') && image_read(c->image, pool, 4, &word))
            name_number(c, word, pool, out);
    } else if (out->indirect && c->set == SET_A32 && base_of(c) == ARM_IP) {
        name_slot(c, out);
    }
}

// Takes apart what arch_within joined.
static bool plan_within(const Image *image, uint64_t address, Planned *plan) {
    return arm_plan(image, address & low_ones(56), address >> 56, plan);
}

bool arm_decode(const Image *image, uint64_t address, Instruction *instruction) {
    Planned plan;
    if (!plan_within(image, address, &plan))
        return false;
    *instruction = plan.outline;
    if (plan.role != ROLE_GUARD)
        name_addresses(&plan.c, instruction);
    return true;
}

void arm_format(const Image *image, uint64_t address, GString *out) {
    Planned plan;
    if (!plan_within(image, address, &plan)) {
        g_string_append(out, "(bad)");
        return;
    }
    // A member of a block is shown as the only one of another.
    const Aarch *c = &plan.c;
    size_t available = 0, before = c->in_block ? 2 : 0;
    uint8_t bytes[6] = {plan.condition << 4 | 8, 0xbf};
    memcpy(bytes + before, image_bytes(image, start_of(c), &available), c->length);
    aarch_format(c->set, bytes, before + c->length, c->length, start_of(c), out);
}

unsigned arm_lift(Lifter *lifter, uint64_t address) {
    Planned plan;
    lifter->read = lifter->written = 0;
    lifter->operand = 0;
    if (arm_plan(lifter->f->image, address, lifter->context, &plan) &&
        plan.c.form->encoding->lift) {
        plan.c.lifter = lifter;
        plan.c.f = lifter->f;
        lifter->flow = plan.outline.flow;
        lifter->context = plan.outline.context;
        arm_run(&plan);
        if (!plan.c.failed)
            return plan.outline.length;
    }
    lifter->unsupported = aarch_mnemonic(arm_format, lifter->f->image, address);
    return 0;
}
