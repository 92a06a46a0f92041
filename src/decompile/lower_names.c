// Names for variables: a stem that says what each is for, and a number where that is not enough.
#include "decompile/lower.h"

#include "base/identifier.h"
#include "program/known/known.h"

typedef struct {
    const char *stem;
    int length;
    unsigned count;
} Stem;

// A stem's count from before a variable that is now in sight.
typedef struct {
    uint32_t stem;
    unsigned count;
} Shadow;

typedef struct {
    const Idioms *idioms;
    const Lowered *lowered;
    VEC(Stem) stems;
    VEC(Shadow) in_sight;
} Namer;

static const char *const counters[] = {"i", "j", "k"};

static bool is_among(const char *name, const char *list) {
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool is_text(const Type *type) {
    return type->kind == TYPE_POINTER && type->target->kind == TYPE_INT &&
           type->target->size == 1 && type->target->is_signed;
}

// The usual names for the library's own structs.
static const char *by_type(const Type *type) {
    static const char *const names[][2] = {{"stat", "st"},
                                           {"stat64", "st"},
                                           {"timespec", "ts"},
                                           {"timeval", "tv"},
                                           {"tm", "tm"},
                                           {"dirent", "entry"},
                                           {"dirent64", "entry"},
                                           {"sigaction", "action"},
                                           {"_IO_FILE", "stream"},
                                           {"passwd", "user"},
                                           {"__va_list_tag", "args"}};
    if (!g_strcmp0(type->alias, "va_list"))
        return "args";
    type = type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY ? type->target : type;
    for (unsigned i = 0; type->tag && i < G_N_ELEMENTS(names); i++)
        if (type->tag[0] == names[i][0][0] && strcmp(type->tag, names[i][0]) == 0)
            return names[i][1];
    return NULL;
}

static const char *number_by_roles(const CVariable *variable, unsigned roles) {
    unsigned changes =
        roles & (ROLE_COMPUTED | ROLE_COUNTS | ROLE_SUMS | ROLE_MULTIPLIES | ROLE_TESTED);
    if (variable->is_parameter)
        return roles & ROLE_BOUNDS ? "n" : NULL;
    if (changes == ROLE_COUNTS && roles & ROLE_SET && variable->type->kind == TYPE_INT)
        return roles & (ROLE_DRIVES | ROLE_SET_WIDE | ROLE_SUBSCRIPT)   ? "i"
               : (roles & (ROLE_PLACES | ROLE_RETURNED)) == ROLE_PLACES ? "pos"
                                                                        : "count";
    if ((changes & ~ROLE_COUNTS) == ROLE_SUMS && roles & ROLE_SET &&
        !(roles & (ROLE_DRIVES | ROLE_SUBSCRIPT)))
        return "sum";
    if (changes == ROLE_MULTIPLIES && roles & ROLE_SET)
        return "product";
    bool is_flag = !(changes & ~ROLE_TESTED) && roles & (ROLE_SET | ROLE_TESTED) &&
                   !(roles & ROLE_SET_WIDE) && type_is_integer(variable->type) &&
                   !variable->in_memory;
    return roles & ROLE_RETURNED ? "result" : is_flag ? "flag" : NULL;
}

static const char *pointer_by_roles(const CVariable *variable, unsigned roles) {
    const Type *type = variable->type;
    if (!variable->is_parameter)
        return roles & ROLE_RETURNED ? "result" : NULL;
    if (is_text(type))
        return "s";
    if (type->target->kind == TYPE_STRUCT)
        return !variable->index && roles & ROLE_RETURNED && roles & ROLE_WRITTEN ? "result" : NULL;
    return roles & ROLE_INDEXED                             ? "array"
           : roles & ROLE_WRITTEN && !(roles & ROLE_COUNTS) ? "out"
                                                            : NULL;
}

// `given` is from lowering: a letter for the kind of value, or a library parameter's name.
static const char *stem_of(const Namer *namer, const CVariable *variable, const char *given) {
    const VariableUse *use = &namer->idioms->uses[variable->index];
    const Type *type = variable->type;
    const char *stem = by_type(type);
    bool is_pointer = type->kind == TYPE_POINTER;
    if (stem || type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT)
        return stem ? stem : given;
    if (!given[1] && strchr("ijk", given[0])) {
        stem = use->roles & ROLE_DRIVES ? NULL : number_by_roles(variable, use->roles);
        return stem && strcmp(stem, "result") != 0 ? stem : "i";
    }
    if (use->extreme && use->computations <= 2 && !variable->is_parameter &&
        !(use->roles & (ROLE_COUNTS | ROLE_SUMS)))
        return use->extreme;
    // Such a name spreads to all that is computed or copied from one argument.
    bool is_vague =
        !given[1] ||
        is_among(given, " block data dest src buffer value next size count argc number ");
    if (!is_vague && (is_pointer || !use->stem))
        return given;
    bool is_own = variable->is_parameter && (!is_pointer || type->target->size <= 1) && given[1] &&
                  strcmp(given, "block") != 0;
    if (is_own)
        return given;
    stem =
        is_pointer ? pointer_by_roles(variable, use->roles) : number_by_roles(variable, use->roles);
    // What is copied is passed as bytes, which says nothing of a struct.
    if (use->stem && !(is_pointer && type->target->kind == TYPE_STRUCT &&
                       is_among(use->stem, " dest src data buffer ")))
        return use->stem;
    if (stem)
        return stem;
    if (use->meaning == &idiom_characters && type->kind == TYPE_INT)
        return "c";
    return variable->is_parameter ? "a" : is_pointer ? "p" : "v";
}

static bool is_bare(const Stem *stem) {
    return stem->length == 1 && strchr("apv", stem->stem[0]);
}

static const char *candidate(Arena *arena, Stem *stem, const CVariable *variable) {
    unsigned number = ++stem->count;
    bool letter = stem->length == 1;
    if (letter && stem->stem[0] == 'i' && number <= G_N_ELEMENTS(counters))
        return counters[number - 1];
    if (letter && stem->stem[0] == 'a' && variable->is_parameter)
        number = stem->count = MAX(number, variable->index + 1);
    char *name = arena_zeroed(arena, stem->length + sizeof "4294967295"),
         *end = name + stem->length;
    memcpy(name, stem->stem, stem->length);
    if (number == 1 && !is_bare(stem))
        return name;
    for (unsigned rest = number; rest; rest /= 10)
        end++;
    for (; number; number /= 10)
        *--end = (char)('0' + number % 10);
    return name;
}

static bool is_taken(const Idioms *idioms, const char *name) {
    VEC_EACH (borrowed, idioms->borrowed)
        if (strcmp(*borrowed, name) == 0)
            return true;
    const Known *known = idioms->program->known;
    return globals_has_name(idioms->globals, name) || (known && known_is_typedef(known, name));
}

// A stem ends in no digit and is no other counter's name, so all names differ.
static Stem *find_stem(Namer *namer, const char *text) {
    int length = (int)strlen(text);
    while (length > 1 && g_ascii_isdigit(text[length - 1]))
        length--;
    if (length == 1 && (text[0] == 'j' || text[0] == 'k'))
        text = "i";
    VEC_EACH (stem, namer->stems)
        if (stem->length == length && memcmp(stem->stem, text, length) == 0)
            return stem;
    VEC_PUSH(namer->idioms->tree->arena, namer->stems, (Stem){text, length, 0});
    return &namer->stems.at[namer->stems.count - 1];
}

static void give_name(const Idioms *idioms, Stem *stem, CVariable *variable) {
    do
        variable->name = candidate(idioms->tree->arena, stem, variable);
    while (is_taken(idioms, variable->name) ||
           (stem->length > 1 && !identifier_is_valid(variable->name)));
}

static void declare(Namer *namer, CVariable *variable) {
    const Lowered *lowered = namer->lowered;
    const char *given = variable->index < lowered->stems.count ? lowered->stems.at[variable->index]
                                                               : variable->name;
    Stem *stem = find_stem(namer, stem_of(namer, variable, given));
    // A bare number is only of use if it tells a variable from all others.
    if (!is_bare(stem))
        VEC_PUSH(namer->idioms->tree->arena, namer->in_sight,
                 (Shadow){stem - namer->stems.at, stem->count});
    give_name(namer->idioms, stem, variable);
}

static void leave_scope(Namer *namer, uint32_t outer) {
    while (namer->in_sight.count > outer) {
        Shadow shadow = namer->in_sight.at[--namer->in_sight.count];
        namer->stems.at[shadow.stem].count = shadow.count;
    }
}

// A name is free again once its block has ended.
static void name_list(Namer *namer, const CStmt *list) {
    for (const CStmt *s = list; s; s = s->next) {
        if (s->kind == C_DECLARE)
            declare(namer, (s->expr->kind == C_ASSIGN ? s->expr->a : s->expr)->variable);
        if (!s->body && !s->other)
            continue;
        uint32_t outer = namer->in_sight.count;
        name_list(namer, s->kind == C_FOR ? s->other : NULL);
        name_list(namer, s->body);
        leave_scope(namer, outer);
        name_list(namer, s->kind == C_FOR ? NULL : s->other);
        leave_scope(namer, outer);
    }
}

void lower_names(const Idioms *idioms, const Lowered *lowered) {
    Namer namer = {.idioms = idioms, .lowered = lowered};
    VEC_EACH (variable, lowered->function.variables)
        if ((*variable)->is_parameter)
            declare(&namer, *variable);
    name_list(&namer, lowered->function.body);
}
