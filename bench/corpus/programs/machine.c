// An interpreter: a dense switch, a union, bit-fields, and longjmp for errors.
#include <setjmp.h>
#include <stdio.h>

enum { PUSH, ADD, SUBTRACT, MULTIPLY, DIVIDE, COPY, SWAP, JUMP_IF, TO_REAL, PRINT, DROP, HALT };

typedef struct {
    unsigned op : 4;
    int operand : 12;
} Code;

typedef struct {
    int is_real;
    union {
        int whole;
        float real;
    };
} Value;

static jmp_buf failure;

float as_real(Value value) {
    return value.is_real ? value.real : (float)value.whole;
}

Value divide(Value a, Value b) {
    if (a.is_real || b.is_real)
        return (Value){1, .real = as_real(a) / as_real(b)};
    if (!b.whole)
        longjmp(failure, a.whole);
    return (Value){0, .whole = a.whole / b.whole};
}

void run(const Code *code) {
    Value stack[16] = {0}, *top = stack, held;
    for (;; code++) {
        switch (code->op) {
        case PUSH: *++top = (Value){0, .whole = code->operand}; break;
        case ADD: top--, top->whole += top[1].whole; break;
        case SUBTRACT: top--, top->whole -= top[1].whole; break;
        case MULTIPLY: top--, top->whole *= top[1].whole; break;
        case DIVIDE: top--, *top = divide(top[0], top[1]); break;
        case COPY: top[1] = top[-code->operand], top++; break;
        case SWAP: held = *top, *top = top[-1], top[-1] = held; break;
        case JUMP_IF: code += top->whole ? code->operand : 0; break;
        case TO_REAL: *top = (Value){1, .real = as_real(*top)}; break;
        case PRINT: printf("%g\n", as_real(*top)); break;
        case DROP: top--; break;
        default: return;
        }
    }
}

static const Code program[] = {
    {PUSH, 1},    {PUSH, 7},   {SWAP, 0},     {COPY, 1},     {MULTIPLY, 0}, {PRINT, 0},
    {SWAP, 0},    {PUSH, 1},   {SUBTRACT, 0}, {JUMP_IF, -8}, {DROP, 0},     {COPY, 0},
    {TO_REAL, 0}, {PUSH, -64}, {DIVIDE, 0},   {PRINT, 0},    {DROP, 0},     {PUSH, 2},
    {ADD, 0},     {PUSH, 0},   {DIVIDE, 0},   {HALT, 0},
};

int main(void) {
    switch (setjmp(failure)) {
    case 0: run(program); break;
    case 5042: puts("divided by zero"); break;
    default: puts("lost");
    }
    return 0;
}
