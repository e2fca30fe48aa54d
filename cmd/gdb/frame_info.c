/* info args, info locals and info frame. */
#include <dwarf.h>
#include <regex.h>

#include "cmd/gdb/debugger.h"

static size_t print_matching(struct debugger *debugger, const struct frame *frame, bool are_locals,
                             const regex_t *pattern)
{
    struct report_options options = debugger->settings->report;
    options.arguments = are_locals ? ARGUMENTS_NONE : ARGUMENTS_ALL;
    options.locals = are_locals;
    options.raw_arguments = debugger->print.raw;
    CLEANUP(report_deinit) struct report report;
    const struct report_frame shown = debugger_describe(debugger, frame, options, &report);
    size_t count = 0;
    for (uint32_t i = 0; i < shown.argument_count + shown.local_count; i++)
        if (regexec(pattern, shown.variables[i].name, 0, NULL, 0) == 0) {
            buffer_format(&debugger->out, "%s = %s\n", shown.variables[i].name,
                          shown.variables[i].value);
            count++;
        }
    return count;
}

static bool print_variables(struct debugger *debugger, const char *arguments, bool are_locals)
{
    struct frame frame;
    regex_t pattern;
    const bool is_quiet = take_keyword(&arguments, "-q");
    if (take_keyword(&arguments, "-t"))
        return debugger_error(debugger, "fastbt selects variables by name only, not with -t.");
    take_keyword(&arguments, "--");
    if (!debugger->is_loaded)
        return debugger_error(debugger, "No frame selected.");
    if (!debugger_frame(debugger, &frame))
        return false;
    if (regcomp(&pattern, arguments, REG_NOSUB))
        return debugger_error(debugger, "Invalid regexp: %s", arguments);
    const size_t count = print_matching(debugger, &frame, are_locals, &pattern);
    regfree(&pattern);
    if (!count && !is_quiet && !frame.location->has_debug_information)
        debugger_print(debugger, "No symbol table info available.");
    else if (!count && !is_quiet)
        debugger_print(debugger, "No %s%s.", *arguments ? "matching " : "",
                       are_locals ? "locals" : "arguments");
    return true;
}

bool info_args_command(struct debugger *debugger, const char *arguments)
{
    return print_variables(debugger, arguments, false);
}

bool info_locals_command(struct debugger *debugger, const char *arguments)
{
    return print_variables(debugger, arguments, true);
}

const char *language_name(uint16_t language)
{
    switch (language) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
        return "c";
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
        return "c++";
    case DW_LANG_Rust:
        return "rust";
    case DW_LANG_Go:
        return "go";
    case DW_LANG_Mips_Assembler:
        return "asm";
    default:
        return "unknown";
    }
}

static const char *register_name(const struct arch *arch, int number)
{
    for (int slot = 0; slot < arch->slot_count; slot++)
        if (arch->slots[slot].number == number)
            return arch->slots[slot].name;
    return NULL;
}

/* The rules of the frame's own machine code; false for a frame that left by a tail call. */
static bool find_rules(struct program *program, const struct frame *frame, struct cfi_row *out)
{
    const struct module *module = frame->info->module;
    return frame->kind != FRAME_TAIL_CALL && frame->machine->cfa && module && module->binary &&
           cfi_row_at(cfi_of(&program->session->cfi, module->binary), frame->info->address, out);
}

static void print_saved_pc(struct debugger *debugger, const struct frame *frame,
                           const struct cfi_row *rules)
{
    struct process *process = &debugger->program.process;
    const struct logical_frame *caller = stack_logical_frame(frame->stack, frame->logical + 1);
    const struct rule *rule = rules && rules->return_column < MAX_REGISTERS
                                  ? &rules->registers[rules->return_column]
                                  : NULL;
    uint64_t pc = caller ? caller->pc : 0;
    if (caller || (rule && rule->kind == RULE_OFFSET &&
                   process_read_word(process, frame->machine->cfa + (uint64_t)rule->offset, &pc)))
        buffer_format(&debugger->out, "0x%jx\n", pc);
    else
        buffer_string(&debugger->out, "<not saved>\n");
}

