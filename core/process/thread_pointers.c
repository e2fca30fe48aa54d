#include "core/process/thread_pointers.h"

#include "core/process/glibc.h"
#include "core/process/linking.h"

static uint64_t resolve(struct process *process, const char *name)
{
    return process_resolve(process, process->executable, name)
               ?: process_resolve(process, NULL, name);
}

/* In a struct pthread, `tid` has always followed the two links of `list` (nptl/descr.h). */
static uint64_t link_to_id(struct process *process)
{
    const uint64_t link = glibc_offset(process, "pthread_list", 0);
    return glibc_offset(process, "pthread_tid", link + 2 * (uint64_t)process->arch->word_size) -
           link;
}

/* 0 unless the next link points back at this one. */
static uint64_t next_link(struct process *process, uint64_t link)
{
    uint64_t next, back;
    return process_read_word(process, link, &next) &&
                   process_read_word(process, next + process->arch->word_size, &back) &&
                   back == link
               ? next
               : 0;
}

bool is_listed_thread_id(struct process *process, uint64_t address)
{
    return next_link(process, address - link_to_id(process));
}

/* A static program that starts no thread has no descriptions. Its one control block points at the
 * second entry of _dl_static_dtv (csu/libc-tls.c). */
static uint64_t search_distance(struct process *process, uint64_t head)
{
    const uint64_t size = process->arch->word_size, dtv = resolve(process, "_dl_static_dtv");
    uint64_t link, word;
    if (dtv && process_read_word(process, head, &link))
        for (uint64_t distance = 0; distance < THREAD_DESCRIPTOR_REACH; distance += size)
            if (process_read_word(process, link + distance, &word) && word == dtv + 2 * size)
                return distance;
    return 0;
}

static void walk_list(struct process *process, const struct map *threads, uint64_t head,
                      uint64_t link, uint64_t distance)
{
    const uint64_t id_offset = link_to_id(process);
    /* Each link points back at the one before it, so the walk cannot go round for ever. */
    for (uint64_t at = head, next, id; (next = next_link(process, at)) && next != head &&
                                       process_read_uint(process, next + id_offset, 4, &id);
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
    const uint64_t offset = global ? glibc_offset(process, field, 0) : 0;
    return offset ? global + offset : resolve(process, static_name);
}

void find_thread_pointers(struct process *process)
{
    struct map threads = {0};
    array_each (thread, &process->target->threads)
        if (!thread->thread_pointer && thread->lwp)
            map_put_pointer(&threads, thread->lwp, thread);
    const uint64_t heads[] = {list_head(process, "rtld_global__dl_stack_user", "_dl_stack_user"),
                              list_head(process, "rtld_global__dl_stack_used", "_dl_stack_used")};
    /* The thread pointer is the end of the struct pthread. */
    const uint64_t size = glibc_size(process, "pthread", 0);
    const uint64_t link = glibc_offset(process, "pthread_list", 0);
    const uint64_t distance = size && link ? size - link : search_distance(process, heads[0]);
    for (size_t i = 0; distance && i < COUNT_OF(heads); i++)
        if (heads[i])
            walk_list(process, &threads, heads[i], link, distance);
    map_deinit(&threads);
}
