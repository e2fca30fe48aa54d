/* What the user should know about the inputs: files that are missing or wrong, and damage. */
#include <inttypes.h>

#include "cmd/engine/program/opened_target.h"
#include "cmd/engine/report/builder.h"
#include "core/base/text.h"

static const char *hex_of(struct arena *arena, struct span bytes)
{
    AUTO_BUFFER hex = {0};
    buffer_hex(&hex, bytes);
    return bytes.size ? arena_text(arena, buffer_span(&hex)) : NULL;
}

static bool has_file(const struct module *module)
{
    return module->state == MODULE_VERIFIED || module->state == MODULE_UNVERIFIED;
}

static void add_module(struct report *report, const struct module *module)
{
    struct arena *arena = &report->arena;
    const struct binary *binary = has_file(module) && !module->is_vdso ? module->binary : NULL;
    const struct report_module entry = {
        arena_printable_string(arena, module->path),
        hex_of(arena, module->build_id),
        arena_printable_string(arena, binary ? binary->elf->path : NULL),
        arena_printable_string(arena, binary && binary->debug ? binary->debug->path : NULL),
        module->range,
        module->state};
    array_push(&report->modules, entry);
}

static void warn_of_module(struct program *program, const struct module *module)
{
    struct diag *diag = &program->session->diag;
    const char *id = hex_of(&program->arena, module->build_id);
    const char *path = module->path[0] ? module->path : "a file that the core does not name";
    if (module->unreadable)
        diag_warn(diag, "%s cannot be used: %s", module->unreadable, module->error->message);
    if (module->rejected && id)
        diag_warn(diag,
                  "%s does not match the core, and was not used: its build id is %s, but that of "
                  "%s was %s",
                  module->rejected->elf->path,
                  hex_of(&program->arena, module->rejected->elf->build_id) ?: "absent", path, id);
    else if (module->rejected)
        diag_warn(diag,
                  "%s does not match the core, and was not used: its segments are not those of %s",
                  module->rejected->elf->path, path);
    else if (!module->unreadable)
        diag_warn(diag, "missing: %s (build id %s)", path, id ?: "unknown");
}

static bool needs_warning(const struct module *module)
{
    return module && (!has_file(module) || module->binary->elf->is_debug_only);
}

/* True if the module's file may be of another build. */
static bool warn_of_doubt(struct program *program, const struct module *module)
{
    const char *doubt = module_doubt(&program->process, module);
    if (doubt)
        diag_warn(
            &program->session->diag,
            "%s %s, and no build id proves that it is the same build: its frames may be wrong",
            module->binary->elf->path, doubt);
    return doubt;
}

static void warn_of_doubts(struct program *program, struct range threads, struct report *report)
{
    const struct process *process = &program->process;
    struct map judged = {0};
    for (size_t i = threads.start; i < threads.end; i++) {
        const struct call_stack *stack = &program->stacks[i];
        for (size_t n = 0; n < stack_address_count(stack); n++) {
            const struct module *module = process_module_at(process, stack_address(stack, n));
            if (!module || map_get(&judged, (uintptr_t)module).number)
                continue;
            map_put_number(&judged, (uintptr_t)module, 1);
            const bool is_in_doubt = warn_of_doubt(program, module);
            verdict_doubt_if(&report->verdict, is_in_doubt && i + 1 == report_failed_thread(report),
                             DOUBT_FILE);
        }
    }
    if (process->executable && !map_get(&judged, (uintptr_t)process->executable).number)
        warn_of_doubt(program, process->executable);
    map_deinit(&judged);
}

bool warn_of_stack_files(struct program *program, const struct stack *stack)
{
    const struct module *last = NULL;
    bool is_in_doubt = false;
    array_each (frame, &stack->frames) {
        const struct module *module =
            process_module_at(&program->process, frame_lookup_address(frame));
        if (!module || module == last)
            continue;
        if (needs_warning(module))
            warn_of_module(program, module);
        is_in_doubt |= warn_of_doubt(program, module) || !has_file(module);
        last = module;
    }
    return is_in_doubt;
}

