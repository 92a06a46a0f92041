// Prepares a unit of Rust or Swift: whose each function is, what stands for those of the libraries,
// where the code stops the program, and where it is unsafe.
#include "scan/language.h"
#include "scan/library/behaviour.h"
#include "scan/managed/debug.h"
#include "scan/managed/text.h"
#include "scan/managed/weak.h"
#include "scan/rust/library.h"
#include "scan/secrets.h"
#include "scan/swift/library.h"

// Unoptimised code of these languages takes about this many steps where C takes one.
enum { WORDINESS = 3, LONGEST_WAY = 4, DEEPEST_SIMPLE = 24 };

#define CIPHER_WORDS "crypt|cipher|aes|chacha|hmac|aead|seal|secretbox"

typedef enum { SHAPE_UNSEEN, SHAPE_OPEN, SHAPE_SIMPLE, SHAPE_INTRICATE } Simplicity;

typedef struct {
    Unit *unit;
    const Description *descriptions; // by routine
    Simplicity *simplicity;          // likewise
    Trap *traps;                     // by entity: what a call of it is
    Arena arena;
} Adapting;

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// A shared reference can change only what is in a cell.
static bool is_read_only(const char *type) {
    return rust_integer_size(type) || g_str_equal(type, "char") || g_str_equal(type, "bool") ||
           (*type == '&' && !strstr(type, "mut ") && !strstr(type, "Cell") &&
            !strstr(type, "sync::") && !strstr(type, "dyn ") && !strstr(type, "{closure"));
}

static void read_parameters(Entity *entity, const Description *description, const char *whole,
                            bool is_rust) {
    static const char *const nonces[] = {"iv", "nonce", NULL};
    CalleeFacts *callee = &entity->callee;
    callee->only_reads = is_rust;
    VEC_EACH (parameter, description->parameters) {
        callee->only_reads &= is_read_only(parameter->type);
        if (!parameter->passing || callee->is_standard)
            continue;
        uint8_t reg = parameter->passing->reg + 1;
        bool is_key = g_str_equal(parameter->name, "key"),
             is_nonce = g_strv_contains(nonces, parameter->name);
        if (secret_is_name(parameter->name))
            callee->password = reg;
        else if (is_rust && (is_key || is_nonce) && matches(CIPHER_WORDS, whole))
            *(is_key ? &callee->key : &callee->nonce) = reg;
        parameter->passing->is_bytes =
            description->is_public && description->is_own &&
            (g_str_equal(parameter->type, "&[u8]") || g_str_equal(parameter->type, "&str"));
    }
}

// Another crate's function has no debug data here unless it is generic, so its name must say that
// it makes a key or a nonce of bytes.
static void read_maker(CalleeFacts *callee, const RustName *name) {
    if (callee->is_standard || !matches("^(new|from|(try_)?assume_unique)", name->method) ||
        !matches(CIPHER_WORDS, name->whole))
        return;
    if (matches("^(x?nonce|iv)$", name->owner))
        callee->nonce = ANY_REGISTER;
    else if (matches("^Key(Iv)?Init$", name->trait) ||
             matches("^(Unbound|Secret|Signing)?Key$", name->owner))
        callee->key = ANY_REGISTER;
}

static void describe_rust(Adapting *a, Entity *entity, const Description *description) {
    RustName name = rust_name(entity->name, &a->arena);
    Routine *routine = entity->routine;
    CalleeFacts *callee = &entity->callee;
    bool is_own = description && description->is_own;
    callee->is_standard = !is_own && name.is_standard && name.whole != entity->name;
    callee->model = is_own ? 0 : rust_model_for(&name);
    a->traps[entity - a->unit->entities.at] = is_own ? TRAP_NONE : rust_trap_for(&name);
    uint8_t weakness = callee->is_standard ? 0 : weak_algorithm(name.whole);
    callee->weakness = rust_starts_algorithm(&name) ? weakness : 0;
    if (!description)
        read_maker(callee, &name);
    if (!routine)
        return;
    routine->name = arena_printf(&a->unit->arena, "%s", rust_title(&name, &a->arena));
    routine->is_weak_code = weakness;
    if (description) {
        // Keeping dead code makes every symbol global.
        entity->is_exported &= description->is_public || routine->is_main;
        callee->is_described = true;
        callee->result_size = (uint16_t)MIN(description->result_size, UINT16_MAX);
        read_parameters(entity, description, name.whole, true);
    }
}

