/* gdb.Frame. As in gdb, one is valid whenever the selected thread has that very call. */
#include "cmd/engine/stack_end.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "cmd/python/program.h"

struct frame_object {
    PyObject ob_base;
    size_t level;
    uint32_t lwp;
    uint64_t pc, cfa;
};

/* The numbers are gdb's. */
enum {
    NORMAL_FRAME,
    DUMMY_FRAME,
    INLINE_FRAME,
    TAILCALL_FRAME,
    SIGTRAMP_FRAME,
    ARCH_FRAME,
    SENTINEL_FRAME
};
enum { NO_REASON, NULL_ID, OUTERMOST, UNAVAILABLE, INNER_ID, SAME_ID, NO_SAVED_PC, MEMORY_ERROR };

static PyTypeObject *frame_type;

static uint32_t selected_lwp(const struct debugger *debugger)
{
    return debugger_target(debugger)->threads.items[debugger->thread - 1].lwp;
}

static PyObject *frame_new(const struct frame_facts *facts)
{
    struct frame_object *frame = python_new(frame_type);
    if (!frame)
        return NULL;
    frame->level = facts->id.level;
    frame->lwp = selected_lwp(python_debugger());
    frame->pc = facts->pc;
    frame->cfa = facts->cfa;
    return (PyObject *)frame;
}

static bool find_frame(PyObject *self, struct frame_facts *out)
{
    const struct frame_object *frame = (const struct frame_object *)self;
    struct debugger *debugger = python_debugger();
    return debugger_thread_count(debugger) && selected_lwp(debugger) == frame->lwp &&
           debugger_frame_at(debugger, frame->level, out) && out->pc == frame->pc &&
           out->cfa == frame->cfa;
}

/* A cancelled question looks like one that found nothing. */
static bool goes_on(void)
{
    AUTO_ERROR error = {0};
    if (debugger_goes_on(python_debugger()))
        return true;
    error_cancelled(&error);
    python_raise(&error);
    return false;
}

bool python_to_frame(PyObject *object, struct frame_facts *out)
{
    if (Py_TYPE(object) != frame_type)
        PyErr_SetString(PyExc_TypeError, "argument must be a frame");
    else if (find_frame(object, out))
        return true;
    else if (goes_on())
        python_fail("Frame is invalid.");
    return false;
}

/* None past the outermost, and past `set backtrace limit`. */
static PyObject *frame_at(size_t level)
{
    struct debugger *debugger = python_debugger();
    struct frame_facts facts;
    if (level < (debugger->settings->report.frame_limit ?: SIZE_MAX) &&
        debugger_frame_at(debugger, level, &facts))
        return frame_new(&facts);
    return goes_on() ? python_hold(Py_None) : NULL;
}

static PyObject *frame_is_valid(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    return PyBool_FromLong(find_frame(self, &frame));
}

static PyObject *frame_name(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    if (!python_to_frame(self, &frame))
        return NULL;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct symbol_facts symbol;
    if (frame.kind != FRAME_SIGNAL)
        return python_string(frame_name_with_parameters(python_program(), frame.id, &arena)
                                 ?: frame.location->function);
    return python_string(
        program_symbol_at(python_program(), frame.pc, &arena, &symbol, NULL) ? symbol.name : NULL);
}

static PyObject *frame_kind(PyObject *self, NO_ARGUMENTS)
{
    static const long kinds[] = {[FRAME_NORMAL] = NORMAL_FRAME,
                                 [FRAME_INLINE] = INLINE_FRAME,
                                 [FRAME_TAIL_CALL] = TAILCALL_FRAME,
                                 [FRAME_SIGNAL] = SIGTRAMP_FRAME};
    struct frame_facts frame;
    return python_to_frame(self, &frame) ? PyLong_FromLong(kinds[frame.kind]) : NULL;
}

static PyObject *frame_level(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    return python_to_frame(self, &frame) ? PyLong_FromSize_t(frame.id.level) : NULL;
}

static PyObject *frame_pc(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    return python_to_frame(self, &frame) ? PyLong_FromUnsignedLongLong(frame.pc) : NULL;
}

