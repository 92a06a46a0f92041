// Untrusted text that is taken for a format, a command, a query or a path. Text that the path has
// examined, by a search or character by character, is taken to have passed.
#include "scan/managed/managed.h"

enum { SHORTEST_ATTACK = 2 };

void detect_injection(Explorer *x, Rule rule, const Text *text, const char *by) {
    static const char *const origins[SOURCE_COUNT] = {[SOURCE_ARGUMENT] = "an argument",
                                                      [SOURCE_ENVIRONMENT] = "the environment",
                                                      [SOURCE_FILE] = "a file",
                                                      [SOURCE_SOCKET] = "a socket"};
    const Source *source = text->source;
    if (!source || text_is_examined(source) || !origins[source->kind])
        return;
    // Whoever runs a program may name any file. They leave a folder only if it confines them to
    // one.
    if (rule == RULE_PATH && source->kind != SOURCE_SOCKET && !strchr(text->known, '/'))
        return;
    Term shortest = term_word(x, text->known_count + SHORTEST_ATTACK);
    Term goal = term_binary(x, IR_ULE, shortest, text->length);
    if (source->length)
        goal = term_binary(x, IR_AND, goal,
                           term_binary(x, IR_ULE, term_word(x, SHORTEST_ATTACK), source->length));
    if (path_truth(x, goal) == TRUTH_FALSE)
        return;
    Suspicion suspicion = {rule, goal, .source = source, .subject = by, .is_steered = true};
    fault_report(x, &suspicion, "text from %s reaches the %s of %s", origins[source->kind],
                 rule == RULE_FORMAT    ? "format"
                 : rule == RULE_COMMAND ? "command"
                 : rule == RULE_SQL     ? "query"
                                        : "path",
                 by);
}
