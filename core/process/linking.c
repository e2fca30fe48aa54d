#include "core/process/linking.h"

uint64_t process_resolve(struct process *process, struct module *from, const char *name)
{
    struct binary *own = from ? module_binary(process, from) : NULL;
    struct symbol symbol;
    if (own && !symbol_is_dynamic(&own->exported, name))
        return symbols_named(binary_symbols(own), name, &symbol) ? symbol.address + from->bias : 0;
    const module_array *order =
        process->link_order.count ? &process->link_order : &process->modules;
    array_each (module, order) {
        const struct binary *binary = (*module)->is_vdso ? NULL : module_binary(process, *module);
        if (binary && symbol_find_exported(&binary->exported, name, &symbol))
            return symbol.address + (*module)->bias;
    }
    return 0;
}

/* glibc describes its fields for debuggers in three 32-bit words: size, count and offset
 * (nptl_db/db_info.c). */
enum { DESCRIBED_OFFSET = 8 };

static bool read_described(struct process *process, const char *field, uint64_t base, uint64_t *out)
{
    const uint64_t description = base ? process_resolve(process, NULL, field) : 0;
    uint64_t offset;
    return description && process_read_uint(process, description + DESCRIBED_OFFSET, 4, &offset) &&
           process_read_word(process, base + offset, out);
}

/* A thread's dynamic thread vector, which points at its block of each module's variables. */
struct dtv {
    uint64_t address, length, generation;
    bool is_musl;
};

/* glibc has two words for each module, its generation and a zero in the pair before the first, and
 * its length in the pair before that (sysdeps/generic/dl-dtv.h). musl has its length, and then one
 * word for each module (src/env/__init_tls.c). */
static bool read_dtv(struct process *process, const struct thread *thread, struct dtv *out)
{
    const struct tls_layout *tls = &process->arch->tls;
    const uint64_t word = process->arch->word_size, pointer = thread->thread_pointer;
    uint64_t address, first, second;
    if (!process_read_word(process, pointer + tls->dtv_word * word, &address))
        return false;
    const bool only_musl = !address; /* it leaves glibc's place empty, where the two differ */
    if ((only_musl &&
         !process_read_word(process, pointer + (uint64_t)tls->musl_dtv_word * word, &address)) ||
        !process_read_word(process, address, &first) ||
        !process_read_word(process, address + word, &second))
        return false;
    *out = (struct dtv){address, first, first, .is_musl = only_musl || second};
    return (out->is_musl || process_read_word(process, address - 2 * word, &out->length)) &&
           out->length <= UINT16_MAX;
}

/* 0 if the thread has no such block. */
static uint64_t dtv_block(struct process *process, const struct dtv *dtv, uint64_t number)
{
    const uint8_t word = process->arch->word_size;
    const uint64_t slot = dtv->address + number * (dtv->is_musl ? 1 : 2) * word;
    uint64_t block;
    return number && number <= dtv->length && process_read_word(process, slot, &block) &&
                   block != truncate_to(UINT64_MAX, word)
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

/* After dlclose, glibc gives the number to another module, and a thread keeps the old block until
 * it next asks for one. A struct dtv_slotinfo_list has a length, a link, and then a generation and
 * a link map for each number (sysdeps/generic/ldsodefs.h). */
static bool is_stale(struct process *process, const struct dtv *dtv, uint64_t number)
{
    const uint64_t word = process->arch->word_size;
    uint64_t list, length, generation;
    if (!read_described(process, "_thread_db_rtld_global__dl_tls_dtv_slotinfo_list",
                        process_resolve(process, NULL, "_rtld_global"), &list))
        return false;
    while (process_read_word(process, list, &length) && length) {
        if (number < length)
            return !process_read_word(process, list + (2 + 2 * number) * word, &generation) ||
                   generation > dtv->generation;
        number -= length;
        if (!process_read_word(process, list + word, &list))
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
    return read_described(process, "_thread_db_link_map_l_tls_modid", module->link_entry,
                          &number) &&
                   number <= dtv->length && !is_stale(process, dtv, number)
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