static PyObject *frame_language(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    if (!python_to_frame(self, &frame))
        return NULL;
    return python_string(frame.language ? language_name(frame.language) : "unknown");
}

static PyObject *frame_architecture(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    return python_to_frame(self, &frame) ? python_call("gdb._architecture", "current", "()") : NULL;
}

static PyObject *frame_older(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    return python_to_frame(self, &frame) ? frame_at(frame.id.level + 1) : NULL;
}

static PyObject *frame_newer(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    if (!python_to_frame(self, &frame))
        return NULL;
    return frame.id.level ? frame_at(frame.id.level - 1) : python_hold(Py_None);
}

static PyObject *frame_select(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    if (!python_to_frame(self, &frame))
        return NULL;
    python_debugger()->level = frame.id.level;
    Py_RETURN_NONE;
}

static PyObject *frame_stop_reason(PyObject *self, NO_ARGUMENTS)
{
    static const long reasons[] = {[STACK_END_OUTERMOST] = OUTERMOST,
                                   [STACK_END_UNREADABLE] = MEMORY_ERROR,
                                   [STACK_END_NO_INFORMATION] = UNAVAILABLE,
                                   [STACK_END_CORRUPT] = INNER_ID};
    struct frame_facts frame, caller;
    if (!python_to_frame(self, &frame))
        return NULL;
    if (debugger_frame_at(python_debugger(), frame.id.level + 1, &caller))
        return PyLong_FromLong(NO_REASON);
    const enum stack_end end = program_stack_end(python_program(), frame.id.thread);
    return goes_on() ? PyLong_FromLong(reasons[end]) : NULL;
}

static PyObject *frame_find_sal(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame, callee;
    if (!python_to_frame(self, &frame))
        return NULL;
    /* The line of an inlined call is no row of the line table. */
    const bool calls_inline = frame.id.level &&
                              debugger_frame_at(python_debugger(), frame.id.level - 1, &callee) &&
                              callee.kind == FRAME_INLINE;
    return python_line_new(frame.location, frame.location->file ? frame.code_address : frame.pc,
                           calls_inline ? EXTENT_NONE : EXTENT_ROW);
}

/* Sets no exception if the frame only has no debug information. */
static bool find_block(const struct frame_facts *frame, struct block_id *out)
{
    AUTO_ERROR error = {0};
    if (block_of_frame(python_program(), frame->id, out, &error))
        return true;
    if (error.code != ERROR_NOT_FOUND)
        python_raise(&error);
    return false;
}

static PyObject *frame_block(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    struct block_id block;
    if (python_to_frame(self, &frame) && find_block(&frame, &block))
        return python_block_new(&block);
    return PyErr_Occurred() ? NULL
                            : PyErr_Format(PyExc_RuntimeError, "Cannot locate block for frame.");
}

/* As find_block, for that of its function. */
static bool find_function(const struct frame_facts *frame, struct block_id *out,
                          struct block_facts *facts)
{
    AUTO_ERROR error = {0};
    if (!find_block(frame, out))
        return false;
    for (;; *out = facts->outer) {
        if (!block_describe(python_program(), out, facts, &error))
            return python_raise(&error);
        if (facts->is_function)
            return true;
    }
}

static PyObject *frame_function(PyObject *self, NO_ARGUMENTS)
{
    struct frame_facts frame;
    struct block_facts facts;
    struct symbol_id function = {.route = SYMBOL_OF_BLOCK};
    if (python_to_frame(self, &frame) && find_function(&frame, &function.block, &facts))
        return python_symbol_new(&function);
    return PyErr_Occurred() ? NULL : python_hold(Py_None);
}

static PyObject *find_variable(const struct frame_facts *frame, const char *name, PyObject *block)
{
    struct block_id own;
    struct symbol_query query = {name, .search = SEARCH_VISIBLE};
    if (block && !(query.block = python_block_id(block)))
        return PyErr_Format(PyExc_RuntimeError, "Second argument must be block.");
    if (!block && find_block(frame, &own))
        query.block = &own;
    PyObject *symbol = PyErr_Occurred() ? NULL : python_find_symbol(&query, NULL);
    if (symbol != Py_None)
        return symbol;
    Py_XDECREF(symbol);
    return PyErr_Format(PyExc_ValueError, "Variable '%s' not found.", name);
}

