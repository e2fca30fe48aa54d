/* fastbt index */
#include <errno.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/system_cache.h"
#include "core/base/text.h"
#include "index/cache/points.h"
#include "index/cache/shared.h"

static const char help[] =
    "Usage: fastbt index [OPTIONS] FILE...\n"
    "       fastbt index [--system] --list | --clear\n"
    "Indexes executables, libraries, or every module of a core, so that their\n"
    "backtraces, variables and types need no DWARF.\n"
    "\n"
    "  --list, --clear    show the cache; empty it\n"
    "  --system           use the cache that all users read; without FILE, bring it\n"
    "                     up to date with /usr/lib/debug\n"
    "  --beside           write the index beside the debug file, to ship with it\n"
    "  --backtrace-only   leave out variables, types and names: faster and smaller\n"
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
    AUTO_ERROR error = {0};
    if (!cache_file_open(entry->path, &file, &error))
        list_row(entry, "unusable", span_of_string(error.message), out);
    else
        list_row(entry, file.is_complete ? "complete" : "partial",
                 cache_file_bytes(&file, PART_PATH, 0, UINT64_MAX), out);
    cache_file_close(&file);
}

static uint64_t stem_of(const struct cached_file *file)
{
    return hash_bytes((struct span){(const uint8_t *)file->path,
                                    (size_t)(strrchr(file->path, '.') - file->path)});
}

/* A binary's two indexes are listed as one. That of types loses its path, and adds its size to the
 * other's. */
static void join_indexes(cached_file_array *files)
{
    struct map indexes = {0};
    array_each (file, files)
        if (file->kind == CACHE_INDEX && !file->is_unfinished)
            map_put_pointer(&indexes, stem_of(file), file);
    array_each (types, files) {
        struct cached_file *index = map_get(&indexes, stem_of(types)).pointer;
        if (index && types->kind == CACHE_TYPES && !types->is_unfinished) {
            index->size += types->size;
            types->path = NULL;
        }
    }
    map_deinit(&indexes);
}

static void list_points(const struct cached_file *entry, struct buffer *out)
{
    struct mapped_file file = {0};
    AUTO_ERROR error = {0};
    cache_map(entry->path, &file, &error);
    const struct span source = points_source(file.bytes);
    if (source.size)
        list_row(entry, "points", source, out);
    else
        list_row(entry, "unusable", span_of_string(error.message ?: "it is of another format"),
                 out);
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
        if (action == LIST && !files.items[left].is_unfinished &&
            files.items[left].kind != CACHE_PROOFS) {
            (files.items[left].kind == CACHE_POINTS ? list_points : list_index)(&files.items[left],
                                                                                &out);
        } else if (action == CLEAR && unlink(files.items[left].path)) {
            say("%s: %s", files.items[left].path, strerror(errno));
            status = STATUS_NO_ANSWER;
        }
    }
    sink_flush(console(), &out);
    array_deinit(&files);
    arena_deinit(&arena);
    return status;
}

struct request {
    enum action action;
    struct indexing indexing;
};

enum { SYSTEM = CLEAR + 1, BESIDE, BACKTRACE_ONLY };

static bool take_option(void *context, int option, const char *value)
{
    (void)value;
    struct request *request = context;
    const enum index_place place = option == SYSTEM ? IN_SYSTEM_CACHE : BESIDE_DEBUG_FILE;
    if (option == LIST || option == CLEAR) {
        request->action = option;
    } else if (option == BACKTRACE_ONLY) {
        request->indexing.is_backtrace_only = true;
    } else if (request->indexing.place == IN_OWN_CACHE || request->indexing.place == place) {
        request->indexing.place = place;
    } else {
        say("give --system or --beside, not both");
        return false;
    }
    return true;
}

static enum status index_operands(const struct settings *settings, const struct indexing *indexing)
{
    size_t failures = 0;
    enum status status = STATUS_CLEAN;
    array_each (path, &settings->operands) {
        struct session *session = settings_start_session(settings);
        const enum status outcome = index_file(session, *path, indexing);
        failures += outcome == STATUS_NO_ANSWER;
        status = outcome ? STATUS_NOT_CLEAN : status;
        sink_say_diagnostics(console(), session_diag(session));
        session_release(session);
    }
    return failures == settings->operands.count ? STATUS_NO_ANSWER : status;
}

static enum status serve_system(const struct settings *settings, const struct request *request)
{
    if (request->action != BUILD)
        return visit_cache(&(struct cache_folder){.path = SYSTEM_CACHE_DIR}, request->action);
    if (!system_cache_claim())
        return STATUS_NO_ANSWER;
    return settings->operands.count ? index_operands(settings, &request->indexing)
                                    : system_cache_refresh(settings, request->indexing);
}

enum status index_main(int count, char **words)
{
    static const struct option options[] = {
        {"list", no_argument, NULL, LIST},
        {"clear", no_argument, NULL, CLEAR},
        {"system", no_argument, NULL, SYSTEM},
        {"beside", no_argument, NULL, BESIDE},
        {"backtrace-only", no_argument, NULL, BACKTRACE_ONLY},
        {0},
    };
    struct request request = {0};
    const struct command_line line = {
        "index", help, FILE_OPTIONS, .options = options, .take = take_option, .context = &request};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    struct cache_usage usage = {0}; /* each file has a session of its own */
    settings.cache.usage = &usage;
    const enum index_place place = request.indexing.place;
    if (request.action == BUILD ? !settings.operands.count && place != IN_SYSTEM_CACHE
                                : settings.operands.count > 0)
        return wrong_usage(&line, "give files to index, or --list, or --clear");
    if (request.action != BUILD && place == BESIDE_DEBUG_FILE)
        return wrong_usage(&line, "--list and --clear work on a cache, not with --beside");
    if (place == IN_SYSTEM_CACHE)
        return serve_system(&settings, &request);
    if (place == IN_OWN_CACHE && !settings.cache.path)
        return wrong_usage(&line,
                           "there is no cache: set HOME or XDG_CACHE_HOME, or use --cache-dir");
    return request.action == BUILD ? index_operands(&settings, &request.indexing)
                                   : visit_cache(&settings.cache, request.action);
}
