// OpenSSL 1.0.1, tls1_process_heartbeat: the reply copies as many bytes as the request claims.
// https://www.cve.org/CVERecord?id=CVE-2014-0160
//
// expect: buffer-overread
// input: \x01\x40\x00hi
#include "pair.h"

static void heartbeat(const uint8_t *record, size_t size) {
    size_t payload = (size_t)record[1] << 8 | record[2];
    FIX(if (3 + payload > size) return;)(void) size;
    uint8_t *reply = malloc(3 + payload);
    if (!reply)
        return;
    memcpy(reply + 3, record + 3, payload);
    fwrite(reply + 3, 1, payload, stdout);
    free(reply);
}

int main(void) {
    uint8_t *record = malloc(256);
    if (!record)
        return 1;
    size_t size = fread(record, 1, 256, stdin);
    if (size >= 3)
        heartbeat(record, size);
    free(record);
    return 0;
}