static PyObject *frame_read_var(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    PyObject *variable, *block = NULL;
    struct frame_facts frame;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|O", KEYWORDS("variable", "block"),
                                     &variable, &block) ||
        !python_to_frame(self, &frame))
        return NULL;
    if (python_symbol_id(variable))
        return python_read_symbol(python_symbol_id(variable), frame.id);
    if (!PyUnicode_Check(variable))
        return PyErr_Format(PyExc_TypeError, "Argument must be a symbol or string.");
    const char *name = PyUnicode_AsUTF8AndSize(variable, NULL);
    AUTO_OBJECT *symbol = name ? find_variable(&frame, name, block) : NULL;
    return symbol ? python_read_symbol(python_symbol_id(symbol), frame.id) : NULL;
}

static PyObject *frame_read_register(PyObject *self, PyObject *named)
{
    AUTO_OBJECT *text = PyUnicode_Check(named)
                            ? python_hold(named)
                            : python_call("gdb._architecture", "register_name", "(O)", named);
    const char *name = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    struct frame_facts frame;
    if (!name || !python_to_frame(self, &frame))
        return NULL;
    struct expression_scope scope = debugger_scope(python_debugger());
    scope.frame = frame.id;
    AUTO_ERROR error = {0};
    struct held_value *value = register_read(&scope, name, &error);
    if (error.code == ERROR_NOT_FOUND)
        return PyErr_Format(PyExc_ValueError, "Bad register");
    return python_value_new(value, &error);
}

/* gdb's id for it, which tells inlined calls apart by their code and their depth. */
static PyObject *frame_text(PyObject *self)
{
    const struct frame_object *object = (const struct frame_object *)self;
    struct frame_facts frame = {0};
    struct block_id block;
    struct block_facts facts;
    uint64_t code = find_frame(self, &frame) && frame.entry ? frame.entry : object->pc;
    if (frame.kind == FRAME_INLINE && find_function(&frame, &block, &facts))
        code = facts.range.start;
    size_t depth = 0;
    while (frame.kind == FRAME_INLINE &&
           debugger_frame_at(python_debugger(), frame.id.level + 1, &frame))
        depth++;
    AUTO_BUFFER text = {0};
    buffer_format(&text, "{stack=0x%jx,code=0x%016jx,!special", object->cfa, code);
    if (depth)
        buffer_format(&text, ",artificial=%zu", depth);
    buffer_byte(&text, '}');
    return PyErr_Occurred() ? NULL : python_string_of(buffer_span(&text));
}

static PyObject *frame_compare(PyObject *self, PyObject *other, int operation)
{
    if (Py_TYPE(other) != frame_type || (operation != Py_EQ && operation != Py_NE))
        Py_RETURN_NOTIMPLEMENTED;
    const struct frame_object *a = (struct frame_object *)self, *b = (struct frame_object *)other;
    const bool is_same =
        a->level == b->level && a->lwp == b->lwp && a->pc == b->pc && a->cfa == b->cfa;
    return PyBool_FromLong(is_same == (operation == Py_EQ));
}

static PyObject *frame_or_refusal(bool is_selected)
{
    struct error_trap trap;
    struct debugger *debugger = python_trap_errors(&trap);
    struct frame_facts frame = {0};
    bool is_found = false;
    if (!debugger_thread_count(debugger))
        debugger_error(debugger, is_selected ? "No frame is currently selected." : "No stack.");
    else
        is_found =
            is_selected ? debugger_frame(debugger, &frame) : debugger_frame_at(debugger, 0, &frame);
    python_end_trap(&trap, is_found);
    return is_found ? frame_new(&frame) : NULL;
}

static PyObject *selected_frame(NO_SELF, NO_ARGUMENTS)
{
    return frame_or_refusal(true);
}

static PyObject *newest_frame(NO_SELF, NO_ARGUMENTS)
{
    return frame_or_refusal(false);
}

