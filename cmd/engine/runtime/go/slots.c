#include "cmd/engine/runtime/go/slots.h"

#include "core/arch/code.h"

struct go_instruction {
    uint64_t address;
    struct stack_access access; /* counted from the CFA */
    size_t target;              /* the index that it may jump to; SIZE_MAX if none */
    bool goes_on, is_switch;
    bool is_orphan; /* only a jump table can lead to it */
};

struct go_body {
    struct go_instruction *items;
    size_t count;
    size_t entry_count; /* of the prologue and the spills that follow it at once */
};

static bool never_returns(const struct go_code *callee)
{
    static const char *const prefixes[] = {"runtime.panic", "runtime.goPanic", "runtime.gopanic",
                                           "runtime.throw", "runtime.fatal"};
    for (size_t i = 0; callee && i < COUNT_OF(prefixes); i++)
        if (starts_with(callee->function.name, prefixes[i]))
            return true;
    return false;
}

static uint64_t frame_size_at(const struct go_code *code, uint64_t address)
{
    uint64_t size;
    pclntab_frame_size(&code->module->table, &code->function, address - code->module->text, &size);
    return size;
}

static struct go_instruction read_instruction(struct program *program, const struct go_code *code,
                                              struct span bytes, const instruction_array *all,
                                              const struct instruction *one)
{
    const struct arch *arch = program->process.arch;
    bytes = span_slice(bytes, one->address - code->entry, UINT64_MAX);
    const struct flow flow = arch->run_instruction(bytes, &(struct prologue){0});
    struct go_instruction out = {one->address, arch->go.read_access(bytes), SIZE_MAX,
                                 .goes_on = flow.kind == FLOW_ON || flow.kind == FLOW_BRANCH,
                                 .is_switch = flow.kind == FLOW_JUMP_INDIRECT};
    if (out.access.offset < 0) /* the check for room on the stack */
        out.access.kind = ACCESS_NONE;
    if (out.access.kind != ACCESS_NONE)
        out.access.offset -= (int64_t)(frame_size_at(code, one->address) +
                                       (calls_push_return_address(arch) ? arch->word_size : 0));
    if (one->is_call)
        out.goes_on = !never_returns(go_code_at(program, one->target));
    else if (one->target - code->entry < array_last(all)->end - code->entry)
        out.target = array_count_up_to(all, one->target) - 1;
    return out;
}

static void mark_orphans(struct go_body *body)
{
    for (size_t i = 1; i < body->count; i++)
        body->items[i].is_orphan = !body->items[i - 1].goes_on;
    array_each (instruction, body)
        if (instruction->target != SIZE_MAX)
            body->items[instruction->target].is_orphan = false;
}

/* Until the frame has its size, only the stack is checked. */
static size_t count_entry(const struct go_code *code, const struct go_body *body)
{
    size_t i = 0;
    while (i < body->count && frame_size_at(code, body->items[i].address) < code->frame_size)
        i++;
    while (i < body->count && body->items[i].access.keeps_arguments)
        i++;
    return i;
}

/* Empty if it cannot be decoded. */
static struct go_body read_body(struct program *program, const struct go_code *code)
{
    struct module *module = process_module_at(&program->process, code->entry);
    const struct binary *binary = module ? module_binary(&program->process, module) : NULL;
    const struct span bytes =
        binary ? span_slice(elf_bytes_at(binary->elf, code->entry - module->bias), 0,
                            code->function.code.end - code->function.code.start)
               : (struct span){0};
    instruction_array all = {0};
    struct go_body body = {0};
    if (code_list_instructions(program->process.arch, bytes, code->entry, &all)) {
        body.items = arena_allocate(&program->arena, all.count * sizeof *body.items);
        array_each (one, &all)
            body.items[body.count++] = read_instruction(program, code, bytes, &all, one);
    }
    array_deinit(&all);
    mark_orphans(&body);
    body.entry_count = count_entry(code, &body);
    return body;
}

static const struct go_body *body_of(struct program *program, const struct go_code *code)
{
    struct map *bodies = &go_state_of(program)->bodies;
    const uint64_t key = hash_mix(hash_mix(0, code->entry), code->frame_size);
    struct go_body *body = map_get(bodies, key).pointer;
    if (!body) {
        body = arena_new(&program->arena, struct go_body);
        *body = read_body(program, code);
        map_put_pointer(bodies, key, body);
    }
    return body;
}

static bool touches(const struct go_instruction *instruction, enum access_kind kind, int64_t slot)
{
    const struct stack_access *access = &instruction->access;
    return access->kind == kind && (slot == access->offset || slot == access->offset + access->gap);
}

/* Marks every instruction that runs from `start` on, up to and with a write of the slot. */
static void spread(const struct go_body *body, size_t start, int64_t slot, bool *reached)
{
    u64_array pending = {0};
    bool met_switch = false;
    memset(reached, 0, body->count * sizeof *reached);
    array_push(&pending, start);
    while (pending.count) {
        const uint64_t index = pending.items[--pending.count];
        if (index >= body->count || reached[index])
            continue;
        reached[index] = true;
        const struct go_instruction *instruction = &body->items[index];
        if (instruction->goes_on && !touches(instruction, ACCESS_WRITE, slot))
            array_push(&pending, index + 1);
        array_push(&pending, instruction->target);
        for (size_t i = 0; instruction->is_switch && !met_switch && i < body->count; i++)
            if (body->items[i].is_orphan)
                array_push(&pending, i);
        met_switch |= instruction->is_switch;
    }
    array_deinit(&pending);
}

bool go_slot_use(struct program *program, const struct go_code *code, int64_t offset,
                 struct go_slot_use *out)
{
    *out = (struct go_slot_use){0};
    const struct go_body *body =
        program->process.arch->go.read_access ? body_of(program, code) : NULL;
    if (!body || !body->count)
        return false;
    const size_t here = array_count_up_to(body, code->module->text + code->pc) - 1;
    if (here >= body->count) /* the addresses wrap around */
        return false;
    AUTO_FREE bool *reached = allocate_zeroed(body->count, sizeof *reached);
    spread(body, here, offset, reached);
    for (size_t i = 0; i < body->count; i++) {
        out->is_read_later |= reached[i] && touches(&body->items[i], ACCESS_READ, offset);
        out->is_addressed |= touches(&body->items[i], ACCESS_ADDRESS, offset);
    }
    spread(body, 0, offset, reached);
    out->may_be_unwritten = reached[here];
    for (size_t i = 0; i < body->count; i++) {
        if (!touches(&body->items[i], ACCESS_WRITE, offset))
            continue;
        spread(body, i + 1, offset, reached);
        if (reached[here])
            array_push(&out->stores,
                       (struct go_store){body->items[i].address, i < body->entry_count});
    }
    return true;
}
