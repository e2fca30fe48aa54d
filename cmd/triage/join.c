/* Which crashes are one bug: those with one signature, and those that sites.h shows to be. */
#include "cmd/triage/groups.h"

struct joiner {
    const struct bug *bugs;
    size_t *same;
    struct map signatures; /* to a bug's number plus 1, like the owners */
    struct map listed;     /* the pairs of a site and a set of bugs that has its place there */
    struct map owners;     /* by place_key, and by that with a signature */
};

#define SEVERAL UINT64_MAX /* among the owners */

static uint64_t signature_hash(const struct bug *bug)
{
    return hash_bytes(span_of_string(crash_key(&bug->sample)));
}

/* The bugs of a rank whose place is at a site; of one kind, unless that is NULL. */
static uint64_t place_key(uint64_t site, enum place_rank rank, const char *kind)
{
    return hash_mix(hash_mix(hash_mix(0, site), rank), hash_bytes(span_of_string(kind ?: "")));
}

/* With fewer names, a cause may only have been called something vaguer. NULL then. */
static const char *certain_kind(const struct bug *weak)
{
    static const enum cause_kind vague[] = {CAUSE_SIGNAL, CAUSE_ABORT, CAUSE_TRAP};
    for (size_t i = 0; i < COUNT_OF(vague); i++)
        if (strcmp(weak->sample.kind, cause_kind_names[vague[i]]) == 0)
            return NULL;
    return weak->sample.kind;
}

/* Of the better known bugs whose place is at the site, one with the same signature, or else the one
 * of the highest rank. NULL if there is none, or several. */
static const struct bug *owner_of(const struct joiner *joiner, uint64_t site,
                                  const struct bug *weak)
{
    uint64_t best = 0;
    for (enum place_rank rank = weak->sites.rank + 1; rank <= RANK_LINES; rank++) {
        const uint64_t key = place_key(site, rank, certain_kind(weak));
        const uint64_t alike = map_get(&joiner->owners, hash_mix(key, signature_hash(weak))).number;
        if (alike)
            return &joiner->bugs[alike - 1];
        best = map_get(&joiner->owners, key).number ?: best;
    }
    return best && best != SEVERAL ? &joiner->bugs[best - 1] : NULL;
}

static bool has_place_of(const struct joiner *joiner, size_t number, const struct bug *trace)
{
    array_each (site, &trace->sites.place)
        if (map_get(&joiner->listed, hash_mix(*site, number)).number)
            return true;
    return false;
}

/* The only bug that has its place there, and a signature that the trace's core may have; or NULL.
 */
static const struct bug *bug_of_vague_trace(const struct joiner *joiner, const struct bug *trace)
{
    const struct bug *only = NULL;
    array_each (signature, &trace->sites.signatures) {
        const uint64_t first = map_get(&joiner->signatures, *signature).number;
        if (!first || !has_place_of(joiner, first - 1, trace))
            continue;
        if (only && only != &joiner->bugs[first - 1])
            return NULL;
        only = &joiner->bugs[first - 1];
    }
    return only;
}

static const struct bug *better_known(const struct joiner *joiner, const struct bug *weak)
{
    if (weak->sites.rank == RANK_VAGUE_TRACE)
        return bug_of_vague_trace(joiner, weak);
    const struct bug *best = NULL;
    array_each (site, &weak->sites.candidates) {
        const struct bug *owner = owner_of(joiner, *site, weak);
        if (owner && (!best || owner->sites.rank > best->sites.rank))
            best = owner;
    }
    return best;
}

static void add_owner(struct joiner *joiner, uint64_t key, size_t number)
{
    struct map *owners = &joiner->owners;
    map_put_number(owners, key, map_get(owners, key).number ? SEVERAL : number + 1);
    map_put_number(owners, hash_mix(key, signature_hash(&joiner->bugs[number])), number + 1);
}

static void list_place(struct joiner *joiner, size_t number)
{
    const struct bug *bug = &joiner->bugs[number];
    array_each (site, &bug->sites.place) {
        const uint64_t pair = hash_mix(*site, joiner->same[number]);
        if (map_get(&joiner->listed, pair).number)
            continue;
        map_put_number(&joiner->listed, pair, 1);
        add_owner(joiner, place_key(*site, bug->sites.rank, NULL), number);
        add_owner(joiner, place_key(*site, bug->sites.rank, bug->sample.kind), number);
    }
}

/* The first bug with the same request or signature, which may be this one. */
static size_t first_alike(struct joiner *joiner, size_t number)
{
    const struct bug *bug = &joiner->bugs[number];
    const uint64_t signature = signature_hash(bug);
    const uint64_t first = map_get(&joiner->signatures, signature).number
                               ?: map_get(&joiner->signatures, bug->sites.request).number
                                  ?: number + 1;
    map_put_number(&joiner->signatures, signature, first);
    if (bug->sites.request)
        map_put_number(&joiner->signatures, bug->sites.request, first);
    return first - 1;
}

size_t *find_same_bugs(const struct bug *bugs, size_t count)
{
    struct joiner joiner = {bugs, .same = reallocate(NULL, count, sizeof(size_t))};
    for (size_t i = 0; i < count; i++) {
        const struct bug *better = better_known(&joiner, &bugs[i]);
        joiner.same[i] = better ? joiner.same[better - bugs] : first_alike(&joiner, i);
        list_place(&joiner, i);
    }
    map_deinit(&joiner.signatures);
    map_deinit(&joiner.listed);
    map_deinit(&joiner.owners);
    return joiner.same;
}
