// What Rust's library makes of text. Where no input is involved, these leave the call as it is.
#include "scan/rust/library.h"

// In the template of a format, a byte from here up stands for an argument.
enum { PLACEHOLDER = 0xc0 };

const RustName *rust_callee(const Request *r) {
    Explorer *x = r->x;
    uint64_t key = hash_with(KEY_LIBRARY, (uintptr_t)r->target);
    if (!*map_at(x, key)) {
        RustName name = rust_name(r->target->name, x->arena);
        *map_at(x, key) = (uintptr_t)arena_copy(x->arena, &name, sizeof name);
    }
    return (const RustName *)*map_at(x, key);
}

static Pieces pieces_at(const Request *r, unsigned index, unsigned reach) {
    return pieces_of(r->x, request_word(r, index), request_word(r, index + 1), reach);
}

// A test of any word of a string holds for what is made of it.
static Source *source_of(Explorer *x, Piece piece) {
    if (!piece.source || !piece.is_examined || text_is_examined(piece.source))
        return piece.source;
    Source *source = text_derive(x, piece.source, 0);
    source->is_examined = true;
    return source;
}

static bool is_text(const char *type) {
    return strstr(type, "str>") || strstr(type, "str ") || strstr(type, "String") ||
           strstr(type, "::path::") || strstr(type, "::os_str::");
}

// A table's values are not its keys, and a failure is no text.
Source *rust_receiver(const Request *r) {
    const char *owner = rust_callee(r)->owner;
    bool is_table = g_str_equal(owner, "HashMap") || g_str_has_prefix(owner, "BTree");
    Piece piece = piece_from_input(pieces_at(r, 0, is_table ? ONE_TEXT : MANY_TEXTS));
    if (!piece.source || g_str_equal(owner, "Command") ||
        (is_table && !(piece.source->traits & TEXT_TABLE)))
        return NULL;
    return source_of(r->x, piece);
}

// Whether the type of a table, which may be within another's, has texts as its values.
static bool holds_texts(const char *type) {
    return g_regex_match_simple("Map<[^,]*, (&str|[a-z:]*(String|PathBuf))[,>]", type, G_REGEX_RAW,
                                0);
}

// The value comes last, and is two words if it is borrowed.
bool inserts_entry(Request *r) {
    Explorer *x = r->x;
    const char *type = rust_callee(r)->whole;
    if (!holds_texts(type) || r->count < 3)
        return false;
    Piece value =
        piece_from_input(pieces_at(r, r->count - (strstr(type, ", &str") ? 2 : 1), ONE_TEXT));
    if (!value.source || value.is_examined)
        return false;
    memory_write(x, pointer_of(x, request_word(r, 0)),
                 (Write){.kind = WRITE_CARRIED,
                         .length = term_word(x, ONE_TEXT * x->word),
                         .source = text_derive(x, value.source, TEXT_TABLE)});
    return does_nothing(r);
}

// A carrier has no position to move on, and what lies after it may be a closure's.
static void move_on(Explorer *x, Term iterator) {
    Pointer at = object_of(x, iterator) ? pointer_of(x, iterator) : (Pointer){0};
    if (!at.object || !text_source(x, memory_load(x, at, x->word).term))
        value_give_away(x, iterator, true);
}

// Lines are filtered for comments and blanks, not for what may do harm.
static bool may_test_items(const char *iterator) {
    return (strstr(iterator, "::Filter<") || strstr(iterator, "::TakeWhile<")) &&
           !strstr(iterator, "::Lines");
}

