// Finds the signatures that fit each function's bytes, and then narrows them down by their links
// until nothing changes: a callee must be able to have the name that its caller gives it.
#include "base/sorted.h"
#include "program/listing.h"
#include "signatures/signatures.h"

enum {
    KEY_BYTES = 8,
    // Evidence is counted in bytes that match.
    ENOUGH = 24,
    LINK_WORTH = 12,
    // A function this long is known even if a program has replaced something that it calls.
    UNMISTAKABLE = 128,
    MAX_ROUNDS = 16,
};

typedef struct {
    const Signature *signature;
    uint8_t mask[SIGNATURE_HEAD];
    uint32_t fixed; // bytes outside its holes
    bool is_taken;  // by the one function that it has been found to be
} Pattern;

typedef struct {
    uint64_t key;
    Pattern *pattern;
} Keyed;

typedef struct {
    VEC(Pattern *) patterns;
    Xrefs xrefs;
    bool is_vouched, is_known; // a known function names it; it is one
} Subject;

typedef struct {
    const Program *program;
    Arena *arena;
    // By which of the first bytes are holes, and then sorted by the others.
    struct {
        VEC(Keyed) keyed;
        uint64_t mask;
    } tables[1 << KEY_BYTES];
    GHashTable *names; // that some signature has
    Subject *subjects;
    bool changed;
} Matcher;

typedef struct {
    unsigned agreeing, differing;
    bool has_other_text;
} Judgement;

static void add_pattern(Matcher *m, const Signature *signature) {
    Pattern *pattern = ARENA_NEW(m->arena, Pattern, 1);
    pattern->signature = signature;
    pattern->fixed = signature->size;
    memset(pattern->mask, 0xff, MIN(signature->size, SIGNATURE_HEAD));
    VEC_EACH (hole, signature->holes) {
        pattern->fixed -= hole->size;
        if (hole->offset < SIGNATURE_HEAD)
            memset(pattern->mask + hole->offset, 0, MIN(hole->size, SIGNATURE_HEAD - hole->offset));
    }
    unsigned shape = 0;
    for (unsigned i = 0; i < KEY_BYTES; i++)
        shape |= (pattern->mask[i] & 1) << i;
    Keyed keyed = {.pattern = pattern};
    memcpy(&keyed.key, signature->head, KEY_BYTES);
    memcpy(&m->tables[shape].mask, pattern->mask, KEY_BYTES);
    VEC_PUSH(m->arena, m->tables[shape].keyed, keyed);
    VEC_EACH (name, signature->names)
        g_hash_table_add(m->names, (char *)*name);
}

static bool fits(const Pattern *pattern, const Function *function, const uint8_t *bytes,
                 size_t available) {
    const Signature *signature = pattern->signature;
    // A short one may be only how a longer function starts.
    if (signature->size > available ||
        (signature->size < SIGNATURE_HEAD && function->size > signature->size))
        return false;
    for (uint32_t i = 0; i < MIN(signature->size, SIGNATURE_HEAD); i++)
        if ((bytes[i] & pattern->mask[i]) != signature->head[i])
            return false;
    return signature_hash(signature, bytes) == signature->hash;
}

static void find_patterns(Matcher *m, const Function *function, Subject *subject) {
    const Image *image = m->program->image;
    size_t available;
    const uint8_t *bytes =
        image_bytes(image, function->address & ~(uint64_t)image->mode_bit, &available);
    uint64_t first = 0;
    memcpy(&first, bytes, MIN(available, KEY_BYTES));
    for (size_t shape = 0; shape < G_N_ELEMENTS(m->tables); shape++) {
        const Keyed *keyed = m->tables[shape].keyed.at;
        uint64_t key = first & m->tables[shape].mask;
        for (uint32_t i = SORTED_RANK(m->tables[shape].keyed, key); i-- && keyed[i].key == key;)
            if (fits(keyed[i].pattern, function, bytes, available))
                VEC_PUSH(m->arena, subject->patterns, keyed[i].pattern);
    }
}

