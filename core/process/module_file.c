/* The search for a module's file, and the checks that it is the one that was loaded. */
#include <errno.h>

#include "core/locate/live_files.h"
#include "core/process/modules.h"

static bool same_layout(const segment_array *a, const segment_array *b)
{
    for (size_t i = 0; i < MIN(a->count, b->count); i++)
        if (a->items[i].type == PT_LOAD && (a->items[i].address != b->items[i].address ||
                                            a->items[i].memory_size != b->items[i].memory_size))
            return false;
    return true;
}

static bool has_only_mappings(const struct module *module)
{
    return !module->has_header && module->range.end > module->range.start;
}

static uint64_t bias_with(const struct module *module, const struct elf_file *elf)
{
    return has_only_mappings(module) ? module->range.start - segments_extent(&elf->segments).start
                                     : module->bias;
}

/* The entry point of the file that the kernel started: the executable, or the dynamic linker. */
static uint64_t entry_point(const struct process *process)
{
    return target_auxiliary(process->target, AT_ENTRY);
}

static bool has_other_entry(const struct process *process, const struct module *module,
                            const struct elf_file *elf)
{
    const uint64_t entry = entry_point(process);
    return process_module_at(process, entry) == module &&
           elf->header.entry + bias_with(module, elf) != entry;
}

static enum module_state match_state(const struct process *process, const struct module *module,
                                     const struct elf_file *elf)
{
    if (module->build_id.size)
        return span_equal(module->build_id, elf->build_id) ? MODULE_VERIFIED : MODULE_MISMATCHED;
    const struct segment *dynamic = segments_find(&elf->segments, PT_DYNAMIC);
    const bool moved = dynamic && module->link_dynamic &&
                       dynamic->address + bias_with(module, elf) != module->link_dynamic;
    return moved || has_other_entry(process, module, elf) ||
                   elf->header.machine != process->arch->machine ||
                   elf->header.is_big_endian != process->arch->is_big_endian ||
                   !same_layout(&module->segments, &elf->segments)
               ? MODULE_MISMATCHED
               : MODULE_UNVERIFIED;
}

static void offer(const struct process *process, struct module *module, struct binary *binary)
{
    if (!binary || module->binary)
        return;
    module->state = match_state(process, module, binary->elf);
    diag_trace(process->finder->diag, "tried %s: %s", binary->elf->path,
               module->state == MODULE_MISMATCHED ? "it is from another build" : "found");
    if (module->state == MODULE_MISMATCHED) {
        module->rejected = module->rejected ?: binary;
        return;
    }
    module->binary = binary;
    module->bias = bias_with(module, binary->elf);
    if (!module->segments.count)
        array_each (segment, &binary->elf->segments)
            array_push(&module->segments, *segment);
}

static bool may_be_there(const struct process *process, const char *path)
{
    struct stat status;
    return file_status(finder_resolver(process->finder), path, &status)
               ? errno != ENOENT && errno != ENOTDIR
               : S_ISREG(status.st_mode);
}

static void try_path(struct process *process, struct module *module, const char *folder,
                     const char *name)
{
    if (module->binary || !folder || !name || !name[0])
        return;
    AUTO_FREE char *path =
        string_format("%s%s%s", folder, *folder && *name != '/' ? "/" : "", name);
    AUTO_ERROR error = {0};
    struct binary *binary = module->file_offset
                                ? open_embedded(process->finder, path, module->file_offset, &error)
                                : finder_open(process->finder, path, &error);
    if (!binary && !module->unreadable && may_be_there(process, path)) {
        module->unreadable = arena_string(&process->arena, path);
        module->error = error_in_arena(&process->arena, &error);
    }
    if (!binary)
        diag_trace(process->finder->diag, "tried %s: %s", path, error.message);
    offer(process, module, binary);
}

static void try_in_root(struct process *process, struct module *module, const char *root,
                        const char *name)
{
    if (module->binary || !root || !name[0])
        return;
    AUTO_FREE char *inside = finder_path_in(process->finder, root, name,
                                            module->build_id.size ? WITH_PROOF : WITHOUT_PROOF);
    try_path(process, module, "", inside);
}

static void try_beside(struct process *process, struct module *module, const char *file)
{
    AUTO_FREE char *folder =
        module->binary ? NULL : path_real_folder(finder_resolver(process->finder), file);
    try_path(process, module, folder, path_basename(module->path));
}

/* Such a name meant one of the process's own descriptors, and would now mean one of ours. */
static bool names_descriptor(const char *name)
{
    return starts_with(name, "/proc/") || starts_with(name, "/dev/fd/");
}

static void try_root(struct process *process, struct module *module, const char *root)
{
    try_in_root(process, module, root, module->path);
    if (module->link_name && strcmp(module->link_name, module->path) != 0 &&
        !names_descriptor(module->link_name))
        try_in_root(process, module, root, module->link_name);
}

