#include "cmd/engine/cause/linked.h"

#include <ctype.h>

/* The C library is linked last, so in a static program it lies from its start-up code onwards. What
 * the linker moves to the front, such as cold code, is known by its reserved names. */
static bool is_linked_libc(const struct frame *frame, struct symbols *symbols)
{
    const char *function = frame->location->function;
    /* A stored report has no auxiliary vector, so every program seems static. */
    if (!function || target_auxiliary(frame->stack->program->target, AT_BASE) ||
        elf_soname(frame->info->module->binary->elf))
        return false;
    struct symbol start, main;
    return function[0] == '_' ||
           (symbols_named(symbols, "__libc_start_main", &start) &&
            symbols_named(symbols, "main", &main) && main.address < start.address &&
            frame->info->address >= start.address);
}

/* A function by which instrumented code enters a sanitizer. An interceptor also has the name of the
 * function that it stands in for. */
static bool is_sanitizer_entry(const struct pc_info *info, struct symbols *symbols)
{
    static const char *const starts[] = {"__asan_",  "__hwasan_",      "__msan_",        "__tsan_",
                                         "__ubsan_", "__interceptor_", "___interceptor_"};
    symbol_array aliases = {0};
    bool is_entry = false;
    if (info->entry)
        symbols_starting_at(symbols, info->entry - info->module->bias, &aliases);
    array_each (alias, &aliases)
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            is_entry |= starts_with(alias->name, starts[i]) && !strstr(alias->name, "thread_start");
    array_deinit(&aliases);
    return is_entry;
}

/* Its local functions have plain names or none, but are only ever reached from an entry. */
static bool is_linked_sanitizer(const struct frame *frame, struct symbols *symbols)
{
    enum { DEEPEST_CALL = 8 };
    struct program *program = frame->stack->program;
    const struct stack *stack = &frame->stack->physical;
    struct symbol mark;
    if (frame->info->module != program->process.executable ||
        !symbols_named(symbols, "__sanitizer_set_report_path", &mark))
        return false;
    const size_t end = MIN(frame->physical + DEEPEST_CALL, stack->frames.count);
    for (size_t i = frame->physical; i < end; i++) {
        const struct machine_frame *machine = &stack->frames.items[i];
        const struct pc_info *info = pc_info_at(program, machine->pc, !machine->was_running);
        if (info->module != frame->info->module || info->levels[0].location.file)
            return false;
        if (is_sanitizer_entry(info, symbols))
            return true;
    }
    return false;
}

/* The C library links its entry point into every program. It is seen once main has returned. */
static bool is_start_up_code(const struct frame *frame)
{
    return frame->level && strcmp(frame->location->function ?: "", "_start") == 0 &&
           frame->stack->program->process.executable == frame->info->module;
}

bool is_linked_runtime(const struct frame *frame)
{
    struct binary *binary = frame->info->module->binary;
    /* Only its reserved name shows that such a frame is the C library's. */
    if (module_is_unknown(frame->info->module))
        return starts_with(frame->location->function ?: "", "__") ||
               starts_with(frame->location->function ?: "", "_IO_") ||
               starts_with(frame->location->function ?: "", "_dl_");
    return binary && !frame->location->file &&
           (is_start_up_code(frame) || is_linked_libc(frame, binary_symbols(binary)) ||
            is_linked_sanitizer(frame, binary_symbols(binary)));
}

static struct span first_name_of(const char *path)
{
    size_t length = 0;
    while (isalnum((unsigned char)path[length]) || path[length] == '_')
        length++;
    return (struct span){(const uint8_t *)path, starts_with(path + length, "::") ? length : 0};
}

/* The crate of a Rust symbol, as in `serde::de::f`, `<serde::T as U>::f` or `<u8 as serde::U>::f`;
 * else empty. A C++ symbol comes with its parameters. */
static struct span crate_of(const char *function)
{
    if (!function || (*function != '<' && strchr(function, '(')))
        return (struct span){0};
    const struct span crate = first_name_of(function + strspn(function, "<&"));
    const char *trait = *function == '<' ? strstr(function, " as ") : NULL;
    return crate.size || !trait ? crate : first_name_of(trait + strlen(" as "));
}

bool is_rust_library_symbol(const struct source_location *location)
{
    const struct span crate = crate_of(location->function);
    return !location->file && (span_equal(crate, span_of_string("core")) ||
                               span_equal(crate, span_of_string("alloc")));
}

/* Whether the text starts with the crate's name. Its package may have '-' for '_'. */
static bool spells(struct span text, struct span crate)
{
    if (text.size < crate.size)
        return false;
    for (size_t i = 0; i < crate.size; i++)
        if (text.data[i] != crate.data[i] && !(text.data[i] == '-' && crate.data[i] == '_'))
            return false;
    return true;
}

bool is_main_crate(const struct frame *frame)
{
    const struct module *executable = frame->stack->program->process.executable;
    const struct span crate = crate_of(frame->location->function);
    const struct span name = span_of_string(executable ? path_basename(executable->path) : "");
    return crate.size && name.size == crate.size && spells(name, crate);
}

/* A crate that can panic has its files' paths among the constants. Those of a published one are as
 * in .../NAME-1.2.3/src/lib.rs, and those of a workspace's members are relative. */
static bool has_published_path(struct span constants, struct span crate)
{
    enum { LONGEST_FOLDER = 100 };
    const uint8_t *found;
    while (constants.size &&
           (found = memmem(constants.data, constants.size, "/src/", strlen("/src/")))) {
        const size_t end = (size_t)(found - constants.data);
        const size_t reach = MIN(end, LONGEST_FOLDER);
        const uint8_t *slash = memrchr(found - reach, '/', reach);
        struct cursor in = cursor_at(constants, slash ? (size_t)(slash - constants.data) + 1 : end);
        if (spells(cursor_bytes(&in, crate.size), crate) && cursor_u8(&in) == '-' &&
            isdigit(cursor_u8(&in)))
            return true;
        constants = span_slice(constants, end + strlen("/src"), UINT64_MAX);
    }
    return false;
}

bool is_fetched_crate(const struct frame *frame)
{
    const struct binary *binary = frame->info->module->binary;
    const struct span crate = crate_of(frame->location->function);
    if (!binary || !crate.size)
        return false;
    /* The crashes of one program would each search its constants. */
    struct map *known = &frame->stack->program->session->roles;
    const uint64_t key = hash_mix(hash_bytes(crate), (uintptr_t)binary);
    if (!map_get(known, key).number)
        map_put_number(
            known, key,
            1 + has_published_path(section_all(elf_section(binary->elf, ".rodata")), crate));
    return map_get(known, key).number > 1;
}
