#include "core/process/linking.h"

#include "core/process/glibc.h"

uint64_t process_resolve(struct process *process, struct module *from, const char *name)
{
    struct binary *own = from ? module_binary(process, from) : NULL;
    struct symbol symbol;
    if (own && !symbol_is_dynamic(&own->exported, name)) {
        if (symbols_named(binary_symbols(own), name, &symbol))
            return symbol.address + from->bias;
        /* A debug file has no dynamic symbols, so what it does not define may be imported. */
        if (own->exported.count)
            return 0;
    }
    const module_array *order = process_load_order(process);
    array_each (module, order) {
        const struct binary *binary = (*module)->is_vdso ? NULL : module_binary(process, *module);
        if (binary && symbol_find_exported(&binary->exported, name, &symbol))
            return symbol.address + (*module)->bias;
    }
    return 0;
}

/* For a field that has no usual place. */
static bool read_described(struct process *process, const char *field, uint64_t base, uint64_t *out)
{
    const uint64_t offset = base ? glibc_offset(process, field, 0) : 0;
    return offset && process_read_word(process, base + offset, out);
}

/* A thread's dynamic thread vector, which points at its block of each module's variables. */
struct dtv {
    uint64_t address, length, generation;
    uint64_t slot_size, block_offset;
    bool is_musl;
};

/* glibc has a slot of two words for each module. Its generation is in the slot before the first,
 * and its length in the one before that (sysdeps/generic/dl-dtv.h). */
static bool read_glibc_dtv(struct process *process, uint64_t address, struct dtv *out)
{
    const uint64_t word = process->arch->word_size;
    const uint64_t counter = address + glibc_offset(process, "dtv_t_counter", 0);
    *out = (struct dtv){address, .slot_size = glibc_element_size(process, "dtv_dtv", 2 * word),
                        .block_offset = glibc_offset(process, "dtv_t_pointer_val", 0)};
    return process_read_word(process, counter, &out->generation) &&
           process_read_word(process, counter - out->slot_size, &out->length);
}

/* musl has its length, and then one word for each module (src/env/__init_tls.c). */
static bool read_musl_dtv(struct process *process, uint64_t address, struct dtv *out)
{
    *out = (struct dtv){address, .slot_size = process->arch->word_size, .is_musl = true};
    return process_read_word(process, address, &out->length);
}

static bool read_dtv(struct process *process, const struct thread *thread, struct dtv *out)
{
    const struct tls_layout *tls = &process->arch->tls;
    const uint64_t word = process->arch->word_size, pointer = thread->thread_pointer;
    /* Where the control block is not part of struct pthread, the processor's ABI lays it out. */
    const uint64_t usual = tls->dtv_word * word;
    const uint64_t offset =
        tls->points_at_itself ? glibc_offset(process, "pthread_dtvp", usual) : usual;
    uint64_t address, second;
    if (!process_read_word(process, pointer + offset, &address))
        return false;
    const bool only_musl = !address; /* it leaves glibc's place empty, where the two differ */
    if ((only_musl &&
         !process_read_word(process, pointer + (uint64_t)tls->musl_dtv_word * word, &address)) ||
        !process_read_word(process, address + word, &second))
        return false;
    /* Where musl has its first block, glibc has a zero. */
    const bool is_musl = (only_musl || second) && glibc_age(process) == GLIBC_UNKNOWN;
    return (is_musl ? read_musl_dtv(process, address, out)
                    : !only_musl && read_glibc_dtv(process, address, out)) &&
           out->length <= UINT16_MAX;
}

/* 0 if the thread has no such block. */
static uint64_t dtv_block(struct process *process, const struct dtv *dtv, uint64_t number)
{
    const uint64_t slot = dtv->address + number * dtv->slot_size + dtv->block_offset;
    uint64_t block;
    return number && number <= dtv->length && process_read_word(process, slot, &block) &&
                   block != truncate_to(UINT64_MAX, process->arch->word_size)
               ? block
               : 0;
}

/* musl numbers the modules that have such variables in the order of loading, and unloads none. */
static uint64_t musl_number(struct process *process, const struct dtv *dtv,
                            const struct module *module)
{
    uint64_t count = 0, number = 0;
    array_each (each, &process->link_order) {
        if (!(*each)->segments.count)
            module_binary(process, *each);
        if (!segments_find(&(*each)->segments, PT_TLS))
            continue;
        count++;
        if (*each == module)
            number = count;
    }
    return count == dtv->length ? number : 0;
}

