/* Listing the goroutines. Each is only unwound; names and lines are found once for a group. */
#include "cmd/engine/goroutines.h"

#include "cmd/engine/runtime/go/allgs.h"
#include "core/base/text.h"

/* A frame of a thread, by its stack pointer. */
struct thread_sp {
    uint64_t sp;
    size_t thread;
};

struct lister {
    struct program *program;
    struct allgs allgs;
    ARRAY(struct thread_sp) thread_sps;
    ARRAY(struct goroutine) all;
    ARRAY(struct goroutine_group *) groups;
    struct map groups_by_key;
    struct stack stack; /* reused */
};

static const char *const state_names[G_STATUS_COUNT] = {
    [G_RUNNABLE] = "runnable",      [G_RUNNING] = "running",     [G_SYSCALL] = "syscall",
    [G_WAITING] = "waiting",        [G_PREEMPTED] = "preempted", [G_LEAKED] = "leaked",
    [G_COPYING_STACK] = "copystack"};

/* The saved pc is a return address, unless the goroutine has yet to start. */
static bool saved_state(struct program *program, const struct g_record *g, struct frame_state *out)
{
    const struct arch *arch = program->process.arch;
    const struct go_code *code = go_code_at(program, g->pc);
    if (!code || !range_holds(g->stack, g->sp) || g->status == G_RUNNING ||
        g->status == G_COPYING_STACK)
        return false;
    *out = (struct frame_state){.was_running = code->entry == g->pc};
    register_set(&out->registers, arch->sp, g->sp);
    register_set(&out->registers, arch->pc, g->pc);
    out->registers.value[arch->go.g] = g->address; /* a hint for go_find_thread */
    if (!calls_push_return_address(arch) && !code->frame_size)
        register_set(&out->registers, (uint8_t)arch->link_register,
                     go_saved_link_register(&program->process, g->address));
    return true;
}

static void note_threads(struct lister *lister)
{
    const uint8_t sp = lister->program->process.arch->sp;
    for (size_t i = 0; i < lister->program->target->threads.count; i++)
        array_each (frame, &program_stack(lister->program, i)->physical.frames)
            if (frame->known & register_bit(sp))
                array_push(&lister->thread_sps, (struct thread_sp){frame->registers[sp], i});
    array_sort_by_key(&lister->thread_sps);
}

/* The number of the thread that runs it, or 0. One in a system call has saved its registers. */
static size_t thread_of(const struct lister *lister, const struct g_record *g)
{
    if (!g->m || g->status == G_SYSCALL ||
        (g->status != G_RUNNING && g->status != G_COPYING_STACK &&
         !go_code_is(go_code_at(lister->program, g->pc), "runtime.systemstack_switch")))
        return 0;
    const size_t below = array_count_up_to(&lister->thread_sps, g->stack.end - 1);
    const struct thread_sp *found = below ? &lister->thread_sps.items[below - 1] : NULL;
    return found && range_holds(g->stack, found->sp) ? found->thread + 1 : 0;
}

static const struct stack *unwind(struct lister *lister, const struct g_record *g,
                                  struct arena *registers)
{
    struct stack_position position = {0};
    struct map switches = {0};
    lister->stack.frames.count = 0;
    lister->stack.end = STACK_END_NO_INFORMATION;
    if (saved_state(lister->program, g, &position.state))
        unwind_part(&lister->program->unwinder, &position, FIRST_PART_FRAMES, &switches, registers,
                    &lister->stack);
    map_deinit(&switches);
    return &lister->stack;
}

/* The first frame outside the runtime stands in until one is the program's own. */
static void weigh_frame(const struct frame *frame, struct report_frame *shown,
                        struct goroutine_group *group)
{
    struct ownership ownership = {.owner = OWNER_PROGRAM};
    const bool is_outside =
        frame->location->function && go_code_of(frame) && !go_is_runtime_frame(frame);
    if (is_outside)
        go_find_owner(frame, &ownership);
    shown->is_own = is_outside && ownership.owner == OWNER_PROGRAM;
    shown->is_foreign = !shown->is_own;
    if (!is_outside || (group->place && (group->place->is_own || !shown->is_own)))
        return;
    AUTO_BUFFER name = {0};
    go_append_stable_name(frame, &name);
    group->place = shown;
    group->stable_name = arena_text(&frame->stack->program->arena, buffer_span(&name));
}

