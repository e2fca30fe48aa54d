/* A hang without a wait for a lock, told by what the threads do. One capture cannot prove it. */
#include "cmd/engine/cause/recognisers.h"

#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/thread_groups.h"

enum { MOST_GROUPS = 6, MOST_SIGNED_THREADS = 16 };

/* Whether an idle thread would not be doing this. */
static bool stands_out(const struct activity *activity)
{
    return activity->function && activity->kind >= ACTIVITY_RESULT &&
           activity->lock != WAIT_GLOBAL_LOCK;
}

/* A program's `main` mostly starts the others, and then waits. */
static bool is_in_main(const struct activity *activity)
{
    const char *name = unqualified_name(activity->function);
    return strcmp(name, "main") == 0 || strcmp(name, "<module>") == 0;
}

enum tier { TIER_DEPENDENCY, TIER_IDLE, TIER_MAY_BE_STUCK, TIER_BUSY_DEPENDENCY, TIER_STANDS_OUT };

static enum tier tier_of(const struct activity *activity)
{
    if (stands_out(activity))
        return activity->is_of_program ? TIER_STANDS_OUT : TIER_BUSY_DEPENDENCY;
    if (!activity->is_of_program)
        return TIER_DEPENDENCY;
    if (activity->kind == ACTIVITY_SLEEP && is_in_main(activity))
        return TIER_IDLE;
    return activity->kind > ACTIVITY_JOIN ? TIER_MAY_BE_STUCK : TIER_IDLE;
}

/* The likelier cause first. Where both may be idle, a thread that is at work has the deeper stack.
 * No number of a thread counts, as those differ between captures. */
static int compare_suspects(const void *a, const void *b)
{
    const struct activity *first = *(const struct activity *const *)a,
                          *second = *(const struct activity *const *)b;
    return compare_u64(tier_of(second), tier_of(first))
               ?: (stands_out(first) ? compare_u64(second->kind, first->kind) : 0)
               ?: compare_u64(is_in_main(first), is_in_main(second))
               ?: compare_u64(second->own_depth, first->own_depth)
               ?: compare_u64(second->kind, first->kind)
               ?: strcmp(first->stable_name, second->stable_name);
}

typedef ARRAY(const struct activity *) suspect_array;

/* One thread for each stable name, the likeliest first. */
static suspect_array suspects_of(const struct crash_facts *facts)
{
    suspect_array suspects = {0};
    struct map places = {0};
    for (size_t thread = 1; thread <= facts->program->target->threads.count; thread++) {
        const struct activity *activity = &facts->activities[thread];
        const bool is_bystander = activity->is_watchdog && facts->waits.thread_count > 1;
        if (thread == facts->watchdog_thread || is_bystander || !activity->function)
            continue;
        const uint64_t key = hash_bytes(span_of_string(activity->stable_name));
        const size_t place = map_get(&places, key).number;
        if (!place || !suspects.items) {
            array_push(&suspects, activity);
            map_put_number(&places, key, suspects.count);
        } else if (compare_suspects(&activity, &suspects.items[place - 1]) < 0) {
            suspects.items[place - 1] = activity;
        }
    }
    map_deinit(&places);
    array_sort(&suspects, compare_suspects);
    return suspects;
}

/* Any of the threads may be the one that the others wait for, so all are in the signature. A
 * library's idle helpers come and go. */
static void sign_by_threads(const suspect_array *suspects, struct finding *out)
{
    string_array names = {0};
    for (size_t i = 0; i < MIN(suspects->count, MOST_SIGNED_THREADS); i++)
        if (tier_of(suspects->items[i]) != TIER_DEPENDENCY ||
            tier_of(suspects->items[0]) == TIER_DEPENDENCY)
            array_push(&names, suspects->items[i]->stable_name);
    set_detail_to_functions(out, &names);
}

