/* Finding source files: directory and set substitute-path. */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/source.h"

bool directory_command(struct debugger *debugger, const char *arguments)
{
    string_array *old = &debugger->listing.directories, folders = {0};
    const bool resets = !*arguments;
    while (*arguments) {
        char *list = arena_string(&debugger->settings->arena, take_path(debugger, &arguments)),
             *rest;
        for (char *folder = strtok_r(list, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest))
            if (folder[0] != '$')
                array_push(&folders, debugger_absolute_path(debugger, folder));
    }
    array_each (folder, old) {
        bool is_dropped = resets;
        array_each (other, &folders)
            is_dropped |= strcmp(*other, *folder) == 0;
        if (!is_dropped)
            array_push(&folders, *folder);
    }
    array_deinit(old);
    *old = folders;
    debugger->listing.last_missing_file = NULL;
    return !debugger->control.is_typed || !debugger->program ||
           show_command(debugger, "directories");
}

bool set_directories(struct debugger *debugger, const char *value)
{
    const bool was_typed = debugger->control.is_typed;
    debugger->listing.directories.count = 0;
    debugger->control.is_typed = false;
    directory_command(debugger, value);
    debugger->control.is_typed = was_typed;
    return true;
}

void get_directories(struct debugger *debugger, struct buffer *out)
{
    array_each (folder, &debugger->listing.directories)
        buffer_format(out, "%s:", *folder);
    buffer_string(out, "$cdir:$cwd");
}

static const char *take_folder(struct debugger *debugger, const char **text)
{
    char *folder = arena_string(&debugger->settings->arena, take_path(debugger, text));
    if (*folder && folder[strlen(folder) - 1] == '/')
        folder[strlen(folder) - 1] = '\0';
    return folder;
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
    forget_substitutions(debugger, from);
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
        return true;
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

static bool try_path(const char *folder, const char *name, struct buffer *source,
                     struct buffer *path, struct error *error)
{
    path->size = 0;
    buffer_format(path, "%s%s%s", folder, *folder && *name != '/' ? "/" : "", name);
    const char *text = buffer_text(path);
    return source_read(&(struct source_location){.file = text, .full_path = text}, source, error);
}

bool debugger_read_source(struct debugger *debugger, const struct source_location *location,
                          struct buffer *source, struct buffer *path, struct error *error)
{
    const struct listing *listing = &debugger->listing;
    AUTO_FREE char *name = substituted(listing, location->file);
    AUTO_FREE char *full = substituted(listing, location->full_path ?: location->file);
    array_each (folder, &listing->directories)
        if (name[0] != '/' && try_path(*folder, name, source, path, NULL))
            return true;
    AUTO_ERROR first = {0};
    if (try_path("", full, source, path, &first) || try_path("", name, source, path, NULL))
        return true;
    array_each (folder, &listing->directories)
        if (try_path(*folder, full, source, path, NULL) ||
            try_path(*folder, path_basename(name), source, path, NULL))
            return true;
    return error_copy(error, &first);
}
