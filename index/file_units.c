#include "index/file_units.h"

#include "dwarf/line/table.h"
#include "index/names/names.h"

static uint64_t question_for(const char *path)
{
    enum { ABOUT_A_FILE = 0x66696c65 };
    return hash_mix(hash_bytes(span_of_string(path_basename(path))), ABOUT_A_FILE);
}

void file_units_collect(struct index *index, struct unit *unit, file_use_array *uses)
{
    if (!unit_has_own_names(unit))
        return;
    struct line_table table;
    u64_array questions = {0};
    line_table_init(&table, unit_contents(unit));
    for (size_t i = 0; i < table.files.count; i++)
        array_push(&questions, question_for(line_file_name(&table, i) ?: ""));
    line_table_deinit(&table);
    pthread_mutex_lock(&index->lock);
    array_each (question, &questions)
        array_push(uses, (struct file_use){*question, unit->offset});
    pthread_mutex_unlock(&index->lock);
    array_deinit(&questions);
}

/* Stores the uses from `first` on that share its question. Returns where the next ones start. */
static size_t store_file(struct index *index, const file_use_array *uses, size_t first)
{
    const uint64_t question = uses->items[first].question;
    u64_array offsets = {0};
    size_t next = first;
    for (; next < uses->count && uses->items[next].question == question; next++)
        array_push(&offsets, uses->items[next].unit_offset);
    array_sort_by_key(&offsets);
    AUTO_BUFFER answer = {0};
    for (size_t i = 0; i < offsets.count; i++)
        if (!i || offsets.items[i] != offsets.items[i - 1])
            buffer_uleb(&answer, offsets.items[i]);
    index_add_search(index, question, buffer_span(&answer));
    array_deinit(&offsets);
    return next;
}

void file_units_finish(struct index *index, file_use_array *uses, bool is_whole)
{
    array_sort_by_key(uses);
    for (size_t at = 0; is_whole && at < uses->count;)
        at = store_file(index, uses, at);
    array_deinit(uses);
}

bool file_units_find(struct index *index, const char *path, u64_array *out)
{
    if (!index->cache.is_complete)
        return false;
    struct span answer;
    index_known_search(index, question_for(path), &answer);
    for (struct cursor in = cursor_over(answer); cursor_left(&in) && !in.failed;)
        array_push(out, cursor_uleb(&in));
    return true;
}
