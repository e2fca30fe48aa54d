#include "core/dump/notes.h"

#include <signal.h>

#include "core/arch/foreign.h"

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
    const struct foreign_layout *foreign = arch->foreign;
    const bool is_big = arch->is_big_endian;
    struct cursor in = cursor_at(data, ELF_SIGINFO_SIZE); /* past pr_info */
    const int32_t signal = generic_signal(arch, (int32_t)cursor_ordered(&in, 2, is_big));
    cursor_skip(&in, (foreign && foreign->is_packed ? 0 : 2) + word); /* padding, pr_sigpend */
    const uint64_t blocked_signals = cursor_ordered(&in, word, is_big);
    const uint32_t lwp = (uint32_t)cursor_ordered(&in, 4, is_big);
    cursor_skip(&in, OTHER_IDS_SIZE + TIMES_WORDS * word);
    const uint64_t size = foreign ? (uint64_t)foreign->slot_count * foreign->slot_size
                                  : (uint64_t)arch->slot_count * word;
    struct thread thread = thread_with_registers(arch, lwp, cursor_bytes(&in, size));
    thread.blocked_signals = blocked_signals;
    if (in.failed) {
        report(core, data, "a thread's note is too short", "left the thread out");
        return false;
    }
    /* MIPS n32 has the ELF class of o32, and registers of twice the size. */
    if (foreign && cursor_left(&in) >= size) {
        report(core, data, "a thread's note is of an unknown ABI", "left the thread out");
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
    /* The ids follow the state, the flags, and a uid and gid whose size varies. */
    enum { FROM_PID = 4 + OTHER_IDS_SIZE + PR_FNAME_SIZE + PR_PSARGS_SIZE };
    struct cursor in = cursor_at(data, target->arch->foreign ? data.size - FROM_PID : 3U * word);
    target->pid = (uint32_t)cursor_ordered(&in, 4, target->arch->is_big_endian);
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
    const bool is_big = target->arch->is_big_endian;
    struct cursor names = cursor_over(data);
    const uint64_t count = cursor_ordered(&names, word, is_big),
                   page_size = cursor_ordered(&names, word, is_big);
    struct cursor in = cursor_over(cursor_bytes(&names, MIN(count, data.size) * 3 * word));
    while (cursor_left(&in) && !names.failed) {
        struct mapping mapping = {.range.start = cursor_ordered(&in, word, is_big)};
        mapping.range.end = cursor_ordered(&in, word, is_big);
        mapping.offset = cursor_ordered(&in, word, is_big) * page_size;
        mapping.path = cursor_string(&names);
        array_push(&target->mappings, mapping);
    }
    if (names.failed) {
        report(core, data, "the list of mapped files is malformed", "used the link map");
        target->mappings.count = 0;
    }
    array_sort_by_key(&target->mappings);
}

static bool is_of_other_system(struct note note)
{
    static const char *const systems[] = {"FreeBSD", "NetBSD", "OpenBSD", "DragonFly",
                                          "QNX",     "Haiku",  "win32"};
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (span_starts_with(note.owner, systems[i]))
            return true;
    /* Solaris also calls its notes CORE, but Linux never writes these two. */
    return span_starts_with(note.owner, "CORE") &&
           (note.type == NT_PSTATUS || note.type == NT_LWPSTATUS);
}

bool notes_check_system(const struct core_file *core, struct error *error)
{
    struct cursor in = cursor_over(buffer_span(&core->notes));
    for (struct note note; elf_next_note(&in, 4, core->header.is_big_endian, &note);) {
        if (is_of_other_system(note))
            return error_set(error, ERROR_UNSUPPORTED, "not a Linux core");
        /* The owners in /proc/vmcore, and in what QEMU's dump-guest-memory writes. */
        if (span_starts_with(note.owner, "VMCOREINFO") || span_starts_with(note.owner, "QEMU"))
            return error_set(error, ERROR_UNSUPPORTED,
                             "a kernel's dump; read it with 'crash VMLINUX FILE'");
    }
    return true;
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
    core->target.is_slim = true;
    if (kind < EXCERPT_KIND_COUNT && !excerpts_read(note.data, &core->target.excerpts[kind]))
        report(core, note.data, "what was kept of the files is malformed", "used only the files");
}

/* Gives the last thread the set whose note was left out at a place. Returns where to look next. */
static size_t take_upper_vectors(struct core_file *core, size_t next, uint64_t place)
{
    for (; next < core->upper_vectors.count && core->upper_vectors.items[next].place <= place;
         next++) {
        const struct upper_vectors *kept = &core->upper_vectors.items[next];
        if (kept->place == place)
            array_last(&core->target.threads)->upper_vectors =
                (struct span){kept->bytes, sizeof kept->bytes};
    }
    return next;
}

void notes_read(struct core_file *core)
{
    struct target *target = &core->target;
    const uint8_t word = target->arch->word_size;
    struct cursor in = cursor_over(buffer_span(&core->notes));
    struct span rest = cursor_rest(&in);
    bool in_thread = false;
    size_t next_upper = 0;
    target->code_address_mask = target->arch->code_address_mask;
    for (struct note note; elf_next_note(&in, 4, core->header.is_big_endian, &note);
         rest = cursor_rest(&in)) {
        if (span_starts_with(note.owner, EXCERPT_NOTE_OWNER))
            read_excerpts(core, note);
        if (in_thread && note.type == NT_KNOWN_REGISTERS)
            target_take_register_set(target, note.type, note.data);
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
            signal_info_parse(note.data, target->arch, &target->signal);
        if (in_thread) {
            target_take_register_set(target, note.type, note.data);
            next_upper = take_upper_vectors(core, next_upper, core->notes.size - cursor_left(&in));
        }
    }
    if (is_debuggers_stop(&target->signal))
        target->signal = (struct signal_info){0};
    if (in.failed)
        report(core, rest, "a note runs past the end of the notes", "used those before it");
}
