#include "program/arithmetic.h"

enum { WORD = 4 };

// clang-format off
#define ROW(function, ...) {"__aeabi_" function, .op = __VA_ARGS__}
#define FLOATS(letter, size) \
    ROW(letter "add", IR_FADD, size, size), \
    ROW(letter "sub", IR_FSUB, size, size, .builds_on_others = true), \
    ROW(letter "rsub", IR_FSUB, size, size, .is_reversed = true, .builds_on_others = true), \
    ROW(letter "mul", IR_FMUL, size, size), \
    ROW(letter "div", IR_FDIV, size, size), \
    ROW(letter "cmpeq", IR_FCMP, size, WORD, .relations = IR_EQUAL), \
    ROW(letter "cmplt", IR_FCMP, size, WORD, .relations = IR_LESS), \
    ROW(letter "cmple", IR_FCMP, size, WORD, .relations = IR_LESS | IR_EQUAL), \
    ROW(letter "cmpge", IR_FCMP, size, WORD, .relations = IR_GREATER | IR_EQUAL), \
    ROW(letter "cmpgt", IR_FCMP, size, WORD, .relations = IR_GREATER), \
    ROW(letter "cmpun", IR_FCMP, size, WORD, .relations = IR_UNORDERED), \
    ROW(letter "2lz", IR_FTOS, size, 8, .builds_on_others = true), \
    ROW(letter "2ulz", IR_FTOU, size, 8, .builds_on_others = true), \
    ROW(letter "2iz", IR_FTOS, size, 4), \
    ROW(letter "2uiz", IR_FTOU, size, 4), \
    ROW("i2" letter, IR_STOF, 4, size), \
    ROW("ui2" letter, IR_UTOF, 4, size), \
    ROW("l2" letter, IR_STOF, 8, size), \
    ROW("ul2" letter, IR_UTOF, 8, size)

const Arithmetic arithmetic_table[] = {
    ROW("idivmod", IR_SDIV, 4, 4, IR_SREM, .builds_on_others = true),
    ROW("uidivmod", IR_UDIV, 4, 4, IR_UREM, .builds_on_others = true),
    ROW("ldivmod", IR_SDIV, 8, 8, IR_SREM),
    ROW("uldivmod", IR_UDIV, 8, 8, IR_UREM),
    ROW("idiv", IR_SDIV, 4, 4),
    ROW("uidiv", IR_UDIV, 4, 4),
    ROW("f2d", IR_FCONV, 4, 8),
    ROW("d2f", IR_FCONV, 8, 4),
    FLOATS("f", 4),
    FLOATS("d", 8),
    {0},
};
// clang-format on

bool arithmetic_applies(const Arch *arch) {
    return arch->model.pointer_size == WORD && !arch->convention->registers_optional &&
           arch->convention->int_arguments.count == ARITHMETIC_WORDS;
}

const Arithmetic *arithmetic_named(const char *name) {
    for (const Arithmetic *row = arithmetic_table; name[0] == '_' && row->name; row++)
        if (strcmp(name, row->name) == 0)
            return row;
    return NULL;
}

static IrRef operand(IrFunc *f, const IrRef *words, unsigned size, unsigned index) {
    return size == WORD ? words[index] : ir_concat(f, words[index * 2 + 1], words[index * 2]);
}

unsigned arithmetic_compute(IrFunc *f, const Arithmetic *arithmetic,
                            IrRef words[ARITHMETIC_WORDS]) {
    IrOp op = arithmetic->op;
    IrRef a = operand(f, words, arithmetic->from, arithmetic->is_reversed);
    IrRef b = operand(f, words, arithmetic->from, !arithmetic->is_reversed);
    IrRef results[2] = {ir_ops[op].operands == 1 ? ir_convert(f, op, arithmetic->to, a)
                        : op == IR_FCMP
                            ? ir_resize(f, ir_fcmp(f, arithmetic->relations, a, b), WORD)
                            : ir_binary(f, op, a, b)};
    results[1] = arithmetic->second ? ir_binary(f, arithmetic->second, a, b) : 0;
    unsigned count = 0;
    for (unsigned i = 0; i < 2 && results[i]; i++)
        for (unsigned at = 0; at < arithmetic->to; at += WORD)
            words[count++] = ir_extract(f, results[i], at, WORD);
    return count;
}
