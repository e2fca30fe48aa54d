/* Serving llvm-symbolizer's requests. Each is a line: [CODE|DATA|FRAME] [FILE] ADDRESS, and each
 * gets one answer, whatever it holds, because the asker waits for it. */
#pragma once

#include "cmd/cli/llvm/answers.h"

struct symbolizer {
    struct session *session;
    const char *path;    /* of the one file, if lines do not name theirs */
    bool is_addr2line;   /* addresses are hexadecimal without 0x too */
    uint64_t adjustment; /* that the addresses have over the file's */
    struct answer_writer writer;

    struct map files;   /* by the hash of a path */
    struct map objects; /* by binary */
    struct arena arena;
};

void symbolizer_deinit(struct symbolizer *symbolizer);
/* Why a file cannot be used, or NULL. It says so the first time. */
const char *symbolizer_open(struct symbolizer *symbolizer, const char *path);
/* Appends the answers to the writer's text. In a JSON list, commas part them. */
void symbolizer_answer(struct symbolizer *symbolizer, const string_array *lines, bool is_json_list);
