// Instructions in the terms of capa's rules, which were written for x86.
#include "arch/operands.h"

#include "arch/x86/decode.h"

enum { LARGEST_STRUCT = 0x10000, SIB = 4 };

static bool is_stack(unsigned reg) {
    return reg == X86_RSP || reg == X86_RBP;
}

static void add(Operands *operands, unsigned operand, uint64_t value, bool is_offset) {
    if (operands->count < G_N_ELEMENTS(operands->values))
        operands->values[operands->count++] = (OperandValue){value, operand, is_offset};
}

static unsigned characters(uint64_t value, unsigned size) {
    unsigned narrow = 0, wide = 0;
    for (unsigned i = 0; i < size; i++) {
        uint8_t byte = value >> i * 8;
        bool prints = g_ascii_isprint(byte) || g_ascii_isspace(byte);
        narrow += prints;
        wide += i % 2 ? !byte : prints;
    }
    return narrow == size ? size : wide == size ? size / 2 : 0;
}

static void read_immediate(const Decoded *d, unsigned index, Operands *operands) {
    const X86Form *form = &d->form;
    const X86Operand *first = &form->operands[0];
    uint64_t value = d->immediate & bits_mask(form->operand_size);
    bool frees_arguments = form->mnemonic == M(ADD) && first->kind == OPERAND_REGISTER &&
                           first->reg == X86_RSP && first->size == 4;
    if (form->immediate.relative || frees_arguments || x86_names_address(d, form->immediate, value))
        return;
    add(operands, index, value, false);
    if (form->mnemonic == M(ADD) && value && value < LARGEST_STRUCT)
        add(operands, index, value, true);
    if (form->mnemonic == M(MOV) && first->kind == OPERAND_MEMORY && is_stack(form->base))
        operands->stack_text = characters(value, first->size);
}

static void read_memory(const Decoded *d, unsigned index, Operands *operands) {
    const X86Form *form = &d->form;
    bool has_sib = (form->modrm & 7) == SIB, is_32 = d->image->pointer_size == 4;
    bool is_fixed = form->base == ARCH_NO_REGISTER && form->index == ARCH_NO_REGISTER;
    if ((form->mnemonic == M(MOV) || form->mnemonic == M(PUSH)) &&
        ((form->prefixes & X86_FS && d->displacement == 0x30) ||
         (form->prefixes & X86_GS && d->displacement == 0x60)))
        operands->traits |= TRAIT_PROCESS_BLOCK;
    if (form->mnemonic == M(CALL) && !is_fixed)
        operands->traits |= TRAIT_COMPUTED_CALL;
    if (x86_names_address(d, form->displacement, d->displacement) ||
        (form->base == X86_RBP && !has_sib))
        return;
    if (!is_fixed)
        add(operands, index, d->displacement, true);
    if (is_fixed ? is_32 : form->mnemonic == M(LEA) && !has_sib)
        add(operands, index, d->displacement, false);
}

static unsigned xor_traits(const X86Form *form) {
    const X86Operand *a = &form->operands[0], *b = &form->operands[1];
    bool by_register = b->kind == OPERAND_REGISTER;
    if (by_register && a->kind == OPERAND_REGISTER && a->reg == b->reg && a->high == b->high)
        return 0;
    return TRAIT_XOR | (by_register && !is_stack(b->reg) ? TRAIT_XOR_REGISTER : 0);
}

bool x86_operands(const Image *image, uint64_t address, Operands *operands) {
    Decoded d;
    if (!x86_read(image, address, &d))
        return false;
    const X86Form *form = &d.form;
    unsigned mnemonic = form->mnemonic;
    *operands =
        (Operands){.mnemonic = mnemonic == M(INT1)               ? "icebp"
                               : mnemonic == M(RET) && form->far ? "retf"
                                                                 : ZydisMnemonicGetString(mnemonic),
                   .segment = form->prefixes & X86_FS   ? "fs"
                              : form->prefixes & X86_GS ? "gs"
                                                        : NULL};
    for (unsigned i = 0; i < form->operand_count; i++) {
        if (form->operands[i].kind == OPERAND_IMMEDIATE)
            read_immediate(&d, i, operands);
        else if (form->operands[i].kind == OPERAND_MEMORY)
            read_memory(&d, i, operands);
        else if (mnemonic == M(CALL))
            operands->traits |= TRAIT_COMPUTED_CALL;
    }
    if (mnemonic == M(XOR) || mnemonic == M(XORPS) || mnemonic == M(XORPD) || mnemonic == M(PXOR))
        operands->traits |= xor_traits(form);
    size_t available = 0;
    const uint8_t *bytes = mnemonic == M(CALL) ? image_bytes(image, address, &available) : NULL;
    if (available >= 5 && memcmp(bytes, "\xe8\0\0\0\0", 5) == 0)
        operands->traits |= TRAIT_CALL_NEXT;
    return true;
}
