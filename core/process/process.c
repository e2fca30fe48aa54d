#include "core/process/process.h"

#include <unistd.h>

#include "core/process/modules.h"
#include "core/process/thread_pointers.h"

void process_init(struct process *process, struct target *target, struct finder *finder,
                  struct binary *executable)
{
    *process = (struct process){target, target->arch, finder, .given = executable};
    const uint64_t later_reads = target->later_reads;
    list_modules(process);
    process->has_later_modules = target->later_reads != later_reads;
    if (process->arch->lacks_thread_pointer)
        find_thread_pointers(process);
}

void process_deinit(struct process *process)
{
    array_each (module, &process->modules)
        array_deinit(&(*module)->segments);
    array_each (module, &process->generated)
        array_deinit(&(*module)->segments);
    array_deinit(&process->generated);
    array_deinit(&process->modules);
    array_deinit(&process->link_order);
    array_deinit(&process->pieces);
    arena_deinit(&process->arena);
}

bool process_has_file(const struct process *process, const char *path)
{
    array_each (module, &process->modules)
        if (is_same_file(path, (*module)->path))
            return true;
    array_each (binary, &process->finder->binaries) {
        const struct elf_file *const files[] = {(*binary)->elf, (*binary)->debug, (*binary)->alt};
        for (size_t i = 0; i < COUNT_OF(files); i++)
            if (files[i] && is_same_file(path, files[i]->path))
                return true;
    }
    return false;
}

struct module *process_module_at(const struct process *process, uint64_t address)
{
    const size_t below = array_count_up_to(&process->pieces, address);
    const struct module_piece *piece = below ? &process->pieces.items[below - 1] : NULL;
    return piece && range_holds(piece->range, address) ? piece->module : NULL;
}

struct module *process_module_of_code(struct process *process, uint64_t address)
{
    struct module *module = process_module_at(process, address);
    if (module || !process->find_generated || !process_is_code(process, address))
        return module;
    process->find_generated(process->find_context, address);
    return process_module_at(process, address);
}

/* Writable memory may have changed since it was loaded, so the file cannot stand in for it. */
static bool read_from_file(struct process *process, uint64_t address, void *into, size_t size)
{
    struct module *module = process_module_at(process, address);
    const struct binary *binary = module_binary(process, module);
    struct span bytes = binary ? elf_constant_bytes_at(binary->elf, address - module->bias, size)
                               : (struct span){0};
    if (bytes.size < size) {
        const struct excerpt kept =
            excerpt_near(&process->target->excerpts[EXCERPT_CONSTANTS], address);
        bytes = span_slice(kept.bytes, address - kept.address, size);
    } else if (binary) {
        bytes = file_copy_near(binary->elf->mapping.copies, span_slice(bytes, 0, size));
    }
    if (!bytes.size || bytes.size < size)
        return false;
    memcpy(into, bytes.data, size);
    if (process->target->constants_read)
        array_push(process->target->constants_read, (struct range){address, address + size});
    return true;
}

/* A data file has no build id. It is trusted only if it last changed before a proved time. */
static bool read_from_data_file(struct process *process, uint64_t address, void *into, size_t size)
{
    const struct mapping *mapping = target_mapping_at(process->target, address);
    const struct region *region = target_region_at(process->target, address);
    if (!mapping || size > mapping->range.end - address || !region || region->held_size ||
        (region->flags & (PF_R | PF_W)) != PF_R || process_module_at(process, address))
        return false;
    const char *root = process_root(process);
    if (!process->target->proved_time || (!root && process->target->is_from_elsewhere)) {
        diag_trace(process->finder->diag, "did not read %s: nothing proves that it is unchanged",
                   mapping->path);
        return false;
    }
    AUTO_FREE char *path = finder_path_in(process->finder, root, mapping->path, WITHOUT_PROOF);
    struct stat status;
    int descriptor;
    if (!path || !file_open(finder_resolver(process->finder), path, &descriptor, &status, NULL))
        return false;
    const bool was_read = status.st_ctime < process->target->proved_time && status.st_blocks &&
                          file_read_at(descriptor, into, size,
                                       mapping->offset + address - mapping->range.start) == size;
    close(descriptor);
    return was_read;
}

/* A running process's code and constants need not be copied while it stands still, since the file
 * that was mapped then has them. That is in doubt only if they read otherwise now. */
