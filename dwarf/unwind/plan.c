#include "dwarf/unwind/plan.h"

#include "dwarf/cfi/kept_row.h"

static void destroy_cfi(void *cfi)
{
    cfi_deinit(cfi);
    free(cfi);
}

void cfi_cache_deinit(struct cfi_cache *cache)
{
    map_destroy_values(&cache->by_binary, destroy_cfi);
}

struct cfi *cfi_of(struct cfi_cache *cache, struct binary *binary)
{
    struct cfi *cfi = map_get(&cache->by_binary, (uintptr_t)binary).pointer;
    if (!cfi) {
        cfi = allocate_zeroed(1, sizeof *cfi);
        cfi_init(cfi, binary);
        map_put_pointer(&cache->by_binary, (uintptr_t)binary, cfi);
    }
    return cfi;
}

struct span code_at(struct process *process, uint64_t address)
{
    struct module *module = process_module_at(process, address);
    const struct binary *binary = module_binary(process, module);
    return binary ? elf_bytes_at(binary->elf, address - module->bias) : (struct span){0};
}

static void look_for_call(struct process *process, struct plan *plan)
{
    uint8_t code[8];
    for (size_t size = sizeof code; size && !plan->code_is_readable; size--) {
        plan->code_is_readable = process_read(process, plan->pc - size, code, size) == READ_OK;
        plan->follows_call =
            plan->code_is_readable &&
            plan->code->ends_in_call((struct span){code, size}, plan->pc, &plan->call_target);
    }
    plan->call_target = truncate_to(plan->call_target, process->arch->word_size);
}

static bool starts_stack(struct process *process, const struct plan *plan)
{
    enum { BEFORE = 8, AFTER = 16 };
    uint8_t code[BEFORE + AFTER];
    /* The code may end, with its segment, soon after the pc. */
    for (size_t after = AFTER; after >= AFTER / 2; after--)
        if (process_read(process, plan->pc - BEFORE, code, BEFORE + after) == READ_OK)
            return plan->code->starts_stack((struct span){code, BEFORE},
                                            (struct span){code + BEFORE, after});
    return false;
}

/* An unmapped address near a library was probably unloaded by dlclose. A return address that a
 * buffer overrun wrote rarely points there. */
static bool is_in_unloaded_library(struct process *process, uint64_t address)
{
    enum { NEAR = 64 << 20 };
    if (target_region_at(process->target, address) || process_module_at(process, address))
        return false;
    for (size_t i = array_count_up_to(&process->pieces, saturating_add(address, NEAR));
         i-- && saturating_add(process->pieces.items[i].range.end, NEAR) >= address;)
        if (process->pieces.items[i].module != process->executable)
            return true;
    return false;
}

static bool is_in_main(struct unwinder *unwinder, struct binary *binary, uint64_t address)
{
    struct symbol *symbol = &unwinder->main;
    if (!symbol->name && !symbol_find_exported(&binary->exported, "main", symbol) &&
        !symbols_named(binary_symbols(binary), "main", symbol))
        symbol->name = "";
    return address - symbol->address < symbol->size;
}

static void plan_by_cfi(struct unwinder *unwinder, struct plan *plan, const struct cfi_row *row)
{
    const bool by_frame_pointer =
        unwinder->mode != UNWIND_CFI && cfi_row_has_frame_pointer(row, unwinder->process->arch);
    const uint64_t bias = plan->module->bias;
    plan->function = (struct range){row->function.start + bias, row->function.end + bias};
    plan->is_outermost = row->registers[row->return_column].kind == RULE_UNDEFINED;
    plan->is_trampoline = row->is_signal_frame;
    plan->rules = unwind_rules_of_row(unwinder, row,
                                      row->is_signal_frame ? FOUND_BY_SIGNAL_CONTEXT
                                      : by_frame_pointer   ? FOUND_BY_FRAME_POINTER
                                                           : FOUND_BY_CFI);
}

static void plan_by_symbol(struct unwinder *unwinder, struct plan *plan, struct binary *binary)
{
    const uint64_t bias = plan->module->bias;
    struct symbol symbol;
    if (symbols_at(binary_symbols(binary), plan->lookup - bias, &symbol)) {
        plan->function = (struct range){symbol.address + bias, symbol.address + bias + symbol.size};
        /* A split-off part runs in its parent's frame, which its own code does not set up. */
        if (strstr(symbol.name, ".cold") || strstr(symbol.name, ".__part."))
            return;
    }
    if (unwinder->mode == UNWIND_AUTO)
        plan->rules = prologue_rules(unwinder, plan);
}

