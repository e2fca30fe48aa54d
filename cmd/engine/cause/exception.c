/* An uncaught C++ exception, as the Itanium ABI lays it out for libstdc++ and libc++abi. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/analysis.h"
#include "core/elf/demangle.h"
#include "core/process/linking.h"

enum { LARGEST_TLS_BLOCK = 64 << 10, MOST_BASES = 256, UNWIND_HEADER_SIZE = 32 };

/* "GNUCC++" and "CLNGC++". The low byte is 1 for a dependent exception, which only refers to
 * another, as after rethrow_exception. */
enum { IS_DEPENDENT = 1 };
static const uint64_t gnu_class = 0x474e5543432b2b00, llvm_class = 0x434c4e47432b2b00;

struct thrown {
    uint64_t object, type;
};

/* From the start of a __cxa_exception to its last member, the _Unwind_Exception; the thrown object
 * follows that. libstdc++: unwind-cxx.h. */
static uint64_t gnu_unwind_offset(uint8_t word_size)
{
    return word_size == 8 ? 80 : 48;
}

/* libc++abi (cxa_exception.h) adds a word for the reference count, or for a dependent exception's
 * pointer. With 64 bits it is the second of two that come first; with 32 it follows the rest. */
enum { LLVM_64_EXTRA_SIZE = 16, LLVM_64_PRIMARY_WORD = 1, LLVM_32_PRIMARY_WORD = 11 };

/* `primary_word` is where a dependent exception points at the thrown object. */
static bool read_layout(struct crash_analysis *analysis, uint64_t header, uint64_t unwind_offset,
                        uint64_t wanted_class, int64_t primary_word, struct thrown *out)
{
    uint64_t class;
    if (!process_read_uint(analysis->process, header + unwind_offset, 8, &class) ||
        (class & ~(uint64_t)IS_DEPENDENT) != wanted_class)
        return false;
    out->object = class & IS_DEPENDENT ? word_at(analysis, header, primary_word)
                                       : header + unwind_offset + UNWIND_HEADER_SIZE;
    const uint64_t type_field =
        out->object - UNWIND_HEADER_SIZE - gnu_unwind_offset(analysis->process->arch->word_size);
    out->type = word_at(analysis, type_field, 0);
    return out->type;
}

/* With the EHABI, the header ends in a _Unwind_Control_Block (gcc's unwind-arm-common.h), whose
 * class is an array of characters. */
static bool read_arm_exception(struct crash_analysis *analysis, uint64_t header, struct thrown *out)
{
    enum { BLOCK_OFFSET = 32, HEADER_SIZE = BLOCK_OFFSET + 88 };
    uint64_t class;
    if (!process_read_uint(analysis->process, header + BLOCK_OFFSET, 8, &class) ||
        (__builtin_bswap64(class) & ~(uint64_t)IS_DEPENDENT) != gnu_class)
        return false;
    out->object = __builtin_bswap64(class) & IS_DEPENDENT ? word_at(analysis, header, 0)
                                                          : header + HEADER_SIZE;
    out->type = word_at(analysis, out->object - HEADER_SIZE, 0);
    return out->type;
}

static bool read_exception(struct crash_analysis *analysis, uint64_t header, struct thrown *out)
{
    if (analysis->process->arch->has_arm_exceptions)
        return read_arm_exception(analysis, header, out);
    const uint8_t word_size = analysis->process->arch->word_size;
    const uint64_t offset = gnu_unwind_offset(word_size);
    return read_layout(analysis, header, offset, gnu_class, 0, out) ||
           (word_size == 8
                ? read_layout(analysis, header, offset + LLVM_64_EXTRA_SIZE, llvm_class,
                              LLVM_64_PRIMARY_WORD, out)
                : read_layout(analysis, header, offset, llvm_class, LLVM_32_PRIMARY_WORD, out));
}