/* The group of the thread with the place is told even if it is the smallest. */
static const char *describe_threads(const struct crash_facts *facts, size_t thread)
{
    struct arena *arena = &facts->program->arena;
    const struct thread_groups groups = group_threads(facts, facts->watchdog_thread, arena);
    struct thread_group *told = arena_copy(arena, groups.items, groups.count * sizeof *told);
    for (size_t i = MOST_GROUPS; i < groups.count; i++) {
        for (size_t member = 0; member < groups.items[i].thread_count; member++) {
            if (groups.items[i].threads[member] == thread) {
                told[i] = told[MOST_GROUPS - 1];
                told[MOST_GROUPS - 1] = groups.items[i];
            }
        }
    }
    return thread_groups_sentence((struct thread_groups){told, groups.count}, MOST_GROUPS, arena);
}

static bool was_ended(const struct crash_facts *facts)
{
    return facts->signal.number && facts->signal.number != SIGSTOP;
}

/* With no watchdog to say so: a thread spins, or waits for a result that nobody is working on. */
static bool seems_stuck(const struct crash_facts *facts)
{
    bool awaits_result = false, any_runs = false;
    for (size_t thread = 1; thread <= facts->waits.thread_count; thread++) {
        const struct activity *activity = &facts->activities[thread];
        if (activity->is_of_program && activity->kind == ACTIVITY_YIELD)
            return true;
        any_runs |= !activity_is_blocked(activity);
        awaits_result |= activity->is_of_program && activity->kind == ACTIVITY_RESULT &&
                         !facts->waits.waits[thread].sleep.is_timed;
    }
    return awaits_result && !any_runs;
}

static bool conclude_by_threads(const struct crash_facts *facts, const suspect_array *suspects,
                                struct finding *out)
{
    if (!suspects->count || !suspects->items)
        return false;
    const struct activity *likeliest = suspects->items[0];
    const bool is_clear = stands_out(likeliest);
    /* The only thread is the place already, and may have been idle, unless it waits for another. */
    if (!is_clear && facts->program->target->threads.count == 1 &&
        (likeliest->kind != ACTIVITY_CONDITION || facts->waits.waits[1].sleep.is_timed))
        return false;
    out->thread = (size_t)(likeliest - facts->activities);
    const bool all_may_be_idle = tier_of(likeliest) < TIER_MAY_BE_STUCK;
    /* With nothing else to show, the abort may be for the watchdog's own wait. */
    if (all_may_be_idle && facts->watchdog && likeliest->own_depth <= 1)
        return false;
    if (all_may_be_idle)
        out->gap = GAP_IDLE;
    sign_by_threads(suspects, out);
    const char *threads = describe_threads(facts, out->thread);
    if (facts->watchdog)
        return conclude(out, CAUSE_HANG, "possible hang, ended by the watchdog in %s: %s",
                        facts->watchdog, threads);
    if (!all_may_be_idle)
        return conclude(out, CAUSE_HANG, "possible hang: %s", threads);
    AUTO_BUFFER signal = {0};
    append_signal_description(facts->signal.number, &signal);
    return conclude(out, CAUSE_SIGNAL, "signal: %s, while %s", buffer_text(&signal), threads);
}

bool recognise_hang(const struct crash_facts *facts, struct finding *out)
{
    if (!facts->activities || !(was_ended(facts) || seems_stuck(facts)))
        return false;
    suspect_array suspects = suspects_of(facts);
    const bool is_hang = conclude_by_threads(facts, &suspects, out);
    array_deinit(&suspects);
    return is_hang;
}

bool recognise_nothing(const struct crash_facts *facts, struct finding *out)
{
    const char *threads = facts->activities ? describe_threads(facts, 0) : "";
    if (target_goes_on(facts->process->target) && *threads)
        return conclude(out, CAUSE_NONE, "none known: %s", threads);
    return conclude(out, CAUSE_NONE, "none known: the core records no signal%s%s",
                    *threads ? "; " : "", threads);
}
