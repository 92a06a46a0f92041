// Finds the forms of instructions by walking the opcode maps, and makes random ones of a form.
#include "samples.h"

static const char *const prefix_choices[] = {"",         "\x66",     "\xf3", "\xf2",
                                             "\x66\xf3", "\x66\xf2", "\xf0", "\x66\xf0"};
static const char *const escapes[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};
enum { REX = 0x40, VEX = 0xc4, REGISTERS = 0xc0, WITH_INDEX = 4 };

static uint64_t random_state;

void random_seed(uint64_t seed) {
    random_state = seed;
}

// SplitMix64, as GLib's generator would take much of the test's time.
uint64_t random_bits(void) {
    uint64_t z = random_state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

bool sample_decode(Sample *sample) {
    if (!x86_decode_fully(sample->word, sample->bytes, sizeof sample->bytes, &sample->info,
                          sample->operands))
        return false;
    // Zydis 4.0 sees a base where the processor has none, and misses the displacement.
    for (unsigned i = 0; i < sample->info.operand_count_visible; i++) {
        ZydisDecodedOperandMem *memory = &sample->operands[i].mem;
        if (sample->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            memory->base == ZYDIS_REGISTER_R13D && sample->info.raw.modrm.mod == 0) {
            memory->base = ZYDIS_REGISTER_NONE;
            memory->disp.has_displacement = true;
            memory->disp.value = sample->info.raw.disp.value;
        }
    }
    return true;
}

static uint64_t key_of(const Sample *sample) {
    const ZydisDecodedInstruction *info = &sample->info;
    uint64_t key = info->attributes & (ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_REP |
                                       ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    key = key * 31 + (info->mnemonic << 16 | info->opcode_map << 8 | info->opcode);
    for (unsigned i = 0; i < info->operand_count; i++) {
        const ZydisDecodedOperand *operand = &sample->operands[i];
        // The size of the others depends on the size of addresses.
        if (i < info->operand_count_visible || operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            key = key * 1000003 + (operand->type << 16 | operand->size);
        if (i < info->operand_count_visible && operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            key = key * 31 + ZydisRegisterGetClass(operand->reg.value);
    }
    return key;
}

// Writes the form's bytes from `at`, over whatever will serve as displacement and immediate.
// `extras` holds the high bits of register numbers, and says whether to have an empty REX.
static bool encode(const Form *form, unsigned at, unsigned extras, Sample *sample) {
    uint8_t *next = sample->bytes + at;
    sample->word = form->word;
    if (form->vex) {
        *next++ = VEX;
        *next++ = (~extras & 7) << 5 | form->map;
        *next++ = form->wide << 7 | (~extras >> 4 & 15) << 3 | form->is_256 << 2 | form->prefixes;
    } else {
        next = (uint8_t *)g_stpcpy((char *)next, prefix_choices[form->prefixes]);
        if (form->wide || extras & 8)
            *next++ = REX | form->wide << 3 | (extras & 7);
        next = (uint8_t *)g_stpcpy((char *)next, escapes[form->map]);
    }
    *next++ = form->opcode;
    uint8_t other = *next;
    *next = form->modrm;
    if (!sample_decode(sample))
        return false;
    if (!(sample->info.attributes & ZYDIS_ATTRIB_HAS_MODRM)) {
        *next = other;
        sample_decode(sample);
    }
    return true;
}

static bool is_wanted(const Form *form, const ZydisDecodedInstruction *info) {
    // Otherwise the opcode was a prefix or an escape.
    if (info->opcode != form->opcode || info->opcode_map != form->map)
        return false;
    return info->encoding ==
           (form->vex ? ZYDIS_INSTRUCTION_ENCODING_VEX : ZYDIS_INSTRUCTION_ENCODING_LEGACY);
}

static void add_forms(GArray *forms, GHashTable *seen, Form form) {
    for (unsigned modrm = 0; modrm < 256; modrm += modrm < REGISTERS || form.vex ? 8 : 1) {
        // A gather needs an index, and three different registers.
        Sample sample = {.bytes[5] = form.vex ? 0x10 : 0};
        form.modrm = form.vex && modrm < REGISTERS ? modrm | WITH_INDEX : modrm;
        modrm = modrm == 0x38 ? REGISTERS - 8 : modrm;
        if (!encode(&form, 0, 0, &sample) || !is_wanted(&form, &sample.info))
            continue;
        form.key = key_of(&sample);
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(form.key)))
            g_array_append_val(forms, form);
        if (!(sample.info.attributes & ZYDIS_ATTRIB_HAS_MODRM))
            return;
    }
}

GArray *forms_list(unsigned word) {
    GArray *forms = g_array_new(false, false, sizeof(Form));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned prefixes = 0; prefixes < G_N_ELEMENTS(prefix_choices); prefixes++)
        for (unsigned i = 0; i < 2 * 4 * 256; i++) {
            Form form = {.word = word,
                         .prefixes = prefixes,
                         .wide = i >> 10,
                         .map = i >> 8 & 3,
                         .opcode = i};
            if (word == 8 || !form.wide)
                add_forms(forms, seen, form);
            form.vex = true;
            for (unsigned length = 0; length < 2 && prefixes < 4 && form.map; length++) {
                form.is_256 = length;
                add_forms(forms, seen, form);
            }
        }
    return forms;
}

// Fields that the opcode depends on can't vary, so each keeps its value some of the time.
static uint8_t random_modrm(uint8_t modrm) {
    unsigned reg = random_below(4) ? random_below(8) : modrm >> 3 & 7;
    if (modrm < REGISTERS) {
        return random_below(3) << 6 | reg << 3 | (random_below(3) ? random_below(8) : WITH_INDEX);
    }
    unsigned rm = random_below(4) ? random_below(8) : random_below(2) ? reg : modrm & 7U;
    return REGISTERS | reg << 3 | rm;
}

void form_sample(const Form *form, Sample *sample) {
    static const uint8_t edges[] = {0, 0, 0xff, 0xff, 1, 0x80, 0x7f};
    for (;;) {
        unsigned style = random_below(4);
        uint8_t edge = edges[random_below(G_N_ELEMENTS(edges))];
        for (unsigned i = 0; i < 16; i++)
            sample->bytes[i] = style == 0 ? edge : random_below(style == 1 ? 34 : 256);
        bool prefixed = random_below(6) == 0;
        sample->bytes[0] = (uint8_t[]){PREFIX_ADDRESS_SIZE, PREFIX_FS, PREFIX_GS}[random_below(3)];
        Form varied = *form;
        varied.modrm = random_modrm(form->modrm);
        unsigned extras = random_below(3) ? random_below(256) & (form->word == 8 ? 0xff : 0x70) : 0;
        if (encode(&varied, prefixed, extras, sample) && key_of(sample) == form->key)
            return;
    }
}
