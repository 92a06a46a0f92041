// A program whose work is done through callbacks that other units hold.
#include "events.h"

#include <pthread.h>
#include <stdlib.h>

// function: production starts the program
int main(int argc, char **argv) {
    int sizes[] = {argc, 2, 1};
    pthread_t thread;
    events_listen(on_line);
    qsort(sizes, 3, sizeof *sizes, by_size);
    atexit(say_goodbye);
    if (pthread_create(&thread, NULL, work, NULL) == 0)
        pthread_join(thread, NULL);
    return events_run(argv[argc - 1]);
}
