/* Rust's HashMap and HashSet, which are hashbrown's RawTable: a control byte for each bucket at
 * `ctrl`, and the buckets below it, backwards. A full bucket's byte has its top bit clear. */
#include "cmd/engine/view/rust/rust.h"

struct table {
    const struct type *pair;
    uint64_t control, buckets, next;
    uint8_t group[256]; /* the control bytes around `next` */
};

static bool find_full_bucket(struct view *view, struct table *table)
{
    for (; table->next < table->buckets; table->next++) {
        const size_t place = table->next % sizeof table->group;
        if (!place && !context_read(view->context, table->control + table->next, table->group,
                                    MIN(sizeof table->group, table->buckets - table->next)))
            return view_check(view, false, value_unreadable(view->context).error->message);
        if (table->group[place] < 0x80)
            return true;
    }
    return view_check(view, false, "it has fewer elements than its size");
}

static bool next_entry(struct view *view, struct view_child *out)
{
    struct table *table = view->state;
    if (!find_full_bucket(view, table))
        return false;
    table->next++;
    const struct value pair =
        value_at(table->pair, table->control - table->next * type_size(table->pair));
    out->key = view_member(view, pair, "__0");
    out->value = view->kind == VIEW_MAP ? view_member(view, pair, "__1") : out->key;
    return true;
}

static void show_table(struct view *view, enum view_kind kind, const char *name, struct value raw)
{
    struct table table = {.pair = view_type_argument(view, raw.type, 0)};
    table.control = rust_number(view, raw, "table.ctrl");
    const uint64_t mask = view_number_at(view, raw, "table.bucket_mask"),
                   items = view_number_at(view, raw, "table.items"),
                   room = rust_number_or(view, raw, "table.growth_left", 0);
    table.buckets = mask + 1;
    view_check(view, table.buckets && !(table.buckets & mask),
               "its number of buckets is not a power of two");
    view_check(view, items <= mask && room <= mask - items, "its size exceeds its capacity");
    view_check(view, table.control, "its table is null");
    if (items)
        view_check_memory(view, table.pair, table.control - table.buckets * type_size(table.pair),
                          table.buckets);
    rust_heading(view, name, items);
    view->kind = kind;
    view->state = arena_copy(view->context->arena, &table, sizeof table);
    view->next = next_entry;
}

void rust_hash_map(struct view *view, struct value object)
{
    show_table(view, VIEW_MAP, "HashMap", view_member(view, object, "base.table"));
}

void rust_hash_set(struct view *view, struct value object)
{
    show_table(view, VIEW_SEQUENCE, "HashSet", view_member(view, object, "base.map.table"));
}
