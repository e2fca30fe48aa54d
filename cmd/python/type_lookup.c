/* gdb.lookup_type. Printers ask for the same names for each value that they show, so the answers
 * are kept for as long as the same frame is selected. */
#include "cmd/gdb/values.h"
#include "cmd/python/program.h"
#include "cmd/python/value_internal.h"

enum { MAX_ANSWERS = 10000 };

static struct {
    PyObject *by_name; /* a gdb.Type, or the text of the error; the module holds it */
    size_t count;
    struct frame_id frame;
    uint16_t language;
} answers;

/* No two programs have an epoch in common. Without a frame there is none to tell them apart. */
static void keep_answers_for(const struct expression_scope *scope)
{
    const struct frame_id now = scope->frame, then = answers.frame;
    if (now.epoch && now.epoch == then.epoch && now.thread == then.thread &&
        now.level == then.level && scope->language == answers.language &&
        answers.count < MAX_ANSWERS)
        return;
    PyDict_Clear(answers.by_name);
    answers.count = 0;
    answers.frame = now;
    answers.language = scope->language;
}

static PyObject *find_answer(const struct expression_scope *scope, const char *name)
{
    AUTO_ERROR error = {0};
    const struct type *type = type_by_name(scope, name, &error);
    if (type)
        return python_type_new(type);
    return error.code == ERROR_NOT_FOUND ? python_string(error.message) : python_raise(&error);
}

/* NULL if the block sees no type of just that name. */
static const struct type *find_from_block(struct program *program, const struct block_id *block,
                                          const char *name)
{
    static const char *const tags[] = {"struct ", "union ", "enum "};
    struct symbol_query query = {name, SEARCH_VISIBLE, .block = block};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (span_starts_with(span_of_string(name), tags[i])) {
            query.name += strlen(tags[i]);
            query.is_tag = true;
        }
    symbol_id_array found = {0};
    struct symbol_meaning meaning;
    const bool is_type = symbols_find(program, &query, &found, NULL, NULL) && found.count &&
                         symbol_describe(program, found.items, &meaning, NULL) &&
                         meaning.class == CLASS_TYPE;
    array_deinit(&found);
    return is_type ? meaning.type : NULL;
}

static PyObject *lookup_type(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    const char *name;
    PyObject *block = NULL;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "s|O", KEYWORDS("name", "block"), &name,
                                     &block))
        return NULL;
    const struct expression_scope scope = debugger_scope(python_debugger());
    if (block && !python_block_id(block))
        return PyErr_Format(PyExc_RuntimeError, "'block' argument must be a Block.");
    const struct type *nearby =
        block ? find_from_block(scope.program, python_block_id(block), name) : NULL;
    if (nearby)
        return python_type_new(nearby);
    keep_answers_for(&scope);
    AUTO_OBJECT *answer = python_hold(PyDict_GetItemString(answers.by_name, name));
    if (!answer) {
        answer = find_answer(&scope, name);
        if (!answer || PyDict_SetItemString(answers.by_name, name, answer) < 0)
            return NULL;
        answers.count++;
    }
    if (python_is_type(answer))
        return python_hold(answer);
    PyErr_SetObject(python_error, answer);
    return NULL;
}

bool python_add_type_lookup(PyObject *module)
{
    static PyMethodDef functions[] = {{"lookup_type", WITH_KEYWORDS(lookup_type), NULL}, {0}};
    AUTO_OBJECT *by_name = PyDict_New();
    answers.by_name = by_name;
    return by_name && PyObject_SetAttrString(module, "_types_by_name", by_name) == 0 &&
           PyModule_AddFunctions(module, functions) == 0;
}
