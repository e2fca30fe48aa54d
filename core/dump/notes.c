#include "core/dump/notes.h"

#include <signal.h>

static void report(const struct core_file *core, struct span where, const char *problem,
                   const char *action)
{
    target_damage(&core->target, "notes",
                  where.data ? (uint64_t)(where.data - core->notes.data) : 0, problem, action);
}

/* struct elf_prstatus, in linux/elfcore.h */
static bool read_thread(struct core_file *core, struct span data)
{
    struct target *target = &core->target;
    const struct arch *arch = target->arch;
    const uint8_t word = arch->word_size;
    struct cursor in = cursor_at(data, ELF_SIGINFO_SIZE); /* past pr_info */
    const uint16_t signal = cursor_u16(&in);
    cursor_skip(&in, 2 + word); /* padding, pr_sigpend */
    const uint64_t blocked_signals = cursor_uint(&in, word);
    const uint32_t lwp = cursor_u32(&in);
    cursor_skip(&in, OTHER_IDS_SIZE + TIMES_WORDS * word);
    struct thread thread =
        thread_with_registers(arch, lwp, cursor_bytes(&in, (uint64_t)arch->slot_count * word));
    thread.blocked_signals = blocked_signals;
    if (in.failed) {
        report(core, data, "a thread's note is too short", "left the thread out");
        return false;
    }
    if (!target->threads.count && !target->signal.has_code)
        target->signal.number = signal;
    array_push(&target->threads, thread);
    return true;
}

static struct span up_to_nul(struct span text)
{
    return span_slice(text, 0, text.size ? strnlen((const char *)text.data, text.size) : 0);
}

/* struct elf_prpsinfo, in linux/elfcore.h */
static void read_process(struct target *target, uint8_t word, struct span data)
{
    struct cursor in = cursor_at(data, 3 * word); /* past the state, flags, uid and gid */
    target->pid = cursor_u32(&in);
    cursor_skip(&in, OTHER_IDS_SIZE);
    target->program_name = up_to_nul(cursor_bytes(&in, PR_FNAME_SIZE));
    target->command = up_to_nul(cursor_bytes(&in, PR_PSARGS_SIZE));
    if (target->command.size && target->command.data[target->command.size - 1] == ' ')
        target->command.size--;
}

/* NT_FILE, as fill_files_note in fs/binfmt_elf.c writes it */
static void read_mappings(struct core_file *core, struct span data)
{
    struct target *target = &core->target;
    const uint8_t word = target->arch->word_size;
    struct cursor names = cursor_over(data);
    const uint64_t count = cursor_uint(&names, word), page_size = cursor_uint(&names, word);
    struct cursor in = cursor_over(cursor_bytes(&names, MIN(count, data.size) * 3 * word));
    while (cursor_left(&in) && !names.failed) {
        struct mapping mapping = {.range.start = cursor_uint(&in, word)};
        mapping.range.end = cursor_uint(&in, word);
        mapping.offset = cursor_uint(&in, word) * page_size;
        mapping.path = cursor_string(&names);
        array_push(&target->mappings, mapping);
    }
    if (names.failed) {
        report(core, data, "the list of mapped files is malformed", "used the link map");
        target->mappings.count = 0;
    }
    array_sort_by_key(&target->mappings);
}

bool notes_are_foreign(const struct core_file *core)
{
    static const char *const systems[] = {"FreeBSD", "NetBSD", "OpenBSD", "DragonFly",
                                          "QNX",     "Haiku",  "win32"};
    struct cursor in = cursor_over(buffer_span(&core->notes));
    for (struct note note; elf_next_note(&in, 4, &note);) {
        /* Solaris also calls its notes CORE, but Linux never writes these two. */
        if (span_starts_with(note.owner, "CORE") &&
            (note.type == NT_PSTATUS || note.type == NT_LWPSTATUS))
            return true;
        for (size_t i = 0; i < COUNT_OF(systems); i++)
            if (span_starts_with(note.owner, systems[i]))
                return true;
    }
    return false;
}

/* The kernel dumps no core for these (signal(7)). They are how a debugger halted a process that
 * then ran on. ptrace(2) puts an event's number above the low byte of a SIGTRAP's code. */
static bool is_debuggers_stop(const struct signal_info *signal)
{
    return signal->number == SIGSTOP || signal->number == SIGTSTP || signal->number == SIGTTIN ||
           signal->number == SIGTTOU || signal->number == SIGINT ||
           (signal->number == SIGTRAP && signal->code > UINT8_MAX);
}

static void read_excerpts(struct core_file *core, struct note note)
{
    const uint64_t kind = (uint64_t)note.type - NT_FIRST_EXCERPTS;
    if (kind < EXCERPT_KIND_COUNT && !excerpts_read(note.data, &core->target.excerpts[kind]))
        report(core, note.data, "what was kept of the files is malformed", "used only the files");
}

void notes_read(struct core_file *core)
{
    struct target *target = &core->target;
    const uint8_t word = target->arch->word_size;
    struct cursor in = cursor_over(buffer_span(&core->notes));
    struct span rest = cursor_rest(&in);
    bool in_thread = false;
    target->code_address_mask = target->arch->code_address_mask;
    for (struct note note; elf_next_note(&in, 4, &note); rest = cursor_rest(&in)) {
        if (span_starts_with(note.owner, EXCERPT_NOTE_OWNER))
            read_excerpts(core, note);
        if (!span_starts_with(note.owner, "CORE") && !span_starts_with(note.owner, "LINUX"))
            continue;
        if (note.type == NT_PRSTATUS)
            in_thread = read_thread(core, note.data);
        else if (note.type == NT_PRPSINFO)
            read_process(target, word, note.data);
        else if (note.type == NT_AUXV)
            target->auxiliary_vector = note.data;
        else if (note.type == NT_FILE && !target->mappings.count)
            read_mappings(core, note.data);
        else if (note.type == NT_SIGINFO && target->threads.count <= 1)
            signal_info_parse(note.data, word, &target->signal);
        if (in_thread)
            target_take_register_set(target, note.type, note.data);
    }
    if (is_debuggers_stop(&target->signal))
        target->signal = (struct signal_info){0};
    if (in.failed)
        report(core, rest, "a note runs past the end of the notes", "used those before it");
}
