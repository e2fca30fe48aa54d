/* Where scripts are looked for, and from where they may be run. */
#include <fnmatch.h>

#include "cmd/gdb/files.h"

#define USUAL_FOLDERS "$debugdir:$datadir/auto-load"

static bool take_variable(const char **text, const char *name)
{
    const size_t length = strlen(name);
    if (strncmp(*text, name, length) != 0 || ((*text)[length] && (*text)[length] != '/'))
        return false;
    *text += length;
    return true;
}

static void expand_folder(struct debugger *debugger, const char *folder, bool has_debug_folders,
                          string_array *out)
{
    const struct search_paths *paths = &debugger->settings->paths;
    struct arena *arena = &debugger->scratch;
    if (take_variable(&folder, "$debugdir")) {
        array_each (debug_folder, &paths->debug_dirs)
            if (has_debug_folders && **debug_folder)
                array_push(out, arena_format(arena, "%s%s", *debug_folder, folder));
        if (!paths->no_system_debug_dir)
            array_push(out, arena_format(arena, "/usr/lib/debug%s", folder));
    } else if (take_variable(&folder, "$datadir")) {
        array_push(out, arena_format(arena, "/usr/share/gdb%s", folder));
    } else if (*folder) {
        array_push(out, debugger_path(debugger, folder));
    }
}

/* Replaces $debugdir and $datadir. */
static void expand_list(struct debugger *debugger, const char *list, bool has_debug_folders,
                        string_array *out)
{
    for (const char *rest = list ?: USUAL_FOLDERS; *rest;) {
        const size_t length = strcspn(rest, ":");
        expand_folder(debugger, arena_format(&debugger->scratch, "%.*s", (int)length, rest),
                      has_debug_folders, out);
        rest += length + (rest[length] == ':');
    }
}

void auto_load_folders(struct debugger *debugger, string_array *out)
{
    expand_list(debugger, debugger->auto_loading.folders, true, out);
}

static bool lies_in(const char *path, const char *pattern)
{
    size_t length = strlen(pattern);
    while (length && pattern[length - 1] == '/')
        length--;
    AUTO_FREE char *folder = string_format("%.*s", (int)length, pattern);
    return !length || fnmatch(folder, path, FNM_PATHNAME | FNM_NOESCAPE | FNM_LEADING_DIR) == 0;
}

bool auto_load_is_safe(struct debugger *debugger, const char *path)
{
    string_array folders = {0};
    const struct auto_loading *loading = &debugger->auto_loading;
    expand_list(debugger, loading->safe_path, loading->trusts_debug_folders, &folders);
    AUTO_FREE char *real = path_real(NULL, path);
    bool is_safe = false;
    array_each (folder, &folders) {
        AUTO_FREE char *real_folder = path_real(NULL, *folder);
        is_safe |= lies_in(path, *folder) || lies_in(real, *folder) || lies_in(real, real_folder);
    }
    array_deinit(&folders);
    return is_safe;
}

static bool add_folder(struct debugger *debugger, const char **list, const char *folder)
{
    if (!*folder)
        return debugger_error(debugger, "Directory argument required.");
    AUTO_FREE char *longer = string_format("%s:%s", *list ?: USUAL_FOLDERS, folder);
    *list = debugger_keep(debugger, longer);
    return true;
}

bool add_safe_path_command(struct debugger *debugger, const char *arguments)
{
    return add_folder(debugger, &debugger->auto_loading.safe_path, arguments);
}

bool add_scripts_directory_command(struct debugger *debugger, const char *arguments)
{
    return add_folder(debugger, &debugger->auto_loading.folders, arguments);
}

bool set_safe_path(struct debugger *debugger, const char *value)
{
    debugger->auto_loading.safe_path = *value ? debugger_keep(debugger, value) : NULL;
    return true;
}

void get_safe_path(struct debugger *debugger, struct buffer *out)
{
    buffer_string(out, debugger->auto_loading.safe_path ?: USUAL_FOLDERS);
}

bool set_scripts_directory(struct debugger *debugger, const char *value)
{
    debugger->auto_loading.folders = *value ? debugger_keep(debugger, value) : NULL;
    return true;
}

void get_scripts_directory(struct debugger *debugger, struct buffer *out)
{
    buffer_string(out, debugger->auto_loading.folders ?: USUAL_FOLDERS);
}
