/* Finding source files: directory and set substitute-path. */
#include <errno.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/source.h"
#include "core/base/file.h"

/* True the first time. The text is from debugger_keep. */
static bool note_new(struct map *known, const char *text)
{
    const bool is_new = !map_get(known, (uintptr_t)text).number;
    map_put_number(known, (uintptr_t)text, 1);
    return is_new;
}

static void forget_directories(struct listing *listing)
{
    listing->directories.count = 0;
    map_deinit(&listing->known_directories);
}

static void search_first(struct listing *listing, const char *folder)
{
    string_array *folders = &listing->directories;
    if (!note_new(&listing->known_directories, folder)) {
        size_t kept = 0;
        array_each (other, folders)
            if (*other != folder)
                folders->items[kept++] = *other;
        folders->count = kept;
    }
    array_push(folders, folder);
}

bool directory_command(struct debugger *debugger, const char *arguments)
{
    string_array folders = {0};
    if (!*arguments)
        forget_directories(&debugger->listing);
    while (*arguments) {
        AUTO_FREE char *list = string_format("%s", take_path(debugger, &arguments));
        char *rest;
        for (char *folder = strtok_r(list, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest))
            if (folder[0] != '$')
                array_push(&folders,
                           debugger_keep(debugger, debugger_absolute_path(debugger, folder)));
    }
    while (folders.count)
        search_first(&debugger->listing, folders.items[--folders.count]);
    array_deinit(&folders);
    debugger->listing.last_missing_file = NULL;
    return !debugger->control.is_typed || !debugger->program ||
           show_command(debugger, "directories");
}

bool set_directories(struct debugger *debugger, const char *value)
{
    const bool was_typed = debugger->control.is_typed;
    forget_directories(&debugger->listing);
    debugger->control.is_typed = false;
    directory_command(debugger, value);
    debugger->control.is_typed = was_typed;
    return true;
}

void get_directories(struct debugger *debugger, struct buffer *out)
{
    const string_array *folders = &debugger->listing.directories;
    for (size_t i = folders->count; i--;)
        buffer_format(out, "%s:", folders->items[i]);
    buffer_string(out, "$cdir:$cwd");
}

static const char *take_folder(struct debugger *debugger, const char **text)
{
    AUTO_FREE char *folder = string_format("%s", take_path(debugger, text));
    if (*folder && folder[strlen(folder) - 1] == '/')
        folder[strlen(folder) - 1] = '\0';
    return debugger_keep(debugger, folder);
}

/* Of every rule, if `from` is NULL. False if there was none. */
static bool forget_substitutions(struct debugger *debugger, const char *from)
{
    struct listing *listing = &debugger->listing;
    const size_t count = listing->substitutions.count;
    size_t kept = 0;
    array_each (rule, &listing->substitutions)
        if (from && strcmp(rule->from, from) != 0)
            listing->substitutions.items[kept++] = *rule;
    listing->substitutions.count = kept;
    debugger->listing.last_missing_file = NULL;
    return kept < count;
}

bool set_substitution(struct debugger *debugger, const char *value)
{
    const char *from = take_folder(debugger, &value);
    if (!*value)
        return debugger_error(debugger, "Incorrect usage, too few arguments in command");
    const char *to = take_folder(debugger, &value);
    if (*value)
        return debugger_error(debugger, "Incorrect usage, too many arguments in command");
    if (!note_new(&debugger->listing.known_substitutions, from))
        forget_substitutions(debugger, from);
    debugger->listing.last_missing_file = NULL;
    array_push(&debugger->listing.substitutions, (struct substitution){from, to});
    return true;
}

void get_substitutions(struct debugger *debugger, struct buffer *out)
{
    array_each (rule, &debugger->listing.substitutions)
        buffer_format(out, "\n  `%s' -> `%s'.", rule->from, rule->to);
}

bool unset_command(struct debugger *debugger, const char *arguments)
{
    if (take_keyword(&arguments, "env|ironment"))
        return unset_environment_command(debugger, arguments);
    if (!take_keyword(&arguments, "s|ubstitute-path"))
        return undefined_command(debugger, "unset ", arguments);
    const char *from = *arguments ? take_folder(debugger, &arguments) : NULL;
    return forget_substitutions(debugger, from) || !from ||
           debugger_error(debugger, "No substitution rule defined for `%s'", from);
}

