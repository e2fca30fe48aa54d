#include "cmd/engine/heap/census_reach.h"

#include "cmd/engine/heap/references_roots.h"

enum {
    SLICE_SIZE = 1024,
    MOST_HALVINGS = 8,  /* of one block, so that some 500 slices of it are read */
    MOST_ALIKE = 512,   /* blocks of one size that are followed from one variable */
    BUDGET = 2 << 20,   /* of each search, in words that are looked at */
    COST_OF_A_READ = 32 /* in the same unit */
};

/* A block, or a part of one, that has yet to be read. */
struct visit {
    struct range range;
    size_t root;
    uint8_t halvings;
};

/* What one variable reaches of one row. */
struct vote {
    size_t row, root;
    uint64_t count;
    bool has_several_roots;
};

struct reach_search {
    const struct block_table *table;
    const struct roots *roots;
    ARRAY(struct visit) queue;
    ARRAY(struct vote) votes;
    struct map seen, alike, vote_numbers;
    int64_t budget;
};

static void enqueue(struct reach_search *search, struct visit visit)
{
    if (visit.range.start >= visit.range.end)
        return;
    array_push(&search->queue, visit);
    search->budget -= COST_OF_A_READ;
}

static void follow(struct reach_search *search, uint64_t pointer, size_t root)
{
    struct range block;
    if (!pointer || block_table_find(search->table, pointer, &block) != IN_LIVE_BLOCK)
        return;
    /* A block keeps the links from when it was free, which point at others' last words. */
    if (pointer == block.end - search->table->heap->layout.word ||
        map_get(&search->seen, block.start).number)
        return;
    const uint64_t key =
        hash_mix(hash_mix(0, search->roots->list.items[root].variable), block.end - block.start);
    const uint64_t count = map_get(&search->alike, key).number;
    if (count == MOST_ALIKE)
        return;
    map_put_number(&search->alike, key, count + 1);
    map_put_number(&search->seen, block.start, 1);
    enqueue(search, (struct visit){block, .root = root});
}

static void add_vote(struct reach_search *search, struct visit visit, uint64_t first_word)
{
    const struct tally *tally =
        block_table_tally(search->table, first_word, visit.range.end - visit.range.start);
    if (!tally || tally->row >= CENSUS_TOP_ROWS)
        return;
    const uint64_t key =
        search->roots->list.items[visit.root].variable * CENSUS_TOP_ROWS + tally->row;
    const size_t number = map_get(&search->vote_numbers, key).number;
    if (number && number <= search->votes.count) {
        struct vote *vote = &search->votes.items[number - 1];
        vote->count++;
        vote->has_several_roots |= vote->root != visit.root;
        return;
    }
    array_push(&search->votes, (struct vote){tally->row, visit.root, .count = 1});
    map_put_number(&search->vote_numbers, key, search->votes.count);
}

static void visit_slice(struct reach_search *search, struct visit visit)
{
    const uint8_t word = search->table->heap->layout.word;
    uint8_t buffer[SLICE_SIZE];
    const struct span bytes = {buffer, MIN(visit.range.end - visit.range.start, SLICE_SIZE)};
    if (target_read(search->roots->program->target, visit.range.start, buffer, bytes.size) !=
        READ_OK)
        return;
    if (!visit.halvings)
        add_vote(search, visit, span_element(bytes, 0, word));
    for (size_t i = 0; i < bytes.size / word && search->budget > 0; i++, search->budget--)
        follow(search, span_element(bytes, i, word), visit.root);
    if (visit.halvings == MOST_HALVINGS || search->budget <= 0)
        return;
    const uint64_t rest = visit.range.start + bytes.size;
    const uint64_t middle = rest + (visit.range.end - rest) / 2 / SLICE_SIZE * SLICE_SIZE;
    enqueue(search, (struct visit){{rest, middle}, visit.root, visit.halvings + 1});
    enqueue(search, (struct visit){{middle, visit.range.end}, visit.root, visit.halvings + 1});
}

static void search_from(struct reach_search *search, enum referrer_kind kind)
{
    const struct roots *roots = search->roots;
    for (size_t i = 0; i < roots->list.count && search->queue.count < BUDGET / COST_OF_A_READ; i++)
        if (roots->variables.items[roots->list.items[i].variable].referrer.kind == kind)
            follow(search, roots->list.items[i].value, i);
    search->budget = BUDGET;
    for (size_t i = 0; i < search->queue.count && !program_is_cancelled(roots->program); i++)
        visit_slice(search, search->queue.items[i]);
    array_deinit(&search->queue);
    map_deinit(&search->seen);
}

static const struct root_variable *variable_of(const struct roots *roots, const struct vote *vote)
{
    return &roots->variables.items[roots->list.items[vote->root].variable];
}

/* One with a name, and then the one that reaches most. A local may be stale, so it counts less. */
static const struct vote *winner_of_row(const struct reach_search *search, size_t row)
{
    const struct vote *best = NULL;
    uint64_t best_score = 0;
    array_each (vote, &search->votes) {
        const struct referrer *variable = &variable_of(search->roots, vote)->referrer;
        const uint64_t score = vote->count * (variable->kind == REFERRER_GLOBAL ? 3 : 2) +
                               (variable->expression ? BUDGET : 0);
        if (vote->row == row && score > best_score) {
            best = vote;
            best_score = score;
        }
    }
    return best;
}

void find_reaching_variables(const struct block_table *table, struct census_row *rows,
                             size_t row_count, bool hides_values, struct arena *arena)
{
    AUTO_ROOTS roots = roots_find(table, (struct range){0}, arena);
    struct reach_search search = {table, .roots = &roots};
    search_from(&search, REFERRER_GLOBAL);
    search_from(&search, REFERRER_LOCAL);
    for (size_t row = 0; row < MIN(row_count, CENSUS_TOP_ROWS); row++) {
        const struct vote *vote = winner_of_row(&search, row);
        if (!vote)
            continue;
        const struct type *type;
        struct referrer referrer =
            root_describe(&roots, &roots.list.items[vote->root], hides_values, arena, &type);
        if (vote->has_several_roots)
            referrer.expression = variable_of(&roots, vote)->referrer.expression;
        rows[row].reached_from = arena_copy(arena, &referrer, sizeof referrer);
    }
    array_deinit(&search.votes);
    map_deinit(&search.alike);
    map_deinit(&search.vote_numbers);
}
