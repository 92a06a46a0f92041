#include "base/pool.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

// Address space only: pages are committed as they are touched.
enum { STACK_SIZE = 512 << 20 };

typedef struct {
    PoolTask *task;
    void *context;
    uint32_t count;
    atomic_uint next_index, next_worker;
} Pool;

static void *work(void *argument) {
    Pool *pool = argument;
    unsigned worker = atomic_fetch_add(&pool->next_worker, 1);
    Arena scratch = {0};
    for (uint32_t index; (index = atomic_fetch_add(&pool->next_index, 1)) < pool->count;) {
        pool->task(pool->context, index, &scratch, worker);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return NULL;
}

void pool_for(unsigned jobs, uint32_t count, PoolTask *task, void *context) {
    Pool pool = {.task = task, .context = context, .count = count};
    jobs = MIN(jobs, count);
#ifdef ASSAY_FUZZ
    jobs = 0; // a sanitizer takes longer to start a thread than to try an input
#endif
    pthread_t *threads = g_new(pthread_t, jobs);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    unsigned started = 0;
    while (started < jobs && pthread_create(&threads[started], &attributes, work, &pool) == 0)
        started++;
    if (!started)
        work(&pool);
    for (unsigned i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
    g_free(threads);
}
