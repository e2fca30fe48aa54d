/* Go's maps. Both kinds keep their entries in groups of eight, each of which starts with a byte for
 * every slot: buckets until Go 1.23 (runtime/map.go), and then Swiss tables
 * (internal/runtime/maps). */
#include "cmd/engine/view/go/go.h"

enum {
    GROUP_SLOTS = 8,
    LEAST_FULL_TOPHASH = 5, /* the lesser ones mark slots that are empty or have moved */
    CONTROL_IS_FREE = 0x80,
    FLAG_IS_WRITING = 4,
    FLAG_GROWS_TO_SAME_SIZE = 8,
    MAX_BUCKET_BITS = 48,
    MAX_OVERFLOWS = 256, /* of one bucket; hashes are seeded, so real chains are far shorter */
};

typedef uint64_t bucket_chain[MAX_OVERFLOWS];

/* Where a group has its keys, or its values. */
struct column {
    const struct type *type;
    uint64_t offset, stride;
    bool is_indirect; /* a large one is allocated apart, and the slot points at it */
};

struct groups {
    uint64_t address, count;
};

struct map_walk {
    const struct type *group_type;
    struct column keys, values;
    bool (*next_group)(struct view *view, struct map_walk *walk);
    uint64_t group;
    unsigned full_slots; /* bit N: slot N of `group` is yet to be given */
    struct groups rest;  /* of the array in hand */

    struct groups later; /* the new buckets, while the old ones are walked */
    uint64_t overflow_offset, *chain;
    size_t chain_length;

    const struct type *table_type;
    uint64_t directory, directory_length, directory_place;
};

static struct column column_of(struct view *view, const struct type *group, const char *array,
                               const char *field)
{
    const struct value slots = view_member(view, value_at(group, 0), array);
    const struct type *type = type_strip(slots.type);
    view_expect(view, type->kind == TYPE_ARRAY && type->number == GROUP_SLOTS);
    struct value first = value_at(type->target, slots.address);
    if (field)
        first = view_member(view, first, field);
    return (struct column){first.type, first.address, .stride = type_size(type->target)};
}

/* Takes the column's type from the start of `names`. It is indirect if the slot has a star more. */
static const char *match_column(struct column *column, const char *names, char end)
{
    const char *name = column->type->name ?: "";
    for (size_t stars = 0; stars <= (*name == '*'); stars++) {
        const size_t length = strlen(name + stars);
        if (strncmp(names, name + stars, length) == 0 && names[length] == end) {
            column->is_indirect = stars;
            return names + length + 1;
        }
    }
    return NULL;
}

/* The header is named "hash<KEY,VALUE>" or "map<KEY,VALUE>". */
static void find_indirect(struct map_walk *walk, const char *header)
{
    const char *names = strchr(header, '<') + 1;
    const char *rest = match_column(&walk->keys, names, ',');
    if (rest)
        match_column(&walk->values, rest, '>');
}

static struct value value_in(struct view *view, const struct column *column, uint64_t group,
                             unsigned slot)
{
    const uint64_t address = group + column->offset + slot * column->stride;
    return column->is_indirect ? value_at(column->type->target, view_word(view, address))
                               : value_at(column->type, address);
}

static bool take_group(struct map_walk *walk)
{
    if (!walk->rest.count)
        return false;
    walk->group = walk->rest.address;
    walk->rest.address += type_size(walk->group_type);
    walk->rest.count--;
    return true;
}

static void read_marks(struct view *view, struct map_walk *walk, bool is_swiss)
{
    uint8_t marks[GROUP_SLOTS];
    if (!context_read(view->context, walk->group, marks, sizeof marks)) {
        view_check(view, false, value_unreadable(view->context).error->message);
        return;
    }
    for (unsigned i = 0; i < GROUP_SLOTS; i++)
        if (is_swiss ? !(marks[i] & CONTROL_IS_FREE) : marks[i] >= LEAST_FULL_TOPHASH)
            walk->full_slots |= 1U << i;
}

static bool next_bucket(struct view *view, struct map_walk *walk)
{
    walk->group = walk->group ? view_word(view, walk->group + walk->overflow_offset) : 0;
    if (!walk->group) {
        walk->chain_length = 0;
        if (!walk->rest.count) {
            walk->rest = walk->later;
            walk->later.count = 0;
        }
        if (!take_group(walk))
            return false;
    }
    for (size_t i = 0; i < walk->chain_length; i++)
        view_check(view, walk->chain[i] != walk->group, "its buckets form a circle");
    if (!view_check(view, walk->chain_length < MAX_OVERFLOWS, "a bucket overflows too often"))
        return false;
    walk->chain[walk->chain_length++] = walk->group;
    read_marks(view, walk, false);
    return true;
}

