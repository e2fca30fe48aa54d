/* Facts in columns. */
#include "cmd/inspect/facts.h"

enum { LABEL_WIDTH = 26, WIDEST_COLUMN = 48 };

void facts_append(const struct facts *facts, struct buffer *out)
{
    array_each (row, &facts->rows)
        buffer_format(out, "%-*s %s\n", LABEL_WIDTH, row->label, row->text);
}

static int width_of(const char *text)
{
    return (int)mbstowcs(NULL, text, 0);
}

static void append_pair(const struct fact *a, const struct fact *b, int width, struct buffer *out)
{
    const struct fact *either = a ?: b;
    const char *left = a ? a->text : "-", *right = b ? b->text : "-";
    buffer_format(out, "%c %-*s %s%*s  %s\n",
                  either->is_comparable && strcmp(left, right) != 0 ? '*' : ' ', LABEL_WIDTH,
                  either->label, left, MAX(width - width_of(left), 0), "", right);
}

static size_t find_unused(const struct facts *facts, const bool *is_used, const char *label)
{
    size_t at = 0;
    while (at < facts->rows.count &&
           (is_used[at] || strcmp(facts->rows.items[at].label, label) != 0))
        at++;
    return at;
}

void facts_append_side_by_side(const struct facts *a, const struct facts *b, struct buffer *out)
{
    const size_t count = b->rows.count;
    AUTO_FREE bool *is_used = allocate_zeroed(count + 1, sizeof *is_used);
    AUTO_FREE size_t *partners = allocate_zeroed(a->rows.count, sizeof *partners);
    int width = 0;
    for (size_t i = 0; i < a->rows.count; i++) {
        partners[i] = find_unused(b, is_used, a->rows.items[i].label);
        is_used[partners[i]] = true;
        width = MAX(width, MIN(width_of(a->rows.items[i].text), WIDEST_COLUMN));
    }
    for (size_t i = 0; i < a->rows.count; i++) {
        append_pair(&a->rows.items[i], partners[i] < count ? &b->rows.items[partners[i]] : NULL,
                    width, out);
        /* A row that only the second has goes after the one that it follows there. */
        for (size_t next = partners[i] + 1; next < count && !is_used[next]; next++)
            append_pair(NULL, &b->rows.items[next], width, out);
    }
}
