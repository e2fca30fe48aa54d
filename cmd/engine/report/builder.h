/* What the parts of report_build share while they work. */
#pragma once

#include "cmd/engine/report/report.h"
#include "cmd/engine/value/locals.h"

struct report_builder {
    struct program *program;
    const struct report_options *options;
    struct report *report;
    bool is_for_one_frame;  /* whose locals are not indented, and are gdb's own list */
    struct map shown_names; /* of variables, by their place in the pool */
    local_array locals;     /* of the frame in hand */
    struct arena values;
};

static inline bool needs_whole_types(const struct report_options *options)
{
    return options->locals || options->arguments == ARGUMENTS_ALL;
}

/* Makes at once the detailed records that add_variables would ask for one by one. */
void prefetch_for_printers(struct report_builder *builder, struct range threads);
void add_variables(struct report_builder *builder, const struct frame *frame,
                   struct report_frame *out);
/* Adds the modules and the warnings, and says whether the answer is clean. */
void add_findings(struct program *program, struct report *report);
/* For a stack that no report holds. True if one of its files is missing or in doubt. */
bool warn_of_stack_files(struct program *program, const struct stack *stack);
