/* A survey as a list of facts, each in words and as JSON. */
#pragma once

#include "cmd/inspect/survey.h"
#include "cmd/print/json.h"
#include "cmd/settings.h"

struct fact {
    const char *label, *text; /* safe to print */
    bool is_comparable;       /* unlike a path or a time, it could be equal in two links */
};

struct facts {
    ARRAY(struct fact) rows;
    json_t *json;
    struct arena arena;
};

void facts_of(const struct survey *survey, struct facts *out);
void facts_deinit(struct facts *facts);
void facts_append(const struct facts *facts, struct buffer *out);
/* Rows that differ start with '*'. */
void facts_append_side_by_side(const struct facts *a, const struct facts *b, struct buffer *out);

/* What the numbers mean for backtraces, the most important first. */
struct finding {
    uint64_t rank;
    const char *kind, *file, *text, *remedy; /* safe to print */
};

struct findings {
    ARRAY(struct finding) list;
    struct arena arena;
};

void findings_add(struct findings *findings, struct finding finding, const char *format, ...)
    PRINTF_LIKE(3, 4);
void findings_add_survey(struct findings *findings, const struct survey *survey);
/* `names_files` puts each one's file before it. */
void findings_append(const struct findings *findings, bool names_files, struct buffer *out);
json_t *findings_json(const struct findings *findings);
void findings_deinit(struct findings *findings);

/* A comparison's status as true, false, or null if it could not be made. */
static inline json_t *verdict_json(enum status status)
{
    return status == STATUS_NO_ANSWER ? json_null() : json_boolean(status == STATUS_CLEAN);
}

/* "1.5 MB" */
const char *size_text(struct arena *arena, uint64_t bytes);