static bool has_name(const Pattern *pattern, const char *name) {
    VEC_EACH (own, pattern->signature->names)
        if (g_str_equal(*own, name))
            return true;
    return false;
}

static Subject *subject_at(const Matcher *m, uint64_t address) {
    const Function *function = program_function_at(m->program, address);
    return function ? &m->subjects[function - m->program->functions.at] : NULL;
}

// What the function has where the link is, or 0. A literal's address comes before what it holds.
static uint64_t follow(const Matcher *m, const Subject *subject, const Link *link) {
    uint64_t at = m->program->functions.at[subject - m->subjects].address + link->offset;
    uint32_t low = 0;
    for (uint32_t high = subject->xrefs.count; low < high && link->kind != LINK_NEXT;) {
        uint32_t middle = (low + high) / 2;
        if (subject->xrefs.at[middle].from <= at)
            low = middle + 1;
        else
            high = middle;
    }
    if (link->kind == LINK_NEXT)
        return at;
    const Xref *xref =
        low && subject->xrefs.at[low - 1].from == at ? &subject->xrefs.at[low - 1] : NULL;
    return xref && (link->kind == LINK_OBJECT || xref->kind != XREF_READ) ? xref->to : 0;
}

static void judge_function(const Matcher *m, uint64_t target, const char *name, Judgement *j) {
    const Subject *callee = subject_at(m, target);
    const ImageSymbol *symbol = image_symbol_at(m->program->image, target);
    bool may_be = symbol && g_str_equal(symbol->name, name);
    for (uint32_t i = 0; callee && i < callee->patterns.count && !may_be; i++)
        may_be = has_name(callee->patterns.at[i], name);
    // Only a library calls its own inner functions.
    bool is_inner = *name == '_' && !library_find(m->program->types, name);
    if (may_be && (!callee || callee->is_known))
        j->agreeing += is_inner ? ENOUGH / LINK_WORTH : 1;
    j->differing += !may_be && (callee ? g_hash_table_contains(m->names, name) : symbol != NULL);
}

static Judgement judge(const Matcher *m, const Subject *subject, const Pattern *pattern) {
    Judgement j = {0};
    VEC_EACH (link, pattern->signature->links) {
        uint64_t target = link->kind == LINK_OBJECT ? 0 : follow(m, subject, link);
        const char *text =
            target && link->kind == LINK_TEXT ? image_string(m->program->image, target) : NULL;
        if (text && signature_text_hash(text) == link->number)
            j.agreeing++;
        else if (text)
            j.has_other_text = true;
        else if (target && link->kind != LINK_TEXT)
            judge_function(m, target, link->name, &j);
    }
    return j;
}

// Lower is better.
static unsigned doubt(const Matcher *m, const Subject *subject, const Pattern *pattern) {
    Judgement j = judge(m, subject, pattern);
    if ((j.differing || j.has_other_text) && pattern->fixed < UNMISTAKABLE && !subject->is_vouched)
        return UINT_MAX;
    return 2 * (j.differing + j.has_other_text) +
           (pattern->is_taken && pattern->signature->is_global);
}

static void narrow(Matcher *m, Subject *subject) {
    unsigned least = UINT_MAX;
    uint32_t kept = 0;
    VEC_EACH (pattern, subject->patterns) {
        unsigned own = doubt(m, subject, *pattern);
        kept = own < least ? 0 : kept;
        least = MIN(least, own);
        if (own != least || own == UINT_MAX)
            continue;
        // The list stays whole while it is judged, since functions call themselves and each other.
        Pattern *first = subject->patterns.at[kept];
        subject->patterns.at[kept++] = *pattern;
        *pattern = first == *pattern ? *pattern : first;
    }
    m->changed |= kept != subject->patterns.count;
    subject->patterns.count = kept;
}

