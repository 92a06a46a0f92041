// Where the processor can't divide numbers of some size, compilers call functions of their own.
//
//     __divdi3(a, b)        a / b
#include "program/dividers.h"
#include "program/idioms.h"

enum { WORD = 4, MOST_WORDS = 4 };

typedef struct {
    const char *name;
    uint8_t size;
    IrOp op;
} Divider;

static const Divider dividers[] = {
    {"__divdi3", 8, IR_SDIV},
    {"__moddi3", 8, IR_SREM},
    {"__udivdi3", 8, IR_UDIV},
    {"__umoddi3", 8, IR_UREM},
    {"__divsi3", 4, IR_SDIV},
    {"__modsi3", 4, IR_SREM},
    {"__udivsi3", 4, IR_UDIV},
    {"__umodsi3", 4, IR_UREM},
    // These stay calls, or are found earlier: see arithmetic.h.
    {.name = "__aeabi_idiv"},
    {.name = "__aeabi_uidiv"},
    {.name = "__aeabi_idivmod"},
    {.name = "__aeabi_uidivmod"},
    {.name = "__aeabi_ldivmod"},
    {.name = "__aeabi_uldivmod"},
    {.name = "__divmoddi4"},
    {.name = "__udivmoddi4"},
    {.name = "__divti3"},
    {.name = "__modti3"},
    {.name = "__udivti3"},
    {.name = "__umodti3"},
    {.name = "__divmodti4"},
    {.name = "__udivmodti4"},
};

void dividers_reserve_names(Identifiers *names) {
    for (unsigned i = 0; i < G_N_ELEMENTS(dividers); i++)
        identifiers_reserve(names, dividers[i].name);
}

static const Divider *divider_of(const Body *body, const IrFunc *f, const IrNode *call) {
    const Site *site = site_of(body, call);
    const ImageSymbol *symbol = site->target ? image_symbol_at(f->image, site->target) : NULL;
    const char *name = site->library ? site->library->name : symbol ? symbol->name : "";
    for (unsigned i = 0; name[0] == '_' && i < G_N_ELEMENTS(dividers); i++)
        if (dividers[i].size && strcmp(name, dividers[i].name) == 0)
            return &dividers[i];
    return NULL;
}

// The call's operands and result may be whole or in words.
static bool replace_call(IrFunc *f, IrRef call, const Divider *divider) {
    IrNode node = ir_node(f, call);
    IrRef words[MOST_WORDS] = {0};
    unsigned count = 0, wanted = 2 * divider->size / WORD;
    for (uint32_t i = 0; i < node.c; i++)
        for (unsigned at = 0; at + WORD <= ir_size(f, ir_list(f, call)[i]) && count < wanted;
             at += WORD)
            words[count++] = ir_extract(f, ir_list(f, call)[i], at, WORD);
    if (count < wanted || !node.size)
        return false;
    IrRef a = words[0], b = words[1];
    if (divider->size > WORD) {
        a = ir_concat(f, words[1], words[0]);
        b = ir_concat(f, words[3], words[2]);
    }
    IrRef value = ir_binary(f, divider->op, a, b);
    ir_replace(f, call, ir_resize(f, value, node.size));
    return true;
}

IrFunc *idioms_division(const Body *body, IrFunc *f) {
    bool changed = false;
    for (f->block = 0; f->pointer_size == WORD && f->block < f->blocks.count; f->block++) {
        IrRefs old = f->blocks.at[f->block].pinned;
        f->blocks.at[f->block].pinned = (IrRefs){0};
        VEC_EACH (ref, old) {
            const IrNode *node = &f->nodes[*ref];
            const Divider *divider = node->op == IR_CALL ? divider_of(body, f, node) : NULL;
            f->site = f->sites[*ref];
            if (divider && replace_call(f, *ref, divider))
                changed = true;
            else
                VEC_PUSH(f->arena, f->blocks.at[f->block].pinned, *ref);
        }
    }
    f->block = 0;
    return changed ? opt_simplify(f, OPT_USE_UNDEFINED) : f;
}
