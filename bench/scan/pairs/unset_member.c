// A constructor leaves a link unset.
//
// expect: uninitialised-read
// reach: across functions
#include "pair.h"

struct task {
    int id;
    struct task *next;
};

static struct task *task_new(int id) {
    struct task *task = malloc(sizeof *task);
    if (!task)
        exit(1);
    task->id = id;
    FIX(task->next = NULL;) return task;
}

static int last_id(const struct task *task) {
    while (task->next)
        task = task->next;
    return task->id;
}

int main(void) {
    struct task *task = task_new(1);
    printf("%d\n", last_id(task));
    free(task);
    return 0;
}