static PyObject *stop_reason_string(NO_SELF, PyObject *arguments)
{
    static const char *const texts[] = {
        [NO_REASON] = "no reason",
        [NULL_ID] = "unwinder did not report frame ID",
        [OUTERMOST] = "outermost",
        [UNAVAILABLE] = "not enough registers or memory available to unwind further",
        [INNER_ID] = "previous frame inner to this frame (corrupt stack?)",
        [SAME_ID] = "previous frame identical to this frame (corrupt stack?)",
        [NO_SAVED_PC] = "frame did not save the PC",
        [MEMORY_ERROR] = "memory error while unwinding"};
    int reason;
    if (!PyArg_ParseTuple(arguments, "i", &reason))
        return NULL;
    if (reason < 0 || (size_t)reason >= COUNT_OF(texts))
        return PyErr_Format(PyExc_ValueError, "Invalid frame stop reason.");
    return python_string(texts[reason]);
}

bool python_add_frames(PyObject *module)
{
    static PyMethodDef methods[] = {{"architecture", frame_architecture, METH_NOARGS, NULL},
                                    {"block", frame_block, METH_NOARGS, NULL},
                                    {"find_sal", frame_find_sal, METH_NOARGS, NULL},
                                    {"function", frame_function, METH_NOARGS, NULL},
                                    {"is_valid", frame_is_valid, METH_NOARGS, NULL},
                                    {"language", frame_language, METH_NOARGS, NULL},
                                    {"level", frame_level, METH_NOARGS, NULL},
                                    {"name", frame_name, METH_NOARGS, NULL},
                                    {"newer", frame_newer, METH_NOARGS, NULL},
                                    {"older", frame_older, METH_NOARGS, NULL},
                                    {"pc", frame_pc, METH_NOARGS, NULL},
                                    {"read_register", frame_read_register, METH_O, NULL},
                                    {"read_var", WITH_KEYWORDS(frame_read_var), NULL},
                                    {"select", frame_select, METH_NOARGS, NULL},
                                    {"type", frame_kind, METH_NOARGS, NULL},
                                    {"unwind_stop_reason", frame_stop_reason, METH_NOARGS, NULL},
                                    {0}};
    static PyMethodDef functions[] = {
        {"frame_stop_reason_string", stop_reason_string, METH_VARARGS, NULL},
        {"newest_frame", newest_frame, METH_NOARGS, NULL},
        {"selected_frame", selected_frame, METH_NOARGS, NULL},
        {0}};
    static PyType_Slot slots[] = {{Py_tp_methods, methods},
                                  {Py_tp_str, frame_text},
                                  {Py_tp_richcompare, frame_compare},
                                  {Py_tp_dealloc, python_free},
                                  {0}};
    static PyType_Spec spec = {"gdb.Frame", sizeof(struct frame_object), 0, Py_TPFLAGS_DEFAULT,
                               slots};
    static const struct named_constant constants[] = {{"NORMAL_FRAME", NORMAL_FRAME},
                                                      {"DUMMY_FRAME", DUMMY_FRAME},
                                                      {"INLINE_FRAME", INLINE_FRAME},
                                                      {"TAILCALL_FRAME", TAILCALL_FRAME},
                                                      {"SIGTRAMP_FRAME", SIGTRAMP_FRAME},
                                                      {"ARCH_FRAME", ARCH_FRAME},
                                                      {"SENTINEL_FRAME", SENTINEL_FRAME},
                                                      {"FRAME_UNWIND_NO_REASON", NO_REASON},
                                                      {"FRAME_UNWIND_NULL_ID", NULL_ID},
                                                      {"FRAME_UNWIND_OUTERMOST", OUTERMOST},
                                                      {"FRAME_UNWIND_UNAVAILABLE", UNAVAILABLE},
                                                      {"FRAME_UNWIND_INNER_ID", INNER_ID},
                                                      {"FRAME_UNWIND_SAME_ID", SAME_ID},
                                                      {"FRAME_UNWIND_NO_SAVED_PC", NO_SAVED_PC},
                                                      {"FRAME_UNWIND_MEMORY_ERROR", MEMORY_ERROR}};
    frame_type = python_add_type(module, &spec);
    return frame_type && PyModule_AddFunctions(module, functions) == 0 &&
           python_add_constants(module, constants, COUNT_OF(constants));
}
