#include "core/locate/debug_files.h"

#include <isa-l/crc.h>

#include "core/locate/download.h"

struct search {
    struct finder *finder;
    const struct elf_file *owner;
    struct span build_id;
    bool has_crc;
    uint32_t crc;
    struct elf_file *found;
};

/* The debug folders in order, then NULL. */
static const char *debug_dir(const struct search *search, size_t number)
{
    const struct search_paths *paths = search->finder->paths;
    if (number < paths->debug_dirs.count)
        return paths->debug_dirs.items[number];
    return number == paths->debug_dirs.count && !paths->no_system_debug_dir ? SYSTEM_DEBUG_DIR
                                                                            : NULL;
}

/* Build ids settle it without reading the whole file, as the debuglink's CRC would. */
static bool belongs(const struct search *search, const struct elf_file *candidate)
{
    if (search->build_id.size && candidate->build_id.size)
        return span_equal(search->build_id, candidate->build_id);
    return search->has_crc &&
           crc32_gzip_refl(0, candidate->bytes.data, candidate->bytes.size) == search->crc;
}

static PRINTF_LIKE(2, 3) void try_path(struct search *search, const char *format, ...)
{
    if (search->found)
        return;
    AUTO_BUFFER path = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&path, format, arguments);
    va_end(arguments);

    struct diag *diag = search->finder->diag;
    struct elf_file *elf =
        elf_open_candidate(finder_resolver(search->finder), buffer_text(&path), diag);
    if (!elf)
        return;
    const struct elf_file *owner = search->owner;
    const bool is_owner =
        owner && file_identity(&elf->mapping.status) == file_identity(&owner->mapping.status);
    if (!is_owner && belongs(search, elf)) {
        search->found = elf;
        return;
    }
    diag_trace(diag, "passed over %s: %s", elf->path,
               is_owner ? "it is the file itself" : "it is from another build");
    if (owner && !is_owner)
        diag_warn(diag, "%s does not match %s, and was not used", elf->path, owner->path);
    elf_close(elf);
}

/* A container has its own debug packages. */
static void try_in_root(struct search *search, const char *path)
{
    const char *root = finder_root(search->finder);
    AUTO_FREE char *inside =
        root && !search->found ? finder_path_in(search->finder, root, path, WITH_PROOF) : NULL;
    if (inside)
        try_path(search, "%s", inside);
}

/* What the process called a real folder under its root; NULL if the folder is elsewhere. */
static const char *without_root(const struct search *search, const char *folder)
{
    const char *root = finder_root(search->finder);
    AUTO_FREE char *real = root ? path_real(finder_resolver(search->finder), root) : NULL;
    return real && starts_with(folder, real) ? folder + strlen(real) : NULL;
}

static void try_build_id(struct search *search, const char *suffix)
{
    if (search->build_id.size < 2)
        return;
    AUTO_BUFFER hex = {0};
    buffer_hex(&hex, search->build_id);
    const char *id = buffer_text(&hex), *dir;
    for (size_t i = 0; (dir = debug_dir(search, i)); i++)
        try_path(search, "%s/.build-id/%.2s/%s%s", dir, id, id + 2, suffix);
    AUTO_FREE char *path =
        string_format(SYSTEM_DEBUG_DIR "/.build-id/%.2s/%s%s", id, id + 2, suffix);
    try_in_root(search, path);
}

static void try_debuglink(struct search *search)
{
    struct cursor in = cursor_over(section_all(elf_section(search->owner, ".gnu_debuglink")));
    const char *name = cursor_string(&in), *dir;
    cursor_skip(&in, 3 - strlen(name) % 4);
    search->crc = (uint32_t)cursor_ordered(&in, 4, search->owner->header.is_big_endian);
    search->has_crc = true;
    if (in.failed || search->found)
        return;
    AUTO_FREE char *folder = path_real_folder(finder_resolver(search->finder), search->owner->path);
    try_path(search, "%s/%s", folder, name);
    try_path(search, "%s/.debug/%s", folder, name);
    for (size_t i = 0; (dir = debug_dir(search, i)); i++) {
        try_path(search, "%s%s/%s", dir, folder, name);
        try_path(search, "%s/%s", dir, name);
    }
    if ((dir = without_root(search, folder))) {
        AUTO_FREE char *path = string_format(SYSTEM_DEBUG_DIR "%s/%s", dir, name);
        try_in_root(search, path);
    }
}

