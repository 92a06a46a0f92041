#include "arch/swift.h"

bool swift_is_object(const Image *image) {
    if (image->kind != IMAGE_OBJECT || image->machine != MACHINE_X86_64 ||
        image->format != IMAGE_ELF)
        return false;
    return image_symbol_named(image, "__swift_reflection_version");
}

const Arch *swift_arch(const Arch *plain) {
    static Convention convention;
    static Arch row;
    static const Arch *made;
    if (g_once_init_enter(&made)) {
        convention = *plain->convention;
        convention.name = "Swift";
        convention.int_arguments = (RegisterList){
            8, {X86_RDI, X86_RSI, X86_RDX, X86_RCX, X86_R8, X86_R9, SWIFT_SELF, SWIFT_RESULT}};
        convention.int_results = (RegisterList){4, {X86_RAX, X86_RDX, X86_RCX, X86_R8}};
        convention.float_count = convention.static_chain = ARCH_NO_REGISTER;
        convention.va_list.size = 0;
        row = *plain;
        row.convention = &convention;
        g_once_init_leave(&made, &row);
    }
    return made;
}
