// Constants that the program uses as passwords or keys. secrets.c finds those that only their
// names or their shapes give away. No message repeats the secret.
#include "scan/detect/detect.h"

enum { SHORTEST_SECRET = 3 };

void detect_credential(Explorer *x, const Text *text, const char *by) {
    if (text->is_constant && text->known_count >= SHORTEST_SECRET)
        fault_report(x, &(Suspicion){RULE_CREDENTIAL, .since = x->path.time, .subject = by},
                     "%s is given a constant as its password or key", by);
}

void detect_password_test(Explorer *x, const Text *entered, const Text *expected, const char *by) {
    if (entered->source && g_strcmp0(entered->source->function, "getpass") == 0 &&
        expected->is_constant && expected->known_count >= SHORTEST_SECRET)
        fault_report(x,
                     &(Suspicion){RULE_CREDENTIAL, .since = x->path.time, .source = entered->source,
                                  .subject = by},
                     "%s compares a password that was typed with a constant", by);
}
