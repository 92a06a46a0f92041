// Usage: assay-replay PROGRAM REQUEST.json. Each witness is run twice, in a new machine.
#include "scan/replay/replay.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

int main(int argc, char **argv) {
    enum { MOST_SECONDS = 60 };
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS});
    Image *image = argc == 3 ? image_open(argv[1], NULL) : NULL;
    json_auto_t *request = image ? json_load_file(argv[2], 0, NULL) : NULL;
    Replay runs[2];
    for (unsigned i = 0; i < 2; i++) {
        runs[i] =
            (Replay){.image = image, .request = request, .note = "the program could not be loaded"};
        if (request)
            replay_run(&runs[i]);
    }
    bool is_repeated =
        runs[0].triggered && runs[1].triggered && g_str_equal(runs[0].note, runs[1].note);
    json_auto_t *answer = json_pack("{sb sb sb sb so}", "reached", runs[0].reached, "triggered",
                                    runs[0].triggered, "detected", runs[0].detected, "replayed",
                                    is_repeated, "note", text_new(runs[0].note));
    int status = json_dumpf(answer, stdout, 0);
    for (unsigned i = 0; i < 2; i++)
        arena_free(&runs[i].arena);
    image_close(image);
    return status != 0;
}
