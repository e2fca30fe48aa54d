/* A process: a target, and the modules that were loaded in it. Knows no DWARF.
 *
 * Modules are listed from the core alone. A module's file is looked for only when something needs
 * it, and is used only if nothing in the core contradicts it. */
#pragma once

#include "core/locate/binary.h"
#include "core/process/target.h"

/* The path of every module of generated code. */
#define GENERATED_PATH "[jit]"

enum module_state {
    MODULE_UNUSED,
    MODULE_VERIFIED,
    MODULE_UNVERIFIED,
    MODULE_MISMATCHED,
    MODULE_MISSING,
    MODULE_UNREADABLE,
};

struct module {
    struct range range;
    uint64_t bias;          /* an address in the process minus the same address in the file */
    const char *path;       /* where the process had it; "" if the core does not say */
    const char *link_name;  /* what the dynamic linker called it, or NULL */
    struct span build_id;   /* the core's copy */
    segment_array segments; /* the core's copy, or else the file's once that is open */
    bool has_header;        /* the core holds its first page */
    bool is_vdso;
    bool is_generated;                 /* a compiler in the process made it, and it has no file */
    uint64_t file_offset;              /* of its ELF header, if it is stored inside another file */
    uint64_t link_entry, link_dynamic; /* its node in the link map, and the node's l_ld */

    enum module_state state;
    struct binary *binary;         /* for a missing file, what the core holds of it, if anything */
    const struct binary *rejected; /* the file that did not match */
    const char *unreadable;        /* the file that is there but could not be opened */
    const struct error *error;     /* and why */
};
typedef ARRAY(struct module *) module_array;

struct module_piece {
    struct range range;
    struct module *module;
};

struct process {
    struct target *target;
    const struct arch *arch;
    struct finder *finder;
    struct binary *given;   /* the executable that the user named, or NULL */
    bool given_is_library;  /* its build id is that of another module, such as ld.so */
    bool refuses_reads;     /* so that nothing is concluded from memory that we cannot interpret */
    bool has_later_modules; /* they were listed from memory that is not of a snapshot's moment */

    module_array modules;    /* by address */
    module_array link_order; /* those in the link map */
    struct module *executable;
    ARRAY(struct module_piece) pieces; /* by address; modules may lie in each other's gaps */
    struct arena arena;

    /* Generated code is looked for only when it is met, and its modules are in no other list. */
    module_array generated;
    void (*find_generated)(void *context, uint64_t address); /* may be NULL */
    void *find_context;
};

void process_init(struct process *process, struct target *target, struct finder *finder,
                  struct binary *executable);
void process_deinit(struct process *process);

/* As the dynamic linker called it, if it did. */
static inline const char *module_loaded_name(const struct module *module)
{
    return module->link_name ?: module->path;
}

/* Without a link map, they are in the order of their addresses. */
static inline const module_array *process_load_order(const struct process *process)
{
    return process->link_order.count ? &process->link_order : &process->modules;
}

/* Whether a path leads to a module's file, or to a debug file that is in use. */
bool process_has_file(const struct process *process, const char *path);
struct module *process_module_at(const struct process *process, uint64_t address);
/* The same for an address that may be in generated code. */
struct module *process_module_of_code(struct process *process, uint64_t address);
/* Adds an object whose segments lie at their own addresses, except where another module does. */
void process_add_generated(struct process *process, struct binary *binary);
/* Looks for the module's file on the first call. NULL if there is none that can be used, or if
 * `module` is NULL. */
struct binary *module_binary(struct process *process, struct module *module);
/* Why an unverified file may be of another build, to follow its name in a sentence; or NULL. */
const char *module_doubt(struct process *process, const struct module *module);
/* Whether the executable that the user named is the file of some module. */
bool process_uses_given(struct process *process);

/* Reads the core, or a module's file for what is read-only and was not dumped. */
enum read_status process_read(struct process *process, uint64_t address, void *into, size_t size);
bool process_read_uint(struct process *process, uint64_t address, size_t size, uint64_t *out);
bool process_read_word(struct process *process, uint64_t address, uint64_t *out);
/* Of an array of words, or before it. 0 if it cannot be read. */
uint64_t process_word_at(struct process *process, uint64_t address, int64_t index);
/* Appends at most `limit` bytes of a C string. False if memory ends first. */
bool process_read_string(struct process *process, uint64_t address, size_t limit,
                         struct buffer *out);
bool process_is_code(struct process *process, uint64_t address);

/* The thread's pthread_t, or 0. */
uint64_t process_pthread(struct process *process, const struct thread *thread);
/* A pthread_t is the thread pointer, or else the address of a structure that ends there. */
bool pthread_matches(uint64_t pthread, uint64_t thread_pointer);
