// What exploring each routine gave, with the ids of all that it read and one digest of their state.
// Exploring is deterministic, so if that digest is the same now, so would the result be. Callees
// come first, and a change spreads to callers only while it changes what they see.
//
// A unit has one entry for each profile, with a record for each of its routines.
#include "base/pool.h"
#include "base/sorted.h"
#include "scan/index/store.h"

CODED_SIZE(Summary, 80);
CODED_SIZE(Fault, 256);
CODED_SIZE(WitnessInput, 80);

typedef struct {
    Reader stored;
    GString *fresh; // NULL unless it was explored in this scan
} Record;

struct Memo {
    Index *index;
    const World *world;
    Directory directory;
    uint64_t seed;
    unsigned jobs;
    char **entries;  // by unit
    Record *records; // by routine
};

static void load_task(void *context, uint32_t unit, Arena *scratch, unsigned worker) {
    Memo *memo = context;
    Reader in = {0};
    (void)scratch, (void)worker;
    const Unit *own = memo->world->units.at[unit];
    memo->entries[unit] = store_read(memo->index, hash_with(memo->seed, own->key), &in);
    while (reader_left(&in)) {
        uint64_t id = reader_unsigned(&in, 8), size = reader_unsigned(&in, 8);
        const uint8_t *bytes = reader_bytes(&in, size);
        const Routine *routine = g_hash_table_lookup(memo->directory.routines, &id);
        if (bytes && routine && routine->unit == own)
            memo->records[routine->index].stored = reader_over(bytes, size);
    }
}

Memo *memo_open(Index *index, const World *world, const ScanProfile *profile, unsigned jobs) {
    if (!index || !world->routines.count)
        return NULL;
    const Image *first = world->units.at[0]->image;
    Memo *memo = g_new(Memo, 1);
    *memo = (Memo){index,
                   world,
                   world_digest(world, jobs),
                   DIGEST_NUMBERS(index->seed, profile->rules, profile->steps, profile->visits,
                                  profile->solver_limit, profile->more_doubts, first->machine,
                                  first->system),
                   jobs,
                   g_new0(char *, world->units.count),
                   g_new0(Record, world->routines.count)};
    pool_for(jobs, world->units.count, load_task, memo);
    return memo;
}

static void store_task(void *context, uint32_t unit, Arena *scratch, unsigned worker) {
    const Memo *memo = context;
    const Unit *own = memo->world->units.at[unit];
    g_autoptr(GString) draft = store_draft();
    bool is_new = false;
    (void)scratch, (void)worker;
    VEC_EACH (routine, own->routines) {
        const Record *record = routine->id ? &memo->records[routine->index] : &(Record){0};
        Reader bytes =
            record->fresh ? reader_over(record->fresh->str, record->fresh->len) : record->stored;
        uint64_t start[] = {GUINT64_TO_LE(routine->id), GUINT64_TO_LE(reader_left(&bytes))};
        is_new |= record->fresh != NULL;
        if (!bytes.at)
            continue;
        g_string_append_len(draft, (const char *)start, sizeof start);
        g_string_append_len(draft, (const char *)bytes.at, (gssize)reader_left(&bytes));
    }
    if (is_new)
        store_write(memo->index, hash_with(memo->seed, own->key), draft);
}

void memo_close(Memo *memo) {
    if (!memo)
        return;
    pool_for(memo->jobs, memo->world->units.count, store_task, memo);
    for (uint32_t i = 0; i < memo->world->units.count; i++)
        g_free(memo->entries[i]);
    for (uint32_t i = 0; i < memo->world->routines.count; i++)
        if (memo->records[i].fresh)
            g_string_free(memo->records[i].fresh, true);
    g_hash_table_unref(memo->directory.routines);
    g_hash_table_unref(memo->directory.entities);
    g_free(memo->entries);
    g_free(memo->records);
    g_free(memo);
}

// Only a routine of an earlier wave shows what exploring it gave.
static uint64_t with_summary(uint64_t digest, const Routine *routine, const Routine *root) {
    return hash_with(digest, routine && routine->wave < root->wave ? routine->summary.digest : 0);
}

// 0 if some of what was read is gone.
static uint64_t digest_reads(const Memo *memo, const Routine *root, Addresses reads,
                             const ScanCounts *counts) {
    uint64_t digest =
        DIGEST_NUMBERS(0, root->is_called, root->is_main && memo->world->has_constructors);
    digest = digest_text(digest, counts->solver_queries ? prover_version() : NULL);
    VEC_EACH (id, reads) {
        const Entity *entity = g_hash_table_lookup(memo->directory.entities, id);
        const Routine *routine =
            entity ? entity->routine : g_hash_table_lookup(memo->directory.routines, id);
        if (!entity && !routine)
            return 0;
        digest = with_summary(hash_with(digest, entity ? entity->digest : routine->digest), routine,
                              root);
    }
    return digest;
}

