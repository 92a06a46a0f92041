#include "emulate/code.h"

bool code_decode(const Machine *m, uint64_t address, Effects *effects) {
    size_t available;
    const uint8_t *code = machine_code(m, address, &available);
    *effects = (Effects){0};
    return code && m->cpu->decode(code, available, address, effects);
}

// Unoptimised code stores arguments through the stack pointer or a copy of it.
static void pass_on_stack(const Machine *m, Passed *passed, const Effects *effects,
                          RegisterSet *copies) {
    const Cpu *cpu = m->cpu;
    bool is_top = effects->sum.is_known && effects->sum.base == cpu->stack_pointer;
    bool is_argument =
        is_top ? !cpu->spills_at_stack_pointer : (*copies & register_bit(effects->sum.base)) != 0;
    for (unsigned i = 0; effects->sum.stores && is_argument && i < effects->sum.size; i++) {
        uint64_t offset = effects->sum.offset + i - m->plan->convention.home_bytes;
        if (offset / layout.word < PASSED_WORDS)
            passed->stack[offset / layout.word] =
                MAX(passed->stack[offset / layout.word], offset % layout.word + 1);
    }
    *copies &= ~effects->writes;
    if (is_top && !effects->sum.size && !effects->sum.offset)
        *copies |= effects->writes & ~register_bit(cpu->frame_pointer);
}

Passed code_passed(const Machine *m, uint64_t start, uint64_t end) {
    Passed passed = {0};
    RegisterSet for_flags = 0, copies = 0;
    Effects effects;
    EACH_INSTRUCTION (effects, m, start, end) {
        // Compilers also compute in a register only for the flags.
        RegisterSet used = effects.reads | (effects.tests_flags ? for_flags : 0);
        for (Bank bank = BANK_INT; bank <= BANK_FLOAT; bank++) {
            for (unsigned i = 0; i < m->plan->arguments[bank].count; i++) {
                RegisterSet bit = register_bit(m->plan->arguments[bank].at[i]);
                if ((used | effects.writes) & bit)
                    passed.registers[bank][i] = effects.writes & bit ? effects.set_size : 0;
            }
        }
        for_flags = effects.sets_flags ? effects.writes : for_flags & ~effects.writes;
        passed.is_computed = effects.is_computed;
        pass_on_stack(m, &passed, &effects, &copies);
    }
    return passed;
}

bool code_names_local(const Machine *m, uint64_t start, uint64_t end, uint64_t address) {
    const Cpu *cpu = m->cpu;
    uint64_t values[ARCH_MAX_REGISTERS];
    RegisterSet fixed = register_bit(cpu->frame_pointer) | register_bit(cpu->stack_pointer);
    RegisterSet known = fixed;
    values[cpu->frame_pointer] = machine_get(m, cpu->frame_pointer);
    values[cpu->stack_pointer] = machine_get(m, cpu->stack_pointer);
    Effects effects;
    EACH_INSTRUCTION (effects, m, start, end) {
        bool is_local = effects.sum.is_known && known & register_bit(effects.sum.base);
        uint64_t sum = is_local ? values[effects.sum.base] + effects.sum.offset : 0;
        if (is_local && address - sum < effects.sum.size)
            return true;
        RegisterSet changed = effects.writes & ~fixed;
        known &= ~changed;
        // A far place takes an instruction of its own.
        if (is_local && !effects.sum.size && (uint64_t)changed) {
            values[__builtin_ctzll((uint64_t)changed)] = sum;
            known |= changed & -changed;
        }
    }
    return false;
}

Tested code_tested(const Machine *m, uint64_t start, uint64_t end) {
    Tested tested = {0};
    Effects effects;
    EACH_INSTRUCTION (effects, m, start, end)
        if (effects.sets_flags || effects.tested.size)
            tested = effects.tested;
    return tested;
}

unsigned code_popped(const Machine *m, uint64_t link) {
    Effects effects;
    unsigned stack_pointer = m->cpu->stack_pointer;
    bool reserves = code_decode(m, link, &effects) && effects.sum.is_known && !effects.sum.size &&
                    effects.sum.base == stack_pointer && effects.sum.offset < 0 &&
                    effects.writes == register_bit(stack_pointer);
    return reserves ? -effects.sum.offset : 0;
}
