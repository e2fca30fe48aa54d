/* An object as text: a built-in one as `repr` has it, any other by its class and attributes.
 * No code of the process runs, so a class's own `__repr__` is never heeded. */
#include <inttypes.h>

#include "cmd/engine/runtime/python/contents.h"

/* These hold even without print limits, since objects that are shared multiply. */
enum { MOST_TEXT = 16 << 20, MOST_DEPTH = 100 };
/* Attributes lead to most of a program, so only so many objects within each other show theirs. */
enum { MOST_OPEN_INSTANCES = 2 };

struct printer {
    struct python_heap *heap;
    const struct format_options *options;
    struct buffer *out;
    size_t start;           /* of its text in `out` */
    uint64_t elements_left; /* for all the containers of one value */
    uint64_t open[MOST_DEPTH];
    size_t depth, open_instances;
};

static void append_object(struct printer *printer, uint64_t object);

/* False if its contents are left out: it holds itself, or lies too deep. */
static bool enter(struct printer *printer, uint64_t object)
{
    if (printer->depth >= MIN(printer->options->max_depth, MOST_DEPTH))
        return false;
    for (size_t i = 0; i < printer->depth; i++)
        if (printer->open[i] == object)
            return false;
    printer->open[printer->depth++] = object;
    return true;
}

/* Separates it from the one before. Past the limits, writes dots and is false. */
static bool start_element(struct printer *printer, uint64_t index)
{
    buffer_string(printer->out, index ? ", " : "");
    if (!printer->elements_left || printer->out->size - printer->start > MOST_TEXT) {
        buffer_string(printer->out, "...");
        return false;
    }
    printer->elements_left--;
    return true;
}

/* One more than will be shown, which tells whether there are more. */
static size_t entries_wanted(const struct printer *printer)
{
    return printer->elements_left + 1;
}

/* Those without a key or a name are only values. Frees them. */
static void append_entries(struct printer *printer, python_entries *entries, bool are_attributes)
{
    for (size_t i = 0; i < entries->count && start_element(printer, i); i++) {
        const struct python_entry *entry = &entries->items[i];
        const char *name =
            are_attributes ? entry->name ?: python_name(printer->heap, entry->key) : NULL;
        if (name) {
            buffer_format(printer->out, "%s=", name);
        } else if (entry->key) {
            append_object(printer, entry->key);
            buffer_string(printer->out, ": ");
        }
        append_object(printer, entry->value);
    }
    array_deinit(entries);
}

typedef bool entry_reader(struct python_heap *heap, uint64_t object, size_t most,
                          python_entries *out);

/* What is between a container's brackets. */
static bool append_contents(struct printer *printer, uint64_t object, entry_reader *read)
{
    if (!enter(printer, object)) {
        buffer_string(printer->out, "...");
        return true;
    }
    python_entries entries = {0};
    const bool is_read = read(printer->heap, object, entries_wanted(printer), &entries);
    entries.count = is_read ? entries.count : 0;
    append_entries(printer, &entries, false);
    printer->depth--;
    return is_read;
}

static bool add_items(struct python_heap *heap, uint64_t items, uint64_t count, size_t most,
                      python_entries *out)
{
    for (uint64_t i = 0, item; i < count && out->count < most; i++) {
        if (!heap->slots_left || !process_read_word(heap->process, items + 8 * i, &item))
            return false;
        heap->slots_left--;
        array_push(out, (struct python_entry){.value = item});
    }
    return true;
}

static bool read_tuple(struct python_heap *heap, uint64_t tuple, size_t most, python_entries *out)
{
    uint64_t count;
    return python_body_word(heap, tuple, 0, &count) && count <= INT64_MAX &&
           add_items(heap, tuple + heap->layout->at[PY_TUPLE_ITEMS], count, most, out);
}

static bool read_list(struct python_heap *heap, uint64_t list, size_t most, python_entries *out)
{
    enum { ITEMS = 8, CAPACITY = 16 };
    uint64_t count, items, capacity;
    return python_body_word(heap, list, 0, &count) && python_body_word(heap, list, ITEMS, &items) &&
           python_body_word(heap, list, CAPACITY, &capacity) && count <= capacity &&
           add_items(heap, items, count, most, out);
}

