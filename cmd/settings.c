#include "cmd/settings.h"

#include "cmd/print/screen.h"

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
