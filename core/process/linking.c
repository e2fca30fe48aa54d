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

/* The module's number in the dynamic thread vector (dtv). */
static uint64_t module_number(struct process *process, const struct module *module)
{
    if (module == process->executable)
        return 1;
    const uint64_t field = process_resolve(process, NULL, "_thread_db_link_map_l_tls_modid");
    uint64_t offset, number;
    return field && module->link_entry &&
                   process_read_uint(process, field + DESCRIBED_OFFSET, 4, &offset) &&
                   process_read_word(process, module->link_entry + offset, &number)
               ? number
               : 0;
}

/* glibc's dtv has two words for each module, and its length in the pair before the first
 * (sysdeps/generic/dl-dtv.h). */
bool process_thread_local(struct process *process, const struct thread *thread,
                          const struct module *module, uint64_t offset, uint64_t *out)
{
    const uint64_t word = process->arch->word_size, number = module_number(process, module);
    const uint64_t vector_field = process->arch->tls.dtv_word * word;
    uint64_t vector, length, block;
    if (!number || !process_read_word(process, thread->thread_pointer + vector_field, &vector) ||
        !process_read_word(process, vector - 2 * word, &length) || number > length ||
        length > UINT16_MAX || !process_read_word(process, vector + number * 2 * word, &block) ||
        !block || block == truncate_to(UINT64_MAX, word))
        return false;
    *out = block + offset;
    return true;
}
