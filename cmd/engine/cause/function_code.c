#include "cmd/engine/cause/function_code.h"

#include "cmd/engine/program/function_extent.h"
#include "core/elf/demangle.h"

void function_code_deinit(struct function_code *code)
{
    array_deinit(&code->instructions);
}

struct function_code function_code_at(const struct crash_facts *facts, const struct module *module,
                                      uint64_t address)
{
    struct function_code code = {0};
    struct function_extent extent;
    if (!module || !module->binary || !facts->process->arch->loaded_address ||
        !program_gives(facts->program, GIVES_MEMORY) || binary_plt_at(module->binary, address) ||
        !function_extent_at(facts->program->session, module->binary, address, &extent) ||
        extent.may_be_data || !range_holds(extent.range, address))
        return code;
    const struct range bounds = extent.range;
    code.bytes =
        span_slice(elf_bytes_at(module->binary->elf, bounds.start), 0, bounds.end - bounds.start);
    if (!code_list_instructions(facts->process->arch, code.bytes, bounds.start + module->bias,
                                &code.instructions))
        code.instructions.count = 0;
    return code;
}

struct function_code function_code_of(const struct crash_facts *facts, const struct frame *frame)
{
    struct function_code code = function_code_at(facts, frame->info->module, frame->info->address);
    const size_t below = array_count_up_to(&code.instructions, frame->pc - 1);
    if (below && code.instructions.items && code.instructions.items[below - 1].end == frame->pc &&
        !frame->machine->was_running)
        code.call = &code.instructions.items[below - 1];
    return code;
}

const struct source_location *location_in_function(const struct frame *frame, uint64_t address)
{
    const struct pc_info *info = pc_info_at(frame->stack->program, address, false);
    if (frame->kind != FRAME_INLINE && info->level_count)
        return outermost_location(info);
    for (size_t i = 0; i < info->level_count; i++)
        if (strcmp(info->levels[i].location.function ?: "", frame->location->function ?: "") == 0)
            return &info->levels[i].location;
    return NULL;
}

uint64_t function_start_of(const struct crash_facts *facts, const struct frame *frame)
{
    const struct module *module = frame->info->module;
    struct function_extent extent;
    return facts->has_memory && module && module->binary &&
                   function_extent_at(facts->program->session, module->binary, frame->info->address,
                                      &extent) &&
                   !extent.may_be_data
               ? extent.range.start + module->bias
               : 0;
}

/* By its symbol alone, since a record of the function could cost a read of its DWARF. */
bool append_target_name(const struct crash_facts *facts, const struct instruction *call,
                        struct buffer *out)
{
    const struct module *module = process_module_at(facts->process, call->target);
    struct symbol symbol;
    if (!module || !module->binary)
        return false;
    const uint64_t address = call->target - module->bias;
    if (!binary_plt_stub(module->binary, address, &symbol) &&
        !(symbols_at(binary_symbols(module->binary), address, &symbol) &&
          symbol.address == address))
        return false;
    append_symbol_name(symbol.name, out);
    return true;
}

unsigned roles_of_target(const struct crash_facts *facts, const struct instruction *call)
{
    AUTO_BUFFER name = {0};
    return append_target_name(facts, call, &name)
               ? roles_of(facts, (struct frame_names){.function = buffer_text(&name)})
               : 0;
}

/* gcc moves a call of abort out of its function, into a part with the symbol NAME.cold. */
uint64_t hot_part_of(const struct pc_info *info)
{
    struct symbols *symbols = binary_symbols(info->module->binary);
    struct symbol symbol;
    if (info->has_record && info->levels[0].location.has_debug_information)
        return info->record.entry;
    const char *suffix =
        symbols_at(symbols, info->address, &symbol) ? strstr(symbol.name, ".cold") : NULL;
    if (!suffix)
        return 0;
    AUTO_FREE char *name = string_format("%.*s", (int)(suffix - symbol.name), symbol.name);
    return symbols_named(symbols, name, &symbol) ? symbol.address : 0;
}

