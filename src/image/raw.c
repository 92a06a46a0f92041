// Loads bytes that have no format, such as firmware. All of it is code until discovery has told
// the data from it, except for the table of handlers that a Cortex-M image starts with.
#include "image/build.h"

#include <inttypes.h>

enum { FIRST_INTERRUPT = 16, MAX_VECTORS = 512, MIN_HANDLERS = 3 };

typedef struct {
    const char *names[4], *title;
    ImageMachine machine;
    uint8_t pointer_size, mode_bit, mode;
} Processor;

static const Processor processors[] = {
    {{"x86-64", "x86_64", "amd64", "x64"}, "x86-64", MACHINE_X86_64, 8, 0, 0},
    {{"x86", "i386", "i686"}, "32-bit x86", MACHINE_X86, 4, 0, 0},
    {{"arm64", "aarch64"}, "AArch64", MACHINE_ARM64, 8, 0, 0},
    {{"arm", "armv7"}, "32-bit Arm", MACHINE_ARM, 4, 1, 0},
    {{"thumb", "cortex-m"}, "32-bit Arm", MACHINE_ARM, 4, 1, 1},
};

static const Processor *processor_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(processors); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(processors->names) && processors[i].names[j]; j++)
            if (g_ascii_strcasecmp(name, processors[i].names[j]) == 0)
                return &processors[i];
    return NULL;
}

bool raw_names_machine(const char *arch, ImageMachine machine) {
    const Processor *processor = processor_named(arch);
    return processor && processor->machine == machine;
}

static uint32_t vector(const Builder *b, unsigned index) {
    Reader r = builder_file(b, 4 * (uint64_t)index, 4);
    return reader_unsigned(&r, 4);
}

// Small programs leave out every handler but that of reset.
static uint32_t vector_or_reset(const Builder *b, unsigned index) {
    return vector(b, vector(b, index) ? index : 1);
}

// The stack's top comes first. Reset and the two faults that every such processor has follow it,
// as Thumb addresses that lie near each other.
static bool has_vectors(const Builder *b) {
    for (unsigned i = 1; i <= MIN_HANDLERS; i++)
        if (vector_or_reset(b, i) % 2 == 0 ||
            (uint32_t)(vector_or_reset(b, i) - vector(b, 1) + b->size) > 2 * b->size)
            return false;
    return b->size > 4 * MIN_HANDLERS && vector(b, 0) && vector(b, 0) % 4 == 0;
}

static const char *handler_name(Builder *b, unsigned index, unsigned count) {
    static const char *const names[FIRST_INTERRUPT] = {
        [1] = "Reset", "NMI",        "HardFault", "MemManage",     "BusFault", "UsageFault",
        "SecureFault", [11] = "SVC", "DebugMon",  [14] = "PendSV", "SysTick"};
    for (unsigned other = 2; index > 1 && other < count; other++)
        if (other != index && vector(b, other) == vector(b, index))
            return "Default_Handler";
    if (index < FIRST_INTERRUPT && !names[index])
        return NULL;
    return index < FIRST_INTERRUPT
               ? arena_printf(&b->image->arena, "%s_Handler", names[index])
               : arena_printf(&b->image->arena, "IRQ%u_Handler", index - FIRST_INTERRUPT);
}

// It ends at the first word that is no handler, or at the first handler's code.
static void read_vectors(Builder *b, uint64_t base) {
    Image *image = b->image;
    uint64_t room = b->size;
    unsigned count = 1;
    for (; count < MAX_VECTORS && 4 * (count + 1) <= room; count++) {
        uint64_t offset = vector(b, count) - base;
        bool is_handler = offset % 2 && offset < b->size;
        // Makers keep checksums and the like in the reserved entries.
        if (!is_handler && vector(b, count) && count >= FIRST_INTERRUPT)
            break;
        room = is_handler ? MIN(room, offset) : room;
    }
    image_carve(image, base, 4 * (uint64_t)count, "vectors", SECTION_LOADER, true);
    for (unsigned i = 1; i < count; i++) {
        uint32_t handler = vector(b, i);
        const char *name = handler_name(b, i, count);
        if (!name || handler % 2 == 0 || !image_is_code(image, handler))
            continue;
        builder_keep_pointer(b, base + 4 * (uint64_t)i, 4);
        builder_add_symbol(
            b, (ImageSymbol){
                   .name = name, .address = handler, .kind = SYMBOL_FUNCTION, .exported = true});
    }
    image->entry = image_is_code(image, vector(b, 1)) ? vector(b, 1) : 0;
}

// Flash memory starts at a round address, and a boot loader leaves whole pages before a program.
static uint64_t likely_base(const Builder *b) {
    uint32_t nmi = vector_or_reset(b, 2), fault = vector_or_reset(b, 3);
    uint64_t lowest = MIN(vector(b, 1), MIN(nmi, fault)), step = 0x1000;
    while (step < b->size)
        step *= 2;
    uint64_t highest = MAX(vector(b, 1), MAX(nmi, fault));
    while (step > 0x100 && highest - (lowest & -step) >= b->size)
        step /= 2;
    return lowest & -step;
}

static bool is_hex_records(const uint8_t *bytes, size_t size) {
    enum { SHORTEST_RECORD = 10 };
    bool is_hex = size > SHORTEST_RECORD && (bytes[0] == ':' || bytes[0] == 'S');
    for (size_t i = 1; is_hex && i < SHORTEST_RECORD; i++)
        is_hex = g_ascii_isxdigit(bytes[i]);
    return is_hex;
}

bool raw_load(Image *image, const uint8_t *bytes, size_t size, GError **error) {
    const ImageOptions *options = &image->index->options;
    const Processor *processor = processor_named(options->arch);
    if (!processor)
        return error_set(error, "--arch takes x86-64, x86, arm64, arm or thumb, not '%s'",
                         options->arch);
    if (is_hex_records(bytes, size))
        return error_set(error, "holds hexadecimal records; make it raw with `objcopy -O binary`");
    uint64_t base = options->base,
             top = MIN(bits_mask(processor->pointer_size), BUILDER_MAX_ADDRESS);
    if (base > top || size - 1 > top - base)
        return error_set(error, "does not fit in memory at 0x%" PRIx64 "; check --base", base);
    Builder b = {.image = image, .bytes = bytes, .size = size};
    bool is_cortex_m = processor->mode_bit && has_vectors(&b);
    if (is_cortex_m && vector(&b, 1) - base >= size)
        return error_set(error, "starts at 0x%x, which is outside it; try --base 0x%" PRIx64,
                         vector(&b, 1), likely_base(&b));
    image->kind = IMAGE_EXECUTABLE;
    image->format = IMAGE_RAW;
    image->machine = processor->machine;
    image->machine_name = processor->title;
    image->pointer_size = processor->pointer_size;
    image->mode_bit = processor->mode_bit;
    image->fixed = image->is_static = true;
    builder_add_section(&b, (ImageSection){".text", base, size, 4, bytes, SECTION_CODE, true});
    image->index->thread_start = image->thread_pointer = builder_reserve(&b, 0, 0x1000) + 0x1000;
    if (is_cortex_m)
        read_vectors(&b, base);
    else
        builder_add_start(&b, image->entry = base | processor->mode);
    return true;
}