/* A struct dtv_slotinfo has the generation in which a module got its number, and its link map. */
static bool slot_is_current(struct process *process, const struct dtv *dtv, uint64_t slot,
                            const struct module *module)
{
    const uint64_t word = process->arch->word_size;
    uint64_t generation, map;
    return process_read_word(process, slot + glibc_offset(process, "dtv_slotinfo_gen", 0),
                             &generation) &&
           process_read_word(process, slot + glibc_offset(process, "dtv_slotinfo_map", word),
                             &map) &&
           generation <= dtv->generation && map == module->link_entry;
}

/* Only the dynamic linker defines it, so the libraries before that need not be opened. */
static uint64_t rtld_global(struct process *process)
{
    struct module *linker = process_module_at(process, target_auxiliary(process->target, AT_BASE));
    const struct binary *binary = module_binary(process, linker);
    struct symbol symbol;
    return binary && symbol_find_exported(&binary->exported, "_rtld_global", &symbol)
               ? symbol.address + linker->bias
               : process_resolve(process, NULL, "_rtld_global");
}

/* After dlclose, glibc gives the number to another module, and a thread keeps the old block until
 * it next asks for one. A struct dtv_slotinfo_list has a length, a link, and then a slot for each
 * number (sysdeps/generic/ldsodefs.h). */
static bool is_stale(struct process *process, const struct dtv *dtv, const struct module *module,
                     uint64_t number)
{
    const uint64_t word = process->arch->word_size;
    const uint64_t length_at = glibc_offset(process, "dtv_slotinfo_list_len", 0),
                   next_at = glibc_offset(process, "dtv_slotinfo_list_next", word),
                   slots_at = glibc_offset(process, "dtv_slotinfo_list_slotinfo", 2 * word),
                   slot_size = glibc_size(process, "dtv_slotinfo", 2 * word);
    uint64_t list, length;
    if (!read_described(process, "rtld_global__dl_tls_dtv_slotinfo_list", rtld_global(process),
                        &list))
        return false;
    while (process_read_word(process, list + length_at, &length) && length) {
        if (number < length)
            return !slot_is_current(process, dtv, list + slots_at + number * slot_size, module);
        number -= length;
        if (!process_read_word(process, list + next_at, &list))
            break;
    }
    return true;
}

/* The module's number in the dtv; 0 if unknown. */
static uint64_t module_number(struct process *process, const struct dtv *dtv,
                              const struct module *module)
{
    if (module == process->executable)
        return 1;
    if (dtv->is_musl)
        return musl_number(process, dtv, module);
    uint64_t number;
    return read_described(process, "link_map_l_tls_modid", module->link_entry, &number) &&
                   number <= dtv->length && !is_stale(process, dtv, module, number)
               ? number
               : 0;
}

bool process_thread_local(struct process *process, const struct thread *thread,
                          const struct module *module, uint64_t offset, uint64_t *out)
{
    struct dtv dtv;
    if (!read_dtv(process, thread, &dtv))
        return false;
    const uint64_t block = dtv_block(process, &dtv, module_number(process, &dtv, module));
    *out = block + offset;
    return block;
}

/* Until one is unloaded, modules are numbered in the order of loading. */
uint64_t process_usual_thread_local(struct process *process, const struct thread *thread,
                                    const struct module *module)
{
    uint64_t number = 0;
    array_each (each, &process->link_order) {
        number += segments_find(&(*each)->segments, PT_TLS) != NULL;
        if (*each != module)
            continue;
        const uint64_t dtv =
            process_word_at(process, thread->thread_pointer, process->arch->tls.dtv_word);
        return dtv ? process_word_at(process, dtv, 2 * (int64_t)number) : 0;
    }
    return 0;
}

void process_thread_local_blocks(struct process *process, const struct thread *thread,
                                 u64_array *out)
{
    struct dtv dtv;
    if (!read_dtv(process, thread, &dtv))
        return;
    for (uint64_t number = 1; number <= dtv.length; number++) {
        const uint64_t block = dtv_block(process, &dtv, number);
        if (block)
            array_push(out, block);
    }
}
