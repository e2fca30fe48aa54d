/* Where a coroutine's frame has its promise, its index and its link, by the types in DWARF. */
#include "cmd/engine/runtime/coroutine/coroutine.h"
#include "cmd/engine/value/value.h"

enum { MOST_PROMISE_DEPTH = 8, MOST_PROMISE_MEMBERS = 4096, CACHE_TAG = 0xc020 };

/* The symbol that starts at an address, up to a suffix. Empty if there is no such symbol. */
static struct span stem_at(struct program *program, uint64_t address, const char *suffix)
{
    struct module *module = process_module_at(&program->process, address);
    struct binary *binary = module ? module_binary(&program->process, module) : NULL;
    struct symbol symbol;
    if (!binary || !symbols_at(binary_symbols(binary), address - module->bias, &symbol) ||
        symbol.address != address - module->bias)
        return (struct span){0};
    const char *end = strstr(symbol.name, suffix);
    return span_slice(span_of_string(symbol.name), 0, end ? (uint64_t)(end - symbol.name) : 0);
}

/* A variable in the function's own scope. */
static bool find_variable(const struct pc_info *detailed, const char *name, struct variable *out)
{
    if (!detailed->has_record)
        return false;
    struct cursor in = cursor_over(record_scope(&detailed->record).variables);
    while (cursor_left(&in) && scope_next_variable(&detailed->record, &in, out))
        if (out->name && strcmp(out->name, name) == 0)
            return true;
    return false;
}

/* NULL if there is no such variable. */
static const struct type *variable_type(struct program *program, const struct pc_info *info,
                                        const char *name)
{
    const struct pc_info *detailed = pc_info_in_detail(program, info);
    struct variable variable;
    if (!find_variable(detailed, name, &variable))
        return NULL;
    return type_from(type_source_of(program, detailed->module, detailed->index), variable.type);
}

/* gcc's frame_ptr lies in the slot, and clang's __promise is reached through it. */
static void find_slot(struct program *program, struct coroutine_function *out)
{
    const struct pc_info *detailed = pc_info_in_detail(program, out->resume);
    struct variable variable;
    operation_array location = {0};
    if (find_variable(detailed, out->is_gcc ? "frame_ptr" : "__promise", &variable) &&
        expression_unpack(
            record_location_at(&detailed->record, variable.location, detailed->address),
            &location) &&
        location.count && location.items[0].code == DW_OP_fbreg &&
        (out->is_gcc ? location.count == 1
                     : location.count > 1 && location.items[1].code == DW_OP_deref_type))
        out->slot = location.items[0];
    array_deinit(&location);
}

static const struct member *field_named(const struct type *type, const char *name)
{
    if (!type)
        return NULL;
    array_each (member, type_members(type))
        if (member->kind == MEMBER_FIELD && member->name && strcmp(member->name, name) == 0)
            return member;
    return NULL;
}

static uint64_t offset_of(const struct member *member)
{
    return (uint64_t)member->number / 8;
}

/* A promise may also hold its own handle, a child's, or the next in a queue. Only a name tells. */
static bool names_awaiter(const char *name)
{
    static const char *const words[] = {"continuation", "waiter", "awaiting", "caller",
                                        "precursor"};
    for (size_t i = 0; name && i < COUNT_OF(words); i++)
        if (strcasestr(name, words[i]))
            return !strcasestr(name, "next") && !strcasestr(name, "prev");
    return false;
}

struct link_search {
    struct coroutine_function *function;
    size_t found, members_seen;
};

static void find_links(struct link_search *search, const struct type *type, uint64_t offset,
                       int depth)
{
    array_each (member, type_members(type)) {
        if (++search->members_seen > MOST_PROMISE_MEMBERS)
            return;
        const uint64_t at = offset + offset_of(member);
        if (member->kind == MEMBER_BASE && depth < MOST_PROMISE_DEPTH)
            find_links(search, member->type, at, depth + 1);
        if (member->kind != MEMBER_FIELD || !names_awaiter(member->name))
            continue;
        const struct type *link = type_strip(member->type);
        const bool is_pointer = link->kind == TYPE_POINTER && type_is_aggregate(link->target);
        if (!is_pointer && !type_is_coroutine_handle(link))
            continue;
        search->found++;
        search->function->link_offset = at;
        search->function->links_to_promise = is_pointer;
    }
}

