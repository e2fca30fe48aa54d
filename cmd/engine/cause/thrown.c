#include "cmd/engine/cause/thrown.h"

#include <inttypes.h>

#include "core/elf/demangle.h"
#include "core/process/linking.h"

enum { LARGEST_TLS_BLOCK = 64 << 10, MOST_BASES = 256, UNWIND_HEADER_SIZE = 32 };

/* "GNUCC++" and "CLNGC++". The low byte is 1 for a dependent exception, which only refers to
 * another, as after rethrow_exception. */
enum { IS_DEPENDENT = 1 };
static const uint64_t gnu_class = 0x474e5543432b2b00, llvm_class = 0x434c4e47432b2b00;

/* From the start of a __cxa_exception to its last member, the _Unwind_Exception; the thrown object
 * follows that. libstdc++: unwind-cxx.h. */
static uint64_t gnu_unwind_offset(uint8_t word_size)
{
    return word_size == 8 ? 80 : 48;
}

/* libc++abi (cxa_exception.h) adds a word for the reference count, or for a dependent exception's
 * pointer. With 64 bits it is the second of two that come first; with 32 it follows the rest. */
enum { LLVM_64_EXTRA_SIZE = 16, LLVM_64_PRIMARY_WORD = 1, LLVM_32_PRIMARY_WORD = 11 };

/* nextException follows the type, the destructor and two handlers. */
enum { NEXT_WORD = 4 };

/* `primary_word` is where a dependent exception points at the thrown object. */
static bool read_layout(const struct crash_facts *facts, uint64_t header, uint64_t unwind_offset,
                        uint64_t wanted_class, int64_t primary_word, struct thrown *out)
{
    uint64_t class;
    if (!process_read_uint(facts->process, header + unwind_offset, 8, &class) ||
        (class & ~(uint64_t)IS_DEPENDENT) != wanted_class)
        return false;
    out->object = class & IS_DEPENDENT ? word_at(facts, header, primary_word)
                                       : header + unwind_offset + UNWIND_HEADER_SIZE;
    const uint64_t type_field =
        out->object - UNWIND_HEADER_SIZE - gnu_unwind_offset(facts->process->arch->word_size);
    out->type = word_at(facts, type_field, 0);
    const uint8_t word_size = facts->process->arch->word_size;
    out->earlier = word_at(facts, header + unwind_offset - gnu_unwind_offset(word_size), NEXT_WORD);
    return out->type;
}

enum { ARM_BLOCK_OFFSET = 32, ARM_HEADER_SIZE = ARM_BLOCK_OFFSET + 88 };

/* With the EHABI, the header ends in a _Unwind_Control_Block (gcc's unwind-arm-common.h), whose
 * class is an array of characters. */
static bool read_arm_exception(const struct crash_facts *facts, uint64_t header, struct thrown *out)
{
    uint64_t class;
    if (!process_read_uint(facts->process, header + ARM_BLOCK_OFFSET, 8, &class) ||
        (__builtin_bswap64(class) & ~(uint64_t)IS_DEPENDENT) != gnu_class)
        return false;
    out->object = __builtin_bswap64(class) & IS_DEPENDENT ? word_at(facts, header, 0)
                                                          : header + ARM_HEADER_SIZE;
    out->type = word_at(facts, out->object - ARM_HEADER_SIZE, 0);
    out->earlier = word_at(facts, header, NEXT_WORD);
    return out->type;
}

static bool read_exception(const struct crash_facts *facts, uint64_t header, struct thrown *out)
{
    if (facts->process->arch->has_arm_exceptions)
        return read_arm_exception(facts, header, out);
    const uint8_t word_size = facts->process->arch->word_size;
    const uint64_t offset = gnu_unwind_offset(word_size);
    return read_layout(facts, header, offset, gnu_class, 0, out) ||
           (word_size == 8
                ? read_layout(facts, header, offset + LLVM_64_EXTRA_SIZE, llvm_class,
                              LLVM_64_PRIMARY_WORD, out)
                : read_layout(facts, header, offset, llvm_class, LLVM_32_PRIMARY_WORD, out));
}

static uint64_t tls_size(const struct module *module)
{
    const struct segment *tls = module ? segments_find(&module->segments, PT_TLS) : NULL;
    return tls ? MIN(tls->memory_size, LARGEST_TLS_BLOCK) : 0;
}

/* The runtime's thread-local block points at the exception in hand. Nothing in the core says which
 * block of the thread's vector that is, so each is tried. */
bool find_current_exception(const struct crash_facts *facts, const struct module *runtime,
                            struct thrown *out)
{
    struct process *process = facts->process;
    const int64_t words = (int64_t)(tls_size(runtime) / process->arch->word_size);
    u64_array blocks = {0};
    process_thread_local_blocks(process, facts->crashed.stack->thread, &blocks);
    bool found = false;
    array_each (block, &blocks)
        for (int64_t i = 0; !found && i < words; i++)
            found = read_exception(facts, word_at(facts, *block, i), out);
    array_deinit(&blocks);
    return found;
}

