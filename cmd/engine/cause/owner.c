/* A frame's owner follows from the first of these that tells: a rule, its language, its module, its
 * source file. Then the stack may show that the executable only hosts the user's code. */
#include "cmd/engine/cause/owner.h"

#include "cmd/engine/cause/facts.h"
#include "cmd/engine/cause/folders.h"
#include "cmd/engine/cause/linked.h"
#include "cmd/engine/cause/names.h"

static struct ownership of_program(enum owner_evidence evidence)
{
    return (struct ownership){OWNER_PROGRAM, evidence};
}

static struct ownership of_dependency(enum owner_evidence evidence)
{
    return (struct ownership){OWNER_DEPENDENCY, evidence};
}

/* The program's `owners` has a module's or a location's ownership, and a path's plain form. */
static bool recall(const struct program *program, const void *key, struct ownership *out)
{
    const uint64_t known = map_get(&program->owners, (uintptr_t)key).number;
    if (known)
        *out = (struct ownership){(known - 1) % OWNER_COUNT, (known - 1) / OWNER_COUNT};
    return known;
}

static struct ownership remember(struct program *program, const void *key, struct ownership owned)
{
    map_put_number(&program->owners, (uintptr_t)key,
                   1 + owned.owner + (uint64_t)owned.evidence * OWNER_COUNT);
    return owned;
}

static const char *plain_path(struct program *program, const char *path)
{
    char *plain = map_get(&program->owners, (uintptr_t)path).pointer;
    if (!plain) {
        AUTO_BUFFER text = {0};
        append_plain_path(path, &text);
        plain = arena_text(&program->arena, buffer_span(&text));
        map_put_pointer(&program->owners, (uintptr_t)path, plain);
    }
    return plain;
}

static const char *executable_path(struct program *program)
{
    const struct module *executable = program->process.executable;
    return executable ? plain_path(program, executable->path) : "";
}

/* NULL if unknown. It may cost a read of main's unit, so it is asked for last. */
static const struct source_location *location_of_main(struct program *program)
{
    const struct module *executable = program->process.executable;
    struct symbol main;
    if (!executable || !executable->binary || !program_gives(program, GIVES_RECORDS) ||
        !binary_dwarf_file(executable->binary) ||
        !symbols_named(binary_symbols(executable->binary), "main", &main))
        return NULL;
    const struct pc_info *info = pc_info_at(program, main.address + executable->bias, false);
    const struct source_location *location = outermost_location(info);
    return location->full_path ? location : NULL;
}

static const char *source_of_main(struct program *program)
{
    const struct source_location *main = location_of_main(program);
    return main ? plain_path(program, main->full_path) : NULL;
}

static struct ownership module_ownership(const struct crash_facts *facts,
                                         const struct module *module)
{
    struct program *program = facts->program;
    struct ownership owned;
    if (recall(program, module, &owned))
        return owned;
    const unsigned roles = module_roles(facts, module);
    if (module->is_vdso || (roles & ROLE_RUNTIME))
        owned = (struct ownership){OWNER_RUNTIME, EVIDENCE_RULE};
    else if (roles & (ROLE_OWN | ROLE_DEPENDENCY))
        owned = roles & ROLE_OWN ? of_program(EVIDENCE_RULE) : of_dependency(EVIDENCE_RULE);
    else if (module->is_generated)
        owned = of_program(EVIDENCE_GENERATED);
    else if (module == program->process.executable)
        owned = of_program(EVIDENCE_EXECUTABLE);
    else
        owned = library_ownership(plain_path(program, module->path), executable_path(program));
    return remember(program, module, owned);
}

/* Whether the folder has the program itself in it. */
static bool is_home(const struct frame *frame, struct span folder)
{
    struct program *program = frame->stack->program;
    return folder_holds(folder, executable_path(program)) ||
           folder_holds(folder, plain_path(program, frame->info->module->path)) ||
           folder_holds(folder, source_of_main(program));
}

/* Whether a dependency was loaded from the prefix's lib/ or lib64/. */
static bool has_installed_library(const struct crash_facts *facts, struct span prefix)
{
    array_each (module, &facts->process->modules)
        if (folder_holds(prefix, (*module)->path) &&
            starts_with((*module)->path + prefix.size, "lib") &&
            module_ownership(facts, *module).owner != OWNER_PROGRAM)
            return true;
    return false;
}

/* `cargo install` builds it in the registry. Without DWARF, the source is a panic's, and may be of
 * another crate that was inlined. */
static bool is_source_of_main_crate(const struct frame *frame, const char *source)
{
    return frame->location->has_debug_information && is_main_crate(frame) &&
           strcmp(strrchr(source, '.') ?: "", ".rs") == 0;
}

/* Whether the executable was installed in the prefix, and the frame's module only plugs into it. */
static bool is_prefix_of_host(const struct frame *frame, struct span prefix, struct ownership owned)
{
    struct program *program = frame->stack->program;
    const char *executable = executable_path(program);
    return folder_holds(prefix, executable) && starts_with(executable + prefix.size, "bin/") &&
           (owned.evidence == EVIDENCE_EXTENSION ||
            owned.evidence == EVIDENCE_INSTALLED_EXTENSION ||
            !folder_holds(prefix, plain_path(program, frame->info->module->path)));
}

