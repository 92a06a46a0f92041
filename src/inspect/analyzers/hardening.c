// The defences against exploits that the file was built with.
#include "image/macho.h"
#include "image/pe.h"
#include "inspect/inspect.h"

typedef enum { INAPPLICABLE, UNKNOWN, NO, PARTIAL, YES } Verdict;

typedef struct {
    Verdict aslr, nx, canary, relro, fortify, control_flow;
} Defences;

static const FindingRule no_aslr = {
    "hardening/no-aslr",
    "hardening",
    SEVERITY_INFO,
    CONFIDENCE_SURE,
    "Loaded at a fixed address",
    .help = "An exploit can count on its addresses. Link it as position-independent."};
static const FindingRule no_nx = {
    "hardening/no-nx",
    "hardening",
    SEVERITY_LOW,
    CONFIDENCE_SURE,
    "Data can be run",
    .help = "An exploit can run what it writes. Link it with -z noexecstack or /NXCOMPAT."};

static Verdict whether(bool holds) {
    return holds ? YES : NO;
}

typedef struct {
    bool canary, fortified, fortifiable;
} Names;

static void take_name(Names *names, const char *name) {
    static const char *const checkable[] = {"memcpy",  "memmove", "strcpy",   "strcat",  "strncpy",
                                            "sprintf", "printf",  "snprintf", "fprintf", NULL};
    names->canary |= g_str_has_prefix(name, "__stack_chk_");
    names->fortified |= g_str_has_prefix(name, "__") && g_str_has_suffix(name, "_chk");
    names->fortifiable |= !names->fortifiable && g_strv_contains(checkable, name);
}

// A static C library brings these names whatever the program's own flags were.
static void judge_names(const Layout *layout, Defences *defences) {
    Names names = {0};
    VEC_EACH (import, layout->imports)
        take_name(&names, import->name ? import->name : "");
    bool tells = layout->imports.count;
    defences->canary = names.canary ? YES : tells ? NO : UNKNOWN;
    defences->fortify = names.fortified ? YES : names.fortifiable ? NO : UNKNOWN;
}

static Defences judge_elf(const Layout *layout) {
    Defences defences = {0};
    judge_names(layout, &defences);
    unsigned type = layout->elf_facts.header.e_type;
    if (type != ET_EXEC && type != ET_DYN)
        return defences;
    defences.aslr = whether(type == ET_DYN);
    // With no header for the stack, it depends on the processor and the kernel.
    defences.nx =
        layout->elf_facts.has_stack_header ? whether(!layout->elf_facts.executable_stack) : UNKNOWN;
    defences.relro = !layout->elf_facts.has_relro  ? NO
                     : layout->elf_facts.binds_now ? YES
                                                   : PARTIAL;
    defences.control_flow =
        NO + layout->elf_facts.marks_branches + layout->elf_facts.guards_returns;
    return defences;
}

static Defences judge_pe(const Layout *layout) {
    enum { RELOCATIONS_STRIPPED = 1, DYNAMIC_BASE = 0x40, NX = 0x100, GUARD = 0x4000 };
    const PeFile *pe = layout->pe;
    bool has_canary = pe->security_cookie || layout_import(layout, "__stack_chk_fail");
    return (Defences){.aslr = whether(pe->dll_characteristics & DYNAMIC_BASE &&
                                      !(pe->characteristics & RELOCATIONS_STRIPPED)),
                      .nx = whether(pe->dll_characteristics & NX || pe->is_64),
                      .canary = has_canary ? YES : UNKNOWN,
                      .control_flow = whether(pe->dll_characteristics & GUARD)};
}

static Defences judge_macho(const Layout *layout) {
    enum { RUNS_STACK = 0x20000, PIE = 0x200000 };
    const MachoFile *macho = layout->macho;
    Defences defences = {
        .aslr = whether(macho->flags & PIE || !g_str_equal(layout->kind, "executable")),
        .nx = whether(!(macho->flags & RUNS_STACK)),
        .control_flow = whether(g_strcmp0(macho->arch, "arm64e") == 0)};
    judge_names(layout, &defences);
    return defences;
}

AnalyzerStatus inspect_hardening(Inspection *in) {
    static const char *const words[] = {"not_applicable", "unknown", "no", "partial", "yes"};
    const Layout *layout = &in->layout;
    Defences d = (layout->pe ? judge_pe : layout->macho ? judge_macho : judge_elf)(layout);
    json_object_set_new(in->report, "hardening",
                        json_pack("{ss ss ss ss ss ss}", "aslr", words[d.aslr], "nx", words[d.nx],
                                  "canary", words[d.canary], "relro", words[d.relro], "fortify",
                                  words[d.fortify], "control_flow", words[d.control_flow]));
    if (d.aslr == NO)
        inspect_find(in, &no_aslr, inspect_at_offset(in, 0, 0), "its headers allow no other base");
    if (d.nx == NO)
        inspect_find(in, &no_nx, inspect_at_offset(in, 0, 0),
                     "its headers allow code on the stack");
    return ANALYZER_COMPLETED;
}