/* A slot has a key and its hash, which is -1 if the key was removed. */
static bool read_set(struct python_heap *heap, uint64_t set, size_t most, python_entries *out)
{
    enum { USED = 8, MASK = 16, TABLE = 24, SLOT_SIZE = 16 };
    uint64_t used, mask, table, key, hash;
    if (!python_body_word(heap, set, USED, &used) || !python_body_word(heap, set, MASK, &mask) ||
        !python_body_word(heap, set, TABLE, &table))
        return false;
    for (uint64_t i = 0; out->count < MIN(most, used); i++) {
        if (i > mask || !heap->slots_left ||
            !process_read_word(heap->process, table + i * SLOT_SIZE, &key) ||
            !process_read_word(heap->process, table + i * SLOT_SIZE + 8, &hash))
            return false;
        heap->slots_left--;
        if (key && hash != UINT64_MAX)
            array_push(out, (struct python_entry){.value = key});
    }
    return true;
}

/* Its order is that of a list of nodes, and not the dictionary's. */
static bool read_ordered_dict(struct python_heap *heap, uint64_t dict, size_t most,
                              python_entries *out)
{
    enum { FIRST_NODE = 32, NODE_NEXT = 16 };
    python_entries all = {0};
    struct map values = {0};
    uint64_t node = 0, key = 0;
    bool is_read = python_dict_entries(heap, dict, SIZE_MAX, &all) &&
                   python_body_word(heap, dict, FIRST_NODE, &node);
    array_each (entry, &all)
        map_put_number(&values, entry->key, entry->value);
    while (is_read && out->count < MIN(most, all.count)) {
        is_read = process_read_word(heap->process, node, &key) && map_get(&values, key).number &&
                  process_read_word(heap->process, node + NODE_NEXT, &node);
        array_push(out, (struct python_entry){key, .value = map_get(&values, key).number});
    }
    map_deinit(&values);
    array_deinit(&all);
    return is_read;
}

/* The size of a list, a tuple or a dictionary comes first. */
static bool append_container(struct printer *printer, uint64_t object, const char *brackets,
                             entry_reader *read)
{
    uint64_t count;
    if (!python_body_word(printer->heap, object, 0, &count))
        return false;
    buffer_byte(printer->out, (uint8_t)brackets[0]);
    if (count && !append_contents(printer, object, read))
        return false;
    if (count == 1 && read == read_tuple && printer->out->data[printer->out->size - 1] != '.')
        buffer_byte(printer->out, ',');
    buffer_byte(printer->out, (uint8_t)brackets[1]);
    return true;
}

static bool append_list(struct printer *printer, uint64_t object)
{
    return append_container(printer, object, "[]", read_list);
}

static bool append_tuple(struct printer *printer, uint64_t object)
{
    return append_container(printer, object, "()", read_tuple);
}

static bool append_dict(struct printer *printer, uint64_t object)
{
    return append_container(printer, object, "{}", python_dict_entries);
}

static bool append_ordered_dict(struct printer *printer, uint64_t object)
{
    return append_container(printer, object, "{}", read_ordered_dict);
}

static bool append_set(struct printer *printer, uint64_t object)
{
    enum { USED = 8 };
    const struct python_class *class = python_class_of(printer->heap, object);
    uint64_t used;
    if (!python_body_word(printer->heap, object, USED, &used))
        return false;
    const bool is_named = !used || strcmp(class->name, "set") != 0;
    if (is_named)
        buffer_format(printer->out, "%s(", class->name);
    buffer_string(printer->out, used ? "{" : "");
    const bool is_read = !used || append_contents(printer, object, read_set);
    buffer_format(printer->out, "%s%s", used ? "}" : "", is_named ? ")" : "");
    return is_read;
}

static bool append_text(struct printer *printer, struct python_text text, bool is_bytes)
{
    if (!printer->options->hide_strings)
        return python_append_quoted(printer->heap, text, is_bytes,
                                    MIN(printer->options->elements ?: MOST_TEXT, MOST_TEXT),
                                    printer->out);
    buffer_string(printer->out, "<string>");
    return true;
}

static bool append_string(struct printer *printer, uint64_t object)
{
    struct python_text text;
    return python_find_text(printer->heap, object, &text) && append_text(printer, text, false);
}

static bool append_bytes(struct printer *printer, uint64_t object)
{
    struct python_text text = {object + printer->heap->layout->at[PY_BYTES_DATA], .width = 1};
    return python_body_word(printer->heap, object, 0, &text.length) &&
           append_text(printer, text, true);
}

static bool append_byte_array(struct printer *printer, uint64_t object)
{
    enum { START = 24 };
    struct python_text text = {.width = 1};
    buffer_format(printer->out, "%s(", python_class_of(printer->heap, object)->name);
    const bool is_read = python_body_word(printer->heap, object, 0, &text.length) &&
                         python_body_word(printer->heap, object, START, &text.data) &&
                         append_text(printer, text, true);
    buffer_byte(printer->out, ')');
    return is_read;
}

