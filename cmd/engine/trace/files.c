/* The files that a trace's module may be. Its name is untrusted, but the finder opens only regular
 * files, and keeps only executables and libraries. */
#include "cmd/engine/trace/resolver.h"

/* The kernel's name for a program is cut to this (TASK_COMM_LEN, less its NUL). */
enum { CUT_NAME_SIZE = 15, MOST_NAMES = 4096 };

/* Where a file that is known only by its base name may be installed. */
static const char *const system_folders[] = {
    "/usr/local/lib",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib/i386-linux-gnu",
    "/usr/lib/arm-linux-gnueabihf",
    "/lib/x86_64-linux-gnu",
    "/lib/aarch64-linux-gnu",
    "/usr/lib64",
    "/lib64",
    "/usr/lib",
    "/usr/lib32",
    "/lib",
    "/usr/local/bin",
    "/usr/local/sbin",
    "/usr/bin",
    "/usr/sbin",
    "/bin",
    "/sbin",
    "/usr/libexec",
};

struct search {
    struct finder *finder;
    const struct trace_module *module;
    binary_array *found;
    bool is_proved;
};

static bool has_build_id(const struct binary *binary, struct span build_id)
{
    return binary && build_id.size && span_equal(binary->elf->build_id, build_id);
}

static void add(struct search *search, struct binary *binary)
{
    if (!binary)
        return;
    array_each (known, search->found)
        if (*known == binary)
            return;
    array_push(search->found, binary);
    search->is_proved |=
        has_build_id(binary, search->module->build_id) && !binary->elf->is_debug_only;
}

static void try_path(struct search *search, const char *root, const char *folder, const char *name)
{
    if (search->is_proved || !name[0])
        return;
    AUTO_FREE char *path = string_format("%s%s%s", folder, *folder ? "/" : "", name);
    /* Such a name meant something of that process's, and would now mean something of ours. */
    if (starts_with(path, "/proc/") || starts_with(path, "/dev/fd/"))
        return;
    AUTO_FREE char *inside = finder_path_in(
        search->finder, root, path, search->module->build_id.size ? WITH_PROOF : WITHOUT_PROOF);
    AUTO_ERROR error = {0};
    struct binary *binary = inside ? finder_open(search->finder, inside, &error) : NULL;
    diag_trace(search->finder->diag, "tried %s: %s", inside ?: path, error.message ?: "found");
    add(search, binary);
}

/* A copy with debug information often has a suffix. */
static bool is_named(struct binary *binary, const char *name)
{
    const char *const own_names[] = {path_basename(binary->elf->path),
                                     path_basename(elf_real_path(binary->elf))};
    const size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        if (strncmp(own_names[i], name, length) == 0 &&
            (length == CUT_NAME_SIZE || !own_names[i][length] || own_names[i][length] == '.'))
            return true;
    return false;
}

bool may_name_executable(const char *name)
{
    return !strstr(path_basename(name), ".so") && name[0] != '[';
}

static void try_root(struct search *search, const char *root, const char *name)
{
    if (name[0] == '/') {
        try_path(search, root, "", name);
        return;
    }
    if (!root)
        try_path(search, NULL, "", name);
    for (size_t i = 0; i < COUNT_OF(system_folders) && !strchr(name, '/'); i++)
        try_path(search, root, system_folders[i], name);
}

static void search_by_name(struct search *search, struct binary *executable, const char *name)
{
    const struct search_paths *paths = search->finder->paths;
    const char *base_name = path_basename(name);
    const bool has_proof = search->module->build_id.size;
    if (executable && is_named(executable, base_name)) {
        add(search, executable);
        if (!has_proof)
            return;
    }
    array_each (folder, &paths->library_dirs)
        try_path(search, NULL, *folder, base_name);
    try_root(search, paths->sysroot, name);
    /* This machine's file stands in for one under a root only if its build id proves it. */
    if (paths->sysroot && has_proof)
        try_root(search, NULL, name);
    if (!executable)
        return;
    AUTO_FREE char *beside = path_real_folder(NULL, executable->elf->path);
    try_path(search, NULL, beside, base_name);
}

static void search_by_build_id(struct search *search, struct span build_id)
{
    struct finder *finder = search->finder;
    array_each (folder, &finder->paths->library_dirs)
        if (!search->is_proved)
            add(search, finder_in_folder(finder, *folder, build_id));
    if (search->is_proved)
        return;
    struct binary *installed = finder_by_build_id(finder, build_id);
    if ((!installed || installed->elf->is_debug_only) && finder_download(finder, build_id))
        add(search, finder_by_build_id(finder, build_id));
    add(search, installed);
}

/* A file with the code goes before one with only debug information, and borrows that. */
static void put_proved_first(binary_array *found, struct span build_id)
{
    array_each (each, found) {
        struct binary *binary = *each, *first = found->items[0];
        if (!has_build_id(binary, build_id) || binary == first)
            continue;
        if (has_build_id(first, build_id) && binary->elf->is_debug_only)
            continue;
        if (has_build_id(first, build_id))
            binary_borrow_debug_file(binary, first);
        *each = first;
        found->items[0] = binary;
    }
}

static void destroy_candidates(void *pointer)
{
    binary_array *candidates = pointer;
    array_deinit(candidates);
    free(candidates);
}

void forget_candidates(struct trace_resolver *resolver)
{
    map_destroy_values(&resolver->candidates, destroy_candidates);
}

const binary_array *candidate_files(struct trace_resolver *resolver,
                                    const struct trace_module *module)
{
    const uint64_t key = module_key(module->name, module->build_id);
    binary_array *found = map_get(&resolver->candidates, key).pointer;
    if (found)
        return found;
    if (resolver->candidates.count >= MOST_NAMES)
        forget_candidates(resolver);
    found = allocate_zeroed(1, sizeof *found);
    map_put_pointer(&resolver->candidates, key, found);

    struct search search = {&resolver->session->finder, module, .found = found};
    if (has_build_id(resolver->executable, module->build_id) ||
        (!module->name && !module->build_id.size))
        add(&search, resolver->executable);
    if (module->name)
        search_by_name(&search, resolver->executable, module->name);
    if (module->build_id.size)
        search_by_build_id(&search, module->build_id);
    put_proved_first(found, module->build_id);
    return found;
}
