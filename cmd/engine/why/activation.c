#include "cmd/engine/why/activation.h"

#include <ctype.h>

#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/why/forms.h"

enum { LARGEST_ACCESSOR = 400 };

const char *name_of_called(const struct activation *activation, uint32_t instruction)
{
    const struct crash_facts *facts = activation->trace->facts;
    const struct instruction call =
        resolve_call(facts, &activation->graph.instructions[instruction]);
    AUTO_BUFFER name = {0};
    if (!append_target_name(facts, &call, &name))
        return NULL;
    /* Only a plain name will do, without its parameters or a clone's suffix. That leaves out
     * templates, operators, and a static program's stubs, which are called *ABS*. */
    const char *text = buffer_text(&name);
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == ':')
        length++;
    if (!length || text[length - 1] == ':' || !strchr(".@(", text[length]) ||
        strstr(text, "operator"))
        return NULL;
    return arena_text(&activation->trace->arena, span_slice(buffer_span(&name), 0, length));
}

/* DWARF knows a function's cold part too. Without it, the CFI tells the part with the address. */
static struct activation *open_function(struct value_trace *trace, uint64_t address,
                                        const struct pc_info *info, size_t largest)
{
    struct module *module = process_module_at(trace->facts->process, address);
    if (!module || !module_binary(trace->facts->process, module) || trace->budget <= 0)
        return NULL;
    code_part_array parts = {0};
    struct cfi_row row;
    uint64_t entry = 0;
    if (info && info->has_record && info->entry &&
        info->record.language != DW_LANG_Mips_Assembler) {
        code_parts_of_record(module, &info->record, &parts);
        entry = info->entry;
    } else if (cfi_row_at(cfi_of(&trace->facts->program->session->cfi, module->binary),
                          address - module->bias, &row)) {
        code_parts_add(module, row.function, &parts);
        entry = row.function.start + module->bias;
    }
    const uint64_t size = code_parts_sort(&parts);
    struct activation *made = arena_new(&trace->arena, struct activation);
    *made = (struct activation){trace, module, .graph.budget = &trace->budget, .info = info};
    const bool is_open =
        size <= largest &&
        flow_graph_build(trace->arch, module, &parts, entry, &trace->arena, &made->graph) &&
        flow_graph_find(&made->graph, address, &made->stop);
    array_deinit(&parts);
    return is_open ? made : NULL;
}

static uint64_t entry_address(const struct activation *activation)
{
    return activation->graph.instructions[activation->graph.entry].address;
}

struct activation *activation_of_frame(struct value_trace *trace, const struct frame *frame)
{
    const struct machine_frame *machine = frame->machine;
    if (frame->kind == FRAME_SIGNAL || machine->found_by == FOUND_BY_SCAN)
        return NULL;
    struct activation *made = open_function(trace, frame->pc - !machine->was_running, frame->info,
                                            trace->largest_function);
    if (!made)
        return NULL;
    const struct instruction *stop = &made->graph.instructions[made->stop];
    made->frame = frame;
    made->has_frame = machine->cfa;
    made->registers = machine->registers;
    made->known = machine->known & ~machine->inherited;
    if (machine->was_running)
        return stop->address == frame->pc ? made : NULL;
    made->known &= trace->arch->callee_saved;
    return stop->is_call && stop->end == frame->pc ? made : NULL;
}

static const struct frame *next_physical_frame(const struct value_trace *trace,
                                               const struct frame *frame)
{
    array_each (next, &trace->facts->crashed.frames)
        if (next->physical == frame->physical + 1 && next->kind != FRAME_TAIL_CALL)
            return next;
    return NULL;
}

/* Where a call or a jump goes in the end, past a stub in the PLT; 0 if that is not known. */
static uint64_t destination_of(struct activation *activation, uint32_t instruction)
{
    enum { LONGEST_STUB = 24 };
    struct process *process = activation->trace->facts->process;
    const struct effect *indirect = flow_graph_effect(&activation->graph, instruction, JUMP_TARGET);
    uint64_t target = activation->graph.instructions[instruction].target;
    if (indirect) {
        const struct form form = form_of_result(activation, instruction, indirect);
        if (!form_value(&form, &target))
            return 0;
    }
    const struct module *module = activation->module;
    if (!binary_plt_at(module->binary, target - module->bias))
        return target;
    const struct span stub =
        span_slice(elf_bytes_at(module->binary->elf, target - module->bias), 0, LONGEST_STUB);
    const uint64_t slot = process->arch->plt_slot(stub, target, process->arch->word_size, 0);
    return slot && process_read_word(process, slot, &target) ? target : 0;
}

static bool is_tail_call(const struct activation *activation, uint32_t number)
{
    const struct instruction *instruction = &activation->graph.instructions[number];
    uint32_t inside;
    if (instruction->is_call)
        return false;
    return instruction->target ? !flow_graph_find(&activation->graph, instruction->target, &inside)
                               : flow_graph_effect(&activation->graph, number, JUMP_TARGET) != NULL;
}

static struct activation *open_called(struct activation *caller, uint64_t entry)
{
    struct program *program = caller->trace->facts->program;
    if (!process_is_code(&program->process, entry))
        return NULL;
    struct activation *made = open_function(caller->trace, entry, pc_info_at(program, entry, false),
                                            caller->trace->largest_function);
    if (!made || entry_address(made) != entry)
        return NULL;
    made->has_sought_caller = true;
    made->caller = caller;
    made->call = caller->stop;
    return made;
}

