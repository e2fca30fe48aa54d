#include "core/process/target.h"

#include "core/arch/foreign.h"
#include "core/elf/elf.h"

void target_close(struct target *target)
{
    if (!target)
        return;
    array_deinit(&target->threads);
    array_deinit(&target->regions);
    array_deinit(&target->mappings);
    array_deinit(&target->wanted);
    for (size_t kind = 0; kind < EXCERPT_KIND_COUNT; kind++)
        array_deinit(&target->excerpts[kind]);
    target->operations->close(target);
}

static void note_read(range_array *ranges, uint64_t address, size_t size)
{
    const struct range pages = {address / ELF_PAGE_SIZE * ELF_PAGE_SIZE,
                                roundup(address + size, ELF_PAGE_SIZE)};
    if (!ranges->count || memcmp(array_last(ranges), &pages, sizeof pages) != 0)
        array_push(ranges, pages);
}

enum read_status target_read(struct target *target, uint64_t address, void *into, size_t size)
{
    if (target->pages_read)
        note_read(target->pages_read, address, size);
    return target->operations->read(target, address, into, size);
}

void target_note_later(struct target *target, uint64_t address, size_t size)
{
    target->later_reads++;
    note_read(&target->wanted, address, size);
}

struct probe target_start_probe(struct target *target)
{
    const struct probe probe = {target->pages_read, target->later_reads, target->wanted.count};
    target->pages_read = NULL;
    return probe;
}

void target_end_probe(struct target *target, struct probe probe)
{
    target->pages_read = probe.pages_read;
    target->later_reads = probe.later_reads;
    target->wanted.count = MIN(target->wanted.count, probe.wanted_count);
}

void target_read_prefix(struct target *target, uint64_t address, uint64_t size, struct buffer *out)
{
    while (size) {
        const size_t step = MIN(size, ELF_PAGE_SIZE - address % ELF_PAGE_SIZE);
        if (target_read(target, address, buffer_room(out, step), step) != READ_OK)
            return;
        out->size += step;
        address += step;
        size -= step;
    }
}

void target_defer_misses(struct target *target)
{
    if (target->operations->defer_misses)
        target->operations->defer_misses(target);
}

bool target_fetch_missed(struct target *target)
{
    return target->operations->fetch_missed && target->operations->fetch_missed(target);
}

void target_warn_of_losses(const struct target *target)
{
    target->operations->warn_of_losses(target);
}

void target_damage(const struct target *target, const char *part, uint64_t offset,
                   const char *problem, const char *action)
{
    diag_damage(target->diag, (struct damage){target->name, part, offset, problem, action, 0});
}

static const struct region *region_holding(const struct target *target, size_t number,
                                           uint64_t address)
{
    const struct region *region =
        number < target->regions.count ? &target->regions.items[number] : NULL;
    return region && address - region->address < region->size ? region : NULL;
}

const struct region *target_region_at(struct target *target, uint64_t address)
{
    const struct region *region = region_holding(target, target->last_region, address);
    if (region)
        return region;
    target->last_region = array_count_up_to(&target->regions, address) - 1;
    return region_holding(target, target->last_region, address);
}

struct region target_whole_region_at(struct target *target, uint64_t address)
{
    if (!target->excerpts[EXCERPT_REGION].count) {
        const struct region *region = target_region_at(target, address);
        return region ? *region : (struct region){0};
    }
    const struct excerpt excerpt = excerpt_near(&target->excerpts[EXCERPT_REGION], address);
    struct cursor in = cursor_over(excerpt.bytes);
    struct region whole = {.address = excerpt.address, .size = cursor_uleb(&in)};
    whole.flags = (uint32_t)cursor_uleb(&in);
    return !in.failed && address - whole.address < whole.size ? whole : (struct region){0};
}

void target_write_whole_regions(const struct target *target, struct buffer *out)
{
    if (target->is_slim) {
        array_each (excerpt, &target->excerpts[EXCERPT_REGION])
            excerpt_write(*excerpt, out);
        return;
    }
    AUTO_BUFFER fields = {0};
    array_each (region, &target->regions) {
        fields.size = 0;
        buffer_uleb(&fields, region->size);
        buffer_uleb(&fields, region->flags);
        excerpt_write((struct excerpt){region->address, buffer_span(&fields)}, out);
    }
}

