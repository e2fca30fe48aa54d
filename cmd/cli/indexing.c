#include "cmd/cli/indexing.h"

#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "index/cache/points.h"
#include "index/cache/shared.h"

struct job {
    struct session *session;
    struct binary *binary;
    const struct indexing *indexing;
    struct index *index, *detailed; /* the second may be NULL */
};

static char *path_of(const struct job *job, struct elf_file *elf, enum cache_kind kind)
{
    if (job->indexing->place == IN_OWN_CACHE)
        return cache_path_in(session_cache(job->session)->path, job->binary->elf, kind);
    return job->indexing->place == IN_SYSTEM_CACHE ? cache_path_in(SYSTEM_CACHE_DIR, elf, kind)
                                                   : shared_path_beside(elf, kind);
}

static bool is_whole(struct cache_file *file)
{
    for (size_t part = 0; file->is_complete && part < PART_COUNT; part++)
        cache_file_bytes(file, part, 0, UINT64_MAX);
    return file->is_complete && !file->is_damaged;
}

static bool is_current(const struct job *job, enum cache_kind kind)
{
    AUTO_FREE char *path = path_of(job, binary_dwarf_file(job->binary), kind);
    struct cache_file file = {0};
    struct sources sources = {
        .binary = job->binary,
        .folder = job->indexing->place == IN_OWN_CACHE ? session_cache(job->session) : NULL};
    const bool is_sound = cache_file_open(path, &file, NULL) && file.is_complete &&
                          sources_match(&sources, &file) &&
                          sources_match_symbols(&sources, &file) && is_whole(&file);
    sources_deinit(&sources);
    cache_file_close(&file);
    return is_sound;
}

/* Whether a run would find a complete index, wherever that is. */
static bool is_found(const struct job *job, enum record_detail detail)
{
    struct index *index = index_create(job->binary, detail);
    index_load(index, session_cache(job->session));
    const bool is_sound = is_whole(&index->cache);
    index_destroy(index);
    return is_sound;
}

static bool is_done(const struct job *job)
{
    const struct indexing *indexing = job->indexing;
    if (indexing->place == IN_OWN_CACHE && indexing->trusts_existing)
        return is_found(job, RECORD_ARGUMENTS) &&
               (indexing->is_backtrace_only || is_found(job, RECORD_LOCALS));
    /* A shared file that is asked for by name is written again, which renews its rights. */
    return (indexing->place == IN_OWN_CACHE || indexing->trusts_existing) &&
           is_current(job, CACHE_INDEX) &&
           (indexing->is_backtrace_only || is_current(job, CACHE_TYPES)) &&
           (indexing->trusts_existing || binary_verify(job->binary));
}

static bool store_own(const struct job *job, struct error *error)
{
    const struct cache_folder *cache = session_cache(job->session);
    points_store(job->binary, cache);
    return job->detailed ? index_store_both(job->index, job->detailed, cache, error)
                         : index_store(job->index, cache, error);
}

/* The files whose contents the index tells of, first the one with the DWARF. */
static void list_sources(const struct job *job, elf_file_array *out)
{
    struct binary *binary = job->binary;
    array_push(out, binary_dwarf_file(binary));
    if (binary->alt)
        array_push(out, binary->alt);
    if (binary->debug && elf_section_of_type(binary->elf, SHT_SYMTAB))
        array_push(out, binary->elf);
    if (job->index->dwarf)
        array_each (file, &job->index->dwarf->split_files)
            array_push(out, (*file)->elf);
}

static struct cache_folder system_folder(const struct job *job)
{
    struct cache_folder folder = *session_cache(job->session);
    folder.path = SYSTEM_CACHE_DIR;
    return folder;
}

static bool share_file(const struct job *job, struct elf_file *elf, enum cache_kind kind,
                       const struct file_access *access, struct error *error)
{
    AUTO_FREE char *path = path_of(job, elf, kind);
    const struct cache_target target = {path, access};
    const bool is_written =
        kind == CACHE_POINTS
            ? points_write(job->binary, elf, target, error)
            : index_share(kind == CACHE_TYPES ? job->detailed : job->index, target, error);
    const struct cache_folder system = system_folder(job);
    if (is_written && job->indexing->place == IN_SYSTEM_CACHE)
        cache_folder_count(&system, path);
    return is_written;
}

static bool share_files(const struct job *job, const struct file_access *access,
                        struct error *error)
{
    struct elf_file *elf = binary_dwarf_file(job->binary), *alt = job->binary->alt;
    if (!share_file(job, elf, CACHE_INDEX, access, error) ||
        !share_file(job, elf, CACHE_POINTS, access, error))
        return false;
    if (job->detailed && !share_file(job, elf, CACHE_TYPES, access, error))
        return false;
    /* A dwz file serves many programs, so nothing of one program's is put beside it. */
    if (alt && job->indexing->place == IN_SYSTEM_CACHE)
        return share_file(job, alt, CACHE_POINTS, access, error);
    return true;
}