static bool append_int(struct printer *printer, uint64_t object)
{
    return python_append_int(printer->heap, object, printer->out);
}

static bool append_bool(struct printer *printer, uint64_t object)
{
    AUTO_BUFFER number = {0};
    const bool is_read = python_append_int(printer->heap, object, &number);
    buffer_string(printer->out, strcmp(buffer_text(&number), "0") == 0 ? "False" : "True");
    return is_read;
}

static bool append_float(struct printer *printer, uint64_t object)
{
    return python_append_float(printer->heap, object, printer->out);
}

static bool append_complex(struct printer *printer, uint64_t object)
{
    return python_append_complex(printer->heap, object, printer->out);
}

/* A slice and a range begin with their start, stop and step. A range omits a step of 1. */
static bool read_bounds(struct python_heap *heap, uint64_t object, size_t most, python_entries *out)
{
    AUTO_BUFFER step = {0};
    if (!add_items(heap, python_body(heap, object, 0), 3, most, out))
        return false;
    if (out->count == 3 && python_has_type(heap, object, "range") &&
        python_append_int(heap, out->items[2].value, &step) && strcmp(buffer_text(&step), "1") == 0)
        out->count--;
    return true;
}

static bool read_exception(struct python_heap *heap, uint64_t object, size_t most,
                           python_entries *out)
{
    enum { ARGUMENTS = 8 };
    uint64_t tuple;
    return python_body_word(heap, object, ARGUMENTS, &tuple) &&
           python_has_type(heap, tuple, "tuple") && read_tuple(heap, tuple, most, out);
}

/* "Name(contents)", without the name of a module. */
static bool append_call(struct printer *printer, uint64_t object, entry_reader *read)
{
    const char *name = python_class_of(printer->heap, object)->name, *dot = strrchr(name, '.');
    buffer_format(printer->out, "%s(", dot ? dot + 1 : name);
    const bool is_read = append_contents(printer, object, read);
    buffer_byte(printer->out, ')');
    return is_read;
}

static bool append_bounds(struct printer *printer, uint64_t object)
{
    return append_call(printer, object, read_bounds);
}

static bool append_frozen_dict(struct printer *printer, uint64_t object)
{
    buffer_string(printer->out, "frozendict(");
    const bool is_read = append_dict(printer, object);
    buffer_byte(printer->out, ')');
    return is_read;
}

static const char *function_name(struct python_heap *heap, uint64_t function)
{
    uint64_t name;
    return python_has_type(heap, function, "function") &&
                   python_body_word(heap, function, heap->layout->minor == 9 ? 88 : 24, &name)
               ? python_name(heap, name)
               : NULL;
}

static bool append_function(struct printer *printer, uint64_t object)
{
    const char *name = function_name(printer->heap, object);
    buffer_format(printer->out, "<function %s at 0x%" PRIx64 ">", name ?: "?", object);
    return true;
}

static bool append_method(struct printer *printer, uint64_t object)
{
    uint64_t function, self;
    if (!python_body_word(printer->heap, object, 0, &function) ||
        !python_body_word(printer->heap, object, 8, &self))
        return false;
    buffer_format(printer->out, "<bound method %s of ",
                  function_name(printer->heap, function) ?: "?");
    if (enter(printer, object)) {
        append_object(printer, self);
        printer->depth--;
    } else {
        buffer_string(printer->out, "...");
    }
    buffer_byte(printer->out, '>');
    return true;
}

/* It begins with a PyMethodDef, which begins with the name, and then has its module or object. */
static bool append_builtin_function(struct printer *printer, uint64_t object)
{
    struct python_heap *heap = printer->heap;
    uint64_t definition, address, self;
    if (!python_body_word(heap, object, 0, &definition) ||
        !python_body_word(heap, object, 8, &self) ||
        !process_read_word(heap->process, definition, &address))
        return false;
    const char *name = python_c_name(heap, address) ?: "?";
    const struct python_class *class = python_class_of(heap, self);
    if (!class || strcmp(class->builtin, "module") == 0)
        buffer_format(printer->out, "<built-in function %s>", name);
    else
        buffer_format(printer->out, "<built-in method %s of %s object at 0x%" PRIx64 ">", name,
                      class->name, self);
    return true;
}

static bool append_module(struct printer *printer, uint64_t object)
{
    struct python_heap *heap = printer->heap;
    uint64_t dict;
    if (!python_body_word(heap, object, 0, &dict))
        return false;
    buffer_format(printer->out, "<module '%s'>",
                  python_name(heap, python_dict_find(heap, dict, "__name__")) ?: "?");
    return true;
}

