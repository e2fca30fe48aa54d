#include "cmd/settings.h"

enum { FEWEST_COLUMNS = 60 };

void settings_deinit(struct settings *settings)
{
    array_deinit(&settings->paths.debug_dirs);
    array_deinit(&settings->paths.library_dirs);
    array_deinit(&settings->operands);
    arena_deinit(&settings->arena);
    rules_deinit(&settings->rules);
    free(settings->default_cache_path);
}

bool settings_use_color(const struct settings *settings)
{
    if (settings->color != COLOR_AUTO)
        return settings->color == COLOR_ALWAYS;
    return screen_has_color(settings->sink);
}

struct text_writer settings_text_writer(const struct settings *settings, struct buffer *out,
                                        const struct report *report)
{
    /* Whoever asks for the locals wants each thread's. */
    const bool fits = settings->is_short || !(settings->is_long || settings->report.locals);
    size_t columns = fits ? screen_columns(settings->sink) : 0;
    if (settings->is_short)
        columns = MIN(columns ?: SHORT_COLUMNS, SHORT_COLUMNS);
    return (struct text_writer){out,
                                report,
                                settings_use_color(settings),
                                .shows_source = true,
                                .shows_reasons = settings->is_verbose,
                                .is_brief = settings->is_brief || columns,
                                .sink = settings->sink,
                                .columns = columns ? MAX(columns, FEWEST_COLUMNS) : 0};
}

struct session_options settings_session_options(const struct settings *settings)
{
    return (struct session_options){.paths = settings->paths,
                                    .cache = settings->cache,
                                    .rules = &settings->rules,
                                    .prefers_libdw = settings->prefers_libdw,
                                    .observer =
                                        sink_observer(settings->sink, settings->is_verbose)};
}

struct session *settings_start_session(const struct settings *settings)
{
    const struct session_options options = settings_session_options(settings);
    return session_create(&options);
}

void finish_last_session(struct session *session)
{
    session_store(session);
    session_abandon(session);
}
