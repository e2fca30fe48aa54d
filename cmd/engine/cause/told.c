#include "cmd/engine/cause/told.h"

#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/check_record.h"
#include "cmd/engine/cause/recognisers.h"
#include "core/elf/demangle.h"

static bool is_mangled_name_of(const char *mangled, const char *type)
{
    AUTO_BUFFER readable = {0};
    return demangle_type(mangled, &readable) && strcmp(buffer_text(&readable), type) == 0;
}

/* For a class outside any template or function (Itanium C++ ABI, "Mangling"). */
static void append_mangled_class(const char *type, struct buffer *out)
{
    const bool is_standard = starts_with(type, "std::");
    const char *name = is_standard ? type + strlen("std::") : type;
    const bool is_nested = strstr(name, "::");
    buffer_format(out, "%s%s", is_nested ? "N" : "", is_standard ? "St" : "");
    for (; *name; name += strspn(name, ":")) {
        const size_t length = strcspn(name, ":");
        if (starts_with(name, "(anonymous namespace)"))
            buffer_string(out, "12_GLOBAL__N_1");
        else
            buffer_format(out, "%zu%.*s", length, (int)length, name);
        name += length;
    }
    buffer_string(out, is_nested ? "E" : "");
}

/* A template's mangled name is among the constants of a file that throws it. */
static const char *find_mangled_template(const struct module *module, const char *type)
{
    enum { MOST_TRIES = 4096, LONGEST_SCOPES = 128 };
    const struct elf_file *elf = module && module->binary ? module->binary->elf : NULL;
    const struct section *section = elf ? elf_section(elf, ".rodata") : NULL;
    const char *end = strchr(type, '<'), *name = end;
    if (!section || !end)
        return NULL;
    while (name > type && name[-1] != ':')
        name--;
    AUTO_FREE char *part = string_format("%td%.*sI", end - name, (int)(end - name), name);
    const struct span constants = span_slice(elf_bytes_at(elf, section->address), 0, section->size);
    size_t tries = 0;
    for (struct span rest = constants; rest.size && tries < MOST_TRIES;) {
        const uint8_t *found = memmem(rest.data, rest.size, part, strlen(part));
        if (!found)
            break;
        const size_t offset = (size_t)(found - constants.data);
        for (size_t back = 0; back <= MIN(offset, LONGEST_SCOPES); back++, tries++) {
            const char *mangled = span_string(constants, offset - back);
            if (!mangled || !*mangled)
                break;
            if (is_mangled_name_of(mangled, type))
                return mangled;
        }
        rest = span_slice(constants, offset + 1, UINT64_MAX);
    }
    return NULL;
}

/* A core has the type's mangled name, and the text its readable one. NULL if it is not found. */
static const char *mangled_type(const struct crash_facts *facts, const char *type)
{
    static const char *const built_in[] = {"i", "j", "l", "m", "x", "y",  "b",
                                           "c", "d", "f", "s", "t", "Pc", "PKc"};
    AUTO_BUFFER plain = {0};
    append_mangled_class(type, &plain);
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (is_mangled_name_of(built_in[i], type))
            return built_in[i];
    if (!strpbrk(type, "<*") && is_mangled_name_of(buffer_text(&plain), type))
        return arena_text(&facts->program->arena, buffer_span(&plain));
    CLEANUP(map_deinit) struct map searched = {0};
    array_each (frame, &facts->crashed.frames) {
        const struct module *module = frame->info->module;
        if (!module || map_get(&searched, (uintptr_t)module).number)
            continue;
        map_put_number(&searched, (uintptr_t)module, 1);
        const char *mangled = find_mangled_template(module, type);
        if (mangled)
            return mangled;
    }
    return NULL;
}

void add_told_exception(const struct crash_facts *facts, struct finding *out)
{
    const char *type = facts->told->type, *mangled = mangled_type(facts, type);
    add_constant(out, " %s", type);
    set_detail(out, span_of_string(mangled ?: type));
    out->is_provisional |= !mangled;
}

void quote_told_check(const struct crash_facts *facts, struct finding *out)
{
    const struct trace_failure *told = facts->told;
    if (told->file)
        record_from_message(
            facts, arena_format(out->arena, "%s:%" PRIu32 ":", told->file, told->line), ":", out);
    if (told->message)
        quote(out, PART_TEXT, span_of_string(told->message), HIDDEN_TEXT);
}

/* Faults */

enum {
    MAY_BE_NULL = 1 << CAUSE_NULL_POINTER,
    MAY_BE_BAD_ADDRESS = 1 << CAUSE_BAD_ADDRESS,
    MAY_BE_READ_ONLY = 1 << CAUSE_READ_ONLY,
    MAY_BE_BAD_JUMP = 1 << CAUSE_BAD_JUMP,
    MAY_BE_OVERFLOW = 1 << CAUSE_STACK_OVERFLOW,
    MAY_BE_BY_ZERO = 1 << CAUSE_DIVISION_BY_ZERO,
    MAY_NOT_FIT = 1 << CAUSE_DIVISION_OVERFLOW,
    MAY_BE_CUT_SHORT = 1 << CAUSE_FILE_CUT_SHORT,
};

/* Memory beside the stack pointer is missing only where the stack ends. */
static bool is_beside_stack_pointer(const struct trace_failure *told)
{
    return told->sp >= NULL_REGION && told->address >= NULL_REGION &&
           told->address >= told->sp - FARTHEST_PROBE &&
           told->address < saturating_add(told->sp, RED_ZONE);
}

