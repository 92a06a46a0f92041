#include "inspect/rules/code.h"

#include "arch/operands.h"
#include "base/sorted.h"
#include "inspect/summary.h"

enum { DEEPEST_POINTER = 4, LEAST_STACK_TEXT = 9, COOKIE_REACH = 0x40, LONGEST_NAME = 256 };

void matcher_add_symbol(Matcher *m, FeatureKind kind, const char *library, const char *name,
                        uint32_t ordinal, uint64_t address) {
    char text[LONGEST_NAME * 2];
    size_t start = 0;
    if (library && (ordinal || kind == FEATURE_IMPORT)) {
        const char *ending = strrchr(library, '.');
        size_t length = ending && strcasestr(".dll.drv.so", ending) ? (size_t)(ending - library)
                                                                    : strlen(library);
        for (; start < MIN(length, LONGEST_NAME - 16); start++)
            text[start] = g_ascii_tolower(library[start]);
        text[start++] = '.';
        g_snprintf(text + start, LONGEST_NAME, "#%u", ordinal);
        matcher_add(m, (FeatureKey){kind, .text = text}, address);
    }
    size_t length = name ? g_strlcpy(text + start, name, LONGEST_NAME) : 0;
    // CreateFileA and CreateFileW are also CreateFile.
    for (int pass = 0; pass < 2 && length > 1 && length < LONGEST_NAME; pass++) {
        matcher_add(m, (FeatureKey){kind, .text = text + start}, address);
        if (start && kind == FEATURE_IMPORT)
            matcher_add(m, (FeatureKey){kind, .text = text}, address);
        char *last = &text[start + length - 1];
        if (*last != 'A' && *last != 'W')
            break;
        *last = 0;
    }
}

typedef struct {
    Walker *walker;
    Matcher *m;
    const Program *program;
    const Function *function;
    const Summary *summary;
    OperandReader *read_operands;
    Addresses callees;
    unsigned stack_text; // in this block
    Arena *scratch;
} Visit;

static void add_trait(Matcher *m, const char *name, uint64_t address) {
    matcher_add(m, (FeatureKey){FEATURE_CHARACTERISTIC, .text = name}, address);
}

static void add_value(Matcher *m, FeatureKind kind, unsigned operand, uint64_t value, uint64_t at) {
    matcher_add(m, (FeatureKey){kind, .number = value}, at);
    matcher_add(m, (FeatureKey){kind, operand + 1, .number = value}, at);
}

// A PE file's own functions are not its API, whatever they are named.
static void add_call(Visit *v, uint64_t target, uint64_t at) {
    const Image *image = v->program->image;
    const ImageSymbol *symbol = image_symbol_at(image, target);
    const char *known = summary_callee(v->program, target);
    if (symbol && (symbol->imported || image->format != IMAGE_PE))
        matcher_add_symbol(v->m, FEATURE_API, symbol->library, symbol->name, symbol->ordinal, at);
    else if (known)
        matcher_add_symbol(v->m, FEATURE_API, NULL, known, 0, at);
}

typedef struct {
    uint64_t address;
    VEC(Hit) hits;
    const char *text;
    Arena *arena;
} Data;

static void take_text(void *context, const Feature *feature) {
    Data *data = context;
    VEC_PUSH(data->arena, data->hits, (Hit){0, feature, data->text});
}

static void read_data(const Visit *v, Data *data) {
    const Image *image = v->program->image;
    uint64_t address = data->address;
    for (unsigned depth = 0; depth < DEEPEST_POINTER; depth++) {
        if ((data->text = summary_text_at(image, address, data->arena))) {
            rules_match_text(v->m->set, data->text, false, take_text, data);
            return;
        }
        size_t size = 0;
        const uint8_t *bytes = image_bytes(image, address, &size);
        if (!bytes || !size)
            return;
        VEC_EACH (feature, v->m->set->by_first_byte[*bytes]) {
            Reader wanted = (*feature)->bytes;
            if (reader_left(&wanted) <= size && memcmp(bytes, wanted.at, reader_left(&wanted)) == 0)
                take_text(data, *feature);
        }
        if (!image_read(image, address, image->pointer_size, &address) || !address)
            return;
    }
}

