// Assembly text, from Capstone. It is loaded when first needed, as its 77,000 relocations would
// slow the start of every command.
#include "arch/aarch/encoding.h"

#include <capstone/capstone.h>
#include <dlfcn.h>

static struct {
    GMutex lock; // a handle holds the state of an IT block
    bool tried;
    csh handles[SET_THUMB + 1];
    typeof(cs_disasm) *disassemble;
    typeof(cs_free) *release;
} capstone;

static void load(void) {
    capstone.tried = true;
    void *library = dlopen("libcapstone.so." G_STRINGIFY(CS_API_MAJOR), RTLD_LAZY);
    if (!library)
        return;
    typeof(cs_open) *start = dlsym(library, "cs_open");
    start(CS_ARCH_ARM64, CS_MODE_ARM, &capstone.handles[SET_A64]);
    start(CS_ARCH_ARM, CS_MODE_ARM | CS_MODE_V8, &capstone.handles[SET_A32]);
    start(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_V8, &capstone.handles[SET_THUMB]);
    capstone.disassemble = dlsym(library, "cs_disasm");
    capstone.release = dlsym(library, "cs_free");
}

static bool append_last(InstructionSet set, const uint8_t *bytes, unsigned length, uint64_t first,
                        uint64_t address, GString *out) {
    cs_insn *all = NULL;
    size_t count = capstone.disassemble(capstone.handles[set], bytes, length, first, 0, &all);
    const cs_insn *last = count && all[count - 1].address == address ? &all[count - 1] : NULL;
    if (last)
        g_string_append_printf(out, "%s%s%s", last->mnemonic, *last->op_str ? " " : "",
                               last->op_str);
    capstone.release(all, count);
    return last;
}

void aarch_format(InstructionSet set, const uint8_t *bytes, unsigned length, unsigned last_length,
                  uint64_t address, GString *out) {
    unsigned skipped = length - last_length;
    g_mutex_lock(&capstone.lock);
    if (!capstone.tried)
        load();
    bool known =
        capstone.disassemble && append_last(set, bytes, length, address - skipped, address, out);
    g_mutex_unlock(&capstone.lock);
    if (known)
        return;
    g_string_append(out, ".inst 0x");
    for (unsigned i = 0; i < last_length; i++)
        g_string_append_printf(out, "%02x", bytes[skipped + (i ^ (set == SET_THUMB ? 1 : 3))]);
}

const char *aarch_mnemonic(void (*format)(const Image *, uint64_t, GString *), const Image *image,
                           uint64_t address) {
    g_autoptr(GString) text = g_string_new(NULL);
    format(image, address, text);
    if (text->str[0] != '.')
        g_string_truncate(text, strcspn(text->str, " "));
    return g_intern_string(text->str);
}
