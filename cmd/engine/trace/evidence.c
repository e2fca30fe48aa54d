#include "cmd/engine/trace/evidence.h"

#include "cmd/engine/program/function_extent.h"
#include "core/arch/code.h"
#include "core/base/brackets.h"

enum { LONGEST_CALL = 8 };

const struct arch *arch_of_binary(const struct binary *binary)
{
    const struct elf_header *header = &binary->elf->header;
    return header->is_big_endian ? NULL : arch_find(header->machine, header->word_size);
}

static bool is_code(const struct elf_file *elf, uint64_t address)
{
    const struct segment *segment = elf_segment_at(elf, address);
    const struct section *section = elf_section_at(elf, address);
    return section ? section->flags & SHF_EXECINSTR : segment && segment->flags & PF_X;
}

static struct span code_before(const struct elf_file *elf, uint64_t address)
{
    for (uint64_t size = MIN(LONGEST_CALL, address); size; size--) {
        const struct span code = elf_bytes_at(elf, address - size);
        if (code.size >= size)
            return span_slice(code, 0, size);
    }
    return (struct span){0};
}

static bool ends_in_call(const struct arch *code, const struct elf_file *elf, uint64_t address)
{
    const struct span before = code_before(elf, address);
    uint64_t target = 0;
    return before.size && code->ends_in_call(before, address, &target);
}

/* ARM's producers differ in whether they keep the bit that selects Thumb. */
bool seems_to_follow_call(const struct binary *binary, uint64_t address)
{
    const struct arch *arch = arch_of_binary(binary);
    return (!is_thumb_address(arch, address) && ends_in_call(arch, binary->elf, address)) ||
           (arch->thumb &&
            ends_in_call(arch->thumb, binary->elf, without_thumb_bit(arch, address)));
}

bool names_trampoline(const char *name)
{
    static const char *const names[] = {"__restore_rt",          "__restore",
                                        "__kernel_rt_sigreturn", "__kernel_sigreturn",
                                        "__default_sa_restorer", "__default_rt_sa_restorer"};
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

bool has_trampoline_at(struct binary *binary, uint64_t given)
{
    const struct arch *arch = arch_of_binary(binary);
    const uint64_t address = without_thumb_bit(arch, given);
    struct symbol symbol;
    if (binary->elf->is_debug_only)
        return symbols_at(binary_symbols(binary), address, &symbol) && symbol.address == address &&
               names_trampoline(symbol.name);
    const struct span code = elf_bytes_at(binary->elf, address);
    for (size_t i = 0; i < arch->signal_frame_count; i++) {
        const struct span trampoline = arch->signal_frames[i].trampoline;
        if (span_equal(span_slice(code, 0, trampoline.size), trampoline))
            return true;
    }
    return false;
}

static bool starts_stack(const struct arch *arch, const struct elf_file *elf, uint64_t address)
{
    const struct span before = code_before(elf, address), after = elf_bytes_at(elf, address);
    return before.size == LONGEST_CALL &&
           (arch->starts_stack(before, after) ||
            (arch->thumb && arch->thumb->starts_stack(before, after)));
}

bool function_around(struct trace_resolver *resolver, struct binary *binary, uint64_t address,
                     struct range *out)
{
    struct function_extent extent;
    if (!function_extent_at(resolver->session, binary, address, &extent))
        return false;
    *out = extent.range;
    return !extent.is_signal_frame;
}

/* Where instructions vary in length, only decoding from the function's start shows where they lie.
 * Takes from `site` what that disproves. */
static unsigned confirm_by_decoding(struct trace_resolver *resolver, struct binary *binary,
                                    uint64_t address, unsigned site)
{
    struct range function;
    if (!function_around(resolver, binary, address - 1, &function) ||
        address - function.start > LONGEST_DECODED)
        return site;
    const struct arch *arch = arch_of_binary(binary);
    const struct span code = elf_bytes_at(binary->elf, function.start);
    struct flow flow = {0};
    uint64_t offset = 0;
    for (; offset < address - function.start; offset += flow.length) {
        struct prologue unused = {0};
        flow = arch->run_instruction(span_slice(code, offset, code.size - offset), &unused);
        if (flow.kind == FLOW_UNKNOWN || !flow.length)
            return site;
    }
    if (offset != address - function.start)
        return site & ~(unsigned)(SITE_STARTS_INSTRUCTION | SITE_FOLLOWS_CALL);
    return flow.is_call ? site : site & ~(unsigned)SITE_FOLLOWS_CALL;
}

static unsigned read_site(struct trace_resolver *resolver, struct binary *binary, uint64_t given)
{
    const struct arch *arch = arch_of_binary(binary);
    const struct elf_file *elf = binary->elf;
    const uint64_t address = without_thumb_bit(arch, given);
    /* A call that never returns may be the last instruction of all. */
    if (!is_code(elf, address) && !is_code(elf, address - 1))
        return 0;
    unsigned site = SITE_IN_CODE;
    if (has_trampoline_at(binary, address))
        return site | SITE_STARTS_INSTRUCTION | SITE_IS_TRAMPOLINE;
    if (elf->is_debug_only)
        return site;
    if (is_code(elf, address) &&
        (!arch->instruction_size || arch->thumb || address % arch->instruction_size == 0))
        site |= SITE_STARTS_INSTRUCTION;
    if (seems_to_follow_call(binary, given))
        site |= SITE_FOLLOWS_CALL;
    if (starts_stack(arch, elf, address))
        site |= SITE_STARTS_STACK;

    return calls_push_return_address(arch) ? confirm_by_decoding(resolver, binary, address, site)
                                           : site;
}

unsigned code_site_at(struct trace_resolver *resolver, struct binary *binary, uint64_t address)
{
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)binary), address);
    const uint64_t known = map_get(&resolver->sites, key).number;
    if (known)
        return (unsigned)(known - 1);
    const unsigned site = read_site(resolver, binary, address);
    map_put_number(with_room(&resolver->sites), key, site + UINT64_C(1));
    return site;
}

