#include "cmd/settings.h"

#include "cmd/engine/runtime/runtimes.h"
#include "cmd/libdw/stacks.h"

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
    return sink_is_terminal(settings->sink) && !*(getenv("NO_COLOR") ?: "") &&
           strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

void settings_start_session(const struct settings *settings, struct session *session)
{
    session_init(session, &settings->paths, settings->cache, &known_runtimes, &libdw_source);
    session->rules = &settings->rules;
    session->prefers_fallback = settings->prefers_libdw;
    sink_listen(settings->sink, &session->diag, settings->is_verbose);
}

struct session *start_last_session(const struct settings *settings)
{
    static struct session session;
    settings_start_session(settings, &session);
    return &session;
}

static void trace_inflation(const struct session *session)
{
    array_each (binary, &session->finder.binaries) {
        const struct elf_file *elf = (*binary)->debug ?: (*binary)->elf;
        const uint64_t size = section_inflation_work(elf_section(elf, ".debug_info"));
        if (size)
            diag_trace(&session->diag, "inflated %ju bytes of .debug_info in %s", size, elf->path);
    }
}

void finish_last_session(struct session *session)
{
    session_store(session);
    if (session->diag.trace)
        trace_inflation(session);
}