static uint64_t tls_size(const struct module *module)
{
    const struct segment *tls = module ? segments_find(&module->segments, PT_TLS) : NULL;
    return tls ? MIN(tls->memory_size, LARGEST_TLS_BLOCK) : 0;
}

/* The runtime's thread-local block points at the exception in hand. Nothing in the core says which
 * block of the thread's vector that is, so each is tried. */
static bool find_current_exception(struct crash_analysis *analysis, const struct module *runtime,
                                   struct thrown *out)
{
    struct process *process = analysis->process;
    const int64_t words = (int64_t)(tls_size(runtime) / process->arch->word_size);
    u64_array blocks = {0};
    process_thread_local_blocks(process, analysis->crashed.stack->thread, &blocks);
    bool found = false;
    array_each (block, &blocks)
        for (int64_t i = 0; !found && i < words; i++)
            found = read_exception(analysis, word_at(analysis, *block, i), out);
    array_deinit(&blocks);
    return found;
}

/* The mangled name of a std::type_info. */
static const char *type_name(struct crash_analysis *analysis, uint64_t type)
{
    AUTO_BUFFER name = {0};
    if (!process_read_string(analysis->process, word_at(analysis, type, 1), MAX_MANGLED_SIZE,
                             &name))
        return "";
    const char *text = arena_text(&analysis->program->arena, buffer_span(&name));
    return text + (*text == '*');
}

static uint64_t base_address(struct crash_analysis *analysis, uint64_t object,
                             uint64_t offset_and_flags)
{
    enum { IS_VIRTUAL = 1, OFFSET_SHIFT = 8 };
    const uint64_t offset =
        (uint64_t)(sign_extend(offset_and_flags, analysis->process->arch->word_size) >>
                   OFFSET_SHIFT);
    return object + (offset_and_flags & IS_VIRTUAL
                         ? word_at(analysis, word_at(analysis, object, 0) + offset, 0)
                         : offset);
}

/* The address of the object's std::exception, or 0. The layouts are those of the Itanium
 * ABI, 2.9.5: after a vtable pointer and a name, __si_class_type_info has its one base;
 * __vmi_class_type_info has 32 bits of flags, a 32-bit count, and a type and an offset for each
 * base. */
static uint64_t find_standard_base(struct crash_analysis *analysis, struct thrown thrown)
{
    const uint8_t word = analysis->process->arch->word_size;
    struct thrown parts[MOST_BASES] = {thrown};
    for (size_t next = 0, count = 1; next < count; next++) {
        const struct thrown part = parts[next];
        if (strcmp(type_name(analysis, part.type), "St9exception") == 0)
            return part.object;
        const char *shape =
            type_name(analysis, word_at(analysis, word_at(analysis, part.type, 0), -1));
        uint64_t bases = 0;
        if (strstr(shape, "__si_class") && count < MOST_BASES)
            parts[count++] = (struct thrown){part.object, word_at(analysis, part.type, 2)};
        else if (strstr(shape, "__vmi_class"))
            process_read_uint(analysis->process, part.type + 2 * word + 4, 4, &bases);
        for (int64_t i = 0; i < (int64_t)bases && count < MOST_BASES; i++)
            parts[count++] = (struct thrown){
                base_address(analysis, part.object, word_at(analysis, part.type + 8, 3 + 2 * i)),
                word_at(analysis, part.type + 8, 2 + 2 * i)};
    }
    return 0;
}

static bool is_c_str(void *analysis, uint64_t function)
{
    AUTO_BUFFER name = {0};
    append_data_name(analysis, function, &name);
    return span_starts_with(buffer_span(&name), "std::__cxx11::basic_string<char") &&
           strstr(buffer_text(&name), ">::c_str()");
}

static uint64_t read_word(void *analysis, uint64_t address)
{
    return word_at(analysis, address, 0);
}

