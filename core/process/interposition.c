/* Which copy of a variable is used, where several modules define it.
 *
 * The order of loading does not settle that: a library may be linked with -Bsymbolic, or loaded
 * with RTLD_LOCAL or RTLD_DEEPBIND. The slot that the dynamic linker filled in does. */
#include "core/process/linking.h"

struct definition {
    struct module *module;
    struct symbol symbol;
    bool is_global; /* its module was loaded at start-up, so that every other sees it */
};
typedef ARRAY(struct definition) definition_array;

/* Those of the modules up to `last`, in the order of loading. */
static void list_definitions(struct process *process, const struct module *last, const char *name,
                             definition_array *out)
{
    /* What dlopen loads comes after the dynamic linker. */
    const struct module *linker =
        process_module_at(process, target_auxiliary(process->target, AT_BASE));
    bool is_global = linker;
    array_each (module, &process->link_order) {
        const struct binary *binary = (*module)->is_vdso ? NULL : module_binary(process, *module);
        struct symbol symbol;
        if (binary && symbol_find_exported(&binary->exported, name, &symbol))
            array_push(out, (struct definition){*module, symbol,
                                                is_global || *module == process->executable});
        is_global &= *module != linker;
        if (*module == last)
            return;
    }
}

static bool is_symbolic(const struct elf_file *elf)
{
    const struct span dynamic = section_all(elf_section_of_type(elf, SHT_DYNAMIC));
    return elf_dynamic_value(dynamic, elf->header.word_size, elf->header.is_big_endian, DT_FLAGS) &
           DF_SYMBOLIC;
}

static const struct definition *named_by_slot(struct process *process, const struct module *module,
                                              const u64_array *slots, const definition_array *all)
{
    uint64_t address;
    array_each (slot, slots)
        array_each (each, all)
            if (each->symbol.type != STT_TLS &&
                process_read_word(process, *slot + module->bias, &address) &&
                address == each->symbol.address + each->module->bias)
                return each;
    return NULL;
}

/* The last of `all` is the module's own. */
static const struct definition *choose(struct process *process, const char *name,
                                       const definition_array *all)
{
    const struct definition *first = all->items, *own = array_last(all);
    const struct binary *binary = own->module->binary;
    u64_array slots = {0};
    binary_slots_of(binary, name, &slots);
    const struct definition *named = named_by_slot(process, own->module, &slots, all);
    const bool has_slot = slots.count;
    array_deinit(&slots);
    if (named)
        return named;
    if (is_symbolic(binary->elf) || own->symbol.is_protected)
        return own;
    if (first->is_global || first->symbol.binding == STB_GNU_UNIQUE)
        return first;
    return has_slot ? NULL : own;
}

bool process_bind_variable(struct process *process, struct module *module, const char *name,
                           struct module **owner, struct symbol *symbol)
{
    const struct binary *binary = module_binary(process, module);
    *owner = module;
    if (!binary || !symbol_find_exported(&binary->exported, name, symbol) ||
        module == process->executable)
        return true;
    definition_array all = {0};
    list_definitions(process, module, name, &all);
    bool is_known = true;
    if (all.count > 1 && array_last(&all)->module == module) {
        const struct definition *chosen = choose(process, name, &all);
        is_known = chosen;
        if (chosen) {
            *owner = chosen->module;
            *symbol = chosen->symbol;
        }
    }
    array_deinit(&all);
    return is_known;
}
