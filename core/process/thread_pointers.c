#include "core/process/thread_pointers.h"

#include "core/process/linking.h"

/* The thread pointer is the end of a struct pthread, in which `tid` follows the two links of `list`
 * (nptl/descr.h). */
enum { TID_WORD = 2, LARGEST_DESCRIPTOR = 2560 };

static uint64_t resolve(struct process *process, const char *name)
{
    return process_resolve(process, process->executable, name)
               ?: process_resolve(process, NULL, name);
}

/* One of the 32-bit words with which glibc describes itself (nptl_db/db_info.c); 0 if absent. A
 * field's offset is the third. */
static uint64_t described(struct process *process, const char *name, uint64_t index)
{
    const uint64_t address = resolve(process, name);
    uint64_t value;
    return address && process_read_uint(process, address + 4 * index, 4, &value) ? value : 0;
}

/* A static program that starts no thread has no descriptions. Its one control block points at the
 * second entry of _dl_static_dtv (csu/libc-tls.c). */
static uint64_t search_distance(struct process *process, uint64_t head)
{
    const uint64_t size = process->arch->word_size, dtv = resolve(process, "_dl_static_dtv");
    uint64_t link, word;
    if (dtv && process_read_word(process, head, &link))
        for (uint64_t distance = 0; distance < LARGEST_DESCRIPTOR; distance += size)
            if (process_read_word(process, link + distance, &word) && word == dtv + 2 * size)
                return distance;
    return 0;
}

static void walk_list(struct process *process, const struct map *threads, uint64_t head,
                      uint64_t link, uint64_t distance)
{
    const uint64_t size = process->arch->word_size;
    /* Each link points back at the one before it, so the walk cannot go round for ever. */
    for (uint64_t at = head, next, back, id;
         process_read_word(process, at, &next) && next != head &&
         process_read_word(process, next + size, &back) && back == at &&
         process_read_uint(process, next + TID_WORD * size, 4, &id);
         at = next) {
        struct thread *thread = map_get(threads, id).pointer;
        if (!thread)
            continue;
        thread->thread_pointer = next + distance;
        thread->pthread = link ? next - link : 0;
    }
}

static uint64_t list_head(struct process *process, const char *field, const char *static_name)
{
    const uint64_t global = resolve(process, "_rtld_global");
    const uint64_t offset = global ? described(process, field, 2) : 0;
    return offset ? global + offset : resolve(process, static_name);
}

void find_thread_pointers(struct process *process)
{
    struct map threads = {0};
    array_each (thread, &process->target->threads)
        if (!thread->thread_pointer && thread->lwp)
            map_put_pointer(&threads, thread->lwp, thread);
    const uint64_t heads[] = {
        list_head(process, "_thread_db_rtld_global__dl_stack_user", "_dl_stack_user"),
        list_head(process, "_thread_db_rtld_global__dl_stack_used", "_dl_stack_used")};
    const uint64_t size = described(process, "_thread_db_sizeof_pthread", 0);
    const uint64_t link = described(process, "_thread_db_pthread_list", 2);
    const uint64_t distance = size && link ? size - link : search_distance(process, heads[0]);
    for (size_t i = 0; distance && i < COUNT_OF(heads); i++)
        if (heads[i])
            walk_list(process, &threads, heads[i], link, distance);
    map_deinit(&threads);
}
