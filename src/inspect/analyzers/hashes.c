// The digests that name a file.
#include "inspect/inspect.h"

AnalyzerStatus inspect_hashes(Inspection *in) {
    static const char *const algorithms[] = {"md5", "sha1", "sha256"};
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        const char *digest = inspect_digest(in, algorithms[i], inspect_bytes(in, 0, in->size));
        if (!digest)
            return inspect_because(in, ANALYZER_DEPENDENCY_UNAVAILABLE, "OpenSSL has no %s",
                                   algorithms[i]);
        set_text(inspect_object(in, "hashes"), algorithms[i], digest);
    }
    return ANALYZER_COMPLETED;
}
