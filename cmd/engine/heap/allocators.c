/* Which allocator a process has in place of glibc's. */
#include "cmd/engine/heap/address.h"

static const struct allocator {
    const char *name;
    const char *library; /* how its file's name starts */
    const char *symbol;  /* that it has when it is linked into the program */
} allocators[] = {
    {"AddressSanitizer", "libasan.", "__asan_init"},
    {"AddressSanitizer", "libclang_rt.asan", NULL},
    {"ThreadSanitizer", "libtsan.", "__tsan_init"},
    {"LeakSanitizer", "liblsan.", "__lsan_init"},
    {"jemalloc", "libjemalloc", "mallctl"},
    {"jemalloc", NULL, "je_mallctl"},
    {"jemalloc", NULL, "_rjem_malloc"},
    {"tcmalloc", "libtcmalloc", "tc_malloc"},
    {"tcmalloc", NULL, "TCMallocInternalMalloc"},
    {"mimalloc", "libmimalloc", "mi_malloc"},
    {"tbbmalloc", "libtbbmalloc_proxy", NULL},
    {"musl's malloc", "ld-musl-", "__malloc_context"},
    {"musl's malloc", "libc.musl-", NULL},
};

static bool is_named(const char *path, const char *start)
{
    return path && start && span_starts_with(span_of_string(basename(path)), start);
}

const char *other_allocator(struct program *program)
{
    struct process *process = &program->process;
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        array_each (each, &process->modules)
            if (is_named((*each)->path, allocators[i].library) ||
                is_named((*each)->link_name, allocators[i].library))
                return allocators[i].name;
    struct binary *binary =
        process->executable ? module_binary(process, process->executable) : NULL;
    struct symbol symbol;
    if (!binary)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        if (allocators[i].symbol &&
            symbols_named(binary_symbols(binary), allocators[i].symbol, &symbol))
            return allocators[i].name;
    return symbol_find_exported(&binary->exported, "malloc", &symbol)
               ? "the program's own allocator"
               : NULL;
}