/* Whether the trace gives out in the middle of a recursion. */
static bool ends_in_recursion(const struct crash_facts *facts)
{

    const struct frame *last = array_last(&facts->crashed.frames);
    size_t count = 0;
    array_each (frame, &facts->crashed.frames)
        count += frame->kind == FRAME_NORMAL && frame->pc == last->pc;
    return count >= RECURS;
}

/* For a page fault that was no jump, and is not seen to lie beside the stack pointer. */
static uint32_t kinds_at_address(const struct trace_failure *told)
{
    if (told->address < NULL_REGION)
        return MAY_BE_NULL;
    if (told->access == FAULT_READ || (told->has_code && told->code != SEGV_ACCERR))
        return MAY_BE_BAD_ADDRESS;
    if (told->access == FAULT_WRITE && told->page_was_present)
        return MAY_BE_READ_ONLY;
    return MAY_BE_BAD_ADDRESS | MAY_BE_READ_ONLY;
}

static uint32_t kinds_of_access(const struct crash_facts *facts)
{
    const struct trace_failure *told = facts->told;
    /* An unwinder stops before a pc of 0, so a jump there leaves no interrupted frame. */
    const bool has_pc = facts->crashed.first < facts->crashed.frames.count;
    if (told->is_stack_overflow || (told->has_address && is_beside_stack_pointer(told)))
        return MAY_BE_OVERFLOW;
    if (told->access == FAULT_EXECUTE ||
        (has_pc && told->has_address && told->address == facts->interrupted->pc))
        return MAY_BE_BAD_JUMP;
    const bool is_at_jump =
        has_pc && instruction_at(facts, facts->interrupted).kind == SUSPECT_JUMP;
    const uint32_t jump = is_at_jump || !has_pc ? MAY_BE_BAD_JUMP : 0;
    const uint32_t overflow = !told->sp && ends_in_recursion(facts) ? MAY_BE_OVERFLOW : 0;
    if (told->has_code && told->code == SI_KERNEL)
        return MAY_BE_BAD_ADDRESS | jump | overflow;
    if (!told->has_address)
        return MAY_BE_NULL | MAY_BE_BAD_ADDRESS | MAY_BE_READ_ONLY | jump | overflow;
    /* x86's general protection fault has the address 0, so that alone shows no null pointer. */
    if (!told->address && !told->has_code && told->access == FAULT_UNTOLD &&
        facts->process->arch->decode_trap)
        return MAY_BE_NULL | MAY_BE_BAD_ADDRESS | jump;
    return kinds_at_address(told) | (has_pc ? 0 : jump) |
           (told->address < NULL_REGION ? 0 : overflow);
}

uint32_t kinds_of_told_fault(const struct crash_facts *facts)
{
    const struct trace_failure *told = facts->told;
    switch (facts->signal.number) {
    case SIGSEGV:
        return kinds_of_access(facts);
    case SIGBUS:
        if (told->has_code && told->code != BUS_ADRERR)
            return told->code == SI_KERNEL ? MAY_BE_BAD_ADDRESS : 0;
        return MAY_BE_CUT_SHORT | MAY_BE_BAD_ADDRESS;
    case SIGFPE:
        if (told->has_code && told->code != FPE_INTDIV)
            return told->code == FPE_FLTDIV ? MAY_BE_BY_ZERO : 0;
        return MAY_BE_BY_ZERO | MAY_NOT_FIT;
    case 0:
        return instruction_at(facts, facts->interrupted).kind == SUSPECT_DIVISION
                   ? MAY_BE_BY_ZERO | MAY_NOT_FIT
                   : kinds_of_access(facts);
    default:
        return 0;
    }
}

static void conclude_one_kind(const struct crash_facts *facts, enum cause_kind kind,
                              struct finding *out)
{
    const struct trace_failure *told = facts->told;
    if (kind == CAUSE_STACK_OVERFLOW) {
        conclude_overflow(facts, out);
        /* Only the sizes of frames tell which of them is to blame. */
        out->is_provisional = !out->cause.detail_names_place;
    } else if (kind == CAUSE_NULL_POINTER) {
        conclude(out, kind, "null pointer dereference");
        add_number(out, NULL, ", at offset 0x%" PRIx64, told->address);
    } else if (kind == CAUSE_BAD_JUMP) {
        conclude(out, kind, "jump to a bad address");
    } else if (kind == CAUSE_READ_ONLY) {
        conclude(out, kind, "write to read-only memory");
    } else if (kind == CAUSE_DIVISION_BY_ZERO) {
        conclude(out, kind, "floating-point division by zero");
    } else if (told->has_code && told->code == SI_KERNEL) {
        conclude(out, kind,
                 "general protection fault, as from a wild pointer or a misaligned vector");
    } else if (told->has_code && told->code == SEGV_MAPERR) {
        conclude(out, kind, "access to unmapped memory");
    } else {
        conclude(out, kind, "access to unmapped or protected memory");
    }
}

void conclude_told_fault(const struct crash_facts *facts, uint32_t kinds, struct finding *out)
{
    if (__builtin_popcount(kinds) == 1)
        conclude_one_kind(facts, (enum cause_kind)__builtin_ctz(kinds), out);
    else if (kinds & MAY_BE_BY_ZERO)
        conclude(out, CAUSE_SIGNAL, "arithmetic fault, as from a division by zero");
    else if (kinds & MAY_BE_OVERFLOW)
        conclude(out, CAUSE_SIGNAL, "memory fault in a recursion, as from a stack overflow");
    else if (kinds == (MAY_BE_BAD_ADDRESS | MAY_BE_READ_ONLY))
        conclude(out, CAUSE_SIGNAL, "access to unmapped or protected memory");
    else
        conclude(out, CAUSE_SIGNAL, "memory fault");
}