static void vouch(Matcher *m, Subject *subject, const char *name) {
    uint32_t kept = 0;
    VEC_EACH (pattern, subject->patterns)
        if (has_name(*pattern, name))
            subject->patterns.at[kept++] = *pattern;
    if (!kept)
        return;
    m->changed |= !subject->is_vouched || kept != subject->patterns.count;
    subject->patterns.count = kept;
    subject->is_vouched = true;
}

static bool is_evident(const Matcher *m, const Subject *subject) {
    const Pattern *first = subject->patterns.at[0];
    return subject->is_vouched ||
           first->fixed + LINK_WORTH * judge(m, subject, first).agreeing >= ENOUGH;
}

static void decide(Matcher *m, Subject *subject) {
    if (!subject->patterns.count || !is_evident(m, subject))
        return;
    Pattern *first = subject->patterns.at[0];
    VEC_EACH (other, subject->patterns)
        if (!has_name(*other, first->signature->names.at[0]))
            return;
    subject->is_known = first->is_taken = m->changed = true;
    VEC_EACH (link, first->signature->links) {
        Subject *named = link->kind <= LINK_NEXT ? subject_at(m, follow(m, subject, link)) : NULL;
        if (named && !named->is_known)
            vouch(m, named, link->name);
    }
}

static void name_objects(const Matcher *m, const Subject *subject, GHashTable *named,
                         Matches *matches) {
    VEC_EACH (link, subject->patterns.at[0]->signature->links) {
        uint64_t address = link->kind == LINK_OBJECT ? follow(m, subject, link) : 0;
        const ImageSection *section = address ? image_section(m->program->image, address) : NULL;
        if (section && section->kind == SECTION_DATA &&
            link->number <= section->size - (address - section->address) &&
            g_hash_table_add(named, (char *)link->name))
            VEC_PUSH(m->arena, matches->objects,
                     (ImageSymbol){.name = link->name,
                                   .address = address,
                                   .size = link->number,
                                   .kind = SYMBOL_OBJECT});
    }
}

static void settle(Matcher *m) {
    Subject *end = m->subjects + m->program->functions.count;
    m->changed = true;
    for (unsigned round = 0; m->changed && round < MAX_ROUNDS; round++) {
        m->changed = false;
        for (Subject *subject = m->subjects; subject < end; subject++)
            if (!subject->is_known)
                narrow(m, subject);
        for (Subject *subject = m->subjects; subject < end; subject++)
            if (!subject->is_known)
                decide(m, subject);
    }
}

Matches signatures_match(const Signatures *signatures, const Program *program, Arena *arena) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t count = program->functions.count;
    Matcher m = {.program = program,
                 .arena = arena,
                 .names = names,
                 .subjects = ARENA_NEW(arena, Subject, count)};
    VEC_EACH (signature, signatures->all)
        add_pattern(&m, signature);
    for (size_t shape = 0; shape < G_N_ELEMENTS(m.tables); shape++)
        SORTED_SORT(m.tables[shape].keyed);
    Listing *listing = listing_new(program, 1);
    for (uint32_t i = 0; i < count; i++) {
        if (!program->functions.at[i].is_main)
            find_patterns(&m, &program->functions.at[i], &m.subjects[i]);
        if (m.subjects[i].patterns.count)
            m.subjects[i].xrefs = listing_references_in(listing, &program->functions.at[i], arena);
    }
    listing_free(listing);
    settle(&m);
    Matches matches = {.functions = ARENA_NEW(arena, Match, count)};
    g_hash_table_remove_all(names);
    for (uint32_t i = 0; i < count; i++) {
        const Subject *subject = &m.subjects[i];
        matches.functions[i].is_library =
            subject->is_known ||
            (subject->patterns.count && subject->patterns.at[0]->fixed >= ENOUGH);
        if (!subject->is_known)
            continue;
        matches.functions[i].signature = subject->patterns.at[0]->signature;
        name_objects(&m, subject, names, &matches);
    }
    return matches;
}