// What the library makes of the input that the method's own value leads to, or NULL.
static const Write *derived(const Request *r) {
    Explorer *x = r->x;
    const RustName *name = rust_callee(r);
    bool is_string = is_text(name->whole) && !*name->trait;
    Source *parent = source_of(
        x, piece_from_input(pieces_at(
               r, 0, is_string || g_str_equal(name->method, "clone") ? ONE_TEXT : MANY_TEXTS)));
    if (!parent)
        return NULL;
    bool is_step = g_str_equal(name->trait, "Iterator") || g_str_has_prefix(name->method, "next");
    if (is_step)
        move_on(x, request_word(r, 0));
    // The same pointer and length give the same answer.
    const Write *result =
        is_step
            ? result_new(x, text_derive(x, parent, 0))
            : result_for(r, hash_with(hash_with(r->words[0], r->words[1]), r->words[2]), parent, 0);
    if (!r->model->detail || strstr(name->whole, "::Map<") || strstr(name->whole, "{closure"))
        result->source->traits &= ~TEXT_EXACT;
    result->source->is_examined |= is_step && may_test_items(name->whole);
    return result;
}

bool derives(Request *r) {
    const Write *result = derived(r);
    return result && give(r, result);
}

static bool runs_closures(const Request *r) {
    return r->is_followed && r->target->callee.calls_back &&
           strstr(rust_callee(r)->whole, "::adapters::");
}

bool takes_item(Request *r) {
    return !runs_closures(r) && derives(r);
}

// Whether input says how many items a vector gets, and nothing has tested that.
static bool counts_fields(const Request *r, Piece piece) {
    const RustName *name = rust_callee(r);
    if (!piece.source || piece.is_examined || text_has_trait(piece.source, TEXT_MEASURED) ||
        !g_str_has_prefix(name->arguments, "alloc::vec::Vec<"))
        return false;
    if (g_regex_match_simple("^<([a-z:]*(Map|Skip)<)*std::env::Args", name->whole, G_REGEX_RAW, 0))
        return text_is_only_arguments(r->x, piece.source);
    return g_regex_match_simple("^<([a-z:]*Map<)*[a-z:]*R?Split", name->whole, G_REGEX_RAW, 0);
}

// Splitting gives at least one part, and so may splitting at spaces, since the text is often known
// not to be blank. The arguments start with the program's name.
static void note_fields(const Request *r, const Write *vector) {
    Explorer *x = r->x;
    vector->source->traits |= TEXT_FIELDS;
    path_event(x, RULE_INDEX);
    Term length = memory_read(x, vector, term_word(x, 2 * x->word), x->word).term;
    if (!strstr(rust_callee(r)->whole, "::Skip<"))
        path_assume(x, term_binary(x, IR_ULE, term_word(x, 1), length));
}

// A vector that closures fill is followed as it is made, which shows its items but not who chose
// their number; so another path has a carrier for that alone.
bool collects(Request *r) {
    const char *type = rust_callee(r)->arguments;
    Pieces items = pieces_at(r, 0, MANY_TEXTS);
    bool has_fields = counts_fields(r, piece_from_input(items)),
         is_filled = runs_closures(r) && strstr(type, "Vec<") && !holds_texts(type);
    if (is_filled && !(has_fields && path_choose(r->x, 2, 0)))
        return false;
    const Write *result = derived(r);
    if (!result) {
        r->is_followed = false;
        return false;
    }
    result->source->is_examined |= is_filled;
    if (holds_texts(type))
        result->source->traits |= TEXT_TABLE;
    if (g_str_has_prefix(type, "std::path::PathBuf") && items.count && items.at->text)
        result->source->traits |= TEXT_IN_FOLDER;
    if (has_fields)
        note_fields(r, result);
    return give(r, result);
}

bool finds_part(Request *r) {
    text_note_measured(r->x, piece_from_input(pieces_at(r, 0, ONE_TEXT)).source);
    return derives(r);
}

bool matches_end(Request *r) {
    if (pieces_may_part(pieces_at(r, 2, ONE_TEXT)))
        text_note_measured(r->x, piece_from_input(pieces_at(r, 0, ONE_TEXT)).source);
    return false;
}

// A test of one half says nothing of the other.
bool halves(Request *r) {
    Explorer *x = r->x;
    Source *parent = source_of(x, piece_from_input(pieces_at(r, 0, ONE_TEXT)));
    if (!parent || !r->out)
        return false;
    for (unsigned i = 0; i < 2; i++)
        memory_write(x, pointer_of(x, term_plus(x, r->out, 2 * i * x->word)),
                     (Write){.kind = WRITE_COPY,
                             .length = term_word(x, 2 * x->word),
                             .from = result_for(
                                 r, hash_with(hash_with(r->words[0], r->words[2]), i), parent, 0),
                             .from_offset = term_word(x, 0)});
    return true;
}

