// A shard's file, given the right checksum so that its lines are read.
#include "base/shard.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    int file = memfd_create("shard", 0);
    if (write(file, bytes, size) == (ssize_t)size)
        dprintf(file, "end %08lx\n", crc32_z(0, bytes, size));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    g_autoptr(Shards) shards = shards_read((const char *[]){path, NULL}, NULL);
    if (shards)
        g_free(shards_get(shards, NULL, "0"));
    close(file);
    return 0;
}