static void print_neighbours(struct debugger *debugger, const struct frame *frame)
{
    struct buffer *out = &debugger->out;
    struct frame other;
    const bool has_caller =
        frame->kind != FRAME_INLINE && stack_frame(frame->stack, frame->level + 1, &other);
    if (frame->kind == FRAME_INLINE)
        buffer_format(out, " inlined into frame %zu", frame->level + 1);
    else if (frame->kind == FRAME_TAIL_CALL)
        buffer_string(out, " tail call frame");
    else if (has_caller)
        buffer_format(out, " called by frame at 0x%jx", other.machine->cfa);
    const bool has_text =
        has_caller || frame->kind == FRAME_INLINE || frame->kind == FRAME_TAIL_CALL;
    const bool has_callee = frame->level && stack_frame(frame->stack, frame->level - 1, &other);
    if (has_callee)
        buffer_format(out, "%s caller of frame at 0x%jx", has_text ? "," : "", other.machine->cfa);
    buffer_string(out, has_text || has_callee ? "\n" : "");
}

static void print_frame_base(struct debugger *debugger, const struct frame *frame,
                             const struct cfi_row *rules)
{
    const struct arch *arch = debugger->program.process.arch;
    struct buffer *out = &debugger->out;
    if (!rules || frame->kind == FRAME_INLINE || !cfi_row_has_frame_pointer(rules, arch)) {
        buffer_string(out, " Arglist at unknown address.\n Locals at unknown address,");
        return;
    }
    const uint64_t base =
        frame->machine->cfa + (uint64_t)rules->registers[arch->frame_pointer].offset;
    struct report_options options = debugger->settings->report;
    options.locals = false;
    CLEANUP(report_deinit) struct report report;
    const struct report_frame shown = debugger_describe(debugger, frame, options, &report);
    buffer_format(out, " Arglist at 0x%jx, args: ", base);
    const struct text_writer writer = debugger_writer(debugger);
    text_arguments(&writer, &shown);
    buffer_format(out, "\n Locals at 0x%jx,", base);
}

static void print_saved_registers(struct debugger *debugger, uint64_t cfa,
                                  const struct cfi_row *rules)
{
    const struct arch *arch = debugger->program.process.arch;
    size_t count = 0;
    for (int number = 0; number < MAX_REGISTERS; number++) {
        const char *name = register_name(arch, number);
        if (name && rules->registers[number].kind == RULE_OFFSET)
            buffer_format(&debugger->out, "%s %s at 0x%jx", count++ ? "," : " Saved registers:\n ",
                          name, cfa + (uint64_t)rules->registers[number].offset);
    }
    buffer_string(&debugger->out, count ? "\n" : "");
}

static void describe_frame(struct debugger *debugger, const struct frame *frame, bool is_selected)
{
    struct buffer *out = &debugger->out;
    const struct arch *arch = debugger->program.process.arch;
    const struct source_location *location = frame->location;
    const char *pc_name = register_name(arch, arch->pc) ?: "pc";
    const uint64_t cfa = frame->machine->cfa;
    struct cfi_row row;
    const struct cfi_row *rules = find_rules(&debugger->program, frame, &row) ? &row : NULL;
    if (is_selected)
        buffer_format(out, "Stack level %zu, frame at 0x%jx:\n", frame->level, cfa);
    else
        buffer_format(out, "Stack frame at 0x%jx:\n", cfa);
    buffer_format(out, " %s = 0x%jx", pc_name, frame->pc);
    if (location->function)
        buffer_format(out, " in %s", location->function);
    if (location->file)
        buffer_format(out, " (%s:%u)", location->file, location->line);
    buffer_format(out, "; saved %s = ", pc_name);
    print_saved_pc(debugger, frame, rules);
    print_neighbours(debugger, frame);
    if (location->file)
        buffer_format(out, " source language %s.\n", language_name(frame->info->record.language));
    print_frame_base(debugger, frame, rules);
    if (cfa)
        buffer_format(out, " Previous frame's sp is 0x%jx", cfa);
    buffer_byte(out, '\n');
    if (rules)
        print_saved_registers(debugger, cfa, rules);
}

bool info_frame_command(struct debugger *debugger, const char *arguments)
{
    const size_t selected = debugger->level;
    struct frame frame;
    const bool is_found =
        select_frame_command(debugger, arguments) && debugger_frame(debugger, &frame);
    debugger->level = selected;
    if (is_found)
        describe_frame(debugger, &frame, !*arguments);
    return is_found;
}
