// Where input comes into a Rust program, and the files and commands that it may reach.
#include "scan/rust/library.h"

// A Command is never looked into by the program, so its first word is ours to use.
typedef enum { COMMAND_PLAIN, COMMAND_SHELL, COMMAND_SCRIPT } CommandState;

bool takes_input(Request *r) {
    return give_input(r, r->model->detail, 0);
}

// By the reader's type, however it is wrapped. SOURCE_COUNT if that is none of the system's.
static SourceKind reader_kind(const Request *r) {
    static const char *const sockets[] = {"TcpStream", "UdpSocket", "UnixStream", "UnixDatagram"},
                             *const files[] = {"::Stdin", "::fs::File", "::ChildStd"};
    const char *name = rust_callee(r)->whole;
    for (size_t i = 0; i < G_N_ELEMENTS(sockets); i++)
        if (strstr(name, sockets[i]))
            return SOURCE_SOCKET;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (strstr(name, files[i]))
            return SOURCE_FILE;
    return SOURCE_COUNT;
}

bool takes_options(Request *r) {
    const char *name = rust_callee(r)->whole;
    return (strstr(name, "clap") || strstr(name, "structopt")) && takes_input(r);
}

// Serde's formats all name their functions alike.
bool deserialises(Request *r) {
    if (reader_kind(r) != SOURCE_COUNT)
        return give_input(r, reader_kind(r), TEXT_DECODED);
    Source *text = piece_from_input(pieces_of(r->x, request_word(r, 0), 0, ONE_TEXT)).source;
    return text && give_carrier(r, text, TEXT_DECODED);
}

// Reads succeed, since the paths on which they fail have no input. Ok is 0.
bool reads_into(Request *r) {
    Explorer *x = r->x;
    const char *method = rust_callee(r)->method;
    if (reader_kind(r) == SOURCE_COUNT || r->count < 3)
        return false;
    Source *source = path_source(x, reader_kind(r), request_title(r));
    Term length = request_word(r, 2);
    memory_write(x, pointer_of(x, request_word(r, 1)),
                 (Write){.kind = WRITE_INPUT, .length = length, .source = source});
    if (g_str_equal(method, "recv_from"))
        return does_nothing(r);
    if (strstr(method, "exact"))
        return r->out ? does_nothing(r) : give_words(r, term_word(x, 0), 0);
    source->result =
        term_between(x, x->word, FROM_INPUT, 0, (int64_t)MIN(range_of(x, length).most, INT32_MAX));
    term_info(x, source->result)->symbol->source = source;
    path_assume(x, term_binary(x, IR_ULE, source->result, length));
    return give_words(r, term_word(x, 0), source->result);
}

bool reads_all(Request *r) {
    Explorer *x = r->x;
    const char *method = rust_callee(r)->method;
    if (reader_kind(r) == SOURCE_COUNT)
        return false;
    Source *source = text_derive(x, path_source(x, reader_kind(r), request_title(r)),
                                 g_str_equal(method, "read_to_end") ? TEXT_RAW : 0);
    memory_write(x, pointer_of(x, request_word(r, g_str_equal(method, "read_until") ? 2 : 1)),
                 (Write){.kind = WRITE_CARRIED,
                         .length = term_word(x, ONE_TEXT * x->word),
                         .source = source});
    // A test of the count is one of the length, which we could not connect.
    Term count = term_symbol(x, x->word, FROM_DERIVED);
    return give_words(
        r, term_word(x, 0),
        source->traits & TEXT_RAW
            ? memory_load(x, pointer_of(x, term_plus(x, request_word(r, 1), 2 * x->word)), x->word)
                  .term
            : count);
}

bool reads_lazily(Request *r) {
    return reader_kind(r) != SOURCE_COUNT && give_input(r, reader_kind(r), 0);
}

