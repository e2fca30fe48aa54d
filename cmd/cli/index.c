/* fastbt index */
#include <errno.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/print/output.h"
#include "core/base/text.h"
#include "index/cache/points.h"

static const char help[] =
    "Usage: fastbt index [OPTIONS] FILE...\n"
    "       fastbt index --list | --clear\n"
    "Indexes executables, libraries, or every module of a core, so that their\n"
    "backtraces, variables and types need no DWARF.\n"
    "\n"
    "  --list, --clear    show the cache; empty it\n"
    "  --debug-dir DIR    look for debug files here before /usr/lib/debug\n"
    "  --sysroot DIR      a core's root; --lib-dir DIR: its libraries\n"
    "  --cache-dir DIR    instead of $XDG_CACHE_HOME/fastbt\n"
    "  --cache-size MB    the most that the cache may hold (2000)\n"
    "\n"
    "Example: fastbt index /usr/bin/ceph-osd\n";

enum action { BUILD, LIST, CLEAR };

static void list_row(const struct cached_file *entry, const char *state, struct span source,
                     struct buffer *out)
{
    const char *name = path_basename(entry->path);
    buffer_format(out, "%9.1f  %-8s  %-40.*s  ", (double)entry->size / 1e6, state,
                  (int)strcspn(name, "."), name);
    append_printable(source, out);
    buffer_byte(out, '\n');
}

static void list_index(const struct cached_file *entry, struct buffer *out)
{
    struct cache_file file = {0};
    const char *failure = cache_file_open(entry->path, &file);
    if (failure)
        list_row(entry, "unusable", span_of_string(failure), out);
    else
        list_row(entry, file.is_complete ? "complete" : "partial",
                 cache_file_bytes(&file, PART_PATH, 0, UINT64_MAX), out);
    cache_file_close(&file);
}

/* A binary's two indexes are listed as one. That of types loses its path, and adds its size to the
 * other's. */
static void join_indexes(cached_file_array *files)
{
    array_each (types, files) {
        if (!types->holds_types || types->is_unfinished)
            continue;
        const size_t stem = (size_t)(strrchr(types->path, '.') + 1 - types->path);
        array_each (file, files) {
            if (file->holds_types || file->holds_points || file->is_unfinished ||
                strncmp(file->path, types->path, stem) != 0)
                continue;
            file->size += types->size;
            types->path = NULL;
            break;
        }
    }
}

static void list_points(const struct cached_file *entry, struct buffer *out)
{
    struct mapped_file file = {0};
    const char *failure = cache_map(entry->path, &file);
    const struct span source = points_source(file.bytes);
    if (source.size)
        list_row(entry, "points", source, out);
    else
        list_row(entry, "unusable", span_of_string(failure ?: "it is of another format"), out);
    file_unmap(&file);
}

static enum status visit_cache(const struct cache_folder *folder, enum action action)
{
    struct arena arena = {0};
    cached_file_array files = {0};
    AUTO_BUFFER out = {0};
    enum status status = STATUS_CLEAN;
    cache_folder_list(folder, &arena, &files);
    if (action == LIST)
        buffer_format(&out, "%9s  %-8s  %-40s  %s\n", "MB", "State", "Build id", "File");
    if (action == LIST)
        join_indexes(&files);
    for (size_t left = files.count; left--;) {
        if (!files.items[left].path)
            continue;
        if (action == LIST && !files.items[left].is_unfinished) {
            (files.items[left].holds_points ? list_points : list_index)(&files.items[left], &out);
        } else if (action == CLEAR && unlink(files.items[left].path)) {
            say("%s: %s", files.items[left].path, strerror(errno));
            status = STATUS_NO_ANSWER;
        }
    }
    output_flush(&out);
    array_deinit(&files);
    arena_deinit(&arena);
    return status;
}

