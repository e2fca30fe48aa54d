#include "core/dump/notes.h"

static void report(const struct core_file *core, struct span where, const char *problem,
                   const char *action)
{
    core_file_damage(core, "notes", where.data ? (uint64_t)(where.data - core->notes.data) : 0,
                     problem, action);
}

static bool read_thread(struct notes *notes, const struct core_file *core, struct span data)
{
    const struct arch *arch = core->arch;
    const uint8_t word = arch->word_size;
    struct cursor in = cursor_at(data, 12);
    const uint16_t signal = cursor_u16(&in);
    cursor_skip(&in, 2 + 2 * word);
    struct thread thread = {.lwp = cursor_u32(&in)};
    cursor_skip(&in, 12 + 8 * word);
    thread.registers = cursor_bytes(&in, (uint64_t)arch->slot_count * word);
    if (in.failed) {
        report(core, data, "a thread's note is too short", "left the thread out");
        return false;
    }
    if (arch->thread_pointer_slot >= 0)
        thread.thread_pointer =
            span_element(thread.registers, (uint64_t)arch->thread_pointer_slot, word);
    if (!notes->threads.count && !notes->signal.has_code)
        notes->signal.number = signal;
    array_push(&notes->threads, thread);
    return true;
}

static struct span up_to_nul(struct span text)
{
    return span_slice(text, 0, text.size ? strnlen((const char *)text.data, text.size) : 0);
}

static void read_process(struct notes *notes, uint8_t word, struct span data)
{
    struct cursor in = cursor_at(data, 3 * word);
    notes->pid = cursor_u32(&in);
    cursor_skip(&in, 12);
    notes->name = up_to_nul(cursor_bytes(&in, 16));
    notes->command = up_to_nul(cursor_bytes(&in, 80));
    if (notes->command.size && notes->command.data[notes->command.size - 1] == ' ')
        notes->command.size--;
}

bool signal_info_parse(struct span bytes, uint8_t word_size, struct signal_info *out)
{
    struct cursor in = cursor_over(bytes);
    struct signal_info info = {.number = (int32_t)cursor_u32(&in), .has_code = true};
    cursor_skip(&in, 4);
    info.code = (int32_t)cursor_u32(&in);
    cursor_skip(&in, word_size - 4);
    info.address = span_element(cursor_rest(&in), 0, word_size);
    info.sender_pid = cursor_u32(&in);
    info.sender_uid = cursor_u32(&in);
    if (in.failed || !info.number)
        return false;
    *out = info;
    return true;
}

static void read_mappings(struct notes *notes, const struct core_file *core, struct span data)
{
    const uint8_t word = core->arch->word_size;
    struct cursor names = cursor_over(data);
    const uint64_t count = cursor_uint(&names, word), page_size = cursor_uint(&names, word);
    struct cursor in = cursor_over(cursor_bytes(&names, MIN(count, data.size) * 3 * word));
    while (cursor_left(&in) && !names.failed) {
        struct mapping mapping = {.range.start = cursor_uint(&in, word)};
        mapping.range.end = cursor_uint(&in, word);
        mapping.offset = cursor_uint(&in, word) * page_size;
        mapping.path = cursor_string(&names);
        array_push(&notes->mappings, mapping);
    }
    if (names.failed) {
        report(core, data, "the list of mapped files is malformed", "used the link map");
        notes->mappings.count = 0;
    }
    array_sort_by_key(&notes->mappings);
}

static void read_register_set(struct thread *thread, const struct arch *arch, struct note note)
{
    if (note.type == arch->vector_note)
        thread->vectors = span_slice(note.data, arch->vector_offset, arch->vector_count * 16);
    if (note.type == arch->thread_pointer_note)
        thread->thread_pointer =
            span_element(span_slice(note.data, arch->thread_pointer_offset, arch->word_size), 0,
                         arch->word_size);
}

void notes_read(struct notes *notes, const struct core_file *core)
{
    const uint8_t word = core->arch->word_size;
    struct cursor in = cursor_over(buffer_span(&core->notes));
    struct span rest = cursor_rest(&in);
    bool in_thread = false;
    notes->code_address_mask = core->arch->code_address_mask;
    for (struct note note; elf_next_note(&in, 4, &note); rest = cursor_rest(&in)) {
        if (!span_starts_with(note.owner, "CORE") && !span_starts_with(note.owner, "LINUX"))
            continue;
        if (note.type == NT_PRSTATUS)
            in_thread = read_thread(notes, core, note.data);
        else if (note.type == NT_PRPSINFO)
            read_process(notes, word, note.data);
        else if (note.type == NT_AUXV)
            notes->auxiliary_vector = note.data;
        else if (note.type == NT_FILE && !notes->mappings.count)
            read_mappings(notes, core, note.data);
        else if (note.type == NT_SIGINFO && notes->threads.count <= 1)
            signal_info_parse(note.data, word, &notes->signal);
        else if (note.type == NT_ARM_PAC_MASK && note.data.size == 16)
            notes->code_address_mask = ~span_element(note.data, 1, 8);
        else if (in_thread)
            read_register_set(array_last(&notes->threads), core->arch, note);
    }
    if (in.failed)
        report(core, rest, "a note runs past the end of the notes", "used those before it");
}

void notes_deinit(struct notes *notes)
{
    array_deinit(&notes->threads);
    array_deinit(&notes->mappings);
}

uint64_t notes_auxiliary(const struct notes *notes, uint8_t word_size, uint64_t type)
{
    /* It has the layout of a dynamic section. */
    return elf_dynamic_value(notes->auxiliary_vector, word_size, type);
}

const struct mapping *notes_mapping_at(const struct notes *notes, uint64_t address)
{
    const size_t below = array_count_up_to(&notes->mappings, address);
    const struct mapping *mapping = below ? &notes->mappings.items[below - 1] : NULL;
    return mapping && range_holds(mapping->range, address) ? mapping : NULL;
}

struct registers thread_registers(const struct thread *thread, const struct arch *arch)
{
    struct registers registers = {0};
    for (uint8_t slot = 0; slot < arch->slot_count; slot++)
        if (arch->slots[slot].number >= 0)
            register_set(&registers, (unsigned)arch->slots[slot].number,
                         span_element(thread->registers, slot, arch->word_size));
    return registers;
}
