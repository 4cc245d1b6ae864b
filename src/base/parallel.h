// Independent tasks over several threads.
#pragma once

#include <stddef.h>

// `worker` is below parallel_workers(), and no two running tasks share one: use it to pick scratch space.
typedef void ParallelTask(void *context, size_t index, unsigned worker);

// The threads that `jobs` stands for: 0 means every core. Inside a task it is 1.
unsigned parallel_workers(unsigned jobs);
// Runs task 0 to count - 1 in any order. For the same result at any thread count, let each task write
// only its own part, and combine the parts afterwards by index.
void parallel_for(size_t count, unsigned jobs, ParallelTask *task, void *context);