/* The function at `entry`, which the caller called, if it has just one tail call. */
static struct activation *open_tail_caller(struct activation *caller, uint64_t entry,
                                           const struct frame *callee)
{
    struct activation *made = open_called(caller, entry);
    size_t count = 0;
    for (uint32_t i = 0; made && i < made->graph.count; i++)
        if (is_tail_call(made, i)) {
            made->stop = i;
            count++;
        }
    if (count != 1)
        return NULL;
    const struct instruction *jump = &made->graph.instructions[made->stop];
    made->info = pc_info_at(caller->trace->facts->program, jump->address, false);
    made->frame = callee;
    array_each (frame, &caller->trace->facts->crashed.frames)
        if (frame->kind == FRAME_TAIL_CALL && frame->pc == jump->end &&
            frame->physical == callee->physical + 1)
            made->frame = frame;
    return made;
}

/* glibc's variants of memcpy share code: one sets no argument, and jumps into another's middle. */
static bool is_side_entrance(struct activation *caller, uint64_t entry,
                             const struct activation *callee)
{
    enum { LARGEST_STUB = 128 };
    const struct activation *stub = open_function(caller->trace, entry, NULL, LARGEST_STUB);
    size_t count = 0;
    for (uint32_t i = 0, inside; stub && i < stub->graph.count; i++) {
        if (stub->graph.effects[i].written &
            (argument_registers(caller->trace->arch) | MAKES_A_CALL))
            return false;
        if (is_tail_call(stub, i) &&
            (!flow_graph_find(&callee->graph, stub->graph.instructions[i].target, &inside) ||
             inside == callee->graph.entry))
            return false;
        count += is_tail_call(stub, i);
    }
    return count;
}

static bool leads_into(struct activation *caller, uint64_t destination,
                       const struct activation *callee)
{
    return destination &&
           (destination == entry_address(callee) || is_side_entrance(caller, destination, callee));
}

struct activation *caller_of(struct activation *callee)
{
    if (callee->has_sought_caller)
        return callee->caller;
    callee->has_sought_caller = true;
    const struct frame *frame = next_physical_frame(callee->trace, callee->frame);
    struct activation *caller =
        frame && !frame->machine->was_running ? activation_of_frame(callee->trace, frame) : NULL;
    const uint64_t destination = caller ? destination_of(caller, caller->stop) : 0;
    if (destination && !leads_into(caller, destination, callee)) {
        caller = open_tail_caller(caller, destination, callee->frame);
        if (!caller || !leads_into(caller, destination_of(caller, caller->stop), callee))
            return NULL;
    }
    if (!destination)
        return NULL;
    callee->call = caller->stop;
    return callee->caller = caller;
}

/* Nothing has run since the jump, so the registers at its target are those before it. */
static bool jumps_to(struct activation *activation, const struct machine_frame *target)
{
    const struct arch *arch = activation->trace->arch;
    const struct effect *effect =
        flow_graph_effect(&activation->graph, activation->stop, JUMP_TARGET);
    uint64_t registers[MAX_REGISTERS] = {0};
    if (!effect)
        return false;
    memcpy(registers, target->registers, arch->register_count * sizeof *registers);
    activation->known = target->known;
    if (activation->graph.instructions[activation->stop].is_call) {
        registers[arch->sp] += calls_push_return_address(arch) ? arch->word_size : 0;
        activation->known &= ~register_bit((uint64_t)arch->link_register);
    }
    activation->registers = arena_copy(&activation->trace->arena, registers, sizeof registers);
    activation->has_anchors = false;
    uint64_t value = register_sum_value(&effect->sum, registers);
    return (effect->kind == EFFECT_SET ||
            process_read_word(activation->trace->facts->process, value, &value)) &&
           without_tag(arch, value) == without_tag(arch, target->pc);
}

static struct activation *open_jumper(struct value_trace *trace, const struct frame *target)
{
    const struct frame *frame = next_physical_frame(trace, target);
    struct activation *caller = frame ? activation_of_frame(trace, frame) : NULL;
    if (!caller)
        return NULL;
    const struct activation before = *caller;
    if (jumps_to(caller, target->machine))
        return caller;
    *caller = before;
    struct activation *jumper =
        open_tail_caller(caller, destination_of(caller, caller->stop), target);
    return jumper && jumps_to(jumper, target->machine) ? jumper : NULL;
}

struct activation *failed_activation(struct value_trace *trace)
{
    const struct crash_facts *facts = trace->facts;
    array_each (frame, &facts->crashed.frames)
        if (frame->machine == facts->interrupted && frame->kind != FRAME_TAIL_CALL)
            return process_is_code(facts->process, frame->pc) ? activation_of_frame(trace, frame)
                                                              : open_jumper(trace, frame);
    return NULL;
}

/* What these return is new, so their library need not be opened to learn that. */
static bool calls_allocator(const struct activation *caller, uint32_t call)
{
    static const char *const names[] = {"malloc", "calloc", "realloc", "_Znwm", "_Znam"};
    const struct module *module = caller->module;
    const uint64_t target = caller->graph.instructions[call].target;
    struct symbol stub;
    if (!binary_plt_stub(module->binary, target - module->bias, &stub))
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(stub.name, names[i]) == 0)
            return true;
    return false;
}

struct activation *accessor_called_at(struct activation *caller, uint32_t call)
{
    if (calls_allocator(caller, call))
        return NULL;
    const uint64_t entry = destination_of(caller, call);
    struct activation *made = open_function(caller->trace, entry, NULL, LARGEST_ACCESSOR);
    size_t count = 0;
    if (!made || entry_address(made) != entry)
        return NULL;
    made->has_sought_caller = true;
    made->caller = caller;
    made->call = call;
    for (uint32_t i = 0; i < made->graph.count; i++) {
        if (is_tail_call(made, i))
            return NULL;
        if (made->graph.instructions[i].may_leave) {
            made->stop = i;
            count++;
        }
    }
    return count == 1 ? made : NULL;
}