static bool append_class(struct printer *printer, uint64_t object)
{
    enum { TYPE_DICT = 240 }; /* from its name on */
    struct python_heap *heap = printer->heap;
    const struct python_class *class = python_class_at(heap, object);
    const char *module = NULL, *name = NULL;
    uint64_t dict, qualified;
    if (!class)
        return false;
    if (class->flags & PY_IS_HEAP_TYPE &&
        python_word(heap, object + TYPE_DICT, PY_TYPE_NAME, &dict) &&
        python_word(heap, object, PY_TYPE_QUALIFIED_NAME, &qualified)) {
        module = python_name(heap, python_dict_find(heap, dict, "__module__"));
        name = python_name(heap, qualified);
    }
    if (module && name && strcmp(module, "builtins") != 0)
        buffer_format(printer->out, "<class '%s.%s'>", module, name);
    else
        buffer_format(printer->out, "<class '%s'>", class->name);
    return true;
}

static const struct builtin {
    const char *name;
    bool (*append)(struct printer *printer, uint64_t object);
    const char *constant;
    bool is_wrapped; /* what `append` writes is only its contents */
} builtins[] = {
    {"str", .append = append_string},
    {"int", .append = append_int},
    {"NoneType", .constant = "None"},
    {"bool", .append = append_bool},
    {"float", .append = append_float},
    {"list", .append = append_list},
    {"tuple", .append = append_tuple},
    {"dict", .append = append_dict},
    {"bytes", .append = append_bytes},
    {"set", .append = append_set},
    {"frozenset", .append = append_set},
    {"frozendict", .append = append_frozen_dict},
    {"bytearray", .append = append_byte_array},
    {"complex", .append = append_complex},
    {"range", .append = append_bounds},
    {"slice", .append = append_bounds},
    {"function", .append = append_function},
    {"method", .append = append_method},
    {"builtin_function_or_method", .append = append_builtin_function},
    {"module", .append = append_module},
    {"ellipsis", .constant = "Ellipsis"},
    {"NotImplementedType", .constant = "NotImplemented"},
    {"collections.OrderedDict", .append = append_ordered_dict, .is_wrapped = true},
    {"collections.defaultdict", .append = append_dict, .is_wrapped = true},
};

static void append_instance(struct printer *printer, uint64_t object, const char *name)
{
    python_entries attributes = {0};
    const bool is_open = printer->open_instances < MOST_OPEN_INSTANCES && enter(printer, object);
    if (is_open && !python_attributes(printer->heap, object, entries_wanted(printer), &attributes))
        attributes.count = 0;
    const bool has_attributes = attributes.count;
    buffer_format(printer->out, "<%s%s", name, has_attributes ? "(" : " object");
    printer->open_instances++;
    append_entries(printer, &attributes, true);
    printer->open_instances--;
    printer->depth -= is_open;
    buffer_format(printer->out, "%s at 0x%" PRIx64 ">", has_attributes ? ")" : "", object);
}

static bool append_by_class(struct printer *printer, uint64_t object,
                            const struct python_class *class)
{
    if (class->flags & PY_IS_TYPE)
        return append_class(printer, object);
    if (class->flags & PY_IS_EXCEPTION)
        return append_call(printer, object, read_exception);
    for (const struct builtin *each = builtins; each < builtins + COUNT_OF(builtins); each++) {
        if (strcmp(each->name, class->builtin) != 0)
            continue;
        if (each->constant) {
            buffer_string(printer->out, each->constant);
            return true;
        }
        if (class->inherits_repr && !each->is_wrapped)
            return each->append(printer, object);
        buffer_format(printer->out, "<%s ", class->name);
        const bool is_read = each->append(printer, object);
        buffer_byte(printer->out, '>');
        return is_read;
    }
    append_instance(printer, object, class->name);
    return true;
}

static void append_object(struct printer *printer, uint64_t object)
{
    const size_t start = printer->out->size;
    const struct python_class *class = python_class_of(printer->heap, object);
    if (!object) {
        buffer_string(printer->out, "<NULL>");
    } else if (class && python_is_freed(printer->heap, object)) {
        buffer_format(printer->out, "<freed object at 0x%" PRIx64 ">", object);
    } else if (!class || !append_by_class(printer, object, class)) {
        printer->out->size = start;
        buffer_format(printer->out, "<unreadable %s at 0x%" PRIx64 ">",
                      class ? class->name : "object", object);
    }
}

void python_append_repr(struct python_heap *heap, uint64_t object,
                        const struct format_options *options, struct buffer *out)
{
    struct printer printer = {heap, options, out, out->size,
                              .elements_left = MIN(options->elements ?: MOST_TEXT, MOST_TEXT)};
    append_object(&printer, object);
}
