#include "base/parallel.h"

#include <omp.h>

#include "base/memory.h"

typedef struct {
    ParallelTask *task;
    void *context;
    size_t index;
} Call;

unsigned parallel_workers(unsigned jobs) {
    if (omp_in_parallel())
        return 1;
    return jobs ? jobs : (unsigned)omp_get_max_threads();
}

static void run_call(void *context) {
    const Call *call = context;
    call->task(call->context, call->index, (unsigned)omp_get_thread_num());
}

void parallel_for(size_t count, unsigned jobs, ParallelTask *task, void *context) {
    size_t workers = parallel_workers(jobs);
    workers = MIN_OF(workers, count);
    if (workers <= 1) {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    // A failed allocation may not jump out of a thread, so it is caught there and raised again here.
    bool completed = true;
#pragma omp parallel for schedule(dynamic) num_threads(workers) reduction(&& : completed)
    for (size_t index = 0; index < count; index++)
        completed = memory_guarded(run_call, &(Call){task, context, index}) && completed;
    if (!completed)
        memory_exhausted();
}