/* Whether the header was inlined into a source file of another tree. Relative paths prove nothing.
 */
static bool is_inlined_from_afar(const struct frame *frame, const char *header)
{
    const char *unit = outermost_location(frame->info)->full_path;
    if (!unit || *unit != '/' || *(frame->location->full_path ?: "") != '/')
        return false;
    unit = plain_path(frame->stack->program, unit);
    return !prefix_of_header(unit).size && !foreign_folder_of(unit).path.size &&
           header_lies_apart(header, unit);
}

/* Of a frame in one of the program's modules, which is `owned` unless its source says otherwise. */
static struct ownership judge_source(const struct crash_facts *facts, const struct frame *frame,
                                     const char *source, struct ownership owned)
{
    const struct folder foreign = foreign_folder_of(source);
    if (foreign.path.size && !is_home(frame, foreign.path) &&
        !is_source_of_main_crate(frame, source))
        return of_dependency(foreign.evidence);
    const struct span prefix = prefix_of_header(source);
    if (prefix.size <= 1)
        return owned;
    if (is_prefix_of_host(frame, prefix, owned))
        return of_dependency(EVIDENCE_INSTALLED_HEADER);
    const struct folder installed = installed_folder_of(source);
    if (installed.path.size && !is_home(frame, installed.path))
        return of_dependency(installed.evidence);
    if ((has_installed_library(facts, prefix) || is_inlined_from_afar(frame, source)) &&
        !is_home(frame, prefix))
        return of_dependency(EVIDENCE_OTHER_PREFIX);
    return owned;
}

static struct ownership judge_without_source(const struct frame *frame, struct ownership owned)
{
    if (frame->location->has_debug_information)
        return owned;
    if (!is_main_crate(frame) && is_fetched_crate(frame))
        return of_dependency(EVIDENCE_PACKAGE_MANAGER);
    /* It may be from an archive that was installed. */
    if (owned.evidence == EVIDENCE_EXECUTABLE && location_of_main(frame->stack->program))
        return of_program(EVIDENCE_NO_SOURCE);
    return owned;
}

/* A program that was installed may have libraries of any name. Relative paths prove nothing. */
static bool is_built_with_main(struct program *program, const struct source_location *location)
{
    if (!location->full_path || *location->full_path != '/' ||
        !executable_is_packaged(executable_path(program)))
        return false;
    const struct source_location *main = location_of_main(program);
    return main && *main->full_path == '/' &&
           folder_holds(source_tree_of(plain_path(program, main->full_path)),
                        plain_path(program, location->full_path));
}

/* All that follows from the frame alone. */
static struct ownership judge_code(const struct crash_facts *facts, const struct frame *frame)
{
    struct program *program = facts->program;
    const struct source_location *location = frame->location;
    const unsigned roles = frame_roles(facts, frame);
    if (roles & ROLE_RUNTIME)
        return (struct ownership){OWNER_RUNTIME, runtime_evidence(facts, frame)};
    if (roles & (ROLE_OWN | ROLE_DEPENDENCY))
        return roles & ROLE_OWN ? of_program(EVIDENCE_RULE) : of_dependency(EVIDENCE_RULE);

    struct ownership owned = module_ownership(facts, frame->info->module);
    if (owned.owner == OWNER_DEPENDENCY && is_built_with_main(program, location))
        owned = of_program(EVIDENCE_SAME_TREE);
    if (owned.owner != OWNER_PROGRAM || owned.evidence == EVIDENCE_GENERATED ||
        program->runtimes.language->find_owner(frame, &owned))
        return owned;
    if (!location->file)
        return judge_without_source(frame, owned);
    return judge_source(facts, frame, plain_path(program, location->full_path ?: location->file),
                        owned);
}

/* The module of a physical frame. NULL past either end, and where no call in a file leads on: at a
 * signal, or in generated code. */
static const struct module *module_at(const struct call_stack *stack, size_t physical)
{
    if (physical >= MIN(stack->physical.frames.count, SUMMARY_DEPTH))
        return NULL;
    const struct machine_frame *machine = &stack->physical.frames.items[physical];
    if (machine->is_trampoline || machine->found_by == FOUND_BY_SCAN)
        return NULL;
    return process_module_at(&stack->program->process, frame_lookup_address(machine));
}

/* An installed extension is the user's code beside its host, but not beside one that is not. */
static int closeness(const struct crash_facts *facts, const struct module *module)
{
    const struct ownership owned = module_ownership(facts, module);
    if (owned.owner != OWNER_PROGRAM)
        return 0;
    if (owned.evidence == EVIDENCE_EXTENSION ||
        (owned.evidence == EVIDENCE_RULE &&
         executable_is_interpreter(executable_path(facts->program))))
        return 2;
    return owned.evidence == EVIDENCE_INSTALLED_EXTENSION;
}

