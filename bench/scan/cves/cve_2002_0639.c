// OpenSSH 3.3, input_userauth_info_response: the count of responses wraps the size of their list.
// https://www.cve.org/CVERecord?id=CVE-2002-0639
//
// expect: size-wrap
// input: \x01\x00\x00\x40{64}
#include "pair.h"

int main(void) {
    uint32_t count;
    if (fread(&count, 4, 1, stdin) != 1 || !count FIX(|| count > 100))
        return 1;
    uint32_t *responses = malloc(count * (uint32_t)sizeof *responses);
    if (!responses)
        return 1;
    for (uint32_t i = 0; i < count && fread(&responses[i], 4, 1, stdin) == 1; i++)
        continue;
    free(responses);
    return 0;
}
