#include "core/live/exemption.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/arch/exec_code.h"
#include "core/base/file.h"
#include "core/elf/elf.h"
#include "core/live/procfs.h"

enum reason { NOT_EXEMPT = 1, CHECKS_LEAKS, TRACES, PRIVILEGED, LOST_PRIVILEGES, UNREADABLE };

static const char *const reasons[] = {
    [CHECKS_LEAKS] = "LeakSanitizer does not work under a tracer",
    [TRACES] = "it may be a tracer itself",
    [PRIVILEGED] = "it is set-user-ID or set-group-ID, or has capabilities",
    [LOST_PRIVILEGES] = "it is privileged, but tracing may have cost it its privileges",
    [UNREADABLE] = "it cannot be read; if it is set-user-ID, tracing has cost it its privileges",
};

static bool holds_text(struct span bytes, const char *text, size_t size)
{
    return bytes.size && memmem(bytes.data, bytes.size, text, size);
}

static bool names_leak_checker(struct span text)
{
    static const char *const names[] = {"libasan.so",  "liblsan.so",  "libclang_rt.asan",
                                        "__asan_init", "__lsan_init", "__hwasan_init"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (holds_text(text, names[i], strlen(names[i])))
            return true;
    return false;
}

static bool preloads_leak_checker(uint32_t pid)
{
    AUTO_BUFFER environment = {0};
    task_read(pid, "environ", &environment);
    const char *start = buffer_text(&environment);
    for (const char *at = start; at < start + environment.size; at += strlen(at) + 1)
        if (starts_with(at, "LD_PRELOAD="))
            return names_leak_checker(span_of_string(at));
    return false;
}

/* By the names of what it links to. */
static enum reason judge_file(const char *path)
{
    struct diag diag = {0};
    struct elf_file *elf = elf_open(NULL, path, &diag, NULL);
    const struct section *names = elf ? elf_section(elf, ".dynstr") : NULL;
    const struct span text = names ? elf_bytes_at(elf, names->address) : (struct span){0};
    const struct span strings = span_slice(text, 0, names ? names->size : 0);
    enum reason reason = NOT_EXEMPT;
    if (names_leak_checker(strings))
        reason = CHECKS_LEAKS;
    else if (holds_text(strings, "\0ptrace", sizeof "\0ptrace"))
        reason = TRACES;
    if (elf)
        elf_close(elf);
    diag_clear(&diag);
    return reason;
}

static bool poke(uint32_t pid, uint64_t address, struct span bytes)
{
    for (size_t at = 0; at < bytes.size; at += sizeof(long)) {
        long word = 0;
        memcpy(&word, bytes.data + at, MIN(sizeof word, bytes.size - at));
        if (ptrace(PTRACE_POKETEXT, (pid_t)pid, address + at, word))
            return false;
    }
    return true;
}

/* Where the path that execve was given lies, if it still leads to that very file; else 0. */
static uint64_t find_given_path(uint32_t pid, int memory, const char *executable)
{
    AUTO_BUFFER vector = {0};
    task_read(pid, "auxv", &vector);
    uint64_t address = 0;
    for (size_t i = 0; i + 1 < vector.size / 8; i += 2)
        if (span_element(buffer_span(&vector), i, 8) == AT_EXECFN)
            address = span_element(buffer_span(&vector), i + 1, 8);
    char given[PATH_MAX] = "";
    file_read_at(memory, given, sizeof given - 1, address);
    AUTO_FREE char *path =
        string_format("/proc/%" PRIu32 "/%s/%s", pid, *given == '/' ? "root" : "cwd", given);
    return is_same_file(path, executable) ? address : 0;
}

/* A traced execve grants no privileges (execve(2)). So the process is made to call it again, as the
 * first thing that it does untraced. Its stack has argc, argv and the environment (the psABI). */
static bool repeat_exec(uint32_t pid, const char *executable)
{
    static const char own_file[] = "/proc/self/exe";
    const struct arch *arch;
    struct task_call call;
    if (task_arch(pid, &arch) || !task_call(pid, &call))
        return false;
    const int memory = task_open(pid, "mem");
    uint64_t count;
    const bool has_count = file_read_at(memory, &count, sizeof count, call.sp) == sizeof count;
    const uint64_t spare = call.sp - 2 * sizeof own_file;
    const uint64_t path = find_given_path(pid, memory, executable) ?: spare;
    close(memory);
    AUTO_BUFFER code = {0};
    return has_count &&
           append_exec_code(arch, (uint64_t[]){path, call.sp + 8, call.sp + 8 * (count + 2)},
                            &code) &&
           poke(pid, spare, (struct span){(const uint8_t *)own_file, sizeof own_file}) &&
           poke(pid, call.pc, buffer_span(&code));
}

static enum reason judge_process(struct exemptions *exemptions, uint32_t pid, const char *path)
{
    struct stat file;
    if (stat(path, &file))
        return UNREADABLE;
    const mode_t set_group = S_ISGID | S_IXGRP;
    if (file.st_mode & S_ISUID || (file.st_mode & set_group) == set_group ||
        getxattr(path, "security.capability", NULL, 0) > 0)
        return repeat_exec(pid, path) ? PRIVILEGED : LOST_PRIVILEGES;
    const uint64_t identity[] = {file.st_dev, file.st_ino, (uint64_t)file.st_ctim.tv_sec,
                                 (uint64_t)file.st_ctim.tv_nsec};
    const uint64_t key = hash_bytes((struct span){(const uint8_t *)identity, sizeof identity});
    if (!map_get(&exemptions->reasons, key).number)
        map_put_number(&exemptions->reasons, key, judge_file(path));
    return preloads_leak_checker(pid) ? CHECKS_LEAKS
                                      : (enum reason)map_get(&exemptions->reasons, key).number;
}

const char *exempt_process(struct exemptions *exemptions, uint32_t pid, const char **program)
{
    AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/exe", pid);
    const enum reason reason = judge_process(exemptions, pid, path);
    if (reason == NOT_EXEMPT || !process_lives(pid))
        return NULL;
    CLEANUP(arena_deinit) struct arena arena = {0};
    *program = exemptions->program;
    snprintf(exemptions->program, sizeof exemptions->program, "%s", task_name(pid, &arena));
    return reasons[reason];
}

void exemptions_deinit(struct exemptions *exemptions)
{
    map_deinit(&exemptions->reasons);
}
