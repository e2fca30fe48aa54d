/* What the parts of report_build share while they work. */
#pragma once

#include "cmd/engine/report.h"
#include "cmd/engine/value/locals.h"

typedef ARRAY(struct shown_variable) shown_array;

struct report_builder {
    struct program *program;
    const struct report_options *options;
    struct report *report;
    bool is_for_one_frame;  /* whose locals are not indented, and are gdb's own list */
    struct map shown_names; /* of variables, by their place in the pool */
    struct map listed;      /* a local_array for each inline level that frames have been in */
    struct arena lists;
    local_array locals; /* these three are reused for each frame */
    shown_array shown;
    struct buffer text;
    struct arena values;
    size_t frames_held; /* of deep stacks */
};

static inline bool needs_whole_types(const struct report_options *options)
{
    return options->locals || options->arguments == ARGUMENTS_ALL ||
           (options->format.printers && options->arguments &&
            options->arguments != ARGUMENTS_NAMES && !options->raw_arguments);
}

/* Makes at once the detailed records that add_variables would ask for one by one. */
void prefetch_for_printers(struct report_builder *builder, struct range threads);
void add_variables(struct report_builder *builder, const struct frame *frame,
                   struct report_frame *out);
void builder_deinit(struct report_builder *builder);
struct report_frame report_frame_of(struct report_builder *builder, const struct frame *frame);
void add_owner(struct program *program, const struct frame *frame, struct report_frame *out);
/* thread.c. The first adds the frames at these levels, and takes their scripts from `scripts`. */
void add_frames(struct report_builder *builder, struct call_stack *stack, struct range levels,
                struct script_frames *scripts, struct report_thread *out);
void add_thread(struct report_builder *builder, size_t number);
/* fold.c */
void add_folded_frames(struct report_builder *builder, struct call_stack *stack,
                       struct report_thread *out);
/* slim.c. How many physical frames a slim core keeps; SIZE_MAX for all. */
size_t slim_frame_count(const struct call_stack *stack);

/* Adds the modules, the warnings and the verdict. Only these threads have been looked at. */
void add_findings(struct program *program, struct range threads, struct report *report);
/* For a stack that no report holds. True if one of its files is missing or in doubt. */
bool warn_of_stack_files(struct program *program, const struct stack *stack);

/* verdict.c. Each adds to the verdict. */
void judge_stack(struct verdict *verdict, enum stack_end end, bool has_guess);
/* The same for the thread that failed. */
void judge_failed_thread(struct report *report);
/* What has been wrong with the target and the files. */
void judge_inputs(struct verdict *verdict, const struct program *program);
