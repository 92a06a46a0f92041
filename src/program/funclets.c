// Microsoft's compiler makes a small function of each exception handler. Except on x86-64, it finds
// its parent's frame in registers that calls keep, so the C takes those as parameters.
#include "image/handlers.h"
#include "program/analysis.h"
#include "program/discover/values.h"

enum { MOST_INSTRUCTIONS = 256, FIRST_INSTRUCTIONS = 3 };

// The registers that are read before they are written, other than to be saved.
static RegisterSet find_inputs(const Program *program, const Function *function, unsigned left,
                               Arena *scratch) {
    Values v;
    values_start(&v, program->arch, program->image, scratch);
    const IrFunc *f = v.lifter.f;
    RegisterSet inputs = 0, written = v.fixed, stack = register_bit(program->arch->stack_pointer);
    Instruction instruction;
    VEC_EACH (block, function->blocks) {
        for (uint64_t at = block->address; left && at < block->address + block->size &&
                                           program_decode(program, function, at, &instruction);
             at += instruction.length, left--) {
            uint32_t effects = f->blocks.at[0].pinned.count;
            v.lifter.read = 0;
            if (instruction.flow != FLOW_CALL && instruction.flow != FLOW_RETURN)
                values_run(&v, at);
            bool saves = v.lifter.read & stack && f->blocks.at[0].pinned.count > effects &&
                         ir_op(f, f->blocks.at[0].pinned.at[effects]) == IR_STORE;
            inputs |= saves ? 0 : v.lifter.read & ~written;
            written |= instruction.writes;
        }
    }
    return inputs & ~stack;
}

static void inherit(Analysis *analysis, const Function *function, unsigned instructions,
                    Arena *scratch) {
    const Convention *convention = analysis->convention;
    Body *body = &analysis->bodies[function - analysis->program->functions.at];
    arena_reset(scratch);
    RegisterSet inputs = find_inputs(analysis->program, function, instructions, scratch);
    uint32_t kept = inputs & ~convention->clobbered;
    for (unsigned i = 0; i < convention->private_arguments.count; i++)
        kept &= ~register_bit(convention->private_arguments.at[i]);
    for (unsigned i = 0; i < convention->int_arguments.count && kept; i++) {
        if (inputs & register_bit(convention->int_arguments.at[i]))
            continue;
        body->is_funclet = true;
        body->inherited[i] = 1 + __builtin_ctz(kept);
        kept &= kept - 1;
    }
}

void analysis_find_funclets(Analysis *analysis) {
    const Program *program = analysis->program;
    if (program->image->system != SYSTEM_WINDOWS || analysis->convention->home_bytes)
        return;
    Arena scratch = {0};
    ImageHandlers handlers = {0};
    VEC_EACH (function, program->functions) {
        if (function->blocks.count)
            image_find_handlers(program->image, function->address, function->blocks.at->size,
                                &handlers, &analysis->arena);
        // On x86 the parent calls its `__finally` blocks too, a little way in.
        if (analysis->word == 4 && function->callers.count && !function->helper &&
            !function->exported)
            inherit(analysis, function, FIRST_INSTRUCTIONS, &scratch);
    }
    VEC_EACH (handler, handlers) {
        const uint64_t addresses[] = {handler->address, handler->filter};
        for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
            const Function *funclet = program_function_at(program, addresses[i]);
            if (funclet && !funclet->callers.count && !funclet->exported)
                inherit(analysis, funclet, MOST_INSTRUCTIONS, &scratch);
        }
    }
    arena_free(&scratch);
}
