/* A program is a core or a running process, seen through one session's files.
 *
 * Nothing is read until it is asked for, and what was read is kept. Whatever a question returns is
 * final: the engine has already asked again if it met a damaged cache. Text and other data in an
 * answer last until the program is closed, sampled again or given other options, unless the caller
 * gave an arena for them. Values, types and reports hold their program, and so outlast its closing.
 *
 * A question that is cancelled fails with ERROR_CANCELLED. */
#pragma once

#include <pthread.h>

#include "cmd/engine/session.h"
#include "core/live/halt.h"
#include "core/process/target.h"
#include "dwarf/unwind/unwind.h"

enum { DEFAULT_MAX_VALUE_SIZE = 65536 }; /* gdb's */
enum { LARGEST_VALUE_SIZE = 1 << 28 };   /* a damaged type can claim any size */

struct program;

/* What the frames depend on. */
struct stack_options {
    enum unwind_mode unwind;
    bool past_main;
};

struct program_request {
    const char *core;       /* "-" is standard input */
    uint32_t pid;           /* of a running process, in place of the core */
    const char *executable; /* may be NULL */
    bool holds;             /* the process stays stopped until the program is closed */
    struct stack_options options;
    const struct halt *halt; /* of a followed process, in place of the core; it is held */
};

/* The error's message names the file or the process. A process needs a session of its own. */
struct program *program_open(struct session *session, const struct program_request *request,
                             struct error *error);
/* A program with no memory, threads or files, for expressions that need none. */
struct program *program_open_empty(struct session *session);
/* The same with the code, the initial data and the debug information of one file, which is read at
 * the addresses that it was linked for. The error's message does not name the file. */
struct program *program_open_unstarted(struct session *session, const char *path,
                                       struct error *error);
/* The same core or process through another session, or with another executable, which may be NULL.
 * Closes the old program. */
struct program *program_reopen(struct program *old, struct session *session,
                               const char *executable);
/* Lets a held process go on. Its memory can still be read, but is of later moments. */
void program_detach(struct program *program);
/* Lets a process go on, and makes the frames stale. NULL is ignored. */
void program_close(struct program *program);

static inline void program_cleanup(struct program *const *program)
{
    program_close(*program);
}
#define AUTO_PROGRAM CLEANUP(program_cleanup) struct program

/* Whether a file that starts with these bytes is packed in a way that cores are read from. */
bool core_head_is_compressed(struct span head);

/* Opening in two steps, for a caller that chooses the session by what the core holds. */
struct opened_target;
struct opened_target *core_open(const char *path, struct observer observer, struct error *error);
void opened_target_release(struct opened_target *opened);
/* A number that tells most executables and their builds apart, without reading any memory. */
uint64_t core_program_key(const struct opened_target *core);
/* What is wrong with the core itself. */
struct diag *core_diag(struct opened_target *core);
/* Whether its path can be opened again. */
bool core_is_file(const struct opened_target *core);
/* For a core that comes through a pipe, and so has no time of its own. */
void core_set_time(struct opened_target *core, int64_t seconds);
/* The program holds the core too. Where threads share the session, `session_lock` is the lock that
 * the caller holds; the program lets go of it while it decodes the core again. Otherwise it is
 * NULL. */
struct program *program_of_core(struct session *session, struct opened_target *core,
                                pthread_mutex_t *session_lock);

/* If they differ from the last, the frames become stale. */
void program_set_options(struct program *program, struct stack_options options);
/* How the symbol after an address is shown in values and instructions. */
struct label_options {
    uint64_t max_offset; /* an address further into its symbol has no label; 0 for no limit */
    bool shows_line;     /* "<main+4 at main.c:3>" */
};

void program_set_label_options(struct program *program, struct label_options options);
/* The most bytes that one value may be read as. */
void program_set_max_value_size(struct program *program, uint64_t size);

/* What a program can give depends on where its stacks come from. */
enum source_ability {
    /* Memory and code, in a byte order and an instruction set that we can interpret. */
    GIVES_MEMORY = 1 << 0,
    /* Our own indexes of the files: functions, call sites, variables and types. */
    GIVES_RECORDS = 1 << 1,
    /* Each frame's registers, and so its place on the stack. */
    GIVES_REGISTERS = 1 << 2,
    /* The program's unwinder made the frames, and can make them again to go further. */
    GIVES_UNWINDING = 1 << 3,

    GIVES_VALUES = GIVES_MEMORY | GIVES_RECORDS | GIVES_REGISTERS,
};

/* Whether it gives all of those. If not, the error is ERROR_UNSUPPORTED. */
bool program_can_give(const struct program *program, unsigned abilities, struct error *error);

/* What the kernel recorded: threads, regions, mappings, the signal and the auxiliary vector. */
const struct target *program_target(const struct program *program);
/* Moves to `into` the warnings and the damage that it and its session have gathered. */
void program_take_diagnostics(struct program *program, struct diag *into);
/* Whether the cache could have answered all that has been asked, so far as it ever stores it. */
bool program_was_cached(const struct program *program);
/* Whether a path leads to its core, to a module's file, or to a debug file that is in use. */
bool program_uses_file(const struct program *program, const char *path);

/* Reads all of the bytes, or fails with ERROR_FAULT. */
bool program_read(struct program *program, uint64_t address, void *into, size_t size,
                  struct error *error);
/* Appends at most `limit` bytes of a C string. What came before a fault is appended too. */
bool program_read_string(struct program *program, uint64_t address, size_t limit,
                         struct buffer *out, struct error *error);

struct section_facts {
    const char *name;
    struct range range; /* in the process */
};

/* Its strings are not yet safe to print. */
struct module_facts {
    const char *name; /* the dynamic linker's, or else the path */
    const char *path; /* where the process had it */
    uint64_t start;
    bool is_vdso;

    const char *file, *real_file; /* that is read, as found and without links; NULL if none is */
    bool has_dwarf;
    uint64_t entry;
    struct range text; /* `start` is 0 if the file has no .text */
    struct {
        const struct section_facts *items;
        size_t count;
    } sections; /* those that are loaded */
};

struct module_list {
    const struct module_facts *items;
    size_t count;
};

/* False if the target does not say which module is the executable. */
bool program_executable(struct program *program, struct arena *arena, struct module_facts *out);
/* The other modules whose names contain `part`, in the order of loading. Looks for their files. */
struct module_list program_libraries(struct program *program, const char *part,
                                     struct arena *arena);

struct symbol_facts {
    const char *name; /* demangled */
    uint64_t offset;  /* of the address from its start */
    const char *section;
    const char *module; /* NULL where the program has only one */
};

/* The ELF symbol that an address lies in. Fails with ERROR_NOT_FOUND if there is none. */
bool program_symbol_at(struct program *program, uint64_t address, struct arena *arena,
                       struct symbol_facts *out, struct error *error);
