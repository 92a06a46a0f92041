// Runs Arm and AArch64 instructions in Unicorn, with every register loaded before and saved after.
#include "samples.h"

#include <sys/mman.h>
#include <unicorn/unicorn.h>

#include "arch/arm/arm.h"
#include "arch/arm64/arm64.h"
#include "image/loader.h"
#include "test.h"

enum { BASE = 0x10000000, CODE_SIZE = 0x4000, TOTAL = CODE_SIZE + 0x1000, THREAD = 0x12340 };

static uc_engine *engine;
static uint8_t *pages;
static uint64_t stray;

static void note_access(G_GNUC_UNUSED uc_engine *uc, uc_mem_type type, uint64_t address, int size,
                        G_GNUC_UNUSED int64_t value, G_GNUC_UNUSED void *context) {
    bool is_constant = type == UC_MEM_READ && address - BASE <= CODE_SIZE - (unsigned)size;
    if (!stray && !is_constant && address - BASE - CODE_SIZE > MEMORY_SIZE - (unsigned)size)
        stray = address | !address;
}

static bool note_miss(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                      void *context) {
    note_access(uc, type, address, size, value, context);
    return false;
}

static void set_register(int reg, uint64_t value) {
    assert_int_equal(uc_reg_write(engine, reg, &value), UC_ERR_OK);
}

static uint64_t get_register(int reg) {
    uint64_t value = 0;
    uc_reg_read(engine, reg, &value);
    return value;
}

void unicorn_open(Processor *processor, ImageMachine machine) {
    static ImageSection section;
    static ImageIndex no_symbols;
    bool wide = machine == MACHINE_ARM64;
    pages = mmap((void *)BASE, TOTAL, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    assert_ptr_equal(pages, (void *)BASE);
    for (unsigned i = 0; i < CODE_SIZE; i++)
        pages[i] = random_bits();
    section = (ImageSection){.address = BASE, .size = CODE_SIZE, .bytes = pages, .constant = true};
    *processor = (Processor){.code = pages + CODE_SIZE / 2, .memory = pages + CODE_SIZE};
    processor->image = (Image){.machine = machine,
                               .pointer_size = wide ? 8 : 4,
                               .thread_pointer = THREAD,
                               .sections = {&section, 1, 1}};
    processor->image.index = &no_symbols;
    processor->arch = arch_for(&processor->image);

    uc_hook hook;
    assert_int_equal(uc_open(wide ? UC_ARCH_ARM64 : UC_ARCH_ARM, UC_MODE_ARM, &engine), UC_ERR_OK);
    uc_ctl_set_cpu_model(engine, wide ? (int)UC_CPU_ARM64_MAX : (int)UC_CPU_ARM_MAX);
    uc_mem_map_ptr(engine, BASE, CODE_SIZE, UC_PROT_READ | UC_PROT_EXEC, pages);
    uc_mem_map_ptr(engine, BASE + CODE_SIZE, TOTAL - CODE_SIZE, UC_PROT_READ | UC_PROT_WRITE,
                   processor->memory);
    uc_hook_add(engine, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, note_access, NULL, 1, 0);
    uc_hook_add(engine, &hook, UC_HOOK_MEM_READ_UNMAPPED | UC_HOOK_MEM_WRITE_UNMAPPED, note_miss,
                NULL, 1, 0);
    set_register(wide ? UC_ARM64_REG_TPIDR_EL0 : UC_ARM_REG_C13_C0_3, THREAD);
    // These turn the float unit on.
    set_register(wide ? UC_ARM64_REG_CPACR_EL1 : UC_ARM_REG_C1_C0_2, 0xf00000);
    if (!wide)
        set_register(UC_ARM_REG_FPEXC, 1 << 30);
}

void unicorn_close(void) {
    uc_close(engine);
    munmap(pages, TOTAL);
}

void unicorn_load(Processor *processor, const uint8_t *bytes, unsigned length) {
    uint64_t start = (uintptr_t)processor->code;
    memcpy(memset(processor->code, 0, 64), bytes, length);
    uc_ctl_remove_cache(engine, start, start + 64);
}

// Arm's C is the opposite of the IR's carry.
static const uint8_t flag_bits[] = {
    [IR_IF_ZERO] = 30, [IR_IF_CARRY] = 29, [IR_IF_SIGN] = 31, [IR_IF_OVERFLOW] = 28};

static uint32_t packed(unsigned flags) {
    uint32_t word = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(flag_bits); i++)
        word |= (flags >> i & 1) << flag_bits[i];
    return word ^ 1 << flag_bits[IR_IF_CARRY];
}