static void add_data(Visit *v, uint64_t address, uint64_t at) {
    Data *data = g_hash_table_lookup(v->walker->data, &address);
    if (!data) {
        data = ARENA_NEW(v->m->arena, Data, 1);
        *data = (Data){address, .arena = v->m->arena};
        read_data(v, data);
        g_hash_table_add(v->walker->data, data);
    }
    VEC_EACH (hit, data->hits)
        VEC_PUSH(v->m->arena, v->m->hits, (Hit){at, hit->feature, hit->text});
}

// Compilers mix the stack's cookie near a function's start and its returns.
static bool may_be_cookie(const Visit *v, const CodeBlock *block, uint64_t at) {
    return (block == v->function->blocks.at && at - block->address < COOKIE_REACH) ||
           (block->exit == EXIT_RETURN && block->address + block->size - at < COOKIE_REACH);
}

static void add_operands(Visit *v, const CodeBlock *block, uint64_t at) {
    Matcher *m = v->m;
    Operands operands;
    if (!v->read_operands(v->program->image, at, &operands))
        return;
    matcher_add(m, (FeatureKey){FEATURE_MNEMONIC, .text = operands.mnemonic}, at);
    for (const OperandValue *value = operands.values; value < operands.values + operands.count;
         value++)
        add_value(m, value->is_offset ? FEATURE_OFFSET : FEATURE_NUMBER, value->operand,
                  value->value, at);
    v->stack_text += operands.stack_text;
    if (operands.segment)
        add_trait(m, arena_printf(v->scratch, "%s access", operands.segment), at);
    if (operands.traits & TRAIT_XOR_REGISTER ||
        (operands.traits & TRAIT_XOR && !may_be_cookie(v, block, at)))
        add_trait(m, "nzxor", at);
    if (operands.traits & TRAIT_COMPUTED_CALL)
        add_trait(m, "indirect call", at);
    if (operands.traits & TRAIT_CALL_NEXT)
        add_trait(m, "call $+5", at);
    if (operands.traits & TRAIT_PROCESS_BLOCK)
        add_trait(m, "peb access", at);
}

static void add_mnemonic(Visit *v, uint64_t within, uint64_t at) {
    g_autoptr(GString) text = g_string_new(NULL);
    v->program->arch->format(v->program->image, within, text);
    text->str[strcspn(text->str, " .")] = 0;
    matcher_add(v->m, (FeatureKey){FEATURE_MNEMONIC, .text = text->str}, at);
}

// The first of the function's facts at or after an address.
static const Fact *facts_from(const Visit *v, uint64_t address) {
    const Fact *low = v->summary->facts.at;
    for (uint32_t count = v->summary->facts.count; count; count /= 2) {
        if (low[count / 2].site < (int64_t)(address - v->function->address)) {
            low += count / 2 + 1;
            count--;
        }
    }
    return low;
}

static void add_fact(Visit *v, const Fact *fact, uint64_t at) {
    if (fact->kind == FACT_CALL)
        add_call(v, fact->value, at);
    else if (fact->kind == FACT_ADDRESS)
        add_data(v, fact->value, at);
    else if (fact->kind == FACT_XOR)
        add_trait(v->m, "nzxor", at);
    else if (!v->read_operands)
        add_value(v->m, fact->kind == FACT_OFFSET ? FEATURE_OFFSET : FEATURE_NUMBER, 1, fact->value,
                  at);
}

static void add_transfer(Visit *v, const Instruction *instruction, uint64_t at) {
    const Image *image = v->program->image;
    uint64_t target = program_target(v->program, instruction);
    bool is_call = instruction->flow == FLOW_CALL;
    if (target && target != v->function->address && (is_call || instruction->flow == FLOW_JUMP))
        add_call(v, target, at);
    if (target && is_call)
        VEC_PUSH(v->scratch, v->callees, target);
    if (!target && is_call && !v->read_operands)
        add_trait(v->m, "indirect call", at);
    const ImageSection *to = target ? image_section(image, target) : NULL;
    if (to && to->kind != SECTION_IMPORTS && strcmp(to->name, image_section(image, at)->name) != 0)
        add_trait(v->m, "cross section flow", at);
}