static enum read_status read_target(struct process *process, uint64_t address, void *into,
                                    size_t size)
{
    struct target *target = process->target;
    const uint64_t later_reads = target->later_reads;
    const size_t wanted_count = target->wanted.count;
    const enum read_status status = target_read(target, address, into, size);
    if (target->later_reads == later_reads)
        return status;
    const struct region *region = target_region_at(target, address);
    if (!region || region->flags & PF_W)
        return status;
    AUTO_FREE uint8_t *constant = reallocate(NULL, size, 1);
    const uint64_t with_this_read = target->later_reads;
    if (!read_from_file(process, address, constant, size))
        return status;
    /* Looking for the file may have read more. */
    if (target->later_reads == with_this_read &&
        (status != READ_OK || memcmp(constant, into, size) == 0)) {
        target->later_reads = later_reads;
        target->wanted.count = wanted_count;
    }
    memcpy(into, constant, size);
    return READ_OK;
}

enum read_status process_read(struct process *process, uint64_t address, void *into, size_t size)
{
    if (process->refuses_reads)
        return READ_ABSENT;
    address = without_tag(process->arch, address);
    const enum read_status status = read_target(process, address, into, size);
    /* What the target had may differ from the file. */
    if (status != READ_ABSENT || process->target->is_unstarted)
        return status;
    return read_from_file(process, address, into, size) ||
                   read_from_data_file(process, address, into, size)
               ? READ_OK
               : status;
}

bool process_read_uint(struct process *process, uint64_t address, size_t size, uint64_t *out)
{
    uint8_t bytes[8];
    if (size > sizeof bytes || process_read(process, address, bytes, size) != READ_OK)
        return false;
    struct cursor in = cursor_over((struct span){bytes, size});
    *out = size ? cursor_ordered(&in, size, process->arch->is_big_endian) : 0;
    return true;
}

bool process_read_word(struct process *process, uint64_t address, uint64_t *out)
{
    return process_read_uint(process, address, process->arch->word_size, out);
}

/* Appends the start of a string that a core itself holds, without its NUL, and returns its size. A
 * step stays within a page, so no page is read that the string is not in. */
static size_t read_held_text(struct process *process, uint64_t address, size_t limit,
                             struct buffer *out)
{
    enum { STEP = 64 };
    size_t done = 0;
    while (done < limit && !process->refuses_reads && !target_is_running(process->target)) {
        const uint64_t at = without_tag(process->arch, address + done);
        const size_t step = MIN(limit - done, STEP - at % STEP);
        const struct region *region = target_region_at(process->target, at);
        char *room = (char *)buffer_room(out, step);
        if (!region || at - region->address + step > region->held_size ||
            target_read(process->target, at, room, step) != READ_OK)
            break;
        const size_t length = strnlen(room, step);
        out->size += length;
        done += length;
        if (length < step)
            break;
    }
    return done;
}

uint64_t process_word_at(struct process *process, uint64_t address, int64_t index)
{
    const uint64_t at = address + (uint64_t)index * process->arch->word_size;
    uint64_t word;
    return process_read_word(process, at, &word) ? word : 0;
}

bool process_read_string(struct process *process, uint64_t address, size_t limit,
                         struct buffer *out)
{
    for (size_t done = read_held_text(process, address, limit, out); done < limit; done++) {
        uint8_t byte;
        if (process_read(process, address + done, &byte, 1) != READ_OK)
            return false;
        if (!byte)
            break;
        buffer_byte(out, byte);
    }
    return true;
}

bool process_is_code(struct process *process, uint64_t address)
{
    const struct region *mapped = target_region_at(process->target, address);
    if (mapped && (mapped->flags & PF_X))
        return true;
    /* gcore has no segment for what it did not dump, and qemu can drop the flag. */
    struct module *module = process_module_at(process, address);
    if (!module)
        return false;
    if (!module->segments.count && !module_binary(process, module))
        return !mapped;
    array_each (segment, &module->segments)
        if (segment->type == PT_LOAD && (segment->flags & PF_X) &&
            address - module->bias - segment->address < segment->memory_size)
            return true;
    return false;
}

uint64_t process_pthread(struct process *process, const struct thread *thread)
{
    if (thread->pthread)
        return thread->pthread;
    /* Where the thread pointer is the pthread_t, it points at itself. */
    uint64_t self;
    return process->arch->tls.points_at_itself &&
                   process_read_word(process, thread->thread_pointer, &self) &&
                   self == thread->thread_pointer
               ? self
               : 0;
}

bool pthread_matches(uint64_t pthread, uint64_t thread_pointer)
{
    return pthread && thread_pointer - pthread < ELF_PAGE_SIZE;
}
