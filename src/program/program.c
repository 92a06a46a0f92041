// Questions about a discovered program. Discovery itself is in discover/.
#include "program/program.h"

#include "base/sorted.h"
#include "program/known/known.h"

void program_free(Program *program) {
    if (!program)
        return;
    known_free(program->known);
    if (program->named)
        arena_free(&program->named->arena);
    g_clear_pointer(&program->types, type_table_free);
    VEC_EACH (arena, program->worker_arenas)
        arena_free(arena);
    arena_free(&program->arena);
    g_free(program);
}

const Function *program_function_at(const Program *program, uint64_t address) {
    return SORTED_FIND(program->functions, address);
}

bool function_holds(const Function *function, uint64_t address) {
    VEC_EACH (block, function->blocks)
        if (address - block->address < block->size)
            return true;
    return address - function->address < (function->is_skipped ? function->size : 1);
}

bool program_is_label(const Program *program, uint64_t address) {
    uint32_t rank = SORTED_RANK(program->functions, address);
    if (!rank)
        return false;
    const Function *function = &program->functions.at[rank - 1];
    VEC_EACH (block, function->blocks)
        for (uint32_t i = 0; block->exit == EXIT_TABLE && i < block->successors.count; i++)
            if (function->blocks.at[block->successors.at[i]].address ==
                (address | (function->address & program->image->mode_bit)))
                return true;
    return false;
}

uint64_t program_resolve(const Program *program, uint64_t address) {
    const Stub *stub = SORTED_FIND(program->stubs, address);
    return stub ? stub->target : address;
}

uint64_t program_target(const Program *program, const Instruction *instruction) {
    if (!instruction->indirect)
        return program_resolve(program, instruction->target);
    const Image *image = program->image;
    const Reference *slot = &instruction->references[0];
    if (!instruction->reference_count || slot->kind != REFERENCE_READ)
        return 0;
    const ImageSection *section = image_section(image, slot->address);
    uint64_t target;
    if (!section || !section->constant ||
        !image_read(image, slot->address, image->pointer_size, &target))
        return 0;
    return program_resolve(program, target);
}

bool program_decode(const Program *program, const Function *function, uint64_t address,
                    Instruction *instruction) {
    if (!program->arch->decode(program->image, address, instruction))
        return false;
    // Only code with modes has contexts, and its addresses are short.
    address = program->image->mode_bit ? (uint32_t)address : address;
    const BuiltReference *built = SORTED_FIND(function->built, address);
    if (built && built->is_target) {
        instruction->indirect = false;
        instruction->target = built->reference.address;
    } else if (built && instruction->reference_count < G_N_ELEMENTS(instruction->references)) {
        instruction->references[instruction->reference_count++] = built->reference;
    }
    return true;
}

int program_import_pops(const Program *program, uint64_t address) {
    const Convention *convention = program->arch->convention;
    const ImageSymbol *symbol = address ? image_symbol_at(program->image, address) : NULL;
    const LibraryEntry *entry = symbol ? library_find(program->types, symbol->name) : NULL;
    if (symbol && symbol->pops)
        return symbol->pops;
    if (!entry || entry->type->kind != TYPE_FUNCTION)
        return -1;
    Passer passer = {.convention = convention, .word = program->image->pointer_size};
    bool has_room = passer_result(&passer, entry->type->target).by_reference;
    if (!entry->type->call.pops)
        return has_room && convention->pops_result_address ? passer.word : 0;
    for (uint64_t i = entry->type->call.registers; i < entry->type->count; i++)
        passer_argument(&passer, entry->type->fields[i].type, false);
    return (int)passer.stack_bytes;
}