const struct mapping *target_mapping_at(const struct target *target, uint64_t address)
{
    const size_t below = array_count_up_to(&target->mappings, address);
    const struct mapping *mapping = below ? &target->mappings.items[below - 1] : NULL;
    return mapping && range_holds(mapping->range, address) ? mapping : NULL;
}

uint64_t target_auxiliary(const struct target *target, uint64_t type)
{
    /* It has the layout of a dynamic section. */
    return elf_dynamic_value(target->auxiliary_vector, target->arch->word_size,
                             target->arch->is_big_endian, type);
}

struct thread thread_with_registers(const struct arch *arch, uint32_t lwp, struct span registers)
{
    struct thread thread = {lwp, .registers = registers};
    if (arch->thread_pointer_slot >= 0)
        thread.thread_pointer =
            span_element(registers, (uint64_t)arch->thread_pointer_slot, arch->word_size);
    return thread;
}

void target_take_register_set(struct target *target, uint32_t type, struct span data)
{
    const struct arch *arch = target->arch;
    struct thread *thread = array_last(&target->threads);
    if (!type)
        return;
    if (type == arch->vector_note) {
        thread->float_state = data;
        thread->vectors = span_slice(data, arch->vector_offset, arch->vector_count * 16);
    }
    if (type == NT_KNOWN_REGISTERS)
        thread->only_known = span_element(data, 0, 8);
    if (type == NT_SIGINFO)
        thread->siginfo = data;
    if (type == arch->vector_length_note) /* user_sve_header's vl, in bytes */
        thread->vector_granules = (uint8_t)(span_element(data, 4, 2) / 8);
    if (type == arch->thread_pointer_note)
        thread->thread_pointer = span_element(
            span_slice(data, arch->thread_pointer_offset, arch->word_size), 0, arch->word_size);
    /* struct user_pac_mask: data_mask, then insn_mask */
    if (type == arch->signature_mask_note && data.size == 16)
        target->code_address_mask = ~span_element(data, 1, 8);
}

struct registers thread_registers(const struct thread *thread, const struct arch *arch)
{
    struct registers registers = {.vector_granules = thread->vector_granules,
                                  .thread_pointer = thread->thread_pointer};
    if (arch->foreign) {
        register_set(&registers, arch->pc,
                     foreign_slot(arch, thread->registers, arch->foreign->pc_slot));
        register_set(&registers, arch->sp,
                     foreign_slot(arch, thread->registers, arch->foreign->sp_slot));
    }
    for (uint8_t slot = 0; slot < arch->slot_count; slot++)
        if (arch->slots[slot].number >= 0)
            register_set(&registers, (unsigned)arch->slots[slot].number,
                         span_element(thread->registers, slot, arch->word_size));
    if (thread->only_known)
        registers.known &= thread->only_known;
    return registers;
}

/* The layout is that of asm-generic/siginfo.h. MIPS has si_code before si_errno. */
bool signal_info_parse(struct span bytes, const struct arch *arch, struct signal_info *out)
{
    const bool is_big = arch->is_big_endian;
    const bool is_swapped = arch->foreign && arch->foreign->signals == SIGNALS_MIPS;
    struct cursor in = cursor_over(bytes);
    struct signal_info info = {generic_signal(arch, (int32_t)cursor_ordered(&in, 4, is_big)),
                               .has_code = true};
    cursor_skip(&in, is_swapped ? 0 : 4);
    info.code = (int32_t)cursor_ordered(&in, 4, is_big);
    cursor_skip(&in, arch->word_size - (is_swapped ? 0 : 4)); /* the union is aligned to a word */
    struct cursor fault = in;
    info.address = cursor_ordered(&fault, arch->word_size, is_big);
    info.system_call = (int32_t)cursor_ordered(&fault, 4, is_big);
    info.audit_arch = (uint32_t)cursor_ordered(&fault, 4, is_big);
    info.sender_pid = (uint32_t)cursor_ordered(&in, 4, is_big);
    info.sender_uid = (uint32_t)cursor_ordered(&in, 4, is_big);
    if (in.failed || !info.number)
        return false;
    *out = info;
    return true;
}
