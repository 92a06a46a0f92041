// Downloads a private corpus with curl, as one archive or sample by sample. The token goes to curl
// in a file, so it is in no command line and no record.
#include "bench/inspect/suite.h"

#include "inspect/walk.h"

#include <unistd.h>

static const json_t *settings_of(const Bench *bench) {
    return json_object_get(bench->manifest.root, "corpus");
}

static bool run(const char *const *command, GError **error) {
    g_autofree char *log = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &log,
                      &status, error))
        return false;
    return !status || error_set(error, "%.*s", (int)strcspn(log, "\n"), log);
}

static bool download(Bench *bench, Arena *arena, const char *url, const char *path,
                     const char *digest, GError **error) {
    const char *headers = arena_printf(arena, "@%s/headers", bench->store.scratch);
    if (!run(LIST("curl", "-q", "--fail", "--silent", "--show-error", "--location", "--globoff",
                  "--retry", "2", "--speed-time", "60", "--proto", "=http,https", "--noproxy",
                  "localhost,127.0.0.1,::1", "--header", headers, "--output", path, "--url", url),
             error))
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return false;
    const char *found =
        digest_of(arena, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return g_ascii_strcasecmp(found, digest) == 0 ||
           error_set(error, "the download does not have the manifest's SHA-256");
}

static bool is_safe_for_token(const char *url) {
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_PARSE_RELAXED, NULL);
    return uri && (g_str_equal(g_uri_get_scheme(uri), "https") ||
                   (g_uri_get_host(uri) &&
                    g_strv_contains(LIST("localhost", "127.0.0.1", "::1"), g_uri_get_host(uri))));
}

// The store names files by their SHA-256, so a case finds its sample whatever the archive calls it.
static bool unpack(Bench *bench, const char *url, const char *digest, GError **error) {
    Arena *arena = &bench->arena;
    const char *archive = arena_printf(arena, "%s/archive", bench->store.scratch);
    const char *folder = arena_printf(arena, "%s/unpacked", bench->store.scratch);
    g_mkdir_with_parents(folder, 0700);
    if (!download(bench, arena, url, archive, digest, error) ||
        !run(LIST("tar", "--no-same-owner", "--no-same-permissions", "-xf", archive, "-C", folder),
             error)) {
        g_prefix_error(error, "corpus.archive: ");
        return false;
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    walk_add(files, folder, true);
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *data = NULL;
        size_t size;
        if (g_file_get_contents(files->pdata[i], &data, &size, NULL))
            store_put(&bench->store, arena, data, size);
    }
    return true;
}

bool corpus_open(Bench *bench, GError **error) {
    const json_t *settings = settings_of(bench);
    const char *archive = get_text(settings, "archive"), *each = get_text(settings, "url");
    const char *variable = get_text(settings, "token_variable"),
               *token = variable ? g_getenv(variable) : NULL;
    if (!settings)
        return true;
    if (archive ? each || !get_text(settings, "sha256") : !each || !strstr(each, "{sha256}"))
        return error_set(
            error, "corpus needs an archive with its sha256, or else a url with {sha256} in it");
    if (bench->options->resume || bench->options->baseline || bench->options->triage)
        return error_set(
            error,
            "a private corpus keeps no rows, so leave out --resume, --baseline and --triage");
    if (variable && !(token && *token))
        return error_set(error, "the corpus needs a token; set %s", variable);
    if (token && !is_safe_for_token(archive ? archive : each))
        return error_set(
            error, "the corpus's address must be https, or its token could be read on the way");
    g_autofree char *trimmed = g_strstrip(g_strdup(token ? token : ""));
    g_autofree char *headers =
        token ? g_strdup_printf("Authorization: Bearer %s\n", trimmed) : g_strdup("");
    return file_write(arena_printf(&bench->arena, "%s/headers", bench->store.scratch), headers,
                      strlen(headers), 0600, error) &&
           (!archive || unpack(bench, archive, get_text(settings, "sha256"), error));
}

bool corpus_fetch(Job *job) {
    Bench *bench = job->bench;
    const char *digest =
        arena_take(job->arena, g_ascii_strdown(get_text(job->unit->spec, "sha256"), -1));
    const char *each = get_text(settings_of(bench), "url");
    if (!each)
        return trial_import(&job->trial, "input", store_path(&bench->store, job->arena, digest)) ||
               note_problem(job->record, "the archive has no file with the manifest's SHA-256");
    g_autoptr(GString) url = g_string_new(each);
    g_string_replace(url, "{sha256}", digest, 0);
    const char *path =
        arena_printf(job->arena, "%s/sample-%s", bench->store.scratch, job->unit->id);
    g_autoptr(GError) error = NULL;
    bool is_here = download(bench, job->arena, url->str, path, digest, &error) &&
                   trial_import(&job->trial, "input", path);
    unlink(path);
    return is_here ||
           note_problem(job->record, error ? error->message : "the download cannot be read");
}
