// Runs a pair, a golden case or a system's binary through the scanner or a peer, and only records.
#include "bench/scan/suite.h"
#include "scan/endings.h"

enum { LONGEST_FILLER = 1 << 20, ORACLE_RUNS = 2 };

json_t *scan_directives(const char *text) {
    json_t *found = json_object();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && g_str_has_prefix(*line, "//"); line++) {
        g_auto(GStrv) parts = g_strsplit(*line + strlen("//"), ": ", 2);
        if (parts[0] && parts[1] && is_plain_name(g_strstrip(parts[0])))
            json_array_append_new(get_or_make(found, parts[0], json_array),
                                  text_new(g_strchomp(parts[1])));
    }
    return found;
}

static const char *directive(const Job *job, const char *name) {
    return json_string_value(
        json_array_get(json_object_get(json_object_get(job->record, "directives"), name), 0));
}

// In the form that printf(1) takes, since a trial's files are text.
static char *input_format(const char *text) {
    GString *format = g_string_new(NULL);
    for (const char *at = text ? text : ""; *at; at++) {
        if (*at == '{') {
            uint64_t count = g_ascii_strtoull(at + 1, (char **)&at, 10);
            for (uint64_t i = 0; i < MIN(count, LONGEST_FILLER); i++)
                g_string_append_c(format, 'A');
            at -= *at != '}';
        } else if (g_str_has_prefix(at, "\\x") && g_ascii_isxdigit(at[2]) &&
                   g_ascii_isxdigit(at[3])) {
            g_string_append_printf(format, "\\%03o",
                                   g_ascii_xdigit_value(at[2]) * 16 + g_ascii_xdigit_value(at[3]));
            at += 3;
        } else {
            g_string_append_len(format, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
        }
    }
    return g_string_free(format, false);
}

// The faulty twin must draw a sanitizer's report each time, and the mended one never. A pattern in
// unset variables makes a use of one crash.
static bool confirm_twin(Job *job, bool is_fixed) {
    const char *program = is_fixed ? "sanitized-fixed" : "sanitized";
    g_autofree char *input = input_format(directive(job, "input"));
    Step build = {
        .name = arena_printf(job->arena, "build-%s", program),
        .command =
            job_compiler(job, LIST("-w", "-O0", "-fsanitize=address,undefined",
                                   "-fno-sanitize-recover=all", "-ftrivial-auto-var-init=pattern",
                                   is_fixed ? "-DFIXED" : "-UFIXED", "source.c", "-o", program))
                .at,
        .inputs = job->sources.at,
        .outputs = LIST(program)};
    if (!attempt(&job->trial, &build, job->record))
        return false;
    const char *script =
        "printf \"$1\" | ASAN_OPTIONS=detect_stack_use_after_return=1:symbolize=0 \"./$0\"";
    for (unsigned i = 0; i < ORACLE_RUNS; i++) {
        Step run = {.name = arena_printf(job->arena, "run-%s-%u", program, i + 1),
                    .command = LIST("sh", "-c", script, program, input),
                    .inputs = LIST(program),
                    .salt = arena_printf(job->arena, "%u", i),
                    .limits = job_oracle_limits(job)};
        trial_run(&job->trial, &run);
        const char *log = trial_text(&job->trial, arena_printf(job->arena, "%s.log", run.name));
        if ((strstr(log, "Sanitizer") || strstr(log, "runtime error")) == is_fixed)
            return note_problem(job->record, is_fixed ? "a sanitizer reports the mended twin"
                                                      : "no sanitizer reports the faulty twin");
    }
    return true;
}

static bool build(Job *job, const char *name, const char *define, bool strips) {
    Words arguments = {0};
    words_add(job->arena, &arguments, job->compiled.at);
    words_add(job->arena, &arguments, LIST(define, strips ? "-s" : "-g", "-o", name));
    Step step = {.name = arena_printf(job->arena, "build-%s", name),
                 .command = job_build_command(job, arguments.at).at,
                 .inputs = job->sources.at,
                 .outputs = LIST(name)};
    return attempt(&job->trial, &step, job->record);
}

static Language language_of_case(const Job *job) {
    return job->unit->path ? path_language(job->unit->path) : LANGUAGE_C;
}

// The program that Assay will compile the case with.
static const char *compiler_for(const Job *job) {
    Language language = language_of_case(job);
    const char *chosen =
        !language ? NULL : g_getenv(language == LANGUAGE_RUST ? "RUSTC" : "SWIFTC");
    return chosen && *chosen           ? chosen
           : !language                 ? "cc"
           : language == LANGUAGE_RUST ? "rustc"
                                       : "swiftc";
}

// Rust and Swift are scanned only from source, and are not run.
static bool prepare_managed(Job *job) {
    const char *name = language_of_case(job) == LANGUAGE_RUST ? "source.rs" : "source.swift";
    words_add(job->arena, &job->sources, LIST(name));
    words_add(job->arena, &job->compiled, LIST(name));
    if (!trial_import(&job->trial, name, job->unit->path))
        return note_problem(job->record, "the source cannot be read");
    json_object_set_new(job->record, "directives", scan_directives(trial_text(&job->trial, name)));
    return store_program(job->trial.store, compiler_for(job)) ||
           note_skip(job->record,
                     arena_printf(job->arena, "%s is not installed", compiler_for(job)));
}

static bool prepare(Job *job) {
    if (language_of_case(job))
        return prepare_managed(job);
    if (!job->unit->compiler)
        return job_input(job, NULL);
    const char *problem =
        get_text(json_object_get(job->bench->toolchains, job_toolchain(job)), "problem");
    if (problem || !job_source(job))
        return problem && note_skip(job->record, problem);
    json_object_set_new(job->record, "directives",
                        scan_directives(trial_text(&job->trial, "source.c")));
    const char *other = directive(job, "with");
    g_autofree char *folder = g_path_get_dirname(job->unit->path);
    g_autofree char *name = other ? g_path_get_basename(other) : NULL;
    if (other && !trial_import(&job->trial, name, arena_printf(job->arena, "%s/%s", folder, other)))
        return note_problem(job->record, "the file that it goes with cannot be read");
    if (other) {
        words_add(job->arena, &job->sources, LIST(arena_printf(job->arena, "%s", name)));
        words_add(job->arena, &job->compiled, LIST(job->sources.at[job->sources.count - 1]));
    }
    if (!directive(job, "expect"))
        return g_strcmp0(directive(job, "mode"), "source") == 0 ||
               build(job, "input", "-UFIXED", job->unit->stripped);
    return confirm_twin(job, false) && confirm_twin(job, true) &&
           build(job, "input", "-UFIXED", job->unit->stripped) &&
           build(job, "input-fixed", "-DFIXED", job->unit->stripped);
}

static json_t *add_check(json_t *result, const char *name, const char *kind) {
    json_t *check = json_pack("{s:s,s:s}", "name", name, "kind", kind);
    json_array_append_new(get_or_make(result, "checks", json_array), check);
    return check;
}

json_t *scan_findings(const json_t *report) {
    json_t *findings = json_array();
    JSON_EACH (finding, json_object_get(report, "findings")) {
        const json_t *place = json_array_get(json_object_get(finding, "locations"), 0);
        json_array_append_new(
            findings,
            json_pack("{s:s,s:s,s:s,s:s,s:s,s:s,s:s*,s:O*,s:s*,s:s*}", "rule",
                      get_text(finding, "rule_id"), "group", get_text(finding, "category"),
                      "backend", get_text(finding, "backend"), "level",
                      get_text(finding, "evidence_level"), "message", get_text(finding, "message"),
                      "path", get_text(place, "file"), "function", get_text(place, "function"),
                      "line", json_object_get(place, "line"), "address", get_text(place, "address"),
                      "fingerprint", get_text(finding, "fingerprint")));
    }
    return findings;
}

// `inputs` are the files of the trial that it needs.
static void scan(Job *job, const Tool *tool, Trial *trial, json_t *check,
                 const char *const *arguments, const char *const *inputs) {
    Words command = {0};
    words_add(job->arena, &command, tool->command.at);
    words_add(job->arena, &command, LIST("scan", "--format", "json", "--no-index", "--jobs", "1"));
    words_add(job->arena, &command, arguments);
    Step step = {.name = arena_printf(job->arena, "scan-%s", get_text(check, "name")),
                 .command = command.at,
                 .program = tool->program,
                 .inputs = inputs,
                 .limits = job->bench->manifest.budget,
                 .salt = arena_printf(job->arena, "%s %s", tool->digest,
                                      store_program(trial->store, compiler_for(job)))};
    const json_t *record = trial_run(trial, &step);
    json_auto_t *report = document_read(trial_path(trial, get_text(record, "out")), NULL);
    copy_field(check, record, "timing");
    if (!report || !g_strv_contains(LIST("exit 0", "exit 1"), get_text(record, "end")))
        note_step(trial, record, check);
    json_object_set_new(check, "findings", scan_findings(report));
}

// A peer is a command that takes a compiler's arguments, and prints its diagnostics.
static void ask_peer(Job *job, const Tool *tool, Trial *trial, json_t *check, const char *define) {
    Words command = {0};
    words_add(job->arena, &command, tool->command.at);
    words_add(job->arena, &command, LIST(define, *job->sources.at));
    Step step = {.name = arena_printf(job->arena, "scan-%s", get_text(check, "name")),
                 .command = command.at,
                 .inputs = job->sources.at,
                 .salt = tool->digest,
                 .limits = job->bench->manifest.budget};
    const json_t *record = trial_run(trial, &step);
    copy_field(check, record, "timing");
    if (!step_ok(record))
        note_step(trial, record, check);
    g_auto(GStrv) lines =
        g_strsplit(trial_text(trial, arena_printf(job->arena, "%s.log", step.name)), "\n", -1);
    json_t *findings = get_or_make(check, "findings", json_array);
    for (char **line = lines; *line; line++)
        if (strstr(*line, ": warning: ") || strstr(*line, ": error: "))
            json_array_append_new(findings,
                                  json_pack("{s:o}", "message", text_new(strstr(*line, ": ") + 2)));
}

// Each changes no line's number, and nothing that the program does.
static const struct {
    const char *name, *pattern, *replacement;
} rewrites[] = {
    {"harmless", "^(\\w[^=\\n]*\\) \\{)$", "\\1 volatile int harmless[3] = {0}; harmless[1] += 2;"},
    {"guards", "^(#include \"[^\\n]*)\\n\\n",
     "\\1\\n#define if(...) if (({ int fails = !(__VA_ARGS__); fails == 0; }))\\n"},
};

static char *renamed(const char *text) {
    g_autoptr(GRegex) definition =
        g_regex_new("^static [^(=]*?(\\w+)\\(", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    char *result = g_strdup(text);
    for (g_regex_match(definition, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1),
                        *pattern = g_strdup_printf("\\b%s\\b", name), *before = result;
        g_autoptr(GRegex) use = g_regex_new(pattern, 0, 0, NULL);
        result = g_regex_replace(use, before, -1, 0, "other_\\0", 0, NULL);
    }
    return result;
}

static void try_variants(Job *job, const Tool *tool, Trial *trial, json_t *result,
                         const char *const *arguments, const char *const *inputs) {
    const char *text = trial_text(trial, "source.c");
    Words more = {0};
    for (size_t i = g_strv_length((char **)arguments); i-- > 0;)
        words_add(job->arena, &more, LIST(arguments[i]));
    scan(job, tool, trial, add_check(result, "order", "variant"), more.at, inputs);
    words_add(job->arena, &more, LIST("--jobs=3"));
    scan(job, tool, trial, add_check(result, "jobs", "variant"), more.at, inputs);
    for (size_t i = 0; i <= G_N_ELEMENTS(rewrites); i++) {
        bool renames = i == G_N_ELEMENTS(rewrites);
        g_autoptr(GRegex) regex =
            renames ? NULL : g_regex_new(rewrites[i].pattern, G_REGEX_MULTILINE, 0, NULL);
        g_autofree char *changed =
            renames ? renamed(text)
                    : g_regex_replace(regex, text, -1, 0, rewrites[i].replacement, 0, NULL);
        trial_put(trial, "source.c", changed ? changed : text);
        scan(job, tool, trial, add_check(result, renames ? "renamed" : rewrites[i].name, "variant"),
             arguments, inputs);
    }
    trial_put(trial, "source.c", text);
}

static void try_pair(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    for (unsigned is_fixed = 0; is_fixed < 2; is_fixed++) {
        const char *define = is_fixed ? "-DFIXED" : "-UFIXED",
                   *binary = is_fixed ? "input-fixed" : "input";
        json_t *check = add_check(result, is_fixed ? "source-fixed" : "source",
                                  is_fixed ? "mended source" : "faulty source");
        if (!tool->program) {
            ask_peer(job, tool, trial, check, define);
            continue;
        }
        scan(job, tool, trial, check, LIST(define, *job->sources.at), job->sources.at);
        if (language_of_case(job))
            continue;
        scan(job, tool, trial,
             add_check(result, is_fixed ? "binary-fixed" : "binary",
                       is_fixed ? "mended binary" : "faulty binary"),
             LIST(binary), LIST(binary));
    }
}

static void try_tool(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    bool varies =
        get_flag(job->bench->manifest.root, "variants") && tool->program && !language_of_case(job);
    const char *mode = !job->unit->compiler     ? "binary"
                       : directive(job, "mode") ? directive(job, "mode")
                                                : "hybrid";
    Words arguments = {0}, inputs = {0};
    if (directive(job, "expect") && !varies) {
        try_pair(job, tool, trial, result);
        return;
    }
    if (!tool->program) {
        note_skip(result, "a peer is tried only on pairs");
        return;
    }
    mode = varies || language_of_case(job) ? "source" : mode;
    words_add(job->arena, &inputs, job->sources.at);
    words_add(job->arena, &arguments, g_str_equal(mode, "binary") ? NULL : job->compiled.at);
    words_add(job->arena, &arguments, g_str_equal(mode, "source") ? NULL : LIST("input"));
    words_add(job->arena, &inputs, g_str_equal(mode, "source") ? NULL : LIST("input"));
    scan(job, tool, trial, add_check(result, mode, varies ? "original" : "golden"), arguments.at,
         inputs.at);
    if (varies)
        try_variants(job, tool, trial, result, arguments.at, inputs.at);
}

const Runner scan_runner = {prepare, try_tool};