uint64_t target_of_call(const struct binary *binary, uint64_t address)
{
    const struct arch *arch = arch_of_binary(binary);
    const struct span before = code_before(binary->elf, address);
    uint64_t target = 0;
    return !arch->thumb && before.size && arch->ends_in_call(before, address, &target)
               ? truncate_to(target, arch->word_size)
               : 0;
}

/* Sanitizers go back 1 byte on x86, 4 on AArch64, and on ARM 3 and then to an even address
 * (compiler-rt's GetPreviousInstructionPc). systemd-coredump and others go back 1 everywhere. */
uint8_t step_to_return(const struct binary *binary, const struct trace_frame *frame,
                       uint64_t address)
{
    const struct arch *arch = arch_of_binary(binary);
    if (frame->role != PC_IN_CALL)
        return 0;
    if (calls_push_return_address(arch) || address % 2)
        return 1;
    return arch->thumb && ends_in_call(arch->thumb, binary->elf, address + 2) ? 2 : 4;
}

/* The function's own name in a demangled one, which its mangled name spells out too. Empty where
 * that is not sure, as for operators, lambdas and the names that the mangling abbreviates. */
static struct span own_name(const char *name)
{
    if (strstr(name, "operator") || strstr(name, "decltype") || strpbrk(name, "{$'") ||
        strstr(name, "std::") == name)
        return (struct span){0};
    struct span last = {0};
    struct name_scanner scanner = name_scan(name, SIZE_MAX);
    for (;;) {
        const size_t start = scanner.next;
        const bool is_outside = !name_is_in_brackets(&scanner);
        const char mark = name_next_mark(&scanner);
        if (is_outside && scanner.offset > start)
            last = (struct span){(const uint8_t *)name + start, scanner.offset - start};
        if (!mark || (is_outside && last.size && strchr("(.@", mark)))
            return last;
    }
}

static bool some_symbol_spells(struct binary *binary, uint64_t start, struct span name)
{
    symbol_array symbols = {0};
    bool found = false;
    symbols_starting_at(binary_symbols(binary), start, &symbols);
    array_each (symbol, &symbols)
        found |= memmem(symbol->name, strlen(symbol->name), name.data, name.size) != NULL;
    array_deinit(&symbols);
    return found;
}

enum name_evidence compare_names(struct binary *binary, const struct trace_frame *frame,
                                 uint64_t address)
{
    const struct arch *arch = arch_of_binary(binary);
    const bool has_offset = frame->base == ADDRESS_IN_SYMBOL && frame->symbol;
    /* A name with a line came from debug information, and may be that of an inlined function. */
    const char *name = has_offset ? frame->symbol : frame->file ? NULL : frame->function;
    if (!name)
        return NAME_SAYS_NOTHING;
    const uint64_t inside =
        has_offset
            ? without_thumb_bit(arch, address - frame->offset)
            : address - (frame->role == PC_RETURNED_TO ||
                         (frame->role == PC_UNTOLD && seems_to_follow_call(binary, address)));
    struct symbol symbol;
    if (!symbols_at(binary_symbols(binary), inside, &symbol))
        return has_offset ? NAME_DIFFERS : NAME_SAYS_NOTHING;
    if (has_offset &&
        (symbol.address != inside || (symbol.size && frame->offset > symbol.size + 1)))
        return NAME_DIFFERS;
    const struct span own = own_name(name);
    if (!own.size || (!has_offset && !symbol.size))
        return NAME_SAYS_NOTHING;
    if (some_symbol_spells(binary, symbol.address, own))
        return NAME_AGREES;
    return frame->may_be_inlined ? NAME_SAYS_NOTHING : NAME_DIFFERS;
}
