/* `symbolize` on a log: its text goes to the console, with what is known of each trace added. */
#pragma once

#include "cmd/engine/trace.h"
#include "cmd/settings.h"
#include "cmd/triage/text_input.h"

struct log_filter {
    const struct settings *settings;
    struct session *session;
    struct trace_resolver *resolver;
    bool has_executable;
    size_t trace_count;
    struct verdict verdict;
};

/* Reads to the end. Fails if that cannot be reached. */
bool filter_log(struct log_filter *filter, const struct text_input *input, struct error *error);