/* A table may fill several places in a row of the directory, and knows the first of them. */
static bool next_swiss_group(struct view *view, struct map_walk *walk)
{
    const uint64_t word = view_word_size(view);
    while (!take_group(walk)) {
        if (walk->directory_place == walk->directory_length || view_failed(view))
            return false;
        const uint64_t place = walk->directory_place++;
        const struct value table =
            value_at(walk->table_type, view_word(view, walk->directory + place * word));
        if (view_number_at(view, table, "index") != place)
            continue;
        walk->rest = (struct groups){view_number_at(view, table, "groups.data"),
                                     view_number_at(view, table, "groups.lengthMask") + 1};
        if (!view_check_memory(view, walk->group_type, walk->rest.address, walk->rest.count))
            return false;
    }
    read_marks(view, walk, true);
    return true;
}

static bool next_entry(struct view *view, struct view_child *out)
{
    struct map_walk *walk = view->state;
    while (!walk->full_slots)
        if (program_is_cancelled(view->context->program) ||
            !view_check(view, walk->next_group(view, walk), "it has fewer entries than it counts"))
            return false;
    const unsigned slot = (unsigned)__builtin_ctz(walk->full_slots);
    walk->full_slots &= walk->full_slots - 1;
    out->key = value_in(view, &walk->keys, walk->group, slot);
    out->value = value_in(view, &walk->values, walk->group, slot);
    return true;
}

static void start_walk(struct view *view, struct value map, uint64_t count, bool is_written,
                       struct map_walk walk)
{
    view_check(view, count <= INT64_MAX, "its length is negative");
    view_expect(view, type_size(walk.group_type) >= GROUP_SLOTS);
    find_indirect(&walk, type_strip(view_target(view, map))->name ?: "<");
    view_heading_count(view, map.type->name, count);
    if (is_written)
        view_heading(view, "%s, being written", view->heading);
    view->kind = VIEW_MAP;
    view->length = count;
    view->state = arena_copy(view->context->arena, &walk, sizeof walk);
    view->next = next_entry;
}

/* While it grows, each entry is in an old bucket or in a new one. */
void go_bucket_map(struct view *view, struct value map)
{
    struct value header;
    if (!go_header(view, map, &header))
        return;
    const struct value buckets = view_member(view, header, "buckets");
    const struct type *bucket = view_target(view, buckets);
    const uint64_t bits = view_number_at(view, header, "B");
    const uint64_t flags = view_number_at(view, header, "flags");
    const uint64_t current = view_number(view, buckets);
    const uint64_t old = view_number_at(view, header, "oldbuckets");
    if (!view_check(view, bits <= MAX_BUCKET_BITS, "it has too many buckets"))
        return;
    const uint64_t count = current ? UINT64_C(1) << bits : 0;
    view_check_memory(view, bucket, current, count);
    start_walk(view, map, view_number_at(view, header, "count"), flags & FLAG_IS_WRITING,
               (struct map_walk){
                   bucket,
                   column_of(view, bucket, "keys", NULL),
                   column_of(view, bucket, "values", NULL),
                   next_bucket,
                   .rest = {old, old ? count >> !(flags & FLAG_GROWS_TO_SAME_SIZE) : 0},
                   .later = {current, count},
                   .overflow_offset = view_offset(view, bucket, "overflow"),
                   .chain = *arena_new(view->context->arena, bucket_chain),
               });
}

/* A small one has a single group in place of its directory. */
void go_swiss_map(struct view *view, struct value map)
{
    struct value header, slots;
    if (!go_header(view, map, &header))
        return;
    const struct value directory = view_member(view, header, "dirPtr");
    const struct type *table = view_target(view, value_at(view_target(view, directory), 0));
    const struct type *group =
        view_target(view, view_member(view, value_at(table, 0), "groups.data"));
    const bool has_pairs = view_find(view, value_at(group, 0), "slots", &slots);
    const uint64_t address = view_number(view, directory);
    const uint64_t length = view_number_at(view, header, "dirLen");
    start_walk(view, map, view_number_at(view, header, "used"),
               view_number_at(view, header, "writing"),
               (struct map_walk){
                   group,
                   column_of(view, group, has_pairs ? "slots" : "keys", has_pairs ? "key" : NULL),
                   column_of(view, group, has_pairs ? "slots" : "elems", has_pairs ? "elem" : NULL),
                   next_swiss_group,
                   .rest = {address, address && !length},
                   .table_type = table,
                   .directory = address,
                   .directory_length = length,
               });
}
