// Asks only for names and a comment, and turns them into notes, which can't change behaviour.
#include "refine/loop.h"

#include "base/identifier.h"
#include "refine/answer.h"

enum { LONGEST_NAME = 48, LONGEST_COMMENT = 300 };

// A note that gives something its present name, as `0x1360 variable 2` and `total`.
typedef struct {
    const char *place, *name;
} Nameable;
typedef VEC(Nameable) Nameables;

// Names that the file, its debug data or the user gave are not the model's to change.
static bool is_given(const Subject *subject, const char *place) {
    const Function *function = &subject->decompilation->program->functions.at[subject->function];
    return g_str_has_suffix(place, " name") &&
           (function->symbol || function->is_main || !g_str_has_prefix(subject->name, "fn_"));
}

static Nameables find_nameables(const Subject *subject, Arena *arena) {
    g_auto(GStrv) lines =
        g_strsplit(subject->decompilation->functions[subject->function].dump, "\n", -1);
    Nameables all = {0};
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        char *space = strrchr(g_strchomp(*line), ' ');
        const char *place = space ? arena_printf(arena, "%.*s", (int)(space - *line), *line) : NULL;
        if (place && !is_given(subject, place))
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
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", item->name);
    }
    return arena_printf(arena, "%s", text->len ? text->str : "none");
}

// The first object in the answer, whatever is around it.
static json_t *find_object(const char *answer) {
    const char *start = strchr(answer_after_thinking(answer), '{');
    json_t *object = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    if (!json_is_object(json_object_get(object, "names")) && !get_text(object, "comment"))
        g_clear_pointer(&object, json_decref);
    return object;
}

static void add_notes(const Loop *loop, json_t *record, const Nameables *all,
                      const json_t *answer) {
    const Program *program = loop->subject->decompilation->program;
    json_t *notes = get_or_make(record, "notes", json_array);
    VEC_EACH (item, *all) {
        const char *name = get_text(json_object_get(answer, "names"), item->name);
        bool names_function = g_str_has_suffix(item->place, " name");
        if (!name || strlen(name) > LONGEST_NAME || !identifier_is_valid(name) ||
            g_str_equal(name, item->name) ||
            (names_function &&
             (library_find(program->types, name) || image_symbol_named(program->image, name))))
            continue;
        json_array_append_new(notes, json_sprintf("%s %s", item->place, name));
        if (names_function)
            set_text(record, "new_name", name);
    }
    const char *comment = get_text(answer, "comment");
    g_autofree char *line =
        comment ? g_utf8_substring(comment, 0, MIN(g_utf8_strlen(comment, -1), LONGEST_COMMENT))
                : NULL;
    for (char *c = line; c && *c; c++)
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    if (line && *g_strstrip(line)) {
        json_array_append_new(notes,
                              json_sprintf("%s comment %s", get_text(record, "address"), line));
        set_text(record, "comment", line);
    }
    set_text(record, "result", "named");
}

json_t *loop_for_names(const Loop *loop, GError **error) {
    Nameables all = find_nameables(loop->subject, loop->arena);
    json_auto_t *record = loop_record(loop);
    const char *names = list_names(&all, loop->arena), *feedback = NULL;
    for (uint32_t round = 0; round < loop->settings->rounds; round++) {
        int64_t times[3] = {g_get_monotonic_time()};
        Prompt prompt =
            prompt_for_names(loop->subject, loop->callees, names, feedback, loop->arena);
        Reply reply = chat_ask(loop->settings, loop->endpoint, prompt, round, loop->arena);
        times[1] = times[2] = g_get_monotonic_time();
        if (reply.end == CHAT_UNUSABLE)
            return error_set(error, "%s", reply.text), NULL;
        json_auto_t *answer = reply.end == CHAT_ANSWERED ? find_object(reply.text) : NULL;
        feedback = "It has no JSON object with \"comment\" and \"names\".";
        Judgement judgement = answer ? (Judgement){.outcome = ROUND_ACCEPTED}
                              : reply.end == CHAT_ANSWERED
                                  ? (Judgement){.outcome = ROUND_NO_CODE, .feedback = feedback}
                                  : loop_unanswered(reply);
        loop_add_round(loop, record, reply, &judgement, times);
        if (answer)
            add_notes(loop, record, &all, answer);
        if (answer || judgement.outcome <= ROUND_TOO_LONG)
            break;
    }
    return json_incref(record);
}