bool spells(Request *r) {
    Source *parent = is_text(rust_callee(r)->whole)
                         ? source_of(r->x, piece_from_input(pieces_at(r, 0, ONE_TEXT)))
                         : NULL;
    if (parent)
        return give_carrier(r, parent, 0);
    Pieces constant = pieces_at(r, 0, ONE_TEXT);
    return !(is_text(rust_callee(r)->whole) && constant.count) && does_nothing(r);
}

bool cleans(Request *r) {
    Source *parent = piece_from_input(pieces_at(r, 0, MANY_TEXTS)).source;
    Source *made = parent ? text_derive(r->x, parent, 0) : NULL;
    if (!made)
        return false;
    made->is_examined = true;
    made->traits &= ~TEXT_EXACT;
    return give(r, result_new(r->x, made));
}

// To look for a word is no test of what may do harm.
bool examines(Request *r) {
    Explorer *x = r->x;
    const RustName *name = rust_callee(r);
    Pieces sought = g_str_equal(name->method, "contains") ? pieces_at(r, 2, ONE_TEXT) : (Pieces){0};
    const char *text = sought.count ? sought.at->text : NULL;
    if (text && strlen(text) > 2 && g_ascii_isalnum(*text) && g_ascii_isalnum(text[1]))
        return false;
    text_examine(x, request_word(r, 0), *name->trait ? MANY_TEXTS : ONE_TEXT);
    // What an iterator goes through is its parent.
    Source *source = *name->trait ? piece_from_input(pieces_at(r, 0, MANY_TEXTS)).source : NULL;
    if (source && source->parent && source->parent->traits)
        PATH_SET(x, source->parent->is_examined, true);
    return false;
}

bool examines_all(Request *r) {
    for (unsigned i = 1; i < r->count; i++)
        text_examine(r->x, request_word(r, i), ONE_TEXT);
    return false;
}

// A text is known once it is equal to another, and no better known if it is not.
bool equates(Request *r) {
    Explorer *x = r->x;
    bool has_input = false;
    for (unsigned i = 0; i < r->count && is_text(rust_callee(r)->whole); i++)
        has_input |= piece_from_input(pieces_at(r, i, ONE_TEXT)).source != NULL;
    if (!has_input)
        return false;
    bool is_equal = path_settle(x, term_is_zero(x, term_symbol(x, 1, FROM_DERIVED)));
    for (unsigned i = 0; is_equal && i < r->count; i++) {
        text_examine(x, request_word(r, i), ONE_TEXT);
        path_event(x, RULE_COMMAND);
    }
    return give_words(r, term_const(x, 1, is_equal != g_str_equal(rust_callee(r)->method, "ne")),
                      0);
}

// The tag of a Result comes first, and the number at the next multiple of its size.
bool parses(Request *r) {
    Explorer *x = r->x;
    const RustName *name = rust_callee(r);
    unsigned size =
        rust_integer_size(g_str_equal(name->method, "parse") ? name->arguments : name->owner);
    Source *source = piece_from_input(pieces_at(r, 0, ONE_TEXT)).source;
    if (!is_text(name->arguments))
        text_examine(x, request_word(r, 0), ONE_TEXT);
    if (!source || !size)
        return size && does_nothing(r);
    uint64_t key = hash_with(hash_with(hash_with(KEY_LIBRARY, r->words[0]), r->words[1]),
                             hash_with(size, (uintptr_t)source));
    if (!*map_at(x, key)) {
        Term made = text_number(x, source, size);
        *map_at(x, key) = made;
    }
    Term number = (Term)*map_at(x, key),
         tag = term_keyed(x, hash_with(KEY_LIBRARY, key), 1, FROM_DERIVED, NULL);
    term_info(x, tag)->symbol->limits = range_wrapped(0, 1, 1);
    if (r->out) {
        does_nothing(r);
        memory_store(x, pointer_of(x, r->out), value_of(tag));
        memory_store(x, pointer_of(x, term_plus(x, r->out, size)), value_of(number));
        return true;
    }
    if (r->call->results.count > 1 || size == x->word)
        return give_words(r, tag, number);
    IrNode both = {.op = IR_INSERT,
                   .size = 2 * size,
                   .aux = size,
                   .a = term_resize(x, tag, 2 * size, false),
                   .b = number};
    return give_words(r, term_make(x, both), 0);
}

