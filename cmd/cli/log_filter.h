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

/* One log, for a caller who has its text in parts. With `wants_reports`, only those are printed. */
struct completion *completion_start(struct log_filter *filter, bool wants_reports);
void completion_feed(struct completion *completion, struct span text);
void completion_finish(struct completion *completion);

/* Reads to the end. Fails if that cannot be reached. */
bool filter_log(struct log_filter *filter, const struct text_input *input, struct error *error);
