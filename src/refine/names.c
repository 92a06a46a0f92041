// Asks only for names and a comment, and turns them into notes, which can't change behaviour.
#include "refine/loop.h"

#include "base/identifier.h"
#include "program/known/known.h"
#include "refine/answer.h"

enum { LONGEST_NAME = 48, LONGEST_COMMENT = 300, MOST_BRACES = 64 };

// Starts a model's comment, which tells readers whose it is, and a later run that it is done.
#define GUESS "Model's guess: "

// A note that gives something its present name, as `0x1360 variable 2` and `total`.
typedef struct {
    const char *place, *name;
} Nameable;
typedef VEC(Nameable) Nameables;

// The C has a known name as it is, or with an ending such as `_2`.
static bool comes_from(const char *name, const char *known) {
    return known && g_str_has_prefix(name, known) && strchr("_", name[strlen(known)]);
}

// Names that the file, its debug data or the user gave are not the model's to change.
static bool is_given(const Subject *subject, const char *place, const char *name) {
    const Program *program = subject->decompilation->program;
    const Function *function = &program->functions.at[subject->function];
    const KnownFunction *known = known_function(program, subject->function);
    g_autofree char *made_up = g_strdup_printf("fn_%" G_GINT64_MODIFIER "x", function->address);
    if (g_str_has_suffix(place, " name"))
        return !g_str_equal(name, made_up);
    if (!known)
        return false;
    VEC_EACH (variable, known->variables)
        if (comes_from(name, variable->name))
            return true;
    for (uint64_t i = 0; known->type && i < known->type->count; i++)
        if (comes_from(name, known->type->fields[i].name))
            return true;
    return false;
}

static bool was_named(const Subject *subject) {
    const KnownFunction *known = known_function(subject->decompilation->program, subject->function);
    for (uint32_t i = 0; known && i < known->comments.count; i++)
        if (g_str_has_prefix(known->comments.at[i].text, GUESS))
            return true;
    return false;
}

static Nameables find_nameables(const Subject *subject, Arena *arena) {
    g_auto(GStrv) lines =
        g_strsplit(subject->decompilation->functions[subject->function].dump, "\n", -1);
    Nameables all = {0};
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        char *space = strrchr(g_strchomp(*line), ' ');
        const char *place = space ? arena_printf(arena, "%.*s", (int)(space - *line), *line) : NULL;
        if (place && !is_given(subject, place, space + 1))
            VEC_PUSH(arena, all, (Nameable){place, arena_printf(arena, "%s", space + 1)});
    }
    return all;
}

static const char *list_names(const Nameables *all, Arena *arena) {
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_EACH (item, *all) {
        bool repeats = false;
        for (const Nameable *earlier = all->at; earlier < item; earlier++)
            repeats |= g_str_equal(earlier->name, item->name);
        if (!repeats)
            g_string_append_printf(text, "%s\"%s\": \"...\"", text->len ? ", " : "", item->name);
    }
    return arena_printf(arena, "%s", text->str);
}

// The first object in the answer that has either field, whatever is around it. A small model
// may only repeat the form.
static json_t *find_object(const char *answer) {
    const char *start = answer_after_thinking(answer);
    for (unsigned i = 0; i < MOST_BRACES && (start = strchr(start, '{')); i++, start++) {
        json_auto_t *object = json_loads(start, JSON_DISABLE_EOF_CHECK, NULL);
        if ((json_is_object(json_object_get(object, "names")) || get_text(object, "comment")) &&
            !field_is(object, "comment", "..."))
            return json_incref(object);
    }
    return NULL;
}

static bool is_free(const Program *program, const char *name) {
    return !g_str_equal(name, "main") && !library_find(program->types, name) &&
           !library_type(program->types, name) && !image_symbol_named(program->image, name) &&
           !(program->known && g_hash_table_contains(program->known->names.taken, name));
}

static void add_notes(const Loop *loop, json_t *record, const Nameables *all,
                      const json_t *answer) {
    const Program *program = loop->subject->decompilation->program;
    json_t *notes = get_or_make(record, "notes", json_array);
    VEC_EACH (item, *all) {
        const char *name = get_text(json_object_get(answer, "names"), item->name);
        bool names_function = g_str_has_suffix(item->place, " name");
        if (!name || strlen(name) > LONGEST_NAME || !identifier_is_valid(name) ||
            g_str_equal(name, item->name) || (names_function && !is_free(program, name)))
            continue;
        if (names_function)
            set_text(record, "new_name", name);
        else
            json_array_append_new(notes, json_sprintf("%s %s", item->place, name));
    }
    const char *comment = get_text(answer, "comment");
    g_autofree char *line =
        comment ? g_utf8_substring(comment, 0, MIN(g_utf8_strlen(comment, -1), LONGEST_COMMENT))
                : NULL;
    for (char *c = line, *next; c && *c; c = next) {
        next = g_utf8_next_char(c);
        if (!g_unichar_isgraph(g_utf8_get_char(c)))
            memset(c, ' ', next - c);
    }
    if (line && *g_strstrip(line)) {
        json_array_append_new(
            notes, json_sprintf("%s comment " GUESS "%s", get_text(record, "address"), line));
        set_text(record, "comment", line);
    }
    set_text(record, "result", "named");
}

json_t *loop_for_names(const Loop *loop, GError **error) {
    Nameables all = find_nameables(loop->subject, loop->arena);
    json_auto_t *record = loop_record(loop);
    if (was_named(loop->subject)) {
        set_text(record, "result", "named");
        return json_incref(record);
    }
    const char *names = list_names(&all, loop->arena), *feedback = NULL;
    for (uint32_t round = 0; round < loop->settings->rounds; round++) {
        Instant asked = loop_now();
        Prompt prompt =
            prompt_for_names(loop->subject, loop->callees, names, feedback, loop->arena);
        Reply reply = chat_ask(loop->settings, loop->endpoint, prompt, round, loop->arena);
        Instant answered = loop_now();
        if (reply.end == CHAT_UNUSABLE)
            return error_set(error, "%s", reply.text), NULL;
        json_auto_t *answer = reply.end == CHAT_ANSWERED ? find_object(reply.text) : NULL;
        feedback = "It has no JSON object with \"comment\" and \"names\" filled in.";
        Judgement judgement = answer ? (Judgement){.outcome = ROUND_ACCEPTED}
                              : reply.end == CHAT_ANSWERED
                                  ? (Judgement){.outcome = ROUND_NO_CODE, .feedback = feedback}
                                  : loop_unanswered(reply);
        loop_add_round(loop, record, reply, &judgement, asked, answered);
        if (answer)
            add_notes(loop, record, &all, answer);
        if (answer || judgement.outcome <= ROUND_TOO_LONG)
            break;
    }
    return json_incref(record);
}

void names_print(GString *out, const Program *program, json_t *const *records) {
    Arena arena = {0};
    Identifiers names = identifiers_new(&arena);
    VEC_EACH (function, program->functions)
        identifiers_reserve(&names, function->name);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        if (get_text(records[i], "new_name")) {
            set_text(records[i], "new_name",
                     identifiers_add(&names,
                                     arena_printf(&arena, "%s", get_text(records[i], "new_name"))));
            g_string_append_printf(out, "%s name %s\n", get_text(records[i], "address"),
                                   get_text(records[i], "new_name"));
        }
        JSON_EACH (note, json_object_get(records[i], "notes"))
            g_string_append_printf(out, "%s\n",
                                   json_is_string(note) ? json_string_value(note) : "");
    }
    identifiers_free(&names);
    arena_free(&arena);
}