static void check_text(const Request *r, Rule rule, Piece piece) {
    Explorer *x = r->x;
    if (!piece.source || piece.is_examined)
        return;
    Text text = {term_word(x, LONGEST_TEXT), piece.source, .known = "/"};
    text.known[0] = piece.source->traits & TEXT_IN_FOLDER ? '/' : 0;
    detect_injection(x, rule, &text, request_title(r));
}

bool opens_path(Request *r) {
    Explorer *x = r->x;
    for (unsigned i = 0; i < r->count && r->model->roles[i]; i++)
        if (r->model->roles[i] == 'p')
            check_text(r, RULE_PATH,
                       piece_from_input(pieces_of(x, request_word(r, i), 0, ONE_TEXT)));
    return r->model->detail ? give_input(r, r->model->detail,
                                         g_str_equal(rust_callee(r)->method, "read") ? TEXT_RAW : 0)
                            : does_nothing(r);
}

static bool is_shell(const char *program) {
    return g_regex_match_simple(
        "(^|[/"
        "\\\\])((ba|da|z|k|c|tc|fi|pw)?sh|cmd|powershell|python[0-9.]*|perl|ruby|node)(\\.exe)?$",
        program, G_REGEX_RAW, 0);
}

static void set_state(Explorer *x, Term command, CommandState state) {
    memory_store(x, pointer_of(x, command), value_of(term_word(x, state)));
}

bool starts_command(Request *r) {
    Explorer *x = r->x;
    Pieces program = pieces_of(x, request_word(r, 0), request_word(r, 1), ONE_TEXT);
    Piece named = piece_from_input(program);
    // Programs take $CC or $EDITOR on purpose, and whoever sets those can set $PATH.
    if (named.source && named.source->kind != SOURCE_ENVIRONMENT)
        check_text(r, RULE_COMMAND, named);
    does_nothing(r);
    if (r->out)
        set_state(x, r->out,
                  program.count && program.at->text && is_shell(program.at->text) ? COMMAND_SHELL
                                                                                  : COMMAND_PLAIN);
    return true;
}

// Only the word after -c is code. Later ones are its parameters, which is the safe way to pass
// them.
bool adds_words(Request *r) {
    Explorer *x = r->x;
    Term command = request_word(r, 0);
    int64_t state;
    bool is_list = g_str_equal(rust_callee(r)->method, "args");
    if (!range_known(x, memory_load(x, pointer_of(x, command), x->word).term, &state) ||
        state == COMMAND_PLAIN)
        return keeps_command(r);
    Pieces words =
        pieces_of(x, request_word(r, 1), request_word(r, 2), is_list ? MANY_TEXTS : ONE_TEXT);
    VEC_EACH (word, words) {
        if (state == COMMAND_SCRIPT)
            check_text(r, RULE_COMMAND, *word);
        bool is_option =
            word->text && (*word->text == '-' || *word->text == '/') && state == COMMAND_SHELL;
        state = !is_option ? COMMAND_PLAIN
                : g_regex_match_simple("^(-[a-z]*c|-e|/[ck]|-command)$", word->text,
                                       G_REGEX_CASELESS | G_REGEX_RAW, 0)
                    ? COMMAND_SCRIPT
                    : COMMAND_SHELL;
    }
    set_state(x, command, !words.count && state == COMMAND_SCRIPT ? COMMAND_PLAIN : state);
    return keeps_command(r);
}

bool keeps_command(Request *r) {
    r->out = 0;
    return give_words(r, request_word(r, 0), 0);
}

bool stops_verifying(Request *r) {
    Explorer *x = r->x;
    for (unsigned i = 1; i < r->count && request_is_own(r); i++)
        if (r->words[i] && ir_is_const(x->terms, term_resize(x, r->words[i], 1, false), 1))
            fault_report(
                x, &(Suspicion){RULE_CRYPTO, .since = x->path.time, .subject = request_title(r)},
                "%s turns off the check of who is at the other end", request_title(r));
    return false;
}
