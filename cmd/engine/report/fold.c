/* Folding recursion, in one walk over the stack and in memory that follows the frames that stay.
 *
 * The unit is a call: a physical frame with its inlined calls and the tail calls that return to it.
 * Two calls are alike if they have the same code and came from the same callee. A call is left out
 * only if one like it has been kept, and a fold ends before a call that is like its first. So the
 * frames that stay could be a stack by themselves, and `symbolize` names them as the core does. */
#include "cmd/engine/report/builder.h"
#include "cmd/engine/stack/script.h"

/* A run that is long enough to fold is long enough to show its period. */
enum { LONGEST_PERIOD = 64, SHORTEST_RUN = 2 * LONGEST_PERIOD, MOST_PERIODIC_FOLDS = 16 };

/* Before a call. */
struct position {
    size_t physical, logical;
    uint64_t callee;
    struct script_frames scripts;
};

struct call {
    uint64_t key; /* the same for calls that are alike */
    struct range levels;
};

/* The first of some calls that are alike. */
struct kept_call {
    uint64_t key;
    size_t frame;            /* as in struct repeated_call */
    size_t last;             /* the physical number of the last such call in the current run */
    uint64_t times, pending; /* in the fold in hand, and after its end so far */
};
typedef ARRAY(struct kept_call *) kept_call_array;

struct fold_walk {
    struct call_stack *stack;
    struct map kept;                 /* by key */
    kept_call_array recent;          /* a call for each that was kept since the last fold */
    kept_call_array folded, pending; /* those with `times`, and with `pending` */
    size_t run_end;                  /* the calls before this one are known to be like kept ones */
    size_t fold_count;
    struct arena arena;
};

static bool next_call(struct call_stack *stack, struct position *at, struct call *out)
{
    const struct logical_frame *frame = stack_logical_frame(stack, at->logical++);
    if (!frame || program_is_cancelled(stack->program))
        return false;
    out->levels.start = frame->first_level;
    while (frame && frame->is_tail_call)
        frame = stack_logical_frame(stack, at->logical++);
    if (!frame)
        return false;
    out->levels.end = frame->first_level + shown_levels(frame);
    const uint64_t code =
        hash_mix(hash_mix(0, (uintptr_t)frame->info + frame->machine->found_by), frame->pc);
    out->key = hash_mix(hash_mix(at->callee, out->levels.end - out->levels.start), code);
    if (at->scripts.count)
        out->key = scripts_hash(out->key, scripts_take(&at->scripts, at->physical), true);
    at->callee = code;
    at->physical++;
    return true;
}

/* The number of kept calls before this position that the next ones repeat; 0 if they do not. */
static size_t period_at(const struct fold_walk *walk, struct position at)
{
    uint64_t keys[SHORTEST_RUN];
    struct call call;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!next_call(walk->stack, &at, &call) || !map_get(&walk->kept, call.key).pointer)
            return 0;
        keys[i] = call.key;
    }
    for (size_t period = 1; period <= MIN(LONGEST_PERIOD, walk->recent.count); period++) {
        struct kept_call *const *cycle = walk->recent.items + walk->recent.count - period;
        size_t same = 0;
        while (same < COUNT_OF(keys) && keys[same] == cycle[same % period]->key)
            same++;
        if (same == COUNT_OF(keys))
            return period;
    }
    return 0;
}

static void add_times(struct fold_walk *walk, struct kept_call *kept, uint64_t times)
{
    if (!kept->times)
        array_push(&walk->folded, kept);
    kept->times += times;
}

/* These two return the position after the fold. */
static struct position pass_cycles(struct fold_walk *walk, struct position at, size_t period)
{
    struct kept_call *const *cycle = walk->recent.items + walk->recent.count - period;
    const size_t start = at.physical;
    struct position end = at, here = at;
    size_t phase = 0;
    for (struct call call; next_call(walk->stack, &at, &call) && call.key == cycle[phase]->key;
         here = at) {
        if (!phase)
            end = here;
        phase = phase + 1 < period ? phase + 1 : 0;
    }
    for (size_t i = 0; i < period && end.physical > start; i++)
        add_times(walk, cycle[i], (end.physical - start) / period);
    return end;
}