struct elf_file *find_debug_file(struct finder *finder, const struct elf_file *elf)
{
    struct search search = {.finder = finder, .owner = elf, .build_id = elf->build_id};
    try_build_id(&search, ".debug");
    try_debuglink(&search);
    return search.found;
}

struct elf_file *find_by_build_id(struct finder *finder, struct span build_id)
{
    struct search search = {.finder = finder, .build_id = build_id};
    try_build_id(&search, "");
    try_build_id(&search, ".debug");
    return search.found;
}

static const char *read_alt_link(const struct elf_file *elf, struct span *build_id)
{
    struct section *link = elf_section(elf, ".gnu_debugaltlink");
    if (link) {
        struct cursor in = cursor_over(section_all(link));
        const char *name = cursor_string(&in);
        *build_id = cursor_rest(&in);
        return name;
    }
    const struct debug_sup sup = elf_debug_sup(elf);
    *build_id = sup.checksum;
    return sup.name;
}

struct elf_file *find_alt_file(struct finder *finder, const struct elf_file *elf)
{
    struct search search = {.finder = finder, .owner = elf};
    const char *name = read_alt_link(elf, &search.build_id), *dir;
    if (!*name)
        return NULL;
    /* A package that was unpacked, not installed, still names its file under /usr/lib/debug. */
    if (starts_with(name, SYSTEM_DEBUG_DIR "/"))
        for (size_t i = 0; (dir = debug_dir(&search, i)); i++)
            try_path(&search, "%s%s", dir, name + strlen(SYSTEM_DEBUG_DIR));
    AUTO_FREE char *folder = path_real_folder(finder_resolver(finder), elf->path);
    if (name[0] == '/')
        try_in_root(&search, name);
    if (name[0] == '/')
        try_path(&search, "%s", name);
    else
        try_path(&search, "%s/%s", folder, name);
    try_build_id(&search, ".debug");
    if (!search.found)
        search.found = download(finder, DOWNLOAD_DWZ_FILE, search.build_id);
    if (!search.found)
        diag_warn(finder->diag, "%s needs %s, which was not found: some names will be missing",
                  elf->path, name);
    return search.found;
}

char *binary_package_path(const struct binary *binary)
{
    const struct search search = {.finder = binary->finder};
    const char *beside[] = {binary->elf->path, elf_real_path(binary->elf),
                            (binary->debug ?: binary->elf)->path};
    for (size_t i = 0;; i++) {
        const char *dir = i < COUNT_OF(beside) ? "" : debug_dir(&search, i - COUNT_OF(beside));
        if (!dir)
            return NULL;
        char *path = *dir ? string_format("%s/%s.dwp", dir, path_basename(beside[0]))
                          : string_format("%s.dwp", beside[MIN(i, COUNT_OF(beside) - 1)]);
        struct elf_file *package =
            elf_open_candidate(finder_resolver(binary->finder), path, binary->finder->diag);
        const bool is_usable = package;
        elf_close(package);
        if (is_usable)
            return path;
        free(path);
    }
}

static bool offer_in(const char *folder, const char *name,
                     bool (*take)(void *context, const char *path), void *context)
{
    AUTO_FREE char *path = string_format("%s/%s", folder, name);
    return take(context, path);
}

/* Where the compiler wrote it, then beside the binary, then in the debug folders. */
void dwo_visit_candidates(struct binary *binary, const char *built_in, const char *name,
                          bool (*take)(void *context, const char *path), void *context)
{
    const struct finder *finder = binary->finder;
    const char *root = finder_root(finder);
    AUTO_FREE char *written = string_format("%s%s%s", built_in, *built_in ? "/" : "", name);
    AUTO_FREE char *inside = root ? finder_path_in(finder, root, written, WITH_PROOF) : NULL;
    if ((inside && take(context, inside)) || take(context, written))
        return;
    binary->folder = binary->folder ?: path_real_folder(finder_resolver(finder), binary->elf->path);
    if ((strchr(name, '/') && offer_in(binary->folder, name, take, context)) ||
        offer_in(binary->folder, path_basename(name), take, context))
        return;
    array_each (debug_folder, &finder->paths->debug_dirs)
        if (offer_in(*debug_folder, path_basename(name), take, context))
            return;
}
