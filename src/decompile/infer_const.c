// Finds the pointer parameters that a function only reads through, which are declared const.
#include "decompile/infer.h"
#include "program/known/body.h"

typedef uint16_t Parameters; // a bit for each of the first few

typedef struct {
    const Analysis *analysis;
    const Evidence *all;
    uint32_t function;
    const IrFunc *f;
    Parameters *sources; // by node: those that it may point into
    Parameters read, misused;
    bool again;
} Search;

// A const on a pointer to pointers says little, and is hard to read.
static bool may_be_const(TypeTable *types, Class *class) {
    const Type *type = class_type(types, class);
    return type->kind == TYPE_POINTER && type->target->kind != TYPE_POINTER &&
           type->target->kind != TYPE_FUNCTION && !type->named && !type->target->named;
}

static bool only_reads(const Search *s, const IrNode *call, uint32_t index, Parameters given) {
    const Site *site = site_of(&s->analysis->bodies[s->function], call);
    if (site->callee == (int32_t)s->function)
        return index < 16 && given == 1U << index;
    if (site->callee >= 0)
        return index < 16 && s->all[site->callee].const_parameters >> index & 1;
    const Type *type = site->prototype.parameters.at[index].type;
    return type && type->kind == TYPE_POINTER && type->target->is_const;
}

static void add_sources(Search *s, IrRef ref, Parameters more) {
    s->again |= more & ~s->sources[ref] & ~s->misused;
    s->sources[ref] |= more;
}

// Returns the parameters that the node points into.
static Parameters visit(Search *s, IrRef ref) {
    const IrNode *node = &s->f->nodes[ref];
    Parameters all = 0;
    for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++)
        all |= s->sources[ir_operand(s->f, node, i)];
    if (!all || ir_ops[node->op].properties & IR_BOOLEAN)
        return 0;
    Class *class = s->all[s->function].nodes[ref];
    switch (node->op) {
    case IR_SUB: return class && !(class_root(class)->flags & CLASS_POINTER) ? 0 : all;
    case IR_ADD:
    case IR_SELECT: return all;
    case IR_PHI:
        // Its other values must have the same type if they are to share its variable.
        for (uint32_t i = 0; i < node->c; i++) {
            IrRef input = ir_list(s->f, ref)[i];
            if (s->all[s->function].nodes[input] && ir_op(s->f, input) != IR_ADDR)
                add_sources(s, input, all);
        }
        return all;
    case IR_LOAD: s->read |= all; break;
    case IR_COPY:
        s->misused |= s->sources[node->a];
        s->read |= all;
        break;
    case IR_CALL:
        s->misused |= s->sources[node->a];
        s->read |= all;
        for (uint32_t i = 0; i < node->c; i++) {
            Parameters given = s->sources[ir_list(s->f, ref)[i]];
            s->misused |= given && !only_reads(s, node, i, given) ? given : 0;
        }
        break;
    default: s->misused |= all;
    }
    return 0;
}

void infer_const(const Analysis *analysis, Evidence *all, uint32_t function, Arena *arena) {
    const Body *body = &analysis->bodies[function];
    Evidence *evidence = &all[function];
    Parameters wanted = 0;
    for (uint32_t i = 0; i < MIN(body->prototype.parameters.count, 16); i++)
        wanted |= (!body->prototype.parameters.at[i].shape &&
                   may_be_const(analysis->program->types, evidence->parameters[i]))
                  << i;
    if (!wanted || (body->known && known_has_types(body->known->facts)))
        return;
    const IrFunc *f = body->f;
    Search s = {analysis, all, function, f, .sources = ARENA_NEW(arena, Parameters, f->count)};
    for (s.again = true; s.again;) {
        s.again = false;
        for (IrRef ref = 1; ref < f->count && wanted & ~s.misused; ref++) {
            const IrNode *node = &f->nodes[ref];
            Parameters found = node->op != IR_PARAM ? visit(&s, ref)
                               : node->imm - 1 < 16 ? wanted & 1U << (node->imm - 1)
                                                    : 0;
            add_sources(&s, ref, found);
        }
    }
    evidence->const_parameters = wanted & s.read & ~s.misused;
    evidence->sources = s.sources;
}

const Type *infer_qualified(TypeTable *types, const Type *type, bool is_const) {
    return is_const && type->kind == TYPE_POINTER
               ? type_pointer(types, type_const(types, type->target))
               : type;
}