bool type_is_coroutine_handle(const struct type *type)
{
    type = type_strip(type);
    const char *name = type->name ?: "", *found = strstr(name, "coroutine_handle<");
    return found && type->kind == TYPE_STRUCTURE && type_is_of_standard_library(type) &&
           strchr(name, '<') > found;
}

/* Returns the promise's type, or NULL. */
static const struct type *read_frame_type(struct program *program, struct coroutine_function *out)
{
    const struct arch *arch = program->process.arch;
    const struct member *index;
    const struct type *promise;
    if (out->is_gcc) {
        const struct type *pointer = variable_type(program, out->resume, "frame_ptr");
        const struct type *frame = pointer ? type_strip(pointer)->target : NULL;
        const struct member *field = field_named(frame, "_Coro_promise");
        index = field_named(frame, "_Coro_resume_index");
        promise = field ? field->type : NULL;
        out->promise_offset = field ? offset_of(field) : 0;
    } else {
        /* With optimization, clang describes the promise but not the frame. */
        index = field_named(variable_type(program, out->resume, "__coro_frame"), "__coro_index");
        promise = variable_type(program, out->resume, "__promise");
        const uint64_t alignment = promise ? type_alignment(arch, promise) : 0;
        out->promise_offset = MAX(UINT64_C(2) * arch->word_size, alignment);
    }
    if (index && type_size(index->type) <= sizeof(uint32_t)) {
        out->index_offset = offset_of(index);
        out->index_size = type_size(index->type);
    }
    return promise;
}

static void read_function(struct program *program, uint64_t entry, struct coroutine_function *out)
{
    out->stem = stem_at(program, entry, ".actor");
    out->is_gcc = out->stem.size;
    if (!out->is_gcc)
        out->stem = stem_at(program, entry, ".resume");
    const struct pc_info *info = out->stem.size ? pc_info_at(program, entry, false) : NULL;
    if (!info || !info->has_record || info->entry != entry || !outermost_location(info)->function ||
        outermost_location(info)->is_one_of_several)
        return;
    out->resume = info;
    const struct type *promise = read_frame_type(program, out);
    struct link_search search = {.function = out};
    if (promise)
        find_links(&search, promise, out->promise_offset, 0);
    if (search.found != 1)
        out->link_offset = 0;
    find_slot(program, out);
    read_resume_code(program, out);
}

const struct coroutine_function *coroutine_function_at(struct program *program, uint64_t entry)
{
    const uint64_t key = hash_mix(hash_mix(0, entry), CACHE_TAG);
    struct coroutine_function *function = map_get(&program->pc_infos, key).pointer;
    if (!function) {
        function = arena_new(&program->arena, struct coroutine_function);
        read_function(program, entry, function);
        map_put_pointer(&program->pc_infos, key, function);
    }
    return function->resume ? function : NULL;
}

bool coroutine_open(struct program *program, uint64_t handle, struct coroutine *out)
{
    const size_t word = program->process.arch->word_size;
    uint64_t resume, destroy;
    if (!process_read_uint(&program->process, handle, word, &resume) ||
        !process_read_uint(&program->process, handle + word, word, &destroy))
        return false;
    *out = (struct coroutine){handle, coroutine_function_at(program, resume)};
    /* clang's "cleanup" destroys a frame that lies inside its caller's. */
    return out->function &&
           (span_equal(out->function->stem, stem_at(program, destroy, ".destroy")) ||
            span_equal(out->function->stem, stem_at(program, destroy, ".cleanup")));
}