static const char *function_at(struct call_stack *stack, size_t physical)
{
    const struct machine_frame *machine = &stack->physical.frames.items[physical];
    const struct pc_info *info = pc_info_at(stack->program, machine->pc, !machine->was_running);
    return outermost_location(info)->function ?: "";
}

/* A preloaded library that only wraps a function such as malloc is no extension. */
static bool is_extension_at(const struct crash_facts *facts, const struct frame *frame,
                            size_t physical)
{
    return closeness(facts, module_at(frame->stack, physical)) >
               closeness(facts, frame->info->module) &&
           !(roles_of(facts,
                      (struct frame_names){.function = function_at(frame->stack, physical)}) &
             ROLE_RUNTIME);
}

static bool runs_script_between(struct call_stack *stack, size_t inner, size_t outer)
{
    for (size_t i = inner; i < outer; i++)
        if (strstr(function_at(stack, i), "PyEval_EvalFrame"))
            return true;
    return false;
}

/* Whether the frame calls an extension, or works for one. A script that an extension calls back
 * is the user's again, and its interpreter then stands for it. */
static bool serves_extension(const struct crash_facts *facts, const struct frame *frame)
{
    for (size_t i = frame->physical; module_at(frame->stack, i); i--)
        if (is_extension_at(facts, frame, i))
            return true;
    for (size_t i = frame->physical; module_at(frame->stack, i); i++)
        if (is_extension_at(facts, frame, i))
            return !runs_script_between(frame->stack, frame->physical, i);
    return false;
}

/* The plug-ins of a package may be in a folder of any name, as those of its libraries are. */
static bool is_plugin_of_package(const struct crash_facts *facts, const struct frame *frame)
{
    const struct module *plugin = frame->info->module, *caller;
    if (!library_is_plugin(plugin->path))
        return false;
    size_t physical = frame->physical;
    while ((caller = module_at(frame->stack, physical)) == plugin)
        physical++;
    if (!caller)
        return false;
    const enum owner_evidence evidence = module_ownership(facts, caller).evidence;
    return evidence == EVIDENCE_EXECUTABLE || evidence == EVIDENCE_SAME_PACKAGE;
}

static bool may_host(struct program *program)
{
    const char *executable = executable_path(program);
    return executable_is_interpreter(executable) || executable_is_packaged(executable);
}

static struct ownership code_ownership(const struct crash_facts *facts, const struct frame *frame)
{
    struct ownership owned;
    return recall(facts->program, frame->location, &owned)
               ? owned
               : remember(facts->program, frame->location, judge_code(facts, frame));
}

static bool enters_namespace(const struct frame *caller, const struct frame *callee)
{
    AUTO_BUFFER outer = {0};
    AUTO_BUFFER inner = {0};
    append_plain_function(caller->location->function ?: "", &outer);
    append_plain_function(callee->location->function ?: "", &inner);
    const char *name = buffer_text(&inner), *end = strstr(name, "::");
    return end && strncmp(buffer_text(&outer), name, (size_t)(end - name) + strlen("::")) != 0;
}

/* Code without source is an installed archive's, rather than the program's built without -g, if
 * the call into it came from that archive's header, or names another namespace. */
static bool is_of_archive(const struct crash_facts *facts, const struct frame *frame)
{
    enum { FARTHEST_CALLER = 32 };
    struct frame callee = *frame, caller;
    for (size_t i = 0; i < FARTHEST_CALLER && module_at(frame->stack, callee.physical + 1) &&
                       stack_frame(frame->stack, callee.level + 1, &caller) &&
                       caller.info->module == frame->info->module;
         i++, callee = caller) {
        const struct ownership owned = code_ownership(facts, &caller);
        if (owned.owner == OWNER_DEPENDENCY)
            return true;
        if (owned.evidence != EVIDENCE_NO_SOURCE && caller.location->file)
            return enters_namespace(&caller, &callee);
    }
    return false;
}

struct ownership frame_ownership(const struct crash_facts *facts, const struct frame *frame)
{
    const struct ownership owned = code_ownership(facts, frame);
    if (owned.evidence == EVIDENCE_NO_SOURCE && is_of_archive(facts, frame))
        return of_dependency(EVIDENCE_ARCHIVE);
    switch (owned.evidence) {
    case EVIDENCE_SYSTEM_LIBRARY:
        if (is_plugin_of_package(facts, frame) && may_host(facts->program))
            return of_program(EVIDENCE_SAME_PACKAGE);
        return owned;
    case EVIDENCE_EXECUTABLE:
    case EVIDENCE_SAME_PACKAGE:
    case EVIDENCE_SAME_TREE:
    case EVIDENCE_NO_SOURCE:
    case EVIDENCE_INSTALLED_EXTENSION:
        if (may_host(facts->program) && serves_extension(facts, frame))
            return of_dependency(EVIDENCE_HOST);
        return owned;
    default:
        return owned;
    }
}