/* The __cxa_eh_globals are a pointer and a count. Where no symbol names them, they lie in the small
 * block of a shared runtime, whose other variables are pointers. */
struct exception_state exception_state_of(const struct crash_facts *facts,
                                          const struct module *runtime)
{
    enum { SMALL_BLOCK = 64, MOST_EXCEPTIONS = 64 };
    static const char *const names[] = {"_ZZN12_GLOBAL__N_110get_globalEvE6global",
                                        "_ZZN10__cxxabiv112_GLOBAL__N_19__globalsEvE10eh_globals"};
    struct process *process = facts->process;
    uint64_t block;
    if (!facts->has_memory || !tls_size(runtime) || !runtime->binary ||
        !process_thread_local(process, facts->crashed.stack->thread, runtime, 0, &block))
        return (struct exception_state){0};
    uint64_t words = tls_size(runtime) / process->arch->word_size;
    if (runtime == process->executable || tls_size(runtime) > SMALL_BLOCK) {
        struct symbol symbol;
        if (!symbols_named(binary_symbols(runtime->binary), names[0], &symbol) &&
            !symbols_named(binary_symbols(runtime->binary), names[1], &symbol))
            return (struct exception_state){0};
        block += symbol.address;
        words = 2;
    }
    struct exception_state state = {.has_caught_none = true};
    for (uint64_t i = 0, word; i < words; i++) {
        if (!process_read_word(process, block + i * process->arch->word_size, &word))
            return (struct exception_state){0};
        state.is_unwinding |= word && word <= MOST_EXCEPTIONS;
        state.has_caught_none &= word <= MOST_EXCEPTIONS;
    }
    return state;
}

/* The mangled name of a std::type_info. */
static const char *type_name(const struct crash_facts *facts, uint64_t type)
{
    AUTO_BUFFER name = {0};
    if (!process_read_string(facts->process, word_at(facts, type, 1), MAX_MANGLED_SIZE, &name))
        return "";
    const char *text = arena_text(&facts->program->arena, buffer_span(&name));
    return text + (*text == '*');
}

/* The name of the class of a std::type_info, from that class's own type_info. */
static const char *shape_name(const struct crash_facts *facts, uint64_t type)
{
    return type_name(facts, word_at(facts, word_at(facts, type, 0), -1));
}

/* The header's class shows where it ends, but not that its other fields have stayed in place. */
bool is_type_info(const struct crash_facts *facts, uint64_t type)
{
    if (strstr(shape_name(facts, type), "type_info"))
        return true;
    AUTO_BUFFER symbol = {0};
    append_data_name(facts, type, &symbol);
    return span_starts_with(buffer_span(&symbol), "typeinfo for ") &&
           !strchr(buffer_text(&symbol), '+');
}

static uint64_t base_address(const struct crash_facts *facts, uint64_t object,
                             uint64_t offset_and_flags)
{
    enum { IS_VIRTUAL = 1, OFFSET_SHIFT = 8 };
    const uint64_t offset =
        (uint64_t)(sign_extend(offset_and_flags, facts->process->arch->word_size) >> OFFSET_SHIFT);
    return object + (offset_and_flags & IS_VIRTUAL
                         ? word_at(facts, word_at(facts, object, 0) + offset, 0)
                         : offset);
}

/* The address of the object's base of a mangled name, or 0. The layouts are those of the Itanium
 * ABI, 2.9.5: after a vtable pointer and a name, __si_class_type_info has its one base;
 * __vmi_class_type_info has 32 bits of flags, a 32-bit count, and a type and an offset for each
 * base. */
static uint64_t find_base(const struct crash_facts *facts, struct thrown thrown, const char *name)
{
    const uint8_t word = facts->process->arch->word_size;
    struct thrown parts[MOST_BASES] = {thrown};
    for (size_t next = 0, count = 1; next < count; next++) {
        const struct thrown part = parts[next];
        if (strcmp(type_name(facts, part.type), name) == 0)
            return part.object;
        const char *shape = shape_name(facts, part.type);
        uint64_t bases = 0;
        if (strstr(shape, "__si_class") && count < MOST_BASES)
            parts[count++] = (struct thrown){part.object, .type = word_at(facts, part.type, 2)};
        else if (strstr(shape, "__vmi_class"))
            process_read_uint(facts->process, part.type + 2 * word + 4, 4, &bases);
        for (int64_t i = 0; i < (int64_t)bases && count < MOST_BASES; i++)
            parts[count++] = (struct thrown){
                base_address(facts, part.object, word_at(facts, part.type + 8, 3 + 2 * i)),
                .type = word_at(facts, part.type + 8, 2 + 2 * i)};
    }
    return 0;
}

static bool is_c_str(void *facts, uint64_t function)
{
    AUTO_BUFFER name = {0};
    append_data_name(facts, function, &name);
    return span_starts_with(buffer_span(&name), "std::__cxx11::basic_string<char") &&
           strstr(buffer_text(&name), ">::c_str()");
}