static const struct pc_info *info_of(struct program *program, const struct machine_frame *frame)
{
    return pc_info_at(program, frame->pc, frame_lookup_address(frame) != frame->pc);
}

static void add_frames(struct program *program, const struct stack *stack,
                       struct goroutine_group *group)
{
    size_t count = 0;
    array_each (machine, &stack->frames)
        count += info_of(program, machine)->level_count;
    struct report_frame *shown = arena_allocate(&program->arena, count * sizeof *shown);
    group->stack.frames.items = shown;
    group->stack.end = stack->end;
    group->stack.unreadable_address = stack->unreadable_address;
    array_each (machine, &stack->frames) {
        const struct pc_info *info = info_of(program, machine);
        for (size_t i = 0; i < info->level_count; i++, shown++) {
            const enum frame_kind kind = i + 1 < info->level_count ? FRAME_INLINE
                                         : machine->is_trampoline  ? FRAME_SIGNAL
                                                                   : FRAME_NORMAL;
            const struct frame frame = {program->stacks, .kind = kind, .info = info,
                                        .location = &info->levels[i].location};
            /* A pc in no module may be the program's data. */
            *shown = (struct report_frame){info->module ? machine->pc : 0,
                                           frame.location,
                                           .kind = kind,
                                           .found_by = machine->found_by,
                                           .hides_pc = !info->module,
                                           .level = group->stack.frames.count++};
            weigh_frame(&frame, shown, group);
        }
    }
}

/* Before Go 1.20, a lock and a WaitGroup have the same reason. */
static enum goroutine_wait wait_of(const struct goroutine_group *group)
{
    const char *reason = group->wait_reason;
    if (!reason)
        return AWAITS_OUTSIDE;
    if (starts_with(reason, "chan send") || strstr(reason, "nil chan"))
        return AWAITS_RECEIVER;
    if (starts_with(reason, "select"))
        return AWAITS_SELECT;
    if (!starts_with(reason, "chan ") && !starts_with(reason, "sync.") &&
        !starts_with(reason, "semacquire"))
        return AWAITS_OUTSIDE;
    array_each (frame, &group->stack.frames)
        if (starts_with(frame->location->function ?: "", "sync.(*Mutex).") ||
            starts_with(frame->location->function ?: "", "sync.(*RWMutex)."))
            return AWAITS_LOCK;
    return AWAITS_EVENT;
}

static bool is_waiting(const struct g_record *g)
{
    return g->status == G_WAITING || g->status == G_LEAKED;
}

static struct goroutine_group *make_group(struct lister *lister, const struct g_record *g,
                                          const struct stack *stack, size_t thread)
{
    struct program *program = lister->program;
    struct goroutine_group *group = arena_new(&program->arena, struct goroutine_group);
    const struct span reason = allgs_wait_reason(&lister->allgs, g->wait_reason);
    group->state = state_names[g->status] ?: "unknown";
    if (is_waiting(g) && reason.size)
        group->wait_reason = arena_printable(&program->arena, reason);
    group->is_busy = !is_waiting(g) && g->status != G_SYSCALL;
    group->stack.number = (uint32_t)thread;
    add_frames(program, stack, group);
    group->wait = wait_of(group);
    /* The runtime also starts main, finalizers and iterators, which run the program's code. */
    const struct go_code *start = go_code_at(program, g->start_pc);
    const bool is_main = go_code_is(start, "runtime.main");
    group->is_runtime =
        start && starts_with(start->function.name ?: "", "runtime.") && !is_main && !group->place;
    if (!is_main && go_code_at(program, g->creator_pc)) {
        const struct pc_info *info = pc_info_at(program, g->creator_pc, true);
        group->creator = info->level_count ? &info->levels[0].location : NULL;
    }
    array_push(&lister->groups, group);
    return group;
}

static void add_goroutine(struct lister *lister, const struct g_record *g, struct arena *registers)
{
    const size_t thread = thread_of(lister, g);
    const struct stack *stack = thread ? &program_stack(lister->program, thread - 1)->physical
                                       : unwind(lister, g, registers);
    uint64_t key = hash_mix(hash_mix(g->status, g->creator_pc), g->start_pc);
    key = hash_mix(hash_mix(hash_mix(key, is_waiting(g) ? g->wait_reason : 0), thread), stack->end);
    key = hash_mix(key, stack->end == STACK_END_UNREADABLE ? stack->unreadable_address : 0);
    array_each (frame, &stack->frames)
        key = hash_mix(key, frame->pc);
    struct goroutine_group *group = map_get(&lister->groups_by_key, key).pointer;
    if (!group) {
        group = make_group(lister, g, stack, thread);
        map_put_pointer(&lister->groups_by_key, key, group);
    }
    group->ids.count++;
    array_push(&lister->all, (struct goroutine){g->id, g->address, group});
}