const struct instruction *list_loaded(const struct arch *arch, const struct function_code *code,
                                      const struct instruction *call, u64_array *out)
{
    const struct instruction *first = call;
    while (!first->starts_block && !first[-1].is_call)
        first--;
    const uint64_t offset = first->address - code->instructions.items[0].address;
    for (const struct instruction *at = first; at < call; at++)
        array_push(out,
                   arch->loaded_address(span_slice(code->bytes, offset, at->end - first->address),
                                        at->address - first->address, first->address));
    return first->starts_block ? NULL : first - 1;
}

const struct instruction *add_loaded(struct constants *constants, const struct function_code *code,
                                     const struct instruction *call)
{
    u64_array loaded = {0};
    const struct instruction *before = list_loaded(constants->process->arch, code, call, &loaded);
    array_each (address, &loaded)
        constants_add(constants, *address);
    array_deinit(&loaded);
    return before;
}

bool is_in_got(const struct module *module, uint64_t address)
{
    const struct section *got = elf_section(module->binary->elf, ".got");
    return got && address - module->bias - got->address < got->size;
}

struct instruction resolve_call(const struct crash_facts *facts, const struct instruction *call)
{
    static const uint64_t no_registers[MAX_REGISTERS];
    struct instruction resolved = *call;
    const struct module *module = process_module_at(facts->process, call->address);
    if (call->target || !module || !module->binary)
        return resolved;
    const struct suspect jump = facts->process->arch->read_suspect(
        elf_bytes_at(module->binary->elf, call->address - module->bias), call->address,
        no_registers);
    if (jump.kind == SUSPECT_JUMP && jump.is_in_memory && is_in_got(module, jump.operand))
        resolved.target = word_at(facts, jump.operand, 0);
    return resolved;
}

/* rustc does so on x86-64, where such a load ends in the slot's distance from its own end. */
bool loads_from_got(const struct crash_facts *facts, const struct function_code *code,
                    uint64_t address)
{
    const struct module *module = process_module_at(facts->process, code->call->address);
    if (!module || !module->binary || !address)
        return false;
    for (const struct instruction *at = code->instructions.items; at < code->call; at++) {
        if (at->is_call || at->may_leave || at->end - at->address <= sizeof(int32_t))
            continue;
        struct cursor in =
            cursor_at(code->bytes, at->end - code->instructions.items->address - sizeof(int32_t));
        const uint64_t slot = at->end + (uint64_t)(int64_t)(int32_t)cursor_u32(&in);
        if (range_holds(module->range, slot) && is_in_got(module, slot) &&
            word_at(facts, slot, 0) == address)
            return true;
    }
    return false;
}

uint64_t entry_of(const struct frame *frame, const struct instruction *call)
{
    const struct pc_info *info = frame->info;
    if (!info->module || !info->module->binary)
        return 0;
    if (frame->location->function)
        return hot_part_of(info) ?: info->address;
    return call->target - info->module->bias;
}

bool has_frame_at(const struct crash_facts *facts, const struct module *module, uint64_t address)
{
    const struct arch *arch = facts->process->arch;
    struct cfi_row row;
    return cfi_row_at(cfi_of(&facts->program->session->cfi, module->binary), address - module->bias,
                      &row) &&
           (row.cfa.kind != RULE_REGISTER || row.cfa.regno != arch->sp ||
            row.cfa.offset > (calls_push_return_address(arch) ? arch->word_size : 0));
}

/* A return and a tail call leave with the frame taken down, unlike a trap or a jump to cold code.
 */
bool has_no_way_back(const struct crash_facts *facts, const struct module *module, uint64_t entry)
{
    AUTO_FUNCTION_CODE code = function_code_at(facts, module, entry);
    array_each (at, &code.instructions)
        if (at->may_leave && !has_frame_at(facts, module, at->address))
            return false;
    return code.instructions.count;
}