// Only a text can bring harm into a format. It is kept in place of the pointer to it.
bool wraps_argument(Request *r) {
    Explorer *x = r->x;
    Pieces pieces =
        is_text(rust_callee(r)->arguments) && g_str_equal(rust_callee(r)->method, "new_display")
            ? pieces_at(r, 0, ONE_TEXT)
            : (Pieces){0};
    Source *source = source_of(x, piece_from_input(pieces));
    Term zero = term_word(x, 0);
    return give_words(
        r,
        source ? memory_read(x, result_new(x, text_derive(x, source, 0)), zero, x->word).term
        : pieces.count ? request_word(r, 0)
                       : zero,
        zero);
}

// What a caller passes is untrusted only as an index.
static bool may_harm(Piece piece) {
    return piece.source && !piece.is_examined && piece.source->kind != SOURCE_CALLER;
}

// The text that the pieces make. NULL if it holds no input.
static Source *combined(Explorer *x, Pieces pieces, bool has_folder) {
    Piece chosen = {0};
    unsigned traits = has_folder ? TEXT_IN_FOLDER : 0;
    VEC_EACH (piece, pieces) {
        if (piece->source && (!chosen.source || may_harm(*piece)))
            chosen = *piece;
        traits |= may_harm(*piece) ? piece->source->traits & TEXT_IN_FOLDER : 0;
    }
    Source *made = chosen.source ? text_derive(x, source_of(x, chosen), traits) : NULL;
    if (made)
        made->traits &= ~TEXT_EXACT;
    return made;
}

// Older releases describe a format by three slices, in which a literal or an argument is two words.
// What lies after their ends belongs to other formats.
static Pieces format_slice(const Request *r, Term format, unsigned index) {
    Explorer *x = r->x;
    Term words[2];
    for (unsigned i = 0; i < 2; i++) {
        Term address = term_plus(x, format, (2 * index + i) * x->word);
        words[i] = memory_load(x, pointer_of(x, address), x->word).term;
    }
    int64_t count;
    return range_known(x, words[1], &count) && count > 0
               ? pieces_of(x, words[0], 0, 2 * (unsigned)MIN(count, MANY_TEXTS))
               : (Pieces){0};
}

// The literals come first, apart or as one template, and then the arguments. Input is a name in a
// folder if a slash comes before all arguments, or before one when the first is not input.
static Source *formatted(const Request *r, unsigned start) {
    Explorer *x = r->x;
    bool is_list = *r->model->roles;
    const Object *first = object_of(x, request_word(r, start));
    bool has_slices = !is_list && first && first->kind == OBJECT_STACK;
    Pieces pieces = {0};
    for (unsigned i = 0; i < (has_slices ? 3 : is_list ? r->count : MIN(r->count, 2)); i++) {
        Pieces more = has_slices ? format_slice(r, request_word(r, start), i)
                                 : pieces_at(r, start + i, MANY_TEXTS);
        VEC_EACH (piece, more)
            VEC_PUSH(x->arena, pieces, *piece);
    }
    bool has_folder = false, has_slash = false;
    VEC_EACH (piece, pieces) {
        bool leads = piece == pieces.at && piece->is_first;
        for (const char *at = piece->text; at && *at; at++) {
            leads &= (uint8_t)*at < PLACEHOLDER;
            has_folder |= *at == '/' && leads;
            has_slash |= *at == '/' && (!at[1] || (uint8_t)at[1] >= PLACEHOLDER);
        }
    }
    return combined(x, pieces, has_folder || (has_slash && !piece_from_input(pieces).is_first));
}