static struct position pass_to_last_like(struct fold_walk *walk, struct position at,
                                         const struct kept_call *first)
{
    const bool knows_run = at.physical < walk->run_end;
    struct position end = at, here = at;
    for (struct call call;
         (!knows_run || here.physical <= first->last) && next_call(walk->stack, &at, &call);
         here = at) {
        struct kept_call *kept = map_get(&walk->kept, call.key).pointer;
        if (!kept)
            break;
        kept->last = MAX(kept->last, here.physical);
        if (kept == first) {
            array_each (passed, &walk->pending) {
                add_times(walk, *passed, (*passed)->pending);
                (*passed)->pending = 0;
            }
            walk->pending.count = 0;
            end = here;
        }
        if (!kept->pending++)
            array_push(&walk->pending, kept);
    }
    array_each (passed, &walk->pending)
        (*passed)->pending = 0;
    walk->pending.count = 0;
    walk->run_end = MAX(walk->run_end, here.physical);
    return end;
}

static size_t level_at(struct call_stack *stack, struct position at)
{
    return stack_logical_frame(stack, at.logical)->first_level;
}

static const struct frame_fold *make_fold(const struct fold_walk *walk, uint64_t count,
                                          uint64_t period, struct arena *arena)
{
    struct repeated_call *calls = arena_allocate(arena, walk->folded.count * sizeof *calls);
    for (size_t i = 0; i < walk->folded.count; i++)
        calls[i] =
            (struct repeated_call){walk->folded.items[i]->frame, walk->folded.items[i]->times};
    const struct frame_fold fold = {count, period, {calls, walk->folded.count}};
    return arena_copy(arena, &fold, sizeof fold);
}

/* Moves past the calls from here on that are worth leaving out. NULL if there are none. */
static const struct frame_fold *fold_from(struct fold_walk *walk, struct position *at,
                                          const struct kept_call *first, struct arena *arena)
{
    if (at->physical < walk->run_end && first->last < at->physical + SHORTEST_RUN)
        return NULL;
    const size_t level = level_at(walk->stack, *at);
    const size_t period = walk->fold_count < MOST_PERIODIC_FOLDS ? period_at(walk, *at) : 0;
    const struct position end =
        period ? pass_cycles(walk, *at, period) : pass_to_last_like(walk, *at, first);
    const size_t call_count = end.physical - at->physical;
    const struct frame_fold *fold = NULL;
    if (call_count >= (period ?: SHORTEST_RUN)) {
        const size_t count = level_at(walk->stack, end) - level;
        fold = make_fold(walk, count, period ? count / (call_count / period) : 0, arena);
        walk->fold_count++;
        walk->recent.count = 0;
        *at = end;
    }
    array_each (kept, &walk->folded)
        (*kept)->times = 0;
    walk->folded.count = 0;
    return fold;
}

void add_folded_frames(struct report_builder *builder, struct call_stack *stack,
                       struct report_thread *out)
{
    struct fold_walk walk = {.stack = stack};
    struct script_frames scripts = out->scripts;
    struct position at = {.scripts = scripts}, here = at;
    for (struct call call; next_call(stack, &at, &call); here = at) {
        struct kept_call *kept = map_get(&walk.kept, call.key).pointer;
        /* The frames that a summary rests on all stay. */
        const struct frame_fold *fold = kept && here.physical >= SUMMARY_DEPTH
                                            ? fold_from(&walk, &here, kept, &builder->report->arena)
                                            : NULL;
        at = fold ? here : at;
        if (fold && !next_call(stack, &at, &call))
            break;
        const size_t first = out->frames.count;
        add_frames(builder, stack, call.levels, &scripts, out);
        if (out->frames.count == first)
            break;
        out->frames.items[first].fold = fold;
        if (!kept) {
            kept = arena_new(&walk.arena, struct kept_call);
            *kept = (struct kept_call){call.key, .frame = out->frames.count - 1};
            map_put_pointer(&walk.kept, call.key, kept);
        }
        array_push(&walk.recent, kept);
    }
    map_deinit(&walk.kept);
    array_deinit(&walk.recent);
    array_deinit(&walk.folded);
    array_deinit(&walk.pending);
    arena_deinit(&walk.arena);
}