static char *substituted(const struct listing *listing, const char *path)
{
    array_each (rule, &listing->substitutions) {
        const size_t length = strlen(rule->from);
        if (strncmp(path, rule->from, length) == 0 && (!path[length] || path[length] == '/'))
            return string_format("%s%s", rule->to, path + length);
    }
    return string_format("%s", path);
}

static void destroy_source(void *source)
{
    source_deinit(source);
    free(source);
}

static void forget_files(struct listing *listing)
{
    map_destroy_values(&listing->files, destroy_source);
    listing->size_of_files = 0;
}

const struct source_text *debugger_open_source(struct debugger *debugger, const char *path,
                                               struct error *error)
{
    enum { MOST_KEPT = 128 << 20 };
    struct listing *listing = &debugger->listing;
    struct stat status;
    if (stat(path, &status) != 0) {
        error_from_errno(error, errno);
        return NULL;
    }
    struct source_text *source = map_get(&listing->files, file_identity(&status)).pointer;
    if (source)
        return source;
    if (listing->size_of_files > MOST_KEPT)
        forget_files(listing);
    source = allocate_zeroed(1, sizeof *source);
    if (!source_read(&(struct source_location){.file = path, .full_path = path}, source, error)) {
        destroy_source(source);
        return NULL;
    }
    map_put_pointer(&listing->files, file_identity(&status), source);
    listing->size_of_files += source->text.size;
    return source;
}

static void warn_of_newer_file(struct debugger *debugger, struct span path)
{
    struct map *warned = &debugger->listing.newer_files;
    if (debugger->control.silence || map_get(warned, hash_bytes(path)).number)
        return;
    map_put_number(warned, hash_bytes(path), 1);
    debugger_warn(debugger, NEWER_SOURCE_WARNING);
}

struct source_search {
    struct debugger *debugger;
    bool reads; /* otherwise it is enough that there is a file */
    struct buffer *path;
    const struct source_text *source;
    struct error error; /* of the path that the debug information gives */
};

static bool try_path(struct source_search *search, const char *folder, const char *name,
                     struct error *error)
{
    search->path->size = 0;
    buffer_format(search->path, "%s%s%s", folder, *folder && *name != '/' ? "/" : "", name);
    const char *path = buffer_text(search->path);
    struct stat status;
    if (!search->reads)
        return stat(path, &status) == 0 && S_ISREG(status.st_mode);
    search->source = debugger_open_source(search->debugger, path, error);
    return search->source != NULL;
}

static bool find_source(struct source_search *search, const struct source_location *location)
{
    const struct listing *listing = &search->debugger->listing;
    const string_array *folders = &listing->directories;
    AUTO_FREE char *name = substituted(listing, location->file);
    AUTO_FREE char *full = substituted(listing, location->full_path ?: location->file);
    for (size_t i = folders->count; name[0] != '/' && i--;)
        if (try_path(search, folders->items[i], name, NULL))
            return true;
    if (try_path(search, "", full, &search->error) || try_path(search, "", name, NULL))
        return true;
    for (size_t i = folders->count; i--;)
        if (try_path(search, folders->items[i], full, NULL) ||
            try_path(search, folders->items[i], path_basename(name), NULL))
            return true;
    return false;
}

const struct source_text *debugger_read_source(struct debugger *debugger,
                                               const struct source_location *location,
                                               struct buffer *path, struct error *error)
{
    struct source_search search = {debugger, .reads = true, .path = path};
    if (!find_source(&search, location))
        error_copy(error, &search.error);
    else if (source_is_newer(search.source, location))
        warn_of_newer_file(debugger, buffer_span(path));
    error_clear(&search.error);
    return search.source;
}

char *debugger_locate_source(struct debugger *debugger, const struct source_location *location)
{
    AUTO_BUFFER path = {0};
    struct source_search search = {debugger, .path = &path};
    char *real = find_source(&search, location) ? path_real(NULL, buffer_text(&path)) : NULL;
    return real ?: substituted(&debugger->listing, location->full_path ?: location->file);
}

void listing_deinit(struct listing *listing)
{
    forget_files(listing);
    map_deinit(&listing->newer_files);
    map_deinit(&listing->known_directories);
    map_deinit(&listing->known_substitutions);
    array_deinit(&listing->directories);
    array_deinit(&listing->substitutions);
}
