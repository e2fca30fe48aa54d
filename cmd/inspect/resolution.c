#include "cmd/inspect/resolution.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/elf/demangle.h"

struct pair {
    uint64_t address; /* to sort by */
    const struct surveyed_function *functions[2];
    bool disagrees;
    size_t range;
    uint64_t offset; /* in that range */
};

struct work {
    const struct survey *surveys;
    ARRAY(struct pair) pairs;
};

static struct record record_of(const struct survey *survey,
                               const struct surveyed_function *function, size_t range)
{
    struct record record = {.pool = &survey->index->pool};
    if (index_find(survey->index, function->ranges[range].start, &record))
        record_select_folded(&record, function->symbol);
    return record;
}

static void append_answer(const struct record *record, const char *directory, uint64_t address,
                          bool is_readable, struct buffer *out)
{
    scope_array scopes = {0};
    struct row row;
    record_scopes_at(record, address, &scopes);
    for (struct inline_link link = {0}; inline_chain_next(&scopes, &link);) {
        const struct origin origin = origin_get(record->pool, link.scopes->origin);
        struct place place = link.call;
        if (link.is_innermost && record_row_at(record, address, &row))
            place = record_place(record, &row, &origin);
        if (!is_readable || !origin_append_name(&origin, out))
            buffer_string(out, origin.symbol ?: "??");
        buffer_string(out, " at ");
        buffer_string(
            out, path_within(source_file_get(record->pool, place.file).full ?: "??", directory));
        buffer_byte(out, ':');
        buffer_decimal(out, place.line);
        buffer_string(out, link.is_outermost ? "" : ", inlined in ");
    }
    array_deinit(&scopes);
}

/* An answer can change only where a row or a scope of either record starts or ends. */
static void list_offsets(const struct record *record, struct range range, u64_array *out)
{
    u64_array addresses = {0};
    record_list_boundaries(record, &addresses);
    array_each (address, &addresses)
        if (range_holds(range, *address))
            array_push(out, *address - range.start);
    array_deinit(&addresses);
}

static void compare_range(const struct survey *surveys, struct pair *pair, size_t range)
{
    struct record records[2];
    struct buffer answers[2] = {0};
    u64_array offsets = {0};
    array_push(&offsets, 0);
    for (size_t side = 0; side < 2; side++) {
        records[side] = record_of(&surveys[side], pair->functions[side], range);
        list_offsets(&records[side], pair->functions[side]->ranges[range], &offsets);
    }
    array_sort_by_key(&offsets);
    for (size_t i = 0; i < offsets.count && !pair->disagrees; i++) {
        if (i && offsets.items[i] == offsets.items[i - 1])
            continue;
        for (size_t side = 0; side < 2; side++) {
            const struct surveyed_function *function = pair->functions[side];
            answers[side].size = 0;
            append_answer(&records[side], function->directory,
                          function->ranges[range].start + offsets.items[i], false, &answers[side]);
        }
        pair->disagrees = !span_equal(buffer_span(&answers[0]), buffer_span(&answers[1]));
        pair->range = range;
        pair->offset = offsets.items[i];
    }
    buffer_deinit(&answers[0]);
    buffer_deinit(&answers[1]);
    array_deinit(&offsets);
}

static void compare_pair(void *context, size_t number)
{
    const struct work *work = context;
    struct pair *pair = &work->pairs.items[number];
    for (size_t range = 0; range < pair->functions[0]->range_count && !pair->disagrees; range++)
        compare_range(work->surveys, pair, range);
}

static bool have_same_size(const struct surveyed_function *a, const struct surveyed_function *b)
{
    bool same = a->range_count == b->range_count;
    for (size_t i = 0; same && i < a->range_count; i++)
        same = a->ranges[i].end - a->ranges[i].start == b->ranges[i].end - b->ranges[i].start;
    return same;
}

static size_t count_with_key(const struct survey *survey, size_t start, uint64_t key)
{
    size_t end = start;
    while (end < survey->functions.count && survey->functions.items[end].key == key)
        end++;
    return end - start;
}