static void warn_of_unused_executable(struct program *program)
{
    struct process *process = &program->process;
    if (!process->given || process_uses_given(process))
        return;
    const struct module *executable = process->executable;
    if (executable && executable->rejected == process->given)
        warn_of_module(program, executable);
    else
        diag_warn(&program->session->diag,
                  "%s was not used: the core does not show it loaded (was the program that ran "
                  "another one, or packed, as by UPX?)",
                  process->given->elf->path);
}

/* A library that only the link map tells of has no known end until its file is found. */
static struct module *unplaced_library_at(struct process *process, uint64_t address)
{
    struct module *below = NULL;
    array_each (module, &process->modules)
        if ((*module)->range.start <= address)
            below = *module;
    return below && below->link_entry && below->range.start == below->range.end &&
                   process_is_code(process, address)
               ? below
               : NULL;
}

static void warn_of_files(struct program *program, struct range threads, struct report *report)
{
    const struct process *process = &program->process;
    struct map warned = {0};
    for (size_t i = threads.start; i < threads.end; i++) {
        const struct call_stack *stack = &program->stacks[i];
        for (size_t n = 0; n < stack_address_count(stack); n++) {
            const uint64_t address = stack_address(stack, n);
            struct module *module = process_module_at(process, address)
                                        ?: unplaced_library_at(&program->process, address);
            if (module)
                module_binary(&program->process, module);
            if (!needs_warning(module))
                continue;
            verdict_doubt_if(&report->verdict,
                             i + 1 == report_failed_thread(report) && !has_file(module),
                             DOUBT_FILE);
            map_put_number(&warned, (uintptr_t)module, 1);
        }
    }
    /* The executable matters even if no frame is in it: without it, stacks end before they reach
     * it. */
    if (process->executable && process->executable->state >= MODULE_MISMATCHED)
        map_put_number(&warned, (uintptr_t)process->executable, 1);
    for (size_t i = 0; warned.count && i < process->modules.count; i++)
        if (map_get(&warned, (uintptr_t)process->modules.items[i]).number)
            warn_of_module(program, process->modules.items[i]);
    const bool given_is_wrong = process->given && process->executable &&
                                process->executable->rejected == process->given &&
                                !has_file(process->executable);
    if (warned.count)
        diag_warn(&program->session->diag,
                  "to supply the right files, %s, or use --sysroot DIR, --lib-dir DIR, "
                  "--debug-dir DIR or DEBUGINFOD_URLS",
                  given_is_wrong ? "name another executable or none" : "name the executable");
    map_deinit(&warned);
}

void append_damage(const struct damage *damage, struct buffer *out)
{
    buffer_format(out, "%s: %s at offset 0x%" PRIx64 ": %s", damage->file, damage->section,
                  damage->offset, damage->problem);
    if (damage->count > 1)
        buffer_format(out, " (and %" PRIu64 " more like it)", damage->count - 1);
    buffer_format(out, "; %s", damage->action);
}

static void copy_diagnostics(const struct diag *diag, struct report *report)
{
    array_each (met, &diag->damage) {
        struct damage damage = *met;
        damage.file = arena_printable_string(&report->arena, damage.file);
        damage.section = arena_printable_string(&report->arena, damage.section);
        array_push(&report->damage, damage);
        AUTO_BUFFER line = {0};
        append_damage(&damage, &line);
        array_push(&report->warnings, arena_text(&report->arena, buffer_span(&line)));
    }
    array_each (warning, &diag->warnings)
        array_push(&report->warnings, arena_printable_string(&report->arena, *warning));
}

void add_findings(struct program *program, struct range threads, struct report *report)
{
    judge_failed_thread(report);
    target_warn_of_losses(program->target);
    warn_of_unused_executable(program);
    warn_of_doubts(program, threads, report);
    warn_of_files(program, threads, report);
    judge_inputs(&report->verdict, program);
    if (report->options.only_stacks)
        return;
    array_each (module, &program->process.modules)
        add_module(report, *module);
    struct diag all;
    diag_init(&all);
    diag_merge(&all, &program->opened->diag);
    diag_merge(&all, &program->session->diag);
    copy_diagnostics(&all, report);
    diag_deinit(&all);
}