static unsigned unpacked(uint32_t word) {
    unsigned flags = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(flag_bits); i++)
        flags |= (word >> flag_bits[i] & 1) << i;
    return flags ^ 1 << IR_IF_CARRY;
}

// Unicorn's number for one of ours below the flags. That of a vector is for both halves.
static int number_of(bool wide, unsigned reg) {
    if (wide)
        return reg >= ARM64_V0   ? UC_ARM64_REG_Q0 + (reg - ARM64_V0) / 2
               : reg == ARM64_SP ? UC_ARM64_REG_SP
               : reg >= ARM64_FP ? UC_ARM64_REG_X29 + reg - ARM64_FP
                                 : UC_ARM64_REG_X0 + reg;
    return reg >= ARM_D16  ? UC_ARM_REG_D16 + reg - ARM_D16
           : reg >= ARM_S0 ? UC_ARM_REG_S0 + reg - ARM_S0
           : reg == ARM_LR ? UC_ARM_REG_LR
           : reg == ARM_SP ? UC_ARM_REG_SP
                           : UC_ARM_REG_R0 + reg;
}

enum { SYSTEM_MODE = 0x1f, THUMB_BIT = 5, GE_BIT = 16 };

static void load_state(const Arch *arch, const Uint128 *registers) {
    bool wide = arch->machine == MACHINE_ARM64;
    uint32_t status = packed(registers[arch->flags]);
    for (unsigned i = 0; i < 4 && !wide; i++)
        status |= (registers[ARM_LANE_FLAGS] >> i * 8 & 1) << (GE_BIT + i) | SYSTEM_MODE;
    set_register(wide ? UC_ARM64_REG_NZCV : UC_ARM_REG_CPSR, status);
    if (!wide)
        set_register(UC_ARM_REG_FPSCR, packed(registers[ARM_FLOAT_FLAGS]));
    for (unsigned reg = 0; reg < arch->flags; reg += 1 + (wide && reg >= ARM64_V0))
        uc_reg_write(engine, number_of(wide, reg),
                     (uint64_t[]){registers[reg], registers[reg + 1]});
}

// Gives the next instruction's address.
static uint64_t save_state(const Arch *arch, Uint128 *registers) {
    bool wide = arch->machine == MACHINE_ARM64;
    for (unsigned reg = 0; reg < arch->flags; reg++) {
        uint64_t halves[2] = {0};
        uc_reg_read(engine, number_of(wide, reg), halves);
        registers[reg] = halves[wide && reg >= ARM64_V0 && reg % 2];
    }
    uint32_t status = get_register(wide ? UC_ARM64_REG_NZCV : UC_ARM_REG_CPSR);
    registers[arch->flags] = unpacked(status);
    if (wide)
        return get_register(UC_ARM64_REG_PC);
    registers[ARM_FLOAT_FLAGS] = unpacked(get_register(UC_ARM_REG_FPSCR));
    registers[ARM_LANE_FLAGS] = 0;
    for (unsigned i = 0; i < 4; i++)
        registers[ARM_LANE_FLAGS] |= (status >> (GE_BIT + i) & 1) * 0xffU << i * 8;
    return get_register(UC_ARM_REG_PC) | (status >> THUMB_BIT & 1);
}

bool unicorn_run(Processor *processor, State *state, uint64_t *address, uint64_t end,
                 uint64_t *missed) {
    load_state(processor->arch, state->registers);
    memcpy(processor->memory, state->memory, MEMORY_SIZE);
    stray = 0;
    uc_err error = uc_emu_start(engine, *address, end & ~1ULL, 0, end ? 32 : 1);
    *missed = stray;
    if (stray || (error && error != UC_ERR_FETCH_UNMAPPED && error != UC_ERR_FETCH_PROT))
        return false;
    memcpy(state->memory, processor->memory, MEMORY_SIZE);
    *address = save_state(processor->arch, state->registers);
    return true;
}
