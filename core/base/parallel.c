#include "core/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#include "core/base/memory.h"

struct queue {
    atomic_size_t next;
    size_t count;
    void (*job)(void *context, size_t number);
    void *context;
    cpu_set_t allowed;
};

/* Not on a second thread: the caller's signal mask would then no longer be the process's. */
void run_with_full_stack(void (*job)(void))
{
    enum { GUARD_SIZE = 1 << 20 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) || limit.rlim_cur >= STACK_SIZE) {
        job();
        return;
    }
    ucontext_t caller, callee;
    getcontext(&callee);
    char *guard = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard + GUARD_SIZE, STACK_SIZE, PROT_READ | PROT_WRITE))
        memory_failed();
    callee.uc_stack = (stack_t){.ss_sp = guard + GUARD_SIZE, .ss_size = STACK_SIZE};
    callee.uc_link = &caller;
    makecontext(&callee, job, 0);
    swapcontext(&caller, &callee);
    munmap(guard, GUARD_SIZE + STACK_SIZE);
}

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

static void *help(void *argument)
{
    struct queue *queue = argument;
    sched_setaffinity(0, sizeof queue->allowed, &queue->allowed);
    return work(queue);
}

/* Left to itself, the scheduler may start a thread behind us and move it milliseconds later. */
static void start_elsewhere(pthread_attr_t *attributes, cpu_set_t others)
{
    CPU_CLR((size_t)sched_getcpu(), &others);
    pthread_attr_init(attributes);
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

/* This thread calls `own`, which may be NULL, before it joins in. */
static void run_queue(struct queue *queue, void (*own)(void *context), void *own_context)
{
    const size_t count = queue->count + (own != NULL);
    if (count < 2 || sched_getaffinity(0, sizeof queue->allowed, &queue->allowed)) {
        if (own)
            own(own_context);
        work(queue);
        return;
    }
    const size_t wanted = MIN(count, (size_t)CPU_COUNT(&queue->allowed)) - 1;
    AUTO_FREE pthread_t *helpers = allocate_zeroed(wanted, sizeof *helpers);
    pthread_attr_t attributes;
    start_elsewhere(&attributes, queue->allowed);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    size_t started = 0;
    while (started < wanted && pthread_create(&helpers[started], &attributes, help, queue) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    if (own)
        own(own_context);
    work(queue);
    while (started)
        pthread_join(helpers[--started], NULL);
}

void parallel_for(size_t count, void (*job)(void *context, size_t number), void *context)
{
    run_queue(&(struct queue){.count = count, .job = job, .context = context}, NULL, NULL);
}

void parallel_pair(void (*own)(void *context), void (*other)(void *context, size_t number),
                   void *context)
{
    run_queue(&(struct queue){.count = 1, .job = other, .context = context}, own, context);
}
