/* A snapshot's notes, as fill_note_info in the kernel's fs/binfmt_elf.c writes those of a core. */
#include "core/dump/notes.h"
#include "core/dump/writer.h"
#include "core/live/state.h"

static void append_status(struct buffer *out, const struct thread *thread, int32_t signal,
                          uint8_t word)
{
    AUTO_BUFFER data = {0};
    buffer_zeros(&data, ELF_SIGINFO_SIZE);
    buffer_uint(&data, (uint32_t)signal, 4);
    buffer_zeros(&data, 2 * (size_t)word); /* the pending and the blocked signals */
    buffer_uint(&data, thread->lwp, 4);
    buffer_zeros(&data, OTHER_IDS_SIZE + TIMES_WORDS * word);
    buffer_append(&data, thread->registers);
    buffer_uint(&data, thread->float_state.size > 0, word);
    append_note(out, "CORE", NT_PRSTATUS, buffer_span(&data));
}

/* The kernel's notes cannot say that a register is unknown. */
static void append_known_registers(struct buffer *out, const struct thread *thread)
{
    if (!thread->only_known)
        return;
    AUTO_BUFFER data = {0};
    buffer_uint(&data, thread->only_known, 8);
    append_note(out, EXCERPT_NOTE_OWNER, NT_KNOWN_REGISTERS, buffer_span(&data));
}

static void append_register_set(struct buffer *out, const struct register_set *set)
{
    append_note(out, set->type == NT_FPREGSET ? "CORE" : "LINUX", set->type, set->data);
}

static void append_process(struct buffer *out, const struct target *target)
{
    AUTO_BUFFER data = {0};
    buffer_zeros(&data, 3 * target->arch->word_size);
    buffer_uint(&data, target->pid, 4);
    buffer_zeros(&data, OTHER_IDS_SIZE);
    append_padded(&data, target->program_name, PR_FNAME_SIZE);
    append_padded(&data, span_slice(target->command, 0, PR_PSARGS_SIZE - 1), PR_PSARGS_SIZE);
    append_note(out, "CORE", NT_PRPSINFO, buffer_span(&data));
}

static void append_mappings(struct buffer *out, const struct target *target)
{
    const uint8_t word = target->arch->word_size;
    AUTO_BUFFER data = {0};
    buffer_uint(&data, target->mappings.count, word);
    buffer_uint(&data, ELF_PAGE_SIZE, word);
    array_each (mapping, &target->mappings) {
        buffer_uint(&data, mapping->range.start, word);
        buffer_uint(&data, mapping->range.end, word);
        buffer_uint(&data, mapping->offset / ELF_PAGE_SIZE, word);
    }
    array_each (mapping, &target->mappings)
        append_padded(&data, span_of_string(mapping->path), strlen(mapping->path) + 1);
    append_note(out, "CORE", NT_FILE, buffer_span(&data));
}

void append_live_notes(const struct target *target, struct buffer *out)
{
    const struct live *live = (const struct live *)target;
    size_t next = 0;
    for (size_t i = 0; i < target->threads.count; i++) {
        append_status(out, &target->threads.items[i], target->signal.number,
                      target->arch->word_size);
        if (target->threads.items[i].siginfo.size)
            append_note(out, "CORE", NT_SIGINFO, target->threads.items[i].siginfo);
        append_known_registers(out, &target->threads.items[i]);
        for (; next < live->now.register_sets.count &&
               live->now.register_sets.items[next].thread == i;
             next++)
            append_register_set(out, &live->now.register_sets.items[next]);
    }
    append_process(out, target);
    append_note(out, "CORE", NT_AUXV, target->auxiliary_vector);
    append_mappings(out, target);
}