static bool is_complete_file(const char *path, struct binary *binary)
{
    struct cache_file file = {0};
    const bool is_current = !cache_file_open(path, &file) && file.is_complete &&
                            file.stamp == cache_stamp(binary, true);
    for (size_t part = 0; is_current && part < PART_COUNT; part++)
        cache_file_bytes(&file, part, 0, UINT64_MAX);
    const bool is_sound = is_current && !file.is_damaged;
    cache_file_close(&file);
    return is_sound;
}

static enum status index_binary(struct session *session, struct binary *binary)
{
    AUTO_FREE char *path = cache_path(&session->cache, binary);
    AUTO_FREE char *types_path = cache_types_path(&session->cache, binary);
    if (is_complete_file(path, binary) && is_complete_file(types_path, binary) &&
        binary_verify(binary)) {
        points_store(binary, &session->cache);
        return STATUS_CLEAN;
    }
    struct index *index = index_create(binary, RECORD_ARGUMENTS);
    struct index *detailed = index_create(binary, RECORD_LOCALS);
    detailed->lender = index;
    index_complete_both(index, detailed);
    points_store(binary, &session->cache);
    /* If the cache cannot hold both, the later one stays, and backtraces need that one. */
    const char *detailed_failure = index_store(detailed, &session->cache);
    const char *failure = index_store(index, &session->cache) ?: detailed_failure;
    index_destroy(detailed);
    index_destroy(index);
    if (failure)
        say("%s: the index was not stored in %s: %s", binary->elf->path, session->cache.path,
            failure);
    return failure ? STATUS_NO_ANSWER : STATUS_CLEAN;
}

enum status index_core(struct session *session, const char *path)
{
    struct program program;
    AUTO_FREE char *failure = program_open(&program, session, path, NULL);
    enum status status = failure ? STATUS_NO_ANSWER : STATUS_CLEAN;
    if (failure)
        say("%s", failure);
    array_each (each, &program.process.modules) {
        struct binary *binary = module_binary(&program.process, *each);
        if ((*each)->state >= MODULE_MISMATCHED)
            say("%s is %s", (*each)->path,
                (*each)->rejected     ? "from another build"
                : (*each)->unreadable ? "unreadable"
                                      : "missing");
        if ((*each)->state >= MODULE_MISMATCHED ||
            (binary && !program.uses_libdw && binary_dwarf_file(binary) &&
             index_binary(session, binary)))
            status = STATUS_NOT_CLEAN;
    }
    program_deinit(&program);
    return status;
}

static enum status index_file(struct session *session, const char *path)
{
    const char *failure;
    struct binary *binary = finder_open_native(&session->finder, path, &failure);
    if (!binary)
        return index_core(session, path);
    if (binary_dwarf_file(binary))
        return index_binary(session, binary);
    say("%s has no debug information; install its debug package, or use --debug-dir", path);
    return STATUS_NO_ANSWER;
}

static bool take_option(void *action, int option, const char *value)
{
    (void)value;
    *(enum action *)action = option;
    return true;
}

enum status index_main(int count, char **words)
{
    static const struct option options[] = {
        {"list", no_argument, NULL, LIST}, {"clear", no_argument, NULL, CLEAR}, {0}};
    enum action action = BUILD;
    const struct command_line line = {
        "index", help, FILE_OPTIONS, .options = options, .take = take_option, .context = &action};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if ((action == BUILD) != (settings.operands.count > 0))
        return wrong_usage(&line, "give files to index, or --list, or --clear");
    if (!settings.cache.path)
        return wrong_usage(&line,
                           "there is no cache: set HOME or XDG_CACHE_HOME, or use --cache-dir");
    if (action != BUILD)
        return visit_cache(&settings.cache, action);
    size_t failures = 0;
    status = STATUS_CLEAN;
    array_each (path, &settings.operands) {
        struct session session;
        settings_start_session(&settings, &session);
        const enum status outcome = index_file(&session, *path);
        failures += outcome == STATUS_NO_ANSWER;
        status = outcome ? STATUS_NOT_CLEAN : status;
        say_diagnostics(&session.diag);
        session_deinit(&session);
    }
    return failures == settings.operands.count ? STATUS_NO_ANSWER : status;
}
