#include "cmd/engine/cause/goroutines.h"

#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/watchdog.h"
#include "cmd/engine/goroutines.h"
#include "core/base/plural.h"

enum { MOST_TOLD = 4 };

typedef ARRAY(const struct goroutine_group *) suspect_array;

/* The likelier cause first. `main` mostly waits for the others. No id or count decides, as those
 * differ between captures. */
static int compare_suspects(const void *a, const void *b)
{
    const struct goroutine_group *first = *(const struct goroutine_group *const *)a,
                                 *second = *(const struct goroutine_group *const *)b;
    return compare_u64(second->place->is_own, first->place->is_own)
               ?: compare_u64(second->wait, first->wait)
               ?: compare_u64(!first->creator, !second->creator)
               ?: strcmp(first->stable_name, second->stable_name)
               ?: compare_u64(first->place->location->line, second->place->location->line)
               ?: compare_u64(first->ids.items[0], second->ids.items[0]);
}

/* Idle goroutines come and go, so they count only where none stands out. */
static void sign_by_goroutines(const suspect_array *suspects, struct finding *out)
{
    static const char *const waits[GOROUTINE_WAIT_COUNT] = {"idle", "select", "event", "lock",
                                                            "send"};
    const struct goroutine_group *first = suspects->items[0];
    string_array names = {0};
    array_each (each, suspects)
        if ((*each)->place->is_own == first->place->is_own &&
            (*each)->wait >= MIN(first->wait, AWAITS_LOCK))
            array_push(&names, arena_format(out->arena, "%s:%s", (*each)->stable_name,
                                            waits[(*each)->wait]));
    set_detail_to_functions(out, &names);
}

static void tell(const suspect_array *suspects, struct finding *out)
{
    for (size_t i = 0; i < MIN(suspects->count, MOST_TOLD); i++) {
        const struct goroutine_group *group = suspects->items[i];
        add_constant(out, "%s%zu goroutine%s in %s (%s)", i ? ", " : "", group->ids.count,
                     plural(group->ids.count), group->place->location->function,
                     goroutine_status(group));
    }
    if (suspects->count > MOST_TOLD)
        add_constant(out, ", and others");
}

static bool is_deadlock(const struct crash_facts *facts, const struct finding *finding)
{
    return finding->cause.kind == CAUSE_DEADLOCK && facts->runtime_failure;
}

static bool may_be_hang(const struct crash_facts *facts, const struct finding *finding)
{
    const enum cause_kind kind = finding->cause.kind;
    return (kind == CAUSE_NONE || kind == CAUSE_SIGNAL || kind == CAUSE_HANG) &&
           is_seen_from_outside(facts);
}

/* One capture cannot prove a hang. Without a signal that asks why, only a lock suggests one. */
static bool seems_hung(const struct crash_facts *facts, const struct finding *finding,
                       const struct crash_place *place, const suspect_array *suspects)
{
    bool awaits_lock = false;
    array_each (each, suspects) {
        if ((*each)->is_busy)
            return false;
        awaits_lock |= (*each)->wait == AWAITS_LOCK;
    }
    if (finding->cause.kind == CAUSE_NONE || !facts->signal.number)
        return awaits_lock;
    const bool has_own_place = place->frame && !place->gap;
    return suspects->items[0]->wait >= (has_own_place ? AWAITS_LOCK : AWAITS_SELECT);
}

const struct goroutine_group *blame_goroutines(const struct crash_facts *facts,
                                               struct finding *finding, struct crash_place *place)
{
    if (!facts->has_memory || !(is_deadlock(facts, finding) || may_be_hang(facts, finding)))
        return NULL;
    const struct goroutine_list *list =
        facts->program->runtimes.language->goroutines(facts->program, UINT64_MAX);
    if (!list)
        return NULL;
    suspect_array suspects = {0};
    array_each (each, &list->groups)
        if ((*each)->place)
            array_push(&suspects, *each);
    array_sort(&suspects, compare_suspects);
    const struct goroutine_group *blamed = NULL;
    if (suspects.count &&
        (is_deadlock(facts, finding) || seems_hung(facts, finding, place, &suspects))) {
        blamed = suspects.items[0];
        if (is_deadlock(facts, finding)) {
            add_constant(finding, " ");
        } else {
            *finding = finding_for(facts, "goroutines");
            conclude(finding, CAUSE_HANG, "possible hang: ");
        }
        tell(&suspects, finding);
        sign_by_goroutines(&suspects, finding);
        *place = (struct crash_place){.gap = blamed->place->is_own ? GAP_NONE : GAP_NO_OWN_FRAME};
        /* An idle server waits in `select` too. */
        if (!place->gap && finding->cause.kind == CAUSE_HANG && blamed->wait <= AWAITS_SELECT)
            place->gap = GAP_IDLE;
    }
    finding->is_provisional |= list->omission != NULL;
    array_deinit(&suspects);
    return blamed;
}

void place_at_goroutine(const struct goroutine_group *group, struct summary *summary)
{
    summary->place = group->place->location;
    summary->goroutine = group->ids.items[0];
    summary->thread = 0;
    summary->level = (uint32_t)group->place->level;
    /* It waits there, but another goroutine may be the one that failed to wake it. */
    summary->reasons = 1U << UNSURE_BYSTANDER;
}
