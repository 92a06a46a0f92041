// Variadic functions whose va_list is a plain pointer. The unnamed registers are stored just below
// the stack arguments, if there are any, so that all lie in a row, and the code takes the address
// of the first. That address becomes the one that va_start gives.
//
// A function that only takes the address of a parameter can look the same. It behaves the same too.
#include "program/analysis.h"
#include "program/variadic.h"

typedef struct {
    const Analysis *analysis;
    const Body *body;
    const Convention *convention;
    IrFunc *f;
    Slots slots;
    int64_t word, first; // the offset of the first stack argument
    int64_t lowest;      // of the first register's place
    IrRef start;
    bool travels; // it is kept in memory or carried round a loop
} Row;

static int64_t offset_of(const IrFunc *f, IrRef frame) {
    return (int64_t)f->nodes[frame].imm;
}

// Whether the node stores an argument register in its own place in the row.
static bool is_homed(const Row *row, IrRef ref) {
    const IrFunc *f = row->f;
    const IrNode *node = &f->nodes[ref];
    if (node->op != IR_STORE || ir_op(f, node->a) != IR_FRAME || ir_op(f, node->b) != IR_PARAM)
        return false;
    int64_t offset = offset_of(f, node->a);
    return offset >= row->lowest && offset < row->first && offset % row->word == 0 &&
           f->nodes[node->b].aux ==
               row->convention->int_arguments.at[(offset - row->lowest) / row->word];
}

// A variadic function may have to pass even its named floats, and its result, as integers.
static bool uses_float_registers(const Row *row) {
    const IrFunc *f = row->f;
    const RegisterList *floats = &row->convention->float_arguments;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_RETURN && floats->count &&
            site_of(row->body, node)->usage.fresh & register_bit(floats->at[0]))
            return true;
        for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
            if (ir_op(f, node->in[i]) == IR_PARAM &&
                memchr(floats->at, f->nodes[node->in[i]].aux, floats->count))
                return true;
    }
    return false;
}

// Finds the lowest address in the row that is used as a value.
static void find_start(Row *row) {
    const IrFunc *f = row->f;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        // A call's list ends with the stack pointer.
        uint32_t count = node->op == IR_RETURN ? 0 : ir_operand_count(node) - (node->op == IR_CALL);
        for (uint32_t i = node->op == IR_LOAD || node->op == IR_STORE;
             row->slots.uses[ref] && i < count; i++) {
            IrRef operand = ir_operand(f, node, i);
            if (ir_op(f, operand) != IR_FRAME || offset_of(f, operand) < row->lowest ||
                offset_of(f, operand) % row->word || site_leaves(row->analysis, row->body, node, i))
                continue;
            if (!row->start || offset_of(f, operand) < offset_of(f, row->start))
                row->start = operand;
            row->travels |= node->op != IR_CALL && !(node->op == IR_STORE && node->aux);
        }
    }
}

// Optimised code reads the first few arguments directly, but never writes one.
static bool is_list(const Row *row, int64_t start) {
    const IrFunc *f = row->f;
    int64_t homed = 0;
    for (IrRef ref = 1; ref < f->count; ref++) {
        if (!row->slots.of_node[ref])
            continue;
        int64_t offset = offset_of(f, f->nodes[ref].a);
        if (is_homed(row, ref)) {
            homed |= (int64_t)1 << (offset - row->lowest) / row->word;
        } else if (offset >= start && (ir_op(f, ref) == IR_STORE || !row->travels)) {
            return false;
        }
    }
    for (int64_t offset = start; offset < row->first; offset += row->word)
        if (!(homed >> (offset - row->lowest) / row->word & 1))
            return false;
    // C needs a named parameter, which only Apple's rule has in registers that are not in the row.
    return start > row->lowest || row->convention->unnamed == UNNAMED_ON_STACK;
}

static void use_va_start(Row *row, Frame *frame, int64_t start) {
    IrFunc *f = row->f;
    uint32_t count = f->count;
    IrRefs later = f->blocks.at[0].pinned;
    f->blocks.at[0].pinned = (IrRefs){0};
    f->block = f->site = 0;
    IrRef list = ir_leaf(f, IR_FRAME, (frame->bottom - row->convention->red_zone - 16) & -16);
    ir_make(f, (IrNode){.op = IR_VA_START, .aux = row->word, .a = list});
    IrRef pointer = ir_load(f, row->word, list);
    for (IrRef ref = 1; ref < count; ref++) {
        IrNode node = ir_node(f, ref);
        if (!is_homed(row, ref) || offset_of(f, node.a) < start)
            continue;
        ir_delete(f, ref);
        IrRef place = ir_binary_const(f, IR_ADD, pointer, offset_of(f, node.a) - start);
        ir_replace(f, node.b, ir_load(f, row->word, place));
    }
    variadic_move_arguments(f, count, start, pointer);
    VEC_EACH (ref, later)
        VEC_PUSH(f->arena, f->blocks.at[0].pinned, *ref);
}

IrFunc *analysis_variadic_pointer(const Analysis *analysis, const Function *function, Body *body,
                                  IrFunc *f) {
    const Convention *convention = analysis->convention;
    bool in_row = !convention->registers_optional && convention->unnamed != UNNAMED_ON_STACK;
    int64_t word = f->pointer_size, first = convention_first_argument(convention);
    int64_t registers = in_row ? convention->int_arguments.count : 0;
    if (function->is_main || function->pops > word)
        return f;
    Row row = {analysis, body, convention, f, slots_find(f), word, first, first - registers * word,
               0,        false};
    // Only what lies above the saved registers can be in the row.
    int64_t lowest = row.lowest;
    row.lowest = MAX(lowest, body->frame.homes);
    find_start(&row);
    row.lowest = lowest;
    int64_t start = row.start ? offset_of(f, row.start) : 0;
    if (!row.start || start > first + MOST_STACK_WORDS * word || !is_list(&row, start) ||
        (convention->splits && uses_float_registers(&row)))
        return f;
    body->variadic = true;
    body->named_ints = (int8_t)(in_row ? MIN((start - lowest) / word, registers) : -1);
    body->named_floats = convention->unnamed == UNNAMED_AS_INTEGERS ? 0 : -1;
    body->named_words = MAX(start - first, 0) / word;
    use_va_start(&row, &body->frame, start);
    return opt_simplify(f, OPT_KEEP_UNDEFINED);
}