/* Returns how many could not be read. */
static uint64_t add_goroutines(struct lister *lister)
{
    enum { REGISTERS_KEPT = 32 << 10 };
    struct process *process = &lister->program->process;
    struct arena registers = {0};
    uint64_t read = 0, address;
    for (uint64_t i = 0;
         i < lister->allgs.count && !program_is_cancelled(lister->program) &&
         process_read_word(process, lister->allgs.items + i * process->arch->word_size, &address);
         i++) {
        struct g_record g;
        if (!allgs_read(&lister->allgs, address, &g))
            continue;
        read++;
        if (g_is_alive(&g))
            add_goroutine(lister, &g, &registers);
        if (registers.total > REGISTERS_KEPT)
            arena_deinit(&registers);
    }
    arena_deinit(&registers);
    return lister->allgs.count - read;
}

static int compare_groups(const void *a, const void *b)
{
    const struct goroutine_group *first = *(struct goroutine_group *const *)a,
                                 *second = *(struct goroutine_group *const *)b;
    return compare_u64(second->ids.count, first->ids.count)
               ?: compare_u64(first->ids.items[0], second->ids.items[0]);
}

static void finish(struct lister *lister, struct goroutine_list *out)
{
    struct arena *arena = &lister->program->arena;
    if (!lister->all.count)
        return;
    array_sort_by_key(&lister->all);
    array_each (each, &lister->groups) {
        (*each)->ids.items = arena_allocate(arena, (*each)->ids.count * sizeof(uint64_t));
        (*each)->ids.count = 0;
    }
    array_each (goroutine, &lister->all) {
        struct goroutine_group *group = (struct goroutine_group *)goroutine->group;
        group->ids.items[group->ids.count++] = goroutine->id;
    }
    array_sort(&lister->groups, compare_groups);
    out->all.count = lister->all.count;
    out->all.items = arena_copy(arena, lister->all.items, out->all.count * sizeof *out->all.items);
    out->groups.count = lister->groups.count;
    out->groups.items = arena_copy(arena, lister->groups.items, out->groups.count * sizeof(void *));
}

/* Only among the modules that a stack has led into. */
static bool find_list(struct program *program, struct allgs *out)
{
    array_each (module, &program->process.modules)
        if ((*module)->binary && go_module_of(program, *module) &&
            allgs_find(program, *module, out))
            return true;
    return false;
}

const struct goroutine_list *go_goroutines(struct program *program, uint64_t most)
{
    if (!go_was_seen(program) || !program_gives(program, GIVES_MEMORY | GIVES_UNWINDING) ||
        program->options.unwind != UNWIND_AUTO)
        return NULL;
    struct go_state *state = go_state_of(program);
    if (state->goroutines && state->goroutines_snapshot == program->snapshot_count)
        return state->goroutines;
    program->wants_goroutines = true;
    struct lister lister = {.program = program};
    struct goroutine_list *list = arena_new(&program->arena, struct goroutine_list);
    if (!find_list(program, &lister.allgs)) {
        list->omission = "Go's list of goroutines could not be read";
    } else if (lister.allgs.count > most) {
        return NULL;
    } else {
        note_threads(&lister);
        const uint64_t unread = add_goroutines(&lister);
        if (unread)
            list->omission =
                arena_format(&program->arena, "%ju of %ju goroutines could not be read", unread,
                             lister.allgs.count);
        if (!unread || !program->target->is_slim)
            finish(&lister, list);
    }
    if (list->omission && program->target->is_slim)
        list->omission = "this slim core does not have the goroutines";
    array_deinit(&lister.thread_sps);
    array_deinit(&lister.all);
    array_deinit(&lister.groups);
    array_deinit(&lister.stack.frames);
    map_deinit(&lister.groups_by_key);
    state->goroutines = list;
    state->goroutines_snapshot = program->snapshot_count;
    return list;
}

bool go_goroutine_state(struct program *program, uint64_t g, struct frame_state *out)
{
    struct allgs allgs;
    struct g_record record;
    return find_list(program, &allgs) && allgs_read(&allgs, g, &record) &&
           saved_state(program, &record, out);
}
