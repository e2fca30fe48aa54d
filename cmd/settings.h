/* What a run was asked for: where files are, and what to show. */
#pragma once

#include "cmd/engine/cause.h"
#include "cmd/engine/report.h"
#include "cmd/print/short.h"
#include "cmd/status.h"

struct settings {
    struct sink *sink;
    struct search_paths paths;
    struct cache_folder cache;
    char *default_cache_path;
    struct arena arena; /* for what gdb's commands set */
    struct report_options report;
    struct frame_rules rules;
    bool is_json, is_brief, is_verbose;
    bool is_short, is_long;     /* for one screen; not fitted to a terminal */
    struct crash_origin origin; /* what is known besides the core */
    bool prefers_libdw;
    bool is_raw; /* not even scripts' printers are used */
    bool holds;  /* a running process stays stopped to the end */
    enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } color;
    string_array operands;
};

#define AUTO_SETTINGS CLEANUP(settings_deinit) struct settings

struct crash_files {
    const char *core, *executable;
    uint32_t pid; /* of a running process, in place of the core */
};

static inline bool has_target(const struct crash_files *files)
{
    return files->core || files->pid;
}

/* Whether writing to `path` would destroy one of them. */
static inline bool is_crash_file(const struct crash_files *files, const char *path)
{
    return is_same_file(path, strcmp(files->core ?: "", "-") == 0 ? "/dev/stdin" : files->core) ||
           is_same_file(path, files->executable);
}

void settings_deinit(struct settings *settings);
bool settings_use_color(const struct settings *settings);
/* For a report in the form that was asked for, and that suits the sink. */
struct text_writer settings_text_writer(const struct settings *settings, struct buffer *out,
                                        const struct report *report);
struct session_options settings_session_options(const struct settings *settings);
struct session *settings_start_session(const struct settings *settings);
/* For one that lasts to the end of the run: stores its new records, and does not free it. */
void finish_last_session(struct session *session);