static void read_block(Visit *v, const CodeBlock *block) {
    Matcher *m = v->m;
    uint32_t block_start = m->hits.count;
    const Fact *fact = facts_from(v, block->address);
    Instruction instruction = {.context = block->context};
    v->stack_text = 0;
    for (uint64_t at = block->address; at < block->address + block->size;
         at += instruction.length) {
        uint64_t within = arch_within(at, instruction.context);
        uint32_t start = m->hits.count;
        if (!program_decode(v->program, v->function, within, &instruction))
            break;
        if (v->read_operands)
            add_operands(v, block, at);
        else if (v->walker->wants_mnemonics)
            add_mnemonic(v, within, at);
        if (instruction.flow != FLOW_NEXT && instruction.flow != FLOW_RETURN)
            add_transfer(v, &instruction, at);
        for (unsigned i = 0; instruction.flow == FLOW_NEXT && i < instruction.reference_count; i++)
            add_data(v, instruction.references[i].address, at);
        for (; fact && fact < v->summary->facts.at + v->summary->facts.count &&
               fact->site <= (int64_t)(at - v->function->address);
             fact++)
            add_fact(v, fact, at);
        matcher_close(m, SCOPE_INSTRUCTION, start, at);
    }
    matcher_add(m, (FeatureKey){.kind = FEATURE_BLOCKS}, block->address);
    VEC_EACH (next, block->successors)
        if (block->exit == EXIT_BRANCH && &v->function->blocks.at[*next] == block)
            add_trait(m, "tight loop", block->address);
    for (uint32_t i = 0; !v->read_operands && i < v->summary->stack_texts.count; i++)
        if (v->summary->stack_texts.at[i].address - block->address < block->size)
            v->stack_text += strlen(v->summary->stack_texts.at[i].text);
    if (v->stack_text >= LEAST_STACK_TEXT)
        add_trait(m, "stack string", block->address);
    matcher_close(m, SCOPE_BLOCK, block_start, block->address);
}

// Of more than one block. Blocks that nothing leads to are taken away until only cycles are left.
static bool has_loop(const Function *function, Arena *arena) {
    uint32_t count = function->blocks.count, *entries = ARENA_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        VEC_EACH (next, function->blocks.at[i].successors)
            entries[*next] += *next != i;
    Indices taken = {0};
    if (count && !entries[0])
        VEC_PUSH(arena, taken, 0);
    for (uint32_t i = 0; i < taken.count; i++)
        VEC_EACH (next, function->blocks.at[taken.at[i]].successors)
            if (*next != taken.at[i] && !--entries[*next])
                VEC_PUSH(arena, taken, *next);
    return taken.count < count;
}

void walker_read(Walker *walker, uint32_t index, Arena *scratch) {
    const Program *program = walker->in->program;
    const Function *function = &program->functions.at[index];
    Matcher *m = &walker->matcher;
    Visit v = {walker,
               m,
               program,
               function,
               &walker->in->summaries[index],
               arch_operand_reader(program->arch),
               .scratch = scratch};
    m->function = function;
    m->hits.count = 0;
    VEC_EACH (block, function->blocks)
        if (block->size)
            read_block(&v, block);
    SORTED_UNIQUE(v.callees);
    VEC_EACH (callee, v.callees) {
        add_trait(m, "calls from", *callee);
        if (*callee == function->address)
            add_trait(m, "recursive call", *callee);
    }
    VEC_EACH (caller, function->callers)
        add_trait(m, "calls to", program->functions.at[*caller].address);
    if (has_loop(function, scratch))
        add_trait(m, "loop", function->address);
    matcher_close(m, SCOPE_FUNCTION, 0, function->address);
}