static void code_summary(Codec *c, Summary *summary) {
    CODE(c, summary->is_explored);
    CODE(c, summary->never_returns);
    CODE(c, summary->writes_elsewhere);
    CODE(c, summary->touches);
    CODE(c, summary->frees);
    CODE(c, summary->needs);
    CODE(c, summary->has_range);
    CODE(c, summary->low);
    CODE(c, summary->high);
    CODE(c, summary->allocates);
    CODE_VEC(c, summary->faults);
}

static void code_routine(Codec *c, const Memo *memo, const Routine **routine) {
    uint64_t id = *routine ? (*routine)->id : 0;
    CODE(c, id);
    *routine = g_hash_table_lookup(memo->directory.routines, &id);
    c->in.failed |= id && !*routine;
}

static void code_step(Codec *c, const Memo *memo, Step *step) {
    uint64_t offset = step->routine ? step->address - step->routine->address : 0;
    code_routine(c, memo, &step->routine);
    CODE(c, offset);
    step->address = step->routine ? step->routine->address + offset : 0;
    code_text(c, &step->note);
}

static void code_witness(Codec *c, const Memo *memo, Witness *witness) {
    code_routine(c, memo, &witness->entry);
    CODE_VEC(c, witness->arguments);
    CODE(c, witness->given);
    CODE_EACH (c, input, witness->inputs) {
        CODE(c, input->kind);
        code_text(c, &input->function);
        code_text(c, &input->variable);
        CODE(c, input->number);
        CODE(c, input->has_result);
        CODE(c, input->result);
        CODE(c, input->length);
        CODE_VEC(c, input->bytes);
        CODE_VEC(c, input->numbers);
    }
    CODE_VEC(c, witness->failures);
}

static void code_faults(Codec *c, const Memo *memo, Faults *faults) {
    CODE_EACH (c, fault, *faults) {
        CODE(c, fault->rule);
        code_text(c, &fault->message);
        code_text(c, &fault->subject);
        CODE(c, fault->key);
        code_step(c, memo, &fault->at);
        code_step(c, memo, &fault->origin);
        code_step(c, memo, &fault->test);
        code_step(c, memo, &fault->instruction);
        code_routine(c, memo, &fault->owner);
        code_text(c, &fault->variable);
        CODE(c, fault->buffer);
        CODE_EACH (c, step, fault->trace)
            code_step(c, memo, step);
        CODE(c, fault->is_late);
        CODE(c, fault->level);
        CODE(c, fault->doubts);
        code_witness(c, memo, &fault->witness);
    }
}

bool memo_recall(Memo *memo, Routine *routine, Exploration *exploration, Arena *arena) {
    if (!memo)
        return false;
    Arena scratch = {0};
    Codec c = {.in = memo->records[routine->index].stored, .arena = &scratch};
    Addresses reads = {0};
    Exploration found = {0};
    Summary summary = routine->summary;
    uint64_t digest = 0;
    CODE_VEC(&c, reads);
    CODE(&c, found.counts);
    CODE(&c, digest);
    bool is_same = digest && digest == digest_reads(memo, routine, reads, &found.counts);
    arena_free(&scratch);
    if (!is_same)
        return false;
    c.arena = arena;
    code_summary(&c, &summary);
    CODE(&c, summary.digest);
    code_faults(&c, memo, &found.faults);
    if (c.in.failed)
        return false;
    routine->summary = summary;
    found.counts.recalled = 1;
    *exploration = found;
    return true;
}

void memo_keep(Memo *memo, Routine *routine, Exploration *exploration, Addresses reads) {
    if (!memo)
        return;
    Codec c = {.out = memo->records[routine->index].fresh = g_string_new(NULL)};
    SORTED_UNIQUE(reads);
    uint64_t digest = digest_reads(memo, routine, reads, &exploration->counts);
    CODE_VEC(&c, reads);
    CODE(&c, exploration->counts);
    CODE(&c, digest);
    size_t start = c.out->len;
    code_summary(&c, &routine->summary);
    routine->summary.digest = digest_bytes(0, c.out->str + start, c.out->len - start);
    CODE(&c, routine->summary.digest);
    code_faults(&c, memo, &exploration->faults);
}
