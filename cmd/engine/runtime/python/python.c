#include "cmd/engine/runtime/python/python.h"
#include "cmd/engine/runtime/python/contents.h"
#include "cmd/engine/value/type.h"
#include "dwarf/unwind/plan.h"

struct python {
    struct python_interpreter interpreter;
    size_t files_seen; /* how many were open when it was last looked for */
    struct python_heap heap;
};

static void forget(void *state)
{
    struct python *python = state;
    python_heap_deinit(&python->heap);
    python->heap = (struct python_heap){0};
}

/* Unwinding has opened the files that are on the stacks, and no other is opened for this. */
static bool has_scripts(struct program *program)
{
    if (!program->runtime_states.interpreter)
        program->runtime_states.interpreter = arena_new(&program->arena, struct python);
    struct python *python = program->runtime_states.interpreter;
    size_t files = 0;
    array_each (module, &program->process.modules)
        files += (*module)->binary != NULL;
    if (!python->interpreter.module && python->files_seen != files)
        python_find_interpreter(&program->process, &python->interpreter);
    python->files_seen = files;
    return python->interpreter.module;
}

static void read_heap(struct python *python, struct process *process)
{
    const struct python_interpreter *interpreter = &python->interpreter;
    python->heap = (struct python_heap){process, .layout = &interpreter->layout,
                                        .lacks_threads = !interpreter->is_known};
    if (interpreter->is_known)
        python_read_threads(&python->heap, interpreter->runtime);
    if (python->heap.contradicts_layout)
        diag_warn(process->finder->diag,
                  "%s lays out its objects unlike Python 3.%u, so Python frames are left out",
                  interpreter->module->path, interpreter->layout.minor);
}

static struct script_stack script_stack(struct call_stack *stack)
{
    struct python *python = stack->program->runtime_states.interpreter;
    if (!python->heap.process)
        read_heap(python, &stack->program->process);
    return python_stack_of(&python->interpreter, &python->heap, stack);
}

/* NULL if its objects cannot be read. */
static struct python_heap *known_heap(struct program *program)
{
    struct python *python = program->runtime_states.interpreter;
    if (!python->heap.process)
        read_heap(python, &program->process);
    return python->interpreter.is_known && !python->heap.contradicts_layout ? &python->heap : NULL;
}

static struct script_variables variables(struct program *program, uint64_t frame,
                                         const struct script_request *request, struct arena *arena)
{
    struct python_heap *heap = known_heap(program);
    return heap ? python_variables(heap, frame, request, arena)
                : (struct script_variables){.is_partial = true};
}

/* PyObject, and the likes of PyListObject. */
static bool is_object_type(const struct type *type)
{
    const char *name = type->name ?: "";
    return strcmp(type_strip(type)->name ?: "", "_object") == 0 ||
           (starts_with(name, "Py") && strlen(name) >= strlen("PyObject") &&
            strcmp(name + strlen(name) - strlen("Object"), "Object") == 0);
}

static bool append_object(struct program *program, const struct type *type, uint64_t address,
                          const struct format_options *options, struct buffer *out)
{
    struct python_heap *heap =
        is_object_type(type) && program_has_scripts(program) ? known_heap(program) : NULL;
    if (!heap || !python_class_of(heap, address))
        return false;
    heap->slots_left = PYTHON_MOST_SLOTS;
    python_append_repr(heap, address, options, out);
    return true;
}

static struct script_wait find_wait(struct call_stack *stack, struct script_frames frames,
                                    uint64_t word)
{
    struct python *python = stack->program->runtime_states.interpreter;
    return python_find_wait(&python->heap, stack, frames, word);
}

/* Greenlets take turns on their thread's stack. What lies beyond a greenlet's first frame is left
 * from when it was started, or has been overwritten since. */
static bool starts_greenlet(const struct walk *at)
{
    const struct module *module = at->plan->module;
    struct symbol symbol;
    return module && module->binary && starts_with(path_basename(module->path), "_greenlet.") &&
           symbols_at(binary_symbols(module->binary), at->plan->lookup - module->bias, &symbol) &&
           strstr(symbol.name, "inner_bootstrap");
}

const struct interpreter python_runtime = {.has_scripts = has_scripts,
                                           .script_stack = script_stack,
                                           .find_wait = find_wait,
                                           .variables = variables,
                                           .append_object = append_object,
                                           .implements = python_implements,
                                           .starts_coroutine = starts_greenlet,
                                           .forget = forget};