static uint64_t call_string_getter(struct crash_analysis *analysis, uint64_t function,
                                   uint64_t object)
{
    const struct arch *arch = analysis->process->arch;
    uint8_t code[LONGEST_GETTER];
    if (!arch->run_getter ||
        process_read(analysis->process, function, code, sizeof code) != READ_OK)
        return 0;
    return arch->run_getter((struct span){code, sizeof code}, function, object,
                            &(struct getter_host){analysis, read_word, is_c_str});
}

/* Where the value's text is; 0 if it has none, or if only running the program would tell. */
static uint64_t find_text(struct crash_analysis *analysis, struct thrown thrown, const char *name)
{
    enum { WHAT_SLOT = 2 };
    if (strcmp(name, "PKc") == 0 ||
        span_starts_with(span_of_string(name), "NSt7__cxx1112basic_stringIc"))
        return word_at(analysis, thrown.object, 0);
    const uint64_t base = find_standard_base(analysis, thrown);
    if (!base)
        return 0;
    const uint64_t what = without_thumb_bit(
        analysis->process->arch, word_at(analysis, word_at(analysis, base, 0), WHAT_SLOT));
    AUTO_BUFFER method = {0};
    append_data_name(analysis, what, &method);
    if (span_starts_with(buffer_span(&method), "std::runtime_error::what") ||
        span_starts_with(buffer_span(&method), "std::logic_error::what"))
        return word_at(analysis, base, 1);
    return call_string_getter(analysis, what, base);
}

static void append_thrown(struct crash_analysis *analysis, struct thrown thrown)
{
    static const char prefix[] = "typeinfo name for ";
    const char *name = type_name(analysis, thrown.type);
    AUTO_BUFFER readable = {0};
    demangle(arena_format(&analysis->program->arena, "_ZTS%s", name), NAME_IN_FULL, &readable);
    if (!span_starts_with(buffer_span(&readable), prefix))
        return;
    buffer_format(&analysis->text, " %s", buffer_text(&readable) + strlen(prefix));
    buffer_string(&analysis->identity, name);

    uint64_t number;
    if (strcmp(name, "i") == 0 && !analysis->hides_numbers &&
        process_read_uint(analysis->process, thrown.object, 4, &number))
        buffer_format(&analysis->text, ": %" PRId32, (int32_t)number);
    append_program_text(analysis, find_text(analysis, thrown, name), UINT64_MAX);
}

bool explain_exception(struct crash_analysis *analysis)
{
    struct trail *trail = &analysis->crashed;
    const struct frame *thrower = trail_find(
        trail, (const char *[]){"__cxa_throw", "__cxxabiv1::__cxa_throw", "__cxa_rethrow",
                                "__cxxabiv1::__cxa_rethrow", "std::rethrow_exception",
                                "__gxx_personality_", "__cxxabiv1::__gxx_personality_",
                                "__cxa_call_", "__clang_call_terminate", NULL});
    const struct frame *terminate =
        trail_find(trail, (const char *[]){"std::terminate", "__cxxabiv1::__terminate", NULL})
            ?: thrower;
    if (!terminate || analysis->signal.number != SIGABRT)
        return false;
    trail->first = (size_t)(terminate - trail->frames.items);
    struct thrown thrown;
    const bool is_found = find_current_exception(analysis, terminate->info->module, &thrown);
    /* A throw further down the stack has nothing to do with this call. */
    const struct frame *own = trail_next_own(analysis, trail, NULL);
    const struct frame *pure = trail_find(
        trail, (const char *[]){"__cxa_pure_virtual", "__cxxabiv1::__cxa_pure_virtual", NULL});
    if (thrower && (!own || thrower < own))
        conclude(analysis, CAUSE_EXCEPTION, "uncaught exception");
    else
        conclude(analysis, CAUSE_TERMINATE, "%s was called%s",
                 pure && (!own || pure < own) ? "a pure virtual method" : "std::terminate",
                 is_found ? " while handling" : "");
    if (is_found)
        append_thrown(analysis, thrown);
    return true;
}
