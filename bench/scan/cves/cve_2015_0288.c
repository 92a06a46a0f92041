// OpenSSL 1.0.2, X509_to_X509_REQ: the key of an invalid certificate is null, and is used.
// https://www.cve.org/CVERecord?id=CVE-2015-0288
//
// expect: null-dereference
// input: \x07
#include "pair.h"

struct key {
    int type;
};

static struct key *public_key(const uint8_t *certificate) {
    if (certificate[0] != 1)
        return NULL;
    return calloc(1, sizeof(struct key));
}

static int set_key(struct key *key) {
    return key->type;
}

int main(void) {
    uint8_t certificate[4] = {0};
    if (!fread(certificate, 1, 4, stdin))
        return 1;
    struct key *key = public_key(certificate);
    FIX(if (!key) return 1;) int type = set_key(key);
    free(key);
    return type;
}