void keep_row(struct unwinder *unwinder, const struct plan *plan, const struct cfi_row *row)
{
    if (!unwinder->rows_used)
        return;
    AUTO_BUFFER bytes = {0};
    kept_row_write(row, &bytes);
    excerpt_write((struct excerpt){plan->lookup, buffer_span(&bytes)}, unwinder->rows_used);
}

/* A debug file has no .eh_frame, but a slim core has the rows that its stacks need. */
static bool find_row(struct unwinder *unwinder, const struct plan *plan, struct binary *binary,
                     struct cfi_row *out)
{
    const struct excerpt kept =
        excerpt_near(&unwinder->process->target->excerpts[EXCERPT_CFI_ROW], plan->lookup);
    const bool is_found = (binary && cfi_row_at(cfi_of(unwinder->cfi, binary),
                                                plan->lookup - plan->module->bias, out)) ||
                          (kept.address == plan->lookup && kept_row_read(kept.bytes, out));
    if (is_found)
        keep_row(unwinder, plan, out);
    return is_found;
}

static void plan_in_binary(struct unwinder *unwinder, struct plan *plan, struct binary *binary)
{
    const uint64_t address = plan->lookup - plan->module->bias;
    struct cfi_row row;
    const bool has_cfi = find_row(unwinder, plan, binary, &row);
    if (has_cfi)
        plan_by_cfi(unwinder, plan, &row);
    else
        plan_by_symbol(unwinder, plan, binary);
    if (!has_cfi && unwinder->process->arch->has_arm_exceptions)
        plan_by_exception_index(unwinder, plan);
    plan->is_entry = (plan->follows_call || plan->pc == plan->lookup) &&
                     is_in_entry_code(unwinder->process, plan);
    plan->is_outermost |= plan->is_entry && !has_cfi;
    plan->needs_vector_length = rules_need_vector_length(unwinder->process->arch, &plan->rules);
    plan->is_main =
        plan->module == unwinder->process->executable && is_in_main(unwinder, binary, address);
}

static void make_plan(struct unwinder *unwinder, struct plan *plan)
{
    struct process *process = unwinder->process;
    plan->module = process_module_of_code(process, plan->lookup);
    plan->is_code = process_is_code(process, plan->lookup) || process_is_code(process, plan->pc);
    if (!plan->is_code) {
        plan->was_unloaded = is_in_unloaded_library(process, plan->pc);
        return;
    }
    struct binary *binary = module_binary(process, plan->module);
    plan->signal_frame = signal_frame_at(process, plan->pc);
    if (plan->signal_frame) {
        plan->is_trampoline = true;
        plan->rules = signal_frame_rules(unwinder, plan->signal_frame);
        return;
    }
    look_for_call(process, plan);
    struct cfi_row row;
    if (binary)
        plan_in_binary(unwinder, plan, binary);
    else if (plan->module && plan->module->has_header && find_row(unwinder, plan, NULL, &row))
        plan_by_cfi(unwinder, plan, &row);
    plan->starts_stack = plan->pc != plan->lookup && starts_stack(process, plan);
    plan->is_outermost |= plan->starts_stack;
    if (unwinder->mode == UNWIND_FRAME_POINTER && !plan->is_trampoline &&
        plan->rules.method != FOUND_BY_FRAME_POINTER)
        plan->rules =
            process->arch->thumb ? (struct unwind_rules){0} : frame_pointer_rules(unwinder);
}

const struct plan *plan_for(struct unwinder *unwinder, uint64_t pc, bool was_running)
{
    struct plan *plan = map_get(&unwinder->plans[was_running], pc).pointer;
    if (!plan) {
        plan = arena_new(&unwinder->arena, struct plan);
        const struct arch *arch = unwinder->process->arch;
        const bool is_thumb = is_thumb_address(arch, pc);
        *plan = (struct plan){.pc = pc - is_thumb,
                              .lookup = pc - is_thumb - !was_running,
                              .code = instruction_set(arch, is_thumb),
                              .is_thumb = is_thumb};
        make_plan(unwinder, plan);
        map_put_pointer(&unwinder->plans[was_running], pc, plan);
    }
    return plan;
}

const struct plan *plan_at(struct unwinder *unwinder, const struct frame_state *position)
{
    return plan_for(unwinder, position->registers.value[unwinder->process->arch->pc],
                    position->was_running);
}