/* A source file that is compiled twice gives several functions one key; size tells them apart. */
static void match_namesakes(struct work *work, const size_t starts[2], const size_t counts[2],
                            struct resolution *out)
{
    const struct surveyed_function *a = work->surveys[0].functions.items + starts[0],
                                   *b = work->surveys[1].functions.items + starts[1];
    AUTO_FREE bool *is_taken = allocate_zeroed(counts[1] + 1, sizeof *is_taken);
    out->resized += MIN(counts[0], counts[1]);
    for (size_t i = 0; i < counts[0]; i++) {
        size_t j = 0;
        while (j < counts[1] && (is_taken[j] || !have_same_size(&a[i], &b[j])))
            j++;
        if (j < counts[1]) {
            is_taken[j] = true;
            out->resized--;
            array_push(&work->pairs,
                       (struct pair){a[i].ranges[0].start, .functions = {&a[i], &b[j]}});
        }
    }
}

static void match_functions(struct work *work, struct resolution *out)
{
    const struct survey *first = &work->surveys[0], *second = &work->surveys[1];
    for (size_t at[2] = {0}; at[0] < first->functions.count && at[1] < second->functions.count;) {
        const uint64_t key =
            MIN(first->functions.items[at[0]].key, second->functions.items[at[1]].key);
        const size_t counts[2] = {count_with_key(first, at[0], key),
                                  count_with_key(second, at[1], key)};
        match_namesakes(work, at, counts, out);
        at[0] += counts[0];
        at[1] += counts[1];
    }
    for (size_t side = 0; side < 2; side++)
        out->only_in[side] = work->surveys[side].functions.count - work->pairs.count - out->resized;
    array_sort_by_key(&work->pairs);
}

static void add_disagreement(const struct survey *surveys, const struct pair *pair,
                             struct resolution *out)
{
    AUTO_BUFFER text = {0};
    demangle(pair->functions[0]->symbol, NAME_WITHOUT_PARAMETERS, &text);
    struct disagreement made = {arena_printable(&out->arena, buffer_span(&text)),
                                .offset = pair->offset};
    for (size_t i = 0; i < pair->range; i++)
        made.offset += pair->functions[0]->ranges[i].end - pair->functions[0]->ranges[i].start;
    for (size_t side = 0; side < 2; side++) {
        const struct surveyed_function *function = pair->functions[side];
        const struct record record = record_of(&surveys[side], function, pair->range);
        text.size = 0;
        append_answer(&record, function->directory,
                      function->ranges[pair->range].start + pair->offset, true, &text);
        made.answers[side] = arena_printable(&out->arena, buffer_span(&text));
    }
    array_push(&out->disagreements, made);
}

static bool share_a_unit(const struct survey *surveys)
{
    const struct map *names = &surveys[0].unit_names;
    for (size_t i = 0; i < names->capacity; i++)
        if (names->entries[i].value.number &&
            map_get(&surveys[1].unit_names, names->entries[i].key).number)
            return true;
    return false;
}

void resolution_compare(const struct survey surveys[2], struct resolution *out)
{
    struct work work = {.surveys = surveys};
    *out = (struct resolution){0};
    match_functions(&work, out);
    parallel_for(work.pairs.count, compare_pair, &work);
    array_each (pair, &work.pairs) {
        out->alike += !pair->disagrees;
        if (pair->disagrees)
            add_disagreement(surveys, pair, out);
    }
    const size_t fewer = MIN(surveys[0].functions.count, surveys[1].functions.count);
    out->is_unrelated = work.pairs.count + out->resized == 0 ||
                        (!share_a_unit(surveys) && work.pairs.count * 2 <= fewer);
    array_deinit(&work.pairs);
}

void resolution_deinit(struct resolution *resolution)
{
    array_deinit(&resolution->disagreements);
    arena_deinit(&resolution->arena);
}