static bool store_shared(const struct job *job, struct error *error)
{
    elf_file_array sources = {0};
    list_sources(job, &sources);
    const bool is_system = job->indexing->place == IN_SYSTEM_CACHE;
    const struct file_access access =
        is_system ? (struct file_access){0644, geteuid(), getegid()} : shared_access_like(&sources);
    bool may_share = true;
    array_each (source, &sources)
        if (is_system && !elf_is_public(*source))
            may_share =
                error_set(error, ERROR_REFUSED,
                          "not every user may read the files that it is made from; use --beside");
    array_deinit(&sources);
    return may_share && share_files(job, &access, error);
}

/* Nothing is pushed out of the system's cache: the next refresh would only make it again. */
static bool system_cache_is_full(const struct job *job)
{
    const struct cache_folder system = system_folder(job);
    return cache_folder_size(&system) >= system.size_limit;
}

static bool make_indexes(struct job *job, struct error *error)
{
    const enum index_place place = job->indexing->place;
    if (place == IN_SYSTEM_CACHE && system_cache_is_full(job))
        return error_set(error, ERROR_LIMIT, "it is full; see --cache-size");
    job->index = index_create(job->binary, RECORD_ARGUMENTS);
    if (job->indexing->is_backtrace_only) {
        job->index->has_printer = class_may_have_printer;
    } else {
        job->detailed = index_create(job->binary, RECORD_LOCALS);
        job->detailed->dwarf_owner = job->index;
    }
    index_complete_both(job->index, job->detailed);
    bool is_stored;
    if (index_is_too_large(job->index) || index_is_too_large(job->detailed))
        is_stored = index_refuse_size(error);
    else
        is_stored = place == IN_OWN_CACHE ? store_own(job, error) : store_shared(job, error);
    if (job->detailed)
        index_destroy(job->detailed);
    index_destroy(job->index);
    return is_stored;
}

enum status index_binary(struct session *session, struct binary *binary,
                         const struct indexing *indexing)
{
    struct job job = {session, binary, .indexing = indexing};
    const enum index_place place = indexing->place;
    if (!binary->elf->mapping.bytes.size)
        return STATUS_CLEAN;
    if (is_done(&job)) {
        if (place == IN_OWN_CACHE)
            points_store(binary, session_cache(session));
        return STATUS_CLEAN;
    }
    AUTO_ERROR error = {0};
    const bool is_stored = make_indexes(&job, &error);
    if (!is_stored)
        say("%s: the index was not stored %s %s: %s", binary->elf->path,
            place == BESIDE_DEBUG_FILE ? "beside" : "in",
            place == IN_OWN_CACHE      ? session_cache(session)->path
            : place == IN_SYSTEM_CACHE ? SYSTEM_CACHE_DIR
                                       : binary_dwarf_file(binary)->path,
            error.message);
    return is_stored ? STATUS_CLEAN : STATUS_NO_ANSWER;
}

struct module_indexing {
    struct session *session;
    const struct indexing *indexing;
    bool has_records; /* our own readers understand the program's files */
    enum status status;
};

static void index_module(void *context, const struct module *module)
{
    struct module_indexing *work = context;
    if (module->state >= MODULE_MISMATCHED) {
        say("%s is %s", module->path,
            module->rejected     ? "from another build"
            : module->unreadable ? "unreadable"
                                 : "missing");
        work->status = STATUS_NOT_CLEAN;
    } else if (module->binary && work->has_records && binary_dwarf_file(module->binary) &&
               index_binary(work->session, module->binary, work->indexing)) {
        work->status = STATUS_NOT_CLEAN;
    }
}

static enum status index_modules(struct session *session, const char *path,
                                 const struct indexing *indexing)
{
    AUTO_ERROR error = {0};
    AUTO_PROGRAM *program = program_open(session, &(struct program_request){.core = path}, &error);
    if (!program) {
        say("%s", error.message);
        return STATUS_NO_ANSWER;
    }
    struct module_indexing work = {session, indexing,
                                   .has_records = program_can_give(program, GIVES_RECORDS, NULL)};
    program_visit_modules(program, index_module, &work);
    sink_say_program(console(), program);
    return work.status;
}

enum status index_core(struct session *session, const char *path)
{
    return index_modules(session, path, &(struct indexing){IN_OWN_CACHE, .trusts_existing = true});
}

enum status index_file(struct session *session, const char *path, const struct indexing *indexing)
{
    struct binary *binary = finder_open_native(session_finder(session), path, NULL);
    if (!binary)
        return index_modules(session, path, indexing);
    if (binary_dwarf_file(binary))
        return index_binary(session, binary, indexing);
    say("%s has no debug information; install its debug package, or use --debug-dir", path);
    return STATUS_NO_ANSWER;
}
