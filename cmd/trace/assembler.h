/* From lines to traces: which form reads a line, and which of the open traces it goes on. */
#pragma once

#include "cmd/trace/clues.h"
#include "cmd/trace/reader.h"

struct gathered_trace {
    struct logged_trace logged;
    size_t form;
    uint64_t source, shape;
    size_t prefix_size;
    uint64_t last_line, last_number;
    bool is_numbered;
};

struct assembler {
    struct clue_finder clues; /* their owners are sets of forms */
    void **states;
    ARRAY(struct gathered_trace) traces; /* those that are open, or not yet given out */
    size_t first_open;                   /* none before it is */
    size_t open_count, frame_count;
    uint64_t line_count;               /* of those that it was shown */
    uint64_t floors[251];              /* by source: the offset after its last frame */
    struct trace_failure kernel_fault; /* the last that the kernel logged; it has no strings */
    struct arena arena;
};

struct placed_line {
    struct span text;    /* without its ending */
    uint64_t start, end; /* in the log, with its ending */
    struct span earlier; /* some of the text just before it */
};

void assembler_init(struct assembler *assembler, bool has_executable);
/* While no trace is open, lines without a clue need not be shown. */
void assembler_take_line(struct assembler *assembler, const struct placed_line *given);
void assembler_close_all(struct assembler *assembler);
/* Forgets the traces that are complete. */
void assembler_drop_complete(struct assembler *assembler);
void assembler_deinit(struct assembler *assembler);