static void describe_swift(Adapting *a, Entity *entity, const Description *description) {
    bool is_own = description && description->is_own;
    entity->callee.is_standard = !is_own && swift_is_standard(entity->name);
    entity->callee.model = is_own ? 0 : swift_model_for(entity->name);
    a->traps[entity - a->unit->entities.at] =
        swift_is_failure(entity->name) ? TRAP_OTHER : TRAP_NONE;
    // The runtime fills in a type's tables, but changes nothing that the compiler wrote there.
    entity->is_constant |=
        entity->kind == ENTITY_VARIABLE &&
        (g_str_has_suffix(entity->name, "Mf") || g_str_has_suffix(entity->name, "WP"));
    if (!is_own)
        return;
    entity->routine->name =
        *description->name ? arena_printf(&a->unit->arena, "%s", description->name) : "{closure}";
    read_parameters(entity, description, description->name, false);
}

static void describe(Adapting *a, Entity *entity) {
    Routine *routine = entity->routine;
    const Description *description =
        routine ? &a->descriptions[routine - a->unit->routines.at] : NULL;
    description = description && description->name ? description : NULL;
    if (routine) {
        routine->is_foreign = !description || !description->is_own;
        routine->summary.size = (routine->summary.size + WORDINESS - 1) / WORDINESS;
    }
    if (entity->name && (entity->kind != ENTITY_VARIABLE || a->unit->language == LANGUAGE_SWIFT))
        (a->unit->language == LANGUAGE_RUST ? describe_rust : describe_swift)(a, entity,
                                                                              description);
}

static const Entity *target_of(const Routine *routine, IrRef call) {
    const Entity *target = routine->calls.at[routine_note(routine, call) - 1].target;
    return target ? target->meant : NULL;
}

// What a block that leads straight to the end of the program is for.
static Trap trap_of(const Adapting *a, const Routine *routine, const IrBlock *block) {
    const IrFunc *f = routine->f;
    bool has_calls = false;
    for (unsigned i = 0; i < LONGEST_WAY && block->successors.count < 2; i++) {
        VEC_EACH (ref, block->pinned) {
            const Entity *target = ir_op(f, *ref) == IR_CALL ? target_of(routine, *ref) : NULL;
            Trap trap = target && target->kind != ENTITY_SECTION
                            ? a->traps[target - a->unit->entities.at]
                            : TRAP_NONE;
            if (trap)
                return a->unit->language == LANGUAGE_SWIFT ? swift_trap_for(f, block, *ref) : trap;
            has_calls |= ir_op(f, *ref) == IR_CALL;
            // The program's own last words may have faults too.
            if (target && target->routine && !target->routine->is_foreign)
                return TRAP_NONE;
        }
        if (!block->successors.count)
            return has_calls || ir_op(f, block->exit) == IR_RETURN ? TRAP_NONE
                   : a->unit->language == LANGUAGE_SWIFT           ? TRAP_OVERFLOW
                                                                   : TRAP_OTHER;
        block = &f->blocks.at[*block->successors.at];
    }
    return TRAP_NONE;
}

static const Model *model_of(const Unit *unit, const Entity *entity) {
    unsigned number = entity->callee.model;
    return !number                           ? NULL
           : unit->language == LANGUAGE_RUST ? &rust_models[number - 1]
                                             : &swift_models[number - 1];
}

// What another unit defines is the program's too, unless it is part of Rust's library.
static bool may_be_own(const Entity *entity) {
    if (entity->routine)
        return !entity->routine->is_foreign;
    return entity->name && g_str_has_prefix(entity->name, "_R") && !entity->callee.is_standard &&
           !strstr(entity->name, "hashbrown");
}

// To drop a value is no step of an iteration.
static bool calls_back(const Unit *unit, const Routine *routine) {
    VEC_EACH (call, routine->calls) {
        const Entity *target = call->target ? call->target->meant : NULL;
        const Model *model = target ? model_of(unit, target) : NULL;
        if (target && !(model && model->act == drops) &&
            (may_be_own(target) || target->callee.calls_back))
            return true;
    }
    return false;
}

static void spread_callbacks(Unit *unit) {
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        VEC_EACH (entity, unit->entities)
            if (entity->routine && entity->routine->is_foreign && !entity->callee.calls_back &&
                calls_back(unit, entity->routine))
                has_grown = entity->callee.calls_back = true;
    }
}

