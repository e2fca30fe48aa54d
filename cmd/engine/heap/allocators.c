/* Which allocator a process has in place of glibc's. */
#include "cmd/engine/heap/address.h"

static const struct allocator {
    const char *name;
    const char *library;   /* how its file's name starts */
    const char *symbol;    /* that it has when it is linked into the program */
    bool is_beside_malloc; /* its functions have a prefix */
} allocators[] = {
    {"AddressSanitizer", "libasan.", "__asan_init", false},
    {"AddressSanitizer", "libclang_rt.asan", NULL, false},
    {"ThreadSanitizer", "libtsan.", "__tsan_init", false},
    {"LeakSanitizer", "liblsan.", "__lsan_init", false},
    {"jemalloc", "libjemalloc", "mallctl", false},
    {"jemalloc", NULL, "je_mallctl", true},
    {"jemalloc", NULL, "_rjem_malloc", true},
    {"tcmalloc", "libtcmalloc", "tc_malloc", false},
    {"tcmalloc", NULL, "TCMallocInternalMalloc", false},
    {"mimalloc", "libmimalloc", "mi_malloc", false},
    {"tbbmalloc", "libtbbmalloc_proxy", NULL, false},
    {"musl's malloc", "ld-musl-", "__malloc_context", false},
    {"musl's malloc", "libc.musl-", NULL, false},
};

static bool is_named(const char *path, const char *start)
{
    return path && start && starts_with(basename(path), start);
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
    /* To replace a shared libc's malloc, a program must export its own. That saves most searches.
     */
    const bool exports_malloc = symbol_find_exported(&binary->exported, "malloc", &symbol);
    const bool may_replace =
        exports_malloc || !symbol_is_dynamic(&binary->exported, "__libc_start_main");
    for (size_t i = 0; i < COUNT_OF(allocators); i++)
        if (allocators[i].symbol && (may_replace || allocators[i].is_beside_malloc) &&
            symbols_named(binary_symbols(binary), allocators[i].symbol, &symbol))
            return allocators[i].name;
    return exports_malloc ? "the program's own allocator" : NULL;
}