bool formats(Request *r) {
    return give(r, result_new(r->x, formatted(r, 0)));
}

// Whoever names the folder too may name any file.
static Source *joined(const Request *r, unsigned second) {
    Explorer *x = r->x;
    Pieces pieces = pieces_at(r, 0, ONE_TEXT), more = pieces_at(r, second, ONE_TEXT);
    Piece last = piece_from_input(more);
    Source *base = piece_from_input(pieces).source, *name = may_harm(last) ? last.source : NULL;
    bool has_slash = pieces.count && pieces.at->text && strchr(pieces.at->text, '/');
    VEC_EACH (piece, more)
        VEC_PUSH(x->arena, pieces, *piece);
    return combined(x, pieces,
                    name &&
                        (has_slash || (*r->model->roles && (!base || base->kind != name->kind))));
}

// What is put in may be the input, and otherwise that is what is cleaned. A character is one word.
bool replaces(Request *r) {
    const char *pattern = rust_callee(r)->arguments;
    Pieces pieces = pieces_at(r, 0, ONE_TEXT);
    Piece added =
        piece_from_input(pieces_at(r, g_str_has_prefix(pattern, "&str") ? 4 : 3, ONE_TEXT));
    if (!may_harm(added))
        return cleans(r);
    bool has_folder = pieces.count && pieces.at->text && strchr(pieces.at->text, '/');
    return give(r, result_new(r->x, combined(r->x, (Pieces){&added, 1, 1}, has_folder)));
}

bool joins(Request *r) {
    Source *made = joined(r, *r->model->roles ? 2 : 1);
    return made && give(r, result_new(r->x, made));
}

static bool becomes(Request *r, Source *made) {
    Explorer *x = r->x;
    if (!made)
        return false;
    // Its block may have moved.
    grows(r);
    memory_write(
        x, pointer_of(x, request_word(r, 0)),
        (Write){.kind = WRITE_CARRIED, .length = term_word(x, ONE_TEXT * x->word), .source = made});
    return true;
}

bool appends_text(Request *r) {
    return becomes(r, joined(r, 1));
}

bool appends_format(Request *r) {
    Source *added = formatted(r, 1);
    return added && !text_is_examined(added) && becomes(r, added) &&
           give_words(r, term_word(r->x, 0), 0);
}

// That of a String or a Vec is its last word in every release.
static Term length_of(const Request *r, bool is_owned) {
    Explorer *x = r->x;
    return is_owned ? memory_load(x, pointer_of(x, term_plus(x, request_word(r, 0), 2 * x->word)),
                                  x->word)
                          .term
                    : request_word(r, 1);
}

// These stop the program in ways of their own, which no branch shows to be about an index.
bool checks_position(Request *r) {
    bool is_owned = g_str_equal(rust_callee(r)->owner, "Vec");
    if (request_is_own(r))
        detect_order(r->x, RULE_INDEX, r->model->detail, length_of(r, is_owned),
                     request_word(r, 2 - is_owned), NULL);
    return false;
}

// A part of a string is checked by its ends, and then by whether those split a character.
bool checks_range(Request *r) {
    Explorer *x = r->x;
    const RustName *name = rust_callee(r);
    bool is_drain = g_str_equal(name->method, "drain");
    bool is_owned =
        g_str_equal(name->owner, "String") || (is_drain && g_str_equal(name->owner, "Vec"));
    if (!is_owned && !g_str_equal(name->owner, "str"))
        return false;
    Source *parent = source_of(x, piece_from_input(pieces_at(r, 0, ONE_TEXT)));
    Term length = length_of(r, is_owned);
    unsigned ends = strstr(name->whole, "::Range<")                                        ? 2
                    : strstr(name->whole, "Inclusive") || strstr(name->whole, "RangeFull") ? 0
                                                                                           : 1;
    for (unsigned i = 0; i < ends; i++)
        detect_order(x, RULE_INDEX, IR_ULT, length, request_word(r, 2 - is_owned + i), NULL);
    return parent && !is_drain && give_carrier(r, parent, 0);
}