static uint64_t read_word(void *facts, uint64_t address)
{
    return word_at(facts, address, 0);
}

static uint64_t call_string_getter(const struct crash_facts *facts, uint64_t function,
                                   uint64_t object)
{
    const struct arch *arch = facts->process->arch;
    uint8_t code[LONGEST_GETTER];
    if (!arch->run_getter || process_read(facts->process, function, code, sizeof code) != READ_OK)
        return 0;
    return arch->run_getter((struct span){code, sizeof code}, function, object,
                            &(struct getter_host){(void *)facts, read_word, is_c_str});
}

/* Both libraries keep a standard exception's text after three words: its length, its capacity and a
 * count of references (_Rep_base in bits/cow_string.h and in src/include/refstring.h). A slim core
 * may have the text alone. */
static bool is_counted_text(const struct crash_facts *facts, uint64_t text)
{
    struct process *process = facts->process;
    uint64_t length, byte;
    if (!process_read_word(process, text - 3 * (uint64_t)process->arch->word_size, &length))
        return process_read_uint(process, text, 1, &byte) && text % ELF_PAGE_SIZE;
    if (length > word_at(facts, text, -2))
        return false;
    return process_read_uint(process, text + length, 1, &byte)
               ? !byte && (!length || *read_message(facts, text, 1))
               : strlen(read_message(facts, text, UINT64_MAX)) > LONGEST_MESSAGE;
}

static uint64_t withhold_text(struct finding *out)
{
    out->withheld = "the exception's text";
    return 0;
}

/* Where the value's text is; 0 if it has none, or if only running the program would tell. */
static uint64_t find_text(const struct crash_facts *facts, struct thrown thrown, const char *name,
                          struct finding *out)
{
    enum { WHAT_SLOT = 2 };
    if (strcmp(name, "PKc") == 0 || starts_with(name, "NSt7__cxx1112basic_stringIc"))
        return word_at(facts, thrown.object, 0);
    const uint64_t base = find_base(facts, thrown, "St9exception");
    if (!base)
        return 0;
    /* A virtual table has the whole object's type before its first function, unless that class was
     * compiled without RTTI. */
    const uint64_t table = word_at(facts, base, 0), own_type = word_at(facts, table, -1);
    if (own_type && strcmp(type_name(facts, own_type), name) != 0)
        return withhold_text(out);
    const uint64_t what = without_thumb_bit(facts->process->arch, word_at(facts, table, WHAT_SLOT));
    AUTO_BUFFER method = {0};
    append_data_name(facts, what, &method);
    if (span_starts_with(buffer_span(&method), "std::runtime_error::what") ||
        span_starts_with(buffer_span(&method), "std::logic_error::what")) {
        const uint64_t text = word_at(facts, base, 1);
        return is_counted_text(facts, text) ? text : withhold_text(out);
    }
    return call_string_getter(facts, what, base);
}

const char *add_thrown_type(const struct crash_facts *facts, struct thrown thrown,
                            struct finding *out)
{
    const char *name = type_name(facts, thrown.type);
    AUTO_BUFFER readable = {0};
    if (!demangle_type(name, &readable))
        return "";
    add_constant(out, " %s", buffer_text(&readable));
    return name;
}

void quote_thrown(const struct crash_facts *facts, struct thrown thrown, struct finding *out)
{
    const char *name = type_name(facts, thrown.type);
    uint64_t number;
    if (strcmp(name, "i") == 0 && process_read_uint(facts->process, thrown.object, 4, &number))
        quote(out, PART_NUMBER,
              span_of_string(arena_format(out->arena, "%" PRId32, (int32_t)number)), NULL);
    quote_memory(facts, out, find_text(facts, thrown, name, out), UINT64_MAX);
}

/* After its vtable pointer, a std::nested_exception has an exception_ptr, which in both libraries
 * is the thrown object's address. */
bool find_nested_exception(const struct crash_facts *facts, struct thrown outer, struct thrown *out)
{
    const struct arch *arch = facts->process->arch;
    const uint64_t base = find_base(facts, outer, "St16nested_exception");
    const uint64_t object = base ? word_at(facts, base, 1) : 0;
    const uint64_t header_size = arch->has_arm_exceptions
                                     ? ARM_HEADER_SIZE
                                     : UNWIND_HEADER_SIZE + gnu_unwind_offset(arch->word_size);
    *out = (struct thrown){object, .type = object ? word_at(facts, object - header_size, 0) : 0};
    return out->type && is_type_info(facts, out->type);
}

bool find_earlier_exception(const struct crash_facts *facts, struct thrown later,
                            struct thrown *out)
{
    enum { MOST_RETHROWS = 8 };
    *out = later;
    /* rethrow_exception gives the same object another header. */
    for (size_t i = 0; i < MOST_RETHROWS && out->object == later.object; i++)
        if (!out->earlier || !read_exception(facts, out->earlier, out))
            return false;
    return out->object != later.object && is_type_info(facts, out->type);
}