// An iterator's loops are followed if they run the program's closures, which then get its items.
static void find_iterations(Adapting *a) {
    spread_callbacks(a->unit);
    VEC_EACH (entity, a->unit->entities) {
        const Routine *routine = entity->routine;
        // The library's own closures only hand an item on.
        if (!routine || !routine->f || !entity->callee.is_standard ||
            !(entity->callee.calls_back || g_str_has_suffix(routine->name, "{closure}")))
            continue;
        const Model *model = model_of(a->unit, entity);
        Simplicity *known = &a->simplicity[routine - a->unit->routines.at];
        // `all` and `any` test every item, which a few rounds of their loops would not show.
        if (model && model->act == examines)
            *known = SHAPE_INTRICATE;
        else if ((!model || model->flags & MODEL_ITERATES) &&
                 strstr(rust_name(entity->name, &a->arena).whole, "::iter::"))
            *known = SHAPE_SIMPLE;
    }
}

// Whether a library's function can be followed to its end. Were it left half way, the inner
// function that stood for the rest would be one whose arguments say less.
static bool is_simple(Adapting *a, const Routine *routine, unsigned depth) {
    Simplicity *known = &a->simplicity[routine - a->unit->routines.at];
    if (*known || !routine->f || depth > DEEPEST_SIMPLE)
        return *known == SHAPE_SIMPLE;
    *known = SHAPE_OPEN;
    const Entity *entity = unit_entity(a->unit, routine->address);
    bool is_standard = entity && entity->callee.is_standard;
    // Swift's compiler wraps a function that is passed by name, and the wrapper is no library's.
    bool is_thunk = !is_standard && a->unit->language == LANGUAGE_SWIFT;
    bool holds = true;
    for (uint32_t i = 0; holds && i < routine->f->blocks.count; i++) {
        holds = !routine->blocks[i].loop;
        VEC_EACH (ref, routine->f->blocks.at[i].pinned) {
            const Entity *target = ir_op(routine->f, *ref) == IR_CALL && !routine->blocks[i].trap
                                       ? target_of(routine, *ref)
                                       : NULL;
            if (!holds || !target || target->callee.model || target->kind == ENTITY_SECTION ||
                a->traps[target - a->unit->entities.at])
                continue;
            holds = target->routine
                        ? !target->routine->is_foreign || is_simple(a, target->routine, depth + 1)
                        : is_thunk || (is_standard && may_be_own(target)) ||
                              (target->name && behaviour_find(target->name));
        }
    }
    *known = holds ? SHAPE_SIMPLE : SHAPE_INTRICATE;
    return holds;
}

// A byte for each line of the file, up to its last unsafe one.
static GByteArray *unsafe_lines(const char *file) {
    Arena arena = {0};
    GByteArray *lines = g_byte_array_new();
    for (const Token *at = tokens_of_file(file, &arena); at->kind; at++) {
        const Token *body = text_unsafe_body(at);
        while (body && lines->len <= body[body->span].line)
            g_byte_array_append(lines, &(uint8_t){lines->len >= at->line}, 1);
    }
    arena_free(&arena);
    return lines;
}

static void mark_unsafe(Unit *unit) {
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_byte_array_unref);
    VEC_EACH (routine, unit->routines) {
        for (IrRef ref = 1; routine->f && !routine->is_foreign && ref < routine->f->count; ref++) {
            const LineRow *row =
                unit_line(unit, routine->address + (uint64_t)(int64_t)routine->f->sites[ref]);
            if (!row || path_language(row->file) != LANGUAGE_RUST)
                continue;
            if (!g_hash_table_contains(files, row->file))
                g_hash_table_insert(files, (char *)row->file, unsafe_lines(row->file));
            const GByteArray *lines = g_hash_table_lookup(files, row->file);
            routine->notes[ref] |=
                row->line < lines->len && lines->data[row->line] ? NOTE_UNSAFE : 0;
        }
    }
}

void language_adapt(Unit *unit) {
    Adapting a = {.unit = unit};
    a.descriptions = descriptions_read(unit, &a.arena);
    a.simplicity = ARENA_NEW(&a.arena, Simplicity, unit->routines.count);
    a.traps = ARENA_NEW(&a.arena, Trap, unit->entities.count);
    VEC_EACH (entity, unit->entities)
        describe(&a, entity);
    VEC_EACH (routine, unit->routines)
        for (uint32_t i = 0; routine->f && i < routine->f->blocks.count; i++)
            routine->blocks[i].trap = trap_of(&a, routine, &routine->f->blocks.at[i]);
    if (unit->language == LANGUAGE_RUST)
        find_iterations(&a);
    VEC_EACH (entity, unit->entities) {
        const Model *model = model_of(unit, entity);
        if (entity->routine && entity->routine->is_foreign &&
            !(model && model->flags & MODEL_FOLLOWS))
            entity->routine->is_opaque = !is_simple(&a, entity->routine, 0);
    }
    if (unit->language == LANGUAGE_RUST)
        mark_unsafe(unit);
    arena_free(&a.arena);
}
