/* A binary is an executable or library together with its separate debug files. The finder opens
 * each one once, however many cores and modules refer to it. */
#pragma once

#include "core/elf/linker.h"
#include "core/elf/symbols.h"
#include "core/locate/mounts.h"

struct search_paths {
    string_array debug_dirs; /* searched before /usr/lib/debug */
    bool no_system_debug_dir, no_debuginfod;
    const char *sysroot;
    const struct mounts *mounts; /* if known, they say where the files of the sysroot "/" are */
    string_array library_dirs;
    const char *perf_map;          /* that the user named, or NULL */
    const struct live_files *live; /* set by live_files_use */
    struct file_resolver resolver;
};

struct finder {
    const struct search_paths *paths;
    struct diag *diag;
    ARRAY(struct binary *) binaries;
    struct map by_identity;
    char *inferred_root; /* of the last executable that was found under one */
    struct downloader *downloader;
    struct map downloaded; /* binaries, by the hash of their build id */
};

struct binary {
    struct elf_file *elf;
    struct finder *finder;
    struct symbol_table exported;

    /* Looked for by the first call below that needs them. */
    bool debug_searched;
    struct elf_file *debug; /* the separate debug file */
    struct elf_file *alt;   /* what dwz moved out of it */
    struct elf_file *mini;  /* MiniDebugInfo */
    struct symbols symbols;

    char *folder;         /* that really holds it; see dwo_visit_candidates */
    struct buffer proofs; /* the digests of its files that the cache has needed */
};

/* For every path that comes from a target or its files. */
static inline const struct file_resolver *finder_resolver(const struct finder *finder)
{
    return &finder->paths->resolver;
}

void finder_deinit(struct finder *finder);
/* Fails if the file is no executable or library. */
struct binary *finder_open(struct finder *finder, const char *path, struct error *error);
/* The same for a file that our own readers of symbols and DWARF must understand. */
struct binary *finder_open_native(struct finder *finder, const char *path, struct error *error);
/* The crashed process's root, given or inferred; NULL if it is this machine's. */
const char *finder_root(const struct finder *finder);
/* As path_in_root, but through the process's mounts if `root` stands for them. */
char *finder_path_in(const struct finder *finder, const char *root, const char *path,
                     enum proof proof);
/* The file of a folder that has that build id, whatever its name. */
struct binary *finder_in_folder(struct finder *finder, const char *folder, struct span build_id);
/* The executable or library with that build id, or failing that its debug file alone. */
struct binary *finder_by_build_id(struct finder *finder, struct span build_id);
/* Ask debuginfod. Each is true if it got something, which finder_by_build_id or the binary then
 * has. */
bool finder_download(struct finder *finder, struct span build_id);
bool binary_download_debug_file(struct binary *binary);
/* Gives a binary without DWARF that of a debug file with its build id. */
void binary_borrow_debug_file(struct binary *binary, const struct binary *debug_only);
/* Takes over a file that is already open. */
struct binary *finder_adopt(struct finder *finder, struct elf_file *elf);

/* The file that has the binary's DWARF: itself, its debug file, or NULL. */
struct elf_file *binary_dwarf_file(struct binary *binary);
/* The path of its split-DWARF package, for the caller to free; NULL if there is none. */
char *binary_package_path(const struct binary *binary);
/* Gives `take` each path where a .dwo file may be, until it returns true. `built_in` is the folder
 * that `name` is relative to. For one thread at a time. */
void dwo_visit_candidates(struct binary *binary, const char *built_in, const char *name,
                          bool (*take)(void *context, const char *path), void *context);
/* Reads the compressed sections of its files to their checksums. False if a file is damaged. */
bool binary_verify(struct binary *binary);
struct symbols *binary_symbols(struct binary *binary);
enum linker binary_linker(const struct binary *binary);

/* The PLT section that holds an address, or NULL. */
struct section *binary_plt_at(const struct binary *binary, uint64_t address);
/* The GOT slot that the stub at an address jumps through, or 0. */
uint64_t binary_plt_slot(const struct binary *binary, uint64_t address);
/* Adds each place that the dynamic linker fills in from the symbol of that name. */
void binary_slots_of(const struct binary *binary, const char *name, u64_array *out);
/* If the address is in a PLT, the stub's start and the name of the function it leads to. */
bool binary_plt_stub(const struct binary *binary, uint64_t address, struct symbol *out);
