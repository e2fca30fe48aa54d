#include "core/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "core/base/memory.h"

struct queue {
    atomic_size_t next;
    size_t count;
    void (*job)(void *context, size_t number);
    void *context;
};

size_t processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
}

static void *work(void *argument)
{
    struct queue *queue = argument;
    for (size_t number; (number = queue->next++) < queue->count;)
        queue->job(queue->context, number);
    return NULL;
}

void parallel_for(size_t count, void (*job)(void *context, size_t number), void *context)
{
    struct queue queue = {.count = count, .job = job, .context = context};
    const size_t wanted = count > 1 ? MIN(count, processor_count()) - 1 : 0;
    AUTO_FREE pthread_t *helpers = allocate_zeroed(wanted, sizeof *helpers);
    size_t started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, work, &queue) == 0)
        started++;
    work(&queue);
    while (started)
        pthread_join(helpers[--started], NULL);
}
