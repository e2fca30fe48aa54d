/* Which crashes are one bug: those with one signature, and those that sites.h shows to be. */
#include "cmd/triage/groups.h"

struct joiner {
    const struct bug *bugs;
    size_t *same;
    struct map signatures; /* to a bug's number plus 1, like the next two */
    struct map places;     /* by site: the last bug with its place there */
    struct map earlier;    /* by site and bug: the one before it */
};

/* With fewer names, a cause may only have been called something vaguer. */
static bool kinds_agree(const struct bug *weak, const struct bug *strong)
{
    static const enum cause_kind vague[] = {CAUSE_SIGNAL, CAUSE_ABORT, CAUSE_TRAP};
    const char *kind = weak->sample.kind;
    for (size_t i = 0; i < COUNT_OF(vague); i++)
        if (strcmp(kind, cause_kind_names[vague[i]]) == 0)
            return true;
    return strcmp(kind, strong->sample.kind) == 0;
}

/* The one bug of the highest rank whose place is at the site. NULL if there is none, or several. */
static const struct bug *owner_of(const struct joiner *joiner, uint64_t site,
                                  const struct bug *weak)
{
    const struct bug *best = NULL;
    bool is_ambiguous = false;
    for (uint64_t next = map_get(&joiner->places, site).number; next;
         next = map_get(&joiner->earlier, hash_mix(site, next)).number) {
        const struct bug *bug = &joiner->bugs[next - 1];
        if (bug->sites.rank <= weak->sites.rank || !kinds_agree(weak, bug))
            continue;
        if (strcmp(bug->sample.signature, weak->sample.signature) == 0)
            return bug;
        is_ambiguous =
            best && best->sites.rank == bug->sites.rank &&
            (is_ambiguous || joiner->same[best - joiner->bugs] != joiner->same[next - 1]);
        best = bug;
    }
    return is_ambiguous ? NULL : best;
}

static const struct bug *better_known(const struct joiner *joiner, const struct bug *weak)
{
    const struct bug *best = NULL;
    array_each (site, &weak->sites.candidates) {
        const struct bug *owner = owner_of(joiner, *site, weak);
        if (owner && (!best || owner->sites.rank > best->sites.rank))
            best = owner;
    }
    return best;
}

static bool is_listed(const struct joiner *joiner, uint64_t site, size_t number)
{
    for (uint64_t next = map_get(&joiner->places, site).number; next;
         next = map_get(&joiner->earlier, hash_mix(site, next)).number)
        if (joiner->same[next - 1] == joiner->same[number])
            return true;
    return false;
}

static void list_place(struct joiner *joiner, size_t number)
{
    array_each (site, &joiner->bugs[number].sites.place) {
        const uint64_t before = map_get(&joiner->places, *site).number;
        if (is_listed(joiner, *site, number))
            continue;
        if (before)
            map_put_number(&joiner->earlier, hash_mix(*site, number + 1), before);
        map_put_number(&joiner->places, *site, number + 1);
    }
}

/* The first bug with the same request or signature, which may be this one. */
static size_t first_alike(struct joiner *joiner, size_t number)
{
    const struct bug *bug = &joiner->bugs[number];
    const uint64_t signature = hash_bytes(span_of_string(bug->sample.signature));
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
    map_deinit(&joiner.places);
    map_deinit(&joiner.earlier);
    return joiner.same;
}