/* An executable at ROOT/usr/bin/x that the core calls /usr/bin/x has its libraries under ROOT. */
static const char *inferred_root(struct process *process)
{
    if (!process->given || !process->executable || process->executable->path[0] != '/')
        return NULL;
    const char *real = elf_real_path(process->given->elf);
    const size_t length = strlen(real), tail = strlen(process->executable->path);
    if (length <= tail || strcmp(real + length - tail, process->executable->path) != 0)
        return NULL;
    free(process->finder->inferred_root);
    process->finder->inferred_root = string_format("%.*s", (int)(length - tail), real);
    return process->finder->inferred_root;
}

const char *process_root(struct process *process)
{
    return process->finder->paths->sysroot ?: inferred_root(process);
}

/* In a tree that was moved or unpacked elsewhere, such as an AppImage, a library is as far from the
 * executable as it was. Without a build id, the executable's folders must have kept their names. */
static void try_in_moved_tree(struct process *process, struct module *module)
{
    if (module->binary || !process->given || !process->executable)
        return;
    const char *old = process->executable->path, *real = elf_real_path(process->given->elf);
    size_t shared = 0;
    for (size_t i = 0; old[i] && old[i] == module->path[i]; i++)
        if (old[i] == '/')
            shared = i;
    const char *tail = old + shared;
    if (!shared)
        return;
    /* An executable at the top of the tree has only that folder's name to show. */
    const char *named = strrchr(tail, '/') != tail ? tail : memrchr(old, '/', shared) ?: old;
    const bool kept_names =
        strlen(real) >= strlen(named) && strcmp(real + strlen(real) - strlen(named), named) == 0;
    if (!module->build_id.size && !kept_names)
        return;
    AUTO_FREE char *top = string_format("%s", real);
    for (; tail && strchr(top, '/'); tail = strchr(tail + 1, '/'))
        *strrchr(top, '/') = 0;
    try_path(process, module, top, module->path + shared);
}

static void search_folders(struct process *process, struct module *module, const char *root)
{
    const struct search_paths *paths = process->finder->paths;
    if (paths->live)
        try_path(process, module, "", live_files_name_in(paths->live, module->range));
    array_each (folder, &paths->library_dirs) {
        try_path(process, module, *folder, path_basename(module->link_name ?: ""));
        try_path(process, module, *folder, path_basename(module->path));
    }
    try_root(process, module, root);
    /* This machine's file stands in for one under a root only if its build id proves it. */
    if (!root || module->build_id.size) {
        try_root(process, module, "");
        try_in_moved_tree(process, module);
    }
    if (!module->build_id.size)
        return;
    if (process->given)
        try_beside(process, module, process->given->elf->path);
    try_beside(process, module, process->target->name);
    array_each (folder, &paths->library_dirs)
        if (!module->binary)
            offer(process, module, finder_in_folder(process->finder, *folder, module->build_id));
}

static void use_image_in_core(struct process *process, struct module *module)
{
    struct elf_file *image = rebuild_image(process, module);
    if (!image)
        return;
    module->binary = finder_adopt(process->finder, image);
    if (module->is_vdso)
        module->state = MODULE_VERIFIED;
}

static bool is_given(const struct process *process, const struct module *module)
{
    if (!process->given)
        return false;
    if (module->build_id.size && span_equal(module->build_id, process->given->elf->build_id))
        return true;
    const bool is_linker = !module->build_id.size && given_was_started_by_linker(process) &&
                           (process_module_at(process, entry_point(process)) ?: module) == module;
    return module == process->executable && !process->given_is_library && !is_linker;
}

static bool is_debug_file_of(const struct binary *binary, const struct module *module)
{
    return binary && binary->elf->is_debug_only && module->build_id.size &&
           span_equal(module->build_id, binary->elf->build_id);
}

/* A debug file that was named as the executable has no code, so the real file is wanted too. */
static void offer_given(struct process *process, struct module *module, const char *root)
{
    if (is_debug_file_of(process->given, module))
        search_folders(process, module, root);
    if (module->binary && module->binary != process->given)
        binary_borrow_debug_file(module->binary, process->given);
    offer(process, module, process->given);
}

struct binary *module_binary(struct process *process, struct module *module)
{
    if (!module)
        return NULL;
    if (module->state != MODULE_UNUSED)
        return module->binary;
    module->state = MODULE_MISSING;
    const char *root = process_root(process);
    if (is_given(process, module))
        offer_given(process, module, root);
    else if (!module->is_vdso)
        search_folders(process, module, root);
    if (!module->binary && !module->is_vdso && module->build_id.size)
        offer(process, module, finder_by_build_id(process->finder, module->build_id));
    if (module->state == MODULE_MISSING && module->unreadable)
        module->state = MODULE_UNREADABLE;
    if (!module->binary)
        use_image_in_core(process, module);
    return module->binary;
}

bool process_uses_given(struct process *process)
{
    array_each (module, &process->modules) {
        if (is_given(process, *module))
            module_binary(process, *module);
        if ((*module)->binary == process->given || is_debug_file_of(process->given, *module))
            return true;
    }
    return false;
}
